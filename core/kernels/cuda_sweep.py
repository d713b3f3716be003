"""The sweep on a GPU: a block of threads for each pair, and a thread for each row of a strip.

It visits the cells that `sweep.py` visits, with the same rules. A thread keeps its row's state in
registers and hands it to the thread below through shared memory, the *board*. Only a strip's
bottom row goes to global memory, in the pair's edge.
"""

from functools import cache
from math import inf
from typing import Any

from numba import float64

from warplens.kernels.cuda_costs import Part, cell_at, span_of
from warplens.kernels.cuda_scalars import Channels, cuda, device, kernel, narrow, unsigned
from warplens.kernels.sweep import BORDER

AHEAD = 8  # Steps whose costs are fetched a round early: a power of two, and no more than lanes.
MARGIN = 2  # Column j of an edge lies at MARGIN + j.


def edge_size(channels: int, columns: int) -> int:
    """Past the last column it stays infinite."""
    return channels * (MARGIN + columns + AHEAD)


def board_size(channels: int, lanes: int) -> int:
    """For each channel and step, a cell of the edge and each lane's state; then the costs."""
    return AHEAD * (channels * (lanes + 1) + lanes)


@device
def _range(ranges: Any, pair: int, i: int, n: int, m: int, backwards: bool) -> tuple[int, int]:
    opens, closes = span_of(ranges, pair, n - 1 - i if backwards else i, m)
    return (narrow(m - closes), narrow(m - opens)) if backwards else (opens, closes)


@device
def _side(sides: Any, first: int, state: int, length: int) -> tuple[float, float]:
    if sides.shape[1] < 2 or not 0 <= state < length:
        return 0.0, 0.0
    return sides[unsigned(first + state), 0], sides[unsigned(first + state), 1]


@cache
def sweep_kernel(
    kind: str, channels: Channels, path_channels: int, lanes: int, both_ways: bool
) -> Any:
    """Takes the edges through a part's rows. After a pair's last row, it fills `ends`.

    Args:
        kind: Names the rule and its algebra. Each has a kernel of its own.
        path_channels: How many of the channels are the algebra's.
        lanes: The threads of a block, which are the rows of a strip.
        both_ways: A second block sweeps from the far corner, and both keep every cell's total, less
            half of its cost, in `values[direction]`. The rule's state must be a single float.
    """
    channel_count, read, write = channels
    slots, room = lanes + 1, board_size(channel_count, lanes)
    pitch = AHEAD * slots

    def sweep(
        rule: Any,
        part: Part,
        skips: int,
        pairs: Any,
        ranges: Any,
        sides: Any,
        costs: Any,
        edges: Any,
        ends: Any,
        values: Any,
    ) -> None:
        board = cuda.shared.array(room, float64)
        fetched = cuda.local.array(AHEAD, costs.dtype)
        lane, direction = cuda.threadIdx.x, cuda.blockIdx.y
        pair, backwards = part.first_pair + cuda.blockIdx.x, both_ways and direction == 1
        first_a, n, first_b, m = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3]
        stop_row = min(n, part.first_row + part.height)
        if part.first_row >= n:
            return
        edge, length = edges[cuda.blockIdx.x, direction], edges.shape[2] // channel_count
        own_costs, heading = channel_count * pitch + lane, -1 if backwards else 1

        if part.first_row == 0:  # Free at the corner, and closed elsewhere unless B has a border.
            reach = _range(ranges, pair, min(lanes, stop_row) - 1 + skips, n, m, backwards)[1]
            for j in range(lane - MARGIN, length - MARGIN, lanes):
                for channel in range(channel_count):
                    value = 0.0 if j == -1 else inf
                    if sides.shape[1] > BORDER and 0 <= j < reach and channel < path_channels:
                        value = sides[first_b + j, BORDER] if channel == 0 else 0.0
                    edge[channel * length + MARGIN + j] = value

        for top in range(part.first_row, stop_row, lanes):
            bottom = min(lanes, stop_row - top) - 1
            start = _range(ranges, pair, top, n, m, backwards)[0] - skips
            reach = _range(ranges, pair, top + bottom + skips, n, m, backwards)[1]
            opens = closes = narrow(0)
            if lane <= bottom:
                opens, closes = _range(ranges, pair, top + lane, n, m, backwards)
            row = n - 1 - top - min(lane, bottom) if backwards else top + min(lane, bottom)

            a = _side(sides, first_a, top + lane, n)
            left = diagonal = above = rule.blocked()
            cuda.syncthreads()
            if lane == 0:
                diagonal = read(edge, MARGIN + start - 1, length)
            write(left, board, (AHEAD - 1) * slots + 1 + lane, pitch)

            # The first round only fetches.
            for first in range(start - AHEAD, reach + bottom, AHEAD):
                j, line = first - lane, n + m - 2 - top - first if backwards else top + first
                entry, leaving = narrow(opens - j), narrow(closes - j)
                for k in range(AHEAD):  # Outside the window, what is fetched is litter.
                    cost = fetched[k] if entry <= k < leaving else inf
                    board[unsigned(own_costs + k * lanes)] = cost
                    fetched[k] = costs[cell_at(part, pair, row, line + (AHEAD + k) * heading)]
                if lane < AHEAD:
                    write(above, board, ((lane - 1) & (AHEAD - 1)) * slots, pitch)
                    above = read(edge, MARGIN + min(first + AHEAD, m) + lane, length)
                if first < start:
                    continue
                cuda.syncthreads()

                for k in range(AHEAD):
                    cost = board[unsigned(own_costs + k * lanes)]
                    up = read(board, ((k - 1) & (AHEAD - 1)) * slots + lane, pitch)
                    b = _side(sides, first_b, j + k, m)
                    left, diagonal = rule.cell(cost, a, b, diagonal, up, left)[0], up
                    write(left, board, k * slots + 1 + lane, pitch)
                    if both_ways:  # noqa: SIM102 (Numba drops a branch only on a constant alone.)
                        if entry <= k < leaving:
                            at = cell_at(part, pair, row, line + k * heading)
                            values[unsigned(direction), at] = left - 0.5 * cost
                    cuda.syncthreads()

                # Further right, the bottom row would outlast the next strip and mislead the third.
                if lane < AHEAD and -1 <= first + lane - bottom < reach:
                    state = read(board, lane * slots + 1 + bottom, pitch)
                    write(state, edge, MARGIN + first + lane - bottom, length)

        cuda.syncthreads()
        if stop_row == n and not backwards:
            # Left of the last row's range, the edge still holds earlier rows.
            leftmost, kept = max(span_of(ranges, pair, n - 1, m)[0] - skips, 0), ends.shape[2]
            for k in range(lane, kept, lanes):
                for channel in range(2):
                    at = min(channel, channel_count - 1) * length + MARGIN + m - kept + k
                    ends[channel, pair, k] = edge[at] if m - kept + k >= leftmost else inf

    return kernel(sweep, kind, lanes, both_ways)
