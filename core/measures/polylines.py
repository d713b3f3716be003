"""The continuous Fréchet distance between polylines, its matching and its free space.

    δ(x, y) = min over monotone traversals (f, g) of max over t of ‖x(f(t)) − y(g(t))‖

(Alt and Godau 1995). Curves are finite float64 arrays of shape (steps, dimensions), in Euclidean
coordinates. A position on a curve is a fractional vertex index.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from warplens.arrays import Bools, Floats
from warplens.kernels.frechet_geometry import TILE, prepare
from warplens.kernels.frechet_search import (
    SAFE_SQUARES,
    TOLERANCE,
    new_curves,
    short_distances,
    squared_distance,
)
from warplens.kernels.frechet_sweep import (
    FIELDS,
    MONOTONE,
    PRICED,
    SCRATCH_SHAPE,
    Notes,
    sweep,
)
from warplens.kernels.frechet_trace import CLOSEST, HIGHEST, LOWEST, paint, walk_back
from warplens.measures.limits import check_cells
from warplens.runtime import check_cancelled

CELLS_PER_CALL = 8_000_000  # In few dimensions: a tenth of a second at worst.
SMALLEST_BLOCK = 4 * TILE

_NO_NOTES = Notes(np.empty(0, np.int64), np.empty((0, 0, 0)))


@dataclass(frozen=True)
class Matching:
    """A traversal of both curves: straight lines between `positions` stay in the free space."""

    positions: Floats  # (L, 2), monotone, with a row wherever either curve passes a vertex
    leashes: Floats  # (L,)
    bottleneck: int  # The row at which the leash cannot be shorter than the distance


def frechet_distance(x: Floats, y: Floats) -> float:
    """δ(x, y) to a relative 10⁻¹¹, in linear memory."""
    check_cells(len(x) * len(y))
    diagram = _Diagram(x, y)
    square = squared_distance(
        _Diagram.sweep, diagram, diagram.longest, diagram.ends, diagram.greedy
    )
    return math.sqrt(square) / diagram.scale


def frechet_distances(x: Floats, ys: Sequence[Floats]) -> list[float]:
    """To each of several curves, in one call if they are short."""
    check_cancelled()
    offsets, found = [0, *accumulate(map(len, ys))], [math.nan] * len(ys)
    if x.size * offsets[-1] <= CELLS_PER_CALL:
        found = short_distances(x, np.concatenate(ys), np.array(offsets)).tolist()
    pairs = zip(found, ys, strict=True)
    return [frechet_distance(x, y) if math.isnan(value) else value for value, y in pairs]


def greedy_leash(x: Floats, y: Floats) -> float:
    """An upper bound on δ(x, y), in linear time."""
    diagram = _Diagram(x, y)
    return math.sqrt(diagram.greedy) / diagram.scale


def frechet_matching(x: Floats, y: Floats, distance: float) -> Matching:
    """A traversal within `distance`, which must be at least δ(x, y).

    Of the many there are, it follows the cells with the least sum of squared leashes from each
    vertex to its segment, as far as the order of the points allows.
    """
    diagram = _Diagram(x, y)
    last_positions = len(x) - 1, len(y) - 1  # A single point has been given a segment.
    crossings = np.minimum(_crossings(diagram, diagram.level(distance)), last_positions)
    lowest = np.maximum.accumulate(crossings[:, LOWEST])
    highest = _least_from_here_on(crossings[:, HIGHEST])
    closest = crossings[:, CLOSEST]
    # The monotone sequence that strays least from the closest points.
    ordered = (np.maximum.accumulate(closest) + _least_from_here_on(closest)) / 2
    positions = np.clip(ordered, lowest, highest)
    leashes = diagram.leashes(positions)

    # A taut leash is forced only if sliding along its side, in order, cannot shorten it.
    taut = np.flatnonzero(leashes >= leashes.max() * (1 - 1e-6))
    forced = diagram.leashes(np.clip(closest, lowest, highest)[taut])
    forced[np.isin(taut, (0, len(leashes) - 1))] *= 1 + 10 * TOLERANCE  # The ends win ties.
    return Matching(positions, leashes, int(taut[forced.argmax()]))


def reachable_raster(x: Floats, y: Floats, epsilon: float, at_x: Floats, at_y: Floats) -> Bools:
    """Whether a monotone path within `epsilon` leads from (0, 0) to each (at_x[p], at_y[q]).

    Both lists of positions are sorted; a position beyond an end of its curve means that end.
    """
    diagram = _Diagram(x, y)
    level = diagram.level(epsilon)
    reachable = np.zeros((len(at_x), len(at_y)), np.bool_)
    if reachable.size and diagram.leashes(np.zeros((1, 2)))[0] <= math.sqrt(level) / diagram.scale:
        at_x, at_y = np.clip(at_x, 0.0, len(x) - 1.0), np.clip(at_y, 0.0, len(y) - 1.0)
        notes = diagram.blank_notes(at_x, at_y, layers=2)
        diagram.sweep(MONOTONE, level, level, notes, (0, 0), (int(at_x[-1]), int(at_y[-1])))
        samples = np.concatenate(diagram.samples(at_x, at_y))
        paint(samples, at_x, at_y, notes.layers, level, reachable)
    return reachable


def points_at(x: Floats, positions: Floats, origin: Floats | float = 0.0) -> Floats:
    """The curve's points at these positions, less an `origin` that keeps far-off curves precise."""
    before = np.clip(positions, 0, len(x) - 1).astype(np.int64)
    after = np.minimum(before + 1, len(x) - 1)
    points: Floats = x[before]
    steps = x[after] - points
    steps *= np.maximum(positions - before, 0.0)[:, None]
    points -= origin
    points += steps
    return points


