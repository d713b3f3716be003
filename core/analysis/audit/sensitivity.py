"""How far a measure puts a trajectory from changed copies of itself."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from warplens.analysis.audit.expectations import Behaviour, expectations
from warplens.analysis.audit.sample import Sample
from warplens.analysis.audit.transforms import TRANSFORMS, Changes, unmasked
from warplens.analysis.audit.work import TIE, Record
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import check_cancelled

# In typical distances: where the strongest response to a change contradicts what is expected.
NOTICEABLE, LARGE = 0.01, 0.5

_MOST_PROBES, _FEWEST_PROBES = 12, 3
_SAMPLE_PER_PROBE = 6  # So that the copies cost no more than the sample's own distances.
_MOST_KEPT = 2**19  # Numbers in the probes. Their copies take 45 times as many.


@dataclass(frozen=True)
class Sensitivity(Record):
    """One measure under one transform.

    Attributes:
        observed: For each strength, the median distance from a trajectory to its changed copy,
            over that between different trajectories. NaN where the measure refuses most copies.
        is_surprising: Whether that contradicts `expected`.
    """

    strengths: tuple[float, ...]
    observed: tuple[float, ...]
    expected: Behaviour | None
    is_surprising: bool


class Probes:
    """A few trajectories, with every changed copy of each."""

    def __init__(self, sample: Sample, changes: Changes) -> None:
        count = int(np.clip(len(sample.runs) // _SAMPLE_PER_PROBE, _FEWEST_PROBES, _MOST_PROBES))
        self.members = sample.some(count, "probes")
        self.runs = [unmasked(sample.runs[k]) for k in self.members]
        self._changes = deepcopy(changes)
        is_small = sum(run.states.size for run in self.runs) < _MOST_KEPT
        self._kept = list(self._copies()) if is_small else None

    def _copies(self) -> Iterator[list[Trajectory]]:
        """For each transform and strength in turn; the same ones every time."""
        changes = deepcopy(self._changes)
        for each in TRANSFORMS.values():
            for strength in each.strengths:
                yield [each.apply(changes, run, strength) for run in self.runs]

    def sensitivities(
        self, measure: Measure, distances: Floats
    ) -> tuple[float, dict[str, Sensitivity]]:
        """The typical distance among `distances`, and the response to each transform."""
        own = [measure.distance(run, run) for run in self.runs]
        typical, found = typical_distance(distances), {}
        responses = (self._response(measure, each, own) for each in self._kept or self._copies())
        for key, expected in expectations(measure).items():
            observed = tuple(next(responses) / typical for _ in TRANSFORMS[key].strengths)
            is_surprising = _contradicts(expected, observed)
            found[key] = Sensitivity(TRANSFORMS[key].strengths, observed, expected, is_surprising)
        return typical, found

    def _response(self, measure: Measure, copies: list[Trajectory], own: list[float]) -> float:
        responses = []
        for run, copy, itself in zip(self.runs, copies, own, strict=True):
            check_cancelled()
            try:
                responses.append(abs(measure.distance(run, copy) - itself))
            except InputError:
                continue  # The copy has left the measure's window, or a model's region.
        return float(np.median(responses)) if 2 * len(responses) > len(copies) else math.nan


def typical_distance(distances: Floats) -> float:
    """The median over the pairs that differ. Soft-DTW's counts from its value against itself."""
    beyond = np.abs(distances - np.diag(distances)[:, np.newaxis])
    beyond = beyond[beyond > TIE * beyond.max()]
    return float(np.median(beyond)) if len(beyond) else math.nan


def _contradicts(expected: Behaviour | None, observed: tuple[float, ...]) -> bool:
    most = np.fmax.reduce(observed)
    contradictions = {
        "ignores": most > NOTICEABLE,
        "tolerates": most > LARGE,
        "reacts": most < NOTICEABLE,
    }
    return bool(contradictions.get(expected or "", False))
