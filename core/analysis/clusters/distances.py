"""A collection's distances in bounded memory: a matrix for a sample, and a link for the rest."""

from dataclasses import dataclass

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.checks import as_count
from warplens.data import Collection
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.checks import check_measure
from warplens.progress import stage
from warplens.search import Index

MOST_SAMPLED = 20_000  # Its matrix takes 3.2 GB.
_QUERIES_PER_CALL = 500


@dataclass(frozen=True, eq=False)
class SampledDistances:
    """`matrix` is between the members at the positions `sample`: symmetric, and not negative."""

    runs: Collection
    measure: Measure
    sample: Ints
    matrix: Floats
    notes: tuple[str, ...]

    @property
    def rest(self) -> Ints:
        return np.setdiff1d(np.arange(len(self.runs)), self.sample)


def sample_distances(runs: Collection, measure: Measure, size: int) -> SampledDistances:
    """The sample is uniform and repeatable; all of the collection, if that is no larger."""
    check_input(runs, measure)
    as_count("sample", size, 2, MOST_SAMPLED)
    sample = np.sort(np.random.default_rng(0).permutation(len(runs))[:size])
    matrix, notes = measure.pairwise(runs[sample]), []
    np.fill_diagonal(matrix, 0)
    if not np.isfinite(matrix).all():
        a, b = (runs[sample[k]].name for k in np.argwhere(~np.isfinite(matrix))[0])
        raise InputError(f"{a} and {b} have no finite distance. Choose another local metric.")
    if not measure.is_symmetric and not np.array_equal(matrix, matrix.T):
        matrix = (matrix + matrix.T) / 2
        notes.append("The measure depends on which is A, so each pair's two values are averaged.")
    if matrix.min() < -1e-9 * matrix.max():
        notes.append(f"Negative values, down to {matrix.min():.3g}, count as 0.")
    return SampledDistances(runs, measure, sample, matrix.clip(0, out=matrix), tuple(notes))


def nearest_among(distances: SampledDistances, rows: Ints) -> tuple[Ints, Floats]:
    """For each member outside the sample: the nearest of these rows of the matrix, and how near."""
    runs, rest = distances.runs, distances.rest
    nearest, gaps = np.zeros(len(rest), np.int64), np.zeros(len(rest))
    if len(rest):
        with stage("Assigning the rest", len(rest)) as advance:
            index = Index(runs[distances.sample[rows]], distances.measure)
            for start in range(0, len(rest), _QUERIES_PER_CALL):
                part = slice(start, start + _QUERIES_PER_CALL)
                found, values = index.query(runs[rest[part]], k=1)
                nearest[part], gaps[part] = rows[found[:, 0]], values[:, 0]
                advance(len(found))
    return nearest, gaps


def check_input(runs: Collection, measure: Measure) -> None:
    check_measure(measure)
    if not measure.is_zero_on_itself:
        raise InputError(
            f"{measure.title} can be negative, and is not 0 between a trajectory and itself, so it "
            "cannot say which are close. Use soft_dtw_divergence."
        )
    if not len(runs):
        raise InputError("There are no trajectories. Give at least one.")
