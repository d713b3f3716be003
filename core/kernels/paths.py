"""The paths of one trajectory to several others, and sums along paths."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import FusedCosts
from warplens.kernels.jit import helper, kernel, variable
from warplens.kernels.lanes import LANES, greatest, least
from warplens.kernels.norms import between
from warplens.kernels.packing import new_group
from warplens.kernels.rules import Rule
from warplens.kernels.sweep import MARGIN, Grid, Trace, new_edge, sweep
from warplens.kernels.traces import TIED, retrace
from warplens.kernels.values import Stack
from warplens.kernels.wavefront import GROUP, INTERLEAVED, load
from warplens.kernels.windows import WindowRule, fill_ranges, new_ranges


@kernel
def closed_paths(
    rule: Rule, words: int, norm: int, window: WindowRule, x: Stack, ys: Stack, totals: Floats
) -> tuple[Ints, Ints]:
    """The paths from x to each of the ys: their cells, end to end, and their lengths.

    A cell's column counts all of `ys.points`. `totals` gets the paths' costs. If any path meets a
    tie, there are no lengths.
    """
    count = len(ys.offsets) - 1
    cells = np.empty((count * len(x.points) + ys.offsets[-1] - ys.offsets[0] + 1, 2), np.int64)
    lengths, at = np.empty(count, np.int64), len(cells) - 1
    for stop in range(count, 0, -GROUP):
        first = max(stop - GROUP, 0)
        group = Stack(ys.points, ys.times, ys.sides, ys.offsets[first : stop + 1])
        found = totals[first:stop], lengths[first:stop]
        at = _group_paths(rule, words, norm, window, x, group, found, cells, at)
        if at == TIED:
            return cells, lengths[:0]
    return cells[at + 1 :], lengths


@helper
def _group_paths(
    rule: Rule,
    words: int,
    norm: int,
    window: WindowRule,
    x: Stack,
    ys: Stack,
    found: tuple[Floats, Ints],
    cells: Ints,
    at: int,
) -> int:
    """The few ys share the lanes. Their cells end at `at`; return the place before the first."""
    totals, lengths = found
    pairs, count, n = variable(GROUP), len(ys.offsets) - 1, len(x.points)
    width = ys.offsets[-1] - ys.offsets[-2]
    ranges, sides = new_ranges(n, pairs), new_group(ys.sides.shape[1], n, width)
    for pair in range(pairs):
        first, after = ys.offsets[min(pair, count - 1)], ys.offsets[min(pair + 1, count)]
        fill_ranges(window, n, after - first, x.times, ys.times[first:after], ranges, pair, pairs)
    height = LANES // pairs
    origins, visited = np.empty(-(-n // height), np.int64), 0
    for row in range(0, n, height):
        start = int(least(load(ranges, row * pairs)))
        stop = int(greatest(load(ranges, ranges.shape[1] + row * pairs))) + min(height, n - row) - 1
        origins[row // height] = visited - start
        visited += stop - start

    costs, zero = FusedCosts(new_group(ys.points.shape[1], n, width), norm), variable(0)
    costs.select_group(ys.points, ys.offsets)
    sides.set_a(x.sides, zero, n)
    sides.set_b(ys.sides, ys.offsets)
    grid = Grid(ranges, sides, window.skips, costs.select(x.points, zero, n, (zero, width)))
    edge = new_edge(rule, sides, width, pairs)
    choices = np.empty(visited * words, np.int64)
    sweep(rule, costs, grid, zero, n, edge, INTERLEAVED, Trace(choices, x.times[:0], 0.0))

    for pair in range(count - 1, -1, -1):
        m, end = ys.offsets[pair + 1] - ys.offsets[pair], at
        totals[pair] = edge[0, (MARGIN + m - 1) * pairs + pair]
        cells[at, 0], cells[at, 1] = n - 1, m - 1
        if totals[pair] < np.inf:
            at = retrace(choices, words, origins, zero, cells, at, pair, INTERLEAVED)
        if at in (TIED, end):
            return TIED
        lengths[pair] = end - at  # The cell outside the table gives way to the next path's last.
        for cell in range(at + 1, end + 1):
            cells[cell, 1] += ys.offsets[pair]
    return at


@kernel
def weighted_means(rows: Floats, cells: Ints, weights: Floats, means: Floats) -> None:
    """means[i] becomes the mean of rows[j] over the cells (i, j). Without any, it stays."""
    sums, totals = np.zeros(means.shape), np.zeros(len(means))
    for cell in range(len(cells)):
        i, j, weight = np.uintp(cells[cell, 0]), np.uintp(cells[cell, 1]), weights[cell]
        totals[i] += weight
        for k in range(rows.shape[1]):
            sums[i, k] += weight * rows[j, k]
    for row in range(len(means)):
        for k in range(rows.shape[1] if totals[row] > 0 else 0):
            means[row, k] = sums[row, k] / totals[row]


@kernel
def costs_at(norm: int, x: Floats, y: Floats, cells: Ints) -> Floats:
    costs = np.empty(len(cells))
    for cell in range(len(cells)):
        costs[cell] = between(norm, x, cells[cell, 0], y, cells[cell, 1])
    return costs
