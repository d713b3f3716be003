"""Reachability in the free-space diagram (Alt and Godau 1995), a tile of cells at a time.

A side of a cell pairs a vertex of one curve with a segment of the other. The `front` has a column
for every segment, which describes the latest side on it:

- VALUE: the leash that reaches the side, never below `level`; infinite if above `cap`.
- FOOT, NEAR: the parabola of the vertex that has pushed the path farthest along the segment.
- SPARE: the leash that reaches the side by joining the segment after that vertex.
- COST: the least sum of `near` over the sides crossed so far.

A sweep has one of three modes:

- RELAXED lets paths go back along a segment. That is quick, and the values are lower bounds.
- MONOTONE does not. A value equals `level` exactly when the side is reachable at that level. Larger
  values are still lower bounds, as a side remembers only one vertex, but they are usually exact.
- PRICED is MONOTONE, and keeps COST as well.
"""

import math
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.frechet_geometry import (
    HALF_INVERSE,
    LENGTH,
    RADIUS,
    TILE,
    Curves,
    backtrack_leash,
    free_interval,
    gap_between,
    project,
    project_lanes,
)
from warplens.kernels.jit import inline, kernel
from warplens.kernels.lanes import LANES, greatest
from warplens.kernels.wavefront import load, store_value

RELAXED, MONOTONE, PRICED = range(3)
FIELDS = 5
VALUE, FOOT, NEAR, SPARE, COST = range(FIELDS)
FLOOR_X, FLOOR_Y, X_SAVING = range(3)

# A tile's scratch: the leash between vertices, and the parabolas of the sides that leave each cell.
_GAP, _X_FOOT, _X_NEAR, _Y_FOOT, _Y_NEAR = range(5)
SCRATCH_SHAPE = (5, LANES, LANES)
_PLANE = LANES * LANES

# The law of cosines loses too many digits on a segment this much longer than the leash.
_LONG = 1e3

Box = tuple[int, int, int, int]  # The first and last vertex of x, then of y.
Side = tuple[float, float, float, float]  # VALUE, FOOT, NEAR and SPARE.

_unsigned = np.uintp  # Such an index needs no check for counting from the end.


class Notes(NamedTuple):
    """What a sweep writes down about the cells that hold a grid of samples.

    FLOOR_X and FLOOR_Y are the least positions at which a path enters the cell along each curve.
    They are left alone where none does. X_SAVING is how much less it costs to enter along x.
    """

    first_sample: Ints  # (n + m,): how many of that curve's samples come before each segment
    layers: Floats  # (2 or 3, samples of x, samples of y)


@inline
def _note_floors(notes: Notes, box: Box, x_floor: float, y_floor: float) -> None:
    """The box's free space must be convex: a cell, or a tile that is all free."""
    first_sample, layers = notes
    for p in range(first_sample[box[0]], first_sample[box[1]]):
        for q in range(first_sample[box[2]], first_sample[box[3]]):
            layers[FLOOR_X, p, q], layers[FLOOR_Y, p, q] = x_floor, y_floor


@inline
def _side(front: Floats, segment: int) -> Side:
    k = _unsigned(segment)
    return front[VALUE, k], front[FOOT, k], front[NEAR, k], front[SPARE, k]


@inline
def _put(front: Floats, segment: int, side: Side) -> None:
    k = _unsigned(segment)
    front[VALUE, k], front[FOOT, k], front[NEAR, k], front[SPARE, k] = side


@inline
def _floor(side: Side, length: float, level: float) -> float:
    """The least reachable fraction of a side."""
    value, foot, near, _ = side
    return free_interval(foot, near, length, level)[0] if value <= level else math.inf


@inline
def _least_floor(curves: Curves, front: Floats, first: int, last: int, level: float) -> float:
    """The least reachable position on these segments of one curve."""
    for k in range(first, last):
        if front[VALUE, k] <= level:
            position = k if k < curves.n else k - curves.n
            return position + _floor(_side(front, k), curves.sizes[LENGTH, k], level)
    return math.inf


@inline
def _least_value(front: Floats, first: int, last: int) -> float:
    least = math.inf
    for segment in range(first, last):
        least = min(least, front[VALUE, _unsigned(segment)])
    return least


