"""Shortest routes through a graph that links sampled states to their nearest neighbours.

This is Isomap's estimate of geodesics (Tenenbaum, de Silva and Langford, 2000), for any states.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.kernels.lanes import LANES
from warplens.kernels.norms import SQUARED, fill_tile
from warplens.kernels.routes import fill_nearest, fill_paired_routes, fill_routes
from warplens.metrics.tiles import Picks, Tiles
from warplens.runtime import check_cancelled

# The length of the straight link from each x[i] to y[i].
Lengths = Callable[[Floats, Floats], Floats]

_CELLS_AT_ONCE = 2**17
_SOURCES_AT_ONCE = 128
_SLACK = 1 + 1e-9  # So that rounding does not decide what is within reach.


class _Entries(NamedTuple):
    """Some states, each with its nearest nodes and the lengths of its links to them."""

    points: Floats
    nodes: Ints
    links: Floats
    reach: Floats  # The squared distance to the farthest of those nodes.

    def pick(self, which: Picks) -> "_Entries":
        return _Entries(self.points[which], self.nodes[which], self.links[which], self.reach[which])


class NeighborGraph:
    """Two states are linked directly if one is as near to the other as its own neighbours are.

    Otherwise each enters the graph at one of its neighbours. Parts of the graph that no route joins
    are bridged by the shortest links that connect them all.

    Attributes:
        parts: How many parts there were before bridging.
    """

    def __init__(self, nodes: Floats, neighbors: int, lengths: Lengths) -> None:
        from scipy.sparse import csgraph, csr_array  # SciPy takes long to import.

        def sparse(weights: Floats, starts: Ints, ends: Ints) -> Any:
            # Older versions of csgraph take no wider indices.
            pairs = starts.astype(np.int32), ends.astype(np.int32)
            return csr_array((weights, pairs), (len(nodes), len(nodes)))

        self._nodes, self._lengths = nodes, lengths
        self._neighbors = min(neighbors, size := len(nodes))

        # Each node is the first of its own neighbours.
        nearest, _ = _nearest(nodes, nodes, min(neighbors + 1, size))
        starts, ends = np.arange(size).repeat(nearest.shape[1]), nearest.ravel()
        linked = sparse(np.ones(len(ends)), starts, ends)
        parts, part_of = csgraph.connected_components(linked, directed=False)
        self.parts = int(parts)
        starts, ends = np.hstack([[starts, ends], _bridges(nodes, part_of)])
        graph = sparse(self._measure(nodes, starts, nodes, ends), starts, ends)

        self._routes = np.empty((size, size))
        for first in range(0, size, _SOURCES_AT_ONCE):
            check_cancelled()
            sources = np.arange(first, min(first + _SOURCES_AT_ONCE, size))
            self._routes[sources] = csgraph.dijkstra(graph, directed=False, indices=sources)

    def between(self, x: Floats, y: Floats) -> Floats:
        a, b, costs = self.enter(x), self.enter(y), np.empty(len(x))
        fill_paired_routes(self._routes, a.nodes, a.links, b.nodes, b.links, costs)
        near = np.flatnonzero(np.vecdot(x - y, x - y) <= np.maximum(a.reach, b.reach))
        costs[near] = np.minimum(costs[near], self._measure(x, near, y, near))
        return costs

    def tiles(self, x: Floats, y: Floats) -> Tiles:
        return _RouteTiles(self, self.enter(x), self.enter(y))

    def enter(self, points: Floats) -> _Entries:
        nodes, squares = _nearest(points, self._nodes, self._neighbors)
        owners = np.arange(len(points)).repeat(self._neighbors)
        links = self._measure(points, owners, self._nodes, nodes.ravel())
        return _Entries(points, nodes, links.reshape(nodes.shape), squares[:, -1] * _SLACK)

    def fill(self, a: _Entries, b: _Entries, out: Floats) -> None:
        fill_tile(SQUARED, a.points, b.points, out)
        squares = out[: len(a.points) * len(b.points)].reshape(len(a.points), -1)
        near = np.flatnonzero((squares <= a.reach[:, np.newaxis]) | (squares <= b.reach))
        fill_routes(self._routes, a.nodes, a.links, b.nodes, b.links, out)
        i, j = np.divmod(near, len(b.points))
        out[near] = np.minimum(out[near], self._measure(a.points, i, b.points, j))

    def _measure(self, x: Floats, i: Ints, y: Floats, j: Ints) -> Floats:
        """The lengths of the links from x[i] to y[j], in bounded memory."""
        lengths, size = np.empty(len(i)), _CELLS_AT_ONCE // x.shape[1] + 1
        for start in range(0, len(i), size):
            check_cancelled()
            part = slice(start, start + size)
            lengths[part] = self._lengths(x.take(i[part], 0), y.take(j[part], 0))
        return lengths


class _RouteTiles(Tiles):
    method = "graph"

    def __init__(self, graph: NeighborGraph, a: _Entries, b: _Entries) -> None:
        self._graph, self._a, self._b = graph, a, b

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        self._graph.fill(self._a.pick(rows), self._b.pick(columns), out)


def spread_out(points: Floats, count: int) -> Ints:
    """Up to so many distinct points, each the farthest from those before it.

    Trajectories are dense along time and sparse across it. Among evenly spread points, a state's
    neighbours are no longer just its own past and future.
    """
    chosen, gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        check_cancelled()
        np.minimum(gaps, _squares(points[chosen[-1:]], points)[0], out=gaps)
        if not gaps[farthest := int(gaps.argmax())]:
            break
        chosen.append(farthest)
    return np.sort(chosen)


def _squares(x: Floats, y: Floats) -> Floats:
    """Directly, since BLAS's rounding would pick other neighbours in blocks of another shape."""
    fill_tile(SQUARED, x, y, squares := np.empty(len(x) * len(y)))
    return squares.reshape(len(x), len(y))


def _nearest(points: Floats, nodes: Floats, count: int) -> tuple[Ints, Floats]:
    """Each point's nearest nodes, and its squared distances to them."""
    nearest, squares = np.zeros((len(points), count), np.int64), np.empty((len(points), count))
    rows = _CELLS_AT_ONCE // len(nodes) + 1
    tile = np.empty(min(rows, len(points)) * len(nodes) + LANES)
    for start in range(0, len(points), rows):
        check_cancelled()
        part = slice(start, start + rows)
        fill_tile(SQUARED, points[part], nodes, tile)
        fill_nearest(tile, len(nodes), nearest[part], squares[part])
    return nearest, squares


def _bridges(nodes: Floats, part_of: NDArray[Any]) -> Ints:
    """The two ends of each link in a minimum spanning tree of the parts, by Prim's method."""
    gaps, partners = np.full(len(nodes), np.inf), np.zeros(len(nodes), np.int64)
    outside, newest, bridges = np.ones(len(nodes), np.bool_), 0, []
    for _ in range(part_of.max()):
        joined = np.flatnonzero(part_of == part_of[newest])
        outside[joined] = False
        nearest, squares = _nearest(nodes, nodes[joined], 1)
        closer = squares[:, 0] < gaps
        gaps[closer], partners[closer] = squares[closer, 0], joined[nearest[closer, 0]]
        newest = int(np.where(outside, gaps, np.inf).argmin())
        bridges.append((partners[newest], newest))
    return np.array(bridges, np.int64).reshape(-1, 2).T
