"""This pair among others of its collection, by shape and by timing."""

from collections.abc import Callable

from bokeh.models import HoverTool, Scatter, TapTool

from warplens.analysis.context import Context
from warplens.app.plots.chart import Axis, Chart, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import GREY, PAPER, TEAL
from warplens.measures import TrajectoryComparison
from warplens.names import counted


class ShapeTiming(Figure[TrajectoryComparison, Context]):
    def __init__(self, open_pair: Callable[[str, str], None]) -> None:
        chart = Chart(
            Axis(),
            Axis("Timing (mean phase gap)"),
            x_range=fitting_range(start=0, range_padding=0.2),
            y_range=fitting_range(start=0, range_padding=0.2),
        )
        self._others = new_source("x", "y", "a", "b")
        dots = Scatter(size=7, fill_color=GREY, fill_alpha=0.55, line_color=None)
        others = chart.draw(self._others, dots)
        self._own = chart.mark(Scatter(size=15, fill_color=TEAL, line_color=PAPER, line_width=2))
        self._own.data = {"x": [0], "y": [0]}  # Bokeh warns of a plot with no data to frame.
        # Fields in a list of tooltips are inserted as text.
        tooltips = [("A", "@a"), ("B", "@b"), ("Shape", "@x"), ("Timing", "@y")]
        chart.plot.add_tools(
            HoverTool(renderers=[others], tooltips=tooltips, limit=1),
            TapTool(renderers=[others], mode="replace"),
        )
        self._open_pair = open_pair
        self._others.selected.on_change("indices", self._open_tapped)
        legend = [["own", "This pair"], ["other", "Other pairs; click to open one"]]
        super().__init__(chart, heading="Shape against timing", legend=legend)

    def _draw(self, result: TrajectoryComparison, context: Context) -> None:
        self._others.selected.indices = []
        self._others.data = {
            "x": context.shape,
            "y": context.timing,
            "a": [a for a, _ in context.pairs],
            "b": [b for _, b in context.pairs],
        }
        scores = {"x": result.shape_distortion, "y": result.timing_distortion}
        self._own.data = {xy: [] if score is None else [score] for xy, score in scores.items()}
        self.chart.x.name("Shape", "mean cost", result.diagnostics["units"]["cost"])
        caption = f"{len(context.pairs):,} of {counted(context.population, 'pair')}"
        if context.refused:
            caption += f"; {context.refused:,} more have no scores"
        is_empty = result.shape_distortion is None and not context.pairs
        absence = "No states are paired" if is_empty else ""
        self.card.param.update(caption=caption, absence=absence, resets=self.card.resets + 1)

    def _open_tapped(self, attribute: str, old: list[int], tapped: list[int]) -> None:
        if tapped and self.card.status == "ready":
            self._open_pair(*(self._others.data[side][tapped[0]] for side in "ab"))
