"""Numbers for each state of A and B, laid out so that an anti-diagonal's are contiguous."""

from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import compiled_methods, helper, kernel, variable
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.wavefront import Slots, load, splat, store_value

_CACHE_LINE = 8  # floats
_LEAST_FIELDS = 2  # The sweep reads two sides, whether or not the rule has any.


@compiled_methods
class Packed(NamedTuple):
    """Both as (field, state, pair). B is reversed, with its state 0 at place `last`.

    At step s of the strip that starts at `row`, the strip's row r is at column s − r.
    """

    x: Floats
    y: Floats
    last: int
    fields: int

    def of_a(self, field: int, row: int, slots: Slots) -> Lanes:
        return load(self.x, field * self.x.shape[1] + row * len(slots))

    def of_b(self, field: int, step: int, slots: Slots) -> Lanes:
        return load(self.y, field * self.y.shape[1] + (self.last - step) * len(slots))

    def set_a(self, values: Floats, start: int, stop: int, pairs: int) -> None:
        """Give every pair `values[start:stop]` as its A."""
        for field in range(self.fields):
            for i in range(stop - start):
                at = field * self.x.shape[1] + i * pairs
                store_value(self.x, at, splat(values[start + i, field]))


@kernel
def pack_pair(x: Floats, y: Floats, n: int, m: int) -> Packed:
    packed = _new(y.shape[1], n, m, variable(1))
    _copy(x, packed.x, variable(0), variable(1))
    _copy(y, packed.y, packed.last, variable(-1))
    return packed


@kernel
def pack_group(rows: int, y: Floats, offsets: Ints, pairs: int) -> Packed:
    """Several B, the longest last, with room for any A of up to `rows`."""
    packed = _new(y.shape[1], rows, offsets[-1] - offsets[-2], pairs)
    for pair in range(len(offsets) - 1):
        _copy(y[offsets[pair] : offsets[pair + 1]], packed.y, packed.last * pairs + pair, -pairs)
    return packed


@helper
def _new(fields: int, n: int, m: int, pairs: int) -> Packed:
    room = max(fields, _LEAST_FIELDS)
    return Packed(_zeros(room, n * pairs), _zeros(room, m * pairs), m - 1 + LANES // pairs, fields)


@helper
def _zeros(fields: int, length: int) -> Floats:
    """With a strip's margin before and after."""
    # An odd number of whole cache lines keeps loads aligned and spreads them over the cache.
    width = ((length + 3 * LANES) // _CACHE_LINE | 1) * _CACHE_LINE
    room = np.zeros(fields * width + _CACHE_LINE)
    skip = -np.intp(room.ctypes.data) // 8 % _CACHE_LINE
    return room[skip : skip + fields * width].reshape(fields, width)


@helper
def _copy(values: Floats, packed: Floats, at: int, stride: int) -> None:
    for field in range(values.shape[1]):
        for i in range(len(values)):
            packed[field, np.uintp(at + i * stride)] = values[i, field]
