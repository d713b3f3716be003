"""Reachability in the free-space diagram (Alt and Godau 1995), a tile of cells at a time.

A side of a cell pairs a vertex of one curve with a segment of the other. The `front` has a row for
every segment, which describes the latest side on it:

- VALUE: the leash that reaches the side, never below `level`; infinite if above `cap`.
- FOOT, NEAR: the parabola of the vertex that has pushed the path farthest along the segment.
- COST, if the front has that column: the least sum of `near` over the sides crossed so far.

A value equals `level` exactly when the side is reachable at that level. Larger values only estimate
the leash needed, as a side remembers one way of reaching it, but they are usually exact too.
"""

import math
from typing import NamedTuple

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
    middle,
    project,
    project_lanes,
)
from warplens.kernels.jit import inline, kernel
from warplens.kernels.lanes import LANES, greatest
from warplens.kernels.wavefront import load, store_value

VALUE, FOOT, NEAR, COST = range(4)
FLOOR_X, FLOOR_Y, X_SAVING = range(3)

# A tile's scratch: the leash between vertices, and the parabolas of the sides that leave each cell.
_GAP, _X_FOOT, _X_NEAR, _Y_FOOT, _Y_NEAR = range(5)
SCRATCH_SHAPE = (5, LANES, LANES)
_PLANE = LANES * LANES

# The law of cosines loses too many digits on a segment this much longer than the leash.
_LONG = 1e3

Box = tuple[int, int, int, int]  # The first and last vertex of x, then of y.


class Notes(NamedTuple):
    """What a sweep writes down about the cells that hold a grid of samples.

    FLOOR_X and FLOOR_Y are the least positions at which a path enters the cell along each curve.
    They are left alone where none does. X_SAVING is how much less it costs to enter along x.
    """

    first_sample: Ints  # (n + m,): how many of that curve's samples come before each segment
    layers: Floats  # (2 or 3, samples of x, samples of y)


@inline
def _note(notes: Notes, layer: int, box: Box, value: float) -> None:
    first_sample, layers = notes
    for p in range(first_sample[box[0]], first_sample[box[1]]):
        for q in range(first_sample[box[2]], first_sample[box[3]]):
            layers[layer, p, q] = value


@inline
def _note_floors(curves: Curves, front: Floats, box: Box, level: float, notes: Notes) -> None:
    """The box's free space must be convex: a cell, or a tile that is all free."""
    for layer in range(2):
        for segment in range(box[2 * layer], box[2 * layer + 1]):
            if front[segment, VALUE] <= level:
                length = curves.sizes[LENGTH, segment]
                low, _ = free_interval(front[segment, FOOT], front[segment, NEAR], length, level)
                _note(notes, layer, box, (segment - layer * curves.n) + low)
                break


@inline
def _least_value(front: Floats, first: int, last: int) -> float:
    least = math.inf
    for segment in range(first, last):
        least = min(least, front[segment, VALUE])
    return least


@inline
def _close(front: Floats, first: int, last: int) -> None:
    for segment in range(first, last):
        front[segment, VALUE] = math.inf


@inline
def _open(front: Floats, first: int, last: int, turning: float) -> None:
    """Cross a free tile: any earlier side, or any on the other curve, reaches all of a side."""
    for segment in range(first, last):
        if turning <= front[segment, VALUE]:
            front[segment, VALUE] = turning
            front[segment, FOOT] = front[segment, NEAR] = 0.0
        else:
            turning = front[segment, VALUE]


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
def _measure_sides(curves: Curves, box: Box, level: float, scratch: Floats) -> None:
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
    if longest <= _LONG * level:
        return
    for i in range(top, bottom):
        for j in range(left, right):
            row, lane = i - top, j - left
            for plane, vertex, segment in ((_X_FOOT, j + 1, i), (_Y_FOOT, i + 1, j)):
                if _LONG * scratch[plane + 1, row, lane] < sizes[LENGTH, segment]:
                    foot, near = project(points, vertex, segment)
                    scratch[plane, row, lane], scratch[plane + 1, row, lane] = foot, near


