"""All that there is to say about an ensemble, against one trajectory or another ensemble."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from warplens.analysis.ensembles import words
from warplens.analysis.ensembles.branches import MOST_CLUSTERED, Branches, branches_of
from warplens.analysis.ensembles.comparison import (
    TAIL,
    EnsembleComparison,
    compared,
    transport_plan,
)
from warplens.analysis.ensembles.counterparts import Counterparts, counterparts
from warplens.analysis.ensembles.couplings import Coupling
from warplens.analysis.ensembles.distances import Distances, sampled
from warplens.analysis.ensembles.errors import Alignments, HorizonErrors, align_all, errors_in_step
from warplens.analysis.ensembles.horizon import Horizon
from warplens.analysis.ensembles.in_step import InStep
from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.ensemble import Ensemble, EnsembleLike, as_ensemble
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import serial_blas


@dataclass(frozen=True, eq=False)
class MeanGap:
    """The mean trajectory, and how far it lies from the real ones.

    Attributes:
        distances: From it to each particle.
        usual: The median distance from a particle to the nearest other one.
    """

    trajectory: Trajectory
    distances: Floats
    usual: float


@dataclass(frozen=True, eq=False)
class EnsembleStudy:
    """The particles of y against x. What is not listed here is computed when it is first read.

    Attributes:
        branches_x, branches: Those of x, and those of y.
        population: How many particles x and y were sampled from, if they were.
    """

    x: Ensemble
    y: Ensemble
    comparison: EnsembleComparison
    branches_x: Branches
    branches: Branches
    distances: Distances
    population: tuple[int, int] | None = None

    @cached_property
    def _coupling(self) -> Coupling:
        if self.comparison.diagnostics["method"] in ("matched", "transport"):
            return self.comparison.coupling
        return transport_plan(self.x, self.y, self.distances)

    @property
    def plan(self) -> Floats:
        """(x, y) which particles correspond: as declared if matched, and else by transport."""
        return self._coupling.plan

    @cached_property
    def partners(self) -> Ints:
        """For each particle of y, the one of x that it mostly corresponds to, or is nearest to."""
        return self._coupling.transposed.partners

    @cached_property
    def flows(self) -> Floats:
        """(branch of x, branch of y) the probability that the plan takes from one to the other."""
        rows, columns = (np.eye(len(own))[own.labels] for own in (self.branches_x, self.branches))
        return np.asarray(rows.T @ self._coupling.weigh(columns))

    @cached_property
    def branch_gaps(self) -> Floats:
        """(branch of x, branch of y) the distance between their medoids."""
        sides = self.branches_x, self.branches
        return self.distances.between(*(tuple(s.ensemble[b.medoid] for b in s) for s in sides))

    @cached_property
    def counterparts(self) -> tuple[Counterparts, Counterparts]:
        """What y has of the branches of x, and then what x has of those of y."""
        return (
            counterparts(self.branches_x, self.y, self.distances),
            counterparts(self.branches, self.x, self.distances),
        )

    @cached_property
    def branch_distances(self) -> Floats:
        """For each branch of y, the mean of its particles' `comparison.distances_y`."""
        values, weights = self.comparison.distances_y, self.y.weights
        means = (
            np.average(values[own.members], weights=weights[own.members] + (not own.probability))
            for own in self.branches
        )
        return np.fromiter(means, np.float64)

    @property
    def worst_branch(self) -> int:
        """The branch of y that lies farthest from x, of those with any probability."""
        is_possible = [own.probability > 0 for own in self.branches]
        return int(np.where(is_possible, self.branch_distances, -np.inf).argmax())

    @property
    def farthest(self) -> int:
        """The particle of y that lies farthest from x, of those with any weight."""
        return int(np.where(self.y.weights > 0, self.comparison.distances_y, -np.inf).argmax())

    @cached_property
    def errors(self) -> HorizonErrors:
        """Against the horizon, with each particle and its partner at the same step."""
        errors = errors_in_step(self.x, self.y, self.partners, self._in_step)
        return HorizonErrors.of(self.branches.horizon, errors, self.y.weights, self.branches.labels)

    @property
    def error_unit(self) -> str:
        return self._in_step.metric.unit

    @cached_property
    def alignments(self) -> Alignments:
        """Shape and timing for each particle, and the errors that aligning leaves."""
        found, measure = self.branches, self.distances.measure
        return align_all(self.x, self.y, self.partners, measure, found.horizon, found.labels)

    @cached_property
    def mean(self) -> MeanGap | None:
        """None for one particle, or if the measure needs more than a mean state has."""
        if len(self.y) == 1 or (mean := self._in_step.mean_of(self.y)) is None:
            return None
        try:
            gaps = self.distances.afresh([mean], self.y.particles)[0]
        except InputError:
            return None
        return MeanGap(mean, gaps, self.branches.usual_gap)

    @cached_property
    def sentence(self) -> str:
        return words.sentence(self)

    def completed(self) -> Self:
        """With all but the alignments computed, so that reading it takes no time."""
        _ = self.errors, self.mean, self.flows, self.branch_gaps, self.sentence
        return self

    @cached_property
    def _in_step(self) -> InStep:
        return InStep(self.branches.horizon, self.distances.measure, (*self.y, *self.x))

    def _repr_html_(self) -> str:
        return str(resolve_name("warplens.analysis.ensembles.display:study_html")(self))

    def __repr__(self) -> str:
        return f"<{self.sentence}>"


def study_ensembles(
    x: EnsembleLike,
    y: EnsembleLike,
    measure: Measure,
    method: str = "pairwise",
    *,
    tail: float = TAIL,
    threads: int | None = None,
    client: Any = None,
) -> EnsembleStudy:
    """Compare as `compare_ensembles` does, and find the branches of y and where they go wrong."""
    return studied(
        as_ensemble(x), as_ensemble(y), Distances(measure, threads, client), method, tail
    )


@serial_blas
def studied(
    x: Ensemble,
    y: Ensemble,
    distances: Distances,
    method: str,
    tail: float,
    most: int | None = None,
) -> EnsembleStudy:
    """With `most`, no matrix is of more than so many particles on both sides."""
    population = None
    if most and max(len(x), len(y)) > most and (method == "energy" or len(x) > 1):
        population = len(x), len(y)
        x = x.taking(sampled(x, most))
        if method == "matched" and x.identities and y.identities:
            kept = set(x.identities)
            y = y.taking(np.flatnonzero([own in kept for own in y.identities]))
        else:
            y = y.taking(sampled(y, most))
    comparison = compared(x, y, distances, method, tail)
    horizon = Horizon.of([*x, *y])
    own, other = (branches_of(s, distances, horizon, most or MOST_CLUSTERED) for s in (x, y))
    return EnsembleStudy(x, y, comparison, own, other, distances, population)
