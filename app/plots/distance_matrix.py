"""Distances between many trajectories, in groups."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.events import Tap
from bokeh.models import Quad, Segment

from warplens.analysis.ordered_matrix import OrderedMatrix, Ordering, PooledMatrix, pooled
from warplens.analysis.summary import quantity
from warplens.analysis.viewport import Span, Viewport
from warplens.app.plots.chart import new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.plane import LEVELS, Pixels, Plane
from warplens.app.plots.rows import as_columns
from warplens.app.plots.style import PAPER, RAMP, SWATCHES, ramp
from warplens.app.plots.work import worker
from warplens.app.plots.zoom import Zoom, reported_view
from warplens.app.state import State

_FIRST_PIXELS = (400, 400)
_STRIP = 0.035  # The width of the groups' colours along each axis, as a share of the matrix.
_MOST_BOUNDARIES = 60

Colors = tuple[str, ...]


class DistanceMatrix(Figure[PooledMatrix, Colors, Colors]):
    """Drawn from what `compute` gives, and the colours of the rows' groups and of the columns'.

    Group k takes colour k, counting round; so −1 takes the last.

    Args:
        pick: Called with the row and the column of a cell that is clicked.
    """

    def __init__(self, state: State | None, pick: Callable[[int, int], None], **card: Any) -> None:
        self._state, self._pick, self._plane = state, pick, Plane()
        self._pooling = worker(state)
        self._pooled: PooledMatrix | None = None
        self._drawn: OrderedMatrix | None = None
        self._zoom: Zoom | None = None
        self._size = _FIRST_PIXELS

        chart, colors = self._plane.new_chart(grid_level=None), ramp(LEVELS)
        chart.plot.min_border_top = 10
        self._pixels = Pixels(chart, colors, colors)
        self._strips = new_source("left", "right", "bottom", "top", "color")
        self._boundaries = new_source("x0", "x1", "y0", "y1")
        chart.draw(self._strips, Quad(fill_color="color", line_color=None))
        chart.draw(self._boundaries, Segment(line_color=PAPER, line_width=1.5))
        chart.plot.on_event(Tap, self._pick_tapped)
        super().__init__(chart, reports_view=True, stylesheets=[SWATCHES], **card)
        self.card.on_msg(self._follow_view)

    def compute(self, matrix: OrderedMatrix | None) -> PooledMatrix | None:
        """A page calls this from its own. After a zoom, the last picture stays until the next."""
        if self._pooled and self._pooled.matrix is not matrix:
            self._pooled = self._zoom = None
        if matrix:
            x, y = self._whole(matrix)
            if self._zoom:
                x, y = x.narrowed(*self._zoom[:2]), y.narrowed(*self._zoom[2:])
            viewport = Viewport(x, y).cells(len(matrix.rows.order), len(matrix.columns.order))
            self._pooled = self._pooling(pooled, matrix, viewport) or self._pooled
        return self._pooled

    def _draw(self, found: PooledMatrix, row_colors: Colors, column_colors: Colors) -> None:
        matrix, whole = found.matrix, self._whole(found.matrix)
        if matrix is not self._drawn:
            self._drawn = matrix
            self._plane.frame(whole, whole)
        self._pixels.show(found.viewport, found.shares, np.zeros(found.shares.shape, bool))
        self.chart.x.name(matrix.rows.name)
        self.chart.y.name(matrix.columns.name)
        x, y = whole
        below = _strips(matrix.rows, row_colors, y)
        beside = [
            (*own[2:4], *own[:2], own[4]) for own in _strips(matrix.columns, column_colors, x)
        ]
        self._strips.data = as_columns(self._strips, below + beside)
        lines = [(at, at, y.start, y.end) for at in _boundaries(matrix.rows)]
        lines += [(x.start, x.end, at, at) for at in _boundaries(matrix.columns)]
        self._boundaries.data = as_columns(self._boundaries, lines)
        ticks = [quantity(value, digits=2) if np.isfinite(value) else "" for value in matrix.limits]
        self.card.scale = {"title": matrix.title, "colors": list(RAMP), "ticks": ticks}

    def _whole(self, matrix: OrderedMatrix) -> Viewport:
        counts = len(matrix.rows.order), len(matrix.columns.order)
        spans = zip(counts, self._size, strict=True)
        return Viewport(*(Span(-0.5 - _STRIP * n, n - 0.5, pixels) for n, pixels in spans))

    def _follow_view(self, event: Any) -> None:
        self._zoom, self._size = reported_view(event.data)
        if self._state:
            self._state.refresh()

    def _pick_tapped(self, event: Any) -> None:
        is_ready = self.card.status == "ready"
        if self._drawn and is_ready and (pair := self._drawn.pair_at(event.x, event.y)):
            self._pick(*pair)


def _strips(side: Ordering, colors: Colors, across: Span) -> list[tuple[Any, ...]]:
    """For each group: its ends along its own axis, then across it, and its colour."""
    edges, inner = side.edges, -0.5 + (across.start + 0.5) / 4
    groups = side.groups[side.order[edges[:-1]]] % len(colors)
    ends = zip(edges[:-1] - 0.5, edges[1:] - 0.5, groups, strict=True)
    return [(start, end, across.start, inner, colors[group]) for start, end, group in ends]


def _boundaries(side: Ordering) -> list[float]:
    inner: list[float] = (side.edges[1:-1] - 0.5).tolist()
    return inner if len(inner) <= _MOST_BOUNDARIES else []
