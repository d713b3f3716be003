"""The step at which two groups of particles part."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from warplens.analysis.ensembles.in_step import InStep
from warplens.arrays import Floats
from warplens.data import Trajectory

_BY_CHANCE = 4  # Squared standard errors that two means may be apart and still be together.
_SURELY = 9
_NEGLIGIBLE = 0.03  # Of the widest gap.
_LASTING = 3  # Steps.


@dataclass(frozen=True, eq=False)
class Moments:
    """At each step: how many particles are there, their mean, and their squared deviations."""

    counts: Floats
    means: Floats
    scatter: Floats

    @classmethod
    def of(cls, runs: Iterable[Trajectory], in_step: InStep) -> "Moments":
        counts, squares, sums = np.zeros(len(in_step.horizon)), np.zeros(len(in_step.horizon)), None
        for is_there, points in map(in_step.coordinates, runs):
            sums = np.zeros((len(counts), points.shape[1])) if sums is None else sums
            counts += is_there
            sums[is_there] += points
            squares[is_there] += np.vecdot(points, points)
        assert sums is not None
        means = sums / np.maximum(counts, 1)[:, np.newaxis]
        return cls(counts, means, np.maximum(squares - np.vecdot(means, sums), 0))


def parting(one: Moments, other: Moments) -> int | None:
    """The place on the horizon from which the means are apart, up to where they are far apart.

    If they never are, it is where one group ends before the other; if neither does, None.
    """
    shared = np.flatnonzero((one.counts > 0) & (other.counts > 0))
    if not len(shared):
        return 0
    n, m = one.counts[shared], other.counts[shared]
    gaps = np.square(one.means[shared] - other.means[shared]).sum(axis=1)
    chance = (one.scatter + other.scatter)[shared] / np.maximum(n + m - 2, 1) * (1 / n + 1 / m)
    real = np.maximum(gaps - chance, 0) * (gaps > _BY_CHANCE * chance)
    window = min(_LASTING, len(real))
    lasting = np.lib.stride_tricks.sliding_window_view(real, window).min(axis=1)
    # Groups that differ in one excursion alone have no lasting gap.
    peaks = lasting if lasting.any() else real * (gaps > _SURELY * chance)
    if peaks.max() > 1e-20 * np.square(one.means[shared]).sum(axis=1).max():
        half_way = (peaks >= peaks.max() / 4).argmax()
        together = np.flatnonzero(real[:half_way] <= _NEGLIGIBLE**2 * peaks.max())
        return int(shared[together[-1] + 1 if len(together) else 0])
    ends = [np.flatnonzero(2 * own.counts >= own.counts.max())[-1] + 1 for own in (one, other)]
    return int(min(ends)) if ends[0] != ends[1] else None
