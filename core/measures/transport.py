"""Optimal transport between trajectories seen as mass spread over states and time."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.declared import LARGEST_PRICE
from warplens.errors import InputError
from warplens.measures.base import Measure
from warplens.measures.curve import Curve, stack
from warplens.measures.result import Correspondence, Ledger
from warplens.runtime import check_cancelled

MOST_CELLS = 3000**2  # The solver holds them all, and cannot be interrupted.
MOST_PIVOTS = 2**31 - 1
CELLS_PER_TILE = 2**17

_LONGEST_ASSIGNED = 64  # Beyond, the network simplex is as quick.
_OPTIMAL = 1  # POT's result code.


class TransportMeasure(Measure):
    """The least mean cost of moving one trajectory's states onto the other's, in state and time.

    W = min over plans P of Σ P(i,j)·(d(i,j) + λ·|tᵢ − sⱼ|), where each valid state holds an equal
    share of its trajectory's mass: the 1-Wasserstein distance, solved exactly by POT's network
    simplex (Flamary et al., 2021). With λ = 0 it loses order. The limit is 9 million pairs of
    states, such as 3,000 against 3,000.
    """

    key, title = "transport", "State–time transport"
    aggregation = "weighted mean"
    steps = "any plan that moves all mass, in any order"
    is_monotone = False

    time_weight = param.Number(
        1.0,
        bounds=(0, LARGEST_PRICE),
        softbounds=(0, 10),
        doc="The cost, in the local metric's units, of one unit of time. 0 ignores order.",
    )
    time_basis: Any = param.Selector(
        objects={"Phase": "phase", "Shared clock": "time", "Time from each start": "elapsed"},
        doc="What time is: the phase from 0 to 1, or seconds from timestamps.",
    )

    @property
    def is_metric(self) -> bool:
        return bool(self.local_metric.is_metric)

    @property
    def _needs_times(self) -> bool:
        return True

    @property
    def compares_times(self) -> bool:
        return bool(self.time_weight)

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        for trajectory in (*xs, *ys) if self.time_basis != "phase" else ():
            if trajectory.times is None:
                raise InputError(f"{trajectory.name} has no timestamps. Use time_basis='phase'.")
        a, b = (max(side, key=lambda each: len(each.steps)) for side in (xs, ys))
        if (cells := len(a.steps) * len(b.steps)) > MOST_CELLS:
            raise InputError(
                f"{a.name} and {b.name} make {cells:,} pairs of states, beyond the limit of "
                f"{MOST_CELLS:,} for exact transport. Use fewer steps, or another measure."
            )

    def _curve(self, trajectory: Trajectory, origin: Floats) -> Curve:
        clock = trajectory.clock
        if self.time_basis != "time":
            clock = clock - clock[0]
        if self.time_basis == "phase":
            clock = clock / (clock[-1] or 1.0)
        return super()._curve(trajectory, origin)._replace(times=clock)

    def _distance(self, x: Curve, y: Curve) -> float:
        return self._distances(x, [y])[0]

    def _distances(self, x: Curve, ys: Sequence[Curve]) -> list[float]:
        others = stack(ys)
        costs, values = self._ground_costs(x, Curve(others.points, others.times)), []
        for start, stop in pairwise(others.offsets.tolist()):
            check_cancelled()
            values.append(_least_mean_cost(costs[:, start:stop]))
        return values

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        plan = _even_plan(self._ground_costs(x, y))
        i, j = np.nonzero(plan)
        weights = plan[i, j] / plan.size
        costs = self.local_metric.between(x.points[i], y.points[j])
        charges = weights * (costs + self._time_costs(x.times[i], y.times[j]))
        return Correspondence(
            float(charges.sum()),
            np.stack([i, j], axis=1).astype(np.float64),
            costs,
            self._notes(x, y),
            ledger=Ledger(charges, np.empty(0), np.empty(0)),
            weights=weights,
        )

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        return {
            "admissible_cells": len(x.points) * len(y.points),
            "memory_mode": "full",
            "time_weight": self.time_weight,
            "time_basis": self.time_basis,
            "mass": "equal for every valid state",
        }

    def _time_costs(self, t: Floats, s: Floats) -> Floats:
        return np.asarray(self.time_weight * np.abs(t - s))

    def _ground_costs(self, x: Curve, y: Curve) -> Floats:
        n, m = len(x.points), len(y.points)
        costs, tiles = np.empty((n, m)), self.local_metric.tiles(x.points, y.points)
        height = 1 + CELLS_PER_TILE // m
        for first in range(0, n, height):
            check_cancelled()
            rows = np.arange(first, min(first + height, n))
            in_time = self._time_costs(x.times[rows, np.newaxis], y.times)
            costs[rows] = tiles.matrix(rows, np.arange(m)) + in_time
        if not np.isfinite(costs).all():
            raise InputError(
                "Transport needs a finite cost between all states, which this local metric does "
                "not give here. Choose another."
            )
        return costs


def _least_mean_cost(costs: Floats) -> float:
    n, m = costs.shape
    if n == m <= _LONGEST_ASSIGNED:  # Some optimal plan pairs the states one to one.
        from scipy.optimize import linear_sum_assignment

        return float(costs[linear_sum_assignment(costs)].sum() / n)
    return float(np.einsum("ij,ij", _even_plan(costs.copy()), costs) / (n * m))


def _even_plan(costs: Floats) -> Floats:
    """Whole masses keep the flows exact, so rounding adds no crumbs to the plan's support."""
    n, m = costs.shape
    return optimal_plan(costs, np.full(n, float(m)), np.full(m, float(n)))


def optimal_plan(costs: Floats, *masses: Floats) -> Floats:
    """The cheapest flows from the rows' masses to the columns'. Overwrites `costs`."""
    import ot

    # The solver's tolerance is absolute, and it takes no cost to be negative.
    costs -= costs.min()
    costs /= costs.max() or 1.0
    plan, log = ot.emd(
        *masses, costs, numItermax=MOST_PIVOTS, log=True, center_dual=False, check_marginals=False
    )
    if log["result_code"] != _OPTIMAL:
        raise InputError(
            "The transport solver stopped before it reached the optimum. Use fewer steps."
        )
    return np.asarray(plan)
