"""Colours and blank plots. Axes and grids take their colours from the theme, in card.css."""

from typing import Any

import numpy as np
from bokeh.models import (
    BasicTicker,
    BoxZoomTool,
    ColumnDataSource,
    Glyph,
    GlyphRenderer,
    Grid,
    LinearAxis,
    PlainText,
    Plot,
    Scatter,
    WheelZoomTool,
)
from bokeh.themes import Theme

from warplens.arrays import Floats

# These read on light and on dark, and match the swatches of theme.css.
A, B = "#3d85e0", "#ec8a1b"
TEAL, GREY, WORST = "#17a398", "#8792a2", "#e8356d"
INK, PAPER = "#141a29", "#ffffff"

# Naming a model here also stops Panel's Material theme from restyling it in the browser.
THEME = Theme(
    json={
        "attrs": {
            "Plot": {},
            "Title": {},
            "Grid": {},
            "Axis": {},
        }
    }
)


def blank_plot(x_label: str = "", y_label: str = "", **properties: Any) -> Plot:
    """A plot with two axes and a grid, which zooms by dragging or with Ctrl and the wheel."""
    borders = {"min_border_left": 56, "min_border_bottom": 42, "min_border_top": 6}
    plot = Plot(
        **{**borders, "min_border_right": 16, **properties},
        title=None,
        toolbar_location=None,
        sizing_mode="stretch_both",
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        lod_threshold=None,
        context_menu=None,
    )
    for dimension, (side, label) in enumerate([("below", x_label), ("left", y_label)]):
        axis = new_axis(label)
        plot.add_layout(axis, side)
        plot.add_layout(Grid(dimension=dimension, ticker=axis.ticker))
    wheel = WheelZoomTool(modifiers="ctrl", zoom_on_axis=False, maintain_focus=False)
    plot.add_tools(BoxZoomTool(dimensions="both"), wheel)
    plot.toolbar.active_scroll = wheel
    return plot


def new_axis(label: str = "", **properties: Any) -> LinearAxis:
    return LinearAxis(
        axis_label=PlainText(text=label),  # A plain string would be read as TeX.
        ticker=BasicTicker(desired_num_ticks=5, num_minor_ticks=0),
        axis_line_color=None,
        major_tick_line_color=None,
        minor_tick_line_color=None,
        major_tick_out=0,
        major_label_standoff=6,
        axis_label_standoff=6,
        axis_label_text_font_style="normal",
        **properties,
    )


def name_axis(axis: LinearAxis, name: str, *notes: str) -> None:
    given = ", ".join(filter(None, notes))
    axis.axis_label.text = f"{name} ({given})" if given else name


def new_source(*columns: str, name: str | None = None) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns}, name=name)


def draw(plot: Plot, source: ColumnDataSource, glyph: Glyph, **properties: Any) -> GlyphRenderer:
    renderer = GlyphRenderer(
        data_source=source,
        glyph=glyph,
        selection_glyph=None,
        nonselection_glyph=None,
        **properties,
    )
    plot.renderers.append(renderer)
    return renderer


def worst_marker() -> Scatter:
    """The worst pair on the chosen measure's alignment."""
    return Scatter(marker="diamond", size=15, fill_color=WORST, line_color=PAPER, line_width=1.5)


def bottleneck_marker() -> Scatter:
    """The pair that decides the Fréchet distance."""
    return Scatter(marker="circle", size=15, fill_color=None, line_color=WORST, line_width=2.5)


def compact(values: Floats) -> Any:
    """In half the bytes, unless that would show."""
    largest, spread = np.nanmax(np.abs(values)), np.nanmax(values) - np.nanmin(values)
    return values.astype(np.float32) if 1e-30 < largest < min(100 * spread, 1e30) else values
