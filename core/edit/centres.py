"""Moving each state of a barycenter to the centre of the states that are paired with it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.edit.geometry import geometry_of
from warplens.kernels.norms import CITYBLOCK, SQUARED
from warplens.kernels.paths import costs_at, weighted_means
from warplens.metrics import LatentMetric, SphericalMetric
from warplens.runtime import check_cancelled

_MOST_ROUNDS, _SETTLED = 30, 1e-5
_VALUES_AT_ONCE = 2**20


class Centres:
    """Works on *rows*: the valid states as the geometry lifts them, then any std that all have."""

    def __init__(
        self, start: Trajectory, members: Sequence[Trajectory], metric: LatentMetric
    ) -> None:
        self._start, self._members, self._metric = start, members, metric
        self.geometry = geometry_of([start, *members], metric)
        self._has_std = all(each.std is not None for each in (start, *members))
        self.member_rows = self.rows(*members)

    @property
    def kind(self) -> str:
        kinds: dict[int | None, str] = {SQUARED: "means", CITYBLOCK: "medians"}
        return kinds.get(self._metric.norm, "geometric medians")

    def rows(self, *runs: Trajectory) -> Floats:
        rows = self.geometry.lift(np.concatenate([run.valid_states for run in runs]))
        spreads = [run.std[run.steps] for run in runs if self._has_std and run.std is not None]
        return np.hstack([rows, np.concatenate(spreads)]) if spreads else rows

    def trajectory(self, rows: Floats) -> Trajectory:
        """The start, with these in place of its valid states."""
        start, std = self._start, None
        if self._has_std:
            std = np.zeros_like(start.states)
            rows, std[start.steps] = np.hsplit(rows, [-start.dim])
        states = start.states.copy()
        states[start.steps] = self.geometry.lower(rows, start.valid_states)
        return replace(
            start, states=states, std=std if std is None else np.abs(std), precision=None
        )

    def moved(self, rows: Floats, cells: Ints, weights: Floats) -> Floats:
        """The rows of least weighted cost to their partners."""
        centres = rows.copy()
        weighted_means(self.member_rows, cells, weights, centres)
        if self._metric.norm == SQUARED:
            return centres
        if self._metric.norm == CITYBLOCK:
            return self._medians(centres, cells, weights)
        return self._geometric_medians(rows, centres, cells, weights)

    def costs(self, rows: Floats, cells: Ints) -> Floats:
        metric, others = self._metric, self._member_points
        own = metric.embed(self.trajectory(rows), self._start.valid_states[0])
        if metric.norm is not None:
            return costs_at(metric.norm, own, others, cells)
        pieces = np.array_split(cells.T, len(cells) * own.shape[1] // _VALUES_AT_ONCE + 1, axis=1)
        return np.concatenate([metric.between(own[i], others[j]) for i, j in pieces])

    @cached_property
    def _member_points(self) -> Floats:
        origin = self._start.valid_states[0]
        return np.concatenate([self._metric.embed(each, origin) for each in self._members])

    def _medians(self, centres: Floats, cells: Ints, weights: Floats) -> Floats:
        totals = np.bincount(cells[:, 0], weights, len(centres))
        halves = (np.cumsum(totals) - totals / 2)[totals > 0]
        for column, own in zip(self.member_rows.T, centres.T, strict=True):
            check_cancelled()
            order = np.lexsort((values := column[cells[:, 1]], cells[:, 0]))
            own[totals > 0] = values[order[np.cumsum(weights[order]).searchsorted(halves)]]
        return centres

    def _geometric_medians(
        self, rows: Floats, centres: Floats, cells: Ints, weights: Floats
    ) -> Floats:
        """Weiszfeld's iteration. It starts from the means, as it cannot leave a member's state."""
        best, before = rows.copy(), np.inf
        least = np.bincount(cells[:, 0], weights * self.costs(rows, cells), len(rows))
        for _ in range(_MOST_ROUNDS):
            check_cancelled()
            costs = self.costs(centres, cells)
            totals = np.bincount(cells[:, 0], weights * costs, len(rows))
            best[totals < least], least = centres[totals < least], np.minimum(totals, least)
            if not 0 < totals.sum() < before * (1 - _SETTLED):
                break
            before = totals.sum()
            if isinstance(self._metric, SphericalMetric):  # A chord pulls by the angle's sine.
                costs = np.sin(np.minimum(costs / self._metric.radius, np.pi / 2))
            pulls = weights / np.maximum(costs / costs.max(), 1e-9)
            weighted_means(self.member_rows, cells, pulls, centres)
        return best
