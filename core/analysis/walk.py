"""All that a measure did with a pair, move by move: its pairs, its skips and its open ends."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Bools, Floats, Ints
from warplens.errors import InputError
from warplens.measures import TrajectoryComparison
from warplens.measures.boundaries import Boundary


class Move(IntEnum):
    PAIR = 0
    SUBSTITUTION = 1  # A pair beyond ε.
    SKIP_A = 2
    SKIP_B = 3
    UNMATCHED = 4  # The whole of one of B's open ends.


@dataclass(frozen=True, eq=False)
class Walk:
    """A row for each move, in order. Between two pairs, A's skips come before B's.

    Attributes:
        positions: (L, 2) steps of A and B. A side that waits is half a step from its next state.
        elapsed: A's time since its start. This, `costs` and `lags` are NaN except at pairs.
        totals: What has been charged so far. With a ledger, it ends at the raw value. For a
            measure that is a maximum, it is the worst cost so far.
        worst: The row with the worst deviation, if any states were paired.
        unmatched: The first and last step of each open end of B that was left out.
        time_unit: "s" or "steps".
    """

    moves: Ints
    positions: Floats
    elapsed: Floats
    costs: Floats
    lags: Floats
    totals: Floats
    weights: Floats | None
    worst: int | None
    unmatched: list[tuple[int, int]]
    is_monotone: bool
    is_edited: bool
    is_maximum: bool
    cost_unit: str
    time_unit: str

    @staticmethod
    @lru_cache(maxsize=8)  # Each view of a page asks for it.
    def of(result: TrajectoryComparison) -> "Walk":
        return _walk(result)

    @property
    def is_path(self) -> bool:
        """Whether each pair touches the next, so that a line may join them."""
        return self.is_monotone and not self.is_edited

    @property
    def pairs(self) -> Ints:
        """The rows that pair two states."""
        return np.flatnonzero(self.moves <= Move.SUBSTITUTION)

    @property
    def worst_rows(self) -> list[int]:
        """`worst`, as an index that selects nothing if there is none."""
        return [] if self.worst is None else [self.worst]

    @property
    def worst_cost(self) -> float:
        return float(self.costs[self.worst_rows].sum())

    def count(self, move: Move) -> int:
        return int(np.count_nonzero(self.moves == move))


def _walk(result: TrajectoryComparison) -> Walk:
    pairs, times, costs, lags = result.positions, result.times, result.local_costs, result.lags
    if pairs is None or times is None or costs is None or lags is None or result.skipped is None:
        raise InputError("This result has no alignment. Compare with return_alignment=True.")
    facts, (in_a, in_b) = result.diagnostics, result.skipped
    for_pairs, for_a, for_b = result.ledger or (costs, np.zeros(len(in_a)), np.zeros(len(in_b)))
    before, after = _open_ends(facts["boundary"], pairs, in_b)
    inside = ~(before | after)

    # Each move goes before the pair whose number is its slot.
    slots_a = np.searchsorted(pairs[:, 0], in_a)
    slots_b = np.searchsorted(pairs[:, 1], in_b[inside])
    last_a = facts["lengths"][0] - 1
    b_waits = np.append(in_b[before].max(initial=-1), pairs[:, 1])[slots_a] + 0.5
    a_waits = np.append(pairs[:, 0], last_a + 1)[slots_b] - 0.5
    epsilon = facts["parameters"].get("epsilon", np.inf)
    blocks = [
        _rows(slots_a, Move.SKIP_A, in_a, b_waits, for_a),
        _rows(slots_b, Move.SKIP_B, a_waits, in_b[inside], for_b[inside]),
        _rows(np.arange(len(pairs)), costs > epsilon, *pairs.T, for_pairs),
    ]
    unmatched = []
    for end, slot, at_a, outermost in ((before, -1, 0, 0), (after, len(pairs), last_a, -1)):
        if len(steps := in_b[end]):
            unmatched.append((int(steps[0]), int(steps[-1])))
            blocks.append(_rows(slot, Move.UNMATCHED, at_a, steps[outermost], for_b[end].sum()))
    rows = np.concatenate(blocks)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    moves, charges = rows[:, 1].astype(np.int64), rows[:, 4]
    paired = np.flatnonzero(moves <= Move.SUBSTITUTION)

    def at_pairs(values: Floats) -> Floats:
        column = np.full(len(rows), np.nan)
        column[paired] = values
        return column

    is_maximum = facts["aggregation"] == "maximum"
    return Walk(
        moves=moves,
        positions=rows[:, 2:4],
        elapsed=at_pairs(times[:, 0] - result.start_times[0]),
        costs=at_pairs(costs),
        lags=at_pairs(lags),
        totals=np.maximum.accumulate(charges) if is_maximum else charges.cumsum(),
        weights=result.weights,
        worst=None if result.bottleneck_index is None else int(paired[result.bottleneck_index]),
        unmatched=unmatched,
        is_monotone=facts["is_monotone"],
        is_edited=facts["aggregation"] == "edits",
        is_maximum=is_maximum,
        cost_unit=facts["units"]["cost"],
        time_unit="s" if facts["time_unit"] == "s" else "steps",
    )


def _open_ends(boundary: str, pairs: Floats, skipped: Ints) -> tuple[Bools, Bools]:
    """Which of B's skipped steps lie in an open beginning, and which in an open end."""
    ends = Boundary.named(boundary, 0.0)
    before = ends.open_begin & (skipped < pairs[:, 1].min(initial=np.inf))
    return before, ends.open_end & (skipped > pairs[:, 1].max(initial=-np.inf)) & ~before


def _rows(*columns: ArrayLike) -> Floats:
    """Rows of: slot, move, position in A, position in B, and charge."""
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float64)
