"""Tiles for the metrics that are no norm: from a kernel, a function of two blocks, or a sum."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from warplens.arrays import Floats
from warplens.kernels.blocks import add_tile
from warplens.metrics.tiles import Picks, Tiles


class KernelTiles(Tiles):
    """From a kernel `fill(x, y, out)`."""

    method = "direct"

    def __init__(
        self, fill: Callable[[Floats, Floats, Floats], None], x: Floats, y: Floats
    ) -> None:
        self._fill, self._x, self._y = fill, x, y

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        self._fill(self._x[rows], self._y[columns], out)


class FunctionTiles(Tiles):
    """From a function that gives the matrix of costs between two arrays of states."""

    method = "tiles"

    def __init__(self, costs: Callable[[Floats, Floats], Floats], x: Floats, y: Floats) -> None:
        self._costs, self._x, self._y = costs, x, y

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        costs = self._costs(self._x[rows], self._y[columns])
        out[: costs.size].reshape(costs.shape)[:] = costs


class SumTiles(Tiles):
    """A weighted sum of float64 tiles over the same states, of which there are `shape`."""

    method = "tiles"

    def __init__(self, terms: Sequence[tuple[float, Tiles]], shape: tuple[int, int]) -> None:
        self._terms, self._shape = terms, shape

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        cells = _count(rows, self._shape[0]) * _count(columns, self._shape[1])
        term, total = self.room(cells), out[:cells]
        total[:] = 0
        for weight, tiles in self._terms:
            tiles.fill(rows, columns, term)
            add_tile(weight, tiles.take_root, term, total)


def _count(picks: Picks, length: int) -> int:
    return len(range(length)[picks] if isinstance(picks, slice) else picks)
