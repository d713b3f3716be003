"""Many short pairs at once: a few trajectories share the lanes, and the others pass over them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import TILE_MARGIN, FusedCosts, GroupedCosts, TileCosts, new_buffered
from warplens.kernels.lanes import LANES
from warplens.kernels.packing import interleaved_states, new_group
from warplens.kernels.rules import Rule
from warplens.kernels.values import Stack, group_ends
from warplens.kernels.wavefront import GROUP
from warplens.kernels.windows import EVERYTHING, pair_ranges
from warplens.measures.curve import Curve, stack
from warplens.measures.problem import Problem
from warplens.measures.tasks import Task
from warplens.runtime import check_cancelled

NO_LIMITS: Floats = np.empty(0)
_TASK_WORK = 2**25
_TILE_CELLS = 2**19
_BUFFERED_CELLS, _BUFFERED_SHARE = 2**12, 0.5  # Of a pair, and of the time without a buffer.
_CACHED_NUMBERS, _SPILLING_SLOWDOWN = 2**17, 5  # Fused costs need a group's states in the cache.

# Takes the positions of some xs and ys, and their last rows as (channel, x, y, column).
Receiver = Callable[[Ints, Ints, Floats], None]


class Batches:
    """All xs against all ys, both in rising length. With ys as xs, little above the diagonal.

    With `limits`, one for each of the ys, a total above its limit may come back infinite.
    """

    def __init__(
        self,
        problem: Problem,
        rule: Rule,
        xs: Sequence[Curve],
        ys: Sequence[Curve],
        whole_rows: bool,
        limits: Floats = NO_LIMITS,
    ) -> None:
        self._problem, self._rule, self._whole_rows = problem, rule, whole_rows
        self._limits = limits
        self._xs = stack(xs)
        self._ys = self._xs if ys is xs else stack(ys)
        self._dim = self._xs.points.shape[1]
        cells = len(self._xs.points) * len(self._ys.points)
        x, y = xs[len(xs) // 2], ys[len(ys) // 2]
        share = self._admitted_share(x, y)
        # A buffer takes every cell, even those that a window or a limit would spare.
        self._may_buffer = problem.gains_from_buffer(self._dim) and share > 0.7 and not len(limits)
        if self._may_buffer and len(x.points) * len(y.points) <= _BUFFERED_CELLS:
            fused_cells = cells * _BUFFERED_SHARE
        else:
            spills = y.points.size * GROUP > _CACHED_NUMBERS
            fused_cells = cells * share * (_SPILLING_SLOWDOWN if spills else 1)
        self._tiles = None
        if problem.prefers_tiles(self._dim, fused_cells, cells, len(self._ys.points)):
            self._tiles = problem.tiles(self._xs.points, self._ys.points)

    def tasks(self, receive: Receiver) -> Iterator[Task]:
        """The longest first, so that the cores finish together."""
        cell_work = max(self._dim if self._tiles is None else self._dim // 16, 4)
        stop = len(self._ys.offsets) - 1
        while stop:
            count = stop - 1 if self._ys is self._xs else len(self._xs.offsets) - 1
            row_cells = _length(self._ys, stop - 1) * GROUP
            most_rows = _TASK_WORK // (row_cells * cell_work)
            # Against a few rows, one group is less work than a call.
            groups = most_rows // len(self._xs.points) if self._ys is not self._xs else 1
            if self._tiles is not None:
                groups = min(groups, _TILE_CELLS // (row_cells * len(self._xs.points)))
            others = range(max(stop - GROUP * max(groups, 1), 0), stop)
            for members in self._runs(range(count), most_rows):
                yield partial(self._run, members, others, receive)
            stop = others.start

    def ends(self, members: range, others: range) -> Floats:
        """The last rows of these xs and ys. For this, only they need be in rising length."""
        return (self._fused if self._tiles is None else self._tiled)(members, others)

    def _run(self, members: range, others: range, receive: Receiver) -> int:
        ends = self.ends(members, others)
        receive(np.arange(members.start, members.stop), np.arange(others.start, others.stop), ends)
        return len(members) * len(others)

    def _fused(self, members: range, others: range) -> Floats:
        norm = self._problem.metric.norm
        n, m = _length(self._xs, members[-1]), _length(self._ys, others[-1])
        assert norm is not None
        if self._may_buffer and n * m <= _BUFFERED_CELLS:
            buffered = new_buffered(self._dim, n, m, self._problem.takes_roots)
            return self._ends(buffered, members, others)
        return self._ends(FusedCosts(new_group(self._dim, n, m), norm), members, others)

    def _tiled(self, members: range, others: range) -> Floats:
        assert self._tiles is not None
        columns = interleaved_states(_part(self._ys, others).offsets)
        width = len(columns) // GROUP
        most_rows = max(_TILE_CELLS // len(columns), _length(self._xs, members[-1]))
        offsets = self._xs.offsets
        most_rows = min(most_rows, int(offsets[members.stop] - offsets[members.start]))
        room = self._tiles.room(TILE_MARGIN + (most_rows + LANES // GROUP) * (len(columns) + GROUP))
        ends = []
        for run in self._runs(members, most_rows):
            check_cancelled()
            first, stop = int(offsets[run.start]), int(offsets[run.stop])
            self._tiles.fill(slice(first, stop), columns, room[TILE_MARGIN:])
            costs = TileCosts(room, -first * width, width, self._tiles.take_root)
            ends.append(self._ends(costs, run, others))
        return np.concatenate(ends, axis=1)

    def _ends(self, costs: GroupedCosts, members: range, others: range) -> Floats:
        limits = self._limits[others.start : others.stop]
        return self._swept(self._rule, costs, members, others, limits, None)

    def _swept(
        self,
        rule: Rule,
        costs: GroupedCosts,
        members: range,
        others: range,
        limits: Floats,
        means: Floats | None,
    ) -> Floats:
        kept = _length(self._ys, others[-1]) if self._whole_rows else 1
        ends = np.empty((2, len(members), len(others), kept))
        xs, ys = _part(self._xs, members), _part(self._ys, others)
        group_ends(rule, costs, self._problem.window, xs, ys, limits, means, ends)
        return ends

    def _runs(self, members: range, most_rows: int) -> Iterator[range]:
        """Split these xs into runs of at most so many states, or of one trajectory."""
        offsets, start = self._xs.offsets, members.start
        while start < members.stop:
            stop = int(offsets.searchsorted(offsets[start] + most_rows, side="right")) - 1
            stop = min(max(stop, start + 1), members.stop)
            yield range(start, stop)
            start = stop

    def _admitted_share(self, x: Curve, y: Curve) -> float:
        if self._problem.window.kind == EVERYTHING:
            return 1.0
        n, m = len(x.points), len(y.points)
        opens, closes = pair_ranges(self._problem.window, n, m, x.times, y.times)[:, :n]
        return min(1.0, (float((closes - opens).mean()) + 2 * LANES / GROUP) / m)


def _length(trajectories: Stack, k: int) -> int:
    return int(trajectories.offsets[k + 1] - trajectories.offsets[k])


def _part(trajectories: Stack, members: range) -> Stack:
    return trajectories._replace(offsets=trajectories.offsets[members.start : members.stop + 1])
