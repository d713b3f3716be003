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
ENDS, PATH, ROWS, COLUMNS = range(4)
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
    """Under `UNMATCHED`, a box's distance counts as 1 above `epsilon`, and else as 0."""

    kind: int
    norm: int
    epsilon: float
    window: WindowRule


@kernel
def box_frames(points: Floats, steps: Ints, frame: int, margin: float) -> tuple[Floats, Ints]:
    """The last frame takes the remainder. Each box is wider by `margin` on all sides."""
    dim, offsets = points.shape[1], np.zeros(len(steps), np.int64)
    for k in range(len(steps) - 1):
        offsets[k + 1] = offsets[k] + _END_BOXES + max((steps[k + 1] - steps[k] - 2) // frame, 1)
    rows = np.empty((offsets[-1], 2 * dim + 1))
    for k in range(len(steps) - 1):
        n, frames = steps[k + 1] - steps[k], offsets[k + 1] - offsets[k] - _END_BOXES
        for box in range(frames + _END_BOXES):
            start, stop = _span(box - _END_BOXES, frames, frame, n)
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
def box_bounds(how: Comparison, query: Boxes, boxes: Boxes, picks: Ints) -> Floats:
    """For each pick, what its ends cost, and the rest by the coarse path, by rows and by columns.

    Picks of like length should come together. Under `WORST` the parts are maxima, else sums.
    """
    most = 0
    for pick in picks:
        most = max(most, boxes.offsets[pick + 1] - boxes.offsets[pick])
    x, fields = query.rows, query.rows.shape[1]
    packed, counts = np.empty(most * fields * LANES), np.zeros(LANES, np.int64)
    table, nearest = np.empty(most * LANES), np.empty(most * LANES)
    reach = np.empty((2, len(x) * LANES))
    out = np.empty((4, len(picks) + LANES))
    windowed = how.window.kind != EVERYTHING

    for first in range(0, len(picks), LANES):
        group = picks[first : first + LANES]
        width = _gather(boxes, group, packed, counts)
        if windowed:
            _fill_reach(how.window, query, boxes, group, reach)
        for at in range(width * LANES):
            table[at] = nearest[at] = inf

        rows = splat(0.0)
        for i in range(_END_BOXES, len(x)):
            left, closest, size = splat(inf), splat(inf), x[i, -1]
            diagonal = splat(0.0 if i == _END_BOXES else inf)
            for j in range(_END_BOXES, width):
                cost = _box_cost(how, x, i, packed, j)
                if windowed:
                    now = splat(j)
                    inside = (load(reach[0], i * LANES) <= now) & (now <= load(reach[1], i * LANES))
                    cost = where(inside, cost, 1.0 if how.kind == UNMATCHED else 1e290)
                closest = min(closest, cost)
                store_value(nearest, j * LANES, min(load(nearest, j * LANES), cost))
                weight = min(load(packed, ((j + 1) * fields - 1) * LANES), size)
                up = load(table, j * LANES)
                left = _add(how, min(min(diagonal, up), left), cost, weight)
                store_value(table, j * LANES, left)
                diagonal = up
            rows = _add(how, rows, closest, splat(size))

        columns = splat(0.0)
        for j in range(_END_BOXES, width):
            weight = load(packed, ((j + 1) * fields - 1) * LANES)
            columns = _add(how, columns, load(nearest, j * LANES), weight)
        start = _box_cost(how, x, variable(0), packed, variable(0))
        end = _box_cost(how, x, variable(1), packed, variable(1))
        # One state against one is a single cell.
        store_value(out[ENDS], first, _add(how, start, end, splat(min(query.steps[1] - 1, 1))))
        store_value(out[ROWS], first, rows)
        store_value(out[COLUMNS], first, columns)
        for lane in range(len(group)):
            out[PATH, first + lane] = table[(counts[lane] - 1) * LANES + lane]
    return out[:, : len(picks)]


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
def _gather(boxes: Boxes, group: Ints, packed: Floats, counts: Ints) -> int:
    """As (box, field, lane). A short lane repeats its last box, with no states in it."""
    fields, width = boxes.rows.shape[1], 0
    for lane in range(LANES):
        pick = group[min(lane, len(group) - 1)]
        counts[lane] = boxes.offsets[pick + 1] - boxes.offsets[pick]
        width = max(width, counts[lane])
    for lane in range(LANES):
        start = boxes.offsets[group[min(lane, len(group) - 1)]]
        for j in range(width):
            row = np.uintp(start + min(j, counts[lane] - 1))
            for field in range(fields):
                at = np.uintp((j * fields + field) * LANES + lane)
                packed[at] = boxes.rows[row, np.uintp(field)]
            if j >= counts[lane]:
                packed[((j + 1) * fields - 1) * LANES + lane] = 0.0
    return width


@helper
def _fill_reach(window: WindowRule, query: Boxes, boxes: Boxes, group: Ints, reach: Floats) -> None:
    """The first and last box of each pick that the window lets each of the query's boxes meet."""
    n, frames = query.steps[1], len(query.rows) - _END_BOXES
    ranges, m = new_ranges(n, variable(1)), 0
    for lane in range(LANES):
        pick = group[min(lane, len(group) - 1)]
        first, after = boxes.steps[pick], boxes.steps[pick + 1]
        if after - first != m or len(boxes.times):
            m, s = after - first, boxes.times[first:after]
            fill_ranges(window, n, m, query.times, s, ranges, variable(0), variable(1))
        last = boxes.offsets[pick + 1] - boxes.offsets[pick] - 1
        for number in range(frames):
            start, stop = _span(number, frames, query.frame, n)
            at = (_END_BOXES + number) * LANES + lane
            opens, closes = int(ranges[0, start]), int(ranges[1, stop - 1])
            reach[0, at] = min(_END_BOXES + max(opens - 1, 0) // boxes.frame, last)
            reach[1, at] = _END_BOXES + max(closes - 2, 0) // boxes.frame
