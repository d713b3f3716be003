"""An alignment as a map from the steps of one trajectory to the positions of another."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from warplens.analysis.walk import Move, Walk
from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory, TrajectoryLike, as_trajectory
from warplens.data.frames import means
from warplens.edit.geometry import Flat, geometry_of
from warplens.errors import InputError
from warplens.measures import Measure, PDTWMeasure, TrajectoryComparison
from warplens.measures.checks import check_measure

DIGITS = 7  # Of a position. Any further ones are rounding, and would hide that it is whole.


class Partners(NamedTuple):
    """For each step of one side: its step on the other, or −1, and the local cost, or NaN."""

    steps: Ints
    costs: Floats


def check_alignable(measure: Measure) -> None:
    check_measure(measure)
    if not measure.is_monotone:
        raise InputError(
            f"{measure.title} does not pair the steps in their order, so there is no alignment to "
            "edit along. Choose a measure that does, such as DTW or Fréchet."
        )


def match(a: TrajectoryLike, b: TrajectoryLike, measure: Measure) -> "Matching":
    check_alignable(measure)
    a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
    return Matching(a, b, measure, measure.compare(a, b))


@dataclass(frozen=True, eq=False)
class Matching:
    """Positions count all steps, masked ones too. Side 0 is A, and side 1 is B."""

    a: Trajectory
    b: Trajectory
    measure: Measure
    result: TrajectoryComparison

    @cached_property
    def geometry(self) -> Flat:
        return geometry_of((self.a, self.b), self.measure.local_metric)

    def partners(self, side: int = 0) -> Partners:
        """A step that is paired with several goes to their middle."""
        own, other = (self.a, self.b) if side == 0 else (self.b, self.a)
        pairs, costs = self._pairs
        if not len(pairs):
            return Partners(np.full(len(own), -1), np.full(len(own), np.nan))
        places, starts = np.unique(pairs[:, side], return_index=True)
        at, cost = (
            np.interp(np.arange(len(own)), places, means(values, starts))
            for values in (pairs[:, 1 - side], costs)
        )
        steps = np.rint(at).astype(np.int64)
        is_matched = self._is_matched(own, side, places)
        if other.mask is not None:
            # The middle of a run that spans a gap may be masked; a lone partner in a gap is none.
            is_matched &= other.mask[steps] | np.isin(np.arange(len(own)), places)
            steps = nearest_valid(other, at)
        return Partners(np.where(is_matched, steps, -1), np.where(is_matched, cost, np.nan))

    @cached_property
    def warp(self) -> Floats:
        """(L, 2) positions that rise strictly on each side that has more than one of them."""
        pairs = self._pairs[0]
        if not len(pairs):
            raise InputError(
                f"{self.measure.title} pairs no state of {self.a.name} with one of {self.b.name}. "
                "Raise epsilon, or choose another measure."
            )
        return np.column_stack([_spread(side) for side in pairs.T])

    @cached_property
    def _walk(self) -> Walk:
        return Walk.of(self.result)

    @cached_property
    def _pairs(self) -> tuple[Floats, Floats]:
        """Positions and costs, each pair once. A substitution is no match."""
        rows = self._walk.moves == Move.PAIR
        pairs, costs = self._walk.positions[rows].round(DIGITS), self._walk.costs[rows]
        is_new = np.diff(pairs, axis=0, prepend=-1).any(axis=1)
        return pairs[is_new], costs[is_new]

    def _is_matched(self, own: Trajectory, side: int, places: Floats) -> Bools:
        steps = np.arange(len(own))
        if self._walk.is_edited:
            return np.isin(steps, places)
        assert self.result.skipped is not None
        is_matched = np.isin(steps, np.setdiff1d(own.steps, self.result.skipped[side]))
        if isinstance(self.measure, PDTWMeasure):  # Its path joins the centres of frames.
            return is_matched
        return np.asarray(is_matched & (np.abs(steps - steps.clip(*places[[0, -1]])) <= 0.5))


def nearest_valid(run: Trajectory, positions: Floats) -> Ints:
    steps = run.steps
    return steps[np.rint(np.interp(positions, steps, np.arange(len(steps)))).astype(np.int64)]


def _spread(positions: Floats) -> Floats:
    """A side that waits moves on evenly, from halfway to its last position to halfway on."""
    places, starts, counts = np.unique(positions, return_index=True, return_counts=True)
    run = np.repeat(np.arange(len(places)), counts)
    rank, count = np.arange(len(positions)) - starts[run], counts[run]
    share = (2 * rank + 1) / count - 1
    share = np.where(run == 0, rank / count, share)
    share = np.where(run == run[-1], (rank + 1) / count - 1, share)
    gaps = np.diff(places, prepend=places[0], append=places[-1])
    return np.asarray(positions + share * gaps[run + (share > 0)] / 2)
