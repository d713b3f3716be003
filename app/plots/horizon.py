"""Error against the horizon: quantile bands, each branch's median, and the worst particle."""

import math

import numpy as np
from bokeh.models import MultiLine, VArea, VSpan

from warplens.analysis.ensembles.errors import HorizonErrors
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.app.components import Form
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import GREY, SWATCHES, WORST, branch_color, swatch

_MOST_STEPS = 1500
_BANDS = "i.outer { background: #8792a22e; } i.inner { background: #8792a270; }"


class HorizonPlot(Figure[EnsembleStudy, HorizonErrors]):
    def __init__(self, controls: Form | None) -> None:
        x_range, y_range = fitting_range(range_padding=0.02), fitting_range(start=0)
        chart = Chart(Axis("Step", counts=True), Axis(ticks=3), x_range=x_range, y_range=y_range)
        self._bands = new_source("x", "low", "lower", "higher", "high")
        self._lines = new_source("xs", "ys", "color", "width")
        self._splits = new_source("x", "color")
        for low, high, alpha in (("low", "high", 0.18), ("lower", "higher", 0.3)):
            chart.draw(
                self._bands, VArea(x="x", y1=low, y2=high, fill_color=GREY, fill_alpha=alpha)
            )
        chart.draw(self._splits, VSpan(x="x", line_color="color", line_dash="dashed"))
        lines = MultiLine(xs="xs", ys="ys", line_color="color", line_width="width")
        chart.draw(self._lines, lines)
        heading = "Error against horizon"
        super().__init__(chart, heading=heading, controls=controls, stylesheets=[SWATCHES, _BANDS])

    def _draw(self, study: EnsembleStudy, errors: HorizonErrors) -> None:
        shown = np.flatnonzero(~np.isnan(errors.bands[0]))
        shown = shown[:: math.ceil(len(shown) / _MOST_STEPS) or 1]
        steps = errors.horizon.steps[shown].astype(np.float64)
        low, lower, _, higher, high = errors.bands[:, shown]
        self._bands.data = {"x": steps, "low": low, "lower": lower, "higher": higher, "high": high}
        lines = [(errors.errors[study.farthest], WORST, 1.0)]
        lines += [(own, branch_color(k), 2.0) for k, own in enumerate(errors.medians)]
        self._lines.data = {
            "xs": [steps] * len(lines),
            "ys": [compact(values[shown]) for values, _, _ in lines],
            "color": [color for _, color, _ in lines],
            "width": [width for _, _, width in lines],
        }
        splits = {k: own.split_step for k, own in enumerate(study.branches) if own.split_step}
        self._splits.data = {"x": list(splits.values()), "color": list(map(branch_color, splits))}
        self.chart.y.name("Error", study.error_unit)
        median = "Median of each branch" if len(errors.medians) > 1 else "Median"
        legend = [["profile", median], ["inner", "25–75%"], ["outer", "5–95%"]]
        self.card.param.update(
            legend=[*legend, [swatch(WORST), "Farthest particle"]],
            absence="" if len(shown) else "No states are paired",
            resets=self.card.resets + 1,
        )
