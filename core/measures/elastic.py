"""The base of every measure that is a cell rule on the sweep."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory, TrajectoryLike, as_trajectory
from warplens.kernels.rules import TIE_TOLERANCE, Capped, LeastSum, Rule, ShortestLeastSum
from warplens.kernels.values import pair_corner
from warplens.kernels.windows import WindowRule, pair_ranges
from warplens.measures.base import Measure, Task
from warplens.measures.batches import GROUP, Batches
from warplens.measures.curve import Curve
from warplens.measures.result import Correspondence
from warplens.measures.table import Problem, Table
from warplens.measures.windows import Window, as_window

_ONE_CALL_WORK = 2**20  # Cells × dimensions below which planning a table would show.
_LONGEST_INTERLEAVED = 600  # Longer pairs fill the lanes on their own.
_COSTS_AT_ONCE = 2**20

_TIES = (
    f"cheapest to {TIE_TOLERANCE:g} relative, then shortest, "
    "then from the end: diagonal, back in A, back in B"
)


class ElasticMeasure(Measure):
    """An optimum over monotone paths with steps (1,0), (0,1) and (1,1)."""

    steps = "(1,0), (0,1), (1,1), unweighted"
    accumulates = True
    table_rule: ClassVar[Rule]

    window: Any = param.ClassSelector(
        class_=Window, allow_None=True, instantiate=False, doc="Which states may be paired."
    )
    boundary: Any = param.Selector(
        objects={"Closed": "closed"}, doc="Closed: first states are paired, and so are last states."
    )
    precision: Any = param.Selector(
        objects=["float64", "float32"],
        doc="float32 speeds up costs in many dimensions, with errors up to about 1e-4.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values | {"window": as_window(values.get("window"))})

    def window_ranges(self, a: TrajectoryLike, b: TrajectoryLike) -> Ints:
        """Rows of: a valid step of A, and the first and last step of B that it may meet."""
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        x, y = self._pair(a, b)
        n, m = len(x.points), len(y.points)
        opens, closes = pair_ranges(self._problem.window, n, m, x.times, y.times)[:, :n].astype(int)
        return np.stack([a.steps, b.steps[opens], b.steps[closes - 1]], axis=1)

    @cached_property
    def _problem(self) -> Problem:
        window = WindowRule() if self.window is None else self.window.rule
        return Problem(self.local_metric, window, self.precision)

    @cached_property
    def _value_plan(self) -> tuple[Problem, Rule]:
        """The cheapest table whose last cell `_finish` turns into the value."""
        return self._problem, self.table_rule

    def _finish(self, first: Any, last: Any) -> Any:
        """The value from a last cell's first and last channel, as floats or as arrays."""
        return first

    @property
    def _needs_times(self) -> bool:
        return self.window is not None and self.window.needs_times

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        if self.window is not None:
            self.window.check(xs, ys)

    def _curve(self, trajectory: Trajectory, origin: Floats) -> Curve:
        curve = super()._curve(trajectory, origin)
        return curve._replace(times=trajectory.clock) if self._needs_times else curve

    def _distance(self, x: Curve, y: Curve) -> float:
        problem, rule = self._value_plan
        norm = problem.metric.norm
        if norm is not None and x.points.size * len(y.points) <= _ONE_CALL_WORK:
            corner = pair_corner(rule, norm, problem.window, x.points, y.points, x.times, y.times)
        else:
            corner = Table(problem, x, y).corner(rule)
        return float(self._finish(*corner))

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        return Table(self._problem, x, y).notes()

    def _accumulated(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        return Table(self._problem, x, y).sample(self.table_rule, rows, columns)

    def _cheapest_path(self, x: Curve, y: Curve, ceiling: float = np.inf) -> Correspondence:
        """The path of least total cost that uses no pair above the ceiling, valued by its total."""

        def capped(rule: Rule) -> Rule:
            if ceiling == np.inf:
                return rule
            return Capped(rule, ceiling * (1 + TIE_TOLERANCE), rule.channels)

        table = Table(self._problem, x, y)
        # Most paths meet no tie, and counting lengths to break them doubles the work.
        path = table.path(capped(LeastSum())) or table.path(capped(ShortestLeastSum()))
        assert path is not None
        pieces = np.array_split(
            path.cells.T, len(path.cells) * x.points.shape[1] // _COSTS_AT_ONCE + 1, axis=1
        )
        costs = [
            self.local_metric.between(x.points.take(i, 0), y.points.take(j, 0)) for i, j in pieces
        ]
        notes = table.notes() | {"memory_mode": path.memory_mode, "ties": _TIES}
        return Correspondence(path.total, path.cells.astype(float), np.concatenate(costs), notes)

    def _tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        if self.is_symmetric and len(ys) < min(len(xs), GROUP):
            xs, ys, matrix = ys, xs, matrix.T
        (short_xs, long_xs), (short_ys, long_ys) = _by_length(xs), _by_length(ys)
        if not short_xs or len(short_ys) < GROUP // 2:
            yield from super()._tasks(xs, ys, matrix)
            return

        for rank, i in enumerate(long_xs):
            others = short_ys + (long_ys[:rank] if ys is xs else long_ys)
            yield from self._row_tasks(xs, ys, i, others, matrix)
        for i in () if ys is xs else short_xs:
            yield from self._row_tasks(xs, ys, i, long_ys, matrix)

        row_of, column_of = np.array(short_xs), np.array(short_ys)

        def receive(i: Ints, j: Ints, corners: Floats) -> None:
            values = self._finish(corners[0], corners[-1])
            if ys is xs:
                at_i, at_j = np.nonzero(i[:, np.newaxis] < j)
                rows, columns = row_of[i[at_i]], column_of[j[at_j]]
                matrix[rows, columns] = matrix[columns, rows] = values[at_i, at_j]
            else:
                matrix[row_of[i, np.newaxis], column_of[j]] = values

        rows = [xs[i] for i in short_xs]
        columns = rows if ys is xs else [ys[j] for j in short_ys]
        yield from Batches(*self._value_plan, rows, columns).tasks(receive)


def _by_length(curves: list[Curve]) -> tuple[list[int], list[int]]:
    """The positions of the short and of the long curves, each in rising length."""
    order = sorted(range(len(curves)), key=lambda k: len(curves[k].points))
    short = sum(len(curve.points) <= _LONGEST_INTERLEAVED for curve in curves)
    return order[:short], order[short:]
