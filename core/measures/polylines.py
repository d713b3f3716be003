"""The continuous Fréchet distance between polylines, its matching and its free space.

    δ(x, y) = min over monotone traversals (f, g) of max over t of ‖x(f(t)) − y(g(t))‖

(Alt and Godau 1995). Curves are finite float64 arrays of shape (steps, dimensions), in Euclidean
coordinates. A position on a curve is a fractional vertex index.
"""

import math
from dataclasses import dataclass

import numpy as np

from warplens.arrays import Bools, Floats
from warplens.kernels.frechet_geometry import TILE, Curves, prepare
from warplens.kernels.frechet_search import STATE_SIZE, TOLERANCE, narrow
from warplens.kernels.frechet_sweep import COST, SCRATCH_SHAPE, VALUE, Notes, start, sweep
from warplens.kernels.frechet_trace import CLOSEST, HIGHEST, LOWEST, paint, walk_back
from warplens.kernels.lanes import LANES
from warplens.runtime import check_cancelled

CELLS_PER_CALL = 8_000_000  # In few dimensions: a tenth of a second at worst.
SMALLEST_BLOCK = 4 * TILE

_SLACK = 10 * TOLERANCE  # On squared leashes, so that a computed distance always admits a path.
_NO_NOTES = Notes(np.empty(0, np.int64), np.empty((0, 0, 0)))


@dataclass(frozen=True)
class Matching:
    """A traversal of both curves: straight lines between `positions` stay in the free space."""

    positions: Floats  # (L, 2), monotone, with a row wherever either curve passes a vertex
    leashes: Floats  # (L,)
    bottleneck: int  # The row at which the leash cannot be shorter than the distance


def frechet_distance(x: Floats, y: Floats) -> float:
    """δ(x, y) to a relative 2·10⁻¹¹, in linear memory."""
    curves, scale = _prepared(x, y)
    front, scratch = np.empty((len(curves.points), COST)), np.empty(SCRATCH_SHAPE)
    state = np.zeros(STATE_SIZE)
    while (squared := narrow(curves, front, scratch, _NO_NOTES, state, _cells_per_call(x))) < 0:
        check_cancelled()
    return math.sqrt(squared) / scale


def frechet_matching(x: Floats, y: Floats, distance: float) -> Matching:
    """A traversal within `distance`, which must be at least δ(x, y).

    Of the many there are, it follows the cells with the least sum of squared leashes from each
    vertex to its segment, as far as the order of the points allows.
    """
    curves, scale = _prepared(x, y)
    last_positions = len(x) - 1, len(y) - 1  # A single point has been given a segment.
    crossings = np.minimum(_crossings(curves, _level(distance * scale)), last_positions)
    lowest = np.maximum.accumulate(crossings[:, LOWEST])
    highest = _least_from_here_on(crossings[:, HIGHEST])
    closest = crossings[:, CLOSEST]
    # The monotone sequence that strays least from the closest points.
    ordered = (np.maximum.accumulate(closest) + _least_from_here_on(closest)) / 2
    positions = np.clip(ordered, lowest, highest)
    unavoidable = _leashes(curves, np.clip(closest, lowest, highest))
    return Matching(positions, _leashes(curves, positions) / scale, int(unavoidable.argmax()))


