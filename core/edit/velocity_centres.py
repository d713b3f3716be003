"""Centres under a metric that also compares velocities, which ties each state to the next."""

from functools import cached_property
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.edit.centres import Centres
from warplens.kernels.norms import SQUARED
from warplens.kernels.paths import weighted_means

_LEAST_COST = 0.25  # Of the mean. A member that coincides with the average would hold it there.


class VelocityCentres(Centres):
    """Least squares on the states and velocities of the partners, each weighted by its nearness."""

    @property
    def kind(self) -> str:
        return "least squares on states and velocities"

    def moved(self, rows: Floats, cells: Ints, weights: Floats) -> Floats:
        from scipy import sparse

        if self._metric.norm != SQUARED:
            costs = self.costs(rows, cells)
            weights = weights / np.maximum(costs, _LEAST_COST * costs.mean() or 1.0)
        rates = self._rates(self._start)
        goals = np.hstack([rows, rates @ rows])
        weighted_means(self._member_phases, cells, weights, goals)
        places, velocities = np.hsplit(goals, 2)
        pulls = sparse.diags_array(np.bincount(cells[:, 0], weights, len(rows)) + weights.min())
        system = sparse.linalg.splu((pulls + rates.T @ pulls @ rates).tocsc())
        return np.ascontiguousarray(system.solve(pulls @ places + rates.T @ pulls @ velocities))

    @cached_property
    def _member_phases(self) -> Floats:
        velocities = [self._rates(each) @ self.rows(each) for each in self._members]
        return np.hstack([self.member_rows, np.concatenate(velocities)])

    def _rates(self, run: Trajectory) -> Any:
        """The matrix that takes valid states to their weighted velocities."""
        from scipy import sparse

        if (count := len(run.steps)) == 1:
            return sparse.csr_array((1, 1))
        rates = self._metric.values()["velocity_weight"] / np.diff(run.clock)
        moves = sparse.diags_array([-rates, rates], offsets=[0, 1], shape=(count - 1, count))
        return moves.tocsr()[np.minimum(np.arange(count), count - 2)]
