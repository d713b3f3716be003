"""A sample of a collection's trajectories, with A and B among them."""

from bokeh.models import MultiLine, Scatter

from warplens.analysis.preview import Preview
from warplens.app.components import Form
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import GREY, A, B

_COLORS = {"a": A, "b": B}


class CollectionPlot(Figure[Preview, str]):
    """Drawn from a preview, and the sides of its chosen curves, such as "ab"."""

    def __init__(self, controls: Form) -> None:
        chart = Chart(Axis(), Axis(ticks=4), x_range=fitting_range(), y_range=fitting_range())
        self._others, self._chosen = new_source("xs", "ys"), new_source("xs", "ys", "color")
        self._starts = new_source("x", "y", "color", "size")
        self._faint = MultiLine(xs="xs", ys="ys", line_color=GREY)
        chart.draw(self._others, self._faint)
        bold = MultiLine(xs="xs", ys="ys", line_color="color", line_width=2, line_join="round")
        chart.draw(self._chosen, bold)
        chart.draw(self._starts, Scatter(size="size", fill_color="color", line_color=None))
        super().__init__(chart, heading="Preview", controls=controls)

    def _draw(self, preview: Preview, sides: str) -> None:
        curves = preview.curves
        xs, ys = ([compact(curves.curve(k)[side]) for k in range(len(curves))] for side in (0, 1))
        chosen, colors = preview.chosen, [_COLORS[side] for side in sides]
        self._others.data = {"xs": xs[chosen:], "ys": ys[chosen:]}
        self._chosen.data = {"xs": xs[:chosen], "ys": ys[:chosen], "color": colors}
        self._starts.data = {
            "x": [float(x[0]) for x in xs[:chosen]],
            "y": [float(y[0]) for y in ys[:chosen]],
            "color": colors,
            "size": [11, 8][:chosen],
        }
        self._faint.line_alpha = 0.65 if preview.drawn < 30 else 0.35
        self.chart.x.name(*curves.x.title)
        self.chart.y.name(*curves.y.title)
        plot = self.chart.plot
        plot.update(match_aspect=curves.aspect is not None, aspect_scale=curves.aspect or 1)
        is_whole = preview.drawn == preview.population
        others = "All others" if is_whole else f"{preview.drawn:,} of {preview.population:,}"
        legend = [[side, side.upper()] for side in sides]
        legend += [["link", others]] * (preview.population > chosen) + [["start", "Start"]]
        self.card.param.update(legend=legend, resets=self.card.resets + 1)
