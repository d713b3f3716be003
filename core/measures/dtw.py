"""Dynamic time warping."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import param

from warplens.declared import price
from warplens.errors import InputError
from warplens.kernels.algebras import TIE_TOLERANCE, Algebra, LeastSum, ShortestLeastSum
from warplens.measures import warping
from warplens.measures.curve import Curve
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
_COARSEST = 128  # States; tables this narrow are solved exactly.


class DTWMeasure(warping.WarpingMeasure):
    """The least total cost of a monotone alignment. It ignores changes of speed.

    A(i,j) = d(i,j) + min(A(i−1,j−1), A(i−1,j), A(i,j−1)) (Sakoe and Chiba, 1978). Normalised by
    path length, that is divided by the number of pairs on the shortest optimal path; the least mean
    is the lowest such quotient of any path. None is a metric: repeated states cost nothing.
    """

    key, title = "dtw", "DTW"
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
        return self.normalize != "least_mean" and self.multiscale_radius is None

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

    def _distance(self, x: Curve, y: Curve) -> float:
        if self.normalize == "least_mean":
            return self._align(x, y).value
        return super()._distance(x, y)

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        table = self._table(self._problem, x, y)
        found = self._warp(table, x, y)
        if self.normalize == "least_mean":
            found = self._least_mean(found, table, x, y)
        value = self._finish(found.value, len(found.costs), len(x.points), len(y.points))
        notes = found.notes | self._approximation() | {"raw_value": found.value}
        return found._replace(value=float(value), notes=notes)

    def _least_mean(
        self, found: Correspondence, table: Table, x: Curve, y: Curve
    ) -> Correspondence:
        """Dinkelbach's iteration: take the current mean off every cost, until no path gains."""
        while True:
            mean = found.value / len(found.costs)
            shifted = self._favouring_length(mean)
            x, y = shifted._equip(x), shifted._equip(y)
            other = shifted._warp(Table(self._problem, x, y, (table.opens, table.closes)), x, y)
            ledger = self._ledger(other.positions.astype(np.int64), other.costs, len(y.points))
            total = float(sum(map(np.sum, ledger)))
            if not total / len(other.costs) < mean * (1 - TIE_TOLERANCE):
                return found
            found = other._replace(value=total, ledger=ledger)

    def _favouring_length(self, reward: float) -> Self:
        """A reward for each cell, as a price on whatever shortens a path: none turns negative."""
        shifted = self.replace()
        shifted._pattern = self._pattern._replace(diagonal_penalty=reward)
        shifted._boundary = self._boundary._replace(unmatched_cost=self.unmatched_cost + reward)
        return shifted

    def _table(self, problem: Problem, x: Curve, y: Curve) -> Table:
        n, m = len(x.points), len(y.points)
        if self.multiscale_radius is None or min(n, m) <= _COARSEST:
            return Table(problem, x, y)
        coarse = [self._equip(halved(curve, self.local_metric)) for curve in (x, y)]
        path, _ = self._cheapest_path(self._table(problem, *coarse))
        return Table(problem, x, y, corridor(path.cells[1:], n, m, self.multiscale_radius))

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
