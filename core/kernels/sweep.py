"""The one dynamic programme: an anti-diagonal sweep over strips of rows.

Cells on an anti-diagonal do not depend on each other, so a strip's anti-diagonal is one `Lanes`,
and the two before it stay in registers. Only the strip's bottom row goes to memory, in the `edge`
that the next strip starts from. One pair gives a tall strip; interleaved pairs share a flat one.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import Costs
from warplens.kernels.jit import borrowing_kernel, kernel
from warplens.kernels.lanes import LANES, greatest, least, where
from warplens.kernels.packing import Packed
from warplens.kernels.rules import Rule
from warplens.kernels.wavefront import (
    Slots,
    channel_count,
    first_channel,
    load,
    shift_down,
    splat,
    store_row,
    store_value,
    strip_rows,
)

MARGIN = LANES  # Column j of an edge lies at MARGIN + j.
BORDER = 2  # If B's sides have this third field, it is the row before the first.


class Grid(NamedTuple):
    """The shape of a table.

    Attributes:
        skips: Paths may leave the window by skipping states, so the strips reach one column
            further left, into column −1, and as far right as the next row.
        cost_shift: How far into the costs the table starts, if they hold several tables.
    """

    ranges: Floats
    sides: Packed
    skips: bool
    cost_shift: int


class Trace(NamedTuple):
    """What to record for each anti-diagonal, in the order of visits. Empty arrays take nothing.

    Attributes:
        choices: The rule's words.
        values: `LANES` totals, each less the share `discount` of its cell's own cost.
    """

    choices: Ints
    values: Floats
    discount: float


@kernel
def new_edge(rule: Rule, sides: Packed, columns: int, pairs: int) -> Floats:
    """The row before the first: free at the corner, and closed elsewhere unless B has a border."""
    edge = np.empty((channel_count(rule.blocked()), (columns + 2 * MARGIN) * pairs))
    for channel in range(len(edge)):
        for at in range(edge.shape[1]):
            edge[channel, at] = inf
        for pair in range(pairs):
            edge[channel, (MARGIN - 1) * pairs + pair] = 0.0
    for j in range(columns if sides.fields > BORDER else 0):
        for pair in range(pairs):
            at = (MARGIN + j) * pairs + pair
            edge[0, at] = sides.y[BORDER, (sides.last - j) * pairs + pair]
            for channel in range(1, channel_count(rule.algebra.blocked())):
                edge[channel, at] = 0.0
    return edge


@borrowing_kernel
def sweep(
    rule: Rule,
    costs: Costs,
    grid: Grid,
    first_row: int,
    stop_row: int,
    edge: Floats,
    slots: Slots,
    trace: Trace,
) -> None:
    """Turn `edge` from the row before `first_row` into the row before `stop_row`."""
    ranges, sides, skips, cost_shift = grid
    choices, values, discount = trace
    pairs = len(slots)
    height = LANES // pairs
    visited = 0
    for row in range(first_row, stop_row, height):
        bottom = min(height, stop_row - row) - 1
        opens, closes = load(ranges, row * pairs), load(ranges, ranges.shape[1] + row * pairs)
        start = int(least(opens)) - skips
        stop = int(greatest(load(ranges, ranges.shape[1] + (row + skips) * pairs))) + bottom
        opens, closes = opens + strip_rows(slots), closes + strip_rows(slots)
        all_open, first_closed = int(greatest(opens)), int(least(closes))

        a = sides.of_a(0, row, slots), sides.of_a(1, row, slots)
        left = rule.blocked()
        diagonal = shift_down(left, edge, (MARGIN + start - 1) * pairs, slots)
        for step in range(start, stop):
            cost = costs.along(row, cost_shift + step, slots)
            if step < all_open or step >= first_closed:
                now = splat(step)
                cost = where((opens <= now) & (now < closes), cost, inf)
            b = sides.of_b(0, step, slots), sides.of_b(1, step, slots)
            up = shift_down(left, edge, (MARGIN + step) * pairs, slots)
            left, words = rule.cell(cost, a, b, diagonal, up, left)
            diagonal = up

            if bottom == height - 1:
                store_row(left, edge, (MARGIN + step - bottom) * pairs, height - 1, slots)
            else:
                store_row(left, edge, (MARGIN + step - bottom) * pairs, bottom, slots)
            if len(choices):
                for word in range(len(words)):
                    choices[np.uintp(visited * len(words) + word)] = words[word]
            if len(values):
                store_value(values, visited * LANES, first_channel(left) - discount * cost)
            visited += 1

        if row == 0 and sides.fields > BORDER:  # What is left of the border is for this row only.
            for at in range((MARGIN + stop - bottom) * pairs, edge.shape[1]):
                edge[0, at] = inf
