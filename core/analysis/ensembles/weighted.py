"""Quantiles and tail means of weighted values."""

from collections.abc import Sequence

import numpy as np

from warplens.arrays import Floats

_ROUNDING = 1e-9  # Of a share of the weight.


def quantiles(values: Floats, weights: Floats, levels: Sequence[float]) -> Floats:
    """Along the first axis, leaving out NaN; the result has a row for each level.

    A quantile is the least value with that share of the weight at or below it. Where the share is
    met exactly it lies halfway to the next, so equal weights give the usual median.
    """
    order = np.argsort(values, axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    shares = np.where(np.isnan(ordered), 0, weights[order]).cumsum(axis=0)
    totals, found = shares[-1], []
    for level in levels:
        lower = (shares > max(level - _ROUNDING, 0) * totals).argmax(axis=0)
        upper = (shares >= min(level + _ROUNDING, 1) * totals).argmax(axis=0)
        ends = np.take_along_axis(ordered, np.stack([lower, upper]), axis=0)
        found.append(np.where(totals > 0, ends.mean(axis=0), np.nan))
    return np.array(found)


def tail_mean(values: Floats, weights: Floats, tail: float) -> float:
    """The mean of the highest `tail` of the weight: the conditional value at risk."""
    order = np.argsort(values)[::-1]
    taken = np.diff(np.minimum(weights[order].cumsum() / weights.sum(), tail), prepend=0)
    return float(taken @ values[order] / taken.sum())
