"""Measures that turn each trajectory into one vector, and compare the vectors."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from warplens.arrays import Bools, Floats
from warplens.data import CollectionLike, Trajectory, TrajectoryLike, as_trajectories
from warplens.data.compatibility import check_comparable
from warplens.errors import InputError
from warplens.measures.base import Measure
from warplens.measures.curve import Curve
from warplens.measures.result import TrajectoryComparison
from warplens.measures.tasks import Task
from warplens.metrics import EuclideanMetric, LatentMetric
from warplens.metrics.choice import as_metric

_PAIRS_PER_TASK = 2**18


class EmbeddingMeasure(Measure):
    """The Euclidean distance between two embeddings. It pairs no states.

    A subclass implements `_embed`, which refuses what it cannot embed; `_check` may do so sooner.
    """

    aggregation = "embedding"
    steps = "none"
    is_monotone = False
    needs_states = True

    def __init__(self, **values: Any) -> None:
        metric = as_metric(values.get("local_metric", "euclidean"))
        if not self.accepts(metric) or values.get("z_normalize"):
            raise InputError(
                f"{self.title} takes states as they are, with no local metric or scaling of "
                "your choice. Leave out local_metric and z_normalize."
            )
        super().__init__(**values)

    @classmethod
    def accepts(cls, metric: LatentMetric | type[LatentMetric]) -> bool:
        return metric.key == EuclideanMetric.key

    @property
    def is_metric(self) -> bool:
        return True

    def fit(self, reference: CollectionLike) -> Self:
        return self

    def embed(self, collection: CollectionLike) -> Floats:
        """One row for each trajectory. The Euclidean distances of rows are this measure's."""
        members = as_trajectories(collection)
        check_comparable(members)
        return self._embed(members)

    def has_seen(self, collection: CollectionLike) -> Bools:
        """Whether each trajectory took part in training. A fair test leaves those out."""
        return np.zeros(len(as_trajectories(collection)), bool)

    def compare(
        self, a: TrajectoryLike, b: TrajectoryLike, return_alignment: bool = True
    ) -> TrajectoryComparison:
        """The value with its diagnostics. There is no alignment, even if one is asked for."""
        return super().compare(a, b, return_alignment=False)

    def _embed(self, members: Sequence[Trajectory]) -> Floats:
        raise NotImplementedError

    @property
    def _needs_checks(self) -> bool:
        return True

    def _at_steps(self, *_: Any) -> Floats:
        raise InputError(f"{self.title} pairs no states, so it has no costs. Use DTW to see them.")

    def _check_ahead(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        """Without embedding, which is most of the work."""
        check_comparable((*xs, *ys))
        self._check(xs, () if ys is xs else ys)

    def _curves(
        self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]
    ) -> tuple[list[Curve], list[Curve]]:
        """Each curve is one point, the embedding."""
        curves = list(map(Curve, self.embed(xs if ys is xs else (*xs, *ys))[:, np.newaxis]))
        return (curves, curves) if ys is xs else (curves[: len(xs)], curves[len(xs) :])

    def _distance(self, x: Curve, y: Curve) -> float:
        return float(np.linalg.norm(x.points - y.points))

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        return {"alignment": "none", "embedding_size": x.points.shape[1]}

    def _tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        x, y = (np.concatenate([curve.points for curve in side]) for side in (xs, ys))
        tiles, height = self.local_metric.tiles(x, y), max(1, _PAIRS_PER_TASK // len(y))

        def fill(first: int) -> int:
            rows = np.arange(first, min(first + height, len(x)))
            stop = rows[-1] + 1 if ys is xs else len(y)
            block = tiles.matrix(rows, np.arange(stop))
            if ys is xs:  # A product is symmetric only to rounding.
                square = np.tril(block[:, first:], -1)
                block[:, first:] = square + square.T
                matrix[:stop, first:stop] = block.T
            matrix[first : first + height, :stop] = block
            return int(block.size)

        return (partial(fill, first) for first in range(0, len(x), height))
