"""The measure that ignores order."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.lanes import LANES
from warplens.kernels.nearest import TIE, farthest_nearest, keep_nearest, seek_witness
from warplens.kernels.norms import EUCLIDEAN
from warplens.measures.base import Measure
from warplens.measures.curve import Curve
from warplens.measures.limits import check_cells
from warplens.measures.result import Correspondence
from warplens.metrics import SphericalMetric
from warplens.runtime import check_cancelled

CELLS_PER_TILE = 2**17
COORDINATES_PER_CALL = 2**24

_LEAST_TILE_ROWS = 32  # With fewer, a matrix product waits for memory.
_SHORT_WORK = 2**14  # Cells × dimensions of a pair from which the early break is quicker.
_BLUNT_ANGLE = 3.1  # Nearer the antipode than this, chords tell angles apart poorly.


class HausdorffMeasure(Measure):
    """The farthest that any state lies from the other's set of states. It is blind to order.

    H = max(maxᵢ minⱼ d(i,j), maxⱼ minᵢ d(i,j)), over the samples and not the lines between them
    (Hausdorff, 1914). A reversed copy scores 0. `compare` pairs every state with its nearest, the
    first of them in a tie, and its bottleneck is the witness pair.
    """

    key, title = "hausdorff", "Hausdorff"
    aggregation = "maximum"
    steps = "each state to its nearest, in any order"
    is_monotone = False

    @property
    def is_metric(self) -> bool:
        return bool(self.local_metric.is_metric)

    def _distance(self, x: Curve, y: Curve) -> float:
        check_cells(len(x.points) * len(y.points))
        witness = self._break_early(x.points, y.points)
        if witness is None:
            return self._align(x, y).value
        i, j = witness
        value = float(self.local_metric.between(x.points[i : i + 1], y.points[j : j + 1])[0])
        if self._is_angle and value > _BLUNT_ANGLE * self.local_metric.radius:
            return self._align(x, y).value
        return value

    def _distances(self, x: Curve, ys: Sequence[Curve]) -> Sequence[float] | Floats:
        """Short sets share one tile, which takes less time than a call for each."""
        (n, dim), lengths = x.points.shape, [len(y.points) for y in ys]
        is_short = n * sum(lengths) * dim < _SHORT_WORK * len(ys) or self._ranking_norm is None
        if len(ys) == 1 or not is_short:
            return super()._distances(x, ys)
        points, offsets = np.concatenate([y.points for y in ys]), np.cumsum([0, *lengths])
        costs = self.local_metric.tiles(x.points, points).matrix(
            np.arange(n), np.arange(len(points))
        )
        return farthest_nearest(costs, offsets)

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        check_cells(len(x.points) * len(y.points))
        pairs = self._nearest_pairs(x.points, y.points)
        costs = self.local_metric.between(x.points[pairs[:, 0]], y.points[pairs[:, 1]])
        value = float(costs.max())
        witness = int(np.isclose(costs, value, TIE, 0).argmax())
        notes = self._notes(x, y) | {"memory_mode": "linear", "pruning": "none"}
        return Correspondence(value, pairs.astype(np.float64), costs, notes, witness)

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        pruning = "none" if self._ranking_norm is None else "exact"
        return {"admissible_cells": len(x.points) * len(y.points), "pruning": pruning}

    @cached_property
    def _is_angle(self) -> bool:
        return isinstance(self.local_metric, SphericalMetric)

    @cached_property
    def _ranking_norm(self) -> int | None:
        """A norm that orders pairs as the local metric does. Angles grow with their chords."""
        norm: int | None = self.local_metric.norm
        return EUCLIDEAN if self._is_angle else norm

    def _break_early(self, x: Floats, y: Floats) -> tuple[int, int] | None:
        """The witness pair, unless finding it would cost a good part of a full scan."""
        if (norm := self._ranking_norm) is None:
            return None
        n, m = len(x), len(y)
        size = 1 << (max(n, m) - 1).bit_length()
        partners, witness = np.zeros((2, size), np.int64), np.zeros(2, np.int64)
        visited, budget = 0, n * m // 16 + 32 * (n + m)
        while visited < size:
            if budget <= 0:
                return None
            check_cancelled()
            allowance = min(budget, 1 + COORDINATES_PER_CALL // x.shape[1])
            visited, spent = seek_witness(norm, x, y, partners, witness, visited, allowance)
            budget -= spent
        i, j = witness.tolist()
        return i, j

    def _nearest_pairs(self, x: Floats, y: Floats) -> Ints:
        """Every state of both sets with its nearest: each pair once, sorted."""
        n, m = len(x), len(y)
        of_x, of_y, bars = np.empty(n, np.int64), np.zeros(m + LANES), np.full(m + LANES, np.inf)
        height = min(n, max(_LEAST_TILE_ROWS, CELLS_PER_TILE // m))
        tiles = self.local_metric.tiles(x, y)
        room = tiles.room(height * m)
        for first in range(0, n, height):
            check_cancelled()
            stop = min(first + height, n)
            tiles.fill(slice(first, stop), slice(0, m), room)
            keep_nearest(room, first, stop, of_x, of_y, bars)
        cells = np.union1d(np.arange(n) * m + of_x, of_y[:m].astype(np.int64) * m + np.arange(m))
        return np.stack(np.divmod(cells, m), axis=1)
