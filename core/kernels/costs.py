"""Where the sweep gets the local costs of an anti-diagonal.

At step s of the strip that starts at `row`, the strip's row r is at column s − r.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import compiled_methods, helper, kernel, variable
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.norms import EUCLIDEAN, SQUARED, add_gap
from warplens.kernels.wavefront import Slots, load, load_rows, splat, store_value

_CACHE_LINE = 8  # floats
_UNROLLED_DIMENSIONS = 3  # Up to here, a loop would cost more than its arithmetic.


class Costs(Protocol):
    def along(self, row: int, step: int, slots: Slots) -> Lanes: ...

    def for_rows(self, points: Floats, start: int, stop: int, pairs: int) -> "Costs":
        """The costs of the trajectory `points[start:stop]` against the same columns."""


@compiled_methods
class FusedCosts(NamedTuple):
    """Costs computed on the spot from packed states. Column 0 is `last` places into `y`."""

    x: Floats
    y: Floats
    last: int
    norm: int

    def along(self, row: int, step: int, slots: Slots) -> Lanes:
        x_at, y_at = row * len(slots), (self.last - step) * len(slots)
        total = splat(0.0)
        if self.norm <= EUCLIDEAN and len(self.x) <= _UNROLLED_DIMENSIONS:
            for k in range(_UNROLLED_DIMENSIONS):
                total = add_gap(SQUARED, total, self.gap(k, x_at, y_at))
                if k + 1 == len(self.x):
                    break
        else:
            for k in range(len(self.x)):
                total = add_gap(self.norm, total, self.gap(k, x_at, y_at))
        return math.sqrt(total) if self.norm == EUCLIDEAN else total

    def gap(self, k: int, x_at: int, y_at: int) -> Lanes:
        return load(self.x, k * self.x.shape[1] + x_at) - load(self.y, k * self.y.shape[1] + y_at)

    def for_rows(self, points: Floats, start: int, stop: int, pairs: int) -> "FusedCosts":
        for k in range(points.shape[1]):
            for i in range(stop - start):
                store_value(self.x, k * self.x.shape[1] + i * pairs, splat(points[start + i, k]))
        return self


@compiled_methods
class TileCosts(NamedTuple):
    """Costs read from a flat (row, column, pair) tile, where cell (0, 0) would lie at `origin`."""

    tile: Any
    origin: int
    width: int
    take_root: bool

    def along(self, row: int, step: int, slots: Slots) -> Lanes:
        pairs = len(slots)
        at = (self.origin + row * self.width + step) * pairs
        costs = load_rows(self.tile, at, (self.width - 1) * pairs, slots)
        return math.sqrt(costs) if self.take_root else costs

    def for_rows(self, points: Floats, start: int, stop: int, pairs: int) -> "TileCosts":
        return TileCosts(self.tile, self.origin + start * self.width, self.width, self.take_root)


@helper
def new_packed(dim: int, length: int, pairs: int) -> Floats:
    """Zeroed room for (dimension, step, pair), with a strip's margin before and after."""
    # An odd number of whole cache lines keeps loads aligned and spreads them over the cache.
    width = ((length * pairs + 2 * LANES) // _CACHE_LINE + 1 | 1) * _CACHE_LINE
    room = np.zeros(dim * width + _CACHE_LINE)
    skip = -np.intp(room.ctypes.data) // 8 % _CACHE_LINE
    return room[skip : skip + dim * width].reshape(dim, width)


@helper
def pack(states: Floats, packed: Floats, at: int, stride: int) -> None:
    """Copy state i to column at + i · stride."""
    for k in range(states.shape[1]):
        for i in range(len(states)):
            packed[k, np.uintp(at + i * stride)] = states[i, k]


@kernel
def pack_pair(x: Floats, y: Floats) -> tuple[Floats, Floats, int]:
    """The fields of `FusedCosts`. With y reversed, an anti-diagonal is contiguous in both."""
    one = variable(1)
    packed_x, packed_y = new_packed(x.shape[1], len(x), one), new_packed(y.shape[1], len(y), one)
    last = len(y) - 1 + LANES
    pack(x, packed_x, variable(0), one)
    pack(y, packed_y, last, -one)
    return packed_x, packed_y, last


@kernel
def pack_group(rows: int, y: Floats, offsets: Ints, pairs: int) -> tuple[Floats, Floats, int]:
    """Like `pack_pair` for several y, the longest last, with room for any x of up to `rows`."""
    longest = offsets[-1] - offsets[-2]
    packed_y = new_packed(y.shape[1], longest, pairs)
    last = longest - 1 + LANES // pairs
    for pair in range(len(offsets) - 1):
        pack(y[offsets[pair] : offsets[pair + 1]], packed_y, last * pairs + pair, -pairs)
    return new_packed(y.shape[1], rows, pairs), packed_y, last