@inline
def _cross_uniform(front: Floats, first: int, last: int, turning: float, free: bool) -> None:
    """Cross a tile that is all blocked or all free.

    In a free one, any earlier side, or any on the other curve, reaches the whole of a side.
    """
    for segment in range(first, last):
        k = _unsigned(segment)
        if not free:
            front[VALUE, k] = math.inf
        elif turning <= front[VALUE, k]:
            front[VALUE, k], front[FOOT, k], front[NEAR, k] = turning, 0.0, 0.0
        else:
            front[SPARE, k] = min(front[SPARE, k], turning)
            turning = front[VALUE, k]


@inline
def _measure_vertices(curves: Curves, box: Box, scratch: Floats) -> float:
    """Fill in the leashes between the tile's vertices, and return the longest."""
    points, n, columns, _ = curves
    dim = points.shape[1]
    origin = (box[2] - n) // TILE * dim * LANES
    zero = load(columns, origin) * 0.0
    longest = zero
    for i in range(box[0], box[1] + 1, 2):  # Two rows share each load.
        following = min(i + 1, box[1])
        upper = lower = zero
        for k in range(dim):
            column = load(columns, origin + k * LANES)
            gap = column - points[i, k]
            upper = upper + gap * gap
            gap = column - points[following, k]
            lower = lower + gap * gap
        store_value(scratch, (i - box[0]) * LANES, upper)
        store_value(scratch, (i - box[0] + 1) * LANES, lower)
        longest = max(longest, max(upper, lower))
    return greatest(longest)


@inline
def _measure_sides(curves: Curves, box: Box, entering: float, scratch: Floats) -> None:
    """Fill in the parabolas of the two sides by which a path can leave each cell."""
    points, _, _, sizes = curves
    top, bottom, left, right = box
    y_length = load(sizes, LENGTH * sizes.shape[1] + left)
    y_half_inverse = load(sizes, HALF_INVERSE * sizes.shape[1] + left)
    longest = greatest(y_length)
    for i in range(top, bottom):
        at = (i - top) * LANES
        corner = load(scratch, at + LANES + 1)
        foot, near = project_lanes(
            load(scratch, at + 1), corner, sizes[LENGTH, i], sizes[HALF_INVERSE, i]
        )
        store_value(scratch, _X_FOOT * _PLANE + at, foot)
        store_value(scratch, _X_NEAR * _PLANE + at, near)
        foot, near = project_lanes(load(scratch, at + LANES), corner, y_length, y_half_inverse)
        store_value(scratch, _Y_FOOT * _PLANE + at, foot)
        store_value(scratch, _Y_NEAR * _PLANE + at, near)
        longest = max(longest, sizes[LENGTH, i])
    if longest <= _LONG * entering:  # No shorter leash matters here.
        return
    for i in range(top, bottom):
        for j in range(left, right):
            row, lane = _unsigned(i - top), _unsigned(j - left)
            if _LONG * scratch[_X_NEAR, row, lane] < sizes[LENGTH, i]:
                scratch[_X_FOOT, row, lane], scratch[_X_NEAR, row, lane] = project(points, j + 1, i)
            if _LONG * scratch[_Y_NEAR, row, lane] < sizes[LENGTH, j]:
                scratch[_Y_FOOT, row, lane], scratch[_Y_NEAR, row, lane] = project(points, i + 1, j)


@inline
def _leave(side: Side, turning: float, foot: float, near: float, length: float, cap: float) -> Side:
    """The next side on the same segment, across a cell.

    A path that turns, having entered on the other curve's segment, can reach all of that side.
    One that goes straight cannot go back along the segment.
    """
    straight, held_foot, held_near, spare = side
    value = max(turning, near)
    if max(straight, near) < turning and near <= cap:
        straight = max(straight, backtrack_leash(held_foot, held_near, foot, near, length))
        later = max(min(turning, spare), near)
        value = min(straight, later)
        if straight < later and straight <= cap:
            held, _ = free_interval(held_foot, held_near, length, value)
            if held > free_interval(foot, near, length, value)[0]:
                return value, held_foot, held_near, later
    return value if value <= cap else math.inf, foot, near, math.inf


