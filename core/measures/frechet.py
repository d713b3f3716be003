"""The Fréchet distances: the shortest leash that lets both trajectories be walked in order."""

from functools import cached_property
from typing import Any

import numpy as np

from warplens.kernels.norms import EUCLIDEAN
from warplens.kernels.rules import LeastMaximum, Rule
from warplens.measures.base import Measure, check_cells
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.polylines import frechet_distance, frechet_matching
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


class FrechetMeasure(Measure):
    """The least worst distance over all points of both polylines, whatever their sampling.

    It is the least ε at which a monotone path crosses the free space (Alt and Godau, 1995).
    """

    key, title = "frechet", "Continuous Fréchet"
    aggregation = "maximum"
    steps = "any monotone motion along both polylines"
    needs_euclidean = True

    @property
    def is_metric(self) -> bool:
        return True

    def _distance(self, x: Curve, y: Curve) -> float:
        check_cells(len(x.points) * len(y.points))
        return frechet_distance(x.points, y.points)

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        value = self._distance(x, y)
        matching = frechet_matching(x.points, y.points, value)
        notes = self._notes(x, y) | {"memory_mode": "checkpointed"}
        return Correspondence(
            value, matching.positions, matching.leashes, notes, matching.bottleneck
        )

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        cells = max(len(x.points) - 1, 1) * max(len(y.points) - 1, 1)
        return {"admissible_cells": cells, "pruning": "exact", "relative_tolerance": 1e-10}
