"""The moments at which two trajectories are compared in lock-step, and the mean cost at them."""

import math
from typing import NamedTuple

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.kernels.jit import helper, inline, kernel, summing, variable
from warplens.kernels.norms import EUCLIDEAN, add_gap

OWN_STEPS, PHASE, TIME, ELAPSED = range(4)
ANGLE = -1  # In a norm's place: the angle between two points, seen from the origin.


class Clocks(NamedTuple):
    """The valid steps of several trajectories end to end: k has `offsets[k]:offsets[k + 1]`.

    Attributes:
        lengths: Of each trajectory, masked steps included.
        grids: The same number for the same timestamps, masked steps included.
    """

    times: Floats
    steps: Ints
    offsets: Ints
    lengths: Ints
    is_timed: Bools
    grids: Ints


@kernel
def pair_grids(wanted: int, clocks: Clocks, pairs: Ints) -> tuple[Floats, Ints, int]:
    """Both sides' positions among their valid states for all pairs, end to end.

    With them come each pair's offset, and the kind of the last pair's grid.
    """
    offsets, room = np.zeros(len(pairs) + 1, np.int64), 0
    for pair in range(len(pairs)):
        for k in pairs[pair]:
            room += clocks.offsets[k + 1] - clocks.offsets[k]
    positions, kind = np.empty((2, room)), wanted
    for pair in range(len(pairs)):
        at = offsets[pair]
        a, b, in_a, in_b = pairs[pair, 0], pairs[pair, 1], positions[0, at:], positions[1, at:]
        kind, count = _fill_grid(wanted, clocks, a, b, in_a, in_b)
        offsets[pair + 1] = at + count
    return positions, offsets, kind


@helper
def _fill_grid(
    wanted: int, clocks: Clocks, a: int, b: int, in_a: Floats, in_b: Floats
) -> tuple[int, int]:
    times, steps, offsets, lengths, is_timed, grids = clocks
    of_a, of_b = slice(offsets[a], offsets[a + 1]), slice(offsets[b], offsets[b + 1])
    in_seconds = is_timed[a] and is_timed[b]
    if wanted != PHASE and lengths[a] == lengths[b] and (not in_seconds or grids[a] == grids[b]):
        count = _fill_shared_steps(steps[of_a], steps[of_b], in_a, in_b)
        if count:
            return OWN_STEPS, count
    t, s = times[of_a], times[of_b]
    if wanted != PHASE and in_seconds:
        return wanted, _fill_shared_moments(t, s, wanted == ELAPSED, in_a, in_b)
    count = max(len(t), len(s))
    fill_phases(t, in_a[:count])
    fill_phases(s, in_b[:count])
    return PHASE, count


@inline
def _fill_shared_steps(one: Ints, other: Ints, in_a: Floats, in_b: Floats) -> int:
    i = j = count = 0
    while i < len(one) and j < len(other):
        if one[i] == other[j]:
            in_a[count], in_b[count] = i, j
            count += 1
        i, j = i + (one[i] <= other[j]), j + (other[j] <= one[i])
    return count


@inline
def _fill_shared_moments(t: Floats, s: Floats, from_start: bool, in_a: Floats, in_b: Floats) -> int:
    """The timestamps of both while both run. Those that only rounding sets apart count once."""
    rounding = 1e-15 * max(abs(t[0]), abs(t[-1]), abs(s[0]), abs(s[-1]))
    t0, s0 = (t[0], s[0]) if from_start else (0.0, 0.0)
    first, before = max(t[0] - t0, s[0] - s0), -math.inf
    i = j = count = variable(0)
    while i < len(t) and j < len(s):
        now = min(t[i] - t0, s[j] - s0)
        if now >= first:
            if now - before > rounding:
                in_a[count], in_b[count] = _position(t, t0, i, now), _position(s, s0, j, now)
                count += 1
            before = now
        i, j = i + (t[i] - t0 == now), j + (s[j] - s0 == now)
    return count


@kernel
def fill_phases(clock: Floats, positions: Floats) -> None:
    """Evenly spaced moments from the first timestamp to the last."""
    last, i = len(positions) - 1, variable(0)
    step = (clock[-1] - clock[0]) / max(last, 1)
    for k in range(last):
        now = min(clock[0] + k * step, clock[-1])
        while clock[i] < now:
            i += 1
        positions[k] = _position(clock, 0.0, i, now)
    positions[last] = len(clock) - 1


@inline
def _position(clock: Floats, start: float, i: int, now: float) -> float:
    """Of a moment that comes after timestamp i − 1, and no later than timestamp i."""
    later = clock[i] - start
    if later == now:
        return float(i)
    earlier = clock[i - 1] - start
    return float(i - 1 + (now - earlier) / (later - earlier))


@kernel
def mean_costs(
    norm: int, points: Floats, starts: Ints, pairs: Ints, positions: Floats, offsets: Ints
) -> Floats:
    """Of each pair, along straight lines between its points. Trajectory k's begin at starts[k]."""
    means = np.empty(len(pairs))
    for pair in range(len(pairs)):
        a, b, total = starts[pairs[pair, 0]], starts[pairs[pair, 1]], 0.0
        for k in range(offsets[pair], offsets[pair + 1]):
            i, j = int(positions[0, k]), int(positions[1, k])
            where = a + i, positions[0, k] - i, b + j, positions[1, k] - j
            total += _angle(points, *where) if norm == ANGLE else _cost(norm, points, *where)
        means[pair] = total / (offsets[pair + 1] - offsets[pair])
    return means


@summing
def _cost(norm: int, points: Floats, i: int, share_i: float, j: int, share_j: float) -> float:
    next_i, next_j, total = i + (share_i > 0), j + (share_j > 0), 0.0
    for k in range(points.shape[1]):
        p = _along(points[i, k], points[next_i, k], share_i)
        gap = p - _along(points[j, k], points[next_j, k], share_j)
        total = total + gap * gap if norm <= EUCLIDEAN else add_gap(norm, total, gap)
    return math.sqrt(total) if norm == EUCLIDEAN else total


@helper
def _angle(points: Floats, i: int, share_i: float, j: int, share_j: float) -> float:
    """From the chords to a direction and to its opposite. NaN if either point is the origin."""
    next_i, next_j = i + (share_i > 0), j + (share_j > 0)
    p_size = q_size = near = far = 0.0
    for k in range(points.shape[1]):
        p_size += _along(points[i, k], points[next_i, k], share_i) ** 2
        q_size += _along(points[j, k], points[next_j, k], share_j) ** 2
    p_scale, q_scale = 1 / math.sqrt(p_size), 1 / math.sqrt(q_size)
    for k in range(points.shape[1]):
        p = _along(points[i, k], points[next_i, k], share_i) * p_scale
        q = _along(points[j, k], points[next_j, k], share_j) * q_scale
        near, far = near + (p - q) ** 2, far + (p + q) ** 2
    return 2 * math.atan2(math.sqrt(near), math.sqrt(far))


@inline
def _along(start: float, end: float, share: float) -> float:
    """Apart from `_cost`, whose freedom to reorder would set equal states apart."""
    return start + share * (end - start)
