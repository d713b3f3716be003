"""Nearest neighbours under any measure."""

import math
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.checks import as_count, as_number
from warplens.data import CollectionLike, Trajectory, TrajectoryLike, as_trajectories, as_trajectory
from warplens.data.shards import Shard
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.candidates import Candidates
from warplens.measures.checks import check_measure
from warplens.measures.curve import Curve
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner
from warplens.progress import stage
from warplens.runtime import core_count, run_all
from warplens.scheduling import client_for
from warplens.search.bounds import Bound, Bounds
from warplens.search.cascade import Cascade, Found, scanned
from warplens.search.remote import RemoteSearch
from warplens.search.segments import SegmentMatch, Segments
from warplens.search.shortlists import Shortlists

_RECALL_QUERIES = 20
_QUERIES_PER_BLOCK, _PAIRS_PER_BLOCK, _WORK_PER_BLOCK = 64, 2**19, 2**33
_BLOCKS_PER_THREAD = 4
_WORTH_TRIALS = 32  # Queries.
_STEPS_TO_FETCH = 120  # Laying out a member for one query alone takes as long as so many rows.
_COMPUTED = 0.02  # A usual share of all cells.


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
        check_measure(measure)
        self.measure, self._members = measure, as_trajectories(runs)
        if not self._members:
            raise InputError("There is nothing to search. Give at least one trajectory.")
        if shortlist is not None and coarse is None:
            raise InputError("A shortlist makes the search approximate. Ask for that with coarse=.")
        self._shortlist = None if shortlist is None else as_count("shortlist", shortlist, 1)
        self._scanner = Scanner(measure, self._members)
        self._bounds = Bounds(self._scanner)
        self._chosen = [bounds] if isinstance(bounds, str) else bounds
        self._bounds.check(self._chosen or ())
        self._shortlists = None if coarse is None else Shortlists(coarse, self._scanner)
        self._asked, self._building = 0, threading.Lock()
        self._remote: RemoteSearch | None = None

    def __len__(self) -> int:
        return len(self._members)

    @property
    def bounds(self) -> list[str]:
        """The names of all the lower bounds that are sound for this measure."""
        return self._bounds.names

    def query(
        self, queries: CollectionLike, k: int = 5, *, threads: int | None = None, client: Any = None
    ) -> tuple[Ints, Floats]:
        """The positions and distances of the k nearest, both as (len(queries), k)."""
        return _as_tables(self._search(self._as_queries(queries), k, None, threads, client), k)

    def neighbors(
        self, k: int = 5, *, threads: int | None = None, client: Any = None
    ) -> tuple[Ints, Floats]:
        """The same for every member, without itself."""
        return _as_tables(self._search(None, k, None, threads, client), k)

    def within(
        self,
        queries: CollectionLike,
        radius: float,
        *,
        threads: int | None = None,
        client: Any = None,
    ) -> list[tuple[Ints, Floats]]:
        """For each query, the positions and distances of all that are at most this far away."""
        found = self._search(self._as_queries(queries), None, radius, threads, client)
        return [(each.indices, each.distances) for each in found]

    def search(
        self,
        queries: CollectionLike | None = None,
        k: int | None = None,
        radius: float | None = None,
        *,
        members: Sequence[int] | None = None,
        threads: int | None = None,
        client: Any = None,
    ) -> Neighbors:
        """At most k within the radius, and how they were found.

        With no queries it is as `neighbors`: for the `members` at these positions, or else for all.
        """
        if queries is not None and members is not None:
            raise InputError("Give either queries, or the positions of members.")
        asked = None if queries is None else self._as_queries(queries)
        positions: Sequence[int] = range(len(self if asked is None else asked))
        if members is not None:
            positions = [as_count("A member's position", at, 0, len(self) - 1) for at in members]
        found = self._search(asked, k, radius, threads, client, positions)
        tally = sum((each.tally for each in found), Counter[str]())
        pairs = len(found) * len(self)
        recall = None
        if self._shortlists and found:
            sample = np.unique(np.linspace(0, len(found) - 1, _RECALL_QUERIES).astype(int)).tolist()
            checked = [positions[at] for at in sample]
            truth = self._search(asked, k, radius, threads, client, checked, exactly=True)
            recall = _recall([found[at] for at in sample], truth, self._scanner.tolerance)
        return Neighbors(
            [each.indices for each in found],
            [each.distances for each in found],
            {name: count / pairs for name, count in tally.items()},
            recall,
        )

    def find_segment(self, segment: TrajectoryLike, k: int = 10) -> list[SegmentMatch]:
        """The k best places at which this stretch occurs. No two of them share a step."""
        return self._segments.find(as_trajectory(segment, "segment"), as_count("k", k, 1))

    def _as_queries(self, given: Any) -> Sequence[Trajectory]:
        """An array in the shape of a member is one query, and not a query for each row."""
        dim = self._members[0].dim
        is_one = getattr(given, "shape", ())[1:] == (dim,) and dim * self._scanner.lengths.max() > 1
        return as_trajectories([given] if is_one else given)

    @cached_property
    def _segments(self) -> Segments:
        return Segments(self._members, self.measure, Index)

    def _search(
        self,
        queries: Sequence[Trajectory] | None,
        k: int | None,
        radius: float | None,
        threads: int | None,
        client: Any,
        positions: Sequence[int] | None = None,
        exactly: bool = False,
    ) -> list[Found]:
        """For the queries at these `positions`, or for all. `exactly` is without a shortlist."""
        is_own = queries is None
        k, radius = _checked_reach(k, radius, len(self) - is_own)
        asked = self._members if queries is None else queries
        positions = range(len(asked)) if positions is None else positions
        if not (chosen := [asked[at] for at in positions]):
            return []
        curves, is_rough = self._scanner.admit(chosen), bool(self._shortlists) and not exactly
        states = self._scanner.lengths.sum
        client = client_for(client, threads, lambda: _COMPUTED * states() * sum(map(len, chosen)))
        # A member finds itself, or else k + 1 copies that come before it.
        if client is None or is_rough:
            found = self._here(
                chosen, curves, k + is_own, [radius] * len(curves), threads, is_rough
            )
        else:
            found = self._remote_for(client).search(chosen, curves, k + is_own, radius)
        return (
            [_without(*each, k) for each in zip(found, positions, strict=True)] if is_own else found
        )

    def _here(
        self,
        queries: Sequence[Trajectory],
        curves: Sequence[Curve],
        k: int,
        radii: Sequence[float],
        threads: int | None,
        is_rough: bool = False,
    ) -> list[Found]:
        threads = core_count() if threads is None else as_count("threads", threads, 1)
        found = dict[int, Found]()
        if self._chosen is None and not is_rough and self._scans_sooner(curves, k, radii):
            with stage("Searching", len(curves)) as advance:
                for at, each in enumerate(scanned(self._scanner, curves, k, radii, threads)):
                    found[at] = each
                    advance(1)
            return list(found.values())

        bounds = self._bounds_for(len(curves))
        shortlists = self._shortlists if is_rough else None
        vectors = shortlists.describe(queries, curves) if shortlists else np.empty(0)
        wanted = k if radii[0] == math.inf else 0
        size = max(self._shortlist or max(200, 20 * wanted), wanted)

        def picks_for(at: int) -> Ints:
            picks = self._scanner.by_length
            return picks[shortlists.nearest(vectors[at], size)[picks]] if shortlists else picks

        def answer(block: range) -> None:
            own = slice(block.start, block.stop)
            candidates = Candidates.of(curves[own], [*map(picks_for, block)])
            cascade = Cascade(self._scanner, candidates, k, radii[own], threads // len(blocks) or 1)
            for at, each, count in zip(block, cascade.run(bounds), candidates.counts, strict=True):
                each.tally["shortlist"] = len(self) - int(count)
                found[at] = each
            advance(len(block))

        blocks = self._blocks(curves, threads)
        with stage("Searching", len(curves)) as advance:
            run_all((partial(answer, block) for block in blocks), min(threads, len(blocks)))
        return [found[at] for at in range(len(curves))]

    def _scans_sooner(self, queries: Sequence[Curve], k: int, radii: Sequence[float]) -> bool:
        """Whether all distances take less time than ruling some out. A few queries may tell."""
        scanner = self._scanner
        if scanner.is_quick_to_scan(queries):
            return True
        # Without envelopes, the gain is from abandoning, which no tally shows.
        can_tell = "envelopes" in self.bounds and len(queries) >= _WORTH_TRIALS
        if not (can_tell and scanner.scans_in_batches):
            return False
        count, bounds = min(3 + len(queries) // 128, 8), self._bounds_for(0)
        ruled_out = 0
        for at in np.linspace(0, len(queries) - 1, count).astype(int).tolist():
            everyone = Candidates.of([queries[at]], [scanner.by_length])
            ruled_out += Cascade(scanner, everyone, k, [radii[at]], 1).run(bounds)[0].tally.total()
        steps = sum(len(each.points) for each in queries) / len(queries)
        return (1 - ruled_out / (count * len(self))) * (1 + _STEPS_TO_FETCH / steps) > 0.9

    def _blocks(self, queries: Sequence[Curve], threads: int) -> list[range]:
        """Those to search for together: few enough to stay in the cache, and to stop soon."""
        numbers = sum(each.points.size for each in queries) / len(queries)
        most = min(
            _PAIRS_PER_BLOCK / len(self),
            _WORK_PER_BLOCK / (numbers * self._scanner.lengths.sum()),
            len(queries) / (_BLOCKS_PER_THREAD * threads),
            _QUERIES_PER_BLOCK,
        )
        everyone, size = range(len(queries)), max(int(most), 1)
        return [everyone[first : first + size] for first in everyone[::size]]

    def _bounds_for(self, queries: int) -> list[Bound]:
        with self._building:
            self._asked += queries
            names = self._bounds.paying(self._asked) if self._chosen is None else self._chosen
            return self._bounds.named(names)

    def _remote_for(self, client: Any) -> RemoteSearch:
        """The workers keep their shards for as long as this index lives."""
        with self._building:
            if self._remote is None or self._remote.client is not client:
                answer = partial(_answer_on_worker, self.measure, self._chosen)
                self._remote = RemoteSearch(client, self._scanner, answer)
            return self._remote


def _answer_on_worker(
    measure: Measure,
    bounds: Sequence[str] | None,
    shard: Shard,
    name: str,
    queries: Sequence[Trajectory],
    k: int,
    radii: Sequence[float],
) -> list[Found]:
    if name not in shard.derived:
        shard.derived[name] = Index(shard.members, measure, bounds=bounds)
    index: Index = shard.derived[name]
    return index._here(queries, index._scanner.admit(queries), k, radii, threads=1)


def _without(found: Found, own: int, k: int) -> Found:
    is_other = found.indices != own
    return Found(found.indices[is_other][:k], found.distances[is_other][:k], found.tally)


def _recall(found: Sequence[Found], truth: Sequence[Found], tolerance: float) -> float:
    """By distance, so that another member just as near counts as a hit."""
    hits = sum(
        int(np.sum(rough.distances <= true[-1] + abs(true[-1]) * tolerance))
        for rough, (_, true, _) in zip(found, truth, strict=True)
        if len(true)
    )
    wanted = sum(len(each.indices) for each in truth)
    return hits / wanted if wanted else 1.0


def _checked_reach(k: Any, radius: Any, others: int) -> tuple[int, float]:
    if k is None and radius is None:
        raise InputError("Say how far to search: give k, a radius, or both.")
    if k is not None and as_count("k", k, 1) > others and radius is None:
        raise InputError(f"k is {k}, but there are only {others:,} trajectories to find.")
    return int(k or max(others, 1)), math.inf if radius is None else as_number("radius", radius)


def _as_tables(found: Sequence[Found], k: int) -> tuple[Ints, Floats]:
    indices = np.array([each.indices for each in found], np.int64)
    return indices.reshape(-1, k), np.reshape([each.distances for each in found], (-1, k))
