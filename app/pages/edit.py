"""The Edit page: blend, retime, splice, average or transfer along the alignment."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from warplens import assets
from warplens.app.components import Form, Grid, Sheet, Verdict
from warplens.app.fields import Button, Field, Note
from warplens.app.files import Reading, pooled
from warplens.app.jobs import Job
from warplens.app.long_jobs import STOPPED, LongJob
from warplens.app.pages import edit_drafts as drafts
from warplens.app.pages.axis_menus import axis_keys, axis_menus
from warplens.app.pages.data_downloads import Downloads
from warplens.app.pages.edit_drafts import Draft
from warplens.app.pages.edit_forms import Controls, Groups
from warplens.app.pages.edit_history import History
from warplens.app.pages.edit_sketches import Review, review
from warplens.app.pages.edit_words import figures, sentence, snippets
from warplens.app.plots.sketch import SketchPlot
from warplens.app.selection import Selection
from warplens.app.state import ASIDE, State
from warplens.app.ways_out import WaysOut
from warplens.data import Collection, Trajectory
from warplens.edit.canvas import Canvas
from warplens.edit.matching import Matching
from warplens.edit.plausibility import Transitions, exemplar
from warplens.errors import InputError
from warplens.measures.recipe import admitting

_SEARCHING_DELAY = 0.2  # Longer than a dragged slider pauses.


class EditPage:
    def __init__(self, state: State) -> None:
        self._state, self._history = state, History(state)
        self._controls, self._downloads = Controls(state, self._history), Downloads(state)
        self._aligning: Job[Matching] = state.new_job()
        self._drafting: Job[Draft] = state.new_job()
        self._drafting_many: LongJob[Draft] = LongJob(state)
        self._reviewing: Job[Review] = state.new_job()
        self._preparing: Job[Transitions | str] = state.new_job(ASIDE)
        self._searching: Job[tuple[Trajectory, float] | None] = state.new_job(_SEARCHING_DELAY)
        self._canvas, self._groups = lru_cache(1)(Canvas), lru_cache(1)(drafts.groups)
        self._draft: Draft | None = None
        self._review: Review | None = None
        self._nearest: tuple[Trajectory, float] | None = None
        self._pair_ids: object = None

        style = {"stylesheets": [assets.text("edit.css")]}
        self._undo = Form(arrangement="inline", sizing_mode=None)
        self._verdict = Verdict(waiting="Editing…", controls=self._undo)
        self._ways_out = WaysOut(state, self._verdict)
        self._sheet, self._saving = Sheet(**style), Sheet(**style)
        self._plots = [SketchPlot(self._controls.pick) for _ in range(4)]
        column = Grid(arrangement="tools", items=[self._sheet, self._saving], **style)
        cards = Grid(arrangement="sketches", items=[plot.card for plot in self._plots], **style)
        bench = Grid(arrangement="bench", items=[column, cards, self._drafting_many.bar], **style)
        self.layout = Grid(arrangement="page", items=[self._verdict, bench])

    def to_query(self) -> Mapping[str, Any]:
        return self._history.options.to_query()

    def compute(self) -> None:
        self._ways_out.compute()
        self._downloads.compute()
        self._draft = self._review = self._nearest = None
        if (selection := self._state.selection) is None or selection.measure is None:
            return
        self._forget_cut_of_other_pair(selection)
        is_transfer = self._history.options.operation == "transfer"
        readings, a, b = selection.readings, selection.a, selection.b
        transitions = None if is_transfer else self._preparing(_prepared, readings, a, key=readings)
        if draft := self._drafted(selection):
            canvas, keys = self._canvas(a, b, selection.measure), self._axis_keys(a)
            self._draft, self._review = (
                draft,
                self._reviewing(review, draft, canvas, keys, transitions),
            )
            self._nearest = None if is_transfer else self._searching(_nearest, draft, readings)

    def draw(self) -> None:
        selection, draft, found = self._state.selection, self._draft, self._review
        scores, problem = found.scores if found else (), self._state.problem
        iterations = self._history.options.iterations
        self._drafting_many.draw()
        is_stopped = not draft and self._drafting_many.bar.status == "stopped"
        self._verdict.param.update(
            sentence=sentence(draft, scores) if draft else STOPPED * is_stopped,
            figures=list(figures(draft, scores, self._nearest)) if draft else [],
            problem=problem or "",
            snippets=snippets(selection, draft, iterations) if selection and draft else {},
        )
        self._ways_out.draw()
        self._drafting_many.bar.visible = draft is None
        undo = Button(name="undo", label="Undo", press=self._history.undo)
        self._undo.present([undo] * self._history.can_undo)
        has_failed = bool(problem) or is_stopped
        for place, plot in enumerate(self._plots):
            plot.show(found and found.sketches[place], failed=has_failed)
        if selection:
            is_average = self._history.options.operation == "average"
            groups: Groups = self._groups(selection) if is_average else {}
            axes = axis_menus(selection.a, self._axis_keys(selection.a), self._look, "edit_")
            view = Field(name="edit_view", label="Coordinates"), *axes
            self._sheet.present([*self._controls.fields(selection, draft, groups), *view])
            self._saving.present(self._saving_fields(selection))

    def _drafted(self, selection: Selection) -> Draft | None:
        options = self._history.options.without_view
        if options.operation == "average":
            return self._drafting_many(drafts.draft_of_many, selection, options, None)
        matching = self._aligning(drafts.aligned, selection.a, selection.b, selection.measure)
        pair = self._drafting(drafts.draft_of_pair, matching, options) if matching else None
        is_for_all = options.operation == "transfer" and options.targets == "all"
        if pair and is_for_all and any(drafts.marks_of(pair.a).values()):
            return self._drafting_many(drafts.draft_of_many, selection, options, pair)
        return pair

    def _forget_cut_of_other_pair(self, selection: Selection) -> None:
        ids = [(run.id, len(run)) for run in (selection.a, selection.b)]
        if ids != (self._pair_ids or ids):
            self._history.options = replace(self._history.options, cut=None, cut_b=None)
        self._pair_ids = ids

    def _axis_keys(self, a: Trajectory) -> tuple[str, str]:
        return axis_keys(a, self._history.options.x, self._history.options.y)

    def _look(self, name: str, key: str) -> None:
        self._history.change(**{name.removeprefix("edit_"): key})

    def _saving_fields(self, selection: Selection) -> Iterator[Field]:
        draft, kept = self._draft, self._history.kept
        yield Field(name="keeping", label="Keep the result")
        if draft is None:
            return
        keep = partial(self._history.keep, selection, draft)
        yield Button(name="keep", label="Add to my collection", press=keep)
        if kept and kept[0] == selection.choices.file:
            yield Note(name="kept", lines=[f"Added as {kept[1]}, in your own copy of the file."])
            yield Button(
                name="compare", label="Compare it with A", press=partial(self._open, kept[1])
            )
        stem = f"{selection.readings[0].file.stem}-{draft.operation}"
        yield self._downloads.buttons(Collection(draft.results), stem, "edit_download")

    def _open(self, id: str) -> None:
        self._state.choose(file_b=None, overrides_b={}, b=id)
        self._state.go_to("compare")


def _prepared(readings: tuple[Reading, ...], example: Trajectory) -> Transitions | str:
    """Or why there are none."""
    try:
        transitions = Transitions(pooled(readings), model=readings[0].file.transition_model)
        transitions.score(example)  # The first score calibrates, which takes the longest.
    except InputError as error:
        return str(error)
    return transitions


def _nearest(draft: Draft, readings: tuple[Reading, ...]) -> tuple[Trajectory, float] | None:
    with suppress(InputError):  # The measure may need what the result lacks, such as actions.
        runs = pooled(readings)
        return exemplar(draft.result, runs, admitting(draft.measure, draft.result, runs))
    return None
