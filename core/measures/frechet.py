"""The discrete Fréchet distance: the shortest leash that lets both samples be walked in order."""

from functools import cached_property
from typing import Any

import numpy as np

from warplens.kernels.norms import EUCLIDEAN
from warplens.kernels.rules import LeastMaximum, Rule
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.result import Correspondence
from warplens.measures.table import Problem, Table
from warplens.metrics import SquaredEuclideanMetric


class DiscreteFrechetMeasure(ElasticMeasure):
    """The least worst cost of a monotone alignment of the samples. One outlier can decide it.

    F(i,j) = max(d(i,j), min(F(i−1,j−1), F(i−1,j), F(i,j−1))) (Eiter and Mannila, 1994). Of the many
    alignments that attain it, `compare` gives the one of least total cost.
    """

    key, title = "discrete_frechet", "Discrete Fréchet"
    aggregation = "maximum"
    table_rule = LeastMaximum()

    @property
    def is_metric(self) -> bool:
        return self.local_metric.is_metric and self.window is None

    @cached_property
    def _defers_root(self) -> bool:
        """A maximum commutes with the root, so one root serves for all cells."""
        return bool(self.local_metric.norm == EUCLIDEAN)

    @cached_property
    def _value_plan(self) -> tuple[Problem, Rule]:
        metric = SquaredEuclideanMetric() if self._defers_root else self.local_metric
        return self._problem._replace(metric=metric), self.table_rule

    def _finish(self, first: Any, last: Any) -> Any:
        return np.sqrt(first) if self._defers_root else first

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        # Through a `Table`, so that both sweeps see the same costs to the last bit.
        problem, rule = self._value_plan
        value = float(self._finish(*Table(problem, x, y).corner(rule)))
        return self._cheapest_path(x, y, ceiling=value)._replace(value=value)
