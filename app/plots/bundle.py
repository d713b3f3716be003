"""Any number of trajectories in their colours: lines if they are few, and otherwise a raster."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bokeh.events import Tap
from bokeh.models import Image, LinearColorMapper, MultiLine, Scatter

from warplens.analysis.curves import CurveRaster, Curves, rasterize
from warplens.analysis.viewport import Span, Viewport
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.rows import as_columns
from warplens.app.plots.style import SWATCHES
from warplens.app.plots.work import worker
from warplens.app.plots.zoom import MOST_PIXELS
from warplens.app.state import State
from warplens.arrays import Ints

MOST_LINE_POINTS = 40_000
_STAND_IN_POINTS = 12_000  # Of the lines that show until the first raster is there.
_MOST_THICK_POINTS = 2000  # Of one layer. Hairlines paint many times faster.
_REACH = 12  # Pixels from a click to a curve.
_SETTLING = 0.06  # Seconds without a zoom or a resize.
_SHADES, _FAINTEST = 12, 0.3


@dataclass(frozen=True, eq=False)
class Coloring:
    """Each curve takes the colour of its layer, of 20 at most. Higher layers lie on top.

    Attributes:
        by_majority: Whether a raster's pixel takes its commonest layer above 0 instead.
    """

    curves: Curves
    layers: Ints
    colors: tuple[str, ...]
    by_majority: bool = False

    @cached_property
    def is_dense(self) -> bool:
        return len(self.curves.x.values) > MOST_LINE_POINTS


Highlights = tuple[tuple[int, str], ...]


class Bundle(Figure[Coloring, Highlights]):
    """Drawn from a colouring, and the number and colour of each curve to draw boldly on top.

    A page calls `compute` from its own, and sets the card's legend with `style.swatch`.

    Args:
        pick: Called with the number of a curve that is clicked.
    """

    def __init__(self, state: State | None, pick: Callable[[int], None], **card: Any) -> None:
        self._state, self._pick = state, pick
        self._rasterizing = worker(state, _SETTLING)
        self._raster: CurveRaster | None = None
        self._wanted: Coloring | None = None
        self._drawn: Coloring | None = None
        self._is_framed = self._is_settling = False
        self._pixels = {"inner_width": 600, "inner_height": 400}  # Until the browser has said.

        chart = Chart(Axis(), Axis(), x_range=fitting_range(), y_range=fitting_range())
        self._corners, self._starts = new_source("x", "y"), new_source("x", "y", "color")
        self._corners.data = {"x": [0, 1], "y": [0, 1]}  # Bokeh warns of a plot with no data.
        self._bold = new_source("xs", "ys", "color")
        self._lines = new_source("xs", "ys", "color", "alpha", "width")
        self._dots = new_source("x", "y", "color")
        self._image = new_source("image", "x", "y", "dw", "dh")
        self._palette = LinearColorMapper(palette=["#00000000"], low=-0.5, high=0.5)
        faint = MultiLine(
            xs="xs", ys="ys", line_color="color", line_alpha="alpha", line_width="width"
        )
        frame = chart.draw(self._corners, Scatter(fill_color=None, line_color=None))
        image = Image(image="image", x="x", y="y", dw="dw", dh="dh", color_mapper=self._palette)
        chart.draw(self._image, image)
        chart.draw(self._lines, faint)
        chart.draw(self._dots, Scatter(size=4, fill_color="color", line_color=None))
        bold = MultiLine(xs="xs", ys="ys", line_color="color", line_width=2.5, line_join="round")
        chart.draw(self._bold, bold)
        chart.draw(self._starts, Scatter(size=10, fill_color="color", line_color=None))
        for own in (chart.plot.x_range, chart.plot.y_range):
            own.update(renderers=[frame], range_padding=0.06, syncable=True)
            for name in ("start", "end"):
                own.on_change(name, self._follow_view)
        chart.plot.syncable = True
        for name in self._pixels:
            chart.plot.on_change(name, self._follow_view)
        chart.plot.on_event(Tap, self._pick_tapped)
        super().__init__(chart, stylesheets=[SWATCHES], **card)
        self._show_all = skipping_repeats(self._draw_all)

    def compute(self, coloring: Coloring | None) -> None:
        if coloring is not self._wanted:
            self._wanted, self._raster = coloring, None
        if coloring and coloring.is_dense:
            viewport = self._viewport(coloring.curves)
            arguments = coloring.curves, coloring.layers, coloring.by_majority, viewport
            found = self._rasterizing(rasterize, *arguments, key=(coloring, viewport))
            self._raster = found or self._raster

    def show(self, *parts: Any, failed: bool = False) -> None:
        super().show(*parts, failed=failed)
        if self.card.status == "ready":
            self._show_all(parts[0], self._raster)

    def _draw(self, coloring: Coloring, highlights: Highlights) -> None:
        curves = coloring.curves
        if not self._has_frame_of(curves):
            self._is_framed = False
            self._corners.data = {"x": curves.extent[:2], "y": curves.extent[2:]}
            self.card.resets += 1
        self._drawn = coloring
        plot = self.chart.plot
        plot.update(match_aspect=curves.aspect is not None, aspect_scale=curves.aspect or 1)
        plot.tools[0].match_aspect = plot.match_aspect  # type: ignore[attr-defined]
        self.chart.x.name(*curves.x.title)
        self.chart.y.name(*curves.y.title)
        self._bold.data = bold = _lines(curves, highlights)
        self._starts.data = _starts(bold, np.arange(len(highlights)))

    def _draw_all(self, coloring: Coloring, raster: CurveRaster | None) -> None:
        curves, layers = coloring.curves, coloring.layers
        stride = math.ceil(len(curves.x.values) / _STAND_IN_POINTS) if coloring.is_dense else 1
        shown = np.argsort(layers, kind="stable")[::-stride][::-1][: 0 if raster else None]
        lines = _lines(curves, tuple((k, coloring.colors[layers[k]]) for k in shown))
        # The fewer curves share a layer, the more each stands out.
        crowds = np.bincount(layers[shown])[layers[shown]]
        points = np.bincount(layers, np.diff(curves.starts))[layers[shown]]
        self._lines.data = lines | {
            "alpha": np.clip(3 / np.sqrt(crowds), _FAINTEST, 1),
            "width": np.where(points <= _MOST_THICK_POINTS, 1.5, 1),
        }
        self._dots.data = _starts(lines, np.flatnonzero([len(xs) == 1 for xs in lines["xs"]]))
        if raster is None:
            self._image.data = as_columns(self._image, [])
            return
        opacities = np.linspace(255 * _FAINTEST, 255, _SHADES).astype(int)
        palette = ["#00000000", *(f"{hue}{o:02x}" for hue in coloring.colors for o in opacities)]
        self._palette.update(palette=palette, high=len(palette) - 0.5)
        shades = raster.layers * _SHADES + np.ceil(raster.density * _SHADES)
        x, y = raster.viewport
        self._image.data = {
            "image": [np.where(raster.density > 0, shades, 0).astype(np.uint8)],
            "x": [x.start],
            "y": [y.start],
            "dw": [x.end - x.start],
            "dh": [y.end - y.start],
        }

    def _has_frame_of(self, curves: Curves) -> bool:
        return self._drawn is not None and self._drawn.curves.extent == curves.extent

    def _viewport(self, curves: Curves) -> Viewport:
        """What the browser shows, or all of the curves until it has framed them."""
        plot: Any = self.chart.plot
        width, height = self._pixels.values()
        view = plot.x_range.start, plot.x_range.end, plot.y_range.start, plot.y_range.end
        is_known = self._is_framed and view[0] < view[1] and view[2] < view[3]
        left, right, bottom, top = (
            view if is_known and self._has_frame_of(curves) else curves.extent
        )
        return Viewport(Span(left, right, width), Span(bottom, top, height))

    def _follow_view(self, attribute: str, old: Any, new: Any) -> None:
        """A zoom changes four numbers, one after another."""
        if attribute in self._pixels:
            self._pixels[attribute] = min(max(new, 1), MOST_PIXELS)
        else:
            self._is_framed = True
        document = self.chart.plot.document
        if document and self._wanted and self._wanted.is_dense and not self._is_settling:
            self._is_settling = True
            document.add_timeout_callback(self._settle, int(1000 * _SETTLING))

    def _settle(self) -> None:
        self._is_settling = False
        if self._state:
            self._state.refresh()

    def _pick_tapped(self, event: Any) -> None:
        if self._drawn and self.card.status == "ready":
            x, y = (
                _REACH * (s.end - s.start) / s.pixels for s in self._viewport(self._drawn.curves)
            )
            if (found := self._drawn.curves.nearest(event.x, event.y, (x, y))) is not None:
                self._pick(found)


def _lines(curves: Curves, colored: Highlights) -> dict[str, Any]:
    points = [curves.curve(k) for k, _ in colored]
    return {
        "xs": [compact(x) for x, _ in points],
        "ys": [compact(y) for _, y in points],
        "color": [color for _, color in colored],
    }


def _starts(lines: dict[str, Any], rows: Ints) -> dict[str, Any]:
    firsts = {xy: [float(lines[f"{xy}s"][k][0]) for k in rows] for xy in "xy"}
    return firsts | {"color": [lines["color"][k] for k in rows]}
