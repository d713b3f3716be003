"""How long many distances will take, from timing ever larger samples of them."""

import math
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from warplens.data import Trajectory
from warplens.data.selection import take_steps
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.elastic import ElasticMeasure
from warplens.progress import reporting_to
from warplens.runtime import run_all, serial_blas

ROUGHNESS = 10
MOST_TIMED = 192  # Trajectories on each side.
_LONG_ENOUGH = 0.02  # Seconds, beside which a call's overhead no longer shows.
_LONGEST_PREPARING = 0.2
_FIRST_STEPS, _FIRST_SIDE = 6, 3
_OVERHEAD_STEPS = 10


class Pace(NamedTuple):
    """The seconds of one core for an average trajectory, and then for an average pair."""

    preparing: float
    comparing: float

    def seconds(self, trajectories: float, pairs: float) -> float:
        return trajectories * self.preparing + pairs * self.comparing


def pace_of(measure: Measure, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Pace:
    return deque(paces(measure, xs, ys), maxlen=1)[0]


def paces(measure: Measure, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Iterator[Pace]:
    """Each from more work than the last. The early ones may be up to `ROUGHNESS` times too quick.

    One whole pair may take hours, so the first samples are only the starts of a few trajectories.
    """
    rng = np.random.default_rng(0)
    rows, columns = rng.permutation(len(xs)), rng.permutation(len(ys))[::-1]
    n, m = _mean_steps(xs), _mean_steps(ys)
    # The sample's length, as a share of the whole, grows first, and then its size.
    share, side = min(_FIRST_STEPS / max(n, m), 1.0), _FIRST_SIDE
    largest = min(MOST_TIMED, max(len(xs), len(ys)))
    while True:
        whole = [xs[k] for k in rows[:side]], [ys[k] for k in columns[:side]]
        x, y = ([_start_of(each, share) for each in own] for own in whole)
        try:
            preparing, comparing = _times(measure, x, y)
        except InputError:  # Starts may be too short, or too far apart in time, to be aligned.
            if share == 1:
                raise
        else:
            steps = _mean_steps(x), _mean_steps(y)
            growth = n * m / math.prod(steps)
            if share < 1:
                growth *= _admitted(measure, whole[0][0], whole[1][0])
                growth /= _admitted(measure, x[0], y[0])
            yield Pace(
                preparing / (len(x) + len(y)) * (n + m) / sum(steps),
                comparing / (len(x) * len(y)) * growth,
            )
            is_enough = comparing > _LONG_ENOUGH or preparing > _LONGEST_PREPARING
            if is_enough or (share == 1 and side >= largest):
                return
        share, side = min(2 * share, 1.0), side * (2 if share == 1 else 1)


def _mean_steps(runs: Sequence[Trajectory]) -> float:
    return sum(map(len, runs)) / len(runs) + _OVERHEAD_STEPS


def _start_of(trajectory: Trajectory, share: float) -> Trajectory:
    steps = trajectory.steps
    return (
        trajectory if share == 1 else take_steps(trajectory, steps[: math.ceil(share * len(steps))])
    )


def _admitted(measure: Measure, a: Trajectory, b: Trajectory) -> float:
    """The share of the cells that the window leaves."""
    if not isinstance(measure, ElasticMeasure) or measure.window is None:
        return 1.0
    _, first, last = measure.window_ranges(a, b).T
    return float((last - first).mean() + _OVERHEAD_STEPS) / (len(b) + _OVERHEAD_STEPS)


@serial_blas
def _times(measure: Measure, xs: list[Trajectory], ys: list[Trajectory]) -> tuple[float, float]:
    """To prepare them, and to compare them. Other work on the machine does not count."""
    with reporting_to(None):
        for _ in range(2):  # A long first time may have been compiling.
            began = time.thread_time()
            rows, columns = measure._curves(xs, ys)
            prepared = time.thread_time()
            run_all(measure._tasks(rows, columns, np.zeros((len(xs), len(ys)))), threads=1)
            if (ended := time.thread_time()) - began < _LONG_ENOUGH:
                break
    return prepared - began, ended - prepared
