"""Both trajectories in two coordinates, linked along the alignment."""

import math
from typing import Any

import numpy as np
from bokeh.models import MultiLine, Scatter, Segment

from warplens.analysis.projection import Coordinate
from warplens.analysis.walk import Walk
from warplens.app.components import Form
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.style import GREY, WORST, A, B, bottleneck_marker
from warplens.arrays import Floats
from warplens.measures import TrajectoryComparison

_MOST_LINKS = 120
_MOST_DOTTED_STEPS = 150
_MOST_THICK_STEPS = 1500  # Hairlines paint many times faster.
_ENDS = ("x", "y", "x1", "y1")

Axes = tuple[Coordinate, Coordinate]


class Routes(Figure[TrajectoryComparison, TrajectoryComparison, Axes]):
    """Drawn from the chosen measure's result, the Fréchet distance's, and the two coordinates."""

    def __init__(self, controls: Form) -> None:
        chart = Chart(Axis(), Axis(), x_range=fitting_range(), y_range=fitting_range())
        self._track = chart.for_overlay("track", *_ENDS)
        self._links, self._leash = new_source(*_ENDS), new_source(*_ENDS)
        self._curves = new_source("xs", "ys", "color", "width")
        self._dots = new_source("x", "y", "color", "size")
        lines = MultiLine(xs="xs", ys="ys", line_color="color", line_width="width")
        lines.line_join = "round"
        chart.draw(self._links, _segment(GREY, width=1, alpha=0.45))
        chart.draw(self._curves, lines)
        chart.draw(self._dots, Scatter(size="size", fill_color="color", line_color=None))
        chart.draw(self._leash, _segment(WORST, width=2, alpha=1))
        self._leash_ends = chart.mark(bottleneck_marker())
        legend = [["a", "A"], ["b", "B"], ["start", "Start"], ["link", "Aligned pairs"]]
        legend += [["bottleneck", "Fréchet bottleneck"]]
        super().__init__(
            chart, heading="Both trajectories", legend=legend, controls=controls, cursor="leash"
        )
        self._show_curves = skipping_repeats(self._draw_curves)

    def _draw(
        self, result: TrajectoryComparison, frechet: TrajectoryComparison, axes: Axes
    ) -> None:
        walk, shortest = Walk.of(result), Walk.of(frechet)
        self._show_curves(*axes)
        self._track.data = _leashes(axes, walk.positions)
        every = math.ceil(len(walk.positions) / _MOST_LINKS)
        self._links.data = _leashes(axes, walk.positions[::every])
        self._leash.data = leash = _leashes(axes, shortest.positions[[shortest.worst]])
        self._leash_ends.data = {xy: np.append(leash[xy], leash[f"{xy}1"]) for xy in "xy"}

    def _draw_curves(self, x: Coordinate, y: Coordinate) -> None:
        longest = max(len(x.a), len(x.b))
        self._curves.data = {
            "xs": [compact(x.a), compact(x.b)],
            "ys": [compact(y.a), compact(y.b)],
            "color": [A, B],
            "width": [2 if longest <= _MOST_THICK_STEPS else 1] * 2,
        }
        dots: dict[str, Any] = {"x": [], "y": [], "color": [], "size": []}
        # A's start is the larger, so that both show where they coincide.
        for xs, ys, color, start_size in ((x.a, y.a, A, 14), (x.b, y.b, B, 10)):
            steps = np.flatnonzero(~np.isnan(xs))[: None if longest <= _MOST_DOTTED_STEPS else 1]
            dots["x"] += xs[steps].tolist()
            dots["y"] += ys[steps].tolist()
            dots["color"] += [color] * len(steps)
            dots["size"] += [start_size] + [4] * (len(steps) - 1)
        self._dots.data = dots

        for axis, coordinate in ((self.chart.x, x), (self.chart.y, y)):
            share = "" if coordinate.variance is None else f"{coordinate.variance:.0%} of variance"
            axis.name(coordinate.name, coordinate.unit, share)
        self.chart.plot.match_aspect = x.kind == y.kind != "time"
        self.card.resets += 1


def _segment(color: str, width: float, alpha: float) -> Segment:
    return Segment(x0="x", y0="y", line_color=color, line_width=width, line_alpha=alpha)


def _leashes(axes: Axes, positions: Floats) -> dict[str, Any]:
    (x, x1), (y, y1) = (compact(axis.at(positions)).T.copy() for axis in axes)
    return {"x": x, "y": y, "x1": x1, "y1": y1}
