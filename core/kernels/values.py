"""Whole jobs in one call, for inputs so small that Python's overhead would show."""

from math import inf
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import Costs, FusedCosts
from warplens.kernels.jit import helper, kernel, variable
from warplens.kernels.packing import pack_group, pack_pair
from warplens.kernels.rules import Rule
from warplens.kernels.sweep import MARGIN, Grid, Trace, new_edge, sweep
from warplens.kernels.wavefront import INTERLEAVED, SOLO
from warplens.kernels.windows import WindowRule, fill_ranges, new_ranges, pair_ranges

_ROWS_BETWEEN_CHECKS = 8


class Stack(NamedTuple):
    """Trajectories end to end, the longest last: number k spans `offsets[k]:offsets[k + 1]`."""

    points: Floats
    times: Floats
    sides: Floats
    offsets: Ints


@kernel
def pair_corner(
    rule: Rule,
    norm: int,
    window: WindowRule,
    x: Floats,
    y: Floats,
    t: Floats,
    s: Floats,
    x_sides: Floats,
    y_sides: Floats,
) -> tuple[float, float]:
    """The first two channels of the table's last cell."""
    n, m = len(x), len(y)
    ranges, sides = pair_ranges(window, n, m, t, s), pack_pair(x_sides, y_sides, n, m)
    grid = Grid(ranges, sides, window.skips, variable(0))
    costs = FusedCosts(pack_pair(x, y, n, m), norm)
    edge = new_edge(rule, sides, m, variable(1))
    sweep(rule, costs, grid, variable(0), n, edge, SOLO, Trace(np.empty(0, np.int64), t[:0], 0.0))
    return edge[0, MARGIN + m - 1], edge[min(1, len(edge) - 1), MARGIN + m - 1]


@kernel
def group_ends(
    rule: Rule, costs: Costs, window: WindowRule, xs: Stack, ys: Stack, limits: Floats, out: Floats
) -> None:
    """out[channel, i, j] gets the last cells of the last row for xs[i] and ys[j].

    The few ys share the lanes. If there are `limits`, and a row is above them for all ys, the sweep
    is abandoned and the cells are infinite.
    """
    pairs, count = variable(len(INTERLEAVED)), len(ys.offsets) - 1
    rows = xs.offsets[-1] - xs.offsets[-2]
    ranges, sides = new_ranges(rows, pairs), pack_group(rows, ys.sides, ys.offsets, pairs)
    first_edge = new_edge(rule, sides, ys.offsets[-1] - ys.offsets[-2], pairs)
    no_trace = Trace(xs.offsets[:0], xs.times[:0], 0.0)
    n = 0
    for i in range(len(xs.offsets) - 1):
        start, stop = xs.offsets[i], xs.offsets[i + 1]
        if stop - start != n or len(xs.times):
            n, t = stop - start, xs.times[start:stop]
            for pair in range(pairs):
                first, after = ys.offsets[min(pair, count - 1)], ys.offsets[min(pair + 1, count)]
                fill_ranges(window, n, after - first, t, ys.times[first:after], ranges, pair, pairs)
        sides.set_a(xs.sides, start, stop, pairs)
        grid = Grid(ranges, sides, window.skips, costs.select(xs.points, start, stop, pairs))
        edge = first_edge.copy()
        row, height = variable(0), _ROWS_BETWEEN_CHECKS if len(limits) else n
        while row < n and not (row and _is_hopeless(edge, grid, row - 1, limits)):
            sweep(rule, costs, grid, row, min(row + height, n), edge, INTERLEAVED, no_trace)
            row += height

        for j in range(count):
            # Left of the last row's range, the edge still holds earlier rows.
            leftmost = max(ranges[0, (n - 1) * pairs + j] - window.skips, 0.0)
            for k in range(out.shape[3]):
                column = ys.offsets[j + 1] - ys.offsets[j] - out.shape[3] + k
                for channel in range(len(out)):
                    out[channel, i, j, k] = inf
                    if column >= leftmost and row >= n:
                        source = min(channel, len(edge) - 1)
                        out[channel, i, j, k] = edge[source, (MARGIN + column) * pairs + j]


@helper
def _is_hopeless(edge: Floats, grid: Grid, row: int, limits: Floats) -> bool:
    """Every path crosses this row, and no cost is negative."""
    pairs = len(INTERLEAVED)
    for pair in range(len(limits)):
        first = int(grid.ranges[0, row * pairs + pair]) - grid.skips
        stop = int(grid.ranges[1, (row + grid.skips) * pairs + pair])
        for column in range(first, stop):
            if edge[0, (MARGIN + column) * pairs + pair] <= limits[pair]:
                return False
    return True
