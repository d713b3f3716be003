"""The free-space diagram: which pairs of positions lie within ε, and which a walk can reach."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from warplens.analysis.cost_raster import cost_raster
from warplens.analysis.viewport import Span, Viewport
from warplens.arrays import Bools, Floats
from warplens.data import Trajectory
from warplens.data.resampling import positions_of
from warplens.measures import DiscreteFrechetMeasure, FrechetMeasure, Measure, PDTWMeasure
from warplens.measures.outline import Outline
from warplens.measures.warping import WarpingMeasure

_SLACK = 1 + 1e-9  # Code paths agree on a cost to this much.


@dataclass(frozen=True, eq=False)
class FreeSpaceRaster:
    """The free space over a viewport.

    Attributes:
        free: The share of each pixel that lies within ε; NaN where the curves have no position.
        reachable: Where a monotone path within ε arrives from the first pair.
    """

    viewport: Viewport
    epsilon: float
    free: Floats
    reachable: Bools


def frechet_beside(measure: Measure) -> FrechetMeasure | DiscreteFrechetMeasure:
    """The Fréchet distance that goes with a measure: continuous where its geometry allows."""
    if isinstance(measure, DiscreteFrechetMeasure):
        return measure
    shared = {"local_metric": measure.local_metric, "z_normalize": measure.z_normalize}
    if FrechetMeasure.accepts(measure.local_metric):
        return FrechetMeasure(**shared)
    # For edits, frames and open ends a window means something else, and may leave no path here.
    is_plain = isinstance(measure, WarpingMeasure) and not isinstance(measure, PDTWMeasure)
    values = measure.values()
    window = values["window"] if is_plain and values["boundary"] == "closed" else None
    return DiscreteFrechetMeasure(**shared, window=window)


class FreeSpace:
    """The free space of a pair under a fitted measure, in the trajectories' own step indices.

    It is continuous if continuous Fréchet accepts the local metric, and then ignores any window
    and bridges masked steps by straight lines or great circles. Otherwise, and for discrete
    Fréchet, it consists of the pairs of valid steps inside the measure's window.

    Attributes:
        frechet: The Fréchet distance, with a monotone path that attains it and its bottleneck.
    """

    def __init__(self, measure: Measure, a: Trajectory, b: Trajectory) -> None:
        self._measure, self._a, self._b = frechet_beside(measure), a, b
        self.is_continuous = isinstance(self._measure, FrechetMeasure)
        self.frechet = self._measure.compare(a, b)
        # ε changes far more often than the viewport does.
        self._curve_leashes = lru_cache(1)(self._sample_curves)
        self._cell_leashes = lru_cache(1)(self._sample_cells)

    @property
    def distance(self) -> float:
        return self.frechet.value

    def has_path(self, epsilon: float) -> bool:
        return epsilon >= self.distance

    def raster(self, epsilon: float, viewport: Viewport) -> FreeSpaceRaster:
        if isinstance(self._measure, FrechetMeasure):
            x, y, leashes, slopes = self._curve_leashes(viewport)
            at_a, at_b = _among_valid(self._a, viewport.a), _among_valid(self._b, viewport.b)
            free = epsilon * _SLACK - leashes
            free /= slopes
            free += 0.5
            free.clip(0, 1, out=free)
            reachable = self._measure.reachable(x, y, epsilon, at_a, at_b)
        else:
            viewport = viewport.cells(len(self._a), len(self._b))
            leashes, worst_so_far = self._cell_leashes(viewport)
            free = np.where(np.isnan(leashes), np.nan, leashes <= epsilon * _SLACK)
            reachable = worst_so_far <= epsilon * _SLACK
        return FreeSpaceRaster(viewport, epsilon, free, reachable & ~np.isnan(free))

    def _sample_curves(self, viewport: Viewport) -> tuple[Outline, Outline, Floats, Floats]:
        """Both curves, the leash at each pixel, and how much it changes from pixel to pixel."""
        assert isinstance(self._measure, FrechetMeasure)
        x, y = self._measure.outlines(self._a, self._b)
        at_a, at_b = _among_valid(self._a, viewport.a), _among_valid(self._b, viewport.b)
        leashes = self._measure.leashes(x, y, at_a, at_b)
        slopes = np.full_like(leashes, 1e-150)
        slopes[1:] += np.abs(leashes[1:] - leashes[:-1])
        slopes[:, 1:] += np.abs(leashes[:, 1:] - leashes[:, :-1])
        leashes[_off_curve(self._a, viewport.a)] = np.nan
        leashes[:, _off_curve(self._b, viewport.b)] = np.nan
        return x, y, leashes, slopes

    def _sample_cells(self, cells: Viewport) -> tuple[Floats, Floats]:
        """Each cell's leash, and the least worst leash on the way to it."""
        local = cost_raster(self._measure, self._a, self._b, cells)
        accumulated = cost_raster(self._measure, self._a, self._b, cells, "accumulated")
        return np.where(local.admissible, local.costs, np.nan), accumulated.costs


def _among_valid(trajectory: Trajectory, span: Span) -> Floats:
    return positions_of(span.centres, trajectory.steps.astype(np.float64))


def _off_curve(trajectory: Trajectory, span: Span) -> Bools:
    """Beyond the valid steps. A lone state is given the width of a cell, so that it shows."""
    first, last = trajectory.steps[[0, -1]]
    margin = 0.5 if first == last else 0.0
    return np.asarray((span.centres < first - margin) | (span.centres > last + margin))
