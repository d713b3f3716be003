"""Where the sweep gets the local costs of an anti-diagonal."""

import math
from typing import Any, NamedTuple, Protocol

from warplens.arrays import Floats
from warplens.kernels.jit import compiled_methods
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.norms import EUCLIDEAN, SQUARED, add_gap
from warplens.kernels.packing import Packed
from warplens.kernels.wavefront import Slots, load_rows, splat

TILE_MARGIN = LANES  # A tile starts this far into its array, since column −1 gets read.
_UNROLLED_DIMENSIONS = 3  # Up to here, a loop would cost more than its arithmetic.


class Costs(Protocol):
    def along(self, row: int, step: int, slots: Slots) -> Lanes: ...

    def select(self, points: Floats, start: int, stop: int, pairs: int) -> int:
        """Get ready for the trajectory `points[start:stop]`; return the row at which it starts."""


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

    def select(self, points: Floats, start: int, stop: int, pairs: int) -> int:
        self.states.set_a(points, start, stop, pairs)
        return 0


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

    def select(self, points: Floats, start: int, stop: int, pairs: int) -> int:
        return start
