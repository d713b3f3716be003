"""Whether a measure's nearest neighbours survive small changes, and resist shuffled decoys."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from warplens.analysis.audit.corruption import downsampled
from warplens.analysis.audit.intervals import Estimate, mean_of
from warplens.analysis.audit.sample import Sample
from warplens.analysis.audit.transforms import Changes, read_at, unmasked
from warplens.analysis.audit.work import TIE
from warplens.arrays import Bools, Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import check_cancelled

NOISE, DROPPED = 0.3, 0.4
_NEIGHBOURS = 10
_MOST_DISTURBED, _MOST_DECOYS = 24, 100
_QUARTERS = (2, 0, 3, 1)  # No quarter stays beside its neighbour.


class Neighbourhoods:
    """The disturbed queries and the decoys, which are the same for every measure."""

    def __init__(self, sample: Sample, changes: Changes) -> None:
        self._sample, rng = sample, sample.random("dropping")
        with_neighbours = np.flatnonzero(sample.may_match.any(axis=1))
        self._disturbed = sample.some(_MOST_DISTURBED, "stability", with_neighbours)
        runs = [unmasked(sample.runs[k]) for k in self._disturbed]
        self._copies = {
            "noise": [changes.noise(run, NOISE) for run in runs],
            "resampling": [downsampled(run, DROPPED, rng) for run in runs],
        }
        self._is_match = sample.is_relevant if len(sample.queries) else sample.may_match
        self._lured = sample.some(
            _MOST_DECOYS, "decoys", np.flatnonzero(self._is_match.any(axis=1))
        )
        self._decoy = cache(lambda k: shuffled(unmasked(sample.runs[k])))

    def stability(self, measure: Measure, distances: Floats) -> dict[str, Estimate]:
        """By disturbance, the share of a query's nearest neighbours that its copy has too."""
        sample, rng, found = self._sample, self._sample.random("ties"), {}
        before = self._nearest(distances[self._disturbed], rng)
        for name, copies in self._copies.items():
            try:
                after = self._nearest(measure.pairwise(copies, sample.runs), rng)
            except InputError:
                continue  # A copy has left the measure's window, or a model's region.
            kept = (before & after).sum(axis=1) / before.sum(axis=1)
            found[name] = mean_of(kept, self._disturbed, sample)
        return found

    def false_matches(self, measures: Sequence[Measure], distances: Floats) -> Estimate | None:
        """How often a query's best true match is no nearer than the same states in another order.

        `measures` has the one that gave each row of `distances`.
        """
        runs, fooled = self._sample.runs, {}
        matches = np.where(self._is_match, distances, np.inf).argmin(axis=1)
        for query in self._lured.tolist():
            check_cancelled()
            match = int(matches[query])
            if (decoy := self._decoy(match)) is not None:
                true = distances[query, match]
                fooled[query] = measures[query].distance(runs[query], decoy) <= true + TIE * abs(
                    true
                )
        return (
            mean_of(list(fooled.values()), np.array(list(fooled)), self._sample) if fooled else None
        )

    def _nearest(self, rows: Floats, rng: np.random.Generator) -> Bools:
        """Ties break at random: a measure that cannot tell neighbours apart is not a steady one."""
        allowed = self._sample.may_match[self._disturbed]
        order = np.lexsort((rng.random(rows.shape), np.where(allowed, rows, np.inf)))
        counts = np.clip(allowed.sum(axis=1, keepdims=True) // 4, 1, _NEIGHBOURS)
        return np.asarray(order.argsort(axis=1) < counts)


def shuffled(run: Trajectory) -> Trajectory | None:
    """Its quarters in another order, on the same clock; None if that changes nothing."""
    quarters = np.array_split(np.arange(float(len(run))), len(_QUARTERS))
    decoy = read_at(run, np.concatenate([quarters[k] for k in _QUARTERS]), run.clock)
    return None if np.array_equal(decoy.states, run.states) else decoy