class _Diagram:
    """The free-space diagram of two curves. Its levels are squared leashes, after scaling."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.curves = new_curves(x, y)
        n, m, dim = self.curves.n, max(len(y), 2), x.shape[1]
        self.longest, self.ends, self.greedy = prepare(self.curves)
        self.scale = 1.0
        if not SAFE_SQUARES[0] < self.longest + self.greedy < SAFE_SQUARES[1]:
            points = self.curves.points
            self.scale = 2.0 ** -math.frexp(max(abs(points).max(), 1e-300))[1]  # Exactly.
            points *= self.scale
            self.longest, self.ends, self.greedy = prepare(self.curves)
        self.rows, self.columns = n - 1, m - 1  # Of cells.
        self.front, self._scratch = np.empty((FIELDS, n + m)), np.empty(SCRATCH_SHAPE)
        self._strip = TILE * (1 + CELLS_PER_CALL // (TILE * m * (1 + dim // 256)))

    def level(self, epsilon: float) -> float:
        """With enough slack that a computed distance always admits a path."""
        return min(float(epsilon) * self.scale, 1e50) ** 2 * (1 + 10 * TOLERANCE)

    def sweep(
        self,
        mode: int,
        level: float,
        cap: float,
        notes: Notes = _NO_NOTES,
        first: tuple[int, int] = (0, 0),
        last: tuple[int, int] | None = None,
    ) -> float:
        """Move the front from the `first` cell, at a tile's corner, to the tile of the `last`."""
        bottom, right, n = self.rows, self.columns, self.curves.n
        if last:
            bottom = min(bottom, TILE * (last[0] // TILE + 1))
            right = min(right, TILE * (last[1] // TILE + 1))
        for top in range(first[0], bottom, self._strip):
            if top or first[1]:  # A short pair is over after its first box.
                check_cancelled()
            box = (top, min(top + self._strip, bottom), n + first[1], n + right)
            value = sweep(self.curves, self.front, self._scratch, box, mode, level, cap, notes)
        return value

    def blank_notes(
        self,
        at_x: Floats,
        at_y: Floats,
        layers: int,
        first: tuple[int, int] = (0, 0),
        size: int = sys.maxsize,
    ) -> Notes:
        """For a sweep of the block that has this size and this first cell."""
        first_sample = np.empty(self.rows + self.columns + 2, np.int64)
        sides = first_sample[: self.curves.n], first_sample[self.curves.n :]
        for side, at, start in zip(sides, (at_x, at_y), first, strict=True):
            vertices = np.arange(start, min(start + size + 1, len(side)))
            side[vertices], side[-1] = np.searchsorted(at, vertices), len(at)
        return Notes(first_sample, np.full((layers, len(at_x), len(at_y)), np.inf))

    def samples(self, at_x: Floats, at_y: Floats) -> tuple[Floats, Floats]:
        x, y = np.split(self.curves.points, [self.curves.n])
        return points_at(x, at_x, self._origin), points_at(y, at_y, self._origin)

    @cached_property
    def _origin(self) -> Floats:
        """Near the curves in dimensions where subtracting it is exact, and zero in the rest."""
        points = self.curves.points
        return np.where(2 * np.ptp(points, axis=0) < abs(points[0]), points[0], 0.0)

    def leashes(self, positions: Floats) -> Floats:
        gaps = np.subtract(*self.samples(positions[:, 0], positions[:, 1]))
        leashes: Floats = np.sqrt(np.einsum("ij,ij->i", gaps, gaps)) / self.scale
        return leashes


def _least_from_here_on(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def _crossings(diagram: _Diagram, level: float) -> Floats:
    """The free range of every side that the matching crosses, between the two corners.

    One sweep keeps the front at the edges of each block; the way back sweeps its blocks again.
    """
    rows, columns = diagram.rows, diagram.columns
    on_x, on_y = np.split(diagram.front, [diagram.curves.n], axis=1)
    # Kept fronts shrink with the block and its notes grow; this size balances the two.
    size = max(SMALLEST_BLOCK, TILE * round(0.7 * (rows * columns) ** (1 / 3) / TILE))
    kept = {}
    for i in range(0, rows, size):
        for j in range(0, columns, size):
            kept[i, j] = on_x[:, i : i + size].copy(), on_y[:, j : j + size].copy()
            last = i + size - 1, j + size - 1
            needed = diagram.sweep(PRICED, level, level, _NO_NOTES, (i, j), last)
    if max(needed, diagram.ends) > level:
        raise ValueError("No matching has so short a leash.")

    crossings = np.zeros((rows + columns, 3, 2))
    crossings[-1] = rows, columns
    walker = (rows - 1, columns - 1, float(rows), float(columns))
    while (cell := walker[:2]) != (0, 0):
        i, j = cell[0] // size * size, cell[1] // size * size
        on_x[:, i : i + size], on_y[:, j : j + size] = kept[i, j]
        offsets = np.arange(size, dtype=np.float64)
        notes = diagram.blank_notes(i + offsets, j + offsets, 3, (i, j), size)
        diagram.sweep(PRICED, level, level, notes, (i, j), cell)
        walker = walk_back(diagram.curves, notes.layers, level, (i, j), walker, crossings)
    return crossings
