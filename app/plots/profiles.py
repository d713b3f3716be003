"""Cost and lag along the alignment."""

import numpy as np
from bokeh.models import DataRange1d, Line, VArea

from warplens.analysis.walk import Walk
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import GREY, TEAL, worst_marker
from warplens.arrays import Floats
from warplens.measures import TrajectoryComparison

_RIGHT_BORDER = 60
_MOST_FILLED_POINTS = 1500  # A bare hairline paints many times faster, and suits a dense curve.


class Profile(Figure[TrajectoryComparison]):
    """One value for each pair of the alignment, filled down to zero."""

    def __init__(self, x: Axis, y_range: DataRange1d, heading: str, legend: list[list[str]]):
        x_range = fitting_range(range_padding=0.03)
        chart = Chart(
            x, Axis(ticks=3), x_range=x_range, y_range=y_range, min_border_right=_RIGHT_BORDER
        )
        self._track = chart.for_overlay("track", "x", "y")
        area = VArea(x="x", y1=0, y2="y", fill_color=TEAL, fill_alpha=0.14)
        self._area = chart.draw(self._track, area)
        self._line = chart.draw(self._track, Line(line_color=TEAL, line_join="round"))
        self._worst = chart.mark(worst_marker())
        y_range.renderers = [self._area, self._line]
        legend = [*legend, ["worst", "Worst pair"]]
        super().__init__(chart, heading=heading, legend=legend, cursor="rule")

    def _draw_curve(self, walk: Walk, **columns: Floats) -> None:
        self._track.data = {name: compact(values) for name, values in columns.items()}
        self._worst.data = {xy: columns[xy][[walk.worst]] for xy in "xy"}
        self._area.visible = is_sparse = len(walk.costs) <= _MOST_FILLED_POINTS
        self._line.glyph.line_width = 1.75 if is_sparse else 1
        self.card.resets += 1


class CostProfile(Profile):
    def __init__(self) -> None:
        cost_range, sum_range = (fitting_range(start=0, range_padding=0.25) for _ in range(2))
        legend = [["profile", "Cost"], ["sum", "Running sum"]]
        x = Axis("Pair along the alignment", counts=True)
        super().__init__(x, cost_range, "Cost along the path", legend)
        self._track.add([], "sum")
        self._sum_axis = Axis(ticks=3)
        self._sum_axis.model.y_range_name = "sum"
        self.chart.plot.update(extra_y_ranges={"sum": sum_range}, right=[self._sum_axis.model])
        line = Line(y="sum", line_color=GREY, line_width=1.5)
        sum_range.renderers = [self.chart.draw(self._track, line, y_range_name="sum")]

    def _draw(self, result: TrajectoryComparison) -> None:
        walk = Walk.of(result)
        rows = np.arange(len(walk.costs), dtype=np.float64)
        self._draw_curve(walk, x=rows, y=walk.costs, sum=walk.costs.cumsum())
        self.chart.y.name("Cost", walk.cost_unit)
        self._sum_axis.name("Sum", walk.cost_unit)


class LagProfile(Profile):
    def __init__(self) -> None:
        legend = [["profile", "Above zero, B is behind"]]
        super().__init__(Axis(), fitting_range(range_padding=0.25), "Lag", legend)

    def _draw(self, result: TrajectoryComparison) -> None:
        walk = Walk.of(result)
        self._draw_curve(walk, x=walk.times[:, 0] - walk.times[0, 0], y=walk.lags)
        self.chart.x.name("Time along A", walk.time_unit)
        self.chart.y.name("Lag", walk.time_unit)
