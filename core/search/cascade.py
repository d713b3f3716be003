"""Cheap bounds first, and the measure itself only for what they cannot rule out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.candidates import nth_lowest, up_to
from warplens.kernels.wavefront import GROUP
from warplens.measures.candidates import Candidates
from warplens.measures.curve import Curve
from warplens.measures.scanner import Scanner
from warplens.runtime import check_cancelled
from warplens.search.bounds import Bound

_FIRST_BATCH, _LARGEST_BATCH = 4 * GROUP, 512
_SHARED_BATCH = 256  # Smaller ones are not worth waking other threads for.
_BOUNDS_AT_ONCE, _SCANNED_AT_ONCE = 2**15, 2**20
_QUERIES_PER_SCAN = 128  # Progress shows only between scans.
_SCOUTED_SHARE = 0.005


class Found(NamedTuple):
    indices: Ints
    distances: Floats
    tally: Counter[str]  # How many candidates each bound ruled out.


class Cascade:
    """Finds the k nearest within their radii for some queries, which go through it together.

    One query's share of each step is often less work than the Python around it.
    """

    def __init__(
        self, scanner: Scanner, candidates: Candidates, k: int, radii: Sequence[float], threads: int
    ) -> None:
        self._scanner, self._k, self._radii, self._threads = scanner, k, radii, threads
        self._own_values = np.array([query.own_value for query in candidates.queries])
        self._ceilings = widened(scanner, self._own_values, np.array(radii))
        # The bound of a candidate that has been computed is NaN, until it is pruned.
        self._left, self._lower = candidates, np.full(len(candidates.picks), -np.inf)
        self._waiting = candidates.counts
        self._found = candidates.keeping(0 * candidates.starts, np.empty(0, np.int64))
        self._values = np.empty(0)
        self._tallies = defaultdict[str, Ints](lambda: np.zeros(len(radii), np.int64))

    def run(self, bounds: Sequence[Bound]) -> list[Found]:
        last = "none"
        for bound, finer in zip(bounds, [*bounds[1:], None], strict=False):
            if self._waiting.max() <= 2 * GROUP and last != "none":
                break
            last = bound.name
            np.maximum(self._lower, _bounded(bound, self._left), out=self._lower)
            if finer and self._k < self._waiting.max():
                # The most promising ones bring the ceilings down for the next bound.
                self._compute(*self._most_promising(finer))
                self._prune(last)

        is_unlimited = self._found.counts.min() < self._k < self._waiting.max()
        count = self._k if is_unlimited else _FIRST_BATCH
        while self._prune(last):
            self._compute(*_lowest(self._left.starts, self._lower, count))
            count = min(max(2 * count, _FIRST_BATCH), _LARGEST_BATCH)
        return list(self._answers())

    def _most_promising(self, finer: Bound) -> tuple[Ints, Ints]:
        """Among very many, it pays to let the finer bound choose from the best few."""
        if (count := int(_SCOUTED_SHARE * self._waiting.max())) < 2 * max(self._k, GROUP):
            return _lowest(self._left.starts, self._lower, self._k)
        starts, places = _lowest(
            self._left.starts, self._lower, min(count, _LARGEST_BATCH + self._k)
        )
        lower = _bounded(finer, self._left.keeping(starts, places))
        starts, best = _lowest(starts, np.maximum(lower, self._lower[places]), self._k)
        return starts, places[best]

    def _prune(self, name: str) -> bool:
        """Whether any are left."""
        starts, places = up_to(self._left.starts, self._lower, self._ceilings, len(self._lower))
        self._left, self._lower = self._left.keeping(starts, places), self._lower[places]
        self._tallies[name] += self._waiting - self._left.counts
        self._waiting = self._left.counts
        return len(places) > 0

    def _compute(self, starts: Ints, places: Ints) -> None:
        chosen, found = self._left.keeping(starts, places), self._found
        self._lower[places], self._waiting = np.nan, self._waiting - chosen.counts
        threads = self._threads if len(places) >= _SHARED_BATCH else 1
        values = self._scanner.distances_of(chosen, self._ceilings, threads)

        ends = np.repeat(found.starts[1:], chosen.counts)
        found = Candidates(
            found.queries, found.starts + starts, np.insert(found.picks, ends, chosen.picks)
        )
        values = np.insert(self._values, ends, values)
        kth = nth_lowest(found.starts, values, self._k)
        self._ceilings = np.minimum(self._ceilings, widened(self._scanner, self._own_values, kth))
        starts, near = up_to(found.starts, values, self._ceilings, len(values))
        self._found, self._values = found.keeping(starts, near), values[near]

    def _answers(self) -> Iterator[Found]:
        found = self._found
        for at, (query, span) in enumerate(zip(found.queries, found.spans(), strict=True)):
            picks, values = found.picks[span], self._values[span]
            tally = Counter({name: int(counts[at]) for name, counts in self._tallies.items()})
            yield Found(
                *ranked(self._scanner, query, picks, values, self._k, self._radii[at]), tally
            )


def _lowest(starts: Ints, lower: Floats, count: int) -> tuple[Ints, Ints]:
    """For each query at least so many, in full groups."""
    count = -(-count // GROUP) * GROUP
    return up_to(starts, lower, nth_lowest(starts, lower, count), count)


def _bounded(bound: Bound, candidates: Candidates) -> Floats:
    """In parts, between which the search can be stopped."""
    check_cancelled()
    size = _BOUNDS_AT_ONCE * len(candidates.queries)
    if len(candidates.picks) <= size:
        return bound(candidates)
    parts = []
    for first in range(0, len(candidates.picks), size):
        picks = candidates.picks[first : first + size]
        starts = np.clip(candidates.starts - first, 0, len(picks))
        parts.append(_bounded(bound, Candidates(candidates.queries, starts, picks)))
    return np.concatenate(parts)


def scanned(
    scanner: Scanner, queries: Sequence[Curve], k: int, radii: Sequence[float], threads: int
) -> Iterator[Found]:
    """The same answers without any bound, for many queries at once."""
    count = min(_SCANNED_AT_ONCE // len(scanner.curves) + 1, _QUERIES_PER_SCAN)
    last = min(k, len(scanner.curves)) - 1
    for start in range(0, len(queries), count):
        part = list(queries[start : start + count])
        for query, row, radius in zip(
            part, scanner.scan(part, threads), radii[start:], strict=False
        ):
            reach = min(np.partition(row, last)[last], radius)
            near = np.flatnonzero(row <= widened(scanner, query.own_value, reach))
            yield Found(*ranked(scanner, query, near, row[near], k, radius), Counter())


def widened(scanner: Scanner, own_value: Any, value: Any) -> Any:
    """Above any value that only rounding sets apart from this one, for a query's `own_value`."""
    return value + scanner.tolerance * (abs(value) + abs(own_value))


def ranked(
    scanner: Scanner, query: Curve, found: Ints, values: Floats, k: int, radius: float
) -> tuple[Ints, Floats]:
    """Values so close that rounding could order them are computed again, one by one."""
    order = np.argsort(values)
    found, values = found[order], values[order]
    above = widened(scanner, query.own_value, values)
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
