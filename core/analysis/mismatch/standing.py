"""Is a distance large? Its rank among the pairs of a collection."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warplens.analysis.context import Group, count_pairs, sample_pairs
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure

_FEWEST_PAIRS = 5
_MOST_SECONDS = 1.5  # For each sample. Only slow measures and local metrics get that far.


@dataclass(frozen=True)
class Rank:
    """`percentile` is how many in 100 of the `sampled` pairs are nearer; ties count half."""

    percentile: float
    sampled: int
    population: int


@dataclass(frozen=True)
class Standing:
    """Among all pairs, and among those whose members share a label. None if there are too few."""

    overall: Rank | None
    same_label: Rank | None

    @property
    def sentence(self) -> str:
        ranks = {"the collection’s pairs": self.overall, "its same-label pairs": self.same_label}
        parts = [
            f"{rank.percentile:.0f}% of {name} ({rank.sampled:,} of {rank.population:,} measured)"
            for name, rank in ranks.items()
            if rank
        ]
        return f"Farther apart than {', and '.join(parts)}." if parts else ""


class Sample(NamedTuple):
    values: Floats
    population: int

    def rank(self, value: float) -> Rank | None:
        if len(self.values) < _FEWEST_PAIRS:
            return None
        is_tied = np.isclose(self.values, value, rtol=1e-9, atol=0)
        share = np.where(is_tied, 0.5, self.values < value).mean()
        return Rank(100 * float(share), len(self.values), self.population)


class Background(NamedTuple):
    """Sampled distances, which serve every pair of their collection."""

    overall: Sample
    same_label: Sample

    def standing(self, value: float) -> Standing:
        return Standing(self.overall.rank(value), self.same_label.rank(value))


def sample_background(
    measure: Measure,
    runs: Iterable[Trajectory],
    others: Iterable[Trajectory] | None = None,
) -> Background:
    """Of the pairs within runs, or between them and others, less any that the measure refuses."""
    xs, ys = list(runs), None if others is None else list(others)
    theirs = _by_label(ys or ())
    alike = [(own, None if ys is None else theirs[label]) for label, own in _by_label(xs).items()]
    return Background(_sample(measure, [(xs, ys)]), _sample(measure, alike))


def _sample(measure: Measure, groups: Sequence[Group]) -> Sample:
    values, population = [], sum(count_pairs(*group) for group in groups)
    deadline = None
    for a, b in sample_pairs(groups) if population >= _FEWEST_PAIRS else ():
        with suppress(InputError):
            values.append(measure.distance(a, b))
        deadline = deadline or time.thread_time() + _MOST_SECONDS  # The first may have compiled.
        if time.thread_time() > deadline:
            break
    return Sample(np.array(values), population)


def _by_label(runs: Sequence[Trajectory]) -> dict[str, list[Trajectory]]:
    groups = defaultdict(list)
    for run in runs:
        if run.label is not None:
            groups[str(run.label)].append(run)
    return groups
