"""The branches of an ensemble: which particles take each, how likely it is, and where it leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from warplens.analysis.ensembles.distances import Distances, sampled
from warplens.analysis.ensembles.horizon import Horizon
from warplens.analysis.ensembles.in_step import InStep
from warplens.analysis.ensembles.modes import find_modes
from warplens.analysis.ensembles.splits import Moments, parting
from warplens.arrays import Floats, Ints
from warplens.data.ensemble import Ensemble, EnsembleLike, as_ensemble
from warplens.measures import Measure

MOST_CLUSTERED = 4096

_EXAMPLES = 6  # Of each branch, that the particles outside a sample are compared with.


@dataclass(frozen=True, eq=False)
class Branch:
    """Particles that go one way.

    Attributes:
        members: Their places in the ensemble.
        medoid: The place of the most central one.
        parent: The likelier branch that it stays with longest; None for the likeliest.
        split_step, split_time: Where it leaves that one, and when, if there are timestamps. None
            too if the two differ at no one step.
    """

    members: Ints
    probability: float
    medoid: int
    parent: int | None
    split_step: int | None
    split_time: float | None


@dataclass(frozen=True, eq=False)
class Branches:
    """A sequence of branches, the likeliest first.

    Attributes:
        labels: The branch of each particle.
        split_steps: (branch, branch) where each two part; NaN if at no one step.
        clustered: The places of the particles that the branches were found among. Any others
            have joined the nearest.
        matrix: The distances between those particles.
    """

    ensemble: Ensemble
    branches: tuple[Branch, ...]
    labels: Ints
    split_steps: Floats
    horizon: Horizon
    clustered: Ints
    matrix: Floats

    @cached_property
    def usual_gap(self) -> float:
        """The median distance from a particle to the nearest other one."""
        others = ~np.eye(len(self.matrix), dtype=bool) | (len(self.matrix) == 1)
        return float(np.median(self.matrix.min(axis=1, where=others, initial=np.inf)))

    def __len__(self) -> int:
        return len(self.branches)

    def __iter__(self) -> Iterator[Branch]:
        return iter(self.branches)

    def __getitem__(self, k: int | np.integer[Any]) -> Branch:
        return self.branches[k]

    def __repr__(self) -> str:
        return f"<Branches: {', '.join(f'{each.probability:.1%}' for each in self)}>"


def find_branches(
    ensemble: EnsembleLike, measure: Measure, *, threads: int | None = None, client: Any = None
) -> Branches:
    """The branches that a fitted measure sees in an ensemble; one, unless there is evidence."""
    particles, distances = as_ensemble(ensemble), Distances(measure, threads, client)
    return branches_of(particles, distances, Horizon.of(particles.particles), MOST_CLUSTERED)


def branches_of(ensemble: Ensemble, distances: Distances, horizon: Horizon, most: int) -> Branches:
    clustered = sampled(ensemble, most)
    matrix = distances.within(ensemble.taking(clustered).particles)
    plain = _as_dissimilarity(matrix)
    modes = find_modes(plain)
    groups = [np.flatnonzero(modes == k) for k in range(modes.max() + 1)]
    # The most central first.
    groups = [own[np.argsort(plain[np.ix_(own, own)].sum(axis=1), kind="stable")] for own in groups]
    labels = np.zeros(len(ensemble), np.int64)
    labels[clustered] = modes
    if len(groups) > 1 and len(others := np.setdiff1d(np.arange(len(ensemble)), clustered)):
        examples = np.concatenate([own[:: -(-len(own) // _EXAMPLES)] for own in groups])
        sides = (tuple(ensemble[k] for k in places) for places in (clustered[examples], others))
        gaps = distances.between(*sides)
        labels[others] = modes[examples[gaps.argmin(axis=0)]]

    probabilities = np.bincount(labels, ensemble.weights)
    order = np.lexsort([np.array([own.min() for own in groups]), -probabilities.round(12)])
    labels = np.argsort(order)[labels]
    members = [np.flatnonzero(labels == k) for k in range(len(order))]
    steps = _split_steps(ensemble, members, horizon, distances.measure)
    branches = []
    for k, mode in enumerate(order):
        parent = int(np.nan_to_num(steps[k, :k], nan=-1).argmax()) if k else None
        step = None if parent is None or np.isnan(steps[k, parent]) else int(steps[k, parent])
        medoid, time = (
            int(clustered[groups[mode][0]]),
            step if step is None else horizon.time_at(step),
        )
        branches.append(Branch(members[k], float(probabilities[mode]), medoid, parent, step, time))
    return Branches(ensemble, tuple(branches), labels, steps, horizon, clustered, matrix)


def _as_dissimilarity(matrix: Floats) -> Floats:
    """Symmetric and 0 on the diagonal, which soft-DTW and open ends are not."""
    halves = matrix - matrix.diagonal()
    return np.asarray(np.maximum(halves + halves.T, 0) / 2)


def _split_steps(
    ensemble: Ensemble, members: Sequence[Ints], horizon: Horizon, measure: Measure
) -> Floats:
    steps = np.full((len(members), len(members)), np.nan)
    if len(members) > 1:
        in_step = InStep(horizon, measure, ensemble.particles)
        moments = [Moments.of((ensemble[k] for k in own), in_step) for own in members]
        for i, j in combinations(range(len(members)), 2):
            if (place := parting(moments[i], moments[j])) is not None:
                steps[i, j] = steps[j, i] = horizon.steps[place]
    return steps
