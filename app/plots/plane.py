"""The plane of A's steps against B's, which the cost matrix and the free space share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import Image, LinearColorMapper, Range1d

from warplens.analysis.viewport import Viewport
from warplens.app.plots.chart import Axis, Chart, new_source
from warplens.arrays import Bools, Floats

MARGIN = 40  # Pixels beside the frame, for the trajectories or the ε slider.
LEVELS = 127  # A pixel is one byte: 0 for nothing, then two ramps of this many colours.


class Plane:
    """The ranges of both plots, so that they zoom together."""

    def __init__(self) -> None:
        self._ranges = Range1d(min_interval=0.05), Range1d(min_interval=0.05)

    def frame(self, whole: Viewport, shown: Viewport) -> None:
        for axis, limits, span in zip(self._ranges, whole, shown, strict=True):
            axis.update(bounds=(limits.start, limits.end), start=span.start, end=span.end)
            axis.update(reset_start=limits.start, reset_end=limits.end)

    def new_chart(self, **properties: Any) -> Chart:
        x, y = (Axis(f"Step of {side}", counts=True) for side in "AB")
        x_range, y_range = self._ranges
        return Chart(x, y, x_range=x_range, y_range=y_range, min_border_top=MARGIN, **properties)


class Pixels:
    """An image in which each pixel takes a level from one of two ramps of colours."""

    def __init__(self, chart: Chart, first: Sequence[str], second: Sequence[str]) -> None:
        palette = ["#00000000", *first, *second]
        colors = LinearColorMapper(palette=palette, low=-0.5, high=len(palette) - 0.5)
        self._source = new_source("image", "x", "y", "dw", "dh")
        image = Image(image="image", x="x", y="y", dw="dw", dh="dh", color_mapper=colors)
        chart.draw(self._source, image, level="image")

    def show(self, viewport: Viewport, shares: Floats, in_second: Bools) -> None:
        """`shares` run from 0 to 1 along a ramp; where they are not finite, nothing is drawn."""
        is_drawn = np.isfinite(shares)
        ramp = np.multiply(shares, LEVELS - 1, dtype=np.float32) + 1.5
        levels = np.zeros(shares.shape, np.uint8)
        np.copyto(levels, ramp, casting="unsafe", where=is_drawn)
        levels += (in_second & is_drawn) * np.uint8(LEVELS)
        a, b = viewport
        self._source.data = {
            "image": [levels.T.copy()],
            "x": [a.start],
            "y": [b.start],
            "dw": [a.end - a.start],
            "dh": [b.end - b.start],
        }
