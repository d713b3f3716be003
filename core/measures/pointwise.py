"""The measure that allows no warping."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.trajectory import unchecked
from warplens.errors import InputError
from warplens.kernels.grids import (
    ANGLE,
    ELAPSED,
    PHASE,
    TIME,
    Clocks,
    fill_phases,
    mean_costs,
    pair_grids,
)
from warplens.measures.base import Measure
from warplens.measures.curve import Curve
from warplens.measures.result import Correspondence
from warplens.measures.tasks import Task
from warplens.metrics import SphericalMetric
from warplens.metrics.norms import PlainMetric
from warplens.runtime import check_cancelled

_ROWS_PER_TASK = 128
_NUMBERS_PER_BLOCK = 2**19
_LEAST_WIDE_DIMENSIONS = 16  # From here, resampling for each pair costs more than a call.
_ONE_PAIR = np.array([[0, 1]])
_WANTED = {"auto": TIME, "time": TIME, "elapsed": ELAPSED, "phase": PHASE}
_KINDS = "none", "phase", "time", "elapsed"


class _Grid(NamedTuple):
    kind: str
    in_a: Floats
    in_b: Floats


class PointwiseMeasure(Measure):
    """The mean cost between simultaneous states. Use it when timing is the signal.

    Trajectories on one grid are compared at the steps that are valid in both. Others are
    interpolated: by time, at both sides' timestamps while both run; or by phase, at as many evenly
    spaced moments as the longer has states.
    """

    key, title = "pointwise", "Pointwise"
    aggregation = "mean"
    steps = "lock-step"

    resample: Any = param.Selector(
        objects={
            "Automatic": "auto",
            "Shared clock": "time",
            "Time from each start": "elapsed",
            "Phase": "phase",
        },
        doc="The common grid. Automatic: the shared clock if both have timestamps, else phase.",
    )

    @property
    def _needs_times(self) -> bool:
        return self.resample in ("time", "elapsed")

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        for trajectory in (*xs, *ys) if self._needs_times else ():
            if trajectory.times is None:
                raise InputError(
                    f"{trajectory.name} has no timestamps to resample by. Use resample='phase'."
                )
        if self.resample in ("auto", "time"):
            timed = [[each for each in side if each.times is not None] for side in (xs, ys)]
            for early, late in (timed, timed[::-1]) if all(timed) else ():
                a = min(early, key=lambda each: each.clock[-1])
                b = max(late, key=lambda each: each.clock[0])
                if a.clock[-1] < b.clock[0]:
                    raise InputError(
                        f"{a.name} ends before {b.name} begins, so they share no moment. "
                        "Use resample='elapsed' or 'phase'."
                    )

    def _distance(self, x: Curve, y: Curve) -> float:
        if count := self._steps_in_step(x, y):
            return self._mean_cost(x.points[:count], y.points[:count])
        return float(_Moments(self, [x, y]).means(_ONE_PAIR)[0])

    def _mean_cost(self, x: Floats, y: Floats) -> float:
        return float(self.local_metric.between(x, y).sum()) / len(x)

    @cached_property
    def _kernel_cost(self) -> tuple[int, float] | None:
        """Its norm and unit, if states between two others lie on the line between their points."""
        metric = self.local_metric
        if isinstance(metric, SphericalMetric):
            return ANGLE, metric.radius
        is_linear = metric.is_euclidean or isinstance(metric, PlainMetric)
        return (metric.norm, 1.0) if is_linear else None

    def _tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        members = [_trajectory(each) for each in (*xs, *ys)]
        is_bare = all(each.times is None and each.mask is None for each in members)
        is_wide = xs[0].points.shape[1] >= _LEAST_WIDE_DIMENSIONS
        if (is_bare or self.resample == "phase") and is_wide and self._kernel_cost is None:
            return self._by_length(xs, ys, matrix)
        return self._in_blocks(xs, ys, matrix)

    def _in_blocks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        moments, shift = (_Moments(self, xs), 0) if ys is xs else (_Moments(self, xs + ys), len(xs))

        def fill(rows: Ints, columns: Ints) -> int:
            i, j = rows.repeat(len(columns)), np.tile(columns, len(rows))
            if ys is xs:
                i, j = i[i > j], j[i > j]
            if len(i):
                matrix[i, j] = values = moments.means(np.stack([i, j + shift], axis=1))
                if ys is xs:
                    matrix[j, i] = values
            return len(i)

        pairs = 1 + _NUMBERS_PER_BLOCK // int(2 * moments.sizes.mean())
        height = min(math.isqrt(pairs), len(xs))
        for top in range(0, len(xs), height):
            rows = np.arange(top, min(top + height, len(xs)))
            count, width = rows[-1] if ys is xs else len(ys), pairs // height
            for left in range(0, count, width):
                yield partial(fill, rows, np.arange(left, min(left + width, count)))

    def _by_length(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        """By phase, each trajectory is resampled once for each length, not for each pair."""
        n, m = (np.array([len(each.points) for each in side]) for side in (xs, ys))

        def fill(rows: Ints, columns: Ints, count: int) -> int:
            stretched = [self._stretched(xs[i], count) for i in rows]
            for j in columns:
                check_cancelled()
                y = self._stretched(ys[j], count)
                matrix[rows, j] = values = [self._mean_cost(x, y) for x in stretched]
                if ys is xs:
                    matrix[j, rows] = values
            return len(rows) * len(columns)

        def tasks_for(count: int) -> Iterator[Task]:
            sides = [(n == count, m <= count)] + [(n < count, m == count)] * (ys is not xs)
            for rows, columns in (map(np.flatnonzero, side) for side in sides):
                for start in range(0, len(rows) if len(columns) else 0, _ROWS_PER_TASK):
                    yield partial(fill, rows[start : start + _ROWS_PER_TASK], columns, count)

        return chain.from_iterable(map(tasks_for, np.union1d(n, m).tolist()))

    def _stretched(self, curve: Curve, count: int) -> Floats:
        trajectory = _trajectory(curve)
        if len(trajectory) == count and trajectory.times is None and trajectory.mask is None:
            return curve.points
        assert curve.origin is not None
        fill_phases(trajectory.clock, positions := np.empty(count))
        return np.asarray(self.local_metric.embed_at(trajectory, curve.origin, positions))

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        a, b = _trajectory(x), _trajectory(y)
        grid, metric, origin = self._grid(a, b), self.local_metric, a.valid_states[0]
        costs = metric.between(
            metric.embed_at(a, origin, grid.in_a), metric.embed_at(b, origin, grid.in_b)
        )
        positions = np.stack([grid.in_a, grid.in_b], axis=1)
        notes = _grid_notes(a, b, grid) | {"memory_mode": "linear"}
        return Correspondence(float(costs.sum()) / len(costs), positions, costs, notes)

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        a, b = _trajectory(x), _trajectory(y)
        return _grid_notes(a, b, self._grid(a, b))

    def _steps_in_step(self, x: Curve, y: Curve) -> int:
        """All that are compared, if those are the first of both sides as they are; else 0."""
        a, b, n, m = x.trajectory, y.trajectory, len(x.points), len(y.points)
        if a is None or b is None:
            return n * (n == m)
        if self.resample == "phase" or a.mask is not None or b.mask is not None:
            return 0
        if a.times is None or b.times is None:
            return n * (n == m)
        count = min(n, m)
        return count * bool((a.times[:count] == b.times[:count]).all())

    def _grid(self, a: Trajectory, b: Trajectory) -> _Grid:
        positions, (_, count), kind = pair_grids(_WANTED[self.resample], _clocks([a, b]), _ONE_PAIR)
        return _Grid(_KINDS[kind], *positions[:, :count])


class _Moments:
    """The mean costs of any pairs among some curves."""

    def __init__(self, measure: PointwiseMeasure, curves: list[Curve]) -> None:
        self._metric, self._wanted = measure.local_metric, _WANTED[measure.resample]
        self._curves, self._clocks = curves, _clocks([*map(_trajectory, curves)])
        self._cost = measure._kernel_cost
        self._points = np.concatenate([each.points for each in curves]) if self._cost else None
        self.sizes = np.array([each.points.size for each in curves])

    def means(self, pairs: Ints) -> Floats:
        if len(pairs) > 1 and self.sizes[pairs].sum() > 2 * _NUMBERS_PER_BLOCK:  # Some are long.
            check_cancelled()
            return np.concatenate([*map(self.means, np.array_split(pairs, 2))])
        positions, offsets, _ = pair_grids(self._wanted, self._clocks, pairs)
        if self._cost and self._points is not None:
            (norm, unit), starts = self._cost, self._clocks.offsets
            means = mean_costs(norm, self._points, starts, pairs, positions, offsets)
            if not math.isnan(means.sum()):  # Otherwise, the metric says what is wrong.
                return means * unit
        counts = offsets[1:] - offsets[:-1]
        x, y = (self._states(pairs[:, k].repeat(counts), positions[k]) for k in (0, 1))
        return np.asarray(np.add.reduceat(self._metric.between(x, y), offsets[:-1]) / counts)

    def _states(self, owners: Ints, positions: Floats) -> Floats:
        """Each curve is read once, at all the positions that it owns."""
        states = np.empty((len(owners), self._curves[0].points.shape[1]))
        order = owners.argsort(kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
            curve = self._curves[owners[own[0]]]
            states[own] = self._metric.embed_at(curve.trajectory, curve.origin, positions[own])
        return states


def _clocks(members: Sequence[Trajectory]) -> Clocks:
    steps, grids = [each.steps for each in members], dict[bytes, int]()
    stamps = [b"" if each.times is None else (each.times + 0.0).tobytes() for each in members]
    return Clocks(
        np.concatenate([each.clock for each in members]),
        np.concatenate(steps),
        np.array([0, *accumulate(map(len, steps))]),
        np.array([*map(len, members)]),
        np.array([*map(bool, stamps)]),
        np.array([grids.setdefault(each, len(grids)) for each in stamps]),
    )


def _trajectory(curve: Curve) -> Trajectory:
    return unchecked(curve.points, None) if curve.trajectory is None else curve.trajectory


def _grid_notes(a: Trajectory, b: Trajectory, grid: _Grid) -> dict[str, Any]:
    outside = [
        len(side.steps) - (len(at) if grid.kind == "none" else int(at[-1]) - math.ceil(at[0]) + 1)
        for side, at in ((a, grid.in_a), (b, grid.in_b))
    ]
    return {"resample": grid.kind, "admissible_cells": len(grid.in_a), "states_left_out": outside}
