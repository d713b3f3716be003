"""The base of every measure that is a cell rule on the sweep."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory, TrajectoryLike, as_trajectory
from warplens.data.compatibility import check_comparable
from warplens.kernels.algebras import TIE_TOLERANCE, Algebra, Capped, LeastSum, ShortestLeastSum
from warplens.kernels.lanes import LANES
from warplens.kernels.rules import Rule
from warplens.kernels.values import pair_corner, set_above_and_below
from warplens.kernels.wavefront import GROUP
from warplens.kernels.windows import WindowRule, pair_ranges
from warplens.measures.base import Measure
from warplens.measures.batches import NO_LIMITS, Batches
from warplens.measures.boundaries import BOUNDARIES, Boundary
from warplens.measures.curve import Curve
from warplens.measures.devices import gpu, gpu_wins, not_on_gpu
from warplens.measures.limits import overflow
from warplens.measures.problem import Problem
from warplens.measures.table import Path, Table
from warplens.measures.tasks import Task, row_tasks
from warplens.measures.windows import Window, as_window

ONE_CALL_WORK = 2**20  # Cells × dimensions below which planning a table would show.
_LONGEST_INTERLEAVED = 600  # Longer pairs fill the lanes on their own.
_COSTS_AT_ONCE = _NUMBERS_PER_SLAB = 2**20

_TIES = (
    f"cheapest to {TIE_TOLERANCE:g} relative, then shortest, "
    "then from the end: diagonal, back in A, back in B"
)


class ElasticMeasure(Measure):
    """An optimum over monotone paths through the table of all pairs of states.

    A subclass gives its cell rule in `_rule`, and what that needs of each state in `_equip`.
    """

    accumulates = True
    totals_only_rise: ClassVar[bool] = True  # Along a path, so one too high may be abandoned.

    window: Any = param.ClassSelector(
        class_=Window, allow_None=True, instantiate=False, doc="Which states may be paired."
    )
    boundary: Any = param.Selector(
        objects=BOUNDARIES,
        doc="Which of B's ends may stay unmatched. A is always matched whole.",
    )
    precision: Any = param.Selector(
        objects=["float64", "float32"],
        doc="float32 speeds up costs in many dimensions, with errors up to about 1e-4.",
    )
    device: Any = param.Selector(
        objects=["auto", "cpu", "cuda"],
        doc="Where values are computed. cuda is an NVIDIA GPU; auto takes it for large matrices.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values | {"window": as_window(values.get("window"))})
        if self._on_gpu and self.local_metric.norm is None:
            raise not_on_gpu(
                f"the {self.local_metric.key} metric, which is no norm of a difference"
            )
        if self._on_gpu and not self._one_sweep:
            raise not_on_gpu("least_mean or multiscale_radius, which need alignments")

    @property
    def is_symmetric(self) -> bool:
        return super().is_symmetric and self.boundary == "closed"

    def window_ranges(self, a: TrajectoryLike, b: TrajectoryLike) -> Ints:
        """Rows of: a valid step of A, and the first and last step of B that it may meet."""
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        opens, closes = self._limits(a, b)
        first, last = b.steps.take(opens, mode="clip"), b.steps[closes - 1]
        return np.stack([a.steps, first, np.where(opens < closes, last, first - 1)], axis=1)

    def _rule(self, algebra: Algebra) -> Rule:
        raise NotImplementedError

    @property
    def _algebra(self) -> Algebra:
        """The cheapest one that gives the value."""
        return LeastSum()

    @cached_property
    def _on_gpu(self) -> bool:
        return bool(self.device == "cuda")

    @cached_property
    def _problem(self) -> Problem:
        if self._on_gpu:
            gpu()  # Without one, even what the CPU would do is refused.
        return Problem(self.local_metric, self._window_rule, self.precision)

    @property
    def _window_rule(self) -> WindowRule:
        return WindowRule() if self.window is None else self.window.rule

    @cached_property
    def _value_plan(self) -> tuple[Problem, Rule]:
        """The table of accumulated costs, from whose last row `_finish` makes the value."""
        return self._problem, self._rule(self._algebra)

    @cached_property
    def _boundary(self) -> Boundary:
        return Boundary.named(self.boundary, self.values().get("unmatched_cost", 0.0))

    def _close(self, last_row: Floats) -> tuple[Any, Any]:
        """The best path's total and length, from the channels of one last row or of many."""
        return self._boundary.best(last_row)

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        """The value, for floats or arrays. The last two come from `_constant`."""
        return total

    @property
    def _is_raw(self) -> bool:
        """Whether `_finish` is known to leave the total as it is."""
        return False

    def _total_for(self, value: Any, n: Any, m: Any) -> Any:
        """A total above which no path between so many states gives as little as this value."""
        at_zero, at_one = (self._finish(total, n + m - 1, n, m) for total in (0.0, 1.0))
        share = (value - at_zero) / (at_one - at_zero)
        return share**2 if self._ends_with_root else share

    @property
    def _ends_with_root(self) -> bool:
        return False

    def _constant(self, curve: Curve) -> float:
        return len(curve.points)

    @property
    def _needs_times(self) -> bool:
        return self.window is not None and self.window.needs_times

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        super()._check(xs, ys)
        self._check_paths_exist(xs, ys)

    def _check_paths_exist(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        if self.window is not None:
            self.window.check(xs, ys)

    def _table(self, problem: Problem, x: Curve, y: Curve) -> Table:
        return Table(problem, x, y)

    def _limits(self, a: Trajectory, b: Trajectory) -> tuple[Ints, Ints]:
        """The window's ranges of columns. They need no states, so nothing is embedded."""
        check_comparable((a, b))
        self._check([a := self.prepare(a)], [b := self.prepare(b)])
        t, s = a.clock, b.clock
        ranges = pair_ranges(self._window_rule, len(t), len(s), t, s)[:, : len(t)].astype(np.int64)
        return ranges[0], ranges[1]

    def _distance(self, x: Curve, y: Curve) -> float:
        return float(self._finish(*self._total(x, y), self._constant(x), self._constant(y)))

    def _total(self, x: Curve, y: Curve) -> tuple[float, float]:
        return self._swept(*self._value_plan, x, y)

    def _swept(self, problem: Problem, rule: Rule, x: Curve, y: Curve) -> tuple[float, float]:
        if self._on_gpu:
            return self._close(gpu().last_row(problem, rule, x, y, self._boundary.open_end))
        if len(y.points) < LANES < len(x.points) // 8 and self.is_symmetric:
            x, y = y, x  # A strip of few columns leaves most lanes idle.
        norm, small = problem.metric.norm, x.points.size * len(y.points) <= ONE_CALL_WORK
        if norm is None or not small or self._boundary.open_end:
            return self._close(self._table(problem, x, y).last_row(rule))
        return pair_corner(
            rule, norm, problem.window, x.points, y.points, x.times, y.times, x.sides, y.sides
        )

    @cached_property
    def _one_sweep(self) -> bool:
        """Whether one sweep of the window's cells gives the value."""
        return True

    def _longest_batched(self, dim: int) -> int:
        return _LONGEST_INTERLEAVED

    def _batches(self, xs: list[Curve], ys: list[Curve], limits: Floats) -> Batches:
        return Batches(*self._value_plan, xs, ys, self._boundary.open_end, limits)

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        if self._on_gpu:
            cells = self._table(self._problem, x, y).cells
            return {"admissible_cells": cells} | dict(gpu().notes(*self._value_plan, x, y))
        return self._table(self._problem, x, y).notes()

    def _accumulated(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        problem, rule = self._value_plan
        return self._table(problem, x, y).sample(rule, rows, columns)

    def _cheapest_path(self, table: Table, ceiling: float = np.inf) -> tuple[Path, dict[str, Any]]:
        """The path of least total that uses no pair above the ceiling, with its diagnostics."""
        # Most paths meet no tie, and counting lengths to break them doubles the work.
        for algebra in self._path_algebras:
            capped = (
                algebra if ceiling == np.inf else Capped(algebra, ceiling * (1 + TIE_TOLERANCE))
            )
            if path := table.path(self._rule(capped), self._choose_end(algebra)):
                return path, table.notes() | {"memory_mode": path.memory_mode, "ties": _TIES}
        raise AssertionError("Lengths break every tie.")

    _path_algebras: tuple[Algebra, ...] = (LeastSum(), ShortestLeastSum())

    def _choose_end(self, algebra: Algebra) -> Any:
        def choose(last_row: Floats) -> int:
            if not np.isfinite(self._boundary.best(last_row)[0]):
                raise overflow()
            return self._boundary.end_column(last_row, isinstance(algebra, ShortestLeastSum))

        return choose

    def _costs_along(self, x: Curve, y: Curve, cells: Ints) -> Floats:
        pieces = np.array_split(
            cells.T, len(cells) * x.points.shape[1] // _COSTS_AT_ONCE + 1, axis=1
        )
        between = self.local_metric.between
        return np.concatenate(
            [between(x.points.take(i, 0), y.points.take(j, 0)) for i, j in pieces]
        )

    def _tasks_below(
        self, ceiling: float, x: Curve, ys: list[Curve], row: Floats
    ) -> Iterator[Task]:
        return self._tasks([x], ys, row, ceiling if self.totals_only_rise else np.inf)

    def _tasks(
        self, xs: list[Curve], ys: list[Curve], matrix: Floats, ceiling: float = np.inf
    ) -> Iterator[Task]:
        is_free = self.device == "auto" and self._one_sweep and ceiling == np.inf
        if self._on_gpu or (is_free and gpu_wins(*self._value_plan, xs, ys)):
            yield from self._gpu_tasks(xs, ys, matrix)
            return
        if self.is_symmetric and len(ys) < min(len(xs), GROUP):
            xs, ys, matrix = ys, xs, matrix.T
        # Batches copy their columns. For a few rows, that is best done a slab at a time.
        slab = GROUP * (_NUMBERS_PER_SLAB // (GROUP * ys[0].points.size) + 1)
        if not len(xs) <= slab < len(ys):
            yield from self._batched(xs, ys, matrix, ceiling)
            return
        for start in range(0, len(ys), slab):
            part = slice(start, start + slab)
            yield from self._batched(xs, ys[part], matrix[:, part], ceiling)

    def _batched(
        self, xs: list[Curve], ys: list[Curve], matrix: Floats, ceiling: float
    ) -> Iterator[Task]:
        longest = self._longest_batched(xs[0].points.shape[1])
        (short_xs, long_xs), (short_ys, long_ys) = _by_length(xs, longest), _by_length(ys, longest)
        if len(short_xs) * len(short_ys) < GROUP:
            yield from super()._tasks(xs, ys, matrix)
            return

        sizes = np.array([each.points.size for each in ys])
        for rank, i in enumerate(long_xs):
            others = np.array(short_ys + (long_ys[:rank] if ys is xs else long_ys))
            yield from row_tasks(self._distances, xs, ys, i, others, sizes, matrix)
        for i in short_xs if long_ys and ys is not xs else ():
            yield from row_tasks(self._distances, xs, ys, i, np.array(long_ys), sizes, matrix)

        rows = [xs[i] for i in short_xs]
        columns = rows if ys is xs else [ys[j] for j in short_ys]
        row_of, column_of = np.array(short_xs), np.array(short_ys)
        of_a, of_b = (np.array([*map(self._constant, side)]) for side in (rows, columns))

        def receive(i: Ints, j: Ints, ends: Floats) -> None:
            totals, lengths = self._close(ends)
            if ceiling < np.inf:
                lengths = np.where(totals < np.inf, lengths, 1)
            values = self._finish(totals, lengths, of_a[i, np.newaxis], of_b[j])
            if ys is xs:
                set_above_and_below(matrix, row_of, i, j, np.ascontiguousarray(values))
            else:
                matrix[row_of[i, np.newaxis], column_of[j]] = values

        limits = NO_LIMITS
        if ceiling < np.inf:
            limits = np.full(len(columns), self._total_for(ceiling, of_a[0], of_b))
        yield from self._batches(rows, columns, limits).tasks(receive)

    def _gpu_tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        of_a, of_b = (np.array([*map(self._constant, side)]) for side in (xs, ys))

        def receive(i: Ints, j: Ints, ends: Floats) -> None:
            matrix[i, j] = values = self._finish(*self._close(ends), of_a[i], of_b[j])
            if ys is xs:
                matrix[j, i] = values

        yield from gpu().tasks(*self._value_plan, xs, ys, self._boundary.open_end, receive)


def _by_length(curves: list[Curve], longest: int) -> tuple[list[int], list[int]]:
    """The positions of the short and of the long curves, each in rising length."""
    lengths = [len(curve.points) for curve in curves]
    order = sorted(range(len(curves)), key=lengths.__getitem__)
    short = bisect_right(order, longest, key=lengths.__getitem__)
    return order[:short], order[short:]
