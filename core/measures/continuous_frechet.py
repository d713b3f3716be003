"""The continuous Fréchet distance."""

from typing import Any

from warplens.measures.base import Measure, check_cells
from warplens.measures.curve import Curve
from warplens.measures.polylines import frechet_distance, frechet_matching
from warplens.measures.result import Correspondence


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
