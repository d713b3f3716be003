"""Lower bounds from the bounding boxes of frames, for `LANES` candidates at once.

A trajectory's first and last state are boxes of their own. The states between them are cut into
frames, and a frame's box also holds the state before and after it if that is an end.

Any path has at least as many cells in a frame's rows as the frame has states, and likewise in
columns. So it costs at least the cheapest path through the table of the boxes' distances, each
weighed by the smaller of its two frames (Sakurai, Yoshikawa and Faloutsos, 2005).
"""

import math
from math import inf
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import helper, inline, kernel, variable
from warplens.kernels.lanes import LANES, Lanes, where
from warplens.kernels.norms import EUCLIDEAN, add_gap
from warplens.kernels.wavefront import load, splat, store_value
from warplens.kernels.windows import EVERYTHING, WindowRule, fill_ranges, new_ranges

SUMMED, WORST, UNMATCHED = range(3)
ENDS, PATH, ROWS, COLUMNS = 1, 2, 4, 8
_END_BOXES = 2


class Boxes(NamedTuple):
    """Trajectory k has the rows `offsets[k]:offsets[k + 1]`: first state, last state, frames.

    A row is the least coordinates, the greatest ones, and the number of states between the ends.
    `steps` are the trajectories' offsets in `times`, which is empty unless a window reads it.
    """

    rows: Floats
    offsets: Ints
    steps: Ints
    times: Floats
    frame: int


class Comparison(NamedTuple):
    """Under `UNMATCHED`, a box's distance counts as 1 above `epsilon`, and else as 0.

    `parts` has a bit for each of these that holds for the measure: what the ends cost, and what
    the rest costs by the coarse path, by rows and by columns.
    """

    kind: int
    parts: int
    norm: int
    epsilon: float
    window: WindowRule


class _Room(NamedTuple):
    """For one group of picks, each array with the lanes last."""

    packed: Floats  # (box, field)
    sizes: Floats  # How many boxes, and then how many states.
    table: Floats
    nearest: Floats
    reach: Floats


