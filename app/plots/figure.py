"""What every plot has in common: it is built once, and then only its sources change."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVarTuple

import panel as pn

from warplens.app.components import Card
from warplens.app.plots.chart import Chart

Parts = TypeVarTuple("Parts")


def skipping_repeats(draw: Callable[..., None]) -> Callable[..., None]:
    """`draw`, except when it is given what it has just drawn."""
    return lru_cache(maxsize=1)(draw)


class Figure(Generic[*Parts]):
    """A plot on a card, drawn from finished results."""

    def __init__(self, chart: Chart, **card: Any) -> None:
        self.chart = chart
        self.card = Card(plot=pn.pane.Bokeh(chart.plot, margin=0), **card)
        self._draw_changes = skipping_repeats(self._draw)

    def show(self, *parts: Any, failed: bool = False) -> None:
        """Draw these parts; while any is None, veil what was drawn before."""
        if any(part is None for part in parts):
            self.card.status = "failed" if failed else "pending"
        else:
            self._draw_changes(*parts)
            self.card.status = "ready"

    def _draw(self, *parts: *Parts) -> None:
        raise NotImplementedError
