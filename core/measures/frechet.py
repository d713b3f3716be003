"""The shortest leash that lets both trajectories' samples be visited in order."""

from functools import cached_property
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.algebras import Algebra, LeastMaximum
from warplens.kernels.rules import Rule
from warplens.measures import warping
from warplens.measures.curve import Curve
from warplens.measures.problem import Problem
from warplens.measures.result import Correspondence
from warplens.measures.table import Table


class DiscreteFrechetMeasure(warping.WarpingMeasure):
    """The least worst cost of a monotone alignment of the samples. One outlier can decide it.

    F(i,j) = max(d(i,j), min(F(i−1,j−1), F(i−1,j), F(i,j−1))) (Eiter and Mannila, 1994). Of the many
    alignments that attain it, `compare` gives the one of least total cost.
    """

    key, title = "discrete_frechet", "Discrete Fréchet"
    aggregation = "maximum"

    max_slope = warping.max_slope()

    @property
    def is_metric(self) -> bool:
        free = self.window is None and self.max_slope is None and self.boundary == "closed"
        return self.local_metric.is_metric and free

    @property
    def _algebra(self) -> Algebra:
        return LeastMaximum()

    @cached_property
    def _value_plan(self) -> tuple[Problem, Rule]:
        # A maximum commutes with the root, so one root serves for all cells.
        problem = self._problem.squared() if self._problem.takes_roots else self._problem
        return problem, self._rule(self._algebra)

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        return np.sqrt(total) if self._ends_with_root else total

    @property
    def _ends_with_root(self) -> bool:
        return self._problem.takes_roots

    def _accumulated(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        return np.asarray(self._finish(super()._accumulated(x, y, rows, columns), 0, 0, 0))

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        # Through a `Table`, so that both sweeps see the same costs to the last bit.
        (problem, rule), table = self._value_plan, Table(self._problem, x, y)
        first = table if problem is self._problem else Table(problem, x, y)
        value = float(self._finish(*self._close(first.last_row(rule)), 0, 0))
        return self._warp(table, x, y, ceiling=value)._replace(value=value, ledger=None)
