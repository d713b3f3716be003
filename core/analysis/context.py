"""Where other pairs of a collection lie on the plane of shape against timing."""

import math
from collections.abc import Iterator, Sequence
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

Group = tuple[Sequence[Trajectory], Sequence[Trajectory] | None]  # Pairs within, or between.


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
    pairs, scores, refused = [], [], 0
    for a, b in sample_pairs([(xs, ys)], slowness):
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
    return Context(pairs, shape, timing, count_pairs(xs, ys), refused)


def count_pairs(xs: Sequence[Trajectory], ys: Sequence[Trajectory] | None) -> int:
    return len(xs) * (len(xs) - 1) // 2 if ys is None else len(xs) * len(ys)


def sample_pairs(
    groups: Sequence[Group], slowness: float = 1.0
) -> Iterator[tuple[Trajectory, Trajectory]]:
    """A repeatable, uniform sample of the groups' pairs, until the budget of work is spent."""
    starts = np.cumsum([0, *(count_pairs(*group) for group in groups)])
    drawn = np.random.default_rng(0).choice(starts[-1], min(starts[-1], MOST_PAIRS), replace=False)
    work = 0
    for number, place in zip(drawn, np.searchsorted(starts, drawn, "right") - 1, strict=True):
        check_cancelled()
        a, b = _pair_numbered(int(number - starts[place]), *groups[place])
        work += len(a) * len(b) * max(a.dim, _FEWEST_DIMENSIONS)
        if work * slowness > WORK_BUDGET:
            return
        yield a, b


def _pair_numbered(
    number: int, xs: Sequence[Trajectory], ys: Sequence[Trajectory] | None
) -> tuple[Trajectory, Trajectory]:
    if ys is not None:
        return xs[number // len(ys)], ys[number % len(ys)]
    later = (1 + math.isqrt(1 + 8 * number)) // 2
    return xs[number - later * (later - 1) // 2], xs[later]
