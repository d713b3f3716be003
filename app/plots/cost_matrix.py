"""The cost matrix, with what the measure paired, the window, and each trajectory along its axis."""

from collections.abc import Sequence

from warplens.analysis.cost_raster import CostRaster
from warplens.analysis.projection import Coordinate
from warplens.analysis.summary import quantity
from warplens.analysis.walk import Walk
from warplens.app.components import Form
from warplens.app.plots.chart import compact
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.pairing import Pairing, pairing_legend
from warplens.app.plots.plane import LEVELS, MARGIN, Pixels, Plane
from warplens.app.plots.style import RAMP, ramp
from warplens.measures import TrajectoryComparison

_MOST_LEGEND_ENTRIES = 4  # More would push the colour bar onto a second line.
_VEILED = "59"  # The opacity of cells outside the window.


def margin_coordinate(axes: Sequence[Coordinate]) -> Coordinate:
    return next((axis for axis in axes if axis.kind != "time"), axes[0])


class CostMatrix(Figure[TrajectoryComparison, CostRaster, Coordinate]):
    def __init__(self, plane: Plane, controls: Form) -> None:
        chart, colors = plane.new_chart(min_border_right=MARGIN + 10, grid_level=None), ramp(LEVELS)
        self._pixels = Pixels(chart, [color + _VEILED for color in colors], colors)
        self._pairing = Pairing(chart)
        self._margins = [chart.for_overlay(side, "value") for side in ("above", "right")]
        super().__init__(
            chart, heading="Cost matrix", controls=controls, cursor="cross", reports_view=True
        )
        self._show_pairing = skipping_repeats(self._pairing.show)
        self._show_margins = skipping_repeats(self._draw_margins)

    def _draw(self, result: TrajectoryComparison, raster: CostRaster, along: Coordinate) -> None:
        low, high = raster.limits
        shares = (raster.costs - low) / (high - low or 1)
        self._pixels.show(raster.viewport, shares, raster.admissible)
        walk, facts, is_expected = Walk.of(result), result.diagnostics, raster.table == "expected"
        self._show_pairing(walk, facts["lengths"][0], is_faint=is_expected)
        self._show_margins(along)

        legend = pairing_legend(walk, is_faint=is_expected)
        if raster.table == "local" and not raster.admissible.all():
            legend.append(["veil", "Outside window"])
        title, unit = {
            "local": ("Cost", walk.cost_unit),
            "accumulated": ("Accumulated cost", facts["units"]["raw"]),
            "expected": ("Probability", ""),
        }[raster.table]
        scale = {
            "title": f"{title} ({unit})" if unit else title,
            "colors": list(RAMP),
            "ticks": [quantity(value, digits=2) for value in (low, high)],
        }
        self.card.param.update(
            heading="Expected alignment" if is_expected else "Cost matrix",
            caption="Masked steps are blank" if any(facts["mask"]["masked_steps"]) else "",
            legend=legend[:_MOST_LEGEND_ENTRIES],
            scale=scale,
        )

    def _draw_margins(self, along: Coordinate) -> None:
        for source, values in zip(self._margins, (along.a, along.b), strict=True):
            source.update(data={"value": compact(values)}, tags=[along.name])
