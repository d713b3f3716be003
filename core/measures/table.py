"""The table of one pair, swept a block of rows at a time and never held whole."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Bools, Floats, Ints
from warplens.kernels.costs import TILE_MARGIN, Costs, FusedCosts, TileCosts
from warplens.kernels.lanes import LANES
from warplens.kernels.packing import pack_pair
from warplens.kernels.rules import Rule, SlopeLimitedWarp
from warplens.kernels.sweep import MARGIN, Grid, Trace, new_edge, sweep
from warplens.kernels.traces import TIED, add_unskewed, backtrack
from warplens.kernels.wavefront import SOLO
from warplens.kernels.windows import pair_ranges
from warplens.measures.curve import Curve
from warplens.measures.limits import check_cells
from warplens.measures.problem import Problem
from warplens.metrics.tiles import Tiles
from warplens.runtime import check_cancelled

PATH_BUDGET = 128 * 2**20  # Bytes of recorded choices; longer paths are recomputed in parts.
_BLOCK_WORK = 2**22
_UNPLANNED_WORK = 2**17  # Cells × dimensions that take less time than weighing how to sweep them.
_CACHED_CELLS = 2**16
_TILE_ROWS = 128
_WIDEST_TALL_TILE = 2**15

_NO_TRACE = Trace(np.empty(0, np.int64), np.empty(0), 0.0)


class Path(NamedTuple):
    cells: Ints  # It starts outside the table, at the cell from which it entered.
    last_row: Floats
    memory_mode: str


class _Strips(NamedTuple):
    """The anti-diagonals before each strip, where its step 0 would come, and the most in any."""

    visited_before: Ints
    origins: Ints
    widest: int


class Table:
    """Row i admits the columns from `opens[i]` up to `closes[i]`: the window's, unless given."""

    def __init__(
        self, problem: Problem, x: Curve, y: Curve, limits: tuple[Ints, Ints] | None = None
    ) -> None:
        self._problem, self._x, self._y = problem, x.points, y.points
        self._n, self._m = n, m = len(x.points), len(y.points)
        ranges, skips = pair_ranges(problem.window, n, m, x.times, y.times), problem.window.skips
        if limits is not None:
            ranges[:, :n] = limits
            ranges[:, n:] = ranges[:, n - 1 : n]
        self._grid = Grid(ranges, pack_pair(x.sides, y.sides, n, m), skips, 0)
        self.opens, self.closes = ranges[:, :n].astype(np.int64)
        self.cells = int((self.closes - self.opens).sum())
        check_cells(self.cells)

        self._reaches = ranges[1, skips : n + skips].astype(np.int64)
        if n <= _TILE_ROWS and x.points.size * m <= _UNPLANNED_WORK:
            self._tiled, self._blocks = problem.metric.norm is None, [range(n)]
            self._tile_width, self._height = m, n
        else:
            self._plan()

    def notes(self) -> dict[str, Any]:
        return {
            "admissible_cells": self.cells,
            "costs": self._tiles.method if self._tiled else "fused",
            "precision": np.dtype(self._tiles.dtype).name if self._tiled else "float64",
        }

    def last_row(self, rule: Rule) -> Floats:
        """Its first two channels, or its only one."""
        edge = new_edge(rule, self._grid.sides, self._m, 1)
        for rows in self._blocks:
            self._sweep(rule, rows, edge)
        return self._last_row(edge)

    def add_values(self, rule: Rule, discount: float, out: Floats, backwards: bool) -> Floats:
        """Add each admissible cell, less that share of its cost, to `out`; give the last row."""
        edge = new_edge(rule, self._grid.sides, self._m, 1)
        at, direction = (len(out) - 1, -1) if backwards else (0, 1)
        for rows, values, origins in self._recorded(rule, edge, discount):
            at = add_unskewed(
                values, origins, self.opens, self.closes, rows.start, rows.stop, out, at, direction
            )
        return self._last_row(edge)

    def sample(self, rule: Rule, rows: Ints, columns: Ints) -> Floats:
        """The table's values at these rows and columns."""
        found = np.full((len(rows), len(columns)), np.inf)
        edge, last = new_edge(rule, self._grid.sides, self._m, 1), rows.max()
        for block, values, origins in self._recorded(rule, edge, 0.0):
            wanted = (block.start <= rows) & (rows < block.stop)
            i = rows[wanted, np.newaxis]
            at = (origins[i // LANES] + i % LANES + columns) * LANES + i % LANES
            found[wanted] = np.where(self.admits(i, columns), values.take(at, mode="clip"), np.inf)
            if block.stop > last:
                break
        return found

    def admits(self, rows: Ints, columns: Ints) -> Bools:
        return np.asarray((self.opens[rows] <= columns) & (columns < self.closes[rows]))

    def position(self, rows: Ints, columns: Ints) -> Ints:
        """Where admissible cells come when all of them are listed row after row."""
        return np.asarray(np.cumsum(self.closes - self.opens)[rows] - self.closes[rows] + columns)

    def path(self, rule: Rule, choose_end: Callable[[Floats], int]) -> Path | None:
        """The optimal path to the chosen column, or None if it meets an unbroken tie.

        Past the budget, edges are kept as checkpoints and the choices between them recomputed.
        """
        words = 2 if isinstance(rule, SlopeLimitedWarp) else 1
        edge = new_edge(rule, self._grid.sides, self._m, 1)
        parts = self._parts(8 * words, edge.nbytes)
        checkpoints = [edge.copy()]
        for part in parts[:-1]:
            for rows in part:
                self._sweep(rule, rows, edge)
            checkpoints.append(edge.copy())

        choices = np.empty(words * max(sum(map(self._visits, part)) for part in parts), np.int64)
        cells = np.empty((self._n + self._m + 1, 2), np.int64)
        at = len(cells) - 1
        for part in reversed(parts):
            edge = checkpoints.pop()
            before = self._strips.visited_before[part[0].start // LANES]
            for rows in part:
                room = choices[
                    words * (self._strips.visited_before[rows.start // LANES] - before) :
                ]
                self._sweep(rule, rows, edge, _NO_TRACE._replace(choices=room))
            if part is parts[-1]:
                last_row = self._last_row(edge)
                cells[at] = self._n - 1, (end := choose_end(last_row))
                if end == TIED:
                    return None
            at = backtrack(choices, words, self._strips.origins - before, part[0].start, cells, at)
            if at == TIED:
                return None
        return Path(cells[at:], last_row, "checkpointed" if len(parts) > 1 else "two bits per cell")

    def _plan(self) -> None:
        """Choose the source of the costs, and the blocks."""
        dim, widest = self._x.shape[1], self._strips.widest
        height = _TILE_ROWS if widest <= _WIDEST_TALL_TILE else LANES
        tops, bottoms = self._split(height)
        widths = self._reaches[bottoms] - self.opens[tops]
        self._tile_width, self._height = int(widths.max()), min(height, self._n)
        self._tiled = self._problem.prefers_tiles(
            dim, int(self._strips.visited_before[-1]) * LANES, int(widths @ (bottoms - tops + 1))
        )
        if not self._tiled:
            height = LANES * max(1, _BLOCK_WORK // (widest * LANES * max(dim, 4)))
        self._blocks = self._in_blocks(height)

    @cached_property
    def _strips(self) -> _Strips:
        tops, bottoms = self._split(LANES)
        starts = self.opens[tops] - self._grid.skips
        lengths = self._reaches[bottoms] + bottoms - tops - starts
        visited_before = np.concatenate([[0], np.cumsum(lengths)])
        return _Strips(visited_before, visited_before[:-1] - starts, max(int(lengths.max()), 1))

    def _recorded(
        self, rule: Rule, edge: Floats, discount: float
    ) -> Iterator[tuple[range, Floats, Ints]]:
        """Sweep, and give each block's values as they were visited, with its strips' origins."""
        # Short blocks stay in the cache until they are read.
        height = LANES * max(1, _CACHED_CELLS // (self._strips.widest * LANES))
        blocks = self._blocks if self._tiled else self._in_blocks(height)
        values = np.empty(max(1, *map(self._visits, blocks)) * LANES)
        for rows in blocks:
            self._sweep(rule, rows, edge, _NO_TRACE._replace(values=values, discount=discount))
            yield (
                rows,
                values,
                self._strips.origins - self._strips.visited_before[rows.start // LANES],
            )

    def _in_blocks(self, height: int) -> list[range]:
        return [range(top, min(top + height, self._n)) for top in range(0, self._n, height)]

    def _last_row(self, edge: Floats) -> Floats:
        row = edge[:2, MARGIN : MARGIN + self._m]
        # Left of its range, the edge still holds earlier rows.
        row[:, : max(self.opens[-1] - self._grid.skips, 0)] = np.inf
        return row

    def _split(self, height: int) -> tuple[Ints, Ints]:
        tops = np.arange(0, self._n, height)
        return tops, np.minimum(tops + height, self._n) - 1

    def _visits(self, rows: range) -> int:
        """The number of anti-diagonals that these rows take."""
        before = self._strips.visited_before
        return int(before[-(-rows.stop // LANES)] - before[rows.start // LANES])

    def _parts(self, visit_bytes: int, checkpoint_bytes: int) -> list[list[range]]:
        # Memory is one part's choices plus a checkpoint for each part: least when both are equal.
        whole = float(visit_bytes * self._strips.visited_before[-1])
        budget = max(PATH_BUDGET, math.sqrt(whole * checkpoint_bytes))
        parts: list[list[range]] = []
        used = math.inf
        for rows in self._blocks:
            size = visit_bytes * self._visits(rows)
            if used + size > budget:
                parts.append([])
                used = 0
            parts[-1].append(rows)
            used += size
        return parts

    def _sweep(self, rule: Rule, rows: range, edge: Floats, trace: Trace = _NO_TRACE) -> None:
        check_cancelled()
        costs = self._tile(rows) if self._tiled else self._fused
        sweep(rule, costs, self._grid, rows.start, rows.stop, edge, SOLO, trace)

    def _tile(self, rows: range) -> Costs:
        first = min(int(self.opens[rows.start]), self._m - 1)
        width = max(int(self._reaches[rows.stop - 1]) - first, 1)
        block = slice(rows.start, rows.stop), slice(first, first + width)
        self._tiles.fill(*block, self._room[TILE_MARGIN:])
        return TileCosts(self._room, -rows.start * width - first, width, self._tiles.take_root)

    @cached_property
    def _fused(self) -> Costs:
        assert self._problem.metric.norm is not None
        return FusedCosts(pack_pair(self._x, self._y, self._n, self._m), self._problem.metric.norm)

    @cached_property
    def _tiles(self) -> Tiles:
        return self._problem.tiles(self._x, self._y)

    @cached_property
    def _room(self) -> NDArray[Any]:
        return self._tiles.room(TILE_MARGIN + (self._height + LANES) * (self._tile_width + 2))
