"""Which lower bounds are sound for a measure, and which of them pay."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from warplens.arrays import Floats
from warplens.errors import InputError
from warplens.measures import EDRMeasure, FrechetMeasure
from warplens.measures.candidates import Candidates
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner
from warplens.measures.thresholded import ThresholdedMeasure
from warplens.search.edit_bounds import Histogram, Lengths, QGrams
from warplens.search.envelopes import WHOLE, envelopes, frame_sizes, has_envelopes
from warplens.search.pivots import PIVOTS, NearTriangle, Pivots
from warplens.search.sketch import Sketch, can_sketch
from warplens.search.vectors import Vectors

_MANY_MEMBERS = 2000  # With fewer, one more stage takes longer than it saves.


class Bound(Protocol):
    name: str

    def __call__(self, candidates: Candidates) -> Floats:
        """For each, a number that its distance is not below."""


class Bounds:
    """Each is built when it is first used."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner, self._built = scanner, dict[str, Sequence[Bound]]()
        self._makers = self._sound_ones()

    @property
    def names(self) -> list[str]:
        return list(self._makers)

    def check(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self._makers:
                raise InputError(
                    f"{name!r} is not a sound bound for this measure. "
                    f"It has: {', '.join(self._makers) or 'none'}."
                )

    def named(self, names: Sequence[str]) -> list[Bound]:
        for name in names:
            if name not in self._built:
                self._built[name] = self._makers[name]()
        return [bound for name in names for bound in self._built[name]]

    def paying(self, queries: int) -> list[str]:
        """For an index that has been asked this many queries in all."""
        if "envelopes" in self._makers:
            return ["ends"] * (len(self._scanner.curves) >= _MANY_MEMBERS) + ["envelopes"]
        # Pivots cost a full scan each.
        wanted = ["embeddings", "lengths", "ends", *["pivots"] * (queries > 2 * PIVOTS)]
        return [name for name in wanted if name in self._makers]

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch(self._scanner.measure.local_metric, self._scanner.curves)

    def _sound_ones(self) -> dict[str, Callable[[], Sequence[Bound]]]:
        scanner, measure = self._scanner, self._scanner.measure
        if isinstance(measure, EmbeddingMeasure):
            points = [curve.points for curve in scanner.curves]
            return {"embeddings": lambda: [Vectors(np.concatenate(points))]}

        makers: dict[str, Callable[[], Sequence[Bound]]] = {}
        is_polyline = isinstance(measure, FrechetMeasure)
        if has_envelopes(measure):
            makers["ends"] = lambda: envelopes(scanner, self.sketch, [WHOLE])
            if not is_polyline:  # It also runs between the boxes.
                makers["envelopes"] = lambda: envelopes(
                    scanner, self.sketch, frame_sizes(scanner, self.sketch)
                )
        # On Earth, polylines are followed only to within a small error.
        if measure.is_metric and not (is_polyline and measure.local_metric.norm is None):
            makers["pivots"] = lambda: [Pivots(scanner)]
        if isinstance(measure, ThresholdedMeasure):
            makers["lengths"] = lambda: [Lengths(scanner)]
            if can_sketch(measure.local_metric):
                makers["histogram"] = lambda: [Histogram(scanner, self.sketch)]
        if isinstance(measure, EDRMeasure) and measure.boundary == "closed":
            for q in (1, 2, 3) if can_sketch(measure.local_metric) else ():
                makers[f"{q}-grams"] = partial(self._q_grams, q)
            if measure.normalize == "none" and measure.window is None:
                makers["triangle"] = lambda: [NearTriangle(scanner)]
        return makers

    def _q_grams(self, q: int) -> list[Bound]:
        return [QGrams(self._scanner, self.sketch, q)]
