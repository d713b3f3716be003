"""The free-space diagram at one ε."""

import numpy as np
from bokeh.models import Line

from warplens.analysis.free_space import FreeSpace, FreeSpaceRaster
from warplens.analysis.summary import cost_unit, quantity
from warplens.app.components import Form
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.plane import LEVELS, Pixels, Plane, as_columns, draw_path
from warplens.app.plots.style import GREY, INK, bottleneck_marker, draw, new_source
from warplens.measures import TrajectoryComparison

_FREE, _REACHABLE = (GREY, 0.42), ("#35b8a9", 1.0)


class FreeSpaceDiagram(Figure[TrajectoryComparison, FreeSpace, FreeSpaceRaster]):
    def __init__(self, plane: Plane, slider: Form) -> None:
        plot = plane.new_plot()
        for grid in plot.center:
            grid.level = "glyph"  # Over the image: zoomed in, these are the cells' sides.
        self._pixels = Pixels(plot, _fading_in(*_FREE), _fading_in(*_REACHABLE))
        self._track = new_source("x", "y", name="track")
        self._path, self._bottleneck = new_source("x", "y"), new_source("x", "y")
        dotted = Line(line_color=INK, line_alpha=0.55, line_width=1.2, line_dash=[2, 3])
        self._alignment = draw(plot, self._track, dotted)
        draw_path(plot, self._path)
        draw(plot, self._bottleneck, bottleneck_marker())
        plot.tags = [self._track]
        super().__init__(
            plot, heading="Free space", slider=slider, cursor="cross", reports_view=True
        )
        self._show_alignment = skipping_repeats(self._draw_alignment)
        self._show_path = skipping_repeats(self._draw_path)

    def _draw(
        self, result: TrajectoryComparison, space: FreeSpace, raster: FreeSpaceRaster
    ) -> None:
        has_path = space.has_path(raster.epsilon)
        self._pixels.show(raster.viewport, raster.free, raster.reachable)
        self._show_alignment(result)
        self._show_path(space, has_path)

        is_own = result.diagnostics["measure"] == space.frechet.diagnostics["measure"]
        self._alignment.visible = not is_own
        distance = quantity(space.distance, cost_unit(result))
        self.card.param.update(
            heading=f"{'Continuous' if space.is_continuous else 'Discrete'} free space",
            caption="A path crosses" if has_path else f"No path below ε = {distance}",
            legend=[
                ["reachable", "Reachable"],
                ["free", "Within ε"],
                ["path", "Fréchet path"],
                ["bottleneck", "Bottleneck"],
                *([] if is_own else [["dotted", "Alignment"]]),
            ],
        )

    def _draw_alignment(self, result: TrajectoryComparison) -> None:
        assert result.positions is not None
        self._track.data = as_columns(result.positions)

    def _draw_path(self, space: FreeSpace, has_path: bool) -> None:
        positions = space.frechet.positions
        assert positions is not None
        self._path.data = as_columns(positions if has_path else positions[:0])
        self._bottleneck.data = as_columns(positions[[space.frechet.bottleneck_index]])


def _fading_in(color: str, opacity: float) -> list[str]:
    """A pixel's level is how much of it is free, which smooths the boundaries."""
    return [f"{color}{round(alpha):02x}" for alpha in np.linspace(0, 255 * opacity, LEVELS)]
