"""A matrix of distances with its rows and columns in groups, pooled down to a screen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from warplens.analysis.viewport import Span, Viewport
from warplens.arrays import Floats, Ints
from warplens.runtime import check_cancelled


class Ordering(NamedTuple):
    """The rows, or the columns, of a matrix as they are to be drawn.

    Attributes:
        order: Their indices, with each group's together.
        groups: The group of each, by its index in the matrix.
    """

    name: str
    order: Ints
    groups: Ints

    @property
    def edges(self) -> Ints:
        """The place in the order at which each group begins, and then the end."""
        changes = np.flatnonzero(np.diff(self.groups[self.order])) + 1
        return np.concatenate([[0], changes, [len(self.order)]])


@dataclass(frozen=True, eq=False)
class OrderedMatrix:
    """Rows go along x, and columns along y. `title` names the distance, with its unit."""

    distances: Floats
    rows: Ordering
    columns: Ordering
    title: str

    @cached_property
    def limits(self) -> tuple[float, float]:
        finite = np.isfinite(self.distances)
        high = float(self.distances.max(where=finite, initial=-np.inf))
        return float(self.distances.min(where=finite, initial=np.inf)), high

    def pair_at(self, x: float, y: float) -> tuple[int, int] | None:
        """The row and the column, in the matrix's own order, of the cell at a point."""
        rows, columns = self.rows.order, self.columns.order
        is_inside = 0 <= round(x) < len(rows) and 0 <= round(y) < len(columns)
        return (int(rows[round(x)]), int(columns[round(y)])) if is_inside else None


@dataclass(frozen=True, eq=False)
class PooledMatrix:
    """The mean distance in each pixel of a viewport, from 0 to 1 between the matrix's limits."""

    matrix: OrderedMatrix
    viewport: Viewport
    shares: Floats


def pooled(matrix: OrderedMatrix, viewport: Viewport) -> PooledMatrix:
    """It holds one row of pixels' cells at a time, so it needs no second copy of the matrix."""
    viewport = viewport.cells(len(matrix.rows.order), len(matrix.columns.order))
    row_edges, column_edges = map(_pixel_edges, viewport)
    columns = matrix.columns.order[column_edges[0] : column_edges[-1]]
    starts, means = column_edges[:-1] - column_edges[0], []
    for rows in np.split(matrix.rows.order, row_edges)[1:-1]:
        check_cancelled()
        means.append(np.add.reduceat(matrix.distances[rows].mean(axis=0)[columns], starts))
    low, high = matrix.limits
    shares = (np.array(means) / np.diff(column_edges) - low) / (high - low or 1)
    return PooledMatrix(matrix, viewport, shares)


def _pixel_edges(span: Span) -> Ints:
    return np.rint(np.linspace(span.start, span.end, span.pixels + 1) + 0.5).astype(np.int64)
