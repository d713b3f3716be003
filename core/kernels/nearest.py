"""Nearest states between two sets: of every state, or only of the one that is farthest from any."""

from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import inline, kernel, summing
from warplens.kernels.lanes import LANES, bits, least, where
from warplens.kernels.norms import EUCLIDEAN, SQUARED, add_gap
from warplens.kernels.wavefront import SOLO, load, splat, store_value, strip_rows

TIE = 1e-11  # Costs this close, relatively, count as equal: BLAS rounds equal ones differently.
_FEW_DIMENSIONS = 8


@kernel
def keep_nearest(
    tile: Any, first_row: int, stop_row: int, of_x: Ints, of_y: Floats, bars: Floats
) -> None:
    """Take in the costs of some rows of x against all of y. Rows come in order, so ties go low.

    `of_x` and `of_y` get the index of each state's nearest, and `bars` the cost that would beat
    that of each y. The last two have `LANES` spare entries.
    """
    width = len(bars) - LANES
    for i in range(first_row, stop_row):
        at, lowest = (i - first_row) * width, splat(np.inf)
        for j in range(0, width, LANES):
            costs = where(strip_rows(SOLO) < width - j, load(tile, at + j), np.inf)
            lowest, nearer = min(lowest, costs), costs < load(bars, j)
            if bits(nearer):
                store_value(bars, j, where(nearer, costs - TIE * abs(costs), load(bars, j)))
                store_value(of_y, j, where(nearer, i, load(of_y, j)))

        bar, j = least(lowest) + TIE * abs(least(lowest)), 0
        while j + LANES < width and not bits(load(tile, at + j) <= bar):
            j += LANES
        while j + 1 < width and tile[at + j] > bar:
            j += 1
        of_x[i] = j


@summing
def _squared_gap(x: Floats, i: int, y: Floats, j: int) -> float:
    total = 0.0
    for k in range(x.shape[1]):
        gap = x[i, k] - y[j, k]
        total += gap * gap
    return total


@inline
def _gap(norm: int, x: Floats, i: int, y: Floats, j: int) -> float:
    """The norm without its root, which changes no order."""
    if x.shape[1] > _FEW_DIMENSIONS and (norm == SQUARED or norm == EUCLIDEAN):  # noqa: SIM109
        return _squared_gap(x, i, y, j)
    p, q, total = np.uintp(i), np.uintp(j), 0.0
    if x.shape[1] == 2:  # The commonest case, in which a loop costs more than its body.
        return float(add_gap(norm, add_gap(norm, total, x[p, 0] - y[q, 0]), x[p, 1] - y[q, 1]))
    for k in range(x.shape[1]):
        total = add_gap(norm, total, x[p, k] - y[q, k])
    return total


@inline
def _seek(
    norm: int, x: Floats, i: int, y: Floats, start: int, enough: float
) -> tuple[int, float, int]:
    """Look outwards from y[start] for a state within `enough` of x[i], or else the nearest.

    Returns it, its cost, and the number of states tried.
    """
    nearest, lowest, count = start, np.inf, len(y)
    for tried in range(count):
        j = start + ((tried >> 1) ^ -(tried & 1))  # 0, −1, 1, −2, …
        j += count if j < 0 else -count if j >= count else 0
        cost = _gap(norm, x, i, y, j)
        if cost < lowest:
            nearest, lowest = j, cost
            if cost <= enough:
                break
    return nearest, lowest, tried + 1


@kernel
def seek_witness(
    norm: int, x: Floats, y: Floats, partners: Ints, witness: Ints, visited: int, budget: int
) -> tuple[int, int]:
    """Carry on the search for the Hausdorff pair until about `budget` costs have been spent.

    A state with any partner within the distance so far cannot raise it (Taha and Hanbury, 2015).
    Both sets are visited from coarse to fine, so that the distance rises early, and each search
    starts from the partner of a state visited nearby. `partners` has a row for each set, whose
    length is a power of two. Returns how many of its columns are done, and the costs spent.
    """
    size, spent = partners.shape[1], 0
    distance = _gap(norm, x, witness[0], y, witness[1]) if visited else -1.0
    level = 1
    while visited < size and spent < budget:
        while 2 * level <= visited:
            level *= 2
        stride = size // (2 * level) if visited else 0
        i = stride * (2 * (visited - level) + 1)
        if i < len(x):
            partners[0, i], cost, tried = _seek(norm, x, i, y, partners[0, i - stride], distance)
            spent += tried
            if cost > distance:
                distance, witness[0], witness[1] = cost, i, partners[0, i]
        if i < len(y):
            partners[1, i], cost, tried = _seek(norm, y, i, x, partners[1, i - stride], distance)
            spent += tried
            if cost > distance:
                distance, witness[0], witness[1] = cost, partners[1, i], i
        visited += 1
    return visited, spent
