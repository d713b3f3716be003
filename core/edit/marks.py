"""Events, which name a step, and segments, which name ranges of steps."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from warplens.arrays import Bools, true_runs
from warplens.data import Trajectory
from warplens.data.selection import SEGMENTS
from warplens.edit.records import as_step
from warplens.errors import InputError

Ranges = list[tuple[int, int]]


def checked_events(run: Trajectory, given: Any = None) -> dict[str, int]:
    """Those given, or else its own."""
    events = (run.events or {}) if given is None else given
    if not isinstance(events, Mapping):
        raise InputError("events must be a dict of names and steps, such as {'grasp': 40}.")
    return {name: as_step(step, run, f"the event {name!r}") for name, step in events.items()}


def checked_segments(run: Trajectory, given: Any = None) -> dict[str, Bools]:
    """Those given, or else its own, each as True at its steps."""
    own = run.metadata.get(SEGMENTS)
    segments = (own if isinstance(own, Mapping) else {}) if given is None else given
    remedy = "Give a dict of names and (first, last) steps, or lists of those."
    if not isinstance(segments, Mapping):
        raise InputError(f"segments have the wrong type. {remedy}")
    covered = {name: np.zeros(len(run), np.bool_) for name in segments}
    for name, ranges in segments.items():
        ends = np.array(ranges, dtype=object, ndmin=2)
        if ends.shape[1:] != (2,):
            raise InputError(f"The segment {name!r} is no range. {remedy}")
        for pair in ends:
            first, last = (as_step(end, run, f"the segment {name!r}") for end in pair)
            if last < first:
                raise InputError(f"The segment {name!r} ends before it begins. {remedy}")
            covered[name][first : last + 1] = True
    return covered


def as_ranges(covered: Bools) -> Ranges:
    return [(first, stop - 1) for first, stop in true_runs(covered).tolist()]


def with_segments(metadata: Mapping[str, Any], segments: Mapping[str, Bools]) -> dict[str, Any]:
    """The metadata with these in place of any that it had."""
    had_some = isinstance(metadata.get(SEGMENTS), Mapping)
    others = {name: value for name, value in metadata.items() if name != SEGMENTS or not had_some}
    ranges = {name: as_ranges(covered) for name, covered in segments.items() if covered.any()}
    return others | ({SEGMENTS: ranges} if ranges else {})
