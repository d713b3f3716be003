"""Nearest neighbours under any measure."""

import math
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import CollectionLike, Trajectory, TrajectoryLike, as_trajectories, as_trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.curve import Curve
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner
from warplens.progress import stage
from warplens.runtime import core_count, run_all
from warplens.search.bounds import Bound, Bounds
from warplens.search.cascade import COMPUTED, Cascade
from warplens.search.segments import SegmentMatch, Segments
from warplens.search.shortlists import Shortlists

_RECALL_QUERIES = 20


@dataclass(frozen=True, eq=False)
class Neighbors:
    """For each query, its neighbours' positions and distances: nearest first, ties by position.

    Attributes:
        pruned: The share of all pairs that each bound ruled out.
        recall: For an approximate search, the share of the true neighbours that it found,
            measured on up to 20 of the queries. None for an exact one.
    """

    indices: Sequence[Ints]
    distances: Sequence[Floats]
    pruned: Mapping[str, float]
    recall: float | None = None

    @property
    def pruning_power(self) -> float:
        """The share of all pairs for which the measure was never computed."""
        return sum(self.pruned.values())


class Index:
    """A collection made ready for search. It finds what a full scan would, unless `coarse` is set.

    Args:
        bounds: The lower bounds to try, in order, from `index.bounds`. Default: those that pay.
        coarse: Approximate: rerank only those members that are nearest under this learned measure
            or, for "resampled", in a few evenly spaced states.
        shortlist: How many of those. Default: 20 · k, and at least 200.
    """

    def __init__(
        self,
        runs: CollectionLike,
        measure: Measure,
        *,
        bounds: Sequence[str] | None = None,
        coarse: EmbeddingMeasure | str | None = None,
        shortlist: int | None = None,
    ) -> None:
        if not isinstance(measure, Measure):
            raise InputError(f"{measure!r} is not a measure. Give one, such as wl.measure('dtw').")
        self.measure, self._members = measure, as_trajectories(runs)
        if not self._members:
            raise InputError("There is nothing to search. Give at least one trajectory.")
        if shortlist is not None and coarse is None:
            raise InputError("A shortlist makes the search approximate. Ask for that with coarse=.")
        self._shortlist = None if shortlist is None else _count(shortlist, "shortlist")
        self._scanner = Scanner(measure, self._members)
        self._bounds = Bounds(self._scanner)
        self._chosen = [bounds] if isinstance(bounds, str) else bounds
        self._bounds.check(self._chosen or ())
        self._shortlists = None if coarse is None else Shortlists(coarse, self._scanner)
        self._by_length = np.argsort(self._scanner.lengths, kind="stable")
        self._asked, self._building = 0, threading.Lock()

    def __len__(self) -> int:
        return len(self._members)

    @property
    def bounds(self) -> list[str]:
        """The names of all the lower bounds that are sound for this measure."""
        return self._bounds.names

    def query(
        self, queries: CollectionLike, k: int = 5, *, threads: int | None = None
    ) -> tuple[Ints, Floats]:
        """The positions and distances of the k nearest, both as (len(queries), k)."""
        return _as_tables(self._search(as_trajectories(queries), k, None, threads), k)

    def neighbors(self, k: int = 5, *, threads: int | None = None) -> tuple[Ints, Floats]:
        """The same for every member, without itself."""
        return _as_tables(self._search(None, k, None, threads), k)

    def within(
        self, queries: CollectionLike, radius: float, *, threads: int | None = None
    ) -> list[tuple[Ints, Floats]]:
        """For each query, the positions and distances of all that are at most this far away."""
        found = self._search(as_trajectories(queries), None, radius, threads)
        return list(zip(found.indices, found.distances, strict=True))

    def search(
        self,
        queries: CollectionLike | None = None,
        k: int | None = None,
        radius: float | None = None,
        *,
        threads: int | None = None,
    ) -> Neighbors:
        """At most k within the radius, and how they were found. No queries: as `neighbors`."""
        asked = None if queries is None else as_trajectories(queries)
        found = self._search(asked, k, radius, threads)
        if self._shortlists is None or not found.indices:
            return found
        count = len(found.indices)
        sample = np.linspace(0, count - 1, min(count, _RECALL_QUERIES)).astype(int).tolist()
        truth = self._search(asked, k, radius, threads, exactly=sample).distances
        # By distance, so that another member just as near counts as a hit.
        hits = sum(
            np.sum(found.distances[at] <= true[-1] + abs(true[-1]) * self._scanner.tolerance)
            for at, true in zip(sample, truth, strict=True)
            if len(true)
        )
        wanted = sum(map(len, truth))
        return replace(found, recall=float(hits / wanted) if wanted else 1.0)

    def find_segment(self, segment: TrajectoryLike, k: int = 10) -> list[SegmentMatch]:
        """The k best places at which this stretch occurs. No two of them share a step."""
        segment = as_trajectory(segment, "segment")
        return self._segments.find(segment, _count(k, "k"))

    @cached_property
    def _segments(self) -> Segments:
        return Segments(self._members, self.measure, Index)

    def _search(
        self,
        queries: Sequence[Trajectory] | None,
        k: int | None,
        radius: float | None,
        threads: int | None,
        exactly: list[int] | None = None,
    ) -> Neighbors:
        """With `exactly`, only those of the queries, and without a shortlist."""
        others = len(self) - (queries is None)
        k, radius = _checked_reach(k, radius, others)
        asked = self._members if queries is None else queries
        positions = range(len(asked)) if exactly is None else exactly
        chosen = [asked[at] for at in positions]
        curves = self._scanner.admit(chosen) if chosen else []
        shortlists = self._shortlists if exactly is None else None
        vectors = shortlists.describe(chosen, curves) if shortlists and chosen else None
        bounds = self._bounds_for(len(curves))
        results: list[Any] = [None] * len(curves)
        threads = _count(core_count() if threads is None else threads, "threads")

        def answer(at: int, query: Curve) -> None:
            picks = self._by_length
            if shortlists and vectors is not None:
                size = self._shortlist or max(200, 20 * k if k < others else 0)
                count = max(size, k if radius == math.inf else 0) + (queries is None)
                picks = picks[shortlists.nearest(vectors[at], count)[picks]]
            if queries is None:
                picks = picks[picks != positions[at]]
            cascade = Cascade(self._scanner, query, k, radius, threads // len(curves) or 1)
            results[at] = *cascade.run(bounds, picks), cascade.tally
            cascade.tally["shortlist"] = others - len(picks)
            advance(1)

        with stage("Searching", len(curves)) as advance:
            tasks = (partial(answer, *each) for each in enumerate(curves))
            run_all(tasks, min(threads, len(curves) or 1))
        tally = Counter[str]()
        for *_, counts in results:
            tally.update(counts)
        pairs = others * len(curves)
        pruned = {name: n / pairs for name, n in tally.items() if n and name != COMPUTED}
        return Neighbors([each[0] for each in results], [each[1] for each in results], pruned)

    def _bounds_for(self, queries: int) -> list[Bound]:
        with self._building:
            self._asked += queries
            names = self._bounds.paying(self._asked) if self._chosen is None else self._chosen
            return self._bounds.named(names)


def _checked_reach(k: Any, radius: Any, others: int) -> tuple[int, float]:
    if k is None and radius is None:
        raise InputError("Say how far to search: give k, a radius, or both.")
    if radius is not None and not (isinstance(radius, Real) and math.isfinite(radius)):
        raise InputError(f"radius must be a finite number, not {radius!r}.")
    if k is not None and _count(k, "k") > others and radius is None:
        raise InputError(f"k is {k}, but there are only {others:,} trajectories to find.")
    return int(k or max(others, 1)), math.inf if radius is None else float(radius)


def _count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be at least 1, and a whole number, not {value!r}.")
    return int(value)


def _as_tables(found: Neighbors, k: int) -> tuple[Ints, Floats]:
    return np.array(found.indices, np.int64).reshape(-1, k), np.reshape(found.distances, (-1, k))
