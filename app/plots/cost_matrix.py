"""The cost matrix, with the warping path, the window, and each trajectory along its axis."""

import numpy as np

from warplens.analysis.cost_raster import CostRaster
from warplens.analysis.projection import Coordinate
from warplens.analysis.summary import quantity
from warplens.analysis.walk import Walk, cost_unit
from warplens.app.components import Form
from warplens.app.plots.chart import as_points, compact
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.plane import LEVELS, MARGIN, Pixels, Plane, draw_path
from warplens.app.plots.style import worst_marker
from warplens.measures import TrajectoryComparison

# Lightness falls steadily, so the order survives any colour blindness; cheap cells are pale.
_STOPS = ("#eff8e2", "#bfe6c4", "#6cc9b3", "#2ba3ab", "#2677a0", "#314a87", "#2b2350")
_VEILED = "59"  # The opacity of cells outside the window.


class CostMatrix(Figure[TrajectoryComparison, CostRaster, Coordinate]):
    def __init__(self, plane: Plane, controls: Form) -> None:
        chart, colors = plane.new_chart(min_border_right=MARGIN + 10, grid_level=None), _ramp()
        self._pixels = Pixels(chart, [color + _VEILED for color in colors], colors)
        self._path = chart.for_overlay("track", "x", "y")
        self._margins = [chart.for_overlay(side, "value") for side in ("above", "right")]
        draw_path(chart, self._path)
        self._worst = chart.mark(worst_marker())
        super().__init__(
            chart, heading="Cost matrix", controls=controls, cursor="cross", reports_view=True
        )
        self._show_path = skipping_repeats(self._draw_path)
        self._show_margins = skipping_repeats(self._draw_margins)

    def _draw(self, result: TrajectoryComparison, raster: CostRaster, along: Coordinate) -> None:
        low, high = raster.limits
        shares = (raster.costs - low) / (high - low or 1)
        self._pixels.show(raster.viewport, shares, raster.admissible)
        self._show_path(result)
        self._show_margins(along)

        legend = [["path", "Alignment"], ["worst", "Worst pair"]]
        if result.diagnostics["window"] and not raster.accumulated:
            legend.append(["veil", "Outside window"])
        title, unit = "Accumulated cost" if raster.accumulated else "Cost", cost_unit(result)
        scale = {
            "title": f"{title} ({unit})" if unit else title,
            "colors": list(_STOPS),
            "ticks": [quantity(value, digits=2) for value in (low, high)],
        }
        is_masked = any(result.diagnostics["mask"]["masked_steps"])
        caption = "Masked steps are blank" if is_masked else ""
        self.card.param.update(legend=legend, scale=scale, caption=caption)

    def _draw_path(self, result: TrajectoryComparison) -> None:
        walk = Walk.of(result)
        self._path.data = as_points(walk.positions)
        self._worst.data = as_points(walk.positions[walk.worst])

    def _draw_margins(self, along: Coordinate) -> None:
        for source, values in zip(self._margins, (along.a, along.b), strict=True):
            source.update(data={"value": compact(values)}, tags=[along.name])


def _ramp() -> list[str]:
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in _STOPS])
    at = np.linspace(0, len(stops) - 1, LEVELS)
    channels = [np.interp(at, np.arange(len(stops)), channel) for channel in stops.T]
    return ["#" + color.tobytes().hex() for color in np.rint(channels).T.astype(np.uint8)]
