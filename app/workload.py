"""The time that long jobs take, and the refusal of one that nobody would wait for."""

import math
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager

from warplens.app.limits import slowness
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.names import counted
from warplens.progress import also_reporting_to
from warplens.runtime import core_count
from warplens.scheduling import shared_cores
from warplens.search.pace import ROUGHNESS, paces

LONGEST_JOB = 15  # Minutes.

_FEWEST_DIMENSIONS, _OVERHEAD = 16, 3e4  # A pair never costs less than these make it.
_QUICKER = "fewer steps, a quicker measure or local metric"
_WATCHED = 4.0  # Seconds over which a running job's pace is taken.


def pair_work(measure: Measure, runs: Sequence[Trajectory]) -> float:
    """Of an average pair without a window, in cells × dimensions of plain DTW."""
    cell = max(runs[0].dim, _FEWEST_DIMENSIONS) * slowness(measure, runs[0], runs[-1])
    return _steps(runs) ** 2 * cell + _OVERHEAD


def check_affordable(
    measure: Measure, xs: Sequence[Trajectory], ys: Sequence[Trajectory], pairs: int
) -> None:
    """For so many pairs of one of the xs and one of the ys."""
    prepared = min(len(ys), 2 * pairs)
    try:
        for pace in paces(measure, xs, ys):
            if pace.seconds(prepared, pairs) * ROUGHNESS < 60 * LONGEST_JOB:
                return
    except InputError:  # If the job meets the same pair, it says so.
        return
    minutes = pace.seconds(prepared, max(pairs / (shared_cores() or core_count()), 1)) / 60
    if minutes > LONGEST_JOB:
        job = f"{measure.title} on {pairs:,} pairs of about {_steps(ys):,.0f} steps"
        raise _refusal(job, minutes, _QUICKER)


def refusing_if_slow(job: str, remedy: str = _QUICKER) -> AbstractContextManager[None]:
    """For work whose time shows only as it runs, such as a search that rules out what it can."""
    since, done_then, was_slow = time.monotonic(), 0.0, False

    def watch(_: str, done: float) -> None:
        nonlocal since, done_then, was_slow
        now = time.monotonic()
        if not done:
            since, done_then, was_slow = now, 0.0, False
        elif now - since >= _WATCHED and done > done_then:
            minutes = (now - since) / (done - done_then) * (1 - done) / 60
            if was_slow and minutes > LONGEST_JOB:  # One slow spell may have been compiling.
                raise _refusal(job, minutes, remedy)
            since, done_then, was_slow = now, done, minutes > LONGEST_JOB

    return also_reporting_to(watch)


def _refusal(job: str, minutes: float, remedy: str) -> InputError:
    return InputError(
        f"{job} could take {counted(math.ceil(minutes), 'minute')}, and the app stops at "
        f"{LONGEST_JOB}. Use {remedy}, or the command line."
    )


def _steps(runs: Sequence[Trajectory]) -> float:
    return sum(map(len, runs)) / len(runs)
