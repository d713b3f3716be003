"""Cell rules: how a cell's state follows from its cost and its three predecessors.

`up` is the cell one state earlier in A, `left` the cell one state earlier in B. `a` and `b` are the
two *sides*: a pair of numbers for each state, whose meaning is the rule's own. `cell` returns the
new state and its algebra's choices. The cost is infinite outside the window.
"""

from math import inf
from typing import Any, NamedTuple, Protocol

from warplens.kernels.algebras import Algebra
from warplens.kernels.jit import compiled_methods, inline
from warplens.kernels.lanes import Lanes, where
from warplens.kernels.wavefront import splat

Side = tuple[Lanes, Lanes]
Outcome = tuple[Any, tuple[int, ...]]


class Rule(Protocol):
    @property
    def algebra(self) -> Algebra: ...

    def blocked(self) -> Any:
        """The state of a cell that no path reaches. Its first part is the algebra's."""

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome: ...


@compiled_methods
class Warp(NamedTuple):
    """DTW, soft-DTW and discrete Fréchet, which differ only in their algebra."""

    algebra: Algebra

    def blocked(self) -> Any:
        return self.algebra.blocked()

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome:
        paths, choice = self.algebra.best(diagonal, up, left)
        return self.algebra.add(paths, cost, 1.0), (choice,)


@compiled_methods
class WeightedWarp(NamedTuple):
    """`Warp` with priced steps. A's side is the diagonal's weight and the penalty for going down.

    They are 1 and ∞ in the first row, so a path enters by the diagonal and pays that cell once.
    """

    algebra: Algebra
    step_penalty: float
    diagonal_penalty: float

    def blocked(self) -> Any:
        return self.algebra.blocked()

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome:
        paths, choice = self.algebra.best(
            self.algebra.add(diagonal, cost * a[0] + self.diagonal_penalty, 1.0),
            self.algebra.add(up, cost + a[1], 1.0),
            self.algebra.add(left, cost + self.step_penalty, 1.0),
        )
        return paths, (choice,)


@compiled_methods
class SlopeLimitedWarp(NamedTuple):
    """`WeightedWarp` where only a diagonal step may start a straight run, of one step or two.

    The state is: all paths, those that may start a run, and those that may go on down and right,
    each with that next step's penalty paid. The first choice is among the diagonal and runs of one
    step; the second is between that winner and runs of two (Sakoe and Chiba, 1978).
    """

    algebra: Algebra
    second_step_penalty: float
    diagonal_penalty: float

    def blocked(self) -> Any:
        none = self.algebra.blocked()
        return none, none, none, none

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome:
        algebra, penalty = self.algebra, splat(self.second_step_penalty)
        across = algebra.add(diagonal[0], cost * a[0] + self.diagonal_penalty, 1.0)
        down, right = algebra.add(up[1], cost, 1.0), algebra.add(left[1], cost, 1.0)
        short, first = algebra.best(across, down, right)
        paths, second = algebra.best(
            short, algebra.add(up[2], cost, 1.0), algebra.add(left[3], cost, 1.0)
        )
        starts = algebra.add(across, a[1], 0.0)
        onward = algebra.add(down, penalty, 0.0), algebra.add(right, penalty, 0.0)
        return (paths, starts, onward[0], onward[1]), (first, second)


@inline
def _edit(
    algebra: Algebra, pair: Lanes, skip_a: Lanes, skip_b: Lanes, diagonal: Any, up: Any, left: Any
) -> Outcome:
    """Pair two states or skip one. Each pairing makes the path one cell shorter."""
    paths, choice = algebra.best(
        algebra.add(diagonal, pair, -1.0),
        algebra.add(up, skip_a, 0.0),
        algebra.add(left, skip_b, 0.0),
    )
    return paths, (choice,)


@compiled_methods
class RealEdit(NamedTuple):
    """ERP. A side's first number is the price of skipping that state."""

    algebra: Algebra

    def blocked(self) -> Any:
        return self.algebra.blocked()

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome:
        return _edit(self.algebra, cost, a[0], b[0], diagonal, up, left)


@compiled_methods
class CountedEdit(NamedTuple):
    """A match within epsilon is free, and a skip costs 1. A mismatch costs 1 in EDR, ∞ in LCSS."""

    algebra: Algebra
    epsilon: float
    mismatch: float

    def blocked(self) -> Any:
        return self.algebra.blocked()

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome:
        pair = where(cost <= self.epsilon, 0.0, where(cost < inf, self.mismatch, inf))
        return _edit(self.algebra, pair, splat(1.0), splat(1.0), diagonal, up, left)


@compiled_methods
class TimeWarpEdit(NamedTuple):
    """TWED. A side is the price of skipping that state, and its time.

    A match also pays for the pair before it, so the state carries each cell's own cost along.
    """

    algebra: Algebra
    nu: float

    def blocked(self) -> Any:
        return self.algebra.blocked(), splat(inf)

    def cell(self, cost: Lanes, a: Side, b: Side, diagonal: Any, up: Any, left: Any) -> Outcome:
        own = cost + self.nu * abs(a[1] - b[1])
        skip_a, skip_b = where(cost < inf, a[0], inf), where(cost < inf, b[0], inf)
        pair = own + diagonal[1]
        paths, choices = _edit(self.algebra, pair, skip_a, skip_b, diagonal[0], up[0], left[0])
        return (paths, own), choices
