"""A few curves and labelled points: what each card of the Edit page shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from bokeh.events import Tap
from bokeh.models import MultiLine, Scatter, Text

from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import GREY, PAPER
from warplens.arrays import Floats

_MOST_THICK_STEPS = 1500  # Hairlines paint many times faster.


class Stroke(NamedTuple):
    x: Floats
    y: Floats
    color: str
    width: float = 1.5
    dash: str = "solid"


class Dots(NamedTuple):
    x: Floats
    y: Floats
    color: str
    marker: str = "circle"
    size: int = 9
    labels: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Sketch:
    """Each axis is a name and its notes. `steps_of_a` has the x of each, if a click picks one."""

    heading: str
    x: Sequence[str]
    y: Sequence[str]
    strokes: Sequence[Stroke]
    dots: Sequence[Dots] = ()
    legend: Sequence[tuple[str, str]] = ()
    caption: str = ""
    absence: str = ""
    has_one_scale: bool = False
    steps_of_a: Floats | None = None


class SketchPlot(Figure[Sketch]):
    def __init__(self, pick: Callable[[int], None], **card: Any) -> None:
        ranges = {f"{axis}_range": fitting_range(range_padding=0.14) for axis in "xy"}
        chart = Chart(Axis(ticks=4), Axis(ticks=4), **ranges)
        self._strokes = new_source("xs", "ys", "color", "width", "dash")
        self._dots = new_source("x", "y", "color", "marker", "size", "label")
        styles: Any = {"line_color": "color", "line_width": "width", "line_dash": {"field": "dash"}}
        chart.draw(self._strokes, MultiLine(xs="xs", ys="ys", line_join="round", **styles))
        dots = Scatter(marker="marker", size="size", fill_color="color", line_color=PAPER)
        chart.draw(self._dots, dots, level="annotation")
        labels = Text(text="label", text_color=GREY, text_font_size="12px", x_offset=6, y_offset=-4)
        chart.draw(self._dots, labels, level="annotation")
        chart.plot.on_event(Tap, self._take_click)
        self._pick = pick
        self._drawn: Sketch | None = None
        super().__init__(chart, **card)

    def _take_click(self, event: Any) -> None:
        if self._drawn and (places := self._drawn.steps_of_a) is not None:
            self._pick(int(np.nanargmin(np.abs(places - event.x))))

    def _draw(self, sketch: Sketch) -> None:
        strokes, dots = sketch.strokes, sketch.dots
        self._strokes.data = {
            "xs": [compact(each.x) for each in strokes],
            "ys": [compact(each.y) for each in strokes],
            "color": [each.color for each in strokes],
            "width": [each.width if len(each.x) <= _MOST_THICK_STEPS else 1 for each in strokes],
            "dash": [each.dash for each in strokes],
        }
        counts = [len(each.x) for each in dots]
        looks = {name: [getattr(each, name) for each in dots] for name in Dots._fields[2:5]}
        self._dots.data = {
            **{xy: np.concatenate([[], *(getattr(each, xy) for each in dots)]) for xy in "xy"},
            **{name: np.repeat(values, counts).tolist() for name, values in looks.items()},
            "label": [text for each in dots for text in each.labels or [""] * len(each.x)],
        }
        self.chart.x.name(*sketch.x)
        self.chart.y.name(*sketch.y)
        self.chart.plot.match_aspect = sketch.has_one_scale
        # A zoom outlasts a move of a slider.
        is_other = not self._drawn or (self._drawn.x, self._drawn.y) != (sketch.x, sketch.y)
        self.card.param.update(
            heading=sketch.heading,
            caption=sketch.caption,
            absence=sketch.absence,
            legend=[list(entry) for entry in sketch.legend],
            resets=self.card.resets + is_other,
        )
        self._drawn = sketch
