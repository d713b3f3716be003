"""A collection as dots, placed so that the gaps between them follow the measure."""

from collections.abc import Callable
from dataclasses import dataclass

from bokeh.models import HoverTool, Scatter, TapTool

from warplens.analysis.clusters.layout import NEIGHBORS, Layout
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.style import A

_RING = "i.ring { border: 2px solid var(--a); border-radius: 50%; }"


@dataclass(frozen=True, eq=False)
class Dots:
    """An id and a colour for each place. `population` is of the collection that they stand for."""

    layout: Layout
    ids: list[str]
    colors: list[str]
    unit: str
    population: int


class CollectionMap(Figure[Dots, int]):
    """Drawn from the dots, and the number of A's, or −1."""

    def __init__(self, pick: Callable[[str], None]) -> None:
        chart = Chart(
            Axis(),
            Axis(ticks=4),
            x_range=fitting_range(),
            y_range=fitting_range(),
            match_aspect=True,
            min_border_left=72,
        )
        self._dots = new_source("x", "y", "id", "color")
        self._dots.data = {"x": [0], "y": [0], "id": [""], "color": [A]}  # Bokeh warns of no data.
        self._glyph = Scatter(fill_color="color", fill_alpha=0.75, line_color=None)
        dots = chart.draw(self._dots, self._glyph)
        self._chosen = chart.mark(Scatter(size=15, fill_color=None, line_color=A, line_width=2.5))
        chart.plot.add_tools(
            HoverTool(renderers=[dots], tooltips=[("Id", "@id")], limit=1),
            TapTool(renderers=[dots], mode="replace"),
        )
        self._pick, self._show_dots = pick, skipping_repeats(self._draw_dots)
        self._dots.selected.on_change("indices", self._pick_tapped)
        super().__init__(chart, heading="Map by distance", stylesheets=[_RING])

    def _draw(self, dots: Dots, chosen: int) -> None:
        self._show_dots(dots)
        self._dots.selected.indices = []
        x, y = dots.layout.places[[chosen] * (chosen >= 0)].T
        self._chosen.data = {"x": x, "y": y}
        count = len(dots.ids)
        which = "A trajectory" if count == dots.population else f"{count:,} of {dots.population:,}"
        self.card.legend = [["other", f"{which}; click to make it A"], *[["ring", "A"]] * len(x)]

    def _draw_dots(self, dots: Dots) -> None:
        layout = dots.layout
        x, y = (compact(each.copy()) for each in layout.places.T)
        self._dots.data = {"x": x, "y": y, "id": dots.ids, "color": dots.colors}
        self._glyph.size = 8 if len(x) < 200 else 5
        self.chart.x.name("First axis", dots.unit)
        self.chart.y.name("Second axis", dots.unit)
        caption = ""
        if layout.agreement is not None:
            caption = (
                f"Rank correlation {layout.agreement:.2f}; keeps "
                f"{layout.neighbors_kept:.0%} of the {min(NEIGHBORS, len(x) - 1)} nearest"
            )
        self.card.param.update(caption=caption, resets=self.card.resets + 1)

    def _pick_tapped(self, attribute: str, old: list[int], tapped: list[int]) -> None:
        if tapped and self.card.status == "ready":
            self._pick(self._dots.data["id"][tapped[0]])
