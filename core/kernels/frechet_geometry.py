"""Two polylines, and the leash from a vertex of one to a segment of the other.

Along a segment of squared length L, the squared leash to a vertex is a parabola in the fraction t:

    q(t) = near + L·((t − foot)² − (t₀ − foot)²),   t₀ = foot clamped to [0, 1]

`foot` is where the vertex projects onto the segment's line and `near` = q(t₀) is the least value on
the segment. Every leash and length in these kernels is squared unless its name says otherwise.
"""

import math
from typing import Any, NamedTuple, cast

import numba

from warplens.arrays import Floats
from warplens.kernels.jit import Function, inline, kernel
from warplens.kernels.lanes import LANES, Lanes

TILE = LANES - 1  # Segments along the side of a tile, whose vertices then fill the lanes.
LENGTH, HALF_INVERSE, RADIUS = range(3)
_SHORTEST = 1e-280  # Stands in for a length of zero, so that nothing divides by it.


class Curves(NamedTuple):
    """Both polylines. Segment k runs from vertex k to k + 1, and each curve has at least one."""

    points: Floats  # (n + m, d): the vertices of x, then those of y
    n: int
    columns: Floats  # (tiles of y, d, LANES): the vertices of y again, ready to load
    sizes: Floats  # (3, n + m + LANES): of the segment, or the tile, that starts at each vertex


def _summing(function: Function) -> Function:
    """A helper whose sum over the dimensions may be reordered, so that it vectorises."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(fastmath={"reassoc"}, **options)(function))


@_summing
def gap_between(points: Floats, a: int, b: int) -> float:
    total = 0.0
    for k in range(points.shape[1]):
        gap = points[a, k] - points[b, k]
        total += gap * gap
    return total


@inline
def project(points: Floats, vertex: int, segment: int) -> tuple[float, float]:
    """The parabola's `foot` and `near`, from coordinates: accurate however long the segment."""
    along, length = 0.0, 0.0
    for k in range(points.shape[1]):
        step = points[segment + 1, k] - points[segment, k]
        along += (points[vertex, k] - points[segment, k]) * step
        length += step * step
    foot = along / max(length, _SHORTEST)
    closest, near = clamp(foot), 0.0
    for k in range(points.shape[1]):
        step = points[segment + 1, k] - points[segment, k]
        gap = (points[vertex, k] - points[segment, k]) - closest * step
        near += gap * gap
    return foot, near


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
def middle(first: int, last: int) -> int:
    """The vertex at the centre of a tile's bounding ball."""
    return (first + last) >> 1


@kernel
def prepare(curves: Curves) -> float:
    """Fill in the tables, after scaling the points exactly so that their squares stay in range.

    Returns the factor applied.
    """
    points, n, columns, sizes = curves
    count, dim = points.shape
    largest = 1e-300
    for a in range(count):
        for k in range(dim):
            largest = max(largest, abs(points[a, k]))
    scale = math.ldexp(1.0, -math.frexp(largest)[1])
    for a in range(count):
        for k in range(dim):
            points[a, k] *= scale

    for tile in range(len(columns)):
        for lane in range(LANES):
            a = min(n + tile * TILE + lane, count - 1)
            for k in range(dim):
                columns[tile, k, lane] = points[a, k]

    first = 0
    while first < count:
        end = n - 1 if first < n else count - 1
        last = min(first + TILE, end)
        radius = gap_between(points, last, middle(first, last))
        for a in range(first, last):
            sizes[LENGTH, a] = max(gap_between(points, a, a + 1), _SHORTEST)
            sizes[HALF_INVERSE, a] = 0.5 / sizes[LENGTH, a]
            radius = max(radius, gap_between(points, a, middle(first, last)))
        sizes[RADIUS, first] = math.sqrt(radius) * (1 + 1e-9)  # Room for rounding.
        first = last + (last == end)
    return scale
