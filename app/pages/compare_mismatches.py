"""The mismatch explorer: the segments, and a close look at one stretch. Reports use it too."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from warplens import assets
from warplens.analysis.mismatch.closeup import Closeup, close_up
from warplens.analysis.mismatch.explanation import Explanation
from warplens.analysis.mismatch.recorded import recorded
from warplens.analysis.mismatch.segments import Segment, describe
from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.mismatch.wording import COLUMNS, cells
from warplens.app.components import Grid, Recorded, Segments
from warplens.app.plots.figure import Figure
from warplens.app.plots.lanes import ResidualMap, Traces

Rows = tuple[int, int]
AnyFigure = Figure[*tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Inspection:
    """The chosen stretch, or else the first segment, or else everything."""

    stretch: Segment
    closeup: Closeup
    recorded: list[list[str]]


def inspect(trail: Trail, found: Explanation, chosen: Rows | None) -> Inspection:
    first, last = chosen or (found.segments[0].rows if found.segments else (0, len(trail.at) - 1))
    rows = slice(first, last + 1)
    return Inspection(describe(trail, rows), close_up(trail, rows), recorded(trail, rows))


class Mismatches:
    def __init__(self, **plots: Sequence[AnyFigure]) -> None:
        """`plots` are the others that follow the chosen stretch, by what they show."""
        self._traces, self._map, self._recorded = Traces(), ResidualMap(), Recorded()
        plots["profile"] = [*plots["profile"], self._traces, self._map]
        kinds = {each.chart.plot.id: kind for kind, some in plots.items() for each in some}
        self.segments = Segments(plots=kinds)
        self.layout = Grid(
            arrangement="mismatches",
            items=[self.segments, self._traces.card, self._recorded, self._map.card],
            stylesheets=[assets.text("mismatches.css")],
        )

    def show(
        self,
        found: Explanation | None,
        look: Inspection | None,
        chosen: Rows | None = None,
        failed: bool = False,
    ) -> None:
        waiting = "No result for these settings" if failed else "Computing…"
        content = _content(found, look if chosen else None) if found else {"absence": waiting}
        self.layout.is_hidden = found is not None and found.result.alignment is None
        self.segments.param.update(content=json.dumps(content), chosen=list(chosen or ()))
        for plot in (self._traces, self._map):
            plot.show(found and found.result, look and look.closeup, failed=failed)
        places = cells(look.stretch, found.result)[1:3] if found and look else None
        self._recorded.param.update(
            caption="A {} · B {}".format(*places) if places else "",
            table=json.dumps(look.recorded if look else []),
            absence="No actions, rewards, events or observations are stored" if look else waiting,
        )


def _content(found: Explanation, look: Inspection | None) -> dict[str, Any]:
    listed = list(found.segments)
    if look and all(each.rows != look.stretch.rows for each in listed):
        listed.append(look.stretch)
    return {
        "columns": COLUMNS,
        "segments": [
            {
                "kind": each.kind,
                "rows": each.rows,
                "share": each.share,
                "cells": cells(each, found.result),
                "is_first": each == found.divergence,
            }
            for each in listed
        ],
        "cautions": [{**vars(each), "settings": each.flags} for each in found.cautions],
        "absence": "No stretch stands out. Drag across a plot to look at one.",
    }