@inline
def _leave(
    front: Floats, segment: int, turning: float, foot: float, near: float, length: float, cap: float
) -> None:
    """Move the front across a cell, to the next side on the same segment.

    A path that turns, having entered on the other curve's segment, can reach all of that side.
    One that goes straight cannot go back along the segment.
    """
    straight = front[segment, VALUE]
    value = max(turning, near)
    if max(straight, near) < turning and near <= cap:
        held_foot, held_near = front[segment, FOOT], front[segment, NEAR]
        straight = max(straight, backtrack_leash(held_foot, held_near, foot, near, length))
        if straight < turning:
            value = straight
            held, _ = free_interval(held_foot, held_near, length, value)
            if held > free_interval(foot, near, length, value)[0]:
                foot, near = held_foot, held_near
    front[segment, VALUE] = value if value <= cap else math.inf
    front[segment, FOOT], front[segment, NEAR] = foot, near


@inline
def _cross_cells(
    curves: Curves, front: Floats, box: Box, level: float, cap: float, scratch: Floats, notes: Notes
) -> None:
    sizes = curves.sizes
    top, bottom, left, right = box
    for i in range(top, bottom):
        for j in range(left, right):
            row, lane = i - top, j - left
            on_x, on_y = front[i, VALUE], front[j, VALUE]
            if min(on_x, on_y) < math.inf:
                if notes.layers.size:
                    _note_floors(curves, front, (i, i + 1, j, j + 1), level, notes)
                foot, near = scratch[_X_FOOT, row, lane], scratch[_X_NEAR, row, lane]
                _leave(front, i, on_y, foot, near, sizes[LENGTH, i], cap)
                foot, near = scratch[_Y_FOOT, row, lane], scratch[_Y_NEAR, row, lane]
                _leave(front, j, on_x, foot, near, sizes[LENGTH, j], cap)
            if front[i, VALUE] > cap:
                scratch[_X_NEAR, row, lane] = math.inf
            if front[j, VALUE] > cap:
                scratch[_Y_NEAR, row, lane] = math.inf


@inline
def _add_costs(front: Floats, box: Box, scratch: Floats, notes: Notes) -> None:
    top, bottom, left, right = box
    for i in range(top, bottom):
        on_x = front[i, COST]
        for j in range(left, right):
            on_y = front[j, COST]
            if notes.layers.size:
                _note(notes, X_SAVING, (i, i + 1, j, j + 1), on_y - on_x)
            cheaper = min(on_x, on_y)
            on_x = cheaper + scratch[_X_NEAR, i - top, j - left]
            front[j, COST] = cheaper + scratch[_Y_NEAR, i - top, j - left]
        front[i, COST] = on_x


@kernel
def sweep(
    curves: Curves, front: Floats, box: Box, level: float, cap: float, scratch: Floats, notes: Notes
) -> None:
    """Move the front across a box of the diagram, which starts at the corner of a tile."""
    points, _, _, sizes = curves
    priced = front.shape[1] > COST
    for top in range(box[0], box[1], TILE):
        bottom = min(top + TILE, box[1])
        for left in range(box[2], box[3], TILE):
            right = min(left + TILE, box[3])
            tile = (top, bottom, left, right)
            on_x, on_y = _least_value(front, top, bottom), _least_value(front, left, right)
            entering = min(on_x, on_y)
            if entering > cap:
                continue
            centres = math.sqrt(gap_between(points, middle(top, bottom), middle(left, right)))
            radii = sizes[RADIUS, top] + sizes[RADIUS, left]
            if centres - radii > math.sqrt(cap) and not priced:
                _close(front, top, bottom)
                _close(front, left, right)
                continue
            free = centres + radii <= math.sqrt(entering)
            if priced or not free:
                free = _measure_vertices(curves, tile, scratch) <= entering
            if priced or not free:
                _measure_sides(curves, tile, level, scratch)
            if free and not (priced and notes.layers.size):
                if notes.layers.size:
                    _note_floors(curves, front, tile, level, notes)
                _open(front, top, bottom, on_y)
                _open(front, left, right, on_x)
            else:
                _cross_cells(curves, front, tile, level, cap, scratch, notes)
            if priced:
                _add_costs(front, tile, scratch, notes)


@kernel
def start(curves: Curves, front: Floats, level: float) -> None:
    """Put the front at the diagram's first corner."""
    for segment in range(len(front)):
        for column in range(front.shape[1]):
            front[segment, column] = 0.0 if segment == 0 or segment == curves.n else math.inf
    front[0, VALUE] = front[curves.n, VALUE] = level
