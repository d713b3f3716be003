"""Closing a bracket on the continuous Fréchet distance, with as few sweeps as possible."""

import math

from warplens.arrays import Floats
from warplens.kernels.frechet_geometry import TILE, Curves, gap_between
from warplens.kernels.frechet_sweep import VALUE, Notes, start, sweep
from warplens.kernels.jit import inline, kernel

TOLERANCE = 1e-11

# The search keeps its state in an array, so that it can pause and resume.
LOWER, UPPER, GUESS, PROBES, NEXT_ROW = range(5)
STATE_SIZE = 5


@inline
def _greedy_leash(curves: Curves) -> float:
    """The leash of a walk over the vertices that always takes the shortest next step."""
    points, n = curves.points, curves.n
    i, j, last = 0, n, len(points) - 1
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


@inline
def _next_probe(state: Floats) -> float:
    """Just above the guess, then just below it; the bracket's middle if guessing does not pay."""
    above, below = state[GUESS] * (1 + TOLERANCE), state[GUESS] * (1 - TOLERANCE)
    if state[PROBES] % 6 < 5:
        if state[LOWER] <= above < state[UPPER]:
            return float(above)
        if state[LOWER] < below < state[UPPER]:
            return float(below)
    return float(state[LOWER] + state[UPPER]) / 2


@kernel
def narrow(
    curves: Curves, front: Floats, scratch: Floats, notes: Notes, state: Floats, cells: int
) -> float:
    """Return the squared distance, or −1 to be called again after sweeping about `cells` cells.

    `state` starts as zeros. Each sweep decides one level exactly and, if it is too low, guesses
    the critical value at which a path appears. A good guess is confirmed by two more sweeps.
    """
    points, n = curves.points, curves.n
    last = len(points) - 1
    if state[UPPER] == 0:
        state[LOWER] = max(gap_between(points, 0, n), gap_between(points, n - 1, last))
        state[UPPER] = _greedy_leash(curves)
        state[GUESS] = state[LOWER]
    while state[UPPER] > state[LOWER] * (1 + 3 * TOLERANCE) + 1e-300:
        level, top = _next_probe(state), int(state[NEXT_ROW])
        if cells <= 0:
            return -1.0
        if top == 0:
            start(curves, front, level)
        bottom = min(top + TILE * (1 + cells // (TILE * (last - n))), n - 1)
        sweep(curves, front, (top, bottom, n, last), level, state[UPPER], scratch, notes)
        cells -= (bottom - top) * (last - n)
        state[NEXT_ROW] = bottom if bottom < n - 1 else 0
        if bottom == n - 1:
            state[PROBES] += 1
            needed = min(front[n - 2, VALUE], front[last - 1, VALUE])
            if needed <= level:
                state[UPPER] = level
            else:
                state[LOWER], state[GUESS] = level, min(needed, state[UPPER])
    return float(state[GUESS] if state[LOWER] <= state[GUESS] <= state[UPPER] else state[UPPER])
