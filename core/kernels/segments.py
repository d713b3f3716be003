"""TRACLUS's distance between directed segments, and its partition of a curve into them.

Lee, Han and Whang, "Trajectory clustering: a partition-and-group framework", 2007.
"""

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.kernels.jit import borrowing_kernel, inline, summing

# A stretch of more steps than this is tried at every so many of its length, not at every step.
TRIES_PER_STRETCH = 256
_VECTORISED_DIMENSIONS = 32


def _distance_parts(
    points: Floats, s: int, e: int, a: int, b: int, is_directed: bool
) -> tuple[float, float, float]:
    """The perpendicular, parallel and angle distance of the segment a→b from the line s→e."""
    squared = along_a = along_b = 0.0
    for k in range(points.shape[1]):
        v = points[e, k] - points[s, k]
        squared += v * v
        along_a += (points[a, k] - points[s, k]) * v
        along_b += (points[b, k] - points[s, k]) * v
    u_a, u_b = (along_a / squared, along_b / squared) if squared > 0 else (0.0, 0.0)

    off_a = off_b = across = length = 0.0
    for k in range(points.shape[1]):
        v = points[e, k] - points[s, k]
        to_a = points[a, k] - points[s, k] - u_a * v
        to_b = points[b, k] - points[s, k] - u_b * v
        off_a += to_a * to_a
        off_b += to_b * to_b
        across += (to_b - to_a) ** 2
        length += (points[b, k] - points[a, k]) ** 2
    offsets = np.sqrt(off_a) + np.sqrt(off_b)
    return (
        (off_a + off_b) / offsets if offsets > 0 else 0.0,
        np.sqrt(squared) * min(abs(u_a), abs(1 - u_a), abs(u_b), abs(1 - u_b)),
        np.sqrt(length if is_directed and u_b <= u_a else across),
    )


_in_few, _in_many = inline(_distance_parts), summing(_distance_parts)


@inline
def distance_parts(
    points: Floats, s: int, e: int, a: int, b: int, is_directed: bool
) -> tuple[float, float, float]:
    if points.shape[1] < _VECTORISED_DIMENSIONS:
        return _in_few(points, s, e, a, b, is_directed)
    return _in_many(points, s, e, a, b, is_directed)


@inline
def gap(points: Floats, a: int, b: int) -> float:
    squared = 0.0
    for k in range(points.shape[1]):
        squared += (points[b, k] - points[a, k]) ** 2
    return float(np.sqrt(squared))


@inline
def _bits(length: float, precision: float) -> float:
    return float(np.log2(length / precision)) if length > precision else 0.0


@borrowing_kernel
def mark_corners(
    points: Floats, offsets: Ints, precision: float, allowance: float, is_corner: Bools
) -> None:
    """Mark where each curve is cut: before a chord costs `allowance` more bits than its steps."""
    for curve in range(len(offsets) - 1):
        first, final = offsets[curve], offsets[curve + 1] - 1
        is_corner[first] = is_corner[final] = True
        reached, plain = first, 0.0
        while reached < final:
            last = min(reached + 1 + (reached - first) // TRIES_PER_STRETCH, final)
            for step in range(reached, last):
                plain += _bits(gap(points, step, step + 1), precision)
            chord = _bits(gap(points, first, last), precision)
            for step in range(first, last):
                off, _, turn = distance_parts(points, first, last, step, step + 1, True)
                chord += _bits(off, precision) + _bits(turn, precision)
            if chord > plain + allowance and reached > first:
                is_corner[reached] = True
                first, plain = reached, 0.0
            else:
                reached = last
