"""Whole jobs in one call, for inputs so small that Python's overhead would show."""

from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import Costs, FusedCosts, pack_pair
from warplens.kernels.jit import kernel, variable
from warplens.kernels.rules import Rule
from warplens.kernels.sweep import MARGIN, new_edge, reset_edge, sweep
from warplens.kernels.wavefront import INTERLEAVED, SOLO
from warplens.kernels.windows import WindowRule, fill_ranges, new_ranges, pair_ranges


class Stack(NamedTuple):
    """Trajectories end to end, the longest last: number k spans `offsets[k]:offsets[k + 1]`."""

    points: Floats
    times: Floats
    offsets: Ints


@kernel
def pair_corner(
    rule: Rule, norm: int, window: WindowRule, x: Floats, y: Floats, t: Floats, s: Floats
) -> tuple[float, float]:
    """The first and last channel of the table's last cell."""
    packed_x, packed_y, last = pack_pair(x, y)
    costs = FusedCosts(packed_x, packed_y, last, norm)
    ranges = pair_ranges(window, len(x), len(y), t, s)
    edge = new_edge(rule.channels, len(y), variable(1))
    sweep(rule, costs, ranges, variable(0), len(x), edge, SOLO, np.empty(0, np.int64), t[:0])
    return edge[0, MARGIN + len(y) - 1], edge[-1, MARGIN + len(y) - 1]


@kernel
def group_corners(
    rule: Rule, costs: Costs, window: WindowRule, xs: Stack, ys: Stack, out: Floats
) -> None:
    """out[:, i, j] is the last cell for xs[i] and ys[j]. The few ys share the lanes."""
    pairs, count = variable(len(INTERLEAVED)), len(ys.offsets) - 1
    ranges = new_ranges(xs.offsets[-1] - xs.offsets[-2], pairs)
    edge = new_edge(rule.channels, ys.offsets[-1] - ys.offsets[-2], pairs)
    no_steps, no_values = xs.offsets[:0], xs.times[:0]
    ranged_rows = 0
    for i in range(len(xs.offsets) - 1):
        start, stop = xs.offsets[i], xs.offsets[i + 1]
        if stop - start != ranged_rows or len(xs.times):
            ranged_rows, t = stop - start, xs.times[start:stop]
            for pair in range(pairs):
                first, after = ys.offsets[min(pair, count - 1)], ys.offsets[min(pair + 1, count)]
                s = ys.times[first:after]
                fill_ranges(window, stop - start, after - first, t, s, ranges, pair, pairs)
        reset_edge(edge, pairs)
        own = costs.for_rows(xs.points, start, stop, pairs)
        sweep(rule, own, ranges, variable(0), stop - start, edge, INTERLEAVED, no_steps, no_values)
        for j in range(count):
            column = MARGIN + ys.offsets[j + 1] - ys.offsets[j] - 1
            for channel in range(rule.channels):
                out[channel, i, j] = edge[channel, column * pairs + j]
