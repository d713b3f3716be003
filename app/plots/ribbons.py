"""Branches as ribbons as wide as their probability: over time, and from A's to B's."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from bokeh.models import HoverTool, Range1d, TapTool, Text
from bokeh.models.glyphs import Patches

from warplens.analysis.ensembles.branches import Branches
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.ensembles.words import moment, percent
from warplens.analysis.summary import quantity
from warplens.app.plots.chart import Axis, Chart, fitting_range, new_source
from warplens.app.plots.figure import Figure
from warplens.app.plots.rows import as_columns
from warplens.app.plots.style import A, branch_color
from warplens.arrays import Floats

OpenPair = Callable[[int, int], None]

_THINNEST, _GAP = 0.025, 0.3  # As probabilities.
_OPENING = 0.12  # The share of the horizon over which a fork opens.
_MOST_LABELS = 10
_EASED = (1 - np.cos(np.linspace(0, np.pi, 24))) / 2


class Ribbons(Figure[EnsembleStudy]):
    """A click on a ribbon opens a particle of A against one of B."""

    def __init__(self, x: Axis, open_pair: OpenPair, **card: Any) -> None:
        self._across, self._open_pair = Range1d(), open_pair
        chart = Chart(
            x,
            Axis(),
            x_range=self._across,
            y_range=fitting_range(range_padding=0.15),
            grid_level=None,
        )
        chart.y.model.update(major_label_text_alpha=0, major_label_text_font_size="4px")
        chart.y.name("Probability")
        self._ribbons = new_source("xs", "ys", "color", "alpha", "words", "a", "b")
        self._labels = new_source("x", "y", "text", "color", "align", "offset")
        patches = Patches(xs="xs", ys="ys", fill_color="color", fill_alpha="alpha", line_color=None)
        ribbons = chart.draw(self._ribbons, patches)
        text = Text(text_color="color", text_align="align", x_offset="offset")
        text.update(text_font_size="12px", text_font_style="bold", text_baseline="middle")
        chart.draw(self._labels, text, level="annotation")
        chart.plot.add_tools(
            HoverTool(renderers=[ribbons], tooltips="@words", point_policy="follow_mouse", limit=1),
            TapTool(renderers=[ribbons], mode="replace"),
        )
        self._ribbons.selected.on_change("indices", self._open_tapped)
        super().__init__(chart, **card)

    def _present(self, ribbons: list[tuple[Any, ...]], labels: list[tuple[Any, ...]]) -> None:
        for source, rows in ((self._ribbons, ribbons), (self._labels, labels)):
            source.data = as_columns(source, rows)
        self.card.resets += 1

    def _frame(self, start: float, end: float) -> None:
        self._across.update(start=start, end=end, reset_start=start, reset_end=end)

    def _open_tapped(self, attribute: str, old: list[int], tapped: list[int]) -> None:
        if tapped and self.card.status == "ready":
            self._ribbons.selected.indices = []
            self._open_pair(*(self._ribbons.data[side][tapped[0]] for side in "ab"))


class BranchTree(Ribbons):
    def __init__(self, open_pair: OpenPair) -> None:
        caption = "Click one for its central particle"
        super().__init__(Axis("Step", counts=True), open_pair, heading="Branches", caption=caption)
        self.chart.plot.min_border_right = 140  # For the labels.

    def _draw(self, study: EnsembleStudy) -> None:
        last = max(float(study.branches.horizon.steps[-1]), 1.0)
        sides = {"A": study.branches_x} if len(study.x) > 1 else {}
        sides["B"] = study.branches
        lanes = [(name, found, k) for name, found in sides.items() for k in _lane_order(found, 0)]
        steps = np.linspace(0, last, 200)
        forks = [found[k].split_step or -last for _, found, k in lanes]
        openings = [
            np.interp(steps, at + np.linspace(0, _OPENING * last, 24), _EASED) for at in forks
        ]
        widths = np.array([max(found[k].probability, _THINNEST) for _, found, k in lanes])
        if above := len(lanes) - len(study.branches):  # B's lanes stay level while A's open.
            openings[above] = above + 1 - np.sum(openings[:above], axis=0)
        depths = np.cumsum(_GAP * np.array(openings) + widths[:, np.newaxis], axis=0)
        ribbons, labels = [], []
        for (name, found, k), width, bottom in zip(lanes, widths, -depths, strict=True):
            own, color = found[k], A if name == "A" else branch_color(k)
            title = f"{name * (len(sides) > 1)}{k + 1} · {percent(own.probability)}"
            words = title + (f", from {moment(found, own.split_step)}" if own.split_step else "")
            if name == "B":
                pair = study.partners[own.medoid], own.medoid
            else:
                pair = own.medoid, study.plan[own.medoid].argmax()
            ribbons.append((*_outline(steps, bottom, width), color, 0.85, words, *map(int, pair)))
            if len(lanes) <= _MOST_LABELS:
                text = title + (f" · step {own.split_step:,}" if own.split_step else "")
                labels.append((last, bottom[-1] + width / 2, text, color, "left", 6))
        self._frame(0, last)
        self._present(ribbons, labels)


class BranchFlows(Ribbons):
    def __init__(self, open_pair: OpenPair) -> None:
        super().__init__(Axis("From A’s branches to B’s"), open_pair, heading="Branch to branch")
        self.chart.x.model.major_label_text_alpha = 0
        self._frame(-0.25, 1.25)

    def _draw(self, study: EnsembleStudy) -> None:
        flows, facts = study.flows, study.comparison.diagnostics
        # The top of each flow: on the left in the order of B's branches, and on the right of A's.
        tops = _tops(flows), _tops(flows.T).T
        ribbons, labels = [], []
        for i, j in np.argwhere(flows > 0):
            width = max(flows[i, j], _THINNEST / 5)
            bottom = tops[0][i, j] + (tops[1][i, j] - tops[0][i, j]) * _EASED - width
            gap = quantity(study.branch_gaps[i, j], facts["units"]["value"])
            words = f"A{i + 1} to B{j + 1}: {percent(flows[i, j])}; central particles {gap} apart"
            outline = _outline(np.linspace(0, 1, len(_EASED)), bottom, width)
            pair = study.branches_x[i].medoid, study.branches[j].medoid
            ribbons.append((*outline, branch_color(j), 0.7, words, *pair))
        for k, own in enumerate(study.branches_x.branches[:_MOST_LABELS]):
            text = f"A{k + 1} · {percent(own.probability)}"
            labels.append((0, tops[0][k, 0] - own.probability / 2, text, A, "right", -6))
        for k, own in enumerate(study.branches.branches[:_MOST_LABELS]):
            text = f"B{k + 1} · {percent(own.probability)}"
            labels.append(
                (1, tops[1][0, k] - own.probability / 2, text, branch_color(k), "left", 6)
            )
        how = "matched particles" if facts["method"] == "matched" else "optimal transport"
        self.card.caption = f"By {how}"
        self._present(ribbons, labels)


def _lane_order(found: Branches, k: int) -> Iterator[int]:
    """A branch, then those that leave it, the latest first, so that no two cross."""
    yield k
    children = [child for child, own in enumerate(found) if own.parent == k]
    for child in sorted(children, key=lambda child: -(found[child].split_step or 0)):
        yield from _lane_order(found, child)


def _tops(flows: Floats) -> Floats:
    above = flows.cumsum().reshape(flows.shape) - flows
    return np.asarray(-above - _GAP / 3 * (np.arange(len(flows)) - len(flows) / 2)[:, np.newaxis])


def _outline(along: Floats, bottom: Floats, width: float) -> tuple[Any, Any]:
    xs, ys = np.append(along, along[::-1]), np.append(bottom, bottom[::-1] + width)
    return xs.astype(np.float32), ys.astype(np.float32)
