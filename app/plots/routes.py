"""Both trajectories in two coordinates, linked along the alignment."""

from typing import Any

import numpy as np
from bokeh.models import DataRange1d, MultiLine, Scatter, Segment

from warplens.analysis.projection import Coordinate
from warplens.app.components import Form
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.style import (
    GREY,
    WORST,
    A,
    B,
    blank_plot,
    bottleneck_marker,
    compact,
    draw,
    name_axis,
    new_source,
)
from warplens.arrays import Floats
from warplens.measures import TrajectoryComparison

_MOST_LINKS = 120
_MOST_DOTTED_STEPS = 150
_ENDS = ("x", "y", "x1", "y1")

Axes = tuple[Coordinate, Coordinate]


class Routes(Figure[TrajectoryComparison, TrajectoryComparison, Axes]):
    """Drawn from the chosen measure's result, the Fréchet distance's, and the two coordinates."""

    def __init__(self, controls: Form) -> None:
        plot = blank_plot(x_range=DataRange1d(), y_range=DataRange1d())
        self._track, self._links = new_source(*_ENDS, name="track"), new_source(*_ENDS)
        self._curves = new_source("xs", "ys", "color")
        self._dots = new_source("x", "y", "color", "size")
        self._leash, self._leash_ends = new_source(*_ENDS), new_source("x", "y")

        ends = {"x0": "x", "y0": "y", "x1": "x1", "y1": "y1"}
        draw(plot, self._links, Segment(**ends, line_color=GREY, line_alpha=0.5))
        self._lines = MultiLine(xs="xs", ys="ys", line_color="color", line_join="round")
        draw(plot, self._curves, self._lines)
        draw(plot, self._dots, Scatter(size="size", fill_color="color", line_color=None))
        draw(plot, self._leash, Segment(**ends, line_color=WORST, line_width=2))
        draw(plot, self._leash_ends, bottleneck_marker())
        plot.tags = [self._track]
        legend = [["a", "A"], ["b", "B"], ["start", "Start"], ["link", "Aligned pairs"]]
        super().__init__(
            plot,
            heading="Both trajectories",
            legend=[*legend, ["bottleneck", "Fréchet bottleneck"]],
            controls=controls,
            cursor="leash",
        )
        self._show_curves = skipping_repeats(self._draw_curves)

    def _draw(
        self, result: TrajectoryComparison, frechet: TrajectoryComparison, axes: Axes
    ) -> None:
        assert result.positions is not None and frechet.positions is not None
        self._show_curves(*axes)
        self._track.data = track = _leashes(axes, result.positions)
        every = -(-len(result.positions) // _MOST_LINKS)
        self._links.data = {name: values[::every].copy() for name, values in track.items()}
        self._leash.data = leash = _leashes(axes, frechet.positions[[frechet.bottleneck_index]])
        self._leash_ends.data = {xy: np.append(leash[xy], leash[f"{xy}1"]) for xy in "xy"}

    def _draw_curves(self, x: Coordinate, y: Coordinate) -> None:
        is_short = max(len(x.a), len(x.b)) <= _MOST_DOTTED_STEPS
        self._lines.line_width = 2 if is_short else 1
        self._curves.data = {
            "xs": [compact(x.a), compact(x.b)],
            "ys": [compact(y.a), compact(y.b)],
            "color": [A, B],
        }
        dots: dict[str, list[Any]] = {"x": [], "y": [], "color": [], "size": []}
        for xs, ys, color in ((x.a, y.a, A), (x.b, y.b, B)):
            steps = np.flatnonzero(~np.isnan(xs))[: None if is_short else 1]
            dots["x"] += xs[steps].tolist()
            dots["y"] += ys[steps].tolist()
            dots["color"] += [color] * len(steps)
            dots["size"] += [12] + [4] * (len(steps) - 1)
        self._dots.data = dots

        for (axis,), coordinate in ((self.plot.below, x), (self.plot.left, y)):
            share = "" if coordinate.variance is None else f"{coordinate.variance:.0%} of variance"
            name_axis(axis, coordinate.name, coordinate.unit, share)
        self.plot.match_aspect = x.kind == y.kind != "time"
        self.card.resets += 1


def _leashes(axes: Axes, positions: Floats) -> dict[str, Any]:
    (x, x1), (y, y1) = (compact(axis.at(positions)).T.copy() for axis in axes)
    return {"x": x, "y": y, "x1": x1, "y1": y1}
