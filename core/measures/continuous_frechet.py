"""The continuous Fréchet distance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import param

from warplens.arrays import Bools, Floats
from warplens.data import Trajectory, TrajectoryLike, as_trajectory
from warplens.measures.curve import Curve
from warplens.measures.great_circles import to_chord, to_metres
from warplens.measures.outline import Outline
from warplens.measures.polyline_measure import PolylineMeasure
from warplens.measures.polylines import (
    frechet_distance,
    frechet_distances,
    frechet_matching,
    greedy_leash,
    reachable_raster,
)
from warplens.measures.result import Correspondence
from warplens.metrics import EuclideanMetric


class FrechetMeasure(PolylineMeasure):
    """The least worst distance over all points of both polylines, whatever their sampling.

    It is the least ε at which a monotone path crosses the free space (Alt and Godau, 1995).
    Under the haversine metric the lines are great circles, followed by short Earth-centred chords.
    `simplify` first drops vertices (Agarwal et al., 2005), which moves the value by at most twice
    that tolerance. `diagnostics` bounds the error of both.
    """

    key, title = "frechet", "Continuous Fréchet"
    aggregation = "maximum"
    steps = "any monotone motion along both polylines"

    simplify = param.Number(
        0.0,
        bounds=(0, 1e150),
        softbounds=(0, 1),
        doc="Approximate: let each curve move this far, in the local metric's units. 0 is exact.",
    )

    @property
    def is_metric(self) -> bool:
        return not self.simplify

    def outlines(self, a: TrajectoryLike, b: TrajectoryLike) -> tuple[Outline, Outline]:
        """The polylines that stand in for A and B."""
        x, y = self._pair(as_trajectory(a, "a"), as_trajectory(b, "b"))
        return _outline(x), _outline(y)

    def leashes(self, x: Outline, y: Outline, at_x: Floats, at_y: Floats) -> Floats:
        """The leash between each of these positions among A's valid states and each among B's."""
        tiles = EuclideanMetric().tiles(x.points_at(at_x), y.points_at(at_y))
        return np.asarray(self._reported(tiles.matrix(np.arange(len(at_x)), np.arange(len(at_y)))))

    def reachable(
        self, x: Outline, y: Outline, epsilon: float, at_x: Floats, at_y: Floats
    ) -> Bools:
        """Where a monotone path within ε arrives, at sorted positions among the valid states."""
        at_x, at_y = x.from_states(at_x), y.from_states(at_y)
        return reachable_raster(x.vertices, y.vertices, self._straight(epsilon), at_x, at_y)

    def _distance(self, x: Curve, y: Curve) -> float:
        return self._distances(x, [y])[0]

    def _distances(self, x: Curve, ys: Sequence[Curve]) -> list[float]:
        found = frechet_distances(_vertices(x), [*map(_vertices, ys)])
        return to_metres(np.array(found)).tolist() if self._on_earth else found

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        one, other = _outline(x), _outline(y)
        distance = frechet_distance(one.vertices, other.vertices)
        matching = frechet_matching(one.vertices, other.vertices, distance)
        at_x, at_y = matching.positions.T
        return Correspondence(
            float(self._reported(distance)),
            np.stack([one.to_states(at_x), other.to_states(at_y)], axis=1),
            np.asarray(self._reported(matching.leashes)),
            self._notes(x, y) | {"memory_mode": "checkpointed"},
            matching.bottleneck,
        )

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        one, other = _outline(x), _outline(y)
        n, m = len(one.vertices), len(other.vertices)
        cells = max(n - 1, 1) * max(m - 1, 1)
        notes = {"admissible_cells": cells, "pruning": "exact", "relative_tolerance": 1e-10}
        if self._on_earth:
            notes["geometry"] = {
                "method": "great circles, as short Earth-centred chords",
                "error_bound": self._error_bound(one, other, 0.0),
            }
        if self.simplify:
            notes["approximation"] = {
                "method": "simplification within a Fréchet tolerance",
                "tolerance": self.simplify,
                "error_bound": self._error_bound(one, other, one.leeway + other.leeway),
                "kept_vertices": [n, m],
            }
        return notes

    def _error_bound(self, x: Outline, y: Outline, leeway: float) -> float:
        if not self._on_earth:
            return leeway
        sag = max(x.sag, y.sag)
        longest = min(greedy_leash(x.vertices, y.vertices) + leeway + 2 * sag, 2.0)
        # Sinking both ends of a leash by at most s changes its length by at most s·max(1, length).
        error = leeway + sag * max(1.0, longest)
        # An error in a chord matters most to the longest arc.
        return float(to_metres(longest) - to_metres(longest - error))

    @property
    def _needs_checks(self) -> bool:
        return super()._needs_checks or bool(self.simplify)

    def _curve(self, trajectory: Trajectory, origin: Floats) -> Curve:
        curve = _OutlinedCurve(*super()._curve(trajectory, origin))
        outline = Outline.on_sphere(curve.points) if self._on_earth else Outline(curve.points)
        tolerance = self._straight(self.simplify)
        curve.outline = outline.simplified(tolerance) if tolerance else outline
        return curve

    def _straight(self, leash: float) -> float:
        """A leash in the local metric's units, as a length in the outlines' coordinates."""
        return to_chord(leash) if self._on_earth else float(leash)

    def _reported(self, straight: Floats | float) -> Floats | float:
        return to_metres(straight) if self._on_earth else straight


class _OutlinedCurve(Curve):
    """A curve that keeps its outline, so that a matrix needs it only once."""

    outline: Outline


def _outline(curve: Curve) -> Outline:
    return curve.outline if isinstance(curve, _OutlinedCurve) else Outline(curve.points)


def _vertices(curve: Curve) -> Floats:
    return curve.outline.vertices if isinstance(curve, _OutlinedCurve) else curve.points
