"""Numbers for each state of A and B, laid out so that an anti-diagonal's are contiguous."""

from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import compiled_methods, helper, kernel, variable
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.wavefront import GROUP, INTERLEAVED, Slots, load, splat, store_row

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

    def set_a(self, values: Floats, start: int, stop: int) -> None:
        """Give every interleaved pair `values[start:stop]` as its A."""
        for field in range(self.fields):
            for i in range(stop - start):
                at = field * self.x.shape[1] + i * GROUP
                store_row(splat(values[start + i, field]), self.x, at, 0, INTERLEAVED)

    def set_b(self, values: Floats, offsets: Ints) -> None:
        """Give interleaved pair k `values[offsets[k] : offsets[k + 1]]` as its B."""
        for pair in range(len(offsets) - 1):
            for field in range(self.fields):
                for j in range(offsets[pair + 1] - offsets[pair]):
                    at = np.uintp((self.last - j) * GROUP + pair)
                    self.y[field, at] = values[np.uintp(offsets[pair] + j), field]


@kernel
def pack_pair(x: Floats, y: Floats, n: int, m: int) -> Packed:
    packed = _new(y.shape[1], n, m, variable(1))
    _copy(x, packed.x, variable(0), variable(1))
    _copy(y, packed.y, packed.last, variable(-1))
    return packed


@kernel
def new_group(fields: int, n: int, m: int) -> Packed:
    """Room for interleaved pairs of up to n and m states."""
    return _new(fields, n, m, variable(GROUP))


@kernel
def interleaved_states(offsets: Ints) -> Ints:
    """The states of trajectories in rising length, in the order (group, column, pair).

    Spare pairs repeat the last trajectory, and a short one repeats its last state.
    """
    count, at = len(offsets) - 1, 0
    states = np.empty((count + GROUP) * (offsets[-1] - offsets[-2]), np.int64)
    for first in range(0, count, GROUP):
        last = min(first + GROUP, count) - 1
        for column in range(offsets[last + 1] - offsets[last]):
            for pair in range(first, first + GROUP):
                owner = min(pair, last)
                states[at] = min(offsets[owner] + column, offsets[owner + 1] - 1)
                at += 1
    return states[:at]


@helper
def _new(fields: int, n: int, m: int, pairs: int) -> Packed:
    room = max(fields, _LEAST_FIELDS)
    x, y = aligned_zeros(room, n * pairs), aligned_zeros(room, m * pairs)
    return Packed(x, y, m - 1 + LANES // pairs, fields)


@helper
def aligned_zeros(fields: int, length: int) -> Floats:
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
