"""A bundle with some stretches of its curves drawn over it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from bokeh.models import MultiLine, Scatter

from warplens.analysis.curves import Curves
from warplens.app.plots.bundle import Bundle
from warplens.app.plots.chart import compact, new_source
from warplens.app.plots.figure import skipping_repeats
from warplens.app.state import State
from warplens.data import Trajectory

_MOST_POINTS = 200_000


class Trace(NamedTuple):
    """Of curve `number`, the valid steps from `start` up to `stop`."""

    number: int
    color: str
    width: float = 1.5
    start: int = 0
    stop: int | None = None
    has_arrow: bool = False

    @classmethod
    def between(
        cls, number: int, run: Trajectory, first: int, last: int, color: str, width: float
    ) -> "Trace":
        """From one of the trajectory's own steps to another."""
        start, stop = run.steps.searchsorted([first, last + 1]).tolist()
        return cls(number, color, width, start, stop)


class TracedBundle(Bundle):
    """Traces change without a new raster."""

    def __init__(self, state: State, pick: Callable[[int], None], **card: Any) -> None:
        super().__init__(state, pick, **card)
        self._traces = new_source("xs", "ys", "color", "width")
        glyph = MultiLine(
            xs="xs", ys="ys", line_color="color", line_width="width", line_join="round"
        )
        self.chart.draw(self._traces, glyph)
        renderers = self.chart.plot.renderers
        renderers.insert(-2, renderers.pop())  # Beneath the highlights and their starts.
        self._arrows = new_source("x", "y", "angle", "color")
        head = Scatter(
            marker="triangle", size=10, angle="angle", fill_color="color", line_color=None
        )
        self.chart.draw(self._arrows, head)
        self.trace = skipping_repeats(self._draw_traces)

    def _draw_traces(self, curves: Curves, traces: tuple[Trace, ...]) -> None:
        lines = [
            [each[own.start : own.stop] for each in curves.curve(own.number)] for own in traces
        ]
        stride = sum(len(x) for x, _ in lines) // _MOST_POINTS + 1
        self._traces.data = {
            "xs": [compact(x[::stride].copy()) for x, _ in lines],
            "ys": [compact(y[::stride].copy()) for _, y in lines],
            "color": [own.color for own in traces],
            "width": [own.width for own in traces],
        }
        pointed = [
            (x, y, own.color) for (x, y), own in zip(lines, traces, strict=True) if own.has_arrow
        ]
        aspect = curves.aspect or 1
        self._arrows.data = {
            "x": [float(x[-1]) for x, _, _ in pointed],
            "y": [float(y[-1]) for _, y, _ in pointed],
            "angle": [math.atan2((x[-2] - x[-1]) * aspect, y[-1] - y[-2]) for x, y, _ in pointed],
            "color": [color for *_, color in pointed],
        }
