"""A collection made ready once for a measure, and then compared with one query after another."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.compatibility import check_comparable
from warplens.kernels.wavefront import GROUP
from warplens.kernels.windows import WindowRule
from warplens.measures.base import Measure
from warplens.measures.batches import NO_LIMITS
from warplens.measures.candidates import Candidates
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.embedding import EmbeddingMeasure
from warplens.runtime import run_all

_QUICK_SCAN = 6e6  # Cells × dimensions, which take about half a millisecond.
_BRIEF_CELLS, _FEW_DIMENSIONS = 2**20, 8


def examples_of(members: Sequence[Trajectory]) -> list[Trajectory]:
    """The first with each space and columns, if they can all be compared."""
    firsts: dict[object, Trajectory] = {}
    for each in members:
        firsts.setdefault((each.dim, each.space, each.columns), each)
    check_comparable(examples := list(firsts.values()))
    return examples


class Scanner:
    """The members need no path to each other, only to the queries."""

    def __init__(self, measure: Measure, members: Sequence[Trajectory]) -> None:
        self.measure, self.members = measure, members
        self._examples = examples_of(members)
        self._prepared = prepared = [measure.prepare(each) for each in members]
        measure.local_metric.attach(prepared, prepared)
        self._origin = prepared[0].valid_states[0]
        self.curves = self._as_curves(prepared)
        self.lengths = np.array([len(curve.points) for curve in self.curves])
        self.by_length = np.argsort(self.lengths, kind="stable")
        self.window = measure._window_rule if isinstance(measure, ElasticMeasure) else WindowRule()
        # The share by which two ways to compute one value may differ.
        self.tolerance = 1e-3 if measure.values().get("precision") == "float32" else 1e-9

    def admit(self, queries: Sequence[Trajectory]) -> list[Curve]:
        """The queries' curves, unless `pairwise` would refuse them."""
        check_comparable((*self._examples, *queries))
        prepared = [self.measure.prepare(each) for each in queries]
        if not isinstance(self.measure, EmbeddingMeasure):  # Its members are checked as embedded.
            self.measure._check(prepared, self._prepared)
        self.measure.local_metric.attach(prepared, self._prepared[:2])
        return self._as_curves(prepared)

    def distances(
        self, query: Curve, picks: Ints, ceiling: float = np.inf, threads: int | None = 1
    ) -> Floats:
        """To these members. One above the ceiling may be abandoned, and is then infinite."""
        row, others = np.zeros((1, len(picks))), [self.curves[k] for k in picks.tolist()]
        run_all(self.measure._tasks_below(ceiling, query, others, row), threads)
        return np.asarray(row[0])

    def distances_of(self, candidates: Candidates, ceilings: Floats, threads: int) -> Floats:
        """The same for several queries, each with its own ceiling."""
        queries, picks = candidates.queries, [candidates.picks[at] for at in candidates.spans()]
        are_brief = np.array([*map(self._is_brief, queries, picks)]) & (threads == 1)
        values = np.empty(len(candidates.picks))
        for at, span in enumerate(candidates.spans()):
            if len(picks[at]) and not are_brief[at]:
                values[span] = self.distances(queries[at], picks[at], ceilings[at], threads)
        if are_brief.any():
            some = Candidates.of([*compress(queries, are_brief)], [*compress(picks, are_brief)])
            brief = self._brief_distances(some, ceilings[are_brief])
            values[np.repeat(are_brief, candidates.counts)] = brief
        return values

    @property
    def scans_in_batches(self) -> bool:
        return isinstance(self.measure, ElasticMeasure) and self.measure._one_sweep

    def is_quick_to_scan(self, queries: Sequence[Curve]) -> bool:
        """Whether all distances of a query take less time than it would to rule some out."""
        if not self.scans_in_batches:
            return False
        numbers = sum(len(each.points) for each in queries) * max(queries[0].points.shape[1], 4)
        is_small = numbers * int(self.lengths.sum()) < _QUICK_SCAN * len(queries)
        return is_small or self.measure.values()["device"] == "cuda"

    def scan(self, queries: list[Curve], threads: int | None) -> Floats:
        matrix = np.zeros((len(queries), len(self.curves)))
        run_all(self.measure._tasks(queries, self.curves, matrix), threads)
        return matrix

    def distance(self, query: Curve, member: int) -> float:
        """As the measure gives it for this pair alone, to the last digit."""
        if query.trajectory is None:
            return self.measure._distance(query, self.curves[member])
        pair, origin = (query.trajectory, self._prepared[member]), query.trajectory.valid_states[0]
        return self.measure._distance(*(self.measure._curve(each, origin) for each in pair))

    def lengths_of(self, candidates: Candidates) -> tuple[Ints, Ints]:
        """For each, that of its query and its own."""
        of_queries = candidates.of_queries(lambda query: len(query.points))
        return of_queries, candidates.of_members(self.lengths)

    def least_value(self, total: Floats, candidates: Candidates) -> Floats:
        """What an elastic measure gives at least, if its raw total is at least this."""
        assert isinstance(self.measure, ElasticMeasure)
        if self.measure._is_raw:
            return total
        longest = candidates.of_queries(lambda query: len(query.points) - 1.0)
        longest += candidates.of_members(self.lengths)
        return np.asarray(self.measure._finish(total, longest, *self._constants_of(candidates)))

    def _is_brief(self, query: Curve, picks: Ints) -> bool:
        """Whether these distances are one short batch, which Python's overhead would dwarf."""
        measure, (n, dim) = self.measure, query.points.shape
        if not (isinstance(measure, ElasticMeasure) and len(picks)) or measure._on_gpu:
            return False
        m = int(self.lengths[picks[-1]])
        is_little = dim <= _FEW_DIMENSIONS and n * m * max(len(picks), GROUP) <= _BRIEF_CELLS
        return is_little and max(n, m) <= measure._longest_batched(dim)

    def _brief_distances(self, candidates: Candidates, ceilings: Floats) -> Floats:
        """One set of batches serves all queries, each with its own run of the columns."""
        measure = self.measure
        assert isinstance(measure, ElasticMeasure)
        of_a, of_b = self._constants_of(candidates)
        limits = NO_LIMITS
        if measure.totals_only_rise and np.isfinite(ceilings).any():
            limits = measure._total_for(np.repeat(ceilings, candidates.counts), of_a, of_b)
        columns = [self.curves[k] for k in candidates.picks.tolist()]
        batches = measure._batches(list(candidates.queries), columns, limits)
        totals, lengths = np.empty((2, len(columns)))
        for row, span in enumerate(candidates.spans()):
            ends = batches.ends(range(row, row + 1), range(span.start, span.stop))
            totals[span], lengths[span] = measure._close(ends[:, 0])
        lengths[totals == np.inf] = 1
        return np.asarray(measure._finish(totals, lengths, of_a, of_b))

    def _constants_of(self, candidates: Candidates) -> tuple[Floats, Floats]:
        assert isinstance(self.measure, ElasticMeasure)
        of_queries = candidates.of_queries(self.measure._constant)
        return of_queries, candidates.of_members(self._constants)

    def _as_curves(self, prepared: Sequence[Trajectory]) -> list[Curve]:
        if isinstance(self.measure, EmbeddingMeasure):
            return self.measure._curves(prepared, prepared)[0]
        return [self.measure._curve(each, self._origin) for each in prepared]

    @cached_property
    def _constants(self) -> Floats:
        assert isinstance(self.measure, ElasticMeasure)
        return np.array([*map(self.measure._constant, self.curves)], float)
