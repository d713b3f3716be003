"""Which particles of two ensembles count against each other, with what weight and distance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.measures.limits import check_matrix


@dataclass(frozen=True, eq=False)
class Plan:
    """Any pair may have weight. `masses`, `means` and `partners` are of the rows."""

    matrix: Floats
    plan: Floats

    def __post_init__(self) -> None:
        self.matrix.flags.writeable = self.plan.flags.writeable = False

    @property
    def transposed(self) -> "Plan":
        return Plan(self.matrix.T, self.plan.T)

    @property
    def masses(self) -> Floats:
        return np.asarray(self.plan.sum(axis=1))

    @property
    def means(self) -> Floats:
        """One without weight has no partners, and takes the others' weights."""
        totals = self.masses
        means = np.einsum("ij,ij->i", self.plan, self.matrix) / np.where(totals > 0, totals, 1)
        means[totals == 0] = self.matrix[totals == 0] @ self.transposed.masses
        return np.asarray(means)

    @property
    def partners(self) -> Ints:
        """The column that gets the most of its weight; without any, the nearest."""
        nearest = self.matrix.argmin(axis=1)
        return np.asarray(np.where(self.masses > 0, self.plan.argmax(axis=1), nearest))

    def weigh(self, by_column: Floats) -> Floats:
        return self.plan @ by_column


@dataclass(frozen=True, eq=False)
class Matching:
    """The same in linear memory, where each row has one column of its own."""

    partners: Ints
    masses: Floats
    means: Floats

    @property
    def transposed(self) -> "Matching":
        rows = np.argsort(self.partners)
        return Matching(rows, self.masses[rows], self.means[rows])

    @cached_property
    def matrix(self) -> Floats:
        return self._spread(self.means, np.nan)

    @cached_property
    def plan(self) -> Floats:
        return self._spread(self.masses, 0.0)

    def weigh(self, by_column: Floats) -> Floats:
        return self.masses[:, np.newaxis] * by_column[self.partners]

    def _spread(self, values: Floats, elsewhere: float) -> Floats:
        check_matrix(count := len(values), count)
        square = np.full((count, count), elsewhere)
        square[np.arange(count), self.partners] = values
        square.flags.writeable = False
        return square


Coupling = Plan | Matching
