"""Many short pairs at once: a few trajectories share the lanes, and the others pass over them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.costs import TILE_MARGIN, FusedCosts, TileCosts
from warplens.kernels.lanes import LANES
from warplens.kernels.packing import pack_group
from warplens.kernels.rules import Rule
from warplens.kernels.values import Stack, group_ends
from warplens.kernels.wavefront import INTERLEAVED
from warplens.kernels.windows import EVERYTHING, pair_ranges
from warplens.measures.curve import Curve, stack
from warplens.measures.problem import Problem
from warplens.measures.tasks import Task
from warplens.runtime import check_cancelled

GROUP = len(INTERLEAVED)
NO_LIMITS: Floats = np.empty(0)
_TASK_WORK = 2**25
_TILE_CELLS = 2**19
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
        share = self._admitted_share(xs[len(xs) // 2], ys[len(ys) // 2])
        spills = ys[len(ys) // 2].points.size * GROUP > _CACHED_NUMBERS
        fused_cells = cells * share * (_SPILLING_SLOWDOWN if spills else 1)
        self._tiles = None
        if problem.prefers_tiles(self._dim, fused_cells, cells, len(self._ys.points)):
            self._tiles = problem.tiles(self._xs.points, self._ys.points)

    def tasks(self, receive: Receiver) -> Iterator[Task]:
        """The longest first, so that the cores finish together."""
        cell_work = max(self._dim if self._tiles is None else self._dim // 16, 4)
        for stop in range(len(self._ys.offsets) - 1, 0, -GROUP):
            group = range(max(stop - GROUP, 0), stop)
            count = stop - 1 if self._ys is self._xs else len(self._xs.offsets) - 1
            row_work = _length(self._ys, stop - 1) * GROUP * cell_work
            for members in self._runs(range(count), _TASK_WORK // row_work):
                yield partial(self._run, members, group, receive)

    def _run(self, members: range, group: range, receive: Receiver) -> int:
        ends = (self._fused if self._tiles is None else self._tiled)(members, group)
        receive(np.arange(members.start, members.stop), np.arange(group.start, group.stop), ends)
        return len(members) * len(group)

    def _fused(self, members: range, group: range) -> Floats:
        assert self._problem.metric.norm is not None
        ys = _part(self._ys, group)
        packed = pack_group(_length(self._xs, members[-1]), ys.points, ys.offsets, GROUP)
        return self._ends(FusedCosts(packed, self._problem.metric.norm), members, group)

    def _tiled(self, members: range, group: range) -> Floats:
        assert self._tiles is not None
        width = _length(self._ys, group[-1])
        # Spare lanes repeat the last trajectory, and a short one repeats its last state.
        owners = np.minimum(group.start + np.arange(GROUP), group[-1])
        starts, stops = self._ys.offsets[owners], self._ys.offsets[owners + 1]
        columns = np.minimum(starts + np.arange(width)[:, np.newaxis], stops - 1).ravel()
        most_rows = max(_TILE_CELLS // len(columns), _length(self._xs, members[-1]))
        most_rows = min(most_rows, int(np.ptp(self._xs.offsets[[members.start, members.stop]])))
        room = self._tiles.room(TILE_MARGIN + (most_rows + LANES // GROUP) * (len(columns) + GROUP))
        ends = []
        for run in self._runs(members, most_rows):
            check_cancelled()
            first, stop = self._xs.offsets[[run.start, run.stop]].tolist()
            self._tiles.fill(slice(first, stop), columns, room[TILE_MARGIN:])
            costs = TileCosts(room, -first * width, width, self._tiles.take_root)
            ends.append(self._ends(costs, run, group))
        return np.concatenate(ends, axis=1)

    def _ends(self, costs: FusedCosts | TileCosts, members: range, group: range) -> Floats:
        kept = _length(self._ys, group[-1]) if self._whole_rows else 1
        ends = np.empty((2, len(members), len(group), kept))
        xs, ys = _part(self._xs, members), _part(self._ys, group)
        limits = self._limits[group.start : group.stop]
        group_ends(self._rule, costs, self._problem.window, xs, ys, limits, ends)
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
