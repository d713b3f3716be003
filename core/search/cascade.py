"""One query: cheap bounds first, and the measure itself only for what they cannot rule out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.wavefront import GROUP
from warplens.measures.curve import Curve
from warplens.measures.scanner import Scanner
from warplens.runtime import check_cancelled
from warplens.search.bounds import Bound

_FIRST_BATCH, _LARGEST_BATCH = 4 * GROUP, 512
_SHARED_BATCH = 256  # Smaller ones are not worth waking other threads for.
_BOUNDS_AT_ONCE, _SCANNED_AT_ONCE = 2**15, 2**20


class Found(NamedTuple):
    indices: Ints
    distances: Floats
    tally: Counter[str]  # How many candidates each bound ruled out.


class Cascade:
    """Finds the k nearest within the radius."""

    def __init__(
        self, scanner: Scanner, query: Curve, k: int, radius: float, threads: int | None
    ) -> None:
        self._scanner, self._query, self._threads = scanner, query, threads
        self._k, self._radius = k, radius
        self._found, self._values = np.empty(0, np.int64), np.empty(0)
        self._ceiling = widened(scanner, query, radius)
        self._tally = Counter[str]()

    def run(self, bounds: Sequence[Bound], picks: Ints) -> Found:
        """The picks come in rising length."""
        lower, last = np.full(len(picks), -np.inf), "none"
        for bound in bounds:
            if len(picks) <= 2 * GROUP and last != "none":
                break
            last = bound.name
            for start in range(0, len(picks), _BOUNDS_AT_ONCE):
                check_cancelled()
                part = slice(start, start + _BOUNDS_AT_ONCE)
                np.maximum(lower[part], bound(self._query, picks[part]), out=lower[part])
            if bound is not bounds[-1] and self._k < len(picks):
                # The most promising ones bring the ceiling down for the next bound.
                picks, lower = self._compute_best(picks, lower, self._k)
                picks, lower = self._prune(picks, lower, last)

        count = self._k if len(self._found) < self._k < len(picks) else _FIRST_BATCH
        while len(picks := (kept := self._prune(picks, lower, last))[0]):
            picks, lower = self._compute_best(*kept, count)
            count = min(max(2 * count, _FIRST_BATCH), _LARGEST_BATCH)
        nearest = ranked(
            self._scanner, self._query, self._found, self._values, self._k, self._radius
        )
        return Found(*nearest, self._tally)

    def _prune(self, picks: Ints, lower: Floats, name: str) -> tuple[Ints, Floats]:
        is_kept = lower <= self._ceiling
        kept = picks[is_kept]
        self._tally[name] += len(picks) - len(kept)
        return kept, lower[is_kept]

    def _compute_best(self, picks: Ints, lower: Floats, count: int) -> tuple[Ints, Floats]:
        """Compute at least so many with the lowest bounds, in full groups, and give the rest."""
        count = -(-count // GROUP) * GROUP
        is_left = np.full(len(picks), count < len(picks))
        if count < len(picks):
            is_left[np.argpartition(lower, count)[:count]] = False
        chosen = picks[~is_left]
        threads = self._threads if len(chosen) >= _SHARED_BATCH else 1
        values = self._scanner.distances(self._query, chosen, self._ceiling, threads)

        found, values = np.append(self._found, chosen), np.append(self._values, values)
        if len(values) >= self._k:
            kth = float(np.partition(values, self._k - 1)[self._k - 1])
            self._ceiling = min(self._ceiling, widened(self._scanner, self._query, kth))
        is_near = values <= self._ceiling
        self._found, self._values = found[is_near], values[is_near]
        return picks[is_left], lower[is_left]


def scanned(
    scanner: Scanner, queries: Sequence[Curve], k: int, radii: Sequence[float], threads: int
) -> Iterator[Found]:
    """The same answers without any bound, for many queries at once."""
    count, last = _SCANNED_AT_ONCE // len(scanner.curves) + 1, min(k, len(scanner.curves)) - 1
    for start in range(0, len(queries), count):
        part = list(queries[start : start + count])
        for query, row, radius in zip(
            part, scanner.scan(part, threads), radii[start:], strict=False
        ):
            reach = min(np.partition(row, last)[last], radius)
            near = np.flatnonzero(row <= widened(scanner, query, reach))
            yield Found(*ranked(scanner, query, near, row[near], k, radius), Counter())


def widened(scanner: Scanner, query: Curve, value: Any) -> Any:
    """Above any value that only rounding sets apart from this one."""
    return value + scanner.tolerance * (abs(value) + abs(query.own_value))


def ranked(
    scanner: Scanner, query: Curve, found: Ints, values: Floats, k: int, radius: float
) -> tuple[Ints, Floats]:
    """Values so close that rounding could order them are computed again, one by one."""
    order = np.argsort(values)
    found, values = found[order], values[order]
    above = widened(scanner, query, values)
    is_apart = values[1:] > above[:-1]
    is_unsure = abs(values - radius) < above - values
    if not is_apart.all():
        runs = np.append(0, is_apart.cumsum())
        is_unsure |= np.isin(runs, runs[1:][(values[1:] > values[:-1]) & ~is_apart])
    for at in np.flatnonzero(is_unsure):
        check_cancelled()
        values[at] = scanner.distance(query, found[at])
    order = np.lexsort((found, values))[:k]
    order = order[values[order] <= radius]
    return found[order], values[order]
