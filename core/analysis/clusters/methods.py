"""Labels from a matrix of distances, by other libraries' algorithms."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.extras import require
from warplens.runtime import check_cancelled

METHODS = {"hierarchical": "Hierarchical", "hdbscan": "HDBSCAN", "kmedoids": "k-medoids"}
LINKAGES = ("ward", "average", "complete", "single")
NOISE = -1

_MOST_SUGGESTED = 30


def tree_of(matrix: Floats, linkage: str) -> Floats:
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    # Ward squares the distances, which must not overflow.
    condensed = squareform(matrix, checks=False) / (matrix.max() or 1)
    return np.asarray(hierarchy.linkage(condensed, linkage))  # type: ignore[arg-type]


def hierarchical(matrix: Floats, count: int | None, linkage: str) -> Ints:
    from scipy.cluster.hierarchy import fcluster

    tree = tree_of(matrix, linkage)
    tree[:, 2] = np.arange(len(tree))  # Merges that tie would make some counts impossible.
    return _best(matrix, count, lambda k: fcluster(tree, len(matrix) - k - 0.5, "distance") - 1)


def kmedoids_library() -> Any:
    return require("kmedoids", "kmedoids", "The k-medoids method")


def k_medoids(matrix: Floats, count: int | None) -> Ints:
    kmedoids = kmedoids_library()

    def fitted(k: int) -> Ints:
        return np.asarray(
            kmedoids.fasterpam(matrix, k, init="build", random_state=0, n_cpu=1).labels
        )

    return _best(matrix, count, fitted)


def hdbscan(matrix: Floats, min_size: int) -> Ints:
    from sklearn.cluster import HDBSCAN

    if len(matrix) < min_size:
        return np.full(len(matrix), NOISE)
    model = HDBSCAN(min_cluster_size=min_size, metric="precomputed", copy=True)
    return np.asarray(model.fit_predict(matrix), np.int64)


def silhouettes(matrix: Floats, labels: Ints) -> Floats:
    """Of each row: 0 in a cluster of one, and NaN for noise or if there is no second cluster."""
    members = labels[:, np.newaxis] == np.unique(labels[labels != NOISE])
    if members.shape[1] < 2:
        return np.full(len(labels), np.nan)
    sums, sizes = matrix @ members, members.sum(axis=0)
    fellows = members @ sizes - 1
    within = (sums * members).sum(axis=1) / np.maximum(fellows, 1)
    without = np.where(members, np.inf, sums / sizes).min(axis=1)
    larger = np.maximum(within, without)
    scores = (without - within) / np.where(larger > 0, larger, 1) * (fellows > 0)
    return np.where(labels == NOISE, np.nan, scores)


def _best(matrix: Floats, count: int | None, labels_for: Callable[[int], Iterable[int]]) -> Ints:
    """Without a count: that of the highest silhouette, in which stragglers are no cluster.

    Splitting off one far outlier would otherwise score nearly 1, and hide all other structure.
    """
    if count is not None:
        return np.asarray(labels_for(count), np.int64)
    best, highest = np.zeros(len(matrix), np.int64), 0.0
    for k in range(2, min(_MOST_SUGGESTED, len(matrix) - 2) + 1):
        check_cancelled()
        labels = np.asarray(labels_for(k), np.int64)
        is_real = np.bincount(labels)[labels] >= max(len(labels) // 100, 2)
        if (score := np.nansum(silhouettes(matrix, np.where(is_real, labels, NOISE)))) > highest:
            best, highest = labels, score
    return best
