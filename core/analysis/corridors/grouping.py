"""Neighbourhoods of segments, and DBSCAN on them."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from warplens.analysis.corridors.partition import Segments
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.analysis.projection import principal_axes
from warplens.arrays import Bools, Floats, Ints
from warplens.kernels.segment_groups import (
    NOISE,
    Neighborhoods,
    count_by_radius,
    count_neighbors,
    grow_clusters,
)
from warplens.progress import stage
from warplens.runtime import run_all

_LEAST_PERPENDICULAR = 2 * (math.sqrt(2) - 1)
_WORK_PER_CALL = 2**28  # Segments × values, if each met all the others.
_SAMPLED = 2000


class Grouping:
    def __init__(self, segments: Segments, settings: CorridorSettings) -> None:
        self._segments, self._settings = segments, settings
        self._ends = ends = segments.ends.reshape(2 * len(segments), -1)
        self._per_call = max(_WORK_PER_CALL // ends.size, 16)
        centred = ends - ends.mean(axis=0)
        self._plane = centred @ principal_axes(centred)

    def sizes(self, radii: Floats) -> Ints:
        """(segment, radius) the sizes of the neighbourhoods of a repeatable sample."""
        count = len(self._segments)
        sample = np.sort(np.random.default_rng(0).permutation(count)[:_SAMPLED])
        sizes = np.zeros((len(sample), len(radii)), np.int64)
        near = self._within(radii[-1])
        self._in_parts(
            "Choosing ε",
            len(sample),
            lambda k: count_by_radius(near, sample[k], radii, sizes[k], *self._room()),
        )
        return sizes.cumsum(axis=1)

    def labels(self, epsilon: float, min_lines: int) -> Ints:
        """Each segment's cluster, named after its first core segment, or `NOISE`."""
        near, count = self._within(epsilon), len(self._segments)
        everyone, sizes = np.arange(count), np.zeros(count, np.int64)
        self._in_parts(
            "Finding dense places",
            count,
            lambda k: count_neighbors(near, everyone[k], min_lines, sizes[k], *self._room()),
        )
        is_core = sizes >= min_lines
        labels, queue, place = (
            np.full(count, NOISE),
            np.empty(count, np.int64),
            np.zeros(3, np.int64),
        )
        room = self._room()
        with stage("Growing corridors", is_core.sum()) as advance:
            while place[0] < count:
                grow_clusters(near, is_core, labels, queue, place, self._per_call, *room)
                advance(self._per_call)
        return labels

    def _room(self) -> tuple[Bools, Ints]:
        return np.zeros(len(self._segments), np.bool_), np.empty(len(self._segments), np.int64)

    def _in_parts(self, name: str, count: int, work: Callable[[slice], None]) -> None:
        with stage(name, count) as advance:

            def task(start: int) -> None:
                work(slice(start, start + self._per_call))
                advance(self._per_call)

            run_all(partial(task, start) for start in range(0, count, self._per_call))

    def _within(self, epsilon: float) -> Neighborhoods:
        settings, plane = self._settings, self._plane
        weights = settings.perpendicular_weight, settings.parallel_weight, settings.angle_weight
        least = min(_LEAST_PERPENDICULAR * weights[0], weights[1])
        extent = float(np.ptp(plane, axis=0).sum())
        reach = min(epsilon / least if least else math.inf, extent) + 1e-9 * extent or 1.0
        strips = np.unique((plane[:, 0] - plane[:, 0].min()) // reach, return_inverse=True)[1]
        order = np.lexsort((plane[:, 1], strips))
        return Neighborhoods(
            ends=self._ends,
            lengths=self._segments.lengths,
            weights=(float(weights[0]), float(weights[1]), float(weights[2])),
            is_directed=bool(settings.directed),
            epsilon=float(epsilon),
            reach=float(reach),
            plane=plane,
            strips=strips,
            bounds=np.r_[0, np.bincount(strips).cumsum()],
            xs=plane[order, 0],
            ys=plane[order, 1],
            owners=order // 2,
        )
