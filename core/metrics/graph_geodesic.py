"""Geodesics through a neighbour graph of reference states."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import CollectionLike, Trajectory
from warplens.errors import InputError
from warplens.metrics.base import LatentMetric
from warplens.metrics.fitted import reference_members
from warplens.metrics.neighbor_graph import NeighborGraph, spread_out
from warplens.metrics.tiles import Tiles
from warplens.metrics.wrappers import WrappingMetric

MOST_NODES = 8192  # Their routes take 512 MiB.
_CANDIDATES_PER_NODE = 16


class GraphMetric(LatentMetric):
    """A metric that can follow a graph, whose nodes are either given or chosen by `fit`."""

    norm: int | None = None
    is_metric = False  # Its routes are approximate.
    needs_fit = True
    _fitted_on: dict[str, Any] | None = None

    neighbors: Any = param.Integer(
        10, bounds=(1, 256), label="Neighbours", doc="How many nodes each state is linked to."
    )
    landmarks: Any = param.Integer(
        1000, bounds=(2, MOST_NODES), doc="At most this many reference states become nodes."
    )
    disconnected: Any = param.Selector(
        objects={"Bridge the gaps": "bridge", "Refuse": "refuse"},
        doc="What to do with a graph in several parts.",
    )
    nodes: Any = param.Array(None, doc="The states that the graph links.")

    def __init__(self, **values: Any) -> None:
        if values.get("nodes") is not None:
            values["nodes"] = nodes = Trajectory(values["nodes"], id="nodes").valid_states
            if len(nodes) > MOST_NODES:
                raise InputError(
                    f"{len(nodes):,} nodes are beyond the limit of {MOST_NODES:,}. "
                    "Call fit([states]), which chooses among them."
                )
        super().__init__(**values)

    def describe(self) -> dict[str, Any]:
        described = super().describe() | {"approximation": self.approximation}
        if self.needs_fit and self.nodes is not None:
            described |= {"graph_parts": self._graph.parts, "fitted_on": self._fitted_on}
        return described

    def _with_nodes(self, reference: CollectionLike) -> Self:
        """A copy with nodes spread over the valid states of `reference`. Given ones are kept."""
        if self.nodes is not None and self._fitted_on is None:
            return self
        members = reference_members(reference)
        count = sum(len(member.steps) for member in members)
        # At random, because a stride can fall in step with the trajectories' length.
        share, rng = _CANDIDATES_PER_NODE * self.landmarks / count, np.random.default_rng(0)
        states = np.concatenate(
            [each.valid_states[rng.random(len(each.steps)) < share] for each in members]
        )
        nodes = states[spread_out(self._coordinates(states, states[0]), self.landmarks)]
        fitted = self.replace(nodes=nodes)
        fitted._fitted_on = {"trajectories": len(members), "states": count}
        return fitted

    def _check_nodes(self, trajectory: Trajectory) -> None:
        if self.nodes is None:
            raise InputError(
                f"The {self.key} metric is not fitted. Call measure.fit(trajectories), "
                f"or give {type(self).__name__}(nodes=...)."
            )
        if self.nodes.shape[1] != trajectory.dim:
            raise InputError(
                f"{trajectory.name} has {trajectory.dim} dimensions, but the graph is for "
                f"{self.nodes.shape[1]}. Fit it on a list of trajectories from the same space."
            )
        if self._graph.parts > 1 and self.disconnected == "refuse":
            raise InputError(
                f"The neighbour graph falls into {self._graph.parts} parts. Raise neighbors, "
                "fit on states that fill the gaps, or set disconnected='bridge'."
            )

    @cached_property
    def _graph(self) -> NeighborGraph:
        points = self._coordinates(self.nodes, self.nodes[0])
        return NeighborGraph(points, self.neighbors, self._link_lengths)

    def _coordinates(self, states: Floats, origin: Floats) -> Floats:
        """A new array of the states, in the coordinates in which neighbours are near."""
        return states.copy()

    def _link_lengths(self, x: Floats, y: Floats) -> Floats:
        raise NotImplementedError


class GraphGeodesicMetric(GraphMetric, WrappingMetric):
    """The distance along the data: the shortest route through a graph of reference states.

    The least d(x, u) + route(u, v) + d(v, y) over the nodes u nearest to x and v nearest to y; and
    d(x, y) itself between states that are as near as those. The base metric d measures each link.
    """

    key, title = "graph_geodesic", "Geodesic (neighbour graph)"

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if not self._base.is_euclidean or self._base.fields != ("states",):
            raise InputError(
                f"A neighbour graph needs straight links between states, which the "
                f"{self._base.key} metric does not have. Use a base such as standardized."
            )
        self.norm, self.needs_fit = None, True
        self.is_metric = self.is_euclidean = False
        self.approximation = f"geodesics as routes through a graph of {self.neighbors} neighbours"

    def fit(self, reference: CollectionLike) -> Self:
        members = reference_members(reference)
        scaled = super().fit(members)
        scaled._fitted_on = self._fitted_on
        return scaled._with_nodes(members)

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        self._check_nodes(trajectory)
        return self._base.embed(trajectory, self.nodes[0])

    def between(self, x: Floats, y: Floats) -> Floats:
        return self._graph.between(x, y)

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return self._graph.tiles(x, y)

    def _coordinates(self, states: Floats, origin: Floats) -> Floats:
        return self._base.embed(Trajectory(states, id="nodes"), origin)

    def _link_lengths(self, x: Floats, y: Floats) -> Floats:
        return self._base.between(x, y)
