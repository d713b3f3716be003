"""Dynamic time warping."""

from functools import cached_property
from typing import Any

import param

from warplens.kernels.rules import LeastSum, Rule, ShortestLeastSum
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.result import Correspondence
from warplens.measures.table import Problem


class DTWMeasure(ElasticMeasure):
    """The least total cost of a monotone alignment. It ignores changes of speed.

    A(i,j) = d(i,j) + min(A(i−1,j−1), A(i−1,j), A(i,j−1)), with no root taken at the end.
    Normalised DTW divides that by the number of pairs on the shortest optimal path. Neither is a
    metric: repeated states cost nothing.
    """

    key, title = "dtw", "DTW"
    aggregation = "sum"
    table_rule = LeastSum()

    normalize: Any = param.Selector(
        objects={"Raw sum": "none", "By path length": "path_length"},
        label="Normalise",
        doc="Report the sum of costs, or their mean along the path.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values | {"normalize": values.get("normalize") or "none"})

    @property
    def label(self) -> str:
        return "Normalised DTW" if self._normalized else "Raw DTW"

    @property
    def quantity(self) -> str:
        return "dtw_normalized" if self._normalized else "dtw"

    @cached_property
    def _normalized(self) -> bool:
        return bool(self.normalize == "path_length")

    @cached_property
    def _value_plan(self) -> tuple[Problem, Rule]:
        return self._problem, ShortestLeastSum() if self._normalized else LeastSum()

    def _finish(self, first: Any, last: Any) -> Any:
        return first / last if self._normalized else first

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        found = self._cheapest_path(x, y)
        return found._replace(
            value=self._finish(found.value, len(found.costs)),
            notes=found.notes | {"raw_value": found.value},
        )
