"""Dropping vertices of a polyline while staying within a Fréchet distance of it.

From each kept vertex, a doubling and then a binary search finds a long shortcut that can be walked
in order beside the vertices that it replaces (Agarwal, Har-Peled, Mustafa and Wang, 2005).
Douglas–Peucker ignores that order, so it erases a curve's way back along itself.
"""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.frechet_geometry import clamp, free_interval, gap_between
from warplens.kernels.jit import helper, kernel, variable


@helper
def _can_skip(
    points: Floats, first: int, last: int, level: float, feet: Floats, earliest: Floats
) -> bool:
    """Whether the shortcut is within the squared leash `level` of the vertices between its ends.

    For each, it notes the nearest fraction of the shortcut and the earliest that can serve it.
    """
    length = max(gap_between(points, first, last), 1e-280)
    reached = 0.0
    for vertex in range(first + 1, last):
        along = near = 0.0
        for k in range(points.shape[1]):
            along += (points[vertex, k] - points[first, k]) * (points[last, k] - points[first, k])
        foot = along / length
        for k in range(points.shape[1]):
            step = points[last, k] - points[first, k]
            gap = points[vertex, k] - points[first, k] - clamp(foot) * step
            near += gap * gap
        low, high = free_interval(foot, near, length, level)
        reached = max(reached, low)
        if near > level or reached > high:
            return False
        feet[vertex], earliest[vertex] = clamp(foot), reached
    return True


@kernel
def simplify(points: Floats, tolerance: float) -> tuple[Ints, Floats]:
    """The vertices to keep, and a monotone position on them within `tolerance` of every vertex."""
    count, level = len(points), min(tolerance * tolerance, 1e300)
    kept, beside = np.zeros(count, np.int64), np.zeros(count)
    feet, earliest = np.empty(count), np.empty(count)
    first, segment = variable(0), 0
    while first < count - 1:
        good, bad = first + 1, count
        while good + 1 < bad:
            last = min(2 * good - first, count - 1) if bad == count else (good + bad) // 2
            if _can_skip(points, first, last, level, feet, earliest):
                good = last
            else:
                bad = last

        _can_skip(points, first, good, level, feet, earliest)  # Later tries overwrote its notes.
        fraction = 1.0
        for vertex in range(good - 1, first, -1):
            fraction = max(min(feet[vertex], fraction), earliest[vertex])
            beside[vertex] = segment + fraction
        first, segment = good, segment + 1
        kept[segment], beside[first] = first, segment
    return kept[: segment + 1], beside
