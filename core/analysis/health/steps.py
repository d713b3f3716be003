"""Checks on single steps: padding, repeats, spikes, jumps and flipped quaternions."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from warplens.analysis.health.check import Check, RowCheck
from warplens.analysis.health.survey import Survey
from warplens.arrays import Bools, Ints
from warplens.data import Trajectory
from warplens.data.selection import cut_before, take_steps
from warplens.names import counted, listed

NOTABLE_REPEATS = 0.05
LEAP_RATIO = 10


class ZeroPadding(Check):
    remedy = "trim_zeros"
    action = "Drop the all-zero steps at both ends."

    @cached_property
    def padded_steps(self) -> Ints:
        valid = [len(run.steps) for run in self.survey.runs]
        return np.asarray(valid - np.diff(self.survey.bounds))

    def affected(self) -> Ints:
        return np.flatnonzero(self.padded_steps)

    def sentence(self) -> str:
        padded = int(self.padded_steps.sum())
        share = padded / (padded + len(self.survey.steps))
        return (
            f"All-zero steps start or end {self.where}, and make {share:.0%} of all steps. If they "
            "are padding, they should not count as states."
        )

    def remedied(self, position: int) -> list[Trajectory]:
        run, kept = self.survey.runs[position], self.survey.kept_steps[position]
        is_padded = self.padded_steps[position]
        return [take_steps(run, np.arange(kept[0], kept[-1] + 1)) if is_padded else run]


class Repeats(RowCheck):
    remedy = "drop_repeats"
    action = "Keep only the first of equal states in a row."

    @cached_property
    def flagged(self) -> Bools:
        return np.asarray(self.survey.strides == 0)

    @property
    def is_found(self) -> bool:
        return self.count > NOTABLE_REPEATS * len(self.flagged)

    def sentence(self) -> str:
        return (
            f"{self.flagged.mean():.0%} of the steps repeat the state before, in {self.where}. "
            "Repeats cost nothing in DTW, and dilute its mean."
        )

    def remedied(self, position: int) -> list[Trajectory]:
        run = self.survey.runs[position]
        return [take_steps(run, np.delete(np.arange(len(run)), self.flagged_steps(position)))]


class Spikes(RowCheck):
    remedy = "mask_spikes"
    action = "Mask those steps."

    @cached_property
    def flagged(self) -> Bools:
        return _leaps(self.survey)[0]

    def sentence(self) -> str:
        return (
            f"The state leaps away and straight back at {counted(self.count, 'step')}, in "
            f"{self.where}. One such outlier decides a Fréchet distance."
        )

    def remedied(self, position: int) -> list[Trajectory]:
        run, spikes = self.survey.runs[position], self.flagged_steps(position)
        if not len(spikes):
            return [run]
        return [replace(run, mask=np.isin(np.arange(len(run)), np.setdiff1d(run.steps, spikes)))]


class Jumps(RowCheck):
    remedy = "split_at_jumps"
    action = "Start a new trajectory after each jump."

    @cached_property
    def flagged(self) -> Bools:
        return _leaps(self.survey)[1]

    def sentence(self) -> str:
        return (
            f"The state jumps over {LEAP_RATIO} times as far as in its long steps at "
            f"{counted(self.count, 'step')}, in {self.where}. That may be a reset, or episodes "
            "that were joined."
        )

    def remedied(self, position: int) -> list[Trajectory]:
        return cut_before(self.survey.runs[position], self.flagged_steps(position))


class SignFlips(RowCheck):
    remedy = "align_quaternions"
    action = "Give each quaternion the sign of the one before."

    @cached_property
    def flagged(self) -> Bools:
        signs = [np.ones(len(self.survey.steps)), *self.survey.quaternion_signs.values()]
        return np.asarray(np.min(signs, axis=0) < 0)

    def sentence(self) -> str:
        firsts = [k for k, signs in self.survey.quaternion_signs.items() if signs.min() < 0]
        return (
            f"The quaternion that starts at dimension {listed(self.survey.names(np.array(firsts)))}"
            f" flips its sign in {self.where}. q and −q are one rotation, but lie far apart."
        )

    def remedied(self, position: int) -> list[Trajectory]:
        run, rows = self.survey.runs[position], self.survey.rows(position)
        states = run.states.copy()
        for first, signs in self.survey.quaternion_signs.items():
            states[self.survey.steps[rows], first : first + 4] *= signs[rows, np.newaxis]
        return [replace(run, states=states)]


def _leaps(survey: Survey) -> tuple[Bools, Bools]:
    """The rows that a leap reaches and leaves again, and those after which the state stays away."""
    strides = np.where(survey.strides > 0, survey.strides, np.nan)
    # A step that took longer, or passed over masked ones, may go further.
    slowness = survey.intervals / survey.usual_intervals[survey.owners]
    slowness = np.fmax(slowness, survey.changes(survey.steps.astype(np.float64)))
    own = survey.quantiles(strides, 0.9, fewest=10)
    # A trajectory that mostly rests is judged by the others.
    usual = np.maximum(own, np.median(own[known]) if (known := ~np.isnan(own)).any() else 0)
    is_leap = strides > LEAP_RATIO * usual[survey.owners] * slowness
    spikes = np.zeros_like(is_leap)
    twice = np.flatnonzero(is_leap[:-1] & is_leap[1:])
    across = np.linalg.norm(survey.states[twice + 1] - survey.states[twice - 1], axis=1)
    spikes[twice[across < np.minimum(strides[twice], strides[twice + 1]) / 2]] = True
    return spikes, is_leap & ~spikes & ~np.roll(spikes, 1)
