"""The cost matrix, with the warping path, the window, and each trajectory along its axis."""

import numpy as np

from warplens.analysis.cost_raster import CostRaster
from warplens.analysis.projection import Coordinate
from warplens.analysis.summary import cost_unit, quantity
from warplens.app.components import Form
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.plane import LEVELS, MARGIN, Pixels, Plane, as_columns, draw_path
from warplens.app.plots.style import compact, draw, new_source, worst_marker
from warplens.measures import TrajectoryComparison

# Lightness falls steadily, so the order survives any colour blindness; cheap cells are pale.
_STOPS = ("#f4faea", "#bfe6c4", "#6cc9b3", "#2ba3ab", "#2677a0", "#314a87", "#2b2350")
_VEILED = "59"  # The opacity of cells outside the window.


class CostMatrix(Figure[TrajectoryComparison, CostRaster, Coordinate]):
    def __init__(self, plane: Plane, controls: Form) -> None:
        plot = plane.new_plot(min_border_right=MARGIN + 10)
        colors = _ramp()
        self._pixels = Pixels(plot, [color + _VEILED for color in colors], colors)
        self._path, self._worst = new_source("x", "y", name="track"), new_source("x", "y")
        self._margins = new_source("value", name="above"), new_source("value", name="right")
        draw_path(plot, self._path)
        draw(plot, self._worst, worst_marker())
        plot.tags = [self._path, *self._margins]
        super().__init__(
            plot, heading="Cost matrix", controls=controls, cursor="cross", reports_view=True
        )
        self._show_path = skipping_repeats(self._draw_path)
        self._show_margins = skipping_repeats(self._draw_margins)

    def _draw(self, result: TrajectoryComparison, raster: CostRaster, along: Coordinate) -> None:
        low, high = raster.limits
        self._pixels.show(
            raster.viewport, (raster.costs - low) / (high - low or 1), raster.admissible
        )
        self._show_path(result)
        self._show_margins(along)
        unit, window = cost_unit(result), result.diagnostics["window"]
        title = "Accumulated" if raster.accumulated else "Cost"
        self.card.param.update(
            legend=[
                ["path", "Alignment"],
                ["worst", "Worst pair"],
                *([["veil", "Outside window"]] if window and not raster.accumulated else []),
            ],
            scale={
                "title": f"{title} ({unit})" if unit else title,
                "colors": list(_STOPS),
                "ticks": [quantity(value, digits=2) for value in (low, high)],
            },
        )

    def _draw_path(self, result: TrajectoryComparison) -> None:
        assert result.positions is not None
        self._path.data = as_columns(result.positions)
        self._worst.data = as_columns(result.positions[[result.bottleneck_index]])

    def _draw_margins(self, along: Coordinate) -> None:
        for source, values in zip(self._margins, (along.a, along.b), strict=True):
            source.update(data={"value": compact(values)}, tags=[along.name])


def _ramp() -> list[str]:
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in _STOPS])
    at = np.linspace(0, len(stops) - 1, LEVELS)
    channels = [np.interp(at, np.arange(len(stops)), channel) for channel in stops.T]
    return ["#" + color.tobytes().hex() for color in np.rint(channels).T.astype(np.uint8)]
