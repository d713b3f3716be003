"""Cost and lag along the alignment."""

from typing import Any

import numpy as np
from bokeh.models import DataRange1d, Line, Scatter, VArea

from warplens.analysis.walk import Move, Walk
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source, refill
from warplens.app.plots.figure import Figure
from warplens.app.plots.moves import COLORS, edit_legend, mass_shares, worst_legend
from warplens.app.plots.style import GREY, TEAL, worst_marker
from warplens.arrays import Floats
from warplens.measures import TrajectoryComparison

_RIGHT_BORDER = 60
_MOST_FILLED_POINTS = 1500  # A bare hairline paints many times faster, and suits a dense curve.
_MOST_LARGE_DOTS = 300
_DOT_COLORS = np.array(list((COLORS | {Move.PAIR: TEAL}).values()))


class Profile(Figure[TrajectoryComparison]):
    """A value for each move: along a path, a curve filled down to zero; otherwise, dots."""

    def __init__(self, x: Axis, y_range: DataRange1d, heading: str) -> None:
        x_range = fitting_range(range_padding=0.03)
        chart = Chart(
            x, Axis(ticks=3), x_range=x_range, y_range=y_range, min_border_right=_RIGHT_BORDER
        )
        chart.zoom_along_x()
        self._track = chart.for_overlay("track", "x", "y")
        self._dots = new_source("x", "y", "color", "size")
        area = VArea(x="x", y1=0, y2="y", fill_color=TEAL, fill_alpha=0.14)
        self._area = chart.draw(self._track, area)
        self._line = chart.draw(self._track, Line(line_color=TEAL, line_join="round"))
        dots = chart.draw(self._dots, Scatter(size="size", fill_color="color", line_color=None))
        self._worst = chart.mark(worst_marker())
        y_range.renderers = [self._area, self._line, dots]
        super().__init__(chart, heading=heading, cursor="rule")

    def _draw_curve(self, walk: Walk, legend: list[list[str]], **columns: Floats) -> None:
        self._track.data = track = {name: compact(values) for name, values in columns.items()}
        self._worst.data = {xy: columns[xy][walk.worst_rows] for xy in "xy"}
        refill(self._dots, _dots(walk, track))
        is_sparse = len(walk.costs) <= _MOST_FILLED_POINTS
        self._area.visible, self._line.visible = walk.is_path and is_sparse, walk.is_path
        self._line.glyph.line_width = 1.75 if is_sparse else 1
        self.card.param.update(legend=legend + worst_legend(walk), resets=self.card.resets + 1)


class CostProfile(Profile):
    def __init__(self) -> None:
        cost_range, sum_range = (fitting_range(start=0, range_padding=0.25) for _ in range(2))
        super().__init__(Axis(counts=True), cost_range, "Cost along the path")
        self._track.add([], "sum")
        self._sum_axis = Axis(ticks=3)
        self._sum_axis.model.y_range_name = "sum"
        self.chart.plot.update(extra_y_ranges={"sum": sum_range}, right=[self._sum_axis.model])
        line = Line(y="sum", line_color=GREY, line_width=1.5)
        sum_range.renderers = [self.chart.draw(self._track, line, y_range_name="sum")]

    def _draw(self, result: TrajectoryComparison) -> None:
        walk = Walk.of(result)
        total = "Worst so far" if walk.is_maximum else "Running sum"
        legend = [[_swatch(walk), "Cost"]] * bool(len(walk.pairs))
        legend += [*edit_legend(walk), ["sum", total]]
        rows = np.arange(len(walk.costs), dtype=np.float64)
        # Skips have no local cost, so they lie on the axis. Their price shows in the sum.
        costs = np.nan_to_num(walk.costs) if walk.is_edited else walk.costs
        self._draw_curve(walk, legend, x=rows, y=costs, sum=walk.totals)
        self.card.heading = "Cost along the path" if walk.is_monotone else "Cost of each pair"
        along = "Move along the alignment" if walk.is_edited else "Pair along the alignment"
        self.chart.x.name(along if walk.is_monotone else "Pair, in the order of A’s steps")
        self.chart.y.name("Cost", walk.cost_unit)
        self._sum_axis.name(
            "Worst" if walk.is_maximum else "Sum", result.diagnostics["units"]["raw"]
        )


class LagProfile(Profile):
    def __init__(self) -> None:
        super().__init__(Axis(), fitting_range(range_padding=0.25), "Lag")

    def _draw(self, result: TrajectoryComparison) -> None:
        walk = Walk.of(result)
        legend = [[_swatch(walk), "Above zero, B is behind"]]
        self._draw_curve(walk, legend, x=walk.elapsed, y=walk.lags)
        self.card.absence = "" if len(walk.pairs) else "No states are paired"
        self.chart.x.name("Time along A", walk.time_unit)
        self.chart.y.name("Lag", walk.time_unit)


def _swatch(walk: Walk) -> str:
    return "profile" if walk.is_path else "pair"


def _dots(walk: Walk, track: dict[str, Any]) -> dict[str, Any]:
    rows = slice(0 if walk.is_path else None)
    largest = 5 if len(walk.moves) <= _MOST_LARGE_DOTS else 3
    # Only half of a dot on the axis shows.
    sizes = largest * np.sqrt(mass_shares(walk)) * np.where(np.isnan(walk.costs), 1.8, 1)
    return {
        **{xy: track[xy][rows] for xy in "xy"},
        "color": _DOT_COLORS[walk.moves[rows]].tolist(),
        "size": sizes[rows].astype(np.float32),
    }
