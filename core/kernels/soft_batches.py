"""Soft-DTW with squared costs for a batch of pairs, with the gradients in both arguments."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import FusedCosts
from warplens.kernels.gradients import add_gradient, rounding_of
from warplens.kernels.jit import helper, kernel, variable
from warplens.kernels.lanes import LANES
from warplens.kernels.norms import SQUARED
from warplens.kernels.packing import pack_pair
from warplens.kernels.rules import Rule
from warplens.kernels.sweep import MARGIN, Grid, Trace, new_edge, sweep
from warplens.kernels.traces import add_unskewed
from warplens.kernels.wavefront import SOLO
from warplens.kernels.windows import WindowRule, pair_ranges


@kernel
def soft_totals(
    rule: Rule,
    gamma: float,
    window: WindowRule,
    xs: Floats,
    ys: Floats,
    offsets: Ints,
    totals: Floats,
    of_xs: Floats,
    of_ys: Floats,
) -> None:
    """Pair k spans the rows from `offsets[k]` to `offsets[k + 1]` of xs and of ys.

    The gradients are added to `of_xs` and `of_ys`, unless these are empty.
    """
    nothing, norm = np.empty(0), variable(SQUARED)
    for k in range(len(totals)):
        rows, columns = (
            slice(offsets[k, 0], offsets[k + 1, 0]),
            slice(offsets[k, 1], offsets[k + 1, 1]),
        )
        x, y = xs[rows], ys[columns]
        n, m = len(x), len(y)
        ranges = pair_ranges(window, n, m, nothing, nothing)
        opens, closes = ranges[0, :n].astype(np.int64), ranges[1, :n].astype(np.int64)
        excess = np.zeros((closes - opens).sum()) if len(of_xs) else nothing
        totals[k] = total = _add_values(rule, x, y, ranges, excess, variable(1))
        if len(of_xs):
            # With the sweep from the other end, that totals the paths through each cell.
            for i in range(ranges.shape[1]):
                row = max(n - 1 - i, 0)
                ranges[0, i], ranges[1, i] = m - closes[row], m - opens[row]
            _add_values(rule, x[::-1].copy(), y[::-1].copy(), ranges, excess, variable(-1))
            excess -= total
            rounding = rounding_of(total, n + m)
            add_gradient(
                norm, x, y, opens, closes, excess, gamma, rounding, of_xs[rows], of_ys[columns]
            )


@helper
def _add_values(
    rule: Rule, x: Floats, y: Floats, ranges: Floats, out: Floats, direction: int
) -> float:
    """The last cell. Unless `out` is empty, each admissible cell less half its cost goes there."""
    n, m = len(x), len(y)
    sides = pack_pair(np.empty((0, 0)), np.empty((0, 0)), n, m)
    grid, edge = (
        Grid(ranges, sides, bool(variable(0)), variable(0)),
        new_edge(rule, sides, m, variable(1)),
    )
    costs = FusedCosts(pack_pair(x, y, n, m), variable(SQUARED))
    opens, closes = ranges[0, :n].astype(np.int64), ranges[1, :n].astype(np.int64)
    trace = Trace(opens[:0], np.empty((m + LANES) * LANES if len(out) else 0), 0.5)
    origins, at = -opens[::LANES], 0 if direction > 0 else len(out) - 1
    for row in range(0, n, LANES):
        stop = min(row + LANES, n)
        sweep(rule, costs, grid, row, stop, edge, SOLO, trace)
        if len(out):
            at = add_unskewed(trace.values, origins, opens, closes, row, stop, out, at, direction)
    return float(edge[0, MARGIN + m - 1])
