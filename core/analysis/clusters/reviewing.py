"""A queue of trajectories that deserve a second look: outliers, and those that are there twice.

Both are judged against the distances to neighbours. Where trajectories vary in only one or two
ways, those distances differ widely by chance, so the limits follow the data's intrinsic dimension.
"""

import hashlib
from collections.abc import Iterator

import numpy as np

from warplens.analysis.clusters.distances import check_input, sample_distances
from warplens.analysis.clusters.queue import Flag, Review
from warplens.analysis.summary import quantity
from warplens.arrays import Bools, Floats, Ints
from warplens.checks import as_number
from warplens.data import Collection, CollectionLike, Trajectory, as_collection
from warplens.kernels.norms import SQUARED
from warplens.measures import Measure
from warplens.search import Index

_NEIGHBORS, _COMPANY = 10, 3  # Up to three that are alike, and unlike all else, are outliers.
_TYPICAL_OF = 100
_FALSE_ALARMS = 0.002  # Pairs that close by chance, in a whole collection.
_THINNING = 100  # How much sparser than its neighbours' an outlier's surroundings are.
_LEAST_RATIO, _MOST_DUPLICATE_RATIO = 3.0, 0.1
_NOT_FAR, _SURELY_FAR, _SURELY_SAME = 0.25, 4.0, 1e-6  # In typical distances of any two.
_SATURATED = 0.9


def review(
    runs: CollectionLike,
    measure: Measure,
    *,
    outlier_ratio: float | None = None,
    duplicate_distance: float | None = None,
) -> Review:
    """Find outliers and near-duplicates, among all of the trajectories.

    Args:
        outlier_ratio: How many times farther from its third neighbour an outlier is than those
            around it are from theirs. By default it follows the data, and is at least 3.
        duplicate_distance: The largest distance between duplicates. By default, a pair must be too
            close for chance: ten times closer, at least, than its neighbours.
    """
    runs = as_collection(runs)
    check_input(runs, measure)
    if outlier_ratio is not None:
        as_number("outlier_ratio", outlier_ratio, 1)
    if duplicate_distance is not None:
        as_number("duplicate_distance", duplicate_distance, 0)
    copies = _exact_copies(runs, measure)
    distinct = np.setdiff1d(np.arange(len(runs)), [flag.index for flag in copies])
    if len(distinct) < 2:
        return Review(runs.ids, copies)

    near = _Neighbors(runs, distinct, measure)
    notes = [] if measure.is_symmetric else ["Each is measured as A, against the others as B."]
    twins = []
    if duplicate_distance is None and near.is_thresholded:
        notes.append(f"{measure.title} ignores small differences, so only exact copies are listed.")
    else:
        twins = sorted(near.duplicates(duplicate_distance), key=lambda flag: flag.distance)
    repeated = {flag.index for flag in twins}
    outliers = [flag for flag in near.outliers(outlier_ratio) if flag.index not in repeated]
    return Review(runs.ids, [*outliers, *copies, *twins], tuple(notes))


def _exact_copies(runs: Collection, measure: Measure) -> list[Flag]:
    """By content, so that any number of copies of one trajectory count as one neighbour."""
    firsts: dict[bytes, Trajectory] = {}
    copies = []
    for position, run in enumerate(runs):
        digest = hashlib.blake2b(run.valid_states.tobytes() + repr(run.dim).encode())
        first = firsts.setdefault(digest.digest(), run)
        # Times, actions or uncertainty may still tell them apart.
        if first is not run and measure.distance(run, first) <= 0:
            reason = f"The same states as {first.id}."
            copies.append(Flag(position, str(run.id), "duplicate", str(first.id), 0.0, reason))
    return copies


