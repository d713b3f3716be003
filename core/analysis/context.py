"""Where other pairs of a collection lie on the plane of shape against timing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import check_cancelled

MOST_PAIRS = 200
WORK_BUDGET = 4 * 10**9  # Cells × dimensions: a second or two.
_FEWEST_DIMENSIONS = 16  # Below this, a cell costs much the same.


@dataclass(frozen=True, eq=False)
class Context:
    """The shape and timing scores of some pairs.

    Attributes:
        pairs: The ids of each scored pair.
        population: How many pairs there are to sample from.
        refused: How many sampled pairs have no scores, as when the measure's window leaves them
            no path, or none of their states match.
    """

    pairs: list[tuple[str, str]]
    shape: Floats
    timing: Floats
    population: int
    refused: int


def sample_context(
    measure: Measure,
    xs: Sequence[Trajectory],
    ys: Sequence[Trajectory] | None = None,
    slowness: float = 1.0,
) -> Context:
    """Score a repeatable, uniform sample of the pairs within xs, or between xs and ys.

    The sample is smaller by the measure's `slowness`: its time for a cell, over plain DTW's.
    """
    population = len(xs) * (len(xs) - 1) // 2 if ys is None else len(xs) * len(ys)
    drawn = np.random.default_rng(0).choice(population, min(population, MOST_PAIRS), replace=False)
    pairs, scores, refused, work = [], [], 0, 0
    for number in drawn.tolist():
        check_cancelled()
        a, b = _pair_numbered(number, xs, ys)
        work += len(a) * len(b) * max(a.dim, _FEWEST_DIMENSIONS)
        if work * slowness > WORK_BUDGET:
            break
        try:
            result = measure.compare(a, b)
        except InputError:
            result = None
        if result is None or result.shape_distortion is None:
            refused += 1
        else:
            pairs.append((str(a.id), str(b.id)))
            scores.append((result.shape_distortion, result.timing_distortion))
    shape, timing = np.array(scores, np.float64).reshape(-1, 2).T
    return Context(pairs, shape, timing, population, refused)


def _pair_numbered(
    number: int, xs: Sequence[Trajectory], ys: Sequence[Trajectory] | None
) -> tuple[Trajectory, Trajectory]:
    if ys is not None:
        return xs[number // len(ys)], ys[number % len(ys)]
    later = (1 + math.isqrt(1 + 8 * number)) // 2
    return xs[number - later * (later - 1) // 2], xs[later]
