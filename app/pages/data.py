"""The Data page: was my file read correctly, and is it fit to compare?"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from warplens.analysis.health import Finding, check_health
from warplens.analysis.preview import Preview, preview
from warplens.app.components import Form, Grid, Sheet, Verdict
from warplens.app.fields import Field, Switch
from warplens.app.jobs import Job
from warplens.app.pages.axis_menus import axis_keys, axis_menus
from warplens.app.pages.data_downloads import Downloads
from warplens.app.pages.data_forms import health_fields, reading_fields, space_fields
from warplens.app.pages.data_subject import Subject
from warplens.app.pages.data_tables import TABLES, table_fields
from warplens.app.pages.data_words import Summary, summarize
from warplens.app.plots.collection import CollectionPlot
from warplens.app.state import State
from warplens.app.ways_out import WaysOut

_VIEW_FIELDS = ("side", "table", "preview_x", "preview_y")


class DataPage:
    def __init__(self, state: State) -> None:
        self._state = state
        # A value that does not apply gives way to the default where it is used.
        self._view = {name: state.query[name] for name in _VIEW_FIELDS if name in state.query}
        self._summarizing: Job[Summary] = state.new_job()
        self._checking: Job[list[Finding]] = state.new_job()
        self._previewing: Job[Preview] = state.new_job()
        self._subject: Subject | None = None
        self._summary: Summary | None = None
        self._findings: list[Finding] | None = None
        self._preview: Preview | None = None

        self._sides = Sheet(arrangement="inline", sizing_mode=None)
        self._verdict = Verdict(waiting="Reading…", controls=self._sides)
        self._ways_out, self._downloads = WaysOut(state, self._verdict), Downloads(state)
        self._axes = Form(arrangement="inline")
        self._plot = CollectionPlot(self._axes)
        self._table, self._reading, self._health, self._space, self._saving = (
            Sheet() for _ in range(5)
        )
        above = Grid(arrangement="preview", items=[self._plot.card, self._table])
        columns = [self._reading], [self._health, self._space, self._saving]
        stacks = [Grid(items=column) for column in columns]
        below = Grid(arrangement="sheets", items=stacks)
        self.layout = Grid(arrangement="page", items=[self._verdict, above, below])

    def to_query(self) -> Mapping[str, Any]:
        return self._view

    def compute(self) -> None:
        self._ways_out.compute()
        self._downloads.compute()
        selection = self._state.selection
        subject = Subject.of(selection, self._view.get("side")) if selection else None
        self._subject = subject
        self._summary = self._findings = self._preview = None
        if subject:
            runs, chosen = subject.reading.runs, tuple(subject.chosen.values())
            self._summary = self._summarizing(summarize, runs)
            self._preview = self._previewing(preview, runs, chosen, self._axis_keys(subject))
            self._findings = self._checking(check_health, runs)

    def draw(self) -> None:
        state, subject, summary = self._state, self._subject, self._summary
        conflict = subject and subject.selection.opened.conflict
        fault = self._summarizing.error or self._previewing.error
        self._verdict.param.update(
            sentence=summary.sentence(self._findings) if summary else "",
            figures=summary.figures(self._findings) if summary else [],
            problem=conflict or fault or "",
        )
        self._ways_out.draw()
        self._plot.show(self._preview, subject and "".join(subject.chosen), failed=bool(fault))
        if subject is None:
            return
        self._sides.present(self._side_switch(subject))
        self._axes.present(
            axis_menus(subject.first, self._axis_keys(subject), self._look, "preview_")
        )
        table = self._view["table"] if self._view.get("table") in TABLES else next(iter(TABLES))
        self._table.present(table_fields(state, subject, table, partial(self._look, "table")))
        self._reading.present(reading_fields(state, subject))
        self._health.present(health_fields(state, subject, self._findings, self._checking.error))
        self._space.present(space_fields(state, subject))
        self._saving.present(self._downloads.fields(subject.reading))

    def _look(self, name: str, value: str) -> None:
        self._view[name] = value
        self._state.refresh()

    def _side_switch(self, subject: Subject) -> Iterator[Field]:
        if len(subject.selection.readings) > 1:
            yield Switch(
                name="side",
                help="Which file",
                options={"a": "A’s file", "b": "B’s file"},
                value=subject.side,
                change=partial(self._look, "side"),
            )

    def _axis_keys(self, subject: Subject) -> tuple[str, str]:
        return axis_keys(subject.first, self._view.get("preview_x"), self._view.get("preview_y"))
