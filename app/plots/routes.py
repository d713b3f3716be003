"""Both trajectories in two coordinates, linked along the alignment."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import MultiLine, Scatter, Segment

from warplens.analysis.projection import Coordinate
from warplens.analysis.walk import Move, Walk
from warplens.app.components import Form
from warplens.app.plots.chart import Axis, Chart, compact, fitting_range, new_source, refill
from warplens.app.plots.figure import Figure, skipping_repeats
from warplens.app.plots.moves import COLORS, mass_shares, worst_name
from warplens.app.plots.style import GREY, WORST, A, B, bottleneck_marker
from warplens.arrays import Floats, Ints
from warplens.measures import TrajectoryComparison

_MOST_LINKS = 120
_MOST_DOTTED_STEPS = 150
_MOST_THICK_STEPS = 1500  # Hairlines paint many times faster.
_MOST_RINGS = 400
_FADED_B = f"{B}55"
_ENDS = ("x", "y", "x1", "y1")

Axes = tuple[Coordinate, Coordinate]


class Routes(Figure[TrajectoryComparison, TrajectoryComparison, Axes]):
    """Drawn from the chosen measure's result, the Fréchet distance's, and the two coordinates."""

    def __init__(self, controls: Form) -> None:
        chart = Chart(Axis(), Axis(), x_range=fitting_range(), y_range=fitting_range())
        self._track = chart.for_overlay("track", *_ENDS, "paired")
        self._links, self._leash = new_source(*_ENDS, "color", "alpha"), new_source(*_ENDS)
        self._skipped = new_source("x", "y", "color")
        self._curves = new_source("xs", "ys", "color", "width")
        self._dots = new_source("x", "y", "color", "size")
        lines = MultiLine(xs="xs", ys="ys", line_color="color", line_width="width")
        lines.line_join = "round"
        chart.draw(self._links, _segment("color", width=1, alpha="alpha"))
        chart.draw(self._curves, lines)
        chart.draw(self._dots, Scatter(size="size", fill_color="color", line_color=None))
        chart.draw(self._skipped, Scatter(size=7, fill_color=None, line_color="color"))
        chart.draw(self._leash, _segment(WORST, width=2, alpha=1))
        self._leash_ends = chart.mark(bottleneck_marker())
        super().__init__(chart, heading="Both trajectories", controls=controls, cursor="leash")
        self._show_curves = skipping_repeats(self._draw_curves)

    def _draw(
        self, result: TrajectoryComparison, frechet: TrajectoryComparison, axes: Axes
    ) -> None:
        walk = Walk.of(result)
        self._show_curves(*axes, tuple(walk.unmatched))
        is_paired = (walk.moves <= Move.SUBSTITUTION).astype(np.uint8)
        self._track.data = _leashes(axes, walk.positions) | {"paired": is_paired}
        self._links.data = _links(axes, walk)
        refill(self._skipped, _rings(axes, walk))

        # A measure that is a maximum has a longest leash of its own.
        tightest = walk if walk.is_maximum else Walk.of(frechet)
        self._leash.data = leash = _leashes(axes, tightest.positions[tightest.worst_rows])
        self._leash_ends.data = {xy: np.append(leash[xy], leash[f"{xy}1"]) for xy in "xy"}
        self.card.legend = _legend(walk, tightest)

    def _draw_curves(
        self, x: Coordinate, y: Coordinate, unmatched: Sequence[tuple[int, int]]
    ) -> None:
        longest = max(len(x.a), len(x.b))
        is_matched = np.ones(len(x.b), bool)
        for first, last in unmatched:
            is_matched[first : last + 1] = False
        whole_b = [(x.b, y.b, _FADED_B)] if unmatched else []
        curves = [*whole_b, (x.a, y.a, A), (np.where(is_matched, x.b, np.nan), y.b, B)]
        self._curves.data = {
            "xs": [compact(xs) for xs, _, _ in curves],
            "ys": [compact(ys) for _, ys, _ in curves],
            "color": [color for _, _, color in curves],
            "width": [2 if longest <= _MOST_THICK_STEPS else 1] * len(curves),
        }
        dots: dict[str, Any] = {"x": [], "y": [], "color": [], "size": []}
        # A's start is the larger, so that both show where they coincide.
        for xs, ys, color, start_size in ((x.a, y.a, A, 14), (x.b, y.b, B, 10)):
            steps = np.flatnonzero(~np.isnan(xs))[: None if longest <= _MOST_DOTTED_STEPS else 1]
            if color == B:
                steps = steps[is_matched[steps] | (steps == steps[0])]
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


def _legend(walk: Walk, tightest: Walk) -> list[list[str]]:
    unordered = "Nearest states" if walk.weights is None else "Moves of mass"
    entries = {
        ("link", "Aligned pairs" if walk.is_monotone else unordered): walk.count(Move.PAIR),
        ("substituted", "Substituted"): walk.count(Move.SUBSTITUTION),
        ("skipped", "Skipped"): walk.count(Move.SKIP_A) + walk.count(Move.SKIP_B),
        ("faded", "Unmatched"): walk.count(Move.UNMATCHED),
    }
    leash = "Fréchet bottleneck" if tightest.is_monotone else worst_name(tightest)
    shown = [list(entry) for entry, count in entries.items() if count]
    return [["a", "A"], ["b", "B"], ["start", "Start"], *shown, ["bottleneck", leash]]


def _links(axes: Axes, walk: Walk) -> dict[str, Any]:
    rows = _thinned(walk.pairs, _MOST_LINKS)
    colors = np.where(walk.moves[rows] == Move.PAIR, GREY, COLORS[Move.SUBSTITUTION])
    alphas = (0.45 * mass_shares(walk)[rows]).astype(np.float32)
    return _leashes(axes, walk.positions[rows]) | {"color": colors.tolist(), "alpha": alphas}


def _rings(axes: Axes, walk: Walk) -> dict[str, Any]:
    """Around the states that an edit skipped."""
    rows = _thinned(np.flatnonzero(np.isin(walk.moves, (Move.SKIP_A, Move.SKIP_B))), _MOST_RINGS)
    ends, in_a = _leashes(axes, walk.positions[rows]), walk.moves[rows] == Move.SKIP_A
    points = {xy: np.where(in_a, ends[xy], ends[f"{xy}1"]) for xy in "xy"}
    return points | {"color": np.where(in_a, A, B).tolist()}


def _thinned(rows: Ints, most: int) -> Ints:
    return rows[:: math.ceil(len(rows) / most) or 1]


def _segment(color: str, width: float, alpha: float | str) -> Segment:
    return Segment(x0="x", y0="y", line_color=color, line_width=width, line_alpha=alpha)


def _leashes(axes: Axes, positions: Floats) -> dict[str, Any]:
    (x, x1), (y, y1) = (compact(axis.at(positions)).T.copy() for axis in axes)
    return {"x": x, "y": y, "x1": x1, "y1": y1}
