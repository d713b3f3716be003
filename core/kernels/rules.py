"""Cell rules: how a cell's state follows from its cost and its three predecessors.

`up` is the cell one state earlier in A, `left` the cell one state earlier in B. `cell` returns the
new state and the step that led to it, in two bits a lane: one among the low `LANES` bits for
diagonal, one among the next for up, neither for left, and both for an unbroken tie.
"""

from math import inf
from typing import Any, NamedTuple, Protocol

from warplens.kernels.jit import compiled_methods
from warplens.kernels.lanes import LANES, Lanes, bits, where
from warplens.kernels.wavefront import splat

# Totals this close, relatively, are tied; otherwise rounding would choose between equal paths.
TIE_TOLERANCE = 1e-11
NO_STEP = 0


class Rule(Protocol):
    @property
    def channels(self) -> int: ...

    def blocked(self) -> Any:
        """The state of a cell that no path reaches."""

    def cell(self, cost: Lanes, diagonal: Any, up: Any, left: Any) -> tuple[Any, int]: ...


@compiled_methods
class LeastSum(NamedTuple):
    """DTW: A(i,j) = d(i,j) + min(A(i−1,j−1), A(i−1,j), A(i,j−1))."""

    channels: int = 1

    def blocked(self) -> Lanes:
        return splat(inf)

    def cell(self, cost: Lanes, diagonal: Lanes, up: Lanes, left: Lanes) -> tuple[Lanes, int]:
        best = min(min(diagonal, left), up)
        tied = best * (1 + TIE_TOLERANCE)
        by_diagonal, by_up, by_left = bits(diagonal <= tied), bits(up <= tied), bits(left <= tied)
        step = by_diagonal | by_up & by_left | (by_up | by_diagonal & by_left) << LANES
        return cost + best, step


@compiled_methods
class LeastMaximum(NamedTuple):
    """Discrete Fréchet: F(i,j) = max(d(i,j), min(F(i−1,j−1), F(i−1,j), F(i,j−1)))."""

    channels: int = 1

    def blocked(self) -> Lanes:
        return splat(inf)

    def cell(self, cost: Lanes, diagonal: Lanes, up: Lanes, left: Lanes) -> tuple[Lanes, int]:
        return max(cost, min(min(diagonal, left), up)), NO_STEP


Route = tuple[Lanes, Lanes]  # total cost, and the number of cells


@compiled_methods
class ShortestLeastSum(NamedTuple):
    """`LeastSum` with its ties broken: the shortest path, then diagonal before up before left."""

    channels: int = 2

    def blocked(self) -> Route:
        return splat(inf), splat(inf)

    def cell(self, cost: Lanes, diagonal: Route, up: Route, left: Route) -> tuple[Route, int]:
        best = min(min(diagonal[0], left[0]), up[0])
        tied = best * (1 + TIE_TOLERANCE)
        by_diagonal = where(diagonal[0] <= tied, diagonal[1], inf)
        by_up = where(up[0] <= tied, up[1], inf)
        by_left = where(left[0] <= tied, left[1], inf)
        shortest = min(min(by_diagonal, by_left), by_up)
        is_diagonal = bits(by_diagonal <= shortest)
        step = is_diagonal | (bits(by_up <= shortest) & ~is_diagonal) << LANES
        return (cost + best, shortest + 1), step


@compiled_methods
class Capped(NamedTuple):
    """Another rule, with every cell closed that costs more than the ceiling."""

    rule: Rule
    ceiling: float
    channels: int

    def blocked(self) -> Any:
        return self.rule.blocked()

    def cell(self, cost: Lanes, diagonal: Any, up: Any, left: Any) -> tuple[Any, int]:
        return self.rule.cell(where(cost <= self.ceiling, cost, inf), diagonal, up, left)