@inline
def _cross_cells(
    curves: Curves, front: Floats, box: Box, level: float, cap: float, scratch: Floats, notes: Notes
) -> None:
    _, n, _, sizes = curves
    top, bottom, left, right = box
    for i in range(top, bottom):
        noted = notes.layers.size > 0 and notes.first_sample[i] < notes.first_sample[i + 1]
        row, x_length = _unsigned(i - top), sizes[LENGTH, i]
        on_x = _side(front, i)
        for j in range(left, right):
            lane, y_length = _unsigned(j - left), sizes[LENGTH, _unsigned(j)]
            on_y = _side(front, j)
            if min(on_x[VALUE], on_y[VALUE]) > cap:
                continue
            if noted:
                x_floor, y_floor = _floor(on_x, x_length, level), _floor(on_y, y_length, level)
                _note_floors(notes, (i, i + 1, j, j + 1), i + x_floor, j - n + y_floor)
            foot, near = scratch[_Y_FOOT, row, lane], scratch[_Y_NEAR, row, lane]
            _put(front, j, _leave(on_y, on_x[VALUE], foot, near, y_length, cap))
            foot, near = scratch[_X_FOOT, row, lane], scratch[_X_NEAR, row, lane]
            on_x = _leave(on_x, on_y[VALUE], foot, near, x_length, cap)
        _put(front, i, on_x)


@inline
def _relax(front: Floats, field: int, box: Box, cap: float, scratch: Floats, notes: Notes) -> None:
    """Cross the cells in any order along a segment, for the greatest `near` or for their sum."""
    top, bottom, left, right = box
    for i in range(top, bottom):
        row, on_x = _unsigned(i - top), front[field, i]
        for j in range(left, right):
            k, lane = _unsigned(j), _unsigned(j - left)
            x_near, y_near = scratch[_X_NEAR, row, lane], scratch[_Y_NEAR, row, lane]
            on_y = front[field, k]
            if notes.layers.size:
                notes.layers[X_SAVING, notes.first_sample[i], notes.first_sample[k]] = on_y - on_x
            best = min(on_x, on_y)
            if field == VALUE:
                on_x, front[field, k] = max(best, x_near), max(best, y_near)
            else:
                on_x = best + (x_near if x_near <= cap else math.inf)
                front[field, k] = best + (y_near if y_near <= cap else math.inf)
        front[field, i] = on_x


@kernel
def sweep(
    curves: Curves,
    front: Floats,
    scratch: Floats,
    box: Box,
    mode: int,
    level: float,
    cap: float,
    notes: Notes,
) -> float:
    """Move the front across a box of whole tiles, and return the value at its last corner.

    A box at the diagram's first corner starts afresh. The leashes at those two corners are left for
    the caller to check.
    """
    points, n, _, sizes = curves
    if box[0] == 0 and box[2] == n:
        for k in range(len(points)):
            front[COST, k] = value = level if k == 0 or k == n else math.inf
            _put(front, k, (value, 0.0, 0.0, math.inf))

    for top in range(box[0], box[1], TILE):
        bottom = min(top + TILE, box[1])
        for left in range(box[2], box[3], TILE):
            right = min(left + TILE, box[3])
            tile = (top, bottom, left, right)
            on_x, on_y = _least_value(front, top, bottom), _least_value(front, left, right)
            entering = min(on_x, on_y)
            if entering > cap:
                continue
            centres = math.sqrt(gap_between(points, (top + bottom) >> 1, (left + right) >> 1))
            radii = sizes[RADIUS, top] + sizes[RADIUS, left]
            free = centres + radii <= math.sqrt(entering)
            uniform = free or centres - radii > math.sqrt(cap)
            if mode == PRICED or not uniform:
                uniform = free = _measure_vertices(curves, tile, scratch) <= entering
            if mode == PRICED or not uniform:
                _measure_sides(curves, tile, entering, scratch)

            if uniform and not (mode == PRICED and notes.layers.size):
                if free and notes.layers.size:
                    x_floor = _least_floor(curves, front, top, bottom, level)
                    y_floor = _least_floor(curves, front, left, right, level)
                    _note_floors(notes, tile, x_floor, y_floor)
                _cross_uniform(front, top, bottom, on_y, free)
                _cross_uniform(front, left, right, on_x, free)
            elif mode != RELAXED:
                _cross_cells(curves, front, tile, level, cap, scratch, notes)
            if mode == PRICED or (mode == RELAXED and not uniform):
                _relax(front, COST if mode == PRICED else VALUE, tile, cap, scratch, notes)
    return float(min(front[VALUE, box[1] - 1], front[VALUE, box[3] - 1]))
