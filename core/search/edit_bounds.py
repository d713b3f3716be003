"""Bounds for EDR and LCSS, after Chen, Özsu and Oria (2005), in forms that lose no neighbour."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.matches import histogram_flows, shared_grams
from warplens.kernels.norms import SQUARED
from warplens.measures import LCSSMeasure
from warplens.measures.candidates import Candidates
from warplens.measures.curve import Curve
from warplens.measures.scanner import Scanner
from warplens.measures.thresholded import ThresholdedMeasure
from warplens.search.sketch import Sketch

_AXES = 3


def from_matches(scanner: Scanner, candidates: Candidates, most: Floats) -> Floats:
    """The bound if at most so many pairs of states match."""
    n, m = scanner.lengths_of(candidates)
    if isinstance(scanner.measure, LCSSMeasure):
        edits = n + m - 2 * most
    else:
        edits = (np.maximum(n, m) if scanner.measure.values()["boundary"] == "closed" else n) - most
    return scanner.least_value(edits, candidates)


class _SortedBound:
    """Keeps something for each state of each member, and knows how far apart matches can lie."""

    def __init__(self, scanner: Scanner, sketch: Sketch) -> None:
        assert isinstance(scanner.measure, ThresholdedMeasure)
        self._scanner, self._sketch = scanner, sketch
        parts = list(sketch.in_parts(scanner.curves))
        self._points = np.concatenate([points[:, :_AXES] for points, _, _ in parts])
        self._owners = np.repeat(np.arange(len(scanner.curves)), scanner.lengths)
        epsilon = min(scanner.measure.epsilon or 0.0, 1e150)
        # A state that matches a member's lies near it, and so has a like rounding error.
        rounding = 100 * max(margin for _, _, margin in parts) + 1e-150
        self._reach = (epsilon**0.5 if sketch.norm == SQUARED else epsilon) * (1 + 1e-9) + rounding

    def _sketched(self, query: Curve) -> Floats:
        return self._sketch.of(query.points)[0][:, :_AXES]


class Histogram(_SortedBound):
    """Matches flow between adjacent bins of side ε.

    Subtracting the histograms, as is usual, can give a positive bound where EDR is 0.
    """

    name = "histogram"

    def __init__(self, scanner: Scanner, sketch: Sketch) -> None:
        super().__init__(scanner, sketch)
        bins = self._binned(self._points)
        self._bins = np.array([axis[np.lexsort((axis, self._owners))] for axis in bins])
        self._offsets = np.cumsum([0, *scanner.lengths])

    def __call__(self, candidates: Candidates) -> Floats:
        return from_matches(self._scanner, candidates, candidates.query_by_query(self._flows))

    def _flows(self, query: Curve, picks: Ints) -> Floats:
        own = np.ascontiguousarray(np.sort(self._binned(self._sketched(query))))
        return histogram_flows(own, self._bins, self._offsets, picks)

    def _binned(self, points: Floats) -> Floats:
        return np.asarray(np.floor(points.T / self._reach))


class QGrams(_SortedBound):
    """Runs of q states that match have means that match, and an edit spoils at most q runs."""

    def __init__(self, scanner: Scanner, sketch: Sketch, q: int) -> None:
        super().__init__(scanner, sketch)
        self.name, self._q = f"{q}-grams", q
        count = max(len(self._owners) - q + 1, 0)
        is_whole = self._owners[:count] == self._owners[q - 1 :]
        means, owners = self._means(self._points)[is_whole], self._owners[:count][is_whole]
        self._grams = means[np.lexsort((means[:, 0], owners))]
        self._offsets = np.cumsum([0, *np.maximum(scanner.lengths - q + 1, 0)])

    def __call__(self, candidates: Candidates) -> Floats:
        longer = np.maximum(*self._scanner.lengths_of(candidates))
        edits = np.ceil((longer - self._q + 1 - candidates.query_by_query(self._shared)) / self._q)
        return self._scanner.least_value(edits, candidates)

    def _shared(self, query: Curve, picks: Ints) -> Floats:
        own = self._means(self._sketched(query))
        own = own[own[:, 0].argsort()]
        return shared_grams(own, self._grams, self._offsets, picks, self._reach)

    def _means(self, points: Floats) -> Floats:
        count = max(len(points) - self._q + 1, 0)
        return np.asarray(np.mean([points[k : k + count] for k in range(self._q)], axis=0))


class Lengths:
    """What one side has more of cannot be matched."""

    name = "lengths"

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner

    def __call__(self, candidates: Candidates) -> Floats:
        shorter = np.minimum(*self._scanner.lengths_of(candidates))
        return from_matches(self._scanner, candidates, shorter.astype(float))
