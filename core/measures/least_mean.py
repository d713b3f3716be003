"""The least mean cost of any path, by Dinkelbach's iteration: a few sweeps, in linear memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.kernels.algebras import TIE_TOLERANCE, LeastExcess
from warplens.kernels.costs import GroupedCosts
from warplens.kernels.lanes import LANES
from warplens.kernels.rules import Rule
from warplens.measures.batches import NO_LIMITS, Batches
from warplens.measures.boundaries import Boundary
from warplens.measures.limits import overflow


def least_mean(sweep: Callable[[Any], tuple[Any, Any]]) -> tuple[Any, Any]:
    """The best path's total and length, of one pair or of many.

    `sweep` takes means, and gives the same of the paths that exceed those least.
    """
    totals, lengths = sweep(0.0)
    if not np.isfinite(totals).all():
        raise overflow()
    means = totals / lengths
    while True:
        totals, lengths = sweep(means)
        if not np.count_nonzero(totals < means * lengths * (1 - TIE_TOLERANCE)):
            return totals, lengths
        means = np.minimum(means, totals / lengths)


class LeastMeanBatches(Batches):
    """Their last rows are those of the last sweep. Every sweep reads the same tile of costs."""

    def __init__(self, rule: Callable[[LeastExcess], Rule], boundary: Boundary, *rest: Any) -> None:
        super().__init__(*rest)
        self._rule_for, self._boundary = rule, boundary

    def _ends(self, costs: GroupedCosts, members: range, others: range) -> Floats:
        rule = self._rule_for(LeastExcess(np.empty(LANES)))  # The kernel writes to it.
        ends = np.empty(0)

        def sweep(means: Any) -> tuple[Floats, Floats]:
            nonlocal ends
            means = np.full((len(members), len(others)), means)
            ends = self._swept(rule, costs, members, others, NO_LIMITS, means)
            return self._boundary.least_mean(ends)

        least_mean(sweep)
        return ends
