"""The distance from a point to the nearest of very many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats
from warplens.runtime import check_cancelled

Points = NDArray[np.float32]

_MOST_TREE_DIMENSIONS = 10  # Beyond these, a tree visits most points, and more slowly than BLAS.
_QUERIES_AT_ONCE, _POINTS_AT_ONCE = 256, 2048


class Neighbors:
    """The points must be centred and of modest size, because products are taken in float32."""

    def __init__(self, points: Points) -> None:
        from scipy.spatial import KDTree

        self._tree: Any = None
        if points.shape[1] <= _MOST_TREE_DIMENSIONS:
            self._tree = KDTree(points, leafsize=32, balanced_tree=False)
        else:
            # With a last column of −½‖y‖², the nearest y has the greatest product with [x, 1].
            self._points = np.column_stack([points, -np.vecdot(points, points) / 2])

    def distances(self, queries: Points) -> Floats:
        if self._tree is not None:
            return np.asarray(self._tree.query(queries)[0])
        blocks = np.split(queries, range(_QUERIES_AT_ONCE, len(queries), _QUERIES_AT_ONCE))
        return np.concatenate([self._by_products(block) for block in blocks])

    def _by_products(self, queries: Points) -> Floats:
        left, rows = np.pad(queries, [(0, 0), (0, 1)], constant_values=1), np.arange(len(queries))
        best, nearest = np.full(len(rows), -np.inf), np.zeros(len(rows), np.int64)
        for first in range(0, len(self._points), _POINTS_AT_ONCE):
            check_cancelled()
            products = left @ self._points[first : first + _POINTS_AT_ONCE].T
            columns = products.argmax(axis=1)
            is_nearer = (greatest := products[rows, columns]) > best
            best[is_nearer], nearest[is_nearer] = greatest[is_nearer], first + columns[is_nearer]
        gaps = np.subtract(queries, self._points[nearest, :-1], dtype=np.float64)
        return np.asarray(np.linalg.norm(gaps, axis=1))
