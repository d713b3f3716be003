"""The free-space diagram at one ε."""

import numpy as np
from bokeh.models import Line

from warplens.analysis.free_space import FreeSpace, FreeSpaceRaster
from warplens.analysis.summary import quantity
from warplens.analysis.walk import Walk
from warplens.app.components import Form
from warplens.app.plots.chart import as_points, corners, new_source
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.plane import LEVELS, Pixels, Plane
from warplens.app.plots.style import GREY, HALO, INK, REACHABLE, SLATE, bottleneck_marker
from warplens.measures import TrajectoryComparison


class FreeSpaceDiagram(Figure[TrajectoryComparison, FreeSpace, FreeSpaceRaster]):
    def __init__(self, plane: Plane, slider: Form) -> None:
        chart = plane.new_chart()
        self._pixels = Pixels(chart, _fading_in(GREY, 0.42), _fading_in(REACHABLE, 1))
        self._track = chart.for_overlay("track", "x", "y")
        self._dotted, self._path = new_source("x", "y"), new_source("x", "y")
        dotted = Line(line_color=SLATE, line_width=1.25, line_dash=[2, 3])
        self._alignment = chart.draw(self._dotted, dotted)
        for color, width in ((HALO, 3.6), (INK, 1.6)):
            chart.draw(self._path, Line(line_color=color, line_width=width, line_join="bevel"))
        self._bottleneck = chart.mark(bottleneck_marker())
        super().__init__(
            chart, heading="Free space", slider=slider, cursor="cross", reports_view=True
        )
        self._show_pixels = skipping_repeats(self._draw_pixels)
        self._show_alignment = skipping_repeats(self._draw_alignment)
        self._show_path = skipping_repeats(self._draw_path)

    def _draw(
        self, result: TrajectoryComparison, space: FreeSpace, raster: FreeSpaceRaster
    ) -> None:
        has_path = space.has_path(raster.epsilon)
        self._show_pixels(raster)
        self._show_alignment(result)
        self._show_path(space, has_path)

        legend = [["reachable", "Reachable"], ["free", "Within ε"]]
        legend += [["path", "Fréchet path"], ["bottleneck", "Bottleneck"]]
        differs = result.diagnostics["measure"] != space.frechet.diagnostics["measure"]
        walk = Walk.of(result)
        self._alignment.visible = is_dotted = differs and walk.is_path
        distance = quantity(space.distance, walk.cost_unit, digits=4)
        self.card.param.update(
            heading=f"{'Continuous' if space.is_continuous else 'Discrete'} free space",
            caption="A path gets through" if has_path else f"No path below ε = {distance}",
            legend=legend + [["dotted", "Alignment"]] * is_dotted,
        )

    def _draw_pixels(self, raster: FreeSpaceRaster) -> None:
        self._pixels.show(raster.viewport, raster.free, raster.reachable)

    def _draw_alignment(self, result: TrajectoryComparison) -> None:
        positions = Walk.of(result).positions
        self._track.data, self._dotted.data = as_points(positions), as_points(corners(positions))

    def _draw_path(self, space: FreeSpace, has_path: bool) -> None:
        walk = Walk.of(space.frechet)
        self._path.data = as_points(corners(walk.positions[: None if has_path else 0]))
        self._bottleneck.data = as_points(walk.positions[walk.worst_rows])


def _fading_in(color: str, opacity: float) -> list[str]:
    """A pixel's level is how much of it is free, which smooths the boundaries."""
    return [f"{color}{round(alpha):02x}" for alpha in np.linspace(0, 255 * opacity, LEVELS)]
