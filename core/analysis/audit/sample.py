"""The trajectories that an audit works on, and what is known of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from warplens.analysis.audit.fields import (
    AUTO,
    NONE,
    FieldLike,
    Fields,
    codes,
    look_up,
    numbers,
    trajectory_fields,
)
from warplens.arrays import Bools, Floats, Ints
from warplens.checks import as_count
from warplens.data import Trajectory
from warplens.data.compatibility import check_comparable
from warplens.errors import InputError
from warplens.names import counted, letters

LARGEST_SAMPLE = 5000
LONGEST = 20_000  # Steps, as a root mean square.

_USUAL_SAMPLE, _LEAST_SAMPLE = 500, 10
_WORK_BUDGET = 6e10  # Cells × dimensions of one matrix: a second or two.
_FEWEST_DIMENSIONS = 32  # Below this, a cell costs much the same.
_DRAWN_TOGETHER = 4  # Of one label, so that even a rare one keeps something to retrieve.
_GROUP_WORDS = {"speaker", "operator", "episode", "subject", "participant", "session", "writer"}


@dataclass(frozen=True, eq=False)
class Sample:
    """Labels and groups are codes from 0. A missing label is −1, and a missing score NaN.

    Attributes:
        groups: Without any, each trajectory is a group of its own.
        names: The field that gave each of "labels", "groups" and "scores", if one did.
    """

    runs: Sequence[Trajectory]
    labels: Ints
    groups: Ints
    scores: Floats
    names: dict[str, str]
    seed: int

    @cached_property
    def may_match(self) -> Bools:
        """Whether a row may retrieve a column: from another group, and labelled if any is."""
        apart = self.groups[:, np.newaxis] != self.groups
        return np.asarray(apart & (self.labels >= 0) if "labels" in self.names else apart)

    @cached_property
    def is_relevant(self) -> Bools:
        same = self.labels[:, np.newaxis] == self.labels
        return np.asarray(same & self.may_match & (self.labels >= 0))

    @cached_property
    def queries(self) -> Ints:
        """Those with something to find."""
        return np.flatnonzero(self.is_relevant.any(axis=1))

    @property
    def median_steps(self) -> int:
        return math.ceil(float(np.median([len(run.steps) for run in self.runs])))

    def random(self, purpose: str) -> np.random.Generator:
        """The same numbers for every measure."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def some(self, most: int, purpose: str, among: Ints | None = None) -> Ints:
        among = np.arange(len(self.runs)) if among is None else among
        return np.sort(self.random(purpose).permutation(among)[:most])

    def ungrouped(self) -> "Sample":
        names = {role: name for role, name in self.names.items() if role != "groups"}
        return replace(self, groups=np.arange(len(self.runs)), names=names)

    def part(self, members: Ints) -> "Sample":
        own = {name: getattr(self, name)[members] for name in ("labels", "groups", "scores")}
        return replace(self, runs=[self.runs[k] for k in members], **own)


def draw_sample(
    runs: Sequence[Trajectory],
    labels: FieldLike,
    groups: FieldLike,
    scores: FieldLike,
    size: int | None,
    seed: int,
    is_usable: Bools | None = None,
) -> Sample:
    """All of `runs`, or as many as `size` or else the budget allows, in their own order."""
    as_count("seed", seed, 0)
    usable = np.arange(len(runs)) if is_usable is None else np.flatnonzero(is_usable)
    if len(usable) < 2:
        is_trained = len(usable) < len(runs)
        raise InputError(
            f"An audit compares different trajectories, and has {len(usable)}"
            + (
                " that no measure was trained on. Audit other data, or train with --hold-out."
                if is_trained
                else ". Give a collection of at least two."
            )
        )
    check_comparable(runs)
    whole = _described(runs, labels, groups, scores, seed)
    size = _affordable(runs) if size is None else size
    as_count("sample", size, 2)
    if min(size, len(usable)) > LARGEST_SAMPLE:
        raise InputError(
            f"An audit holds all distances of its sample. Give at most {LARGEST_SAMPLE:,}."
        )
    drawn = _in_small_sets(whole.labels[usable], whole.random("sample"))[:size]
    sample = whole.part(np.sort(usable[drawn]))
    if "groups" in sample.names and _is_named(groups, AUTO) and not _can_leave_out(sample):
        return sample.ungrouped()
    if not sample.may_match.any() and "groups" in sample.names:
        raise InputError("Leaving a trajectory’s own group out leaves nothing. Give other groups.")
    return sample


def _can_leave_out(sample: Sample) -> bool:
    return bool(len(sample.queries) if "labels" in sample.names else np.ptp(sample.groups))


def _described(
    runs: Sequence[Trajectory], labels: FieldLike, groups: FieldLike, scores: FieldLike, seed: int
) -> Sample:
    fields, count = trajectory_fields(runs), len(runs)
    names: dict[str, str] = {}

    def values(role: str, given: FieldLike, usual: str | None) -> Sequence[Any]:
        if _is_named(given, AUTO):
            given = usual if usual in fields else None
        if given is None or _is_named(given, NONE):
            return [None] * count
        names[f"{role}s"], found = look_up(given, fields, count, role)
        return found

    label_codes = codes(values("label", labels, "label"))
    if "labels" in names and label_codes.max() < 1:
        raise InputError("The labels are all alike. Give at least two kinds, or labels=None.")
    group_codes = codes(values("group", groups, _usual_group(fields, names.get("labels"))))
    group_codes = np.where(group_codes < 0, count + np.arange(count), group_codes)
    found = numbers(values("score", scores, "return"), names.get("scores", ""))
    return Sample(runs, label_codes, group_codes, found, names, seed)


def _is_named(given: FieldLike, name: str) -> bool:
    return isinstance(given, str) and given == name


def _usual_group(fields: Fields, labels: str | None) -> str | None:
    """A field such as "speaker_id" that several trajectories share."""
    for name, values in fields.items():
        words = set(letters(name)) - {"id", "name"}
        if name != labels and words and words <= _GROUP_WORDS and len(set(values)) < len(values):
            return name
    return None


def checked_length(runs: Sequence[Trajectory], remedy: str = "") -> float:
    """The root mean square of the numbers of steps."""
    steps = math.sqrt(np.mean([len(run) ** 2 for run in runs]))
    if steps > LONGEST:
        raise InputError(
            f"Trajectories of about {counted(round(steps), 'step')} are too long for the many "
            f"comparisons in an audit, whose limit is {LONGEST:,}. Cut or thin them{remedy}."
        )
    return steps


def _affordable(runs: Sequence[Trajectory]) -> int:
    steps = checked_length(runs, ", or accept the wait by giving the size of the sample")
    pairs = _WORK_BUDGET / (steps**2 * max(runs[0].dim, _FEWEST_DIMENSIONS))
    return int(np.clip(math.sqrt(2 * pairs), _LEAST_SAMPLE, _USUAL_SAMPLE))


def _in_small_sets(labels: Ints, rng: np.random.Generator) -> Ints:
    """A random order in which a few of one label follow each other. The unlabelled come last."""
    order = np.lexsort((rng.random(len(labels)), labels))
    place = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    sets = np.cumsum(place % _DRAWN_TOGETHER == 0)
    turns = rng.random(sets[-1] + 1)[sets] + (labels[order] < 0)
    return np.asarray(order[np.argsort(turns, kind="stable")])
