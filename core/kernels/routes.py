"""Shortest routes between states that each enter a graph at one of a few nodes.

`nodes[i, k]` is the k-th node at which state i may enter, and `links[i, k]` what that costs.
`routes[u, v]` is the length of the shortest route between two nodes.
"""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import helper, inline, kernel
from warplens.kernels.lanes import LANES, bits, least, where
from warplens.kernels.wavefront import SOLO, load, splat, store_value, strip_rows


@kernel
def fill_nearest(tile: Floats, width: int, nearest: Ints, lowest: Floats) -> None:
    """The columns and values of each row's least entries in a padded tile. Ties go to the first."""
    last = nearest.shape[1] - 1
    lowest[:] = np.inf
    for i in range(len(nearest)):
        bar = _bar(tile, i * width, width, last)
        for start in range(0, width, LANES):
            if not bits(load(tile, i * width + start) <= bar):
                continue
            for j in range(start, min(start + LANES, width)):
                value, rank = tile[np.uintp(i * width + j)], last
                if value <= bar and value < lowest[i, last]:
                    while rank and value < lowest[i, rank - 1]:
                        nearest[i, rank], lowest[i, rank] = (
                            nearest[i, rank - 1],
                            lowest[i, rank - 1],
                        )
                        rank -= 1
                    nearest[i, rank], lowest[i, rank] = j, value


@inline
def _bar(tile: Floats, at: int, width: int, rank: int) -> float:
    """At least the row's entry of this rank, from each lane's least.

    Without it, nodes along a trajectory come ever nearer, and each of them would be sorted in.
    """
    lanes = splat(np.inf)
    for start in range(0, width, LANES):
        lanes = min(lanes, where(strip_rows(SOLO) < width - start, load(tile, at + start), np.inf))
    for _ in range(rank):
        lanes = where(lanes <= least(lanes), np.inf, lanes)
    return least(lanes)


@kernel
def fill_paired_routes(
    routes: Floats, x_nodes: Ints, x_links: Floats, y_nodes: Ints, y_links: Floats, out: Floats
) -> None:
    """out[i] = the shortest route from x[i] to y[i]."""
    for i in range(len(out)):
        best = np.inf
        for k in range(x_nodes.shape[1]):
            for other in range(y_nodes.shape[1]):
                inside = routes[x_nodes[i, k], y_nodes[i, other]]
                best = min(best, x_links[i, k] + inside + y_links[i, other])
        out[i] = best


@kernel
def fill_routes(
    routes: Floats, x_nodes: Ints, x_links: Floats, y_nodes: Ints, y_links: Floats, out: Floats
) -> None:
    """out[i · len(y) + j] = the shortest route from x[i] to y[j], for a vector of rows at once."""
    width = len(y_nodes)
    exits, exit_of = _distinct(y_nodes, len(routes))
    to_exit, spare = np.zeros((len(exits), LANES)), np.empty(max(len(exits), LANES))
    for top in range(0, len(x_nodes), LANES):
        rows = min(LANES, len(x_nodes) - top)
        for lane in range(rows):
            spare[:] = np.inf
            for k in range(x_nodes.shape[1]):
                onward, link = routes[x_nodes[top + lane, k]], x_links[top + lane, k]
                for at in range(len(exits)):
                    spare[at] = min(spare[at], link + onward[np.uintp(exits[at])])
            for at in range(len(exits)):
                to_exit[at, lane] = spare[at]
        for j in range(width):
            best = splat(np.inf)
            for k in range(y_nodes.shape[1]):
                best = min(best, load(to_exit, exit_of[y_nodes[j, k]] * LANES) + y_links[j, k])
            store_value(spare, 0, best)
            for lane in range(rows):
                out[np.uintp((top + lane) * width + j)] = spare[lane]


@helper
def _distinct(nodes: Ints, count: int) -> tuple[Ints, Ints]:
    """The nodes that occur, in order, and each one's position among them."""
    found, positions = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for used in nodes.flat:
        positions[used] = 1
    size = 0
    for node in range(count):
        if positions[node]:
            found[size], positions[node] = node, size
            size += 1
    return found[:size], positions
