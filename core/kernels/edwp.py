"""The dynamic programme of EDwP, swept along anti-diagonals as in `sweep`.

Cell (i, j) pairs what is left of segment i of x with what is left of segment j of y. What is left
depends on the way there, so the cost cannot be known beforehand, and this is no cell rule.

On the unit sphere a segment is a great-circle arc, and a fraction of it means the point above that
fraction of its chord.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.kernels.arcs import angle_of
from warplens.kernels.jit import inline, kernel, variable
from warplens.kernels.lanes import LANES, Flags, Lanes, bits, where
from warplens.kernels.norms import squared_gap
from warplens.kernels.wavefront import (
    SOLO,
    load,
    load_rows,
    shift_down,
    splat,
    store_row,
    strip_rows,
)

# A cell's state: the cost with and without its last pair of pieces; the leash and the fractions of
# both segments at which those pieces start; and their lengths.
TOTAL, BEFORE, LEASH, AT_X, AT_Y, REST_X, REST_Y = range(CHANNELS := 7)
State: TypeAlias = tuple[Lanes, ...]

# Squared leashes at both segments' starts and ends; where each is split; those splits' leashes.
Geometry: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]

LENGTH, SQUARED, INVERSE = range(3)  # The last two are of the squared straight length.
MARGIN = LANES  # Column j of an edge lies at MARGIN + j.
TIE = 1e-11  # Totals this close, relatively, count as equal.
_TRUSTED = 1e-2  # Of the squared gaps to a segment's ends: a shorter leash needs coordinates.
_CACHE_LINE = 8  # floats


class Segments(NamedTuple):
    """Both polylines, dimension-major and padded. y is reversed, so anti-diagonals are slices."""

    x: Floats
    x_sizes: Floats
    y: Floats
    y_sizes: Floats
    rows: int
    columns: int
    spherical: bool


@kernel
def lay_out(points: Floats, reverse: bool, spherical: bool) -> tuple[Floats, Floats]:
    """One polyline's part of `Segments`: its vertices, and the sizes of the segment after each."""
    count, dim = points.shape
    width = count + 2 * MARGIN
    vertices, sizes = np.empty((dim, width)), np.empty((3, width))
    for first in range(0, dim, _CACHE_LINE):  # Long rows would miss the cache.
        for slot in range(width):
            start = min(max(_vertex(slot, count, reverse), 0), count - 1)
            for k in range(first, min(first + _CACHE_LINE, dim)):
                vertices[k, slot] = points[start, k]
    for slot in range(width):
        vertex = _vertex(slot, count, reverse)
        squared = (
            squared_gap(points, vertex, points, vertex + 1) if 0 <= vertex < count - 1 else 0.0
        )
        chord = math.sqrt(squared)
        sizes[LENGTH, slot] = 2 * math.asin(min(chord / 2, 1.0)) if spherical else chord
        sizes[SQUARED, slot], sizes[INVERSE, slot] = squared, 1 / max(squared, 1e-300)
    return vertices, sizes


@inline
def _vertex(slot: int, count: int, reverse: bool) -> int:
    return MARGIN + max(count - 1, 1) - slot if reverse else slot


@kernel
def first_edge(columns: int, open_begin: bool) -> Floats:
    """The row before the first: free at the corner, or all along."""
    edge = np.zeros((CHANNELS, columns + 2 * MARGIN))
    for at in range(edge.shape[1]):
        edge[TOTAL, at] = 0.0 if open_begin or at == MARGIN - 1 else math.inf
        edge[BEFORE, at] = math.inf
    return edge


@inline
def _insertion(
    sizes: Floats, slot: int, along: Lanes, start_gap: Lanes, earliest: Lanes, spherical: bool
) -> Lanes:
    """The fraction of a segment ab nearest to p, from (p − a)·(b − a) and ‖p − a‖²."""
    width = sizes.shape[1]
    foot = along * load(sizes, INVERSE * width + slot)
    if spherical:
        ends = 2.0 - 0.5 * load(sizes, SQUARED * width + slot)  # a·(a + b)
        foot = 0.5 + (foot - 0.5) * ends / max(ends + along - start_gap, 1e-300)
    return min(max(foot, earliest), 1.0)