class _Neighbors:
    def __init__(self, runs: Collection, positions: Ints, measure: Measure) -> None:
        distinct = runs[positions]
        self._ids, self._positions, self._unit = distinct.ids, positions, measure.unit
        pairs = sample_distances(distinct, measure, _TYPICAL_OF).matrix
        self._typical = float(np.median(pairs[np.triu_indices_from(pairs, 1)]))
        self._widest = float(pairs.max())
        found, gaps = Index(distinct, measure).neighbors(min(_NEIGHBORS, len(positions) - 1))
        self._found, self._gaps = found, gaps.clip(0)

        values = measure.values()
        self.is_thresholded = "epsilon" in values
        # The limits are ratios of lengths, so a sum of squares needs their squares.
        is_squared = measure.local_metric.norm == SQUARED and values.get("normalize") != "root"
        self._power = 2 if is_squared else 1
        self._root = _reciprocal_dimension(self._gaps) or self._power

    def duplicates(self, limit: float | None) -> Iterator[Flag]:
        """Each repeats an earlier one that stays, so dropping them all loses nothing."""
        gaps, typical, power = self._gaps, self._typical, self._power
        limits = np.full(len(gaps), limit, float)
        if limit is None:
            ratio = min((_FALSE_ALARMS / gaps.size) ** self._root, _MOST_DUPLICATE_RATIO**power)
            limits = np.maximum(
                ratio * gaps[:, -1].clip(max=typical), _SURELY_SAME**power * typical
            )
        is_earlier = self._found < np.arange(len(gaps))[:, np.newaxis]
        is_twin, stays = is_earlier & (gaps <= limits[:, np.newaxis]), np.ones(len(gaps), bool)
        for row in np.flatnonzero(is_twin.any(axis=1)).tolist():
            if len(columns := np.flatnonzero(is_twin[row] & stays[self._found[row]])):
                stays[row] = False
                other, gap = self._neighbor(row, columns[0])
                reason = f"{self._worded(gap)} from {other}; a typical pair is "
                reason += f"{self._worded(typical)} apart."
                yield Flag(
                    int(self._positions[row]), self._ids[row], "duplicate", other, gap, reason
                )

    def outliers(self, least_ratio: float | None) -> Iterator[Flag]:
        company = _COMPANY if len(self._gaps) > _NEIGHBORS else 1
        reach = self._gaps[:, company - 1]
        usual = np.maximum(np.median(reach[self._found], axis=1), np.median(reach))
        ratios = np.divide(reach, usual, out=np.where(reach > 0, np.inf, 0), where=usual > 0)
        stands_out = ratios >= (least_ratio or _LEAST_RATIO**self._power)
        rows = np.flatnonzero(
            stands_out if least_ratio else stands_out & self._is_far(reach, ratios)
        )
        for row in rows[np.lexsort((-reach[rows], -ratios[rows]))]:
            which = "third nearest" if company > 1 else "nearest"
            reason = f"Its {which} is {self._worded(reach[row])} away, where "
            reason += f"{self._worded(usual[row])} is usual."
            position = int(self._positions[row])
            yield Flag(position, self._ids[row], "outlier", *self._neighbor(row, 0), reason)

    def _is_far(self, reach: Floats, ratios: Floats) -> Bools:
        if self.is_thresholded:  # Counts tie at 0 and saturate, so their ratios say little.
            return (reach >= _SATURATED * self._widest) & (reach >= self._typical)
        least, surely = (self._typical * each**self._power for each in (_NOT_FAR, _SURELY_FAR))
        return np.asarray((reach >= surely) | (reach >= least) & (ratios >= _THINNING**self._root))

    def _neighbor(self, row: int, column: int) -> tuple[str, float]:
        return self._ids[self._found[row, column]], float(self._gaps[row, column])

    def _worded(self, distance: float) -> str:
        return quantity(float(distance), self._unit)


def _reciprocal_dimension(gaps: Floats) -> float | None:
    """In m dimensions, twice as many neighbours lie 2^(1/m) times as far. None for too few."""
    if gaps.shape[1] < _NEIGHBORS or not (nearer := gaps[:, _NEIGHBORS // 2 - 1]).any():
        return None
    return float(np.median(np.log2(gaps[nearer > 0, -1] / nearer[nearer > 0])))
