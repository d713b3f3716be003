"""Where the sweep gets the local costs of an anti-diagonal."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import borrowing_kernel, compiled_methods, kernel
from warplens.kernels.lanes import LANES, Lanes, multiply_add
from warplens.kernels.norms import EUCLIDEAN, SQUARED, add_gap
from warplens.kernels.packing import Packed, aligned_zeros, new_group
from warplens.kernels.wavefront import GROUP, INTERLEAVED, Slots, load_rows, splat, store_value

TILE_MARGIN = LANES  # A tile starts this far into its array, since column −1 gets read.
_UNROLLED_DIMENSIONS = 3  # Up to here, a loop would cost more than its arithmetic.
_HEIGHT = LANES // GROUP

Span = tuple[int, int]


class Costs(Protocol):
    def along(self, row: int, step: int, slots: Slots) -> Lanes: ...


class GroupedCosts(Costs, Protocol):
    """Those of several A against several groups of B."""

    def select_group(self, points: Floats, offsets: Ints) -> None:
        """Get ready for these trajectories as B, interleaved."""

    def select(self, points: Floats, start: int, stop: int, columns: Span) -> int:
        """Get ready for `points[start:stop]` as A; return the shift to its table.

        `columns` are this group's, among those of all groups side by side.
        """


@compiled_methods
class FusedCosts(NamedTuple):
    """Costs computed on the spot."""

    states: Packed
    norm: int

    def along(self, row: int, step: int, slots: Slots) -> Lanes:
        states, total = self.states, splat(0.0)
        if self.norm <= EUCLIDEAN and states.fields <= _UNROLLED_DIMENSIONS:
            gap = states.of_a(0, row, slots) - states.of_b(0, step, slots)
            total = gap * gap
            for k in range(1, _UNROLLED_DIMENSIONS):
                if k == states.fields:
                    break
                gap = states.of_a(k, row, slots) - states.of_b(k, step, slots)
                total = add_gap(SQUARED, total, gap)
        else:
            for k in range(states.fields):
                gap = states.of_a(k, row, slots) - states.of_b(k, step, slots)
                total = add_gap(self.norm, total, gap)
        return math.sqrt(total) if self.norm == EUCLIDEAN else total

    def select_group(self, points: Floats, offsets: Ints) -> None:
        self.states.set_b(points, offsets)

    def select(self, points: Floats, start: int, stop: int, columns: Span) -> int:
        self.states.set_a(points, start, stop)
        return 0


@compiled_methods
class BufferedCosts(NamedTuple):
    """Squared costs of short interleaved pairs, made just before their sweep and laid out as B."""

    states: Packed
    buffer: Floats
    take_root: bool

    def along(self, row: int, step: int, slots: Slots) -> Lanes:
        width = self.buffer.shape[1]
        at = row * width + (self.states.last - step) * GROUP
        costs = load_rows(self.buffer, at, width + GROUP, slots)
        return math.sqrt(costs) if self.take_root else costs

    def select_group(self, points: Floats, offsets: Ints) -> None:
        self.states.set_b(points, offsets)

    def select(self, points: Floats, start: int, stop: int, columns: Span) -> int:
        _fill(self.states, points[start:stop], columns[1] - columns[0], self.buffer)
        return 0


@kernel
def new_buffered(dim: int, n: int, m: int, take_root: bool) -> BufferedCosts:
    """With room for pairs of up to n and m states."""
    return BufferedCosts(new_group(dim, n, m), aligned_zeros(n + _HEIGHT, m * GROUP), take_root)


@borrowing_kernel
def _fill(states: Packed, a: Floats, columns: int, buffer: Floats) -> None:
    """Two rows share each read of B. Fused multiply-adds round otherwise than `between` does."""
    width = buffer.shape[1]
    for i in range(0, len(a), 2):
        one, other = np.uintp(i), np.uintp(min(i + 1, len(a) - 1))
        for j in range(_HEIGHT - 1, columns + _HEIGHT - 1, _HEIGHT):
            upper = lower = splat(0.0)
            for k in range(states.fields):
                b = states.of_b(k, j, INTERLEAVED)
                gap, next_gap = a[one, k] - b, a[other, k] - b
                upper, lower = (
                    multiply_add(gap, gap, upper),
                    multiply_add(next_gap, next_gap, lower),
                )
            at = i * width + (states.last - j) * GROUP
            store_value(buffer, at, upper)
            store_value(buffer, at + width, lower)


@compiled_methods
class TileCosts(NamedTuple):
    """Costs read from a flat (row, column, pair) tile, where cell (0, 0) would lie at `origin`."""

    tile: Any
    origin: int
    width: int
    take_root: bool

    def along(self, row: int, step: int, slots: Slots) -> Lanes:
        pairs = len(slots)
        at = TILE_MARGIN + (self.origin + row * self.width + step) * pairs
        costs = load_rows(self.tile, at, (self.width - 1) * pairs, slots)
        return math.sqrt(costs) if self.take_root else costs

    def select_group(self, points: Floats, offsets: Ints) -> None:
        pass

    def select(self, points: Floats, start: int, stop: int, columns: Span) -> int:
        return start * self.width + columns[0]
