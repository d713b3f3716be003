"""The table of one pair, swept a block of rows at a time and never held whole."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.errors import InputError
from warplens.kernels.costs import Costs, FusedCosts, TileCosts, pack_pair
from warplens.kernels.lanes import LANES
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.kernels.rules import Rule
from warplens.kernels.sweep import MARGIN, TIED, backtrack, new_edge, sweep
from warplens.kernels.wavefront import SOLO
from warplens.kernels.windows import WindowRule, pair_ranges
from warplens.measures.base import check_cells
from warplens.measures.curve import Curve
from warplens.metrics import LatentMetric
from warplens.metrics.tiles import Tiles
from warplens.runtime import check_cancelled

PATH_BUDGET = 128 * 2**20  # Bytes of recorded steps; longer paths are recomputed in parts.
_BLOCK_WORK = 2**23
_TILE_ROWS = 128
_WIDEST_TALL_TILE = 2**15

_NO_STEPS: Ints = np.empty(0, np.int64)
_NO_VALUES: Floats = np.empty(0)


class Problem(NamedTuple):
    """Everything but the cell rule that decides a table."""

    metric: LatentMetric
    window: WindowRule
    precision: str

    def prefers_tiles(self, dim: int, fused_cells: float, tile_cells: float) -> bool:
        """Whether BLAS beats computing costs in the sweep. The figures are measured nanoseconds."""
        if self.metric.norm not in (SQUARED, EUCLIDEAN):
            return self.metric.norm is None
        return tile_cells * (0.4 + 0.022 * dim) + 60_000 < fused_cells * 0.07 * dim


class Path(NamedTuple):
    cells: Ints
    total: float
    memory_mode: str


class Table:
    def __init__(self, problem: Problem, x: Curve, y: Curve) -> None:
        self._problem, self._x, self._y = problem, x.points, y.points
        (self._n, dim), self._m = x.points.shape, len(y.points)
        self._ranges = pair_ranges(problem.window, self._n, self._m, x.times, y.times)
        self._opens, self._closes = self._ranges[:, : self._n].astype(np.int64)
        self.cells = int((self._closes - self._opens).sum())
        check_cells(self.cells)

        tops, bottoms = self._split(LANES)
        lengths = self._closes[bottoms] + bottoms - tops - self._opens[tops]
        self._visited_before = np.concatenate([[0], np.cumsum(lengths)])
        self._origins = self._visited_before[:-1] - self._opens[tops]

        widest = int(lengths.max())
        height = _TILE_ROWS if widest <= _WIDEST_TALL_TILE else LANES
        tops, bottoms = self._split(height)
        widths = self._closes[bottoms] - self._opens[tops]
        self._tile_room = (min(height, self._n) + LANES) * (int(widths.max()) + 1)
        self._tiled = problem.prefers_tiles(
            dim, int(lengths.sum()) * LANES, int(widths @ (bottoms - tops + 1))
        )
        if not self._tiled:
            height = LANES * max(1, _BLOCK_WORK // (widest * LANES * max(dim, 4)))
        self._blocks = [range(top, min(top + height, self._n)) for top in range(0, self._n, height)]

    def notes(self) -> dict[str, Any]:
        return {
            "admissible_cells": self.cells,
            "costs": self._tiles.method if self._tiled else "fused",
            "precision": np.dtype(self._tiles.dtype).name if self._tiled else "float64",
        }

    def corner(self, rule: Rule) -> tuple[float, float]:
        """The first and last channel of the last cell."""
        edge = new_edge(rule.channels, self._m, 1)
        for rows in self._blocks:
            self._sweep(rule, rows, edge)
        return float(edge[0, MARGIN + self._m - 1]), float(edge[-1, MARGIN + self._m - 1])

    def sample(self, rule: Rule, rows: Ints, columns: Ints) -> Floats:
        """The table's values at these rows and columns."""
        found = np.full((len(rows), len(columns)), np.inf)
        edge = new_edge(rule.channels, self._m, 1)
        values = np.empty(max(map(self._visits, self._blocks)) * LANES)
        for block in self._blocks:
            if block.start > rows.max():
                break
            self._sweep(rule, block, edge, values=values)
            wanted = (block.start <= rows) & (rows < block.stop)
            i = rows[wanted, np.newaxis]
            origins = self._origins[i // LANES] - self._visited_before[block.start // LANES]
            picked = values.take((origins + i % LANES + columns) * LANES + i % LANES, mode="clip")
            inside = (self._opens[i] <= columns) & (columns < self._closes[i])
            found[wanted] = np.where(inside, picked, np.inf)
        return found

    def path(self, rule: Rule) -> Path | None:
        """The optimal path, or None if it meets a tie that the rule does not break.

        Past the budget, edges are kept as checkpoints and the steps between them recomputed.
        """
        edge = new_edge(rule.channels, self._m, 1)
        parts = self._parts(edge.nbytes)
        checkpoints = [edge.copy()]
        for part in parts[:-1]:
            for rows in part:
                self._sweep(rule, rows, edge)
            checkpoints.append(edge.copy())

        steps = np.empty(max(sum(map(self._visits, part)) for part in parts), np.int64)
        cells = np.empty((self._n + self._m - 1, 2), np.int64)
        cells[at := len(cells) - 1] = self._n - 1, self._m - 1
        for part in reversed(parts):
            edge = checkpoints.pop()
            before = self._visited_before[part[0].start // LANES]
            for rows in part:
                room = steps[self._visited_before[rows.start // LANES] - before :]
                self._sweep(rule, rows, edge, steps=room)
            if part is parts[-1]:
                total = float(edge[0, MARGIN + self._m - 1])
                if not math.isfinite(total):
                    raise InputError("The costs overflow. Rescale the states or the local metric.")
            at = backtrack(steps, self._origins - before, part[0].start, cells, at)
            if at == TIED:
                return None
        return Path(cells[at:], total, "checkpointed" if len(parts) > 1 else "two bits per cell")

    def _split(self, height: int) -> tuple[Ints, Ints]:
        tops = np.arange(0, self._n, height)
        return tops, np.minimum(tops + height, self._n) - 1

    def _visits(self, rows: range) -> int:
        """The number of anti-diagonals that these rows take."""
        before = self._visited_before
        return int(before[-(-rows.stop // LANES)] - before[rows.start // LANES])

    def _parts(self, checkpoint_bytes: int) -> list[list[range]]:
        # Memory is one part's steps plus a checkpoint for each part: least when the two are equal.
        budget = max(PATH_BUDGET, math.sqrt(8.0 * self._visited_before[-1] * checkpoint_bytes))
        return _in_runs(((rows, 8 * self._visits(rows)) for rows in self._blocks), budget)

    def _sweep(
        self,
        rule: Rule,
        rows: range,
        edge: Floats,
        steps: Ints = _NO_STEPS,
        values: Floats = _NO_VALUES,
    ) -> None:
        check_cancelled()
        costs = self._tile(rows) if self._tiled else self._fused
        sweep(rule, costs, self._ranges, rows.start, rows.stop, edge, SOLO, steps, values)

    def _tile(self, rows: range) -> Costs:
        first, stop = int(self._opens[rows.start]), int(self._closes[rows.stop - 1])
        self._tiles.fill(slice(rows.start, rows.stop), slice(first, stop), self._room)
        width = stop - first
        return TileCosts(self._room, -rows.start * width - first, width, self._tiles.take_root)

    @cached_property
    def _fused(self) -> Costs:
        assert self._problem.metric.norm is not None
        return FusedCosts(*pack_pair(self._x, self._y), self._problem.metric.norm)

    @cached_property
    def _tiles(self) -> Tiles:
        return self._problem.metric.tiles(self._x, self._y, self._problem.precision)

    @cached_property
    def _room(self) -> NDArray[Any]:
        return self._tiles.room(self._tile_room)


def _in_runs(sized: Iterable[tuple[range, int]], budget: float) -> list[list[range]]:
    runs: list[list[range]] = []
    used = math.inf
    for rows, size in sized:
        if used + size > budget:
            runs.append([])
            used = 0
        runs[-1].append(rows)
        used += size
    return runs
