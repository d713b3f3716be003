"""One vector for each member, all compared with a query by one product."""

import numpy as np

from warplens.arrays import Floats
from warplens.measures.candidates import Candidates


class Vectors:
    """Called on a curve of one point, it gives a lower bound that is the distance less rounding."""

    name = "embeddings"

    def __init__(self, rows: Floats) -> None:
        self._centre = rows.mean(axis=0)
        self._rows = rows - self._centre
        self._squares = np.vecdot(self._rows, self._rows)

    def __call__(self, candidates: Candidates) -> Floats:
        return candidates.query_by_query(lambda query, at: self.distances(query.points[0])[at])

    def distances(self, vector: Floats) -> Floats:
        own = vector - self._centre
        squares = (self._squares + own @ own) * (1 - 1e-12) - 2 * (self._rows @ own)
        return np.asarray(np.sqrt(squares.clip(0)))
