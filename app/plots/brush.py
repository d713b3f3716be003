"""One trajectory along its steps, on which to brush a stretch."""

from collections.abc import Callable
from typing import Any

from bokeh.events import SelectionGeometry
from bokeh.models import BoxSelectTool, Line
from bokeh.models.annotations.geometry import BoxAnnotation

from warplens.analysis.curves import Curves
from warplens.analysis.projection import TIME
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import A
from warplens.data import Trajectory

_MOST_POINTS = 4000


class Brush(Figure[Curves, int, Trajectory, tuple[int, int]]):
    """Drawn from the curves, the number and trajectory of one, and its first and last step."""

    def __init__(self, brush: Callable[[int, int], None]) -> None:
        x_range = fitting_range(range_padding=0.01)
        chart = Chart(
            Axis("Step of A", ticks=10, counts=True),
            Axis(ticks=2),
            x_range=x_range,
            y_range=fitting_range(),
        )
        self._line = new_source("x", "y")
        self._line.data = {"x": [0], "y": [0]}  # Bokeh warns of a plot with no data to frame.
        line = chart.draw(self._line, Line(line_color=A, line_width=2, line_join="round"))
        self._band = BoxAnnotation(fill_color=A, fill_alpha=0.18, line_color=A, line_alpha=0.8)
        chart.plot.add_layout(self._band)
        chart.plot.toolbar.active_scroll = None
        chart.plot.tools = [BoxSelectTool(dimensions="width", renderers=[line])]
        chart.plot.on_event(SelectionGeometry, self._take_brush)
        self._brush = brush
        super().__init__(
            chart,
            heading="Segment of A",
            caption="Drag across the part to look for",
            stylesheets=[".hint, .legend { display: none; }"],
        )

    def _draw(self, curves: Curves, number: int, run: Trajectory, span: tuple[int, int]) -> None:
        side = int(curves.x.name.lower() == TIME)
        stride = len(run.steps) // _MOST_POINTS + 1
        values = curves.curve(number)[side][::stride].copy()
        self._line.data = {"x": run.steps[::stride].astype("int32"), "y": compact(values)}
        self.chart.y.name((curves.x, curves.y)[side].name)
        self._band.update(left=span[0], right=span[1])

    def _take_brush(self, event: Any) -> None:
        if event.final and self.card.status == "ready":
            self._brush(*sorted(max(round(event.geometry[end]), 0) for end in ("x0", "x1")))
