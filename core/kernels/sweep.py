"""The one dynamic programme: an anti-diagonal sweep over strips of rows.

Cells on an anti-diagonal do not depend on each other, so a strip's anti-diagonal is one `Lanes`,
and the two before it stay in registers. Only the strip's bottom row goes to memory, in the `edge`
that the next strip starts from. One pair gives a tall strip; interleaved pairs share a flat one.
"""

from math import inf

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import Costs
from warplens.kernels.jit import kernel
from warplens.kernels.lanes import LANES, greatest, least, where
from warplens.kernels.rules import Rule
from warplens.kernels.wavefront import (
    Slots,
    load,
    shift_down,
    splat,
    store_row,
    store_value,
    strip_rows,
)

MARGIN = LANES  # Column j of an edge lies at MARGIN + j.
TIED = -1


@kernel
def new_edge(channels: int, columns: int, pairs: int) -> Floats:
    edge = np.empty((channels, (columns + 2 * MARGIN) * pairs))
    reset_edge(edge, pairs)
    return edge


@kernel
def reset_edge(edge: Floats, pairs: int) -> None:
    """Make it the row before the first: free at the corner, and closed everywhere else."""
    for channel in range(len(edge)):
        for at in range(edge.shape[1]):
            edge[channel, at] = inf
        for pair in range(pairs):
            edge[channel, (MARGIN - 1) * pairs + pair] = 0.0


@kernel
def sweep(
    rule: Rule,
    costs: Costs,
    ranges: Floats,
    first_row: int,
    stop_row: int,
    edge: Floats,
    slots: Slots,
    steps: Ints,
    values: Floats,
) -> None:
    """Turn `edge` from the row before `first_row` into the row before `stop_row`.

    Unless they are empty, `steps` takes one word and `values` takes `LANES` floats for each
    anti-diagonal, in the order in which they are visited.
    """
    pairs = len(slots)
    height = LANES // pairs
    visited = 0
    for row in range(first_row, stop_row, height):
        bottom = min(height, stop_row - row) - 1
        opens, closes = load(ranges, row * pairs), load(ranges, ranges.shape[1] + row * pairs)
        start, stop = int(least(opens)), int(greatest(closes)) + bottom
        opens, closes = opens + strip_rows(slots), closes + strip_rows(slots)
        all_open, first_closed = int(greatest(opens)), int(least(closes))

        left = rule.blocked()
        diagonal = shift_down(left, edge, (MARGIN + start - 1) * pairs, slots)
        for step in range(start, stop):
            cost = costs.along(row, step, slots)
            if step < all_open or step >= first_closed:
                now = splat(step)
                cost = where((opens <= now) & (now < closes), cost, inf)
            up = shift_down(left, edge, (MARGIN + step) * pairs, slots)
            left, choice = rule.cell(cost, diagonal, up, left)
            diagonal = up

            if bottom == height - 1:
                store_row(left, edge, (MARGIN + step - bottom) * pairs, height - 1, slots)
            else:
                store_row(left, edge, (MARGIN + step - bottom) * pairs, bottom, slots)
            if len(steps):
                steps[np.uintp(visited)] = choice
            if len(values):
                store_value(values, visited * LANES, left)
            visited += 1


@kernel
def backtrack(steps: Ints, origins: Ints, first_row: int, path: Ints, at: int) -> int:
    """Extend `path` backwards from `path[at]` until it leaves these rows; return its new start.

    Strip k would record its step 0 at `steps[origins[k]]`. An unbroken tie gives `TIED`.
    """
    i, j = path[at, 0], path[at, 1]
    while i >= first_row and i + j > 0:
        lane = i % LANES
        word = steps[origins[i // LANES] + j + lane] >> lane
        diagonal, up = word & 1, word >> LANES & 1
        if diagonal & up:
            return TIED
        i, j = i - (diagonal | up), j - 1 + up
        at -= 1
        path[at, 0], path[at, 1] = i, j
    return at
