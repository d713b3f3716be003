"""Cost and lag along the alignment."""

import numpy as np
from bokeh.models import DataRange1d, Line, Plot, Span, VArea

from warplens.analysis.summary import cost_unit
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import (
    GREY,
    TEAL,
    blank_plot,
    compact,
    draw,
    name_axis,
    new_axis,
    new_source,
    worst_marker,
)
from warplens.arrays import Floats
from warplens.measures import TrajectoryComparison

_RIGHT_BORDER = 60
_MOST_THICK_POINTS = 1000  # Hairlines paint many times faster, and suit a dense curve.


class Profile(Figure[TrajectoryComparison]):
    """One value for each pair of the alignment, filled down to zero."""

    def __init__(self, plot: Plot, *columns: str, heading: str, legend: list[list[str]]) -> None:
        self._track, self._worst = new_source("x", "y", *columns, name="track"), new_source(*"xy")
        self._line = Line(line_color=TEAL, line_join="round")
        area = VArea(x="x", y1=0, y2="y", fill_color=TEAL, fill_alpha=0.14)
        self._area = draw(plot, self._track, area)
        draw(plot, self._track, self._line)
        draw(plot, self._worst, worst_marker())
        plot.tags = [self._track]
        plot.left[0].ticker.desired_num_ticks = 3
        super().__init__(plot, heading=heading, legend=legend, cursor="rule")

    def _draw_curve(self, result: TrajectoryComparison, **columns: Floats) -> None:
        self._track.data = {name: compact(values) for name, values in columns.items()}
        self._worst.data = {xy: columns[xy][[result.bottleneck_index]] for xy in "xy"}
        self._area.visible = is_sparse = len(columns["x"]) <= _MOST_THICK_POINTS
        self._line.line_width = 1.75 if is_sparse else 1
        self.card.resets += 1


class CostProfile(Profile):
    def __init__(self) -> None:
        plot = _profile_plot("Pair along the alignment", DataRange1d(start=0, range_padding=0.3))
        plot.below[0].ticker.min_interval = 1
        legend = [["profile", "Cost"], ["sum", "Running sum"], ["worst", "Worst pair"]]
        super().__init__(plot, "sum", heading="Cost along the path", legend=legend)
        plot.extra_y_ranges = {"sum": DataRange1d(start=0, range_padding=0.3)}
        plot.add_layout(axis := new_axis(y_range_name="sum"), "right")
        axis.ticker.desired_num_ticks = 3
        line = Line(y="sum", line_color=GREY, line_width=1.5)
        total = draw(plot, self._track, line, y_range_name="sum")
        plot.extra_y_ranges["sum"].renderers = [total]
        plot.y_range.renderers = [each for each in plot.renderers if each is not total]

    def _draw(self, result: TrajectoryComparison) -> None:
        costs = result.local_costs
        assert costs is not None
        self._draw_curve(result, x=np.arange(len(costs), dtype=float), y=costs, sum=costs.cumsum())
        name_axis(self.plot.left[0], "Cost", cost_unit(result))
        name_axis(self.plot.right[0], "Sum", cost_unit(result))


class LagProfile(Profile):
    def __init__(self) -> None:
        plot = _profile_plot("", DataRange1d(range_padding=0.3))
        plot.add_layout(Span(location=0, dimension="width", line_color=GREY, level="underlay"))
        legend = [["profile", "Above zero, B is behind"], ["worst", "Worst pair"]]
        super().__init__(plot, heading="Lag", legend=legend)

    def _draw(self, result: TrajectoryComparison) -> None:
        assert result.times is not None and result.lags is not None
        unit = "s" if result.diagnostics["time_unit"] == "s" else "steps"
        self._draw_curve(result, x=result.times[:, 0] - result.times[0, 0], y=result.lags)
        name_axis(self.plot.below[0], "A’s time since the first pair", unit)
        name_axis(self.plot.left[0], "Lag", unit)


def _profile_plot(x_label: str, y_range: DataRange1d) -> Plot:
    x_range = DataRange1d(range_padding=0.03)
    return blank_plot(x_label, x_range=x_range, y_range=y_range, min_border_right=_RIGHT_BORDER)
