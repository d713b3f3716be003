"""Particles side by side at each step of a horizon, in the local metric's coordinates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warplens.analysis.ensembles.horizon import Horizon
from warplens.analysis.projection import drawable
from warplens.arrays import Bools, Floats
from warplens.data import Ensemble, Trajectory
from warplens.data.geography import short_way_round
from warplens.data.resampling import interpolate
from warplens.data.scaling import z_normalized
from warplens.measures import Measure
from warplens.measures.recipe import state_metric
from warplens.metrics import LatentMetric
from warplens.runtime import check_cancelled


class Track(NamedTuple):
    """A row of `points` for each step at which the particle `is_there`."""

    is_there: Bools
    points: Floats


class InStep:
    def __init__(self, horizon: Horizon, measure: Measure, runs: Sequence[Trajectory]) -> None:
        self.horizon, self._measure, self._origin = horizon, measure, runs[0].valid_states[0]
        self.metric = state_metric(measure, runs)
        self._flat = drawable(self.metric)

    def coordinates(self, run: Trajectory) -> Track:
        """In a space where means have a meaning."""
        return self._track(run, self._flat)

    def track(self, run: Trajectory) -> Track:
        """As the local metric measures it, for `gaps`."""
        return self._track(run, self.metric)

    def gaps(self, one: Track, other: Track) -> Floats:
        """The local metric at each step; NaN where either is missing."""
        both, gaps = one.is_there & other.is_there, np.full(len(self.horizon), np.nan)
        if both.any():
            points = (each.points[both[each.is_there]] for each in (one, other))
            gaps[both] = self.metric.between(*points)
        return gaps

    def mean_of(self, ensemble: Ensemble) -> Trajectory | None:
        """The weighted mean state at each step at which half of the weight is still there."""
        first = ensemble[0]
        sums, weights = np.zeros((len(self.horizon), first.dim)), np.zeros(len(self.horizon))
        for run, weight in zip(ensemble, ensemble.weights, strict=True):
            states = run.valid_states - self._origin
            if self.metric.needs_degrees:
                states[:, 0] = short_way_round(states[:, 0])
            is_there, positions = self.horizon.positions(run)
            sums[is_there] += weight * _at(states, positions)
            weights[is_there] += weight
        if not (is_kept := weights >= 0.5 - 1e-9).any():
            return None
        end, times = np.flatnonzero(is_kept)[-1] + 1, self.horizon.times
        means = sums / np.where(is_kept, weights, 1)[:, np.newaxis] + self._origin
        clock = None if times is None else first.clock[0] + times[:end]
        return Trajectory(
            means[:end], clock, is_kept[:end], id="mean", space=first.space, columns=first.columns
        )

    def _track(self, run: Trajectory, metric: LatentMetric) -> Track:
        check_cancelled()
        points = metric.embed(z_normalized(run) if self._measure.z_normalize else run, self._origin)
        is_there, positions = self.horizon.positions(run)
        # A metric's own records, such as the nodes of a graph, have nothing between them.
        return Track(
            is_there, _at(points, positions if metric is self._flat else positions.round())
        )


def _at(rows: Floats, positions: Floats) -> Floats:
    whole = positions.astype(np.int64)
    return rows[whole] if (whole == positions).all() else interpolate(rows, positions)
