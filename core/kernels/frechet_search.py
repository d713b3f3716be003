"""The search for the continuous Fréchet distance. Python drives it on long curves, which must be
interrupted now and then, and a kernel drives the same code on short ones."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.frechet_geometry import TILE, Curves, prepare
from warplens.kernels.frechet_sweep import FIELDS, MONOTONE, RELAXED, SCRATCH_SHAPE, Notes, sweep
from warplens.kernels.jit import kernel, variable
from warplens.kernels.lanes import LANES

TOLERANCE = 1e-11  # Relative, on squared leashes.
SAFE_SQUARES = 1e-30, 1e30  # Curves of any other size must be scaled.

Sweep = Callable[[Any, int, float, float], float]  # Takes a diagram, a mode, a level and a cap.


def squared_distance(
    across: Sweep, diagram: Any, longest: float, lower: float, upper: float
) -> float:
    """From the three numbers of `prepare`, it climbs through critical values from below.

    Letting paths go back within a segment gives the first in one quick sweep (the vertex–edge
    distance of Har-Peled, Raichel and Robson 2025). Each exact sweep then confirms the bound or
    raises it; one or two usually suffice.
    """
    if lower < upper:
        lower = min(across(diagram, RELAXED, lower, upper), upper)
        # Waiting instead of going back lengthens the leash by one segment at most.
        upper = min(upper, (math.sqrt(lower) + math.sqrt(longest)) ** 2)

    probes = 0
    while upper > lower * (1 + 2 * TOLERANCE) + 1e-300:
        probes += 1
        # Halving the bracket now and then bounds the number of sweeps on any input.
        level = lower * (1 + TOLERANCE) if probes % 4 else (lower + upper) / 2
        cap = level if probes == 2 else upper  # Cheaper, when success is all but certain.
        needed = across(diagram, MONOTONE, level, cap)
        if needed <= level:
            upper = level
        else:
            lower = min(needed, cap)
    return lower


# Pasted into their caller: as helpers, each would have the whole sweep optimised once more.
_pasted: Any = numba.njit(inline="always")
_search = _pasted(squared_distance)


def _sweep_whole(diagram: Any, mode: int, level: float, cap: float) -> float:
    curves, front, scratch, notes = diagram
    box = variable(0), curves.n - 1, curves.n, len(curves.points) - 1
    return sweep(curves, front, scratch, box, variable(mode), level, cap, notes)


_across = _pasted(_sweep_whole)


@kernel
def new_curves(x: Floats, y: Floats) -> Curves:
    """Ready for `prepare`. A single point is given a segment."""
    n, m, dim = max(len(x), 2), max(len(y), 2), x.shape[1]
    points = np.empty((n + m, dim))
    for at in range(n + m):
        for k in range(dim):
            points[at, k] = x[min(at, len(x) - 1), k] if at < n else y[min(at - n, len(y) - 1), k]
    tiles = np.empty(((m - 2) // TILE + 1, dim, LANES))
    return Curves(points, n, tiles, np.zeros((3, n + m + LANES)))


@kernel
def short_distances(x: Floats, ys: Floats, offsets: Ints) -> Floats:
    """From x to each of some curves, end to end; NaN where they would have to be scaled."""
    distances, scratch = np.full(len(offsets) - 1, np.nan), np.empty(SCRATCH_SHAPE)
    no_notes = Notes(offsets[:0], scratch[:0])
    for k in range(len(distances)):
        curves = new_curves(x, ys[offsets[k] : offsets[k + 1]])
        longest, ends, greedy = prepare(curves)
        if SAFE_SQUARES[0] < longest + greedy < SAFE_SQUARES[1]:
            front = np.empty((FIELDS, len(curves.points)))
            diagram = curves, front, scratch, no_notes
            distances[k] = math.sqrt(_search(_across, diagram, longest, ends, greedy))
    return distances
