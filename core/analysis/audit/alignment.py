"""How far a measure's alignment lies from one that is known."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from warplens.analysis.audit.baselines import in_full
from warplens.analysis.audit.intervals import Estimate, mean_of
from warplens.analysis.audit.sample import Sample
from warplens.analysis.audit.transforms import Changes, unmasked, warped_positions
from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import check_cancelled

WARP, NOISE = 0.6, 0.1
_MOST_EVENT_PAIRS = 50


class Known(NamedTuple):
    """These steps of A belong with those of B. A comes from the sample's `member`."""

    member: int
    a: Trajectory
    b: Trajectory
    in_a: Floats
    in_b: Floats


def planted_warps(sample: Sample, members: Ints, changes: Changes) -> Iterator[Known]:
    """A noisy copy at another speed, against its original."""
    for member in members.tolist():
        run = unmasked(sample.runs[member])
        copy = changes.noise(changes.warp(run, WARP), NOISE)
        yield Known(member, copy, run, np.arange(float(len(run))), warped_positions(run, WARP))


def shared_events(sample: Sample) -> Iterator[Known]:
    """Pairs of one label, if there are labels, that name the same events."""
    rng = sample.random("partners")
    eventful = np.flatnonzero([bool(run.events) for run in sample.runs])
    for member in sample.some(_MOST_EVENT_PAIRS, "events", eventful).tolist():
        a = sample.runs[member]
        alike = eventful[(sample.labels[eventful] == sample.labels[member]) & (eventful != member)]
        for b in (sample.runs[k] for k in rng.permutation(alike)):
            own, other = a.events or {}, b.events or {}
            if steps := [(own[name], other[name]) for name in own if name in other]:
                yield Known(member, a, b, *np.array(steps, np.float64).T)
                break


def alignment_error(measure: Measure, known: list[Known], sample: Sample) -> Estimate | None:
    """The mean of |true − found|, in steps of B. None for a measure that aligns nothing."""
    if (aligner := in_full(measure)) is None:
        return None
    errors = {}
    for member, a, b, in_a, in_b in known:
        check_cancelled()
        try:
            positions = aligner.compare(a, b).positions
        except InputError:
            return None  # The true path lies outside what the measure admits.
        if positions is None:
            return None
        errors[member] = np.abs(partners(positions, a, b, in_a) - in_b).mean()
    return mean_of(list(errors.values()), np.array(list(errors)), sample) if errors else None


def partners(positions: Floats, a: Trajectory, b: Trajectory, steps: Floats) -> Floats:
    """Where in B these steps of A are paired: the mean of several, or between the nearest pairs."""
    if not len(positions):
        positions = np.array([[a.steps[0], b.steps[0]], [a.steps[-1], b.steps[-1]]], np.float64)
    paired, which, counts = np.unique(positions[:, 0], return_inverse=True, return_counts=True)
    return np.asarray(np.interp(steps, paired, np.bincount(which, positions[:, 1]) / counts))
