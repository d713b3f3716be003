"""A collection made ready once for a measure, and then compared with one query after another."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.compatibility import check_comparable
from warplens.kernels.windows import WindowRule
from warplens.measures.base import Measure
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.embedding import EmbeddingMeasure
from warplens.runtime import run_all

_QUICK_SCAN = 6e6  # Cells × dimensions, which take about half a millisecond.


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

    def is_quick_to_scan(self, queries: Sequence[Curve]) -> bool:
        """Whether all distances of a query take less time than it would to rule some out."""
        if not (isinstance(self.measure, ElasticMeasure) and self.measure._one_sweep):
            return False
        numbers = sum(len(each.points) for each in queries) * max(queries[0].points.shape[1], 4)
        is_small = numbers * int(self.lengths.sum()) < _QUICK_SCAN * len(queries)
        return is_small or self.measure._on_gpu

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

    def least_value(self, total: Floats, query: Curve, picks: Ints) -> Floats:
        """What an elastic measure gives at least, if its raw total is at least this."""
        assert isinstance(self.measure, ElasticMeasure)
        if self.measure._is_raw:
            return total
        longest = len(query.points) + self.lengths[picks] - 1
        constants = self.measure._constant(query), self._constants[picks]
        return np.asarray(self.measure._finish(total, longest, *constants))

    def _as_curves(self, prepared: Sequence[Trajectory]) -> list[Curve]:
        if isinstance(self.measure, EmbeddingMeasure):
            return self.measure._curves(prepared, prepared)[0]
        return [self.measure._curve(each, self._origin) for each in prepared]

    @cached_property
    def _constants(self) -> Floats:
        assert isinstance(self.measure, ElasticMeasure)
        return np.array([*map(self.measure._constant, self.curves)], float)
