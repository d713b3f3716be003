"""How large a local metric's costs are on a pair, and how long they take, from a few of them."""

import time

import numpy as np

from warplens.arrays import Ints
from warplens.data import Trajectory
from warplens.measures import PointwiseMeasure
from warplens.metrics import LatentMetric

_SIDES = (8, 32, 128, 512)
_LONG_ENOUGH = 0.002  # Seconds, beside which a call's overhead no longer shows.


def typical_cost(metric: LatentMetric, z_normalize: bool, a: Trajectory, b: Trajectory) -> float:
    """The median cost between any state of A and any of B; 1 if that is 0."""
    measure = PointwiseMeasure(local_metric=metric, z_normalize=z_normalize, resample="phase")
    rows, columns = (side.steps[_spread(len(side.steps), _SIDES[0])] for side in (a, b))
    return float(np.median(measure.cost_matrix(a, b, rows, columns))) or 1.0


def seconds_per_cost(metric: LatentMetric, a: Trajectory, b: Trajectory) -> float:
    """By the clock: a user's function or a geodesic can take a million times as long as a norm."""
    (a,), (b,) = metric.attach([a], [b])
    x, y = (metric.embed(side, a.valid_states[0]) for side in (a, b))

    def time_block(side: int) -> float:
        rows, columns = _spread(len(x), side), _spread(len(y), side)
        began = time.thread_time()  # Other visitors' work must not count.
        metric.tiles(x[rows], y[columns]).matrix(np.arange(len(rows)), np.arange(len(columns)))
        return time.thread_time() - began

    for side in _SIDES:
        seconds = min(time_block(side), time_block(side))  # The first may have compiled.
        if seconds > _LONG_ENOUGH or side >= max(len(x), len(y)):
            break
    return seconds / (min(len(x), side) * min(len(y), side))


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)
