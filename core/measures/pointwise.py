"""The measure that allows no warping."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.resampling import positions_of
from warplens.errors import InputError
from warplens.measures.base import Measure
from warplens.measures.curve import Curve
from warplens.measures.result import Correspondence, in_seconds
from warplens.measures.tasks import Task
from warplens.runtime import check_cancelled

_ROWS_PER_TASK = 128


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
        return self._align(x, y).value

    def _mean_cost(self, x: Floats, y: Floats) -> float:
        return float(self.local_metric.between(x, y).sum()) / len(x)

    def _tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        """By phase, each trajectory is resampled once for each length, not for each pair."""
        members = [_trajectory(each) for each in (*xs, *ys)]
        is_bare = all(each.times is None and each.mask is None for each in members)
        if not (is_bare or self.resample == "phase"):
            return super()._tasks(xs, ys, matrix)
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
        positions = _even_phases(trajectory.clock, count)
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
        if self.resample != "phase" and _one_grid(a, b):
            _, i, j = np.intersect1d(a.steps, b.steps, True, return_indices=True)
            if len(i):
                return _Grid("none", i.astype(float), j.astype(float))

        t, s = a.clock, b.clock
        if self.resample == "phase" or not in_seconds(a, b):
            count = max(len(t), len(s))
            in_a, in_b = (_even_phases(clock, count) for clock in (t, s))
            return _Grid("phase", in_a, in_b)

        rounding = 1e-15 * max(np.abs(t).max(), np.abs(s).max())
        if self.resample == "elapsed":
            t, s = t - t[0], s - s[0]
        moments = np.union1d(t, s)
        moments = moments[(max(t[0], s[0]) <= moments) & (moments <= min(t[-1], s[-1]))]
        moments = moments[np.diff(moments, prepend=-np.inf) > rounding]
        kind = "elapsed" if self.resample == "elapsed" else "time"
        return _Grid(kind, positions_of(moments, t), positions_of(moments, s))


def _even_phases(clock: Floats, count: int) -> Floats:
    return positions_of(np.linspace(clock[0], clock[-1], count), clock)


def _one_grid(a: Trajectory, b: Trajectory) -> bool:
    if a.times is None or b.times is None:
        return len(a) == len(b)
    return len(a) == len(b) and bool((a.times == b.times).all())


def _trajectory(curve: Curve) -> Trajectory:
    return Trajectory(curve.points) if curve.trajectory is None else curve.trajectory


def _grid_notes(a: Trajectory, b: Trajectory, grid: _Grid) -> dict[str, Any]:
    outside = [
        len(side.steps) - (len(at) if grid.kind == "none" else int(at[-1]) - math.ceil(at[0]) + 1)
        for side, at in ((a, grid.in_a), (b, grid.in_b))
    ]
    return {"resample": grid.kind, "admissible_cells": len(grid.in_a), "states_left_out": outside}
