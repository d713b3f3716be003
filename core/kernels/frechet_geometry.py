"""Two polylines, and the leash from a vertex of one to a segment of the other.

Along a segment of squared length L, the squared leash to a vertex is a parabola in the fraction t:

    q(t) = near + L·((t − foot)² − (t₀ − foot)²),   t₀ = foot clamped to [0, 1]

`foot` is where the vertex projects onto the segment's line and `near` = q(t₀) is the least value on
the segment. Every leash and length in these kernels is squared unless its name says otherwise.
"""

import math
from typing import NamedTuple

from warplens.arrays import Floats
from warplens.kernels.jit import helper, inline, kernel, summing, variable
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.norms import squared_gap

TILE = LANES - 1  # Segments along the side of a tile, whose vertices then fill the lanes.
LENGTH, HALF_INVERSE, RADIUS = range(3)  # A tile's radius, unsquared, is about its middle vertex.
_SHORTEST = 1e-280  # Stands in for a length of zero, so that nothing divides by it.


class Curves(NamedTuple):
    """Both polylines. Segment k runs from vertex k to k + 1, and each curve has at least one."""

    points: Floats  # (n + m, d): the vertices of x, then those of y
    n: int
    columns: Floats  # (tiles of y, d, LANES): the vertices of y again, ready to load
    sizes: Floats  # (3, n + m + LANES): of the segment, or the tile, that starts at each vertex


@summing
def gap_between(points: Floats, a: int, b: int) -> float:
    return squared_gap(points, a, points, b)


@helper
def project(points: Floats, vertex: int, segment: int) -> tuple[float, float]:
    """The parabola's `foot` and `near`, from coordinates: accurate however long the segment."""
    along, length = 0.0, 0.0
    for k in range(points.shape[1]):
        step = points[segment + 1, k] - points[segment, k]
        along += (points[vertex, k] - points[segment, k]) * step
        length += step * step
    foot = along / max(length, _SHORTEST)
    end = int(foot > 0.5)  # Measuring from the nearer end keeps more digits.
    beyond, near, to_end = clamp(foot) - end, 0.0, 0.0
    for k in range(points.shape[1]):
        gap = points[vertex, k] - points[segment + end, k]
        to_end += gap * gap
        gap -= beyond * (points[segment + 1, k] - points[segment, k])
        near += gap * gap
    return foot, min(near, to_end)


@inline
def project_lanes(
    start: Lanes, end: Lanes, length: Lanes, half_inverse: Lanes
) -> tuple[Lanes, Lanes]:
    """The same from the leashes to the segment's ends, by the law of cosines.

    It takes no work per dimension, but `near` is only good to a rounding error of `length`.
    """
    foot = (start - end) * half_inverse + 0.5
    closest = min(max(foot, 0.0), 1.0)
    return foot, min(start + length * closest * (closest - 2.0 * foot), min(start, end))


@inline
def clamp(fraction: float) -> float:
    return min(max(fraction, 0.0), 1.0)


@inline
def free_interval(foot: float, near: float, length: float, level: float) -> tuple[float, float]:
    """The fractions t with q(t) ≤ level; just t₀ if there are none."""
    closest = clamp(foot)
    half = math.sqrt(max(level - near, 0.0) / length + (closest - foot) * (closest - foot))
    return min(max(foot - half, 0.0), closest), max(min(foot + half, 1.0), closest)


@inline
def backtrack_leash(
    ahead: float, ahead_near: float, behind: float, behind_near: float, length: float
) -> float:
    """The least leash that lets one point of a segment serve two vertices in the wrong order.

    The first vertex has its foot `ahead` and the second `behind`; the best point is where their
    parabolas cross. These are Alt and Godau's critical values of type (c).
    """
    high, low = clamp(ahead), clamp(behind)
    if high <= low:
        return max(ahead_near, behind_near)
    # Both parabolas have the same curvature, so their difference is linear.
    excess = ahead_near - behind_near + length * (low - high) * (low + high - 2.0 * ahead)
    t = min(max(low + excess / (2.0 * length * (ahead - behind)), low), high)
    return max(
        ahead_near + length * (t - high) * ((t - ahead) + (high - ahead)),
        behind_near + length * (t - low) * ((t - behind) + (low - behind)),
    )


@inline
def _greedy_leash(points: Floats, n: int) -> float:
    """The leash of a walk over the vertices that always takes the shortest next step."""
    i, j, last = variable(0), n, len(points) - 1
    leash = gap_between(points, i, j)
    while i < n - 1 or j < last:
        next_i, next_j = min(i + 1, n - 1), min(j + 1, last)
        both = gap_between(points, next_i, next_j)
        only_x = gap_between(points, next_i, j) if next_i > i else math.inf
        only_y = gap_between(points, i, next_j) if next_j > j else math.inf
        step = min(both, min(only_x, only_y))
        i, j = (next_i, next_j) if step == both else (next_i, j) if step == only_x else (i, next_j)
        leash = max(leash, step)
    return leash


@kernel
def prepare(curves: Curves) -> tuple[float, float, float]:
    """Fill in the tables, and return what they show at once.

    That is the longest segment, and two bounds on the distance: the longer leash at the two ends,
    and that of a greedy walk.
    """
    points, n, columns, sizes = curves
    count, dim = points.shape
    for tile in range(len(columns)):
        for lane in range(LANES):
            a = min(n + tile * TILE + lane, count - 1)
            for k in range(dim):
                columns[tile, k, lane] = points[a, k]

    longest = 0.0
    for a in range(count - 1):
        length = _SHORTEST if a == n - 1 else max(gap_between(points, a, a + 1), _SHORTEST)
        sizes[LENGTH, a], sizes[HALF_INVERSE, a] = length, 0.5 / length
        longest = max(longest, length)

    first = variable(0)
    while first < count:
        end = n - 1 if first < n else count - 1
        last = min(first + TILE, end)
        radius = 0.0
        for a in range(first, last + 1):
            radius = max(radius, gap_between(points, a, (first + last) >> 1))
        sizes[RADIUS, first] = math.sqrt(radius) * (1 + 1e-9)  # Room for rounding.
        first = last + (last == end)
    ends = max(gap_between(points, variable(0), n), gap_between(points, n - 1, count - 1))
    return longest, ends, _greedy_leash(points, n)
