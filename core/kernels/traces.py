"""Reading what the sweep recorded. Strip k would record its step 0 at `origins[k]`."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import inline, kernel, variable
from warplens.kernels.lanes import LANES
from warplens.kernels.wavefront import SOLO, Slots

TIED = -1
_LEFT, _DIAGONAL, _UP, _TIE = range(4)


@kernel
def backtrack(choices: Ints, words: int, origins: Ints, first_row: int, path: Ints, at: int) -> int:
    """Extend `path` backwards from `path[at]` until it leaves these rows, or the table.

    Return its new start, or `TIED`. With two words a cell, a straight run ends in a diagonal step.
    """
    return retrace(choices, words, origins, first_row, path, at, variable(0), SOLO)


@inline
def retrace(
    choices: Ints,
    words: int,
    origins: Ints,
    first_row: int,
    path: Ints,
    at: int,
    pair: int,
    slots: Slots,
) -> int:
    """`backtrack` for one of the pairs that shared the lanes."""
    height = LANES // len(slots)
    i, j = path[at, 0], path[at, 1]
    while i >= first_row and j >= 0:
        lane = i % height * len(slots) + pair
        visit = (origins[i // height] + j + i % height) * words
        move, run = _decode(choices[visit], lane), 1
        longer = _decode(choices[visit + 1], lane) if words == 2 else _DIAGONAL
        if longer != _DIAGONAL:
            move, run = longer, 2
        if move == _TIE:
            return TIED
        for step in range(run + 1 if words == 2 and move != _DIAGONAL else 1):
            if step == run:
                move = _DIAGONAL
            i, j, at = i - (move != _LEFT), j - (move != _UP), at - 1
            path[at, 0], path[at, 1] = i, j
    return at


@inline
def _decode(word: int, lane: int) -> int:
    return word >> lane & 1 | (word >> lane + LANES & 1) << 1


@kernel
def add_unskewed(
    values: Floats,
    origins: Ints,
    opens: Ints,
    closes: Ints,
    first_row: int,
    stop_row: int,
    out: Floats,
    at: int,
    direction: int,
) -> int:
    """Add these rows' admissible cells to `out`, from `at` in that direction; return where next."""
    for i in range(first_row, stop_row):
        lane = i % LANES
        source = (origins[i // LANES] + lane + opens[i]) * LANES + lane
        for j in range(closes[i] - opens[i]):
            out[np.uintp(at)] += values[np.uintp(source + j * LANES)]
            at += direction
    return at