def reachable_raster(x: Floats, y: Floats, epsilon: float, at_x: Floats, at_y: Floats) -> Bools:
    """Whether a monotone path within `epsilon` leads from (0, 0) to each (at_x[p], at_y[q]).

    Both lists of positions are sorted; a position beyond an end of its curve means that end.
    """
    curves, scale = _prepared(x, y)
    points, n = curves.points, curves.n
    level = _level(epsilon * scale)
    reachable = np.zeros((len(at_x), len(at_y)), np.bool_)
    if not reachable.size or math.dist(points[0], points[n]) > math.sqrt(level):
        return reachable

    at_x, at_y = np.clip(at_x, 0.0, len(x) - 1.0), np.clip(at_y, 0.0, len(y) - 1.0)
    notes = _notes(curves, at_x, at_y, layers=2)
    front, scratch = np.empty((len(points), COST)), np.empty(SCRATCH_SHAPE)
    start(curves, front, level)
    # Nothing beyond the last sample's tile can matter.
    bottom = min(TILE * (int(at_x[-1]) // TILE + 1), n - 1)
    right = min(n + TILE * (int(at_y[-1]) // TILE + 1), len(points) - 1)
    rows = TILE * (1 + _cells_per_call(x) // (TILE * (right - n)))
    for top in range(0, bottom, rows):
        check_cancelled()
        sweep(curves, front, (top, min(top + rows, bottom), n, right), level, level, scratch, notes)
    paint(np.concatenate(_samples(curves, at_x, at_y)), at_x, at_y, notes.layers, level, reachable)
    return reachable


def points_at(x: Floats, positions: Floats, origin: Floats | float = 0.0) -> Floats:
    """The curve's points at these positions, less an `origin` that keeps far-off curves precise."""
    before = np.clip(positions, 0, len(x) - 1).astype(np.int64)
    after = np.minimum(before + 1, len(x) - 1)
    fraction = np.maximum(positions - before, 0.0)[:, None]
    points: Floats = (x[before] - origin) + fraction * (x[after] - x[before])
    return points


def _prepared(x: Floats, y: Floats) -> tuple[Curves, float]:
    """The curves as kernels take them, and the factor by which they have been scaled."""
    if len(x) == 1 or len(y) == 1:
        x, y = (np.repeat(curve, 2, axis=0) if len(curve) == 1 else curve for curve in (x, y))
    points = np.concatenate((x, y))
    columns = np.empty(((len(y) - 2) // TILE + 1, y.shape[1], LANES))
    curves = Curves(points, len(x), columns, np.zeros((3, len(points) + LANES)))
    return curves, prepare(curves)


def _cells_per_call(x: Floats) -> int:
    return CELLS_PER_CALL // (1 + len(x[0]) // 256)


def _level(epsilon: float) -> float:
    return min(float(epsilon) * float(epsilon), 1e100) * (1 + _SLACK)


def _least_from_here_on(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def _samples(curves: Curves, at_x: Floats, at_y: Floats) -> tuple[Floats, Floats]:
    x, y = np.split(curves.points, [curves.n])
    return points_at(x, at_x, x[0]), points_at(y, at_y, x[0])


def _leashes(curves: Curves, positions: Floats) -> Floats:
    gaps = np.subtract(*_samples(curves, positions[:, 0], positions[:, 1]))
    leashes: Floats = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return leashes


def _notes(curves: Curves, at_x: Floats, at_y: Floats, layers: int) -> Notes:
    """Blank notes about the cells of these positions."""
    first_sample = np.concatenate(
        [
            np.append(np.searchsorted(at, np.arange(vertices - 1)), len(at))
            for at, vertices in ((at_x, curves.n), (at_y, len(curves.points) - curves.n))
        ]
    )
    return Notes(first_sample, np.full((layers, len(at_x), len(at_y)), np.inf))


def _crossings(curves: Curves, level: float) -> Floats:
    """The free range of every side that the matching crosses, between the two corners.

    One sweep keeps the front at the edges of each block; the way back sweeps its blocks again.
    """
    n, last = curves.n, len(curves.points) - 1
    # Kept fronts shrink with the block and its notes grow; this size balances the two.
    size = max(SMALLEST_BLOCK, TILE * round((n * (last - n)) ** (1 / 3) / TILE))
    front, scratch = np.empty((last + 1, COST + 1)), np.empty(SCRATCH_SHAPE)

    def sweep_block(i: int, j: int, notes: Notes) -> None:
        check_cancelled()
        box = (i, min(i + size, n - 1), n + j, min(n + j + size, last))
        sweep(curves, front, box, level, level, scratch, notes)

    while True:
        start(curves, front, level)
        kept = {}
        for i in range(0, n - 1, size):
            for j in range(0, last - n, size):
                on_x, on_y = front[i : min(i + size, n)], front[n + j : n + j + size]
                kept[i, j] = on_x.copy(), on_y.copy()
                sweep_block(i, j, _NO_NOTES)
        if min(front[n - 2, VALUE], front[last - 1, VALUE]) <= level:
            break
        level = max(4 * level, 1e-40)

    crossings = np.zeros((last - 1, 3, 2))
    crossings[-1] = n - 1, last - n
    walker = (n - 2, last - n - 1, math.inf, math.inf)
    offsets = np.arange(size, dtype=np.float64)
    while walker[0] + walker[1] > 0:
        i, j = walker[0] // size * size, walker[1] // size * size
        front[i : min(i + size, n)], front[n + j : n + j + size] = kept[i, j]
        notes = _notes(curves, i + offsets, j + offsets, layers=3)
        sweep_block(i, j, notes)
        walker = walk_back(curves, notes.layers, level, (i, j), walker, crossings)
    return crossings
