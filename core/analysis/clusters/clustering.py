"""Clusters of whole trajectories, with an exemplar of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warplens.analysis.clusters import methods
from warplens.analysis.clusters.distances import (
    SampledDistances,
    nearest_among,
    sample_distances,
)
from warplens.analysis.clusters.methods import LINKAGES, METHODS, NOISE
from warplens.arrays import Floats, Ints
from warplens.checks import as_count
from warplens.data import CollectionLike, as_collection
from warplens.errors import InputError
from warplens.io.findings import Savable
from warplens.measures import Measure
from warplens.names import counted
from warplens.runtime import serial_blas

SAMPLE = 2000
_STRENGTHS = {
    0.7: "well apart",
    0.5: "fairly distinct",
    0.25: "though they overlap",
    -1.0: "but they hardly stand apart",
}


@dataclass(frozen=True, eq=False)
class Clustering(Savable):
    """Clusters are numbered from 0, largest first.

    Attributes:
        labels: Each trajectory's cluster, or −1 if HDBSCAN puts it in none.
        exemplars: The position of each cluster's medoid: the member nearest to its others.
        silhouettes: Each trajectory's, from −1 to 1. NaN outside the sample or the clusters.
        sample: The positions of those that were clustered. The others were assigned afterwards.
        notes: What was done about the collection's size or the measure's nature.
    """

    ids: list[str]
    labels: Ints
    exemplars: Ints
    silhouettes: Floats
    sample: Ints
    method: str
    notes: tuple[str, ...]

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels[self.labels != NOISE])

    @property
    def silhouette(self) -> float | None:
        """The mean; None with fewer than two clusters."""
        return None if np.isnan(self.silhouettes).all() else float(np.nanmean(self.silhouettes))

    def members(self, number: int) -> list[str]:
        return [self.ids[k] for k in np.flatnonzero(self.labels == number)]

    @property
    def sentence(self) -> str:
        count, score = len(self.exemplars), self.silhouette
        subject = counted(len(self.ids), "trajectory")
        if score is None:
            return f"No separate clusters are found among {subject}."
        strength = next(words for least, words in _STRENGTHS.items() if score >= least)
        noise = np.count_nonzero(self.labels == NOISE)
        rest = f"; {noise:,} {'is' if noise == 1 else 'are'} in none" * bool(noise)
        return f"The {subject} form {count:,} clusters, {strength}{rest}."

    def rows(self) -> Iterator[Sequence[object]]:
        yield "id", "cluster", "is_exemplar", "silhouette"
        is_exemplar = np.isin(np.arange(len(self.ids)), self.exemplars).tolist()
        scores = np.where(np.isnan(self.silhouettes), np.array(None), self.silhouettes)
        yield from zip(self.ids, self.labels.tolist(), is_exemplar, scores, strict=True)

    def record(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "silhouette": self.silhouette,
            "sampled": len(self.sample),
            "notes": self.notes,
            "sizes": self.sizes.tolist(),
            "exemplars": [self.ids[k] for k in self.exemplars],
            "ids": self.ids,
            "labels": self.labels.tolist(),
        }

    def __repr__(self) -> str:
        return f"<Clustering: {self.sentence}>"


def cluster(
    runs: CollectionLike,
    measure: Measure,
    method: str = "hierarchical",
    n_clusters: int | None = None,
    *,
    linkage: str | None = None,
    min_cluster_size: int | None = None,
    sample: int = SAMPLE,
) -> Clustering:
    """Group trajectories by their distances.

    Args:
        method: "hierarchical", "hdbscan", or "kmedoids", which needs the extra of that name.
        n_clusters: By default, the number with the best silhouette. HDBSCAN finds its own.
        linkage: For "hierarchical": "ward" (the default), "average", "complete" or "single".
        min_cluster_size: For "hdbscan", counted in the sample.
        sample: A larger collection has so many clustered, and the rest assigned to those clusters.
    """
    runs = as_collection(runs)
    as_count("sample", sample, 2)
    options = Method(method, n_clusters, linkage, min_cluster_size)
    options.check(min(sample, len(runs)))
    return cluster_sample(sample_distances(runs, measure, min(sample, max(len(runs), 2))), options)


@dataclass(frozen=True)
class Method:
    name: str = "hierarchical"
    n_clusters: int | None = None
    linkage: str | None = None
    min_cluster_size: int | None = None

    def check(self, population: int) -> None:
        for option, value, known in (
            ("method", self.name, METHODS),
            ("linkage", self.linkage or "ward", LINKAGES),
        ):
            if not isinstance(value, str) or value not in known:
                raise InputError(
                    f"There is no {option} {value!r}. Choose from: {', '.join(known)}."
                )
        applies = {
            "n_clusters": self.name != "hdbscan",
            "linkage": self.name == "hierarchical",
            "min_cluster_size": self.name == "hdbscan",
        }
        for option, does in applies.items():
            if getattr(self, option) is not None and not does:
                raise InputError(f"The {self.name} method takes no {option}. Leave it out.")
        if self.name == "kmedoids":
            methods.kmedoids_library()
        if self.n_clusters is not None:
            as_count("n_clusters", self.n_clusters, 1, max(population, 1))
        if self.min_cluster_size is not None:
            as_count("min_cluster_size", self.min_cluster_size, 2, max(population, 2))

    def labels(self, matrix: Floats) -> Ints:
        if len(matrix) == 1 or (not matrix.any() and self.n_clusters is None):
            return np.zeros(len(matrix), np.int64)
        if self.name == "hdbscan":
            usual = max(round(len(matrix) ** 0.5 / 2), 3)
            return methods.hdbscan(matrix, self.min_cluster_size or usual)
        if self.name == "kmedoids":
            return methods.k_medoids(matrix, self.n_clusters)
        return methods.hierarchical(matrix, self.n_clusters, self.linkage or "ward")


@serial_blas
def cluster_sample(
    distances: SampledDistances,
    method: Method,
    nearest_sampled: Callable[[], tuple[Ints, Floats]] | None = None,
) -> Clustering:
    """`nearest_sampled` lets a caller keep `nearest_among` the whole sample between methods."""
    matrix, sample, rest = distances.matrix, distances.sample, distances.rest
    own = method.labels(matrix)
    groups = [np.flatnonzero(own == label) for label in np.unique(own[own != NOISE])]
    medoids = np.array(
        [rows[matrix[np.ix_(rows, rows)].sum(axis=1).argmin()] for rows in groups], np.int64
    )

    if method.name == "kmedoids":
        nearest, gaps = nearest_among(distances, medoids)
    elif nearest_sampled:
        nearest, gaps = nearest_sampled()
    else:
        nearest, gaps = nearest_among(distances, np.arange(len(sample)))
    labels = np.empty(len(distances.runs), np.int64)
    labels[sample], labels[rest] = own, own[nearest]
    if method.name == "hdbscan":
        for rows in groups:  # No wider a gap joins a cluster than one that holds it together.
            widest = np.partition(matrix[np.ix_(rows, rows)], min(2, len(rows) - 1))[:, :3].max()
            labels[rest[(own[nearest] == own[rows[0]]) & (gaps > widest)]] = NOISE

    sizes = np.bincount(labels[labels != NOISE], minlength=own.max() + 1)[own[medoids]]
    medoids = medoids[np.lexsort((medoids, -sizes))]
    numbers = np.full(own.max() + 2, NOISE)
    numbers[own[medoids]] = np.arange(len(medoids))
    scores = np.full(len(labels), np.nan)
    scores[sample] = methods.silhouettes(matrix, own)
    target = "exemplar" if method.name == "kmedoids" else "of those"
    sampling = f"A sample of {len(sample):,} was clustered; "
    sampling += f"each of the other {len(rest):,} joined the nearest {target}."
    notes = (*distances.notes, *[sampling] * bool(len(rest)))
    return Clustering(
        distances.runs.ids, numbers[labels], sample[medoids], scores, sample, method.name, notes
    )
