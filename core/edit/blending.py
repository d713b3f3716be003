"""A trajectory between two others, in shape and in timing."""

import numpy as np

from warplens.arrays import Floats
from warplens.checks import as_number
from warplens.data import Trajectory, TrajectoryLike
from warplens.edit.matching import DIGITS, Matching, match
from warplens.edit.records import record
from warplens.edit.retiming import strictly_rising, time_at
from warplens.edit.weaving import Strand, weave
from warplens.measures import Measure


def blend(
    a: TrajectoryLike,
    b: TrajectoryLike,
    measure: Measure,
    weight: float = 0.5,
    *,
    timing: float | None = None,
    aligned: bool = True,
) -> Trajectory:
    """Mix the states that the alignment pairs. Weights of 0 give A, and weights of 1 give B.

    Args:
        weight: B's share of the shape.
        timing: B's share of the timestamps and of the number of steps. By default, `weight`.
        aligned: False mixes by index instead, with both stretched to one length.
    """
    weight = as_number("weight", weight, 0, 1)
    timing = weight if timing is None else as_number("timing", timing, 0, 1)
    return blended(match(a, b, measure), weight, timing, aligned)


def blended(matching: Matching, weight: float, timing: float, aligned: bool = True) -> Trajectory:
    a, b = matching.a, matching.b
    corners = np.array([[0.0, 0.0], [len(a) - 1, len(b) - 1]])
    in_a, in_b = _evenly_along(matching.warp if aligned else corners, corners, timing)
    strands = [
        Strand(run, positions, np.full(len(positions), share))
        for run, positions, share in ((a, in_a, 1 - weight), (b, in_b, weight))
    ]
    paces = list(zip(strands, (1 - timing, timing), strict=True))
    mask = np.all([side.is_valid for side, pace in paces if pace or side.share.any()], axis=0)
    times = None
    if all(side.run.times is not None for side, pace in paces if pace):
        times = np.sum([pace * time_at(side.run, side.positions) for side, pace in paces], axis=0)
        times[mask] = strictly_rising(times[mask])
    settings = {"weight": weight, "timing": timing, "aligned": aligned}
    made = record("blend", [a, b], matching.measure, **settings, geometry=matching.geometry.name)
    return weave(strands[0], strands[1], matching.geometry, times, mask, made)


def _evenly_along(warp: Floats, corners: Floats, timing: float) -> Floats:
    """(2, steps) positions in A and B, for each step on a scale between A's steps and B's."""
    pace = np.array([1 - timing, timing])
    # An unmatched end faces the other side's first or last state, and takes its share of steps.
    is_beyond = (warp[[0, -1]] - corners) @ pace != 0
    knots = np.concatenate([corners[:1][is_beyond[:1]], warp, corners[1:][is_beyond[1:]]])
    last = float(corners[1] @ pace)
    steps = np.linspace(0, last, round(last) + 1)
    return np.array([np.interp(steps, knots @ pace, side) for side in knots.T]).round(DIGITS)
