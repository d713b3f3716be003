"""The Audit page: is this measure right for my data?"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from warplens import assets
from warplens.analysis.audit.baselines import in_full
from warplens.analysis.audit.fields import AUTO, NONE, Fields, are_numbers, trajectory_fields
from warplens.analysis.audit.lineup import NAMES
from warplens.app.components import AuditTable, Grid, Sheet, Verdict
from warplens.app.declarations import Models
from warplens.app.fields import Checkbox, Field, Select
from warplens.app.jobs import Job
from warplens.app.long_jobs import LongJob
from warplens.app.overrides import parse_names, spelled
from warplens.app.pages import audit_cards as cards
from warplens.app.pages.audit_chooser import Chooser, apply_measure
from warplens.app.pages.audit_runs import Audits, Outcome, Own, Request
from warplens.app.pages.audit_words import figures, snippets
from warplens.app.selection import Selection
from warplens.app.sheet_fields import Text
from warplens.app.state import State
from warplens.declared import look_up
from warplens.errors import InputError

_ROLES = {
    "labels": ("Labels", "What a query’s neighbours should share with it"),
    "groups": ("Leave out", "A query retrieves nothing that shares this, such as its speaker"),
    "scores": ("Score", "A number whose differences the distance should follow"),
}
_WAITING = "Auditing… The first run on a machine also compiles the kernels."
_OPTIONS = (*_ROLES, "measures", "twins")
# The world-model samples have no labels, but their ids name the episode.
_SAMPLE_LABELS = {f"sample:{name}": "id:2" for name in ("pendulum", "pendulum_early", "rollouts")}


class AuditPage:
    def __init__(self, state: State) -> None:
        self._state, self._audits = state, Audits()
        # A value that does not apply gives way to the default where it is used.
        self._options = {
            k: state.query[f"audit_{k}"] for k in _OPTIONS if f"audit_{k}" in state.query
        }
        self._describing: Job[Fields] = state.new_job()
        self._auditing: LongJob[Outcome] = LongJob(state)
        self._fields: Fields | None = None
        self._request: Request | None = None
        self._outcome: Outcome | None = None  # It stays, dimmed, while the next is under way.
        self._is_current = False

        styled = {"stylesheets": [assets.text("audit.css")]}
        self._verdict, self._chooser = Verdict(waiting=_WAITING), Chooser(state, **styled)
        self._controls = Sheet(arrangement="inline", **styled)
        self._scores, self._sensitivity, self._twins = (AuditTable() for _ in range(3))
        self._scores.on_msg(self._use)
        toolbar = Grid(arrangement="toolbar", items=[self._controls, self._auditing.bar], **styled)
        items = [self._verdict, toolbar, self._scores, self._sensitivity, self._twins]
        self.layout = Grid(arrangement="page", items=[*items, self._chooser.layout])

    def to_query(self) -> Mapping[str, Any]:
        return {
            f"audit_{k}": value for k, value in self._options.items()
        } | self._chooser.to_query()

    def compute(self) -> None:
        self._fields = self._request = None
        self._is_current = False
        if (selection := self._state.selection) is None:
            return
        runs = selection.runs
        if self._outcome and self._outcome.request.runs is not runs:
            self._outcome = None
        self._fields = self._describing(trajectory_fields, list(runs), key=runs)
        if self._fields is None:
            return
        self._request = self._requested(selection, self._fields)
        outcome = self._auditing(self._audits.run, self._request)
        self._is_current = outcome is not None
        self._outcome = None if self._auditing.error else outcome or self._outcome
        self._chooser.compute(runs, outcome and outcome.audit, self._auditing.is_running)

    def draw(self) -> None:
        selection, outcome = self._state.selection, self._outcome
        self._auditing.draw()
        is_stopped = self._auditing.bar.status == "stopped"
        audit = outcome.audit if outcome and self._is_current else None
        self._verdict.param.update(
            sentence=audit.sentence if audit else "The audit was stopped." * is_stopped,
            problem=self._auditing.error or self._describing.error or "",
            figures=figures(audit) if audit else [],
            snippets=snippets(selection, outcome) if selection and outcome and audit else {},
        )
        if self._request and self._fields is not None:
            self._controls.present(self._toolbar(self._request, self._fields))
        is_pending = not (audit or is_stopped or self._verdict.problem)
        status = "ready" if audit else "pending" if is_pending else "stale"
        self._scores.present(outcome and cards.scores(outcome), status)
        self._sensitivity.present(outcome and cards.sensitivity(outcome), status)
        self._twins.present(outcome and cards.twins(outcome), status)
        self._chooser.draw()

    def _requested(self, selection: Selection, fields: Fields) -> Request:
        usual = {"labels": _SAMPLE_LABELS.get(selection.readings[0].file.source, AUTO)}
        wanted = {role: self._options.get(role, usual.get(role, AUTO)) for role in _ROLES}
        labels, groups, scores = (
            name if name in _menu(role, fields) else AUTO for role, name in wanted.items()
        )
        names: tuple[str, ...] = ()
        with suppress(InputError):
            names = _known(self._options.get("measures", ""), selection.models)
        own = None
        if selection.measure and selection.choices.settings:  # Else it is the recommended one.
            own = Own(tuple(selection.flat_settings.items()), selection.measure)
        twins = self._options.get("twins") == "true"
        runs = selection.runs
        return Request(runs, (labels, groups, scores), names, selection.models, twins, own)

    def _toolbar(self, request: Request, fields: Fields) -> Iterator[Field]:
        outcome = self._outcome
        for (role, (label, about)), value in zip(_ROLES.items(), request.fields, strict=True):
            options = _menu(role, fields)
            if value == AUTO and outcome and self._is_current:
                options[AUTO] = f"Auto: {getattr(outcome.audit, role) or 'none'}"
            change = partial(self._set, role)
            yield Select(
                name=f"audit_{role}",
                label=label,
                help=about,
                options=options,
                value=value,
                change=change,
            )
        yield Text(
            name="audit_measures",
            label="Measures",
            help="Which to audit. The sidebar’s joins them once you change it.",
            value=request.names or (outcome.names if outcome else ()),
            placeholder="The usual ones",
            is_set=bool(request.names),
            takes_several=True,
            candidates=[*NAMES, *request.models],
            change=partial(self._set_measures, request.models),
            reset=partial(self._set, "measures", ""),
        )
        yield Checkbox(
            name="audit_twins",
            label="Twins",
            help="Also split each trajectory in two, and rank each half’s twin",
            value=request.twins,
            change=lambda text: self._set("twins", "true" * (text.lower() == "true")),
        )

    def _set(self, option: str, text: str) -> None:
        self._options = {k: value for k, value in (self._options | {option: text}).items() if value}
        self._state.refresh()

    def _set_measures(self, models: Models, text: str) -> None:
        with self._state.noting_refusals():
            self._set("measures", spelled(_known(text, models)))

    def _use(self, event: Any) -> None:
        for each in self._outcome.audit.measures if self._outcome else ():
            if each.name == event.data and (measure := in_full(each.measure)):
                apply_measure(self._state, measure)


def _known(text: str, models: Models) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(parse_names(text)))
    for name in names:
        if name not in models:
            look_up(NAMES, name, "measure")
    return names


def _menu(role: str, fields: Fields) -> dict[str, str]:
    fitting = (name for name, own in fields.items() if role != "scores" or are_numbers(own))
    titles = {
        name: f"Part {name[3:]} of the id" if name.startswith("id:") else name for name in fitting
    }
    return titles | {AUTO: "Automatic", NONE: "None"}
