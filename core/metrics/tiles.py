"""Blocks of local costs, for metrics that the sweep does not compute on the spot."""

from abc import ABC, abstractmethod
from contextlib import nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.kernels.lanes import LANES
from warplens.kernels.norms import EUCLIDEAN, SQUARED, fill_tile, repair_tile
from warplens.runtime import serial_blas

Picks = slice | Ints

# A product's rounding error is relative to the norms, not to the result. Squared distances below
# this share of the squared norm are recomputed, which leaves errors near 1e-12 and 1e-4.
_TRUSTED_SHARE = {"float64": 1e-3, "float32": 1e-2}
_LEAST_PRODUCT_DIMENSIONS = 6
_NEVER_THREADED = 2**12  # Multiplications. Setting BLAS's limit would take ten times as long.


class Tiles(ABC):
    """The costs of some rows of x against some rows of y. Safe to share between threads."""

    method: str
    dtype: Any = np.float64
    take_root = False  # `fill` leaves the square root to whoever reads the tile.

    @abstractmethod
    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        """Write the block, row after row, to the start of a flat array from `room`."""

    def room(self, cells: int) -> NDArray[Any]:
        return np.zeros(cells + LANES, self.dtype)

    def matrix(self, rows: Ints, columns: Ints) -> Floats:
        self.fill(rows, columns, out := self.room(len(rows) * len(columns)))
        costs = out[:-LANES].reshape(len(rows), len(columns)).astype(np.float64, copy=False)
        return np.sqrt(costs, out=costs) if self.take_root else costs


class DirectTiles(Tiles):
    method = "direct"

    def __init__(self, norm: int, x: Floats, y: Floats) -> None:
        self._norm, self._x, self._y = norm, x, y

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        fill_tile(self._norm, self._x[rows], self._y[columns], out)


class ProductTiles(Tiles):
    """‖x − y‖² = [−2x, ‖x‖², 1] · [y, 1, ‖y‖²], as one BLAS product of centred states."""

    method = "blas"

    def __init__(self, norm: int, x: Floats, y: Floats, precision: str) -> None:
        self._x, self._y = x, y
        self._rows, self._columns = np.arange(len(x)), np.arange(len(y))
        self.take_root = norm == EUCLIDEAN
        centre = (sampled_mean(x) + sampled_mean(y)) / 2
        (left, x_norms), (right, y_norms) = _centred(x, centre), _centred(y, centre)
        left[:, :-2] *= -2
        left[:, -2], left[:, -1], right[:, -2], right[:, -1] = x_norms, 1, 1, y_norms

        if not fits_float32(max(x_norms.max(), y_norms.max())):
            precision = "float64"
        self.dtype = np.dtype(precision)
        self._left = left.astype(precision, copy=False)
        self._right = right.astype(precision, copy=False)
        self._floors = 2 * _TRUSTED_SHARE[precision] * x_norms

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        left, right = self._left[rows], self._right[columns]
        tile = out[: len(left) * len(right)].reshape(len(left), len(right))
        product(left, right.T, tile)
        repair_tile(self._x, self._y, self._rows[rows], self._columns[columns], self._floors, out)


def product(left: NDArray[Any], right: NDArray[Any], out: NDArray[Any] | None = None) -> Any:
    """On one thread, so that its last bits do not depend on the number of cores."""
    with serial_blas if len(left) * right.size > _NEVER_THREADED else nullcontext():
        return np.matmul(left, right, out=out)


def norm_tiles(norm: int, x: Floats, y: Floats, precision: str) -> Tiles:
    if norm in (SQUARED, EUCLIDEAN) and x.shape[1] >= _LEAST_PRODUCT_DIMENSIONS:
        return ProductTiles(norm, x, y, precision)
    return DirectTiles(norm, x, y)


def fits_float32(largest_squared_norm: float) -> bool:
    return 1e-24 < largest_squared_norm < 1e30


def sampled_mean(points: Floats) -> Floats:
    return np.asarray(points[:: len(points) // 64 + 1].mean(axis=0))


def _centred(points: Floats, centre: Floats) -> tuple[Floats, Floats]:
    """The centred points with two spare columns, and their squared norms."""
    padded = np.empty((len(points), points.shape[1] + 2))
    centred = np.subtract(points, centre, out=padded[:, :-2])
    return padded, np.vecdot(centred, centred)
