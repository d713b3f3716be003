"""Dynamic time warping."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.declared import price
from warplens.errors import InputError
from warplens.kernels.algebras import Algebra, LeastExcess, LeastSum, ShortestLeastSum
from warplens.kernels.lanes import LANES
from warplens.measures import warping
from warplens.measures.batches import Batches
from warplens.measures.curve import Curve
from warplens.measures.elastic import ONE_CALL_WORK
from warplens.measures.least_mean import LeastMeanBatches, least_mean
from warplens.measures.multiscale import corridor, halved
from warplens.measures.problem import Problem
from warplens.measures.result import Correspondence
from warplens.measures.table import Table

_NAMES = {
    "none": ("Raw {}", "{}"),
    "path_length": ("Normalised {}", "{}_normalized"),
    "length_sum": ("{} / (n + m)", "{}_per_state"),
    "least_mean": ("Least-mean {}", "{}_least_mean"),
    "root": ("Root of {}", "{}_root"),
}
_COARSEST = 128  # States; tables this narrow are solved exactly, as are those of one call's work.


class DTWMeasure(warping.WarpingMeasure):
    """The least total cost of a monotone alignment. It ignores changes of speed.

    A(i,j) = d(i,j) + min(A(i−1,j−1), A(i−1,j), A(i,j−1)) (Sakoe and Chiba, 1978). Normalised by
    path length, that is divided by the number of pairs on the shortest optimal path; the least mean
    is the lowest such quotient of any path. None is a metric: repeated states cost nothing.
    """

    key, title = "dtw", "DTW"
    version = 2
    aggregation = "sum"

    normalize: Any = param.Selector(
        objects={
            "Raw sum": "none",
            "By path length": "path_length",
            "By n + m": "length_sum",
            "Least mean": "least_mean",
            "Square root": "root",
        },
        label="Normalise",
        doc="What is done to the sum of costs.",
    )
    step_penalty = warping.step_penalty()
    diagonal_weight = price(
        1.0,
        "Multiplies the cost of a pair that both sides step to.",
        inclusive_bounds=(False, True),  # 0 times the infinite cost of a barred pair is NaN.
    )
    max_slope = warping.max_slope()
    unmatched_cost = warping.unmatched_cost()
    multiscale_radius = param.Integer(
        None,
        bounds=(0, None),
        allow_None=True,
        doc="Approximate: search only this many steps around the path found at half the length.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values | {"normalize": values.get("normalize") or "none"})
        constrained = self.window or self.max_slope or self.boundary != "closed"
        if self.multiscale_radius is not None and constrained:
            raise InputError(
                "multiscale_radius makes a window of its own around a closed path. "
                "Use it without window, max_slope and open ends."
            )

    @property
    def label(self) -> str:
        return _NAMES[self.normalize][0].format(self.title)

    @property
    def quantity(self) -> str:
        return _NAMES[self.normalize][1].format(self.key)

    @property
    def unit(self) -> str:
        return f"√{self.raw_unit}" if self.raw_unit and self.normalize == "root" else self.raw_unit

    @cached_property
    def _one_sweep(self) -> bool:
        return not self._iterates and self.multiscale_radius is None

    @cached_property
    def _iterates(self) -> bool:
        return bool(self.normalize == "least_mean")

    @property
    def _is_raw(self) -> bool:
        return bool(self.normalize == "none")

    @property
    def _algebra(self) -> Algebra:
        return ShortestLeastSum() if self.normalize == "path_length" else LeastSum()

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        match self.normalize:
            case "none":
                return total
            case "length_sum":
                return total / (of_a + of_b)
            case "root":
                return np.sqrt(total)
        return total / length

    @property
    def _ends_with_root(self) -> bool:
        return bool(self.normalize == "root")

    def _close(self, last_row: Floats) -> tuple[Any, Any]:
        return (self._boundary.least_mean if self._iterates else self._boundary.best)(last_row)

    def _total(self, x: Curve, y: Curve) -> tuple[float, float]:
        problem, rule = self._value_plan
        if not self._iterates:
            return self._swept(problem, rule, x, y)
        return least_mean(
            lambda mean: self._swept(problem, self._rule(LeastExcess(np.full(LANES, mean))), x, y)
        )

    def _longest_batched(self, dim: int) -> int:
        longest = super()._longest_batched(dim)
        if self.multiscale_radius is None:
            return longest
        return min(longest, max(_COARSEST, math.isqrt(ONE_CALL_WORK // dim)))

    def _batches(self, xs: list[Curve], ys: list[Curve], limits: Floats) -> Batches:
        if not self._iterates:
            return super()._batches(xs, ys, limits)
        plan = *self._value_plan, xs, ys, self._boundary.open_end
        return LeastMeanBatches(self._rule, self._boundary, *plan)

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        if self._iterates:
            found = self._least_mean(x, y)
        else:
            found = self._warp(self._table(self._problem, x, y), x, y)
        value = self._finish(found.value, len(found.costs), len(x.points), len(y.points))
        notes = found.notes | self._approximation() | {"raw_value": found.value}
        return found._replace(value=float(value), notes=notes)

    def _least_mean(self, x: Curve, y: Curve) -> Correspondence:
        """The cheapest path once the least mean is taken off every cost."""
        total, length = self._total(x, y)
        shifted = self._favouring_length(float(total / length))
        table = self._table(self._problem, x, y)
        x, y = shifted._equip(x), shifted._equip(y)
        found = shifted._warp(Table(self._problem, x, y, (table.opens, table.closes)), x, y)
        ledger = self._ledger(found.positions.astype(np.int64), found.costs, len(y.points))
        return found._replace(value=float(sum(map(np.sum, ledger))), ledger=ledger)

    def _favouring_length(self, reward: float) -> Self:
        """A reward for each cell, as a price on whatever shortens a path: none turns negative."""
        shifted = self.replace()
        shifted._pattern = self._pattern._replace(diagonal_penalty=reward)
        shifted._boundary = self._boundary._replace(unmatched_cost=self.unmatched_cost + reward)
        return shifted

    def _table(self, problem: Problem, x: Curve, y: Curve) -> Table:
        n, m = len(x.points), len(y.points)
        is_coarse = min(n, m) <= _COARSEST or x.points.size * m <= ONE_CALL_WORK
        if self.multiscale_radius is None or is_coarse:
            return Table(problem, x, y)
        coarse = [self._equip(halved(curve, self.local_metric)) for curve in (x, y)]
        path, _ = self._cheapest_path(self._table(problem, *coarse))
        return Table(problem, x, y, corridor(path.cells[1:], n, m, self.multiscale_radius))

    def _limits(self, a: Trajectory, b: Trajectory) -> tuple[Ints, Ints]:
        if self.multiscale_radius is None:
            return super()._limits(a, b)
        table = self._table(self._problem, *self._pair(a, b))
        return table.opens, table.closes

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        return super()._notes(x, y) | self._approximation()

    def _approximation(self) -> dict[str, Any]:
        if self.multiscale_radius is None:
            return {}
        bound = "the raw sum is never below the exact one; the excess has no bound"
        return {
            "approximation": {
                "method": "multiscale",
                "radius": self.multiscale_radius,
                "error": bound,
            }
        }
