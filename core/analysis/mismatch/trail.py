"""What a measure paired, with the means to ask what other pairings would have cost."""

from functools import cached_property

import numpy as np

from warplens.analysis.walk import Move, Walk
from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory
from warplens.data.frames import means
from warplens.data.resampling import interpolate
from warplens.kernels.norms import SQUARED
from warplens.measures import Measure, TrajectoryComparison
from warplens.measures.result import in_seconds
from warplens.metrics import LatentMetric

_SAMPLED_PAIRS = 256
_BLOCK_VALUES = 2**18  # Of gathered states, so that they stay in the cache.


class Trail:
    """A row for each move of the walk. A skipped state is set beside the place that it passes.

    Attributes:
        sides: A and B as the measure prepares them, which may be z-normalised or in frames.
        steps, last_steps: The first and last original step that each valid state stands for.
        at: (L, 2) fractional positions among the valid states of A and B.
        nearest: The same, rounded.
        clocks: Each side's time since its start, at its valid states; in steps unless `is_timed`.
        body: The rows between any open ends.
        costs: The local metric at each row.
        gaps: The costs as lengths: the root is taken of those that are squares.
        charges: What the measure made each row count for.
    """

    def __init__(
        self, result: TrajectoryComparison, measure: Measure, a: Trajectory, b: Trajectory
    ) -> None:
        self.result, self.measure, self.given = result, measure, (a, b)
        self.walk = walk = Walk.of(result)
        self.metric: LatentMetric = measure.local_metric
        self.sides = measure.prepare(a), measure.prepare(b)
        (x,), (y,) = self.metric.attach(self.sides[:1], self.sides[1:])
        self.points = [self.metric.embed(side, x.valid_states[0]) for side in (x, y)]
        self.counts = np.array([len(points) for points in self.points])
        self.is_timed = in_seconds(a, b)
        self.steps, self.last_steps, self.clocks, self._centres = [], [], [], []
        for side in (a, b):
            steps, size = side.steps, measure.values().get("frame_size", 1)
            starts = np.arange(0, len(steps), size)
            ends = np.minimum(starts + size, len(steps)) - 1
            clock = side.clock if self.is_timed else steps
            self.steps.append(steps[starts])
            self.last_steps.append(steps[ends])
            self.clocks.append(means(clock - clock[0], starts))
            self._centres.append(interpolate(steps.astype(np.float64), (starts + ends) / 2))

        is_open = walk.moves == Move.UNMATCHED
        self.body = slice(int(is_open[0]), len(is_open) - int(is_open[-1]))
        self.at = self._positions()
        self.nearest: Ints = np.rint(self.at).astype(np.int64)
        self.costs = walk.costs.copy()
        unpaired = np.isnan(self.costs)
        self.costs[unpaired] = self._between(0, 1, *self.nearest[unpaired].T)
        self.gaps = self.as_lengths(self.costs)
        self.charges = self._charges()

    def apart(self, i: Ints, j: Ints, sides: tuple[int, int] = (0, 1)) -> Floats:
        """The length between valid states: by default, i of A and j of B."""
        return self.as_lengths(self._between(*sides, i, j))

    def line(self, rows: slice, count: int) -> Floats:
        """So many positions on the straight way through these rows."""
        first, last = self.spans(rows).T
        return np.asarray(np.linspace(first, last, count))

    def gaps_in_line(self, rows: slice) -> Floats:
        """What the gaps would be on that way."""
        count = np.ptp(self.spans(rows), axis=1).max() + 1
        return self.apart(*np.rint(self.line(rows, count)).astype(np.int64).T)

    def as_lengths(self, costs: Floats) -> Floats:
        is_square = self.metric.norm == SQUARED or self.metric.unit == "nats"
        return np.sqrt(costs) if is_square else costs

    def spans(self, rows: slice) -> Ints:
        """(2, 2) the first and last valid state of A, and of B, in these rows."""
        return np.stack([self.nearest[rows].min(axis=0), self.nearest[rows].max(axis=0)], axis=1)

    def share(self, rows: slice) -> float:
        return float(self.charges[rows].sum() / (self._total or 1))

    @cached_property
    def elapsed(self) -> Floats:
        """(L, 2) when each side is at each row."""
        return np.stack([interpolate(self.clocks[k], self.at[:, k]) for k in (0, 1)], axis=1)

    @cached_property
    def reach(self) -> float:
        """The size of a route: the mean length between two of its states."""
        draws, sizes = np.random.default_rng(0).random((2, _SAMPLED_PAIRS)), []
        for sides in [(0, 0), (1, 1)] if self.metric.has_states else [(0, 1)]:
            i, j = (draws * self.counts[[*sides], np.newaxis]).astype(np.int64)
            sizes.append(float(self.apart(i, j, sides).mean()))
        return min(sum(sizes) / len(sizes), 2 * min(sizes))  # A mismatch may inflate one.

    def outlier_at(self, row: int) -> tuple[int, int] | None:
        """The side and the state, if this row is dear because a state leaps off its route."""
        for side, state in enumerate(self.nearest[row].tolist() if self.metric.has_states else ()):
            around = np.arange(state - 3, state + 4)
            around = around[(around >= 0) & (around < self.counts[side]) & (around != state)]
            if len(around) > 2:
                out = self.apart(np.full(len(around), state), around, (side, side))
                among = self.apart(around[1:], around[:-1], (side, side))
                if np.median(out) > max(4 * np.median(among), 0.8 * self.gaps[row]):
                    return side, state
        return None

    @cached_property
    def _total(self) -> float:
        return float(self.charges.sum())

    def _between(self, one: int, other: int, i: Ints, j: Ints) -> Floats:
        x, y, costs = self.points[one], self.points[other], np.empty(len(i))
        size = max(_BLOCK_VALUES // x.shape[1], 1)
        for start in range(0, len(i), size):
            block = slice(start, start + size)
            costs[block] = self.metric.between(x[i[block]], y[j[block]])
        return costs

    def _positions(self) -> Floats:
        walk, sides = self.walk, zip(self.walk.positions.T, self._centres, strict=True)
        at = np.stack([np.interp(own, steps, np.arange(len(steps))) for own, steps in sides], 1)
        if walk.is_edited:
            posts = np.concatenate([[[-1, -1]], at[walk.pairs], [self.counts]])
            for own, move in enumerate((Move.SKIP_A, Move.SKIP_B)):
                skips: Bools = walk.moves == move
                at[skips, 1 - own] = np.interp(at[skips, own], posts[:, own], posts[:, 1 - own])
        return np.asarray(at.clip(0, self.counts - 1))

    def _charges(self) -> Floats:
        walk = self.walk
        if self.result.ledger is not None and not walk.is_maximum:
            return np.diff(walk.totals, prepend=0)
        costs = np.nan_to_num(walk.costs)
        return costs if walk.weights is None else costs * walk.weights
