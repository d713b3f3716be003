"""What a measure did, drawn on the plane of A's steps against B's."""

from typing import Any

import numpy as np
from bokeh.models import MultiLine, Quad, Scatter

from warplens.analysis.walk import Move, Walk
from warplens.app.plots.chart import Chart, as_points, corners, new_source, refill
from warplens.app.plots.moves import COLORS, edit_legend, mass_shares, worst_legend
from warplens.app.plots.style import HALO, INK, PAPER, worst_marker
from warplens.arrays import Floats

# How far each edit advances in A and in B.
_STRIDES = {
    Move.PAIR: (1, 1),
    Move.SUBSTITUTION: (1, 1),
    Move.SKIP_A: (1, 0),
    Move.SKIP_B: (0, 1),
}
_DOTS_ACROSS = 600  # Pixels that the diameters of one dot for each step add up to.

Stroke = tuple[Floats, str, float]


class Pairing:
    """A path as a line, edits as a staircase in colours, and pairs in any order as dots."""

    def __init__(self, chart: Chart) -> None:
        self._track = chart.for_overlay("track", "x", "y")
        self._ends = new_source("left", "right", "bottom", "top")
        self._strokes = new_source("xs", "ys", "color", "width")
        self._dots = new_source("x", "y", "size")
        veil = Quad(left="left", right="right", bottom="bottom", top="top", line_color=None)
        veil.update(fill_color=PAPER, fill_alpha=0.6, hatch_pattern="/", hatch_alpha=0.13)
        lines = MultiLine(xs="xs", ys="ys", line_color="color", line_width="width")
        lines.update(line_join="bevel", line_cap="round")
        chart.draw(self._ends, veil)
        chart.draw(self._strokes, lines)
        dots = Scatter(size="size", fill_color=INK, line_color=PAPER, line_width=0.6)
        chart.draw(self._dots, dots)
        self._worst = chart.mark(worst_marker())

    def show(self, walk: Walk, steps_a: int, *, is_faint: bool) -> None:
        """A faint path leaves the pixels beneath it to be seen."""
        self._track.data = as_points(walk.positions)
        self._worst.data = as_points(walk.positions[walk.worst_rows])
        strokes = [(walk.positions[walk.pairs], f"{INK}99", 0.8)] if is_faint else _strokes(walk)
        points = [as_points(corners(positions)) for positions, _, _ in strokes]
        self._strokes.data = {
            **{f"{xy}s": [each[xy] for each in points] for xy in "xy"},
            "color": [color for _, color, _ in strokes],
            "width": [width for _, _, width in strokes],
        }
        refill(self._dots, _dots(walk))
        refill(self._ends, _unmatched(walk, steps_a))


def pairing_legend(walk: Walk, *, is_faint: bool) -> list[list[str]]:
    if is_faint:
        own = [["faint", "Likeliest path"]]
    elif walk.is_path:
        own = [["path", "Alignment"]]
    elif walk.is_edited:
        own = [["path", "Match"]] * bool(walk.count(Move.PAIR)) + edit_legend(walk)
    else:
        own = [["dot", "Nearest states" if walk.weights is None else "Plan, area by mass"]]
    return own + worst_legend(walk) + [["unmatched", "Unmatched"]] * bool(walk.unmatched)


def _strokes(walk: Walk) -> list[Stroke]:
    if walk.is_path:
        lines = [(walk.positions[walk.pairs], INK, 1.6)]
    elif walk.is_edited:
        # Edits are bold, so that even a single one shows.
        widths = {move: 1.6 if move == Move.PAIR else 4.5 for move in _STRIDES}
        lines = [(_edits(walk, move), COLORS[move], width) for move, width in widths.items()]
    else:
        lines = []
    return [(points, HALO, width + 2) for points, _, width in lines] + lines


def _edits(walk: Walk, move: Move) -> Floats:
    """A stroke across the cell, or along the edge, of each such move; NaN lifts the pen."""
    centres, half = walk.positions[walk.moves == move], np.array(_STRIDES[move]) / 2
    points = np.stack([centres - half, centres + half, np.full_like(centres, np.nan)], axis=1)
    is_drawn = np.ones(points.shape[:2], bool)
    is_continued = (points[:-1, 1] == points[1:, 0]).all(axis=1)
    is_drawn[:-1, 1:] = ~is_continued[:, np.newaxis]
    is_drawn[1:, 0] = ~is_continued
    return np.asarray(points[is_drawn])


def _dots(walk: Walk) -> dict[str, Any]:
    rows = slice(0 if walk.is_monotone else None)
    largest = np.clip(_DOTS_ACROSS / (walk.positions.max() + 1), 3.5, 10)
    sizes = largest * np.sqrt(mass_shares(walk)[rows])
    return as_points(walk.positions[rows]) | {"size": sizes.astype(np.float32)}


def _unmatched(walk: Walk, steps_a: int) -> dict[str, Any]:
    return {
        "left": [-0.5] * len(walk.unmatched),
        "right": [steps_a - 0.5] * len(walk.unmatched),
        "bottom": [first - 0.5 for first, _ in walk.unmatched],
        "top": [last + 0.5 for _, last in walk.unmatched],
    }
