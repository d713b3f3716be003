"""One axis of steps for particles that may be ragged, masked or sampled at times of their own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory
from warplens.data.resampling import positions_of

_MOST_CELLS = 2**24  # Particles × steps.
_SAME_CLOCK = 0.01  # Of a step.


@dataclass(frozen=True, eq=False)
class Horizon:
    """Steps from each particle's own start.

    Attributes:
        steps: All of them, unless the particles are so many and so long that some must do.
        times: The seconds since the start at each, if all particles have timestamps.
        is_resampled: Whether clocks differ. A step is then the median interval between samples.
    """

    steps: Ints
    times: Floats | None
    is_resampled: bool = False

    @classmethod
    def of(cls, runs: Sequence[Trajectory]) -> "Horizon":
        longest = max(runs, key=lambda run: run.steps[-1])
        count = int(longest.steps[-1]) + 1
        stride = math.ceil(count * len(runs) / _MOST_CELLS)
        if count == 1 or any(run.times is None for run in runs):
            return cls(np.arange(0, count, stride), None)
        intervals = np.concatenate([np.diff(run.clock) / np.diff(run.steps) for run in runs])
        interval = float(np.median(intervals)) if len(intervals) else 1.0
        clock = np.interp(np.arange(count), longest.steps, _elapsed(longest, interval))
        clock[: longest.steps[0]] = interval * np.arange(longest.steps[0])
        drift = max(np.abs(_elapsed(run, interval) - clock[run.steps]).max() for run in runs)
        if drift <= _SAME_CLOCK * interval:
            return cls(np.arange(0, count, stride), clock[::stride])
        last = round(max(run.clock[-1] - run.clock[0] for run in runs) / interval)
        steps = np.arange(0, last + 1, max(math.ceil(last * stride / (2 * count)), 1))
        return cls(steps, steps * interval, is_resampled=True)

    def __len__(self) -> int:
        return len(self.steps)

    def time_at(self, step: int) -> float | None:
        return None if self.times is None else float(np.interp(step, self.steps, self.times))

    def positions(self, run: Trajectory) -> tuple[Bools, Floats]:
        """At which steps a particle is there, and its position among its valid states at those."""
        if self.is_resampled and self.times is not None:
            elapsed = run.clock - run.clock[0]
            is_there = self.times <= elapsed[-1] * (1 + 1e-9)
            return is_there, positions_of(self.times[is_there], elapsed)
        own = run.steps
        places = np.minimum(np.searchsorted(own, self.steps), len(own) - 1)
        is_there = own[places] == self.steps
        return is_there, places[is_there].astype(np.float64)


def _elapsed(run: Trajectory, interval: float) -> Floats:
    """Since step 0, even if that is masked."""
    clock = run.clock
    return np.asarray(clock - clock[0] + interval * run.steps[0])