@inline
def _split(sizes: Floats, slot: int, at: Lanes, gap: Lanes, spherical: bool) -> tuple[Lanes, Lanes]:
    """From a point of a segment: the leash, given its straight square, and the way to the end."""
    rest = 1.0 - at
    if not spherical:
        return math.sqrt(gap), rest * load(sizes, slot)
    squared = load(sizes, SQUARED * sizes.shape[1] + slot)
    # Lifting a point from radius r to the sphere turns a squared chord c into (c − (1 − r)²) / r.
    radius = math.sqrt(1.0 - at * rest * squared)
    depth, lift = (1.0 - radius) * (1.0 - radius), 1.0 / radius
    return angle_of((gap - depth) * lift), angle_of((rest * rest * squared - depth) * lift)


@inline
def _from_coordinates(curves: Segments, row: int, step: int, up: State, left: State) -> Geometry:
    x, x_sizes, y, y_sizes, _, columns, spherical = curves
    slot = MARGIN + columns - step
    start_gap = end_gap = along_x = along_y = x_gap = y_gap = splat(0.0)
    for k in range(len(x)):
        i, j = k * x.shape[1] + row, k * y.shape[1] + slot
        a, b, p, q = load(x, i), load(x, i + 1), load(y, j), load(y, j - 1)
        start_gap, end_gap = start_gap + (p - a) * (p - a), end_gap + (q - b) * (q - b)
        along_x, along_y = along_x + (p - a) * (b - a), along_y + (a - p) * (q - p)
    at_x = _insertion(x_sizes, row, along_x, start_gap, left[AT_X], spherical)
    at_y = _insertion(y_sizes, slot, along_y, start_gap, up[AT_Y], spherical)
    for k in range(len(x)):
        i, j = k * x.shape[1] + row, k * y.shape[1] + slot
        a, b, p, q = load(x, i), load(x, i + 1), load(y, j), load(y, j - 1)
        off_x, off_y = (a - p) + at_x * (b - a), (p - a) + at_y * (q - p)
        x_gap, y_gap = x_gap + off_x * off_x, y_gap + off_y * off_y
    return start_gap, end_gap, at_x, at_y, x_gap, y_gap


@inline
def _from_gaps(
    curves: Segments, gaps: Floats, first_row: int, row: int, step: int, up: State, left: State
) -> tuple[Geometry, bool]:
    """By the law of cosines, and whether it can be trusted: a short leash loses its digits."""
    width = curves.columns + 1
    at = (row - first_row) * width + step
    a_p, a_q = load_rows(gaps, at, width - 1, SOLO), load_rows(gaps, at + 1, width - 1, SOLO)
    at += width
    b_p, b_q = load_rows(gaps, at, width - 1, SOLO), load_rows(gaps, at + 1, width - 1, SOLO)
    at_x, x_gap = _nearest(curves.x_sizes, row, a_p, b_p, left[AT_X])
    at_y, y_gap = _nearest(curves.y_sizes, MARGIN + curves.columns - step, a_p, a_q, up[AT_Y])
    rows = strip_rows(SOLO)
    inside = (rows <= min(step, curves.rows - 1 - row)) & (step - curves.columns < rows)
    short = bits(x_gap < _TRUSTED * max(a_p, b_p)) | bits(y_gap < _TRUSTED * max(a_p, a_q))
    return (a_p, b_q, at_x, at_y, max(x_gap, 0.0), max(y_gap, 0.0)), not short & bits(inside)


