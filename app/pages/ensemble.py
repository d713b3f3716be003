"""The Ensemble page: which branches exist, and which one goes wrong?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from warplens import assets
from warplens.analysis.ensembles import groups
from warplens.analysis.ensembles.tables import figures
from warplens.app.choices import Choices
from warplens.app.components import Grid, Sheet, Verdict
from warplens.app.fields import Switch
from warplens.app.long_jobs import STOPPED
from warplens.app.pages.axis_menus import axis_menus
from warplens.app.pages.ensemble_fields import Controls, ensemble_snippets
from warplens.app.pages.ensemble_findings import Episode, Finder, Findings
from warplens.app.pages.ensemble_options import ERRORS, MATRICES, PREFIX, Options
from warplens.app.pages.ensemble_views import Views, grid
from warplens.app.report.button import ReportButton
from warplens.app.report.ensemble import study_report
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.app.ways_out import WaysOut
from warplens.data import Collection, Trajectory

_USUAL_SAMPLE, _EXAMPLE = "sample:pendulum", "sample:rollouts"
_SWITCHED = "The opening sample has few rollouts, so the file is now one whose rollouts branch."


class EnsemblePage:
    def __init__(self, state: State) -> None:
        self._state, self._finder, self._found = state, Finder(state), Findings()
        self._options = Options.from_query(state.query, state.notices.append)
        self._followed: Selection | None = None
        self._opened: tuple[str | None, str | None] | None = None
        self._survey: dict[str, Episode] = {}
        self._seeks_episode = "a" not in state.query and self._options.a == self._options.b is None
        is_untouched = "file" not in state.query and not state.choices.settings
        self._seeks_example = self._seeks_episode and is_untouched

        self._report = ReportButton(state)
        self._verdict = Verdict(controls=self._report.view)
        self._ways_out = WaysOut(state, self._verdict)
        self._controls = Controls(self._look, self._open_episode)
        self._bar = Sheet(arrangement="inline", stylesheets=[assets.text("ensemble_bar.css")])
        self._views = Views(state, self._open_pair)
        above = grid("ensemble-controls", self._bar, self._finder.whole.bar)
        self.layout = Grid(arrangement="page", items=[self._verdict, above, *self._views.parts])

    def to_query(self) -> Mapping[str, Any]:
        """The file may have been changed on another page, and its groups with it."""
        old, new = self._followed, self._state.selection
        is_stale = old and new and _originals(old) != _originals(new)
        return (Options(method=self._options.method) if is_stale else self._options).to_query()

    def compute(self) -> None:
        self._ways_out.compute()
        selection, self._found = self._state.selection, Findings()
        if selection and selection.measure:
            self._follow(selection)
            if self._seeks_episode and self._seek(selection):
                return
            if not self._seeks_episode:
                self._found = self._finder.find(selection, self._options)
            if self._found.picture:
                self._survey = self._finder.survey(selection) or self._survey
        self._views.compute(self._found.picture)
        self._report.compute(study_report, self._found.picture, self._snippets())

    def draw(self) -> None:
        selection, found, options = self._state.selection, self._found, self._options
        study = found.picture.study if found.picture else None
        self._finder.whole.draw()
        is_stopped = not study and self._finder.whole.bar.status == "stopped"
        self._verdict.param.update(
            sentence=study.sentence if study else STOPPED * is_stopped,
            figures=figures(study) if study else [],
            problem=self._state.problem or "",
            snippets=self._snippets(),
        )
        self._ways_out.draw()
        self._report.draw()
        has_failed = is_stopped or bool(self._state.problem)
        self._views.draw(found.aligned, options.errors == "aligned", has_failed)
        if selection and (found.subject or self._state.problem):
            self._bar.present(
                self._controls.fields(selection, options, found.subject, self._survey)
            )
        if study:
            keys = options.axis_keys(study.y[0])
            self._views.axes.present(axis_menus(study.y[0], keys, self._set, PREFIX))
            self._views.errors.present([self._switch("errors", ERRORS)])
            self._views.sides.present([self._switch("matrix", MATRICES)] * (len(study.x) > 1))

    def _snippets(self) -> dict[str, str]:
        selection, subject = self._state.selection, self._found.subject
        return ensemble_snippets(selection, self._options, subject) if selection and subject else {}

    def _switch(self, name: str, options: Mapping[str, str]) -> Switch:
        return Switch(
            name=PREFIX + name,
            help=name.capitalize(),
            options=options,
            value=getattr(self._options, name) or next(iter(options)),
            change=lambda value: self._set(name, value),
        )

    def _set(self, name: str, value: str) -> None:
        self._look(**{name.removeprefix(PREFIX): value})

    def _look(self, **changes: Any) -> None:
        if "a" in changes and self._found.subject:  # B stays as it is shown.
            changes["b"] = self._found.subject.b
        self._options, self._seeks_episode = replace(self._options, **changes), False
        self._state.refresh()

    def _follow(self, new: Selection) -> None:
        """A choice in the sidebar of another file, or of a trajectory outside its group, counts."""
        old, self._followed, options = self._followed or new, new, self._options
        if _originals(old) != _originals(new):
            self._options, self._survey, self._seeks_episode = (
                Options(method=options.method),
                {},
                True,
            )
        elif (new.a.id, new.b.id) == self._opened:
            return
        elif old.a.id != new.a.id and not (options.a and groups.holds(options.a, new.a)):
            self._options = replace(options, a=None, b=None)
        elif old.b.id != new.b.id and not (options.b and groups.holds(options.b, new.b)):
            self._options = replace(options, b=groups.kin(new.others, new.b))

    def _seek(self, selection: Selection) -> bool:
        """Unless A was chosen, go to the worst episode that branches. True if it went."""
        reading, example = selection.readings[0], self._seeks_example
        is_untouched = selection.a.id == (reading.file.pair or reading.runs.ids)[0]
        self._seeks_example = False
        if is_untouched and example and reading.file.name == _USUAL_SAMPLE:
            self._state.choose(**vars(Choices(_EXAMPLE)))
            if self._state.query.get("page") != "ensemble":  # They have seen the other file.
                self._state.notices.append(_SWITCHED)
            return True
        survey = self._finder.survey(selection) if is_untouched else {}
        self._seeks_episode = survey is None
        branching = {id: found for id, found in (survey or {}).items() if found.branches > 1}
        if goes := bool(branching) and selection.a.id not in branching:
            self._open_episode(max(branching, key=lambda id: branching[id].tail_mean))
        return goes

    def _open_episode(self, id: str) -> None:
        if selection := self._state.selection:
            runs, others = selection.runs, selection.others
            if group := self._controls.episodes(runs, others).get(id):
                self._options = replace(self._options, a=None, b=None)
                is_inside = groups.holds(group, selection.b)
                self._choose(
                    runs[id], selection.b if is_inside else groups.members(others, group)[0]
                )

    def _open_pair(self, a: Trajectory, b: Trajectory) -> None:
        """In Compare. The page keeps its ensembles for the visitor's return."""
        if (subject := self._found.subject) and (selection := self._state.selection):
            self._options = replace(self._options, a=subject.a, b=subject.b)
            self._state.page = "compare"
            # Compare takes A from A's file, which two of B's particles may not be in.
            self._choose(a if a in selection.runs else selection.a, b)

    def _choose(self, a: Trajectory, b: Trajectory) -> None:
        self._opened = a.id, b.id
        self._state.choose(a=a.id, b=b.id)


def _originals(selection: Selection) -> list[Collection]:
    return [each.original for each in selection.readings]
