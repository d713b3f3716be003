"""One reading of a large collection before a job: all that could be refused, and its identity."""

import hashlib
from collections.abc import Sequence

import numpy as np

from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.data.shards import Shards
from warplens.errors import InputError
from warplens.measures import Measure, PointwiseMeasure
from warplens.measures.blocks import work_of
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner, examples_of
from warplens.search.fingerprints import of_trajectory
from warplens.search.pace import MOST_TIMED

_CHECKED_AT_ONCE = 4096


class Survey:
    """
    Attributes:
        examples: One trajectory of each space.
        clocks: Stand-ins without states, one for each length or clock that a constraint can see.
        sample: A few trajectories of typical size.
    """

    def __init__(self, runs: CollectionLike | Shards, measure: Measure, version: str) -> None:
        if not isinstance(runs, Shards):
            whole = as_trajectories(runs)
            runs = Shards([lambda: whole])
        self.shards, self.ids, self.work = runs, list[str | None](), 0.0
        self.examples: list[Trajectory] = []
        self.sample: list[Trajectory] = []
        self._measure, self._clocks = measure, dict[object, Trajectory]()
        digest, rng = hashlib.sha256(), np.random.default_rng(0)
        for members in runs:
            for start in range(0, len(members), _CHECKED_AT_ONCE):
                self._check(members[start : start + _CHECKED_AT_ONCE])
            for each in members:
                digest.update(of_trajectory(each, measure, version) + ascii(each.id).encode())
                self.ids.append(each.id)
                self.work += work_of(each)
                if len(self.sample) < MOST_TIMED:
                    self.sample.append(each)
                elif (place := int(rng.random() * len(self.ids))) < MOST_TIMED:
                    self.sample[place] = each
        if not self.ids:
            raise InputError("There is nothing to compare. Give at least one trajectory.")
        self.digest = digest.hexdigest()

    def check_against(self, other: "Survey") -> None:
        examples_of([*self.examples, *other.examples])
        self._measure._check(list(self._clocks.values()), list(other._clocks.values()))

    def _check(self, members: Sequence[Trajectory]) -> None:
        measure = self._measure
        self.examples = examples_of([*self.examples, *members])
        Scanner(measure, members)
        reads_clock = measure._needs_times or isinstance(measure, PointwiseMeasure)
        for each in () if isinstance(measure, EmbeddingMeasure) else map(measure.prepare, members):
            times = None if each.times is None else each.clock
            kind = times.tobytes() if times is not None and reads_clock else len(each.steps)
            if (key := (kind, times is None)) not in self._clocks:
                self._clocks[key] = Trajectory(np.zeros(len(each.steps)), times, id=each.id)
