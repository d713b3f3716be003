"""The edit distance with projections."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.errors import InputError
from warplens.kernels import edwp
from warplens.kernels.edwp import AT_X, AT_Y, BEFORE, CHANNELS, LEASH, MARGIN, TOTAL
from warplens.kernels.lanes import LANES
from warplens.kernels.norms import SQUARED
from warplens.measures.curve import Curve
from warplens.measures.great_circles import RADIUS
from warplens.measures.limits import check_cells
from warplens.measures.polyline_measure import PolylineMeasure
from warplens.measures.result import Correspondence, Ledger
from warplens.metrics.tiles import norm_tiles
from warplens.runtime import check_cancelled

COORDINATES_PER_CALL = 2**25
CHOICE_BYTES = 2**26
ONE_CALL_COORDINATES = 2**15  # Below this, setting up a table and its tiles would show.
LEAST_TILED_DIMENSIONS = 12

_TILE_ROWS = 128
_NO_CHOICES = np.empty((0, 0), np.int64)


class EDwPMeasure(PolylineMeasure):
    """The cost of pairing pieces of both polylines. It suits one route sampled in different ways.

    Pairing segment ab with pq costs (‖a − p‖ + ‖b − q‖)·(‖a − b‖ + ‖p − q‖), and a segment may be
    split, for free, nearest to a vertex of the other curve (Ranu et al., 2015). The value is that
    of the authors' dynamic programme, in squared units until normalised. It is not a metric. Under
    the haversine metric every length and projection is taken on the sphere.
    """

    key, title = "edwp", "EDwP"
    aggregation = "sum"
    steps = "replace, or split a segment of either side"

    normalize: Any = param.Selector(
        objects={"Raw sum": "none", "By arc length": "arc_length"},
        label="Normalise",
        doc="Report the sum of costs, or divide it by the length of both curves.",
    )
    boundary: Any = param.Selector(
        objects={"Closed": "closed", "A inside B": "subsequence"},
        doc="Pair both curves from end to end, or all of A with the best stretch of B.",
    )

    def __init__(self, **values: Any) -> None:
        normalize = values.get("normalize") or "none"
        super().__init__(**values | {"normalize": "arc_length" if normalize is True else normalize})
        if self._normalized and self._inside:
            raise InputError(
                "Sub-trajectory EDwP has no normalised form. "
                "Use normalize='none' or boundary='closed'."
            )

    @property
    def label(self) -> str:
        if self._normalized:
            return "Normalised EDwP"
        return "Raw sub-trajectory EDwP" if self._inside else "Raw EDwP"

    @property
    def quantity(self) -> str:
        return "edwp_normalized" if self._normalized else "edwp"

    @property
    def unit(self) -> str:
        return super().raw_unit if self._normalized else self.raw_unit

    @property
    def raw_unit(self) -> str:
        length = super().raw_unit
        return length and f"{length}²"

    @property
    def is_symmetric(self) -> bool:
        return not self._inside

    @cached_property
    def _normalized(self) -> bool:
        return bool(self.normalize == "arc_length")

    @cached_property
    def _inside(self) -> bool:
        return bool(self.boundary == "subsequence")

    @cached_property
    def _unit(self) -> float:
        return RADIUS if self._on_earth else 1.0

    def _distance(self, x: Curve, y: Curve) -> float:
        return self._distances(x, [y])[0]

    def _distances(self, x: Curve, ys: Sequence[Curve]) -> list[float]:
        check_cancelled()
        inside, points = self._inside, [y.points for y in ys]
        offsets = [0, *accumulate(map(len, points))]
        if x.points.size * offsets[-1] <= min(ONE_CALL_COORDINATES * len(ys), COORDINATES_PER_CALL):
            ties_to_x = np.array([_takes_tied_splits(x, y, inside) for y in ys])
            others = np.concatenate(points), np.array(offsets)
            found = edwp.totals(x.points, *others, ties_to_x, inside, self._on_earth).tolist()
        else:
            found = [_Table(x, y, inside, self._on_earth).total_and_length() for y in ys]
        return [self._finish(each[0], each[1], x, y) for each, y in zip(found, ys, strict=True)]

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        table = _Table(x, y, self._inside, self._on_earth)
        path, states = table.trace()
        last = len(x.points) - 1, len(y.points) - 1  # A single point has been given a segment.
        i, j = end = np.minimum(path[-1] + 1, last)
        positions = np.vstack([np.minimum(path + states[[AT_X, AT_Y]].T, last), end])
        last_leash = self.local_metric.between(x.points[i : i + 1], y.points[j : j + 1])
        total = float(states[TOTAL, -1])
        # Each row is charged for the pair of pieces that ends at it.
        charges = np.diff(states[BEFORE], prepend=0, append=total) * self._unit**2
        free_ends = np.r_[: path[0, 1], j + 1 : len(y.points)]
        memory = "checkpointed" if table.block < table.curves.rows else "two bits a cell"
        return Correspondence(
            self._finish(total, edwp.length(table.curves), x, y),
            positions,
            np.append(states[LEASH] * self._unit, last_leash),
            self._notes(x, y) | {"memory_mode": memory, "raw_value": total * self._unit**2},
            ledger=Ledger(charges, np.empty(0), np.zeros(len(free_ends))),
            left_out=(free_ends[:0], free_ends),
        )

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        cells = max(len(x.points) - 1, 1) * max(len(y.points) - 1, 1)
        exact = {"geometry": {"method": "great circles, exactly", "error_bound": 0.0}}
        return {"admissible_cells": cells} | (exact if self._on_earth else {})

    def _finish(self, total: float, length: float, x: Curve, y: Curve) -> float:
        if not self._normalized:
            return total * self._unit**2
        if length:
            return total / length * self._unit
        # The limit as both curves shrink to points.
        return 2 * float(self.local_metric.between(x.points[:1], y.points[:1])[0])


def _takes_tied_splits(x: Curve, y: Curve, inside: bool) -> bool:
    """Whether x does. They go to the curve with fewer points, and then to the query.

    Between equally long curves the authors take the second, so that swapping them can change the
    value. Taking the one that sorts first keeps the measure symmetric.
    """
    if len(x.points) != len(y.points):
        return len(x.points) < len(y.points)
    # As given, because embedded coordinates can depend on which curve came first.
    a, b = (c.points if c.trajectory is None else c.trajectory.valid_states for c in (x, y))
    first_difference = 0 if a.item(0) != b.item(0) else int((a != b).argmax())
    return inside or bool(a.item(first_difference) < b.item(first_difference))


class _Table:
    """The dynamic programme of one pair, of which it holds one row: the `edge`."""

    def __init__(self, x: Curve, y: Curve, inside: bool, spherical: bool) -> None:
        (n, dim), m = x.points.shape, len(y.points)
        rows, columns = max(n - 1, 1), max(m - 1, 1)
        check_cells(rows * columns)
        sides = *edwp.lay_out(x.points, False, spherical), *edwp.lay_out(y.points, True, spherical)
        self.curves = edwp.Segments(*sides, rows, columns, spherical)
        self.edge = edwp.first_edge(columns, inside)
        self._inside, self._ties_to_x = inside, _takes_tied_splits(x, y, inside)
        self._height = LANES * (1 + COORDINATES_PER_CALL // (LANES * columns * dim))
        self._tiles = self._gaps = None
        if dim >= LEAST_TILED_DIMENSIONS and min(n, m) > 1:
            self._height = min(self._height, _TILE_ROWS)
            self._tiles = norm_tiles(SQUARED, x.points, y.points, "float64")
            self._gaps = self._tiles.room((min(self._height, rows) + 1 + LANES) * m + LANES)

    @property
    def block(self) -> int:
        """The rows whose choices are held at once: the budget, or as much as checkpoints take."""
        balanced = math.isqrt(CHANNELS * self.curves.rows // LANES)
        return LANES * max(CHOICE_BYTES // self.edge[TOTAL].nbytes, balanced, 1)

    def total_and_length(self) -> tuple[float, float]:
        self.sweep(0, self.curves.rows)
        total = self.edge[TOTAL, MARGIN + edwp.last_column(self.edge, self._inside)]
        return float(total), edwp.length(self.curves)

    def sweep(self, first: int, stop: int, choices: Ints = _NO_CHOICES) -> None:
        for row in range(first, stop, self._height):
            check_cancelled()
            end, own = min(row + self._height, stop), choices[(row - first) // LANES :]
            if self._tiles is not None and self._gaps is not None:
                self._tiles.fill(slice(row, end + 1), slice(None), self._gaps)
            edwp.sweep(self.curves, self._gaps, row, end, self._ties_to_x, self.edge, own)

    def trace(self) -> tuple[Ints, Floats]:
        """The cells of the best pairing, and their states."""
        rows, columns, block = self.curves.rows, self.curves.columns, self.block
        checkpoints = {}
        *earlier, final = range(0, rows, block)
        for first in earlier:
            checkpoints[first] = self.edge.copy()
            self.sweep(first, first + block)
        choices = np.empty((-(-min(block, rows) // LANES), columns + LANES), np.int64)
        self.sweep(final, rows, choices)

        path = np.empty((rows + columns, 2), np.int64)
        path[-1] = rows - 1, edwp.last_column(self.edge, self._inside)
        at = edwp.backtrack(choices, final, path, len(path) - 1)
        for first in reversed(earlier):
            self.edge = checkpoints.pop(first)
            self.sweep(first, first + block, choices)
            at = edwp.backtrack(choices, first, path, at)

        path = path[at + 1 :]  # The way back ends just outside the table.
        states = np.empty((CHANNELS, len(path)))
        edwp.replay(self.curves, path, states)
        return path, states
