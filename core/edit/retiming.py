"""The same states on another trajectory's clock."""

from dataclasses import replace

import numpy as np

from warplens.arrays import Floats
from warplens.checks import as_number
from warplens.data import Trajectory, TrajectoryLike
from warplens.edit.matching import Matching, match
from warplens.edit.records import SOURCE, record
from warplens.errors import InputError
from warplens.measures import Measure


def retime(
    a: TrajectoryLike, onto: TrajectoryLike, measure: Measure, *, amount: float = 1.0
) -> Trajectory:
    """A with each timestamp moved, by this share, to when the other reaches that state.

    Only the times change, and they still increase strictly. Without timestamps, a step counts as a
    second. Before the first pair and after the last, A keeps its own pace.
    """
    amount = as_number("amount", amount, 0, 1)
    return retimed(match(a, onto, measure), amount)


def retimed(matching: Matching, amount: float) -> Trajectory:
    a, b, (in_a, in_b) = matching.a, matching.b, matching.warp.T
    if 0 < amount < 1 and (a.times is None) != (b.times is None):
        timed, other = (b, a) if a.times is None else (a, b)
        raise InputError(
            f"{timed.name} has timestamps, but {other.name} has none, so no clock lies between "
            "theirs. Give timestamps to both, or retime with an amount of 1."
        )
    if amount == 1 and in_b[0] == in_b[-1] and in_a[0] < in_a[-1]:
        raise InputError(
            f"All of {a.name} is paired with one moment of {b.name}, so its timestamps could not "
            "increase. Lower the amount, or choose another measure."
        )
    own, theirs = time_at(a, in_a), time_at(b, in_b)
    beyond = a.clock - a.clock.clip(own[0], own[-1])
    target = np.interp(a.clock, own, theirs) + beyond
    times = np.full(len(a), np.nan)
    times[a.steps] = strictly_rising((1 - amount) * a.clock + amount * target)
    return replace(
        a,
        times=times if amount else a.times,
        id=f"retime({a.id}, {b.id})",
        source=SOURCE,
        metadata={**a.metadata, **record("retime", [a, b], matching.measure, amount=amount)},
    )


def time_at(run: Trajectory, positions: Floats) -> Floats:
    return np.asarray(np.interp(positions, run.steps, run.clock))


def strictly_rising(times: Floats) -> Floats:
    """Times that rounding has made equal, as it can with dates, move apart by a few last bits."""
    if (np.diff(times) > 0).all():
        return times
    ramp = np.arange(len(times)) * 4 * np.spacing(np.abs(times).max())
    return np.asarray(np.maximum.accumulate(times - ramp) + ramp)
