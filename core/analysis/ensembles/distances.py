"""The one source of distances between particles."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.checks import as_count
from warplens.data import Ensemble, Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.checks import check_measure
from warplens.progress import stage
from warplens.runtime import run_all

Particles = tuple[Trajectory, ...]

_KEPT_MATRICES = 16


class Distances:
    """Those under one fitted measure. It remembers its latest matrices, which are read-only."""

    def __init__(self, measure: Measure, threads: int | None = None, client: Any = None) -> None:
        check_measure(measure)
        self.measure, self._threads, self._client = measure, threads, client
        self.between = lru_cache(_KEPT_MATRICES)(self.afresh)

    def within(self, particles: Particles) -> Floats:
        return self.between(particles, None)

    def afresh(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory] | None) -> Floats:
        client = self._client if max(len(xs), len(ys or ())) > 1 else None
        matrix = self.measure.pairwise(xs, ys, threads=self._threads, client=client)
        if not np.isfinite(matrix).all():
            i, j = np.argwhere(~np.isfinite(matrix))[0]
            raise _unconnected(xs[i], (ys or xs)[j])
        matrix.flags.writeable = False
        return matrix

    def paired(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Floats:
        """Of each of the xs from the one of the ys in its place."""
        gaps = np.empty(len(xs))

        def fill(k: int) -> None:
            gaps[k] = self.measure.distance(xs[k], ys[k])
            if not np.isfinite(gaps[k]):
                raise _unconnected(xs[k], ys[k])
            advance(1)

        threads = None if self._threads is None else as_count("threads", self._threads, 1)
        with stage("Computing distances", len(xs)) as advance:
            run_all((partial(fill, k) for k in range(len(xs))), threads)
        return gaps


def _unconnected(a: Trajectory, b: Trajectory) -> InputError:
    return InputError(
        f"{a.name} and {b.name} are at no finite distance, so no average is either. "
        "Choose a local metric that connects all states."
    )


def sampled(ensemble: Ensemble, most: int) -> Ints:
    """The places of a repeatable, uniform sample, with a heaviest particle always among them."""
    order = np.random.default_rng(0).permutation(len(ensemble))
    chosen = order[:most]
    if ensemble.weights[chosen].max() < ensemble.weights.max():
        chosen[0] = ensemble.weights.argmax()
    return np.sort(chosen)
