"""A dot for each particle, in the colour of its branch."""

from collections.abc import Callable
from typing import Any, TypeVarTuple

import numpy as np
from bokeh.models import HoverTool, Scatter, TapTool, VSpan

from warplens.analysis.ensembles.errors import Alignments
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.summary import quantity
from warplens.app.plots.chart import Axis, Chart, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.style import BRANCHES, GREY, SWATCHES, branch_color, swatch
from warplens.arrays import Floats

Parts = TypeVarTuple("Parts")

_MOST_DOTS, _MOST_LARGE_DOTS = 5000, 300
_MOST_NAMED = 4


def branch_legend(study: EnsembleStudy) -> list[list[str]]:
    count = len(study.branches)
    named = [[swatch(branch_color(k)), f"Branch {k + 1}"] for k in range(min(count, _MOST_NAMED))]
    return named if count > 1 else [[swatch(branch_color(0)), "B’s particles"]]


class ParticleDots(Figure[*Parts]):
    def __init__(self, pick: Callable[[int], None], names: tuple[str, str], **card: Any) -> None:
        x_range, y_range = fitting_range(start=0), fitting_range(range_padding=0.2)
        chart = Chart(Axis(), Axis(), x_range=x_range, y_range=y_range)
        self._pick, self._dots = pick, new_source("x", "y", "color", "id", "place")
        self._marker = Scatter(fill_color="color", fill_alpha=0.75, line_color=None)
        dots = chart.draw(self._dots, self._marker)
        # Fields in a list of tooltips are inserted as text.
        tooltips = [("Particle", "@id"), *zip(names, ("@x", "@y"), strict=True)]
        chart.plot.add_tools(
            HoverTool(renderers=[dots], tooltips=tooltips, limit=1),
            TapTool(renderers=[dots], mode="replace"),
        )
        self._dots.selected.on_change("indices", self._pick_tapped)
        super().__init__(chart, stylesheets=[SWATCHES], **card)

    def _place(self, study: EnsembleStudy, x: Floats, y: Floats) -> None:
        # The rarest branches lie on top. Of too many particles, an even share shows.
        order = np.lexsort([study.comparison.distances_y, study.branches.labels])
        order = order[::-1][:: len(order) // _MOST_DOTS + 1][::-1]
        self._dots.data = {
            "x": x[order],
            "y": y[order],
            "color": np.take(BRANCHES, study.branches.labels[order], mode="wrap").tolist(),
            "id": [study.y[k].id for k in order],
            "place": order.astype(np.int32),
        }
        self._marker.size = 8 if len(order) <= _MOST_LARGE_DOTS else 4
        self.card.resets += 1

    def _pick_tapped(self, attribute: str, old: list[int], tapped: list[int]) -> None:
        if tapped and self.card.status == "ready":
            self._dots.selected.indices = []
            self._pick(int(self._dots.data["place"][tapped[0]]))


class ParticleScores(ParticleDots[EnsembleStudy, Alignments]):
    def __init__(self, pick: Callable[[int], None]) -> None:
        super().__init__(pick, ("Shape", "Timing"), heading="Shape against timing")
        self.chart.y.name("Timing", "mean phase gap")

    def _draw(self, study: EnsembleStudy, scores: Alignments) -> None:
        self._place(study, scores.shape, scores.timing)
        self.chart.x.name("Shape", "mean cost", study.comparison.diagnostics["units"]["cost"])
        self.card.param.update(
            legend=branch_legend(study),
            caption="Each particle against " + ("A" if len(study.x) == 1 else "its partner in A"),
            absence="No states are paired" if np.isnan(scores.shape).all() else "",
        )


class MeanDistances(ParticleDots[EnsembleStudy]):
    def __init__(self, pick: Callable[[int], None]) -> None:
        super().__init__(pick, ("From the mean", "From A"), heading="The mean trajectory")
        self._usual = new_source("x")
        self.chart.draw(
            self._usual, VSpan(x="x", line_color=GREY, line_dash="dotted", line_width=2)
        )

    def _draw(self, study: EnsembleStudy) -> None:
        self.card.absence = "" if study.mean else "There is no mean that this measure can take"
        if study.mean:
            unit = study.comparison.diagnostics["units"]["value"]
            self._place(study, study.mean.distances, study.comparison.distances_y)
            self._usual.data = {"x": [study.mean.usual]}
            self.chart.x.name("Distance from the mean trajectory", unit)
            self.chart.y.name("Distance from A", unit)
            self.card.param.update(
                legend=[*branch_legend(study), ["dotted", "Usual gap to a neighbour"]],
                caption=f"{quantity(study.mean.distances.min(), unit)} from the nearest particle",
            )
