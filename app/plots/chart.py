"""A bare Bokeh plot, and the few things that all figures do with one."""

from typing import Any

import numpy as np
from bokeh.models import (
    BasicTicker,
    BoxZoomTool,
    ColumnDataSource,
    DataRange1d,
    Grid,
    LinearAxis,
    PlainText,
    Plot,
    WheelZoomTool,
)
from bokeh.models.glyph import Glyph
from bokeh.models.renderers.glyph_renderer import GlyphRenderer

from warplens.arrays import Floats


class Axis:
    def __init__(self, name: str = "", *, ticks: int = 5, counts: bool = False) -> None:
        """An axis that `counts` has ticks at whole numbers only."""
        self._label = PlainText(text=name)  # A plain string would be read as TeX.
        self.model = LinearAxis(
            axis_label=self._label,
            ticker=BasicTicker(desired_num_ticks=ticks, num_minor_ticks=0, min_interval=1 * counts),
            axis_line_color=None,
            major_tick_line_color=None,
            minor_tick_line_color=None,
            major_tick_out=0,
            major_label_standoff=6,
            axis_label_standoff=6,
            axis_label_text_font_style="normal",
        )

    def name(self, name: str, *notes: str) -> None:
        """Notes, such as a unit, follow in brackets."""
        given = ", ".join(filter(None, notes))
        self._label.text = f"{name} ({given})" if given else name


class Chart:
    """Two axes and a grid. It zooms by dragging, or with Ctrl and the wheel."""

    def __init__(self, x: Axis, y: Axis, *, grid_level: Any = "underlay", **plot: Any) -> None:
        self.x, self.y = x, y
        self.plot = Plot(
            min_border_left=56,
            min_border_right=16,
            min_border_top=10,
            min_border_bottom=42,
            below=[x.model],
            left=[y.model],
            title=None,
            toolbar_location=None,
            sizing_mode="stretch_both",
            background_fill_color=None,
            border_fill_color=None,
            outline_line_color=None,
            lod_threshold=None,
            context_menu=None,
            syncable=False,  # It would report each size that it takes.
        )
        self.plot.update(**plot)
        if grid_level is not None:
            self.plot.center = [
                Grid(dimension=0, ticker=x.model.ticker, level=grid_level),
                Grid(dimension=1, ticker=y.model.ticker, level=grid_level),
            ]
        wheel = WheelZoomTool(modifiers="ctrl", zoom_on_axis=False, maintain_focus=False)
        self.plot.add_tools(BoxZoomTool(dimensions="both"), wheel)
        self.plot.toolbar.active_scroll = wheel

    def draw(self, source: ColumnDataSource, glyph: Glyph, **properties: Any) -> Any:
        renderer = GlyphRenderer(
            data_source=source,
            glyph=glyph,
            selection_glyph=None,
            nonselection_glyph=None,
            **properties,
        )
        self.plot.renderers.append(renderer)
        return renderer

    def zoom_along_x(self) -> None:
        for tool in self.plot.tools:
            tool.update(dimensions="width")

    def mark(self, marker: Glyph) -> ColumnDataSource:
        """A source of points that are drawn on top, and whole even at the frame's edge."""
        self.draw(source := new_source("x", "y"), marker, level="annotation")
        return source

    def for_overlay(self, name: str, *columns: str) -> ColumnDataSource:
        """A source that assets/overlay.js finds by its name.

        The cursor follows "track": a row for each pair of the alignment, with columns x and y,
        and also x1 and y1 for a leash. The values of "above" and "right" go in those margins.
        """
        source = new_source(*columns)
        source.name = name
        self.plot.tags = [*self.plot.tags, source]
        return source


def fitting_range(**properties: Any) -> DataRange1d:
    """A range that the browser fits to the data, without telling the server each time."""
    return DataRange1d(syncable=False, **properties)


def new_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


def refill(source: Any, data: dict[str, Any]) -> None:
    """For a source that most measures leave empty. Sending it again would only cost time."""
    if any(len(column) for columns in (source.data, data) for column in columns.values()):
        source.data = data


def as_points(positions: Floats) -> dict[str, Any]:
    """Columns x and y, from one pair of positions or from rows of them."""
    x, y = positions.reshape(-1, 2).T.astype(np.float32, order="C")
    return {"x": x, "y": y}


def corners(line: Floats) -> Floats:
    """A line's points, less those where it goes straight on, which only take time to paint."""
    moves = np.diff(line, axis=0)
    before, after = moves[:-1].T, moves[1:].T
    is_straight = (before[0] * after[1] == before[1] * after[0]) & (
        (before * after).sum(axis=0) > 0
    )
    return np.delete(line, np.flatnonzero(is_straight) + 1, axis=0)


def compact(values: Floats) -> Any:
    """In half the bytes, unless that would show."""
    if np.isnan(values).all():
        return values
    largest, spread = np.nanmax(np.abs(values)), np.nanmax(values) - np.nanmin(values)
    return values.astype(np.float32) if 1e-30 < largest < min(100 * spread, 1e30) else values
