"""The time that many distances take, and the refusal of a job that nobody would wait for."""

import math
from collections.abc import Sequence

from warplens.app.limits import slowness
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import core_count

LONGEST_JOB = 15  # Minutes.

_FEWEST_DIMENSIONS, _OVERHEAD = 16, 3e4  # A pair never costs less than these make it.
_SECONDS_PER_WORK = 3e-11


def pair_work(measure: Measure, runs: Sequence[Trajectory]) -> float:
    """Of an average pair without a window, in cells × dimensions of plain DTW."""
    cell = max(runs[0].dim, _FEWEST_DIMENSIONS) * slowness(measure, runs[0], runs[-1])
    return _steps(runs) ** 2 * cell + _OVERHEAD


def check_affordable(measure: Measure, runs: Sequence[Trajectory], pairs: int) -> None:
    minutes = pairs * pair_work(measure, runs) * _SECONDS_PER_WORK / core_count() / 60
    if minutes > LONGEST_JOB:
        raise InputError(
            f"{measure.title} on {pairs:,} pairs of about {_steps(runs):,.0f} steps could take "
            f"{math.ceil(minutes):,} minutes, and the app stops at {LONGEST_JOB}. "
            "Use fewer steps, a quicker measure or local metric, or the command line."
        )


def _steps(runs: Sequence[Trajectory]) -> float:
    return sum(map(len, runs)) / len(runs)
