"""Whole jobs in one call, for inputs so small that Python's overhead would show."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import FusedCosts, GroupedCosts
from warplens.kernels.jit import helper, kernel, variable
from warplens.kernels.lanes import LANES
from warplens.kernels.packing import new_group, pack_pair
from warplens.kernels.rules import Rule
from warplens.kernels.sweep import MARGIN, Grid, Trace, new_edge, sweep
from warplens.kernels.wavefront import GROUP, INTERLEAVED, SOLO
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
    rule: Any,
    costs: GroupedCosts,
    window: WindowRule,
    xs: Stack,
    ys: Stack,
    limits: Floats,
    means: Floats | None,
    out: Floats,
) -> None:
    """out[channel, i, j] gets the last cells of the last row for xs[i] and ys[j].

    Each group of ys shares the lanes. If there are `limits`, and a row is above them for the whole
    group, its sweep is abandoned and the cells are infinite. `means[i, j]` is for `LeastExcess`.
    """
    pairs, rows = variable(GROUP), xs.offsets[-1] - xs.offsets[-2]
    ranges = new_ranges(rows, pairs)
    sides = new_group(ys.sides.shape[1], rows, ys.offsets[-1] - ys.offsets[-2])
    no_trace, column = Trace(xs.offsets[:0], xs.times[:0], 0.0), variable(0)
    for first in range(0, len(ys.offsets) - 1, GROUP):
        offsets, bars = ys.offsets[first : first + GROUP + 1], limits[first : first + GROUP]
        count, width = len(offsets) - 1, offsets[-1] - offsets[-2]
        sides.set_b(ys.sides, offsets)
        costs.select_group(ys.points, offsets)
        first_edge, n = new_edge(rule, sides, width, pairs), 0
        for i in range(len(xs.offsets) - 1):
            start, stop = xs.offsets[i], xs.offsets[i + 1]
            if stop - start != n or len(xs.times):
                n = stop - start
                _fill_group_ranges(window, xs, i, ys.times, offsets, ranges)
            if means is not None:
                for lane in range(LANES):
                    rule.algebra.means[lane] = means[i, first + min(lane % GROUP, count - 1)]
            sides.set_a(xs.sides, start, stop)
            shift = costs.select(xs.points, start, stop, (column, column + width))
            grid = Grid(ranges, sides, window.skips, shift)
            edge = first_edge.copy()
            row, height = variable(0), _ROWS_BETWEEN_CHECKS if len(bars) else n
            while row < n and not (row and _is_hopeless(edge, grid, row - 1, bars)):
                sweep(rule, costs, grid, row, min(row + height, n), edge, INTERLEAVED, no_trace)
                row += height
            _read_ends(edge, grid, n, row >= n, offsets, i, first, out)
        column += width


@helper
def _fill_group_ranges(
    window: WindowRule, xs: Stack, i: int, clocks: Floats, offsets: Ints, ranges: Floats
) -> None:
    """Spare pairs repeat the last."""
    start, stop, count = xs.offsets[i], xs.offsets[i + 1], len(offsets) - 1
    for pair in range(GROUP):
        begin, end = offsets[min(pair, count - 1)], offsets[min(pair + 1, count)]
        t, s = xs.times[start:stop], clocks[begin:end]
        fill_ranges(window, stop - start, end - begin, t, s, ranges, pair, variable(GROUP))


@helper
def _read_ends(
    edge: Floats, grid: Grid, n: int, is_whole: bool, offsets: Ints, i: int, first: int, out: Floats
) -> None:
    for j in range(len(offsets) - 1):
        # Left of the last row's range, the edge still holds earlier rows.
        leftmost = max(grid.ranges[0, (n - 1) * GROUP + j] - grid.skips, 0.0)
        for k in range(out.shape[3]):
            column = offsets[j + 1] - offsets[j] - out.shape[3] + k
            at, is_reached = (MARGIN + column) * GROUP + j, is_whole and column >= leftmost
            for channel in range(len(out)):
                source = min(channel, len(edge) - 1)
                out[channel, i, first + j, k] = edge[source, at] if is_reached else inf


@helper
def _is_hopeless(edge: Floats, grid: Grid, row: int, limits: Floats) -> bool:
    """Every path crosses this row, and no cost is negative."""
    pairs = GROUP
    for pair in range(len(limits)):
        first = int(grid.ranges[0, row * pairs + pair]) - grid.skips
        stop = int(grid.ranges[1, (row + grid.skips) * pairs + pair])
        for column in range(first, stop):
            if edge[0, (MARGIN + column) * pairs + pair] <= limits[pair]:
                return False
    return True


@kernel
def set_above_and_below(
    matrix: Floats, places: Ints, rows: Ints, columns: Ints, values: Floats
) -> None:
    """Put `values[i, j]` at `places[rows[i]]` and `places[columns[j]]`, in both orders.

    Those on or below the diagonal of rows and columns are left out.
    """
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            if row < column:
                matrix[places[row], places[column]] = values[i, j]
                matrix[places[column], places[row]] = values[i, j]
