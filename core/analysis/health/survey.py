"""All steps of a collection end to end, so that checks need no loop over trajectories."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory

FEWEST_PADDED_STEPS = 2  # One zero is where many trajectories start or end.
GAP_RATIO = 10
UNIT_TOLERANCE = 0.01


class Survey:
    """A row for each valid step. Zero padding is left out, or it would set off every check."""

    def __init__(self, runs: Sequence[Trajectory]) -> None:
        self.runs = runs
        self.kept_steps = [_unpadded_steps(run) for run in runs]
        pairs = list(zip(runs, self.kept_steps, strict=True))
        self.states = np.concatenate([run.states[steps] for run, steps in pairs])
        self.times = np.concatenate(
            [np.full(len(s), np.nan) if run.times is None else run.times[s] for run, s in pairs]
        )
        self.steps = np.concatenate(self.kept_steps)
        lengths = [len(steps) for steps in self.kept_steps]
        self.owners = np.repeat(np.arange(len(runs)), lengths)
        self.bounds = np.cumsum([0, *lengths])
        self.continues: Bools = np.diff(self.owners, prepend=-1) == 0

    def rows(self, position: int) -> slice:
        return slice(*self.bounds[position : position + 2])

    def changes(self, values: Floats) -> Floats:
        """From the row before to each row; NaN where a trajectory starts."""
        changes = np.diff(values, axis=0, prepend=np.nan)
        changes[~self.continues] = np.nan
        return changes

    def quantiles(self, values: Floats, share: float, fewest: int = 1) -> Floats:
        """For each trajectory, of its rows that are not NaN; NaN if those are too few."""
        ordered = values.copy()  # Many small sorts stay in the cache, unlike one of all rows.
        for start, stop in pairwise(self.bounds.tolist()):
            ordered[start:stop].sort()
        counts = np.bincount(self.owners[~np.isnan(values)], minlength=len(self.runs))
        places = self.bounds[:-1] + (share * (counts - 1).clip(0)).astype(np.int64)
        return np.where(counts >= fewest, ordered[places], np.nan)

    def names(self, dimensions: Ints) -> list[str | int]:
        columns = self.runs[0].columns
        return [columns[k] if columns else k for k in dimensions.tolist()]

    @cached_property
    def intervals(self) -> Floats:
        return self.changes(self.times)

    @cached_property
    def usual_intervals(self) -> Floats:
        """The median of each trajectory."""
        return self.quantiles(self.intervals, 0.5)

    @cached_property
    def after_gap(self) -> Bools:
        """Measured against the longer intervals, which irregular sampling has in plenty."""
        longer = self.quantiles(self.intervals, 0.75, fewest=3)
        return np.asarray(self.intervals > GAP_RATIO * longer[self.owners])

    @cached_property
    def quaternion_signs(self) -> dict[int, Floats]:
        """For the first dimension of each quaternion, the signs that make its rows continuous."""
        squares = np.cumsum(np.pad(self.states[:100] ** 2, ((0, 0), (1, 0))), axis=1)
        is_unit = (np.abs(squares[:, 4:] - squares[:, :-4] - 1) < UNIT_TOLERANCE).all(axis=0)
        signs: dict[int, Floats] = {}
        for first in np.flatnonzero(is_unit).tolist():
            is_free = all(first >= other + 4 for other in signs)
            if is_free and (own := self._signs(self.states[:, first : first + 4])) is not None:
                signs[first] = own
        return signs

    @cached_property
    def strides(self) -> Floats:
        """How far the state moves to reach each row, apart from flips of a quaternion's sign."""
        states = self.states.copy() if self.quaternion_signs else self.states
        for first, signs in self.quaternion_signs.items():
            states[:, first : first + 4] *= signs[:, np.newaxis]
        return np.asarray(np.linalg.norm(self.changes(states), axis=1))

    def _signs(self, q: Floats) -> Floats | None:
        """None unless these are unit vectors that turn smoothly, up to their sign."""
        dots = np.r_[1.0, np.sum(q[1:] * q[:-1], axis=1)]
        is_unit = (np.abs(np.sum(q**2, axis=1) - 1) < UNIT_TOLERANCE).all()
        turns = np.abs(dots[self.continues])
        if not (is_unit and len(turns) and np.mean(turns > 0.9) > 0.95):
            return None
        signs = np.cumprod(np.where(self.continues & (dots < -0.9), -1.0, 1.0))
        starts = self.bounds[:-1]
        # Beside two zeros, a cosine and a sine have unit length too, and may well start opposite.
        is_opposite = (q[starts] @ q[0] < -0.9) & (np.count_nonzero(q.any(axis=0)) > 2)
        return np.asarray(signs * (signs[starts] * np.where(is_opposite, -1, 1))[self.owners])


def _unpadded_steps(run: Trajectory) -> Ints:
    steps = run.steps
    if len(steps) == 1 or (run.states[steps[0]].any() and run.states[steps[-1]].any()):
        return steps
    filled = np.flatnonzero(run.valid_states.any(axis=1))
    if not len(filled):
        return steps
    before, after = int(filled[0]), len(steps) - 1 - int(filled[-1])
    start, cut = (count * (count >= FEWEST_PADDED_STEPS) for count in (before, after))
    return steps[start : len(steps) - cut]
