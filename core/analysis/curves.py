"""Many trajectories as curves in two coordinates, to draw and to pick from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from warplens.analysis.projection import (
    COMPONENTS,
    TIME,
    coordinate_names,
    drawable,
    principal_axes,
)
from warplens.analysis.viewport import Viewport
from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.metrics import LatentMetric
from warplens.runtime import check_cancelled

_VALUES_FITTED = 200_000  # The PCA is of a sample of about so many numbers.
_FEWEST_FITTED = 1000  # States.


class Course(NamedTuple):
    """One coordinate along all the curves. `variance` is the share that a component shows."""

    name: str
    unit: str
    values: Floats
    variance: float | None = None

    @property
    def title(self) -> tuple[str, ...]:
        """An axis's name, and then its notes."""
        share = "" if self.variance is None else f"{self.variance:.0%} of variance"
        return self.name, self.unit, share


@dataclass(frozen=True, eq=False)
class Curves:
    """The valid steps of each trajectory, end to end, with a NaN after each trajectory.

    Attributes:
        starts: Where each curve begins, and then where a further one would.
        aspect: The true length of a unit of x over that of y; None if they share no scale.
    """

    x: Course
    y: Course
    starts: Ints
    aspect: float | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def curve(self, k: int) -> tuple[Floats, Floats]:
        own = slice(self.starts[k], self.starts[k + 1] - 1)
        return self.x.values[own], self.y.values[own]

    @cached_property
    def extent(self) -> tuple[float, float, float, float]:
        """The least and greatest x, then y. Neither span is empty."""
        return *_limits(self.x.values), *_limits(self.y.values)

    def nearest(self, x: float, y: float, reach: tuple[float, float]) -> int | None:
        """The curve that passes nearest to a point, if any comes within this ellipse around it."""
        is_near = np.ones(len(self.x.values) - 1, bool)
        for values, at, radius in zip((self.x.values, self.y.values), (x, y), reach, strict=True):
            for is_beyond in (values < at - radius, values > at + radius):
                is_near &= ~(is_beyond[:-1] & is_beyond[1:])
        rows = np.flatnonzero(is_near & ~np.isnan(self.x.values[:-1]))
        start, end = (
            np.stack([self.x.values[own] - x, self.y.values[own] - y], axis=1) / reach
            for own in (rows, rows + 1)
        )
        along = np.nan_to_num(end - start)  # A curve's last point is a segment of no length.
        share = -np.vecdot(start, along) / np.maximum(np.vecdot(along, along), 1e-300)
        gaps = np.linalg.norm(start + share.clip(0, 1)[:, np.newaxis] * along, axis=1)
        if not (gaps <= 1).any():
            return None
        return int(np.searchsorted(self.starts, rows[gaps.argmin()], side="right")) - 1


@dataclass(frozen=True, eq=False)
class CurveRaster:
    """For each pixel, with a row for each y: its layer, and how busy it is, up to 1."""

    viewport: Viewport
    layers: Ints
    density: Floats


def curves_of(
    runs: Sequence[Trajectory], metric: LatentMetric, keys: tuple[str, str], time_unit: str = "s"
) -> Curves:
    """`keys` are those of `project`. The PCA is of the states as the fitted metric embeds them."""
    names, space = coordinate_names(runs[0]), runs[0].space
    is_map = space is not None and space.geometry == "geographic"
    components = _components(runs, drawable(metric)) if set(keys) & set(COMPONENTS) else {}

    def course(key: str) -> Course:
        if key in components:
            return components[key]
        if key != TIME:
            values = _joined([run.valid_states[:, int(key)] for run in runs])
            return Course(names[key], "", _unwrapped(values) if is_map and key == "0" else values)
        if all(run.times is not None for run in runs):
            return Course("Time", time_unit, _joined([(t := run.clock) - t[0] for run in runs]))
        return Course("Time", "steps", _joined([run.steps for run in runs]))

    x, y = map(course, keys)
    starts = np.append(0, np.flatnonzero(np.isnan(x.values)) + 1)
    aspect = None if TIME in keys or (keys[0] in components) != (keys[1] in components) else 1.0
    if is_map and set(keys) == {"0", "1"}:
        latitudes = (x, y)[keys.index("1")].values
        narrowing = max(math.cos(math.radians(np.nanmean(latitudes))), 0.01)
        aspect = narrowing if keys[0] == "0" else 1 / narrowing
    return Curves(x, y, starts, aspect)


def rasterize(curves: Curves, layers: Ints, by_majority: bool, viewport: Viewport) -> CurveRaster:
    """`layers` has a number for each curve. A pixel takes the highest, or the commonest above 0.

    Datashader draws the lines of a pandas frame in one serial kernel, so any number of threads may
    call this at once, even under numba's workqueue layer.
    """
    import datashader
    import pandas as pd

    check_cancelled()
    known = np.arange(layers.max() + 1)
    codes = np.repeat(layers.astype(np.int8), np.diff(curves.starts))
    layer = pd.Categorical.from_codes(codes, pd.RangeIndex(len(known)))
    frame = pd.DataFrame({"x": curves.x.values, "y": curves.y.values, "layer": layer}, copy=False)
    x, y = viewport
    canvas = datashader.Canvas(x.pixels, y.pixels, (x.start, x.end), (y.start, y.end))
    visits = canvas.line(frame, "x", "y", datashader.by("layer")).values
    density = np.log1p(visits.sum(axis=2), dtype=np.float32)
    visits[:, :, 0] = 0
    claims = visits if by_majority else (visits > 0) * known.astype(np.int8)
    return CurveRaster(viewport, claims.argmax(axis=2), density / (density.max() or 1))


def _components(runs: Sequence[Trajectory], metric: LatentMetric) -> dict[str, Course]:
    origin, steps = runs[0].valid_states[0], sum(map(len, runs))
    wanted = max(_VALUES_FITTED // runs[0].dim, _FEWEST_FITTED)
    rng, embedded = np.random.default_rng(0), [metric.embed(run, origin) for run in runs]
    sample = np.concatenate(
        [embedded[0][:1], *(own[rng.random(len(own)) * steps < wanted] for own in embedded)]
    )
    centre = sample.mean(axis=0)
    sample -= centre
    axes = principal_axes(sample)
    scores = [own @ axes for own in embedded]
    shares = (sample @ axes).var(axis=0) / (sample.var(axis=0).sum() or 1)
    unit = metric.unit if metric.is_euclidean else ""
    return {
        key: Course(
            key.upper(), unit, _joined([own[:, k] for own in scores]) - centre @ axes[:, k], share
        )
        for k, (key, share) in enumerate(zip(COMPONENTS, shares.tolist(), strict=True))
    }


def _unwrapped(longitudes: Floats) -> Floats:
    """Within half a turn of their circular mean, so that tracks across 180° stay whole."""
    angles = np.radians(longitudes[:: len(longitudes) // _FEWEST_FITTED + 1])
    centre = math.degrees(math.atan2(np.nansum(np.sin(angles)), np.nansum(np.cos(angles))))
    return np.asarray(longitudes - 360 * np.rint((longitudes - centre) / 360))


def _joined(parts: Sequence[Floats | Ints]) -> Floats:
    ends = np.cumsum([len(part) for part in parts])
    return np.insert(np.concatenate(parts, dtype=np.float64), ends, np.nan)


def _limits(values: Floats) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = 0.0 if low < high else max(abs(low) * 1e-6, 0.5)
    return low - margin, high + margin