@kernel
def box_frames(points: Floats, steps: Ints, sizes: Ints, margin: float) -> tuple[Floats, Ints]:
    """`sizes` are of each one's frames, and the last takes the rest. Boxes grow by `margin`."""
    dim, offsets = points.shape[1], np.zeros(len(steps), np.int64)
    for k in range(len(steps) - 1):
        frames = max((steps[k + 1] - steps[k] - 2) // sizes[k], 1)
        offsets[k + 1] = offsets[k] + _END_BOXES + frames
    rows = np.empty((offsets[-1], 2 * dim + 1))
    for k in range(len(steps) - 1):
        n, frames = steps[k + 1] - steps[k], offsets[k + 1] - offsets[k] - _END_BOXES
        for box in range(frames + _END_BOXES):
            start, stop = _span(box - _END_BOXES, frames, sizes[k], n)
            if box < _END_BOXES:
                start, stop = box * (n - 1), box * (n - 1) + 1
            row = offsets[k] + box
            for axis in range(dim):
                low, high = inf, -inf
                for i in range(steps[k] + start, steps[k] + stop):
                    low, high = min(low, points[i, axis]), max(high, points[i, axis])
                rows[row, axis], rows[row, dim + axis] = low - margin, high + margin
            rows[row, -1] = max(min(stop, n - 1) - max(start, 1), 0)
    return rows, offsets


@inline
def _span(number: int, frames: int, frame: int, n: int) -> tuple[int, int]:
    start = 1 + number * frame if number > 0 else 0
    return start, 1 + (number + 1) * frame if number < frames - 1 else n


@kernel
def box_bounds(
    how: Comparison, queries: Boxes, boxes: Boxes, starts: Ints, picks: Ints, are_shared: bool
) -> Floats:
    """The least total of query q with each of `picks[starts[q] : starts[q + 1]]`.

    Under `WORST` that is a maximum, and under `UNMATCHED` the most states that can match. Picks of
    like length should come together. If all queries share theirs, they are read only once.
    """
    most, count = 0, len(starts) - 1
    for pick in picks[: starts[1] if are_shared else starts[-1]]:
        most = max(most, boxes.offsets[pick + 1] - boxes.offsets[pick])
    room = _Room(
        np.empty(most * boxes.rows.shape[1] * LANES),
        np.empty(2 * LANES),
        np.empty(most * LANES),
        np.empty(most * LANES),
        np.empty((2, len(queries.rows) * LANES)),
    )
    out, spare = np.empty(starts[-1]), np.empty(LANES)
    for owner in range(1 if are_shared else count):
        for first in range(starts[owner], starts[owner + 1], LANES):
            group = picks[first : min(first + LANES, starts[owner + 1])]
            width = _gather(boxes, group, room)
            for query in range(owner, count if are_shared else owner + 1):
                if how.window.kind != EVERYTHING:
                    _fill_reach(how.window, queries, query, boxes, group, room.reach)
                _bound_group(how, queries, query, width, room, spare)
                at = starts[query] + first - starts[owner]
                for lane in range(len(group)):
                    out[np.uintp(at + lane)] = spare[lane]
    return out


@inline
def _bound_group(
    how: Comparison, queries: Boxes, query: int, width: int, room: _Room, out: Floats
) -> None:
    x, fields, top = queries.rows, queries.rows.shape[1], queries.offsets[query]
    packed, sizes, table, nearest, reach = room
    for j in range(_END_BOXES, width):
        store_value(table, j * LANES, splat(inf))
        store_value(nearest, j * LANES, splat(inf))

    rows = splat(0.0)
    for i in range(top + _END_BOXES, queries.offsets[query + 1]):
        left, closest, size = splat(inf), splat(inf), x[i, -1]
        diagonal = splat(0.0 if i == top + _END_BOXES else inf)
        for j in range(_END_BOXES, width):
            cost = _box_cost(how, x, i, packed, j)
            if how.window.kind != EVERYTHING:
                now, closes = splat(j), load(reach, reach.shape[1] + i * LANES)
                inside = (load(reach, i * LANES) <= now) & (now <= closes)
                cost = where(inside, cost, 1.0 if how.kind == UNMATCHED else 1e290)
            closest = min(closest, cost)
            store_value(nearest, j * LANES, min(load(nearest, j * LANES), cost))
            weight = min(load(packed, ((j + 1) * fields - 1) * LANES), size)
            up = load(table, j * LANES)
            left = _add(how, min(min(diagonal, up), left), cost, weight)
            store_value(table, j * LANES, left)
            diagonal = up
        rows = _add(how, rows, closest, splat(size))

    columns = path = splat(0.0)
    for j in range(_END_BOXES, width):
        weight = load(packed, ((j + 1) * fields - 1) * LANES)
        columns = _add(how, columns, load(nearest, j * LANES), weight)
        path = where(splat(j) < load(sizes, 0), load(table, j * LANES), path)
    n = queries.steps[query + 1] - queries.steps[query]
    if how.kind == UNMATCHED:
        store_value(out, 0, min(n - rows, load(sizes, LANES) - columns))
        return
    ends = rest = splat(0.0)
    if how.parts & ENDS:
        start = _box_cost(how, x, top, packed, variable(0))
        end = _box_cost(how, x, top + 1, packed, variable(1))
        ends = _add(how, start, end, splat(min(n - 1, 1)))  # One state against one is one cell.
    for part, total in ((PATH, path), (ROWS, rows), (COLUMNS, columns)):
        if how.parts & part:
            rest = max(rest, total)
    store_value(out, 0, _add(how, ends, rest, splat(1.0)))


@inline
def _add(how: Comparison, total: Lanes, cost: Lanes, weight: Lanes) -> Lanes:
    if how.kind == WORST:
        return max(total, cost * min(weight, 1.0))
    return total + cost * weight


@inline
def _box_cost(how: Comparison, x: Floats, i: int, packed: Floats, j: int) -> Lanes:
    fields, total = x.shape[1], splat(0.0)
    dim = fields // 2
    for axis in range(dim):
        below = load(packed, (j * fields + axis) * LANES) - x[i, dim + axis]
        above = x[i, axis] - load(packed, (j * fields + dim + axis) * LANES)
        total = add_gap(how.norm, total, max(max(below, above), 0.0))
    if how.norm == EUCLIDEAN:
        total = math.sqrt(total)
    return where(total <= how.epsilon, 0.0, splat(1.0)) if how.kind == UNMATCHED else total


@helper
def _gather(boxes: Boxes, group: Ints, room: _Room) -> int:
    """Gives the most boxes of any. A short lane repeats its last box, with no states in it."""
    packed, fields, width = room.packed, boxes.rows.shape[1], 0
    for lane in range(LANES):
        pick = group[min(lane, len(group) - 1)]
        width = max(width, boxes.offsets[pick + 1] - boxes.offsets[pick])
    for lane in range(LANES):
        pick = group[min(lane, len(group) - 1)]
        start, count = boxes.offsets[pick], boxes.offsets[pick + 1] - boxes.offsets[pick]
        room.sizes[lane], room.sizes[LANES + lane] = (
            count,
            boxes.steps[pick + 1] - boxes.steps[pick],
        )
        for j in range(width):
            row = np.uintp(start + min(j, count - 1))
            for field in range(fields):
                at = np.uintp((j * fields + field) * LANES + lane)
                packed[at] = boxes.rows[row, np.uintp(field)]
            if j >= count:
                packed[((j + 1) * fields - 1) * LANES + lane] = 0.0
    return width


@helper
def _fill_reach(
    window: WindowRule, queries: Boxes, query: int, boxes: Boxes, group: Ints, reach: Floats
) -> None:
    """The first and last box of each pick that the window lets each of the query's boxes meet."""
    top, n = queries.offsets[query] + _END_BOXES, queries.steps[query + 1] - queries.steps[query]
    frames, t = queries.offsets[query + 1] - top, queries.times[queries.steps[query] :][:n]
    ranges, m = new_ranges(n, variable(1)), 0
    for lane in range(LANES):
        pick = group[min(lane, len(group) - 1)]
        first, after = boxes.steps[pick], boxes.steps[pick + 1]
        if after - first != m or len(boxes.times):
            m, s = after - first, boxes.times[first:after]
            fill_ranges(window, n, m, t, s, ranges, variable(0), variable(1))
        last = boxes.offsets[pick + 1] - boxes.offsets[pick] - 1
        for number in range(frames):
            start, stop = _span(number, frames, queries.frame, n)
            at = (top + number) * LANES + lane
            opens, closes = int(ranges[0, start]), int(ranges[1, stop - 1])
            reach[0, at] = min(_END_BOXES + max(opens - 1, 0) // boxes.frame, last)
            reach[1, at] = _END_BOXES + max(closes - 2, 0) // boxes.frame
