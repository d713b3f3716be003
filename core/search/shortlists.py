"""The coarse stage of an approximate search, with one vector for each trajectory."""

from collections.abc import Sequence

import numpy as np

from warplens.arrays import Bools, Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures.curve import Curve
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner
from warplens.search.sketch import Sketch
from warplens.search.vectors import Vectors

_PHASES = 12


class Shortlists:
    def __init__(self, coarse: EmbeddingMeasure | str, scanner: Scanner) -> None:
        if coarse != "resampled" and not isinstance(coarse, EmbeddingMeasure):
            raise InputError(f"coarse must be 'resampled' or a learned measure, not {coarse!r}.")
        self._describer = (
            Sketch(scanner.measure.local_metric, scanner.curves)
            if isinstance(coarse, str)
            else coarse
        )
        self._vectors = Vectors(self.describe(scanner.members, scanner.curves))

    def describe(self, trajectories: Sequence[Trajectory], curves: Sequence[Curve]) -> Floats:
        if isinstance(self._describer, EmbeddingMeasure):
            return self._describer.embed(trajectories)
        rows = []
        for points, offsets, _ in self._describer.in_parts(curves):
            steps = np.linspace(offsets[:-1], offsets[1:] - 1, _PHASES, axis=1).round().astype(int)
            rows.append(points[steps].reshape(len(steps), -1))
        return np.concatenate(rows)

    def nearest(self, vector: Floats, count: int) -> Bools:
        """Which members are among so many nearest."""
        distances = self._vectors.distances(vector)
        is_near = np.zeros(len(distances), bool)
        is_near[np.argpartition(distances, min(count, len(distances)) - 1)[:count]] = True
        return is_near
