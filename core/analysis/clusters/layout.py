"""Where to draw the members of a matrix of distances: on a map, and in a row."""

from dataclasses import dataclass

import numpy as np

from warplens.analysis.clusters.methods import tree_of
from warplens.arrays import Floats, Ints

NEIGHBORS = 5
_MOST_RANKED_PAIRS = 100_000


@dataclass(frozen=True, eq=False)
class Layout:
    """By classical scaling, which keeps large distances better than small ones.

    Attributes:
        places: (member, 2), in the distances' unit.
        order: The members with like ones side by side.
        agreement: The rank correlation of distances on the map with the true ones, if any differ.
        neighbors_kept: The share of each one's nearest `NEIGHBORS` that are so on the map too.
    """

    places: Floats
    order: Ints
    agreement: float | None
    neighbors_kept: float


def lay_out(matrix: Floats) -> Layout:
    from scipy.cluster.hierarchy import leaves_list
    from scipy.linalg import eigh
    from scipy.spatial.distance import pdist, squareform

    count, scale = len(matrix), matrix.max()
    if not scale:
        return Layout(np.zeros((count, 2)), np.arange(count), None, 1.0)
    products = -0.5 * (matrix / scale) ** 2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, vectors = eigh(products, subset_by_index=(count - 2, count - 1))
    places = np.asarray(vectors * np.sqrt(values.clip(0)))[:, ::-1]
    places = np.where(places[0] > 0, -places, places)

    true, drawn = squareform(matrix, checks=False), pdist(places)
    stride = len(true) // _MOST_RANKED_PAIRS + 1
    ranks = _ranks(true[::stride]), _ranks(drawn[::stride])
    agreement = float(np.corrcoef(*ranks)[0, 1]) if all(map(np.ptp, ranks)) else None
    return Layout(
        places * scale,
        leaves_list(tree_of(matrix, "average")).astype(np.int64),
        agreement,
        _kept(matrix, squareform(drawn)),
    )


def _ranks(values: Floats) -> Ints:
    """Twice the mean rank of each group of ties."""
    rising = np.sort(values)
    return rising.searchsorted(values) + rising.searchsorted(values, side="right")


def _kept(true: Floats, drawn: Floats) -> float:
    k = min(NEIGHBORS, len(true) - 1)
    np.fill_diagonal(drawn, np.inf)
    shown = np.take_along_axis(true, np.argpartition(drawn, k - 1)[:, :k], axis=1)
    return float((shown <= np.partition(true, k)[:, [k]]).mean())