@inline
def _nearest(
    sizes: Floats, slot: int, to_start: Lanes, to_end: Lanes, earliest: Lanes
) -> tuple[Lanes, Lanes]:
    """A segment's fraction nearest to a point, and their gap, from its gaps to both ends."""
    squared = load(sizes, SQUARED * sizes.shape[1] + slot)
    at = _insertion(sizes, slot, 0.5 * (to_start - to_end + squared), to_start, earliest, False)
    return at, (1.0 - at) * to_start + at * to_end - at * (1.0 - at) * squared


@inline
def _candidates(
    curves: Segments,
    row: int,
    step: int,
    geometry: Geometry,
    diagonal: Lanes,
    up: State,
    left: State,
) -> tuple[State, State, State]:
    """The cells' states after a replacement, after a split of x, and after a split of y."""
    _, x_sizes, _, y_sizes, _, columns, spherical = curves
    start_gap, end_gap, at_x, at_y, x_gap, y_gap = geometry
    slot, zero = MARGIN + columns - step, splat(0.0)
    if spherical:
        start, end = angle_of(start_gap), angle_of(end_gap)
    else:
        start, end = math.sqrt(start_gap), math.sqrt(end_gap)
    whole_x, whole_y = load(x_sizes, row), load(y_sizes, slot)
    leash_x, rest_x = _split(x_sizes, row, at_x, x_gap, spherical)
    leash_y, rest_y = _split(y_sizes, slot, at_y, y_gap, spherical)
    before_x = _cut_short(left, leash_x, left[REST_X] - rest_x, left[REST_Y])
    before_y = _cut_short(up, leash_y, up[REST_X], up[REST_Y] - rest_y)
    return (
        _state(diagonal, start, end, zero, zero, whole_x, whole_y),
        _state(before_x, leash_x, end, at_x, zero, rest_x, whole_y),
        _state(before_y, leash_y, end, zero, at_y, whole_x, rest_y),
    )


@inline
def _cut_short(earlier: State, leash: Lanes, piece_x: Lanes, piece_y: Lanes) -> Lanes:
    """The cost of a neighbouring cell if its pieces end at this leash."""
    return earlier[BEFORE] + (earlier[LEASH] + leash) * max(piece_x + piece_y, 0.0)


@inline
def _state(
    before: Lanes, start: Lanes, end: Lanes, at_x: Lanes, at_y: Lanes, rest_x: Lanes, rest_y: Lanes
) -> State:
    return before + (start + end) * (rest_x + rest_y), before, start, at_x, at_y, rest_x, rest_y


@inline
def _either(chosen: Flags, a: State, b: State) -> State:
    return (
        where(chosen, a[TOTAL], b[TOTAL]),
        where(chosen, a[BEFORE], b[BEFORE]),
        where(chosen, a[LEASH], b[LEASH]),
        where(chosen, a[AT_X], b[AT_X]),
        where(chosen, a[AT_Y], b[AT_Y]),
        where(chosen, a[REST_X], b[REST_X]),
        where(chosen, a[REST_Y], b[REST_Y]),
    )


@inline
def _uniform(cost: float) -> State:
    zero = splat(0.0)
    return splat(cost), splat(cost), zero, zero, zero, zero, zero


