"""Algebras: what a cell remembers of the paths that reach it, and how it picks among them.

`add` extends paths by a cost and a number of cells. `best` merges the paths that arrive by the
diagonal, from above and from the left. It also gives its choice, in two bits a lane: one among the
low `LANES` bits for diagonal, one among the next for up, neither for left, and both for a tie that
it cannot break.
"""

from math import inf
from typing import Any, NamedTuple, Protocol

from warplens.arrays import Floats
from warplens.kernels.exponentials import exp_of_negative, log_one_plus
from warplens.kernels.jit import compiled_methods
from warplens.kernels.lanes import LANES, Lanes, bits, where
from warplens.kernels.wavefront import load, splat

# Totals this close, relatively, are tied; otherwise rounding would choose between equal paths.
TIE_TOLERANCE = 1e-11
NO_CHOICE = 0


class Algebra(Protocol):
    def blocked(self) -> Any:
        """What a cell holds when no path reaches it."""

    def add(self, paths: Any, cost: Lanes, cells: float) -> Any: ...

    def best(self, diagonal: Any, up: Any, left: Any) -> tuple[Any, int]: ...


@compiled_methods
class LeastSum(NamedTuple):
    tie_factor: float = 1 + TIE_TOLERANCE

    def blocked(self) -> Lanes:
        return splat(inf)

    def add(self, paths: Lanes, cost: Lanes, cells: float) -> Lanes:
        return paths + cost

    def best(self, diagonal: Lanes, up: Lanes, left: Lanes) -> tuple[Lanes, int]:
        least = min(min(diagonal, left), up)
        tied = least * self.tie_factor
        by_diagonal, by_up, by_left = bits(diagonal <= tied), bits(up <= tied), bits(left <= tied)
        return least, by_diagonal | by_up & by_left | (by_up | by_diagonal & by_left) << LANES


Route = tuple[Lanes, Lanes]  # total cost, and the number of cells


@compiled_methods
class ShortestLeastSum(NamedTuple):
    """`LeastSum` with its ties broken: the shortest path, then diagonal before up before left."""

    tie_factor: float = 1 + TIE_TOLERANCE

    def blocked(self) -> Route:
        return splat(inf), splat(inf)

    def add(self, paths: Route, cost: Lanes, cells: float) -> Route:
        return paths[0] + cost, paths[1] + cells

    def best(self, diagonal: Route, up: Route, left: Route) -> tuple[Route, int]:
        least = min(min(diagonal[0], left[0]), up[0])
        tied = least * self.tie_factor
        by_diagonal = where(diagonal[0] <= tied, diagonal[1], inf)
        by_up = where(up[0] <= tied, up[1], inf)
        by_left = where(left[0] <= tied, left[1], inf)
        shortest = min(min(by_diagonal, by_left), by_up)
        is_diagonal = bits(by_diagonal <= shortest)
        return (least, shortest), is_diagonal | (bits(by_up <= shortest) & ~is_diagonal) << LANES


@compiled_methods
class LeastExcess(NamedTuple):
    """The route whose total lies least above its length times a mean, which each lane has its own.

    Unless that mean is the least of any path, the winner's is lower (Dinkelbach, 1967).
    """

    means: Floats

    def blocked(self) -> Route:
        return splat(inf), splat(inf)

    def add(self, paths: Route, cost: Lanes, cells: float) -> Route:
        return paths[0] + cost, paths[1] + cells

    def best(self, diagonal: Route, up: Route, left: Route) -> tuple[Route, int]:
        return self.better(self.better(diagonal, left), up), NO_CHOICE

    def better(self, one: Route, other: Route) -> Route:
        """A blocked route's excess can be NaN, which `min` turns into its second argument."""
        means = load(self.means, 0)
        wins = other[0] - means * other[1] < min(one[0] - means * one[1], inf)
        return where(wins, other[0], one[0]), where(wins, other[1], one[1])


@compiled_methods
class LeastMaximum(NamedTuple):
    no_path: float = inf

    def blocked(self) -> Lanes:
        return splat(self.no_path)

    def add(self, paths: Lanes, cost: Lanes, cells: float) -> Lanes:
        return max(paths, cost)

    def best(self, diagonal: Lanes, up: Lanes, left: Lanes) -> tuple[Lanes, int]:
        return min(min(diagonal, left), up), NO_CHOICE


@compiled_methods
class SoftSum(NamedTuple):
    """−gamma · log Σ exp(−total / gamma) over all paths."""

    gamma: float
    inverse_gamma: float

    def blocked(self) -> Lanes:
        return splat(inf)

    def add(self, paths: Lanes, cost: Lanes, cells: float) -> Lanes:
        return paths + cost

    def best(self, diagonal: Lanes, up: Lanes, left: Lanes) -> tuple[Lanes, int]:
        lower, higher = min(diagonal, left), max(diagonal, left)
        least = min(lower, up)
        others = exp_of_negative((least - higher) * self.inverse_gamma)
        others = others + exp_of_negative((least - max(lower, up)) * self.inverse_gamma)
        return least - self.gamma * log_one_plus(others), NO_CHOICE


@compiled_methods
class Capped(NamedTuple):
    """Another algebra, closed to every cost above the ceiling."""

    inner: Algebra
    ceiling: float

    def blocked(self) -> Any:
        return self.inner.blocked()

    def add(self, paths: Any, cost: Lanes, cells: float) -> Any:
        return self.inner.add(paths, where(cost <= self.ceiling, cost, inf), cells)

    def best(self, diagonal: Any, up: Any, left: Any) -> tuple[Any, int]:
        return self.inner.best(diagonal, up, left)
