"""Bootstrap intervals. Trajectories of one group are alike, so whole groups are drawn."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from warplens.analysis.audit.sample import Sample
from warplens.analysis.audit.work import Record
from warplens.arrays import Floats, Ints

DRAWS = 1000


@dataclass(frozen=True)
class Estimate(Record):
    """A figure with its 95% percentile interval, whose ends are NaN if it rests on one group."""

    value: float
    low: float
    high: float


def mean_of(values: ArrayLike, members: Ints, sample: Sample) -> Estimate:
    """`values` has one for each of these trajectories."""
    own, weights = np.asarray(values, np.float64), _weights(members, sample)
    return _estimate(float(own.mean()), weights @ own / weights.sum(axis=1))


def score_correlation(distances: Floats, sample: Sample) -> Estimate | None:
    """Spearman's correlation of distance with difference in score, over all pairs.

    Pairs are not independent, so a draw weighs each by how often it takes both of its members.
    """
    members = np.flatnonzero(np.isfinite(sample.scores))
    scores, is_pair = sample.scores[members], ~np.eye(len(members), dtype=bool)
    x, y = np.zeros((2, *is_pair.shape))
    x[is_pair] = _centred_ranks(distances[np.ix_(members, members)][is_pair])
    y[is_pair] = _centred_ranks(np.abs(scores[:, np.newaxis] - scores)[is_pair])
    if not (x.any() and y.any()):
        return None
    weights = np.vstack([np.ones(len(members)), _weights(members, sample)])
    count, of_x, of_y, xx, yy, xy = (
        np.vecdot(weights @ each, weights) for each in (is_pair * 1.0, x, y, x * x, y * y, x * y)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        found = (count * xy - of_x * of_y) / np.sqrt(
            (count * xx - of_x**2) * (count * yy - of_y**2)
        )
    return _estimate(float(found[0]), found[1:].clip(-1, 1))


def _weights(members: Ints, sample: Sample) -> Floats:
    """How often each draw takes each member. Every measure gets the same draws."""
    groups, which = np.unique(sample.groups[members], return_inverse=True)
    if len(groups) < 2:
        return np.empty((0, len(members)))
    shares = np.full(len(groups), 1 / len(groups))
    taken = sample.random("bootstrap").multinomial(len(groups), shares, DRAWS)
    return taken[:, which].astype(np.float64)


def _estimate(value: float, draws: Floats) -> Estimate:
    draws = draws[np.isfinite(draws)]
    ends = np.quantile(draws, [0.025, 0.975]).tolist() if len(draws) else [math.nan] * 2
    return Estimate(value, *ends)


def _centred_ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts + len(values)) / 2)[which])
