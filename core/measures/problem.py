"""Everything but the cell rule that decides a table, and where its costs come from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.kernels.windows import WindowRule
from warplens.metrics import LatentMetric, SquaredEuclideanMetric
from warplens.metrics.tiles import Picks, Tiles

_DOUBT = {"float64": 1e-9, "float32": 1e-3}
_RECOMPUTED_AT_ONCE = 4096
_LEAST_BUFFERED_DIMENSIONS, _LEAST_SCATTERED_DIMENSIONS = 5, 96


class Problem(NamedTuple):
    metric: LatentMetric
    window: WindowRule
    precision: str
    threshold: float | None = None  # Set if only a cost's side of this value matters.

    @property
    def takes_roots(self) -> bool:
        return self.metric.norm == EUCLIDEAN

    def squared(self) -> "Problem":
        """The same without the roots, which take longer than all the rest of a cell."""
        return self._replace(metric=SquaredEuclideanMetric())

    def prefers_tiles(
        self, dim: int, fused_cells: float, tile_cells: float, copied: int = 0
    ) -> bool:
        """Whether BLAS beats computing costs in the sweep, if it must copy so many states.

        The figures are measured nanoseconds.
        """
        if self.metric.norm not in (SQUARED, EUCLIDEAN):
            # In many dimensions, the sweep's scattered reads of the states miss the cache.
            is_wide = dim >= _LEAST_SCATTERED_DIMENSIONS and tile_cells < 2 * fused_cells
            return self.metric.norm is None or is_wide
        return (
            tile_cells * (0.7 + 0.022 * dim) + 60_000 + 5 * dim * copied < fused_cells * 0.07 * dim
        )

    def gains_from_buffer(self, dim: int) -> bool:
        """Whether a batch's costs are best computed ahead, which rounds them in another way."""
        is_square = self.metric.norm in (SQUARED, EUCLIDEAN)
        is_middling = _LEAST_BUFFERED_DIMENSIONS <= dim < _LEAST_SCATTERED_DIMENSIONS
        return is_square and is_middling and self.threshold is None

    def tiles(self, x: Floats, y: Floats) -> Tiles:
        tiles = self.metric.tiles(x, y, self.precision)
        return tiles if self.threshold is None else _DecidedTiles(tiles, self, x, y)


class _DecidedTiles(Tiles):
    """Costs near the threshold are recomputed directly, so that no decision rests on rounding."""

    def __init__(self, tiles: Tiles, problem: Problem, x: Floats, y: Floats) -> None:
        assert problem.threshold is not None
        self._tiles, self._metric, self._x, self._y = tiles, problem.metric, x, y
        self._rows, self._columns = np.arange(len(x)), np.arange(len(y))
        self.method, self.dtype, self.take_root = tiles.method, tiles.dtype, tiles.take_root
        self._threshold = problem.threshold
        stored = np.float64(problem.threshold) ** (2 if tiles.take_root else 1)
        doubt = _DOUBT[np.dtype(tiles.dtype).name] * stored
        self._doubtful = stored - doubt, stored + doubt

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        self._tiles.fill(rows, columns, out)
        rows, columns = self._rows[rows], self._columns[columns]
        tile, (low, high) = out[: len(rows) * len(columns)], self._doubtful
        near = np.flatnonzero((low < tile) & (tile < high))
        for start in range(0, len(near), _RECOMPUTED_AT_ONCE):
            cells = near[start : start + _RECOMPUTED_AT_ONCE]
            i, j = np.divmod(cells, len(columns))
            exact = self._metric.between(self._x[rows[i]], self._y[columns[j]])
            tile[cells] = np.where(exact <= self._threshold, low, high)