@kernel
def sweep(
    curves: Segments,
    gaps: Floats | None,
    first_row: int,
    stop_row: int,
    ties_to_x: bool,
    edge: Floats,
    choices: Ints,
) -> None:
    """Turn `edge` from the row before `first_row` into the row before `stop_row`.

    Unless it is empty, `choices` takes a row for each strip, with a word for each anti-diagonal.
    `gaps` are the squared distances from the vertices of these rows to all of y's, with `LANES`
    spare rows. In many dimensions, a matrix product gives them sooner than the sweep would.
    """
    for row in range(first_row, stop_row, LANES):
        bottom = min(LANES, stop_row - row) - 1
        left = _uniform(math.inf)
        diagonal = shift_down(left[TOTAL], edge, MARGIN - 1, SOLO)
        for step in range(curves.columns + bottom):
            up = shift_down(left, edge, MARGIN + step, SOLO)
            if gaps is None:
                geometry = _from_coordinates(curves, row, step, up, left)
            else:
                geometry, is_trusted = _from_gaps(curves, gaps, first_row, row, step, up, left)
                if not is_trusted:
                    geometry = _from_coordinates(curves, row, step, up, left)
            replace, split_x, split_y = _candidates(curves, row, step, geometry, diagonal, up, left)
            if ties_to_x:
                of_x = split_x[TOTAL] <= split_y[TOTAL] * (1 + TIE)
            else:
                of_x = split_x[TOTAL] * (1 + TIE) < split_y[TOTAL]
            split = _either(of_x, split_x, split_y)
            splits = split[TOTAL] * (1 + TIE) < replace[TOTAL]
            left, diagonal = _either(splits, split, replace), up[TOTAL]
            store_row(left, edge, MARGIN + step - bottom, bottom, SOLO)
            if len(choices):
                choices[(row - first_row) // LANES, step] = bits(splits) | bits(of_x) << LANES


@kernel
def totals(
    x: Floats, ys: Floats, offsets: Ints, ties_to_x: Bools, inside: bool, spherical: bool
) -> Floats:
    """For x against each of some short curves, end to end: the total, and the length of both."""
    found, no_choices = np.empty((len(ties_to_x), 2)), np.empty((0, 0), np.int64)
    rows = max(len(x) - 1, 1)
    vertices, x_sizes = lay_out(x, bool(variable(0)), spherical)
    for k in range(len(found)):
        y, y_sizes = lay_out(ys[offsets[k] : offsets[k + 1]], bool(variable(1)), spherical)
        columns = max(offsets[k + 1] - offsets[k] - 1, 1)
        curves, edge = (
            Segments(vertices, x_sizes, y, y_sizes, rows, columns, spherical),
            first_edge(columns, inside),
        )
        sweep(curves, None, variable(0), rows, ties_to_x[k], edge, no_choices)
        found[k, 0], found[k, 1] = edge[TOTAL, MARGIN + last_column(edge, inside)], length(curves)
    return found


@kernel
def length(curves: Segments) -> float:
    total = 0.0
    for sizes in (curves.x_sizes, curves.y_sizes):
        for slot in range(sizes.shape[1]):
            total += sizes[LENGTH, slot]
    return total


@kernel
def last_column(edge: Floats, inside: bool) -> int:
    """Where the path ends, once the edge is the last row; the earliest of equals."""
    row, column, least = edge[TOTAL, MARGIN:-MARGIN], 0, math.inf
    if not inside:
        return len(row) - 1
    for total in row:
        least = min(least, total)
    while row[column] > least * (1 + TIE):
        column += 1
    return column


@kernel
def backtrack(choices: Ints, first_row: int, path: Ints, at: int) -> int:
    """Extend `path` backwards from `path[at]` until it leaves these rows; return its new start."""
    i, j = path[at, 0], path[at, 1]
    while i >= first_row:
        lane = i % LANES
        word = choices[(i - first_row) // LANES, j + lane] >> lane
        splits, of_x = word & 1, word >> LANES & 1
        i, j = i - 1 + (splits & of_x), j - 1 + (splits & ~of_x)
        at -= 1
        path[at, 0], path[at, 1] = i, j
    return at


@kernel
def replay(curves: Segments, path: Ints, states: Floats) -> None:
    """Put in `states[:, k]` the state of each cell of a path. Only the first lane is of use."""
    state = _uniform(0.0)
    for k in range(len(path)):
        i, j = path[k, 0], path[k, 1]
        geometry = _from_coordinates(curves, i, j, state, state)
        state, split_x, split_y = _candidates(curves, i, j, geometry, state[TOTAL], state, state)
        if k and i == path[k - 1, 0]:
            state = split_x
        elif k and j == path[k - 1, 1]:
            state = split_y
        store_row(state, states, k, 0, SOLO)
