"""Carrying events and segments across an alignment."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from warplens.analysis.sampled_costs import typical_cost
from warplens.arrays import Bools, Floats
from warplens.data import Collection, Trajectory, TrajectoryLike, as_collection, as_trajectory
from warplens.data.trajectory import described
from warplens.edit.marks import checked_events, checked_segments, with_segments
from warplens.edit.matching import Matching, check_alignable, match
from warplens.edit.records import record
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.progress import stage
from warplens.runtime import run_all


def transfer(
    source: TrajectoryLike,
    target: Any,
    measure: Measure,
    *,
    events: Mapping[str, int] | None = None,
    segments: Mapping[str, Any] | None = None,
) -> Any:
    """A copy of the target, or of each in a collection, with the source's events and segments.

    Its record has the local `costs` and the `confidence` by name, and lists as `lost` whatever lay
    on an unmatched part.

    Args:
        events: By name, a step of the source. By default, its own `events`.
        segments: By name, (first, last) steps or a list of those. By default, those in its
            `metadata["segments"]`, which is where they arrive.
    """
    check_alignable(measure)
    source = as_trajectory(source, "source")
    marks = checked_events(source, events), checked_segments(source, segments)
    if not any(marks):
        raise InputError(
            f"{source.name} has no events or segments to transfer. "
            "Give some, such as events={'grasp': 40} or segments={'reach': (0, 39)}."
        )
    if not _holds_several(target):
        return transferred(match(source, as_trajectory(target, "target"), measure), *marks)

    targets = as_collection(target)
    results = list(targets)

    def carry(place: int) -> None:
        results[place] = transferred(match(source, targets[place], measure), *marks)
        advance(1)

    with stage("Transferring", len(targets)) as advance:
        run_all(partial(carry, place) for place in range(len(targets)))
    return targets.noting(trajectories=results)


def transferred(
    matching: Matching, events: Mapping[str, int], segments: Mapping[str, Bools]
) -> Trajectory:
    target, ahead = matching.b, matching.partners()
    moved = {name: int(ahead.steps[at]) for name, at in events.items() if ahead.steps[at] >= 0}
    costs = {name: float(ahead.costs[events[name]]) for name in moved}
    arrived = {}
    back = matching.partners(1).steps if segments else ahead.steps
    for name, covered in segments.items():
        if (matched := covered & (ahead.steps >= 0)).any():
            # Each step of the target asks for its label, so that neighbouring segments stay apart.
            arrived[name] = (back >= 0) & covered[back]
            if not arrived[name].any():
                arrived[name][ahead.steps[matched]] = True
            costs[name] = float(ahead.costs[matched].mean())
    shares = confidence(matching, np.array([*costs.values()])).tolist()
    made = record(
        "transfer",
        [matching.a, target],
        matching.measure,
        costs=costs,
        confidence=dict(zip(costs, shares, strict=True)),
        lost=[name for name in events if name not in moved]
        + [name for name in segments if name not in arrived],
    )
    metadata = with_segments(target.metadata, checked_segments(target) | arrived) | made
    return described(target, events={**(target.events or {}), **moved} or None, metadata=metadata)


def confidence(matching: Matching, costs: Floats) -> Floats:
    """1 at no cost, falling to 0 at the median cost between any state of A and any of B."""
    measure = matching.measure
    typical = typical_cost(measure.local_metric, measure.z_normalize, matching.a, matching.b)
    return np.asarray(np.maximum(1 - costs / typical, 0.0))


def _holds_several(target: Any) -> bool:
    if isinstance(target, list | tuple) and target:
        return isinstance(target[0], Trajectory) or np.ndim(target[0]) == 2
    return isinstance(target, Collection) or getattr(target, "ndim", 0) == 3
