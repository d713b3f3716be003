"""Checks on the clock: gaps, and uneven intervals."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from warplens.analysis.health.check import RowCheck
from warplens.analysis.summary import quantity
from warplens.arrays import Bools
from warplens.data import Trajectory
from warplens.data.resampling import interpolate, positions_of
from warplens.data.selection import cut_before, metadata_at
from warplens.errors import InputError
from warplens.names import counted

UNEVEN_RATIO = 1.4
NOTABLE_SHARE = 0.1
MOST_GROWTH = 20


class Gaps(RowCheck):
    remedy = "split_at_gaps"
    action = "Start a new trajectory after each gap."

    @cached_property
    def flagged(self) -> Bools:
        return self.survey.after_gap

    def sentence(self) -> str:
        longest = quantity(float(self.survey.intervals[self.flagged].max()), "s")
        return (
            f"The clock has {counted(self.count, 'gap')} of up to {longest}, in {self.where}. "
            "The states on both sides are treated as neighbours."
        )

    def remedied(self, position: int) -> list[Trajectory]:
        return cut_before(self.survey.runs[position], self.flagged_steps(position))


class UnevenSampling(RowCheck):
    remedy = "resample"
    action = "Interpolate at the median interval. Actions, rewards and observations are dropped."

    @cached_property
    def interval(self) -> float:
        known = self.survey.intervals[~np.isnan(self.survey.intervals)]
        return float(np.median(known)) if len(known) else np.nan

    @cached_property
    def flagged(self) -> Bools:
        # Masked steps and gaps lengthen an interval too, but are no fault of the sampling.
        ratios = self.survey.intervals / self.interval
        is_plain = (np.diff(self.survey.steps, prepend=0) == 1) & ~self.survey.after_gap
        return np.asarray(is_plain & ((ratios > UNEVEN_RATIO) | (ratios < 1 / UNEVEN_RATIO)))

    @property
    def is_found(self) -> bool:
        return self.count > NOTABLE_SHARE * int(self.survey.continues.sum())

    def sentence(self) -> str:
        return (
            f"{self.count / self.survey.continues.sum():.0%} of the intervals are far from the "
            f"median of {quantity(self.interval, 's')}, in {self.where}. Densely sampled stretches "
            "weigh more in every measure but the continuous ones."
        )

    def outcome(self) -> str:
        return f"a step every {quantity(self.interval, 's')}."

    def remedied(self, position: int) -> list[Trajectory]:
        run = self.survey.runs[position]
        if run.times is None:
            return [run]
        if self._steps_needed > MOST_GROWTH * len(self.survey.steps):
            raise InputError(
                f"Resampling would make over {MOST_GROWTH} times as many steps, most of them "
                f"inside gaps. Apply {Gaps.remedy} first."
            )
        clock = run.clock
        count = int((clock[-1] - clock[0]) / self.interval + 1e-6) + 1
        times = clock[0] + self.interval * np.arange(count)
        positions = positions_of(times, clock)
        nearest = run.steps[positions.round().astype(np.int64)]
        events = run.events and {
            name: int(np.abs(nearest - step).argmin()) for name, step in run.events.items()
        }
        resampled = replace(
            run,
            states=interpolate(run.valid_states, positions),
            std=None if run.std is None else interpolate(run.std[run.steps], positions),
            times=times,
            events=events,
            metadata=metadata_at(run, nearest),
            mask=None,
            actions=None,
            rewards=None,
            observations=None,
        )
        return [resampled]

    @cached_property
    def _steps_needed(self) -> float:
        clocks = (run.clock for run in self.survey.runs if run.times is not None)
        return float(sum(clock[-1] - clock[0] for clock in clocks)) / self.interval
