"""The alignment of a result that is known to have one."""

from typing import NamedTuple

from warplens.arrays import Floats
from warplens.errors import InputError
from warplens.measures import TrajectoryComparison
from warplens.metrics import METRICS


class Walk(NamedTuple):
    """The fields of `TrajectoryComparison` with a row for each pair, none of them None.

    Attributes:
        worst: The row with the worst deviation.
        time_unit: "s" or "steps".
    """

    positions: Floats
    times: Floats
    costs: Floats
    lags: Floats
    worst: int
    cost_unit: str
    time_unit: str

    @classmethod
    def of(cls, result: TrajectoryComparison) -> "Walk":
        positions, times, costs = result.positions, result.times, result.local_costs
        lags, worst = result.lags, result.bottleneck_index
        if positions is None or times is None or costs is None or lags is None or worst is None:
            raise InputError("This result has no alignment. Compare with return_alignment=True.")
        time_unit = "s" if result.diagnostics["time_unit"] == "s" else "steps"
        return cls(positions, times, costs, lags, worst, cost_unit(result), time_unit)

    @property
    def worst_cost(self) -> float:
        return float(self.costs[self.worst])


def cost_unit(result: TrajectoryComparison) -> str:
    """The unit of the result's local costs; empty if they have none."""
    metric = METRICS.get(result.diagnostics["local_metric"]["name"])
    return "" if metric is None else metric.unit
