"""The plane of A's steps against B's, which the cost matrix and the free space share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, Image, Line, LinearColorMapper, Plot, Range1d
from numpy.typing import NDArray

from warplens.analysis.viewport import Viewport
from warplens.app.plots.style import INK, PAPER, blank_plot, draw, new_source
from warplens.arrays import Floats

MARGIN = 40  # Pixels beside the frame, for the trajectories or the ε slider.
LEVELS = 127  # A pixel is one byte: 0 for nothing, then two ramps of this many colours.


class Plane:
    """The ranges of both plots, so that they zoom together."""

    def __init__(self) -> None:
        self.ranges = Range1d(min_interval=0.05), Range1d(min_interval=0.05)

    def frame(self, whole: Viewport, shown: Viewport) -> None:
        for axis, limits, span in zip(self.ranges, whole, shown, strict=True):
            axis.update(bounds=(limits.start, limits.end), start=span.start, end=span.end)
            axis.update(reset_start=limits.start, reset_end=limits.end)

    def new_plot(self, **properties: Any) -> Plot:
        x_range, y_range = self.ranges
        plot = blank_plot(
            "Step of A",
            "Step of B",
            x_range=x_range,
            y_range=y_range,
            min_border_top=MARGIN,
            **properties,
        )
        for axis in (*plot.below, *plot.left):
            axis.ticker.min_interval = 1
        return plot


class Pixels:
    """An image in which each pixel takes a level from one of two ramps of colours."""

    def __init__(self, plot: Plot, first: Sequence[str], second: Sequence[str]) -> None:
        palette = ["#00000000", *first, *second]
        colors = LinearColorMapper(palette=palette, low=-0.5, high=len(palette) - 0.5)
        self._source = new_source("image", "x", "y", "dw", "dh")
        image = Image(image="image", x="x", y="y", dw="dw", dh="dh", color_mapper=colors)
        draw(plot, self._source, image, level="underlay")

    def show(self, viewport: Viewport, shares: Floats, in_second: NDArray[np.bool_]) -> None:
        """`shares` run from 0 to 1 along a ramp; where they are not finite, nothing is drawn."""
        levels = shares * (LEVELS - 1) + (1.5 + LEVELS * in_second)
        levels[~np.isfinite(levels)] = 0
        a, b = viewport
        self._source.data = {
            "image": [levels.T.astype(np.uint8, order="C")],
            "x": [a.start],
            "y": [b.start],
            "dw": [a.end - a.start],
            "dh": [b.end - b.start],
        }


def draw_path(plot: Plot, source: ColumnDataSource) -> None:
    """A line with a halo, which shows on any colour."""
    for color, width, alpha in ((PAPER, 4.5, 0.85), (INK, 2, 1)):
        line = Line(line_color=color, line_width=width, line_alpha=alpha, line_join="round")
        draw(plot, source, line)


def as_columns(positions: Floats) -> dict[str, Any]:
    x, y = positions.T.astype(np.float32, order="C")
    return {"x": x, "y": y}
