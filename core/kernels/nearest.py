"""Nearest states between two sets: of every state, or only of the one that is farthest from any."""

from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import helper, inline, kernel
from warplens.kernels.lanes import LANES, bits, least, where
from warplens.kernels.norms import EUCLIDEAN, SQUARED, add_gap, squared_gap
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


@kernel
def farthest_nearest(costs: Floats, offsets: Ints) -> Floats:
    """The Hausdorff distance of each block of columns, from `offsets[k]` to `offsets[k + 1]`."""
    values, of_columns = np.zeros(len(offsets) - 1), np.full(costs.shape[1], np.inf)
    for row in costs:
        for j in range(len(row)):
            of_columns[j] = min(of_columns[j], row[j])
        for k in range(len(values)):
            nearest = np.inf
            for j in range(offsets[k], offsets[k + 1]):
                nearest = min(nearest, row[np.uintp(j)])
            values[k] = max(values[k], nearest)
    for k in range(len(values)):
        for j in range(offsets[k], offsets[k + 1]):
            values[k] = max(values[k], of_columns[j])
    return values


@inline
def _gap(norm: int, x: Floats, i: int, y: Floats, j: int) -> float:
    """The norm without its root, which changes no order."""
    if norm == SQUARED or norm == EUCLIDEAN:  # noqa: SIM109
        return squared_gap(x, i, y, j)
    total = 0.0
    for k in range(x.shape[1]):
        total = add_gap(norm, total, x[i, k] - y[j, k])
    return total


@helper
def _in_groups(points: Floats) -> Floats:
    """(groups, dim, LANES), ready to load; none where a single state is work enough."""
    count, dim = points.shape
    groups = np.empty((-(-count // LANES) if dim <= _FEW_DIMENSIONS else 0, dim, LANES))
    for group in range(len(groups)):
        for lane in range(LANES):
            for k in range(dim):
                groups[group, k, lane] = points[min(group * LANES + lane, count - 1), k]
    return groups


@helper
def _nearest_among(
    norm: int, x: Floats, i: int, y: Floats, first: int, stop: int
) -> tuple[int, float]:
    nearest, lowest = first, np.inf
    for j in range(first, stop):
        cost = _gap(norm, x, i, y, j)
        if cost < lowest:
            nearest, lowest = j, cost
    return nearest, lowest


@inline
def _seek(
    norm: int, x: Floats, i: int, y: Floats, groups: Floats, start: int, enough: float
) -> tuple[int, float, int]:
    """Look outwards from y[start] for a state within `enough` of x[i], or else the nearest.

    Returns it (or, if it is within `enough`, one of its group), its cost, and the number of tries.
    """
    dim, size = x.shape[1], LANES if len(groups) else 1
    nearest, lowest, count = start, np.inf, len(groups) if len(groups) else len(y)
    start = start // LANES if len(groups) else start
    for tried in range(count):
        j = start + ((tried >> 1) ^ -(tried & 1))  # 0, −1, 1, −2, …
        j += count if j < 0 else -count if j >= count else 0
        if len(groups):
            costs = splat(0.0)
            for k in range(dim):
                costs = add_gap(norm, costs, x[i, k] - load(groups, (j * dim + k) * LANES))
            cost = least(costs)
        else:
            cost = _gap(norm, x, i, y, j)
        if cost <= enough:
            return j * size, cost, tried + 1
        if cost < lowest:
            nearest, lowest = j * size, cost

    nearest, lowest = _nearest_among(norm, x, i, y, nearest, min(nearest + size, len(y)))
    return nearest, lowest, count


@kernel
def seek_witness(
    norm: int, x: Floats, y: Floats, partners: Ints, witness: Ints, visited: int, budget: int
) -> tuple[int, int]:
    """Carry on the search for the Hausdorff pair until about `budget` tries have been made.

    A state with any partner within the distance so far cannot raise it (Taha and Hanbury, 2015).
    Both sets are visited from coarse to fine, so that the distance rises early, and each search
    starts from the partner of a state visited nearby. `partners` has a row for each set, whose
    length is a power of two. Returns how many of its columns are done, and the tries made.
    """
    size, spent = partners.shape[1], 0
    distance = _gap(norm, x, witness[0], y, witness[1]) if visited else -1.0
    x_groups, y_groups, level = _in_groups(x), _in_groups(y), 1
    while visited < size and spent < budget:
        while 2 * level <= visited:
            level *= 2
        stride = size // (2 * level) if visited else 0
        i = stride * (2 * (visited - level) + 1)
        if i < len(x):
            start = partners[0, i - stride]
            partners[0, i], cost, tried = _seek(norm, x, i, y, y_groups, start, distance)
            spent += tried
            if cost > distance:
                distance, witness[0], witness[1] = cost, i, partners[0, i]
        if i < len(y):
            start = partners[1, i - stride]
            partners[1, i], cost, tried = _seek(norm, y, i, x, x_groups, start, distance)
            spent += tried
            if cost > distance:
                distance, witness[0], witness[1] = cost, partners[1, i], i
        visited += 1
    return visited, spent
