"""The alignments of one trajectory to many others, again and again as its states change."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.kernels.paths import closed_paths
from warplens.kernels.rules import SlopeLimitedWarp
from warplens.kernels.wavefront import GROUP
from warplens.measures.base import Measure
from warplens.measures.curve import Curve, stack
from warplens.measures.dtw import DTWMeasure
from warplens.measures.limits import overflow
from warplens.runtime import run_all

_LONGEST_INTERLEAVED = 1000  # Longer pairs fill the lanes on their own, and hide Python's share.
_TASK_WORK = 2**23  # Cells × dimensions below which a call, or a thread's handover, would show.


class Pairings(NamedTuple):
    """The value for each member, and all paths end to end.

    Attributes:
        cells: (L, 2) a valid state of the one, and a row among all members' valid states.
        lengths: How many cells each member has.
    """

    values: Floats
    cells: Ints
    lengths: Ints


class Paths:
    """The members must rise in their number of valid steps. They are checked and embedded once.

    Later trajectories must have the mask and the clock of `first`.
    """

    def __init__(
        self,
        measure: Measure,
        first: Trajectory,
        members: Sequence[Trajectory],
        threads: int | None = None,
    ) -> None:
        (x,), self._curves = measure._curves([first], members)
        self._measure, self._origin, self._stack = measure, x.origin, stack(self._curves)
        self.offsets = np.cumsum([0, *(len(each.steps) for each in members)])
        self._size = len(first.steps)
        cells, dim = len(x.points) * len(self._stack.points), x.points.shape[1]
        self._threads = threads if cells * dim >= _TASK_WORK else 1
        self._batch = GROUP * (1 + _TASK_WORK * len(members) // (GROUP * cells * dim))
        self._is_batched = (
            type(measure) is DTWMeasure
            and measure._one_sweep
            and measure.boundary == "closed"
            and max(len(x.points), len(self._curves[-1].points)) <= _LONGEST_INTERLEAVED
            and not measure._problem.prefers_tiles(dim, cells, cells)
        )

    def __call__(self, trajectory: Trajectory) -> Pairings:
        assert self._origin is not None
        x = self._measure._curve(self._measure.prepare(trajectory), self._origin)
        size, align = (self._batch, self._together) if self._is_batched else (1, self._alone)
        found: dict[int, Pairings] = {}

        def fill(first: int) -> None:
            found[first] = align(x, first)

        firsts = range(0, len(self._curves), size)
        run_all((partial(fill, first) for first in reversed(firsts)), self._threads)
        if len(found) == 1:
            return found[0]
        parts = zip(*(found[first] for first in firsts), strict=True)
        return Pairings(*map(np.concatenate, parts))

    def _together(self, x: Curve, first: int) -> Pairings:
        measure = self._measure
        assert isinstance(measure, DTWMeasure)
        offsets = self._stack.offsets[first : first + self._batch + 1]
        one = self._stack._replace(points=x.points, times=x.times, sides=x.sides)
        group, totals = self._stack._replace(offsets=offsets), np.empty(len(offsets) - 1)
        norm, window = measure.local_metric.norm, measure._problem.window
        for rule in map(measure._rule, measure._path_algebras):
            words = 2 if isinstance(rule, SlopeLimitedWarp) else 1
            cells, lengths = closed_paths(rule, words, norm, window, one, group, totals)
            if len(lengths):
                values = measure._finish(totals, lengths, self._size, offsets[1:] - offsets[:-1])
                return Pairings(values, cells, lengths)
        raise overflow()

    def _alone(self, x: Curve, member: int) -> Pairings:
        found = self._measure._align(x, self._curves[member])
        pairs = found.positions
        if (pairs % 1).any() or len(x.points) < self._size:
            # The measure works between samples, or on frames: each state gets one partner.
            states = np.arange(self._size)
            pairs = np.column_stack([states, np.interp(states, *pairs.T).round()])
        cells = pairs.astype(np.int64) + np.array([0, self.offsets[member]])
        return Pairings(np.array([found.value]), cells, np.array([len(cells)]))
