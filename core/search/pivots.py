"""Bounds from the distances of all members to a few of them."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.measures.candidates import Candidates
from warplens.measures.curve import Curve
from warplens.measures.scanner import Scanner
from warplens.progress import stage

PIVOTS = 16


class Pivots:
    """|d(Q,P) − d(S,P)| ≤ d(Q,S), for a true metric."""

    name = "pivots"

    def __init__(self, scanner: Scanner) -> None:
        self._scanner, everyone = scanner, np.arange(len(scanner.curves))
        self._pivots, rows = [0], []
        count = min(PIVOTS, len(everyone))
        with stage("Choosing pivots", count) as advance:
            for _ in range(count):
                pivot = scanner.curves[self._pivots[-1]]
                rows.append(scanner.distances(pivot, everyone, threads=None))
                # Far from all the others, but no lone outlier.
                ranked = np.argsort(np.min(rows, axis=0))
                self._pivots.append(int(ranked[int(0.98 * len(ranked))]))
                advance(1)
        self._pivots.pop()
        self._table = np.array(rows).T.copy()

    def __call__(self, candidates: Candidates) -> Floats:
        return candidates.query_by_query(self._bounds)

    def _bounds(self, query: Curve, picks: Ints) -> Floats:
        own, theirs = self._scanner.distances(query, np.array(self._pivots)), self._table[picks]
        rounding = self._scanner.tolerance * (own + theirs)
        return np.asarray((np.abs(own - theirs) - rounding).max(axis=1))


class NearTriangle(Pivots):
    """EDR(Q,S) ≥ EDR(Q,R) − EDR(S,R) − |S|. It never exceeds the difference of the lengths."""

    name = "triangle"

    def _bounds(self, query: Curve, picks: Ints) -> Floats:
        own = self._scanner.distances(query, np.array(self._pivots))
        return np.asarray((own - self._table[picks]).max(axis=1) - self._scanner.lengths[picks])
