"""The questions that choose a measure, and the ranked answers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from warplens.analysis.audit.chooser import Advice, choose_measure
from warplens.analysis.audit.questions import QUESTIONS, complete
from warplens.analysis.audit.records import Audit
from warplens.app.components import AuditTable, Grid, Sheet
from warplens.app.fields import Checkbox, Field, Note, Select
from warplens.app.jobs import Job
from warplens.app.pages import audit_cards as cards
from warplens.app.pages.audit_runs import check_auditable
from warplens.app.state import ASIDE, State
from warplens.data import Collection
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.settings import to_settings
from warplens.metrics import METRICS


class Chooser:
    def __init__(self, state: State, stylesheets: list[str]) -> None:
        self._state, self._answers = state, complete({})
        for key in QUESTIONS:
            with suppress(InputError, KeyError):
                text = state.query[f"ask_{key}"]
                self._answers = complete(
                    self._answers | {key: text.split(",") if key == "ignore" else text}
                )
        self._choosing: Job[Advice] = state.new_job(ASIDE)
        self._advice: Advice | None = None
        self._runs: Collection | None = None
        self._is_current = False
        self._form, self._table = Sheet(stylesheets=stylesheets), AuditTable()
        self._table.on_msg(self._use)
        self.layout = Grid(
            arrangement="chooser", items=[self._form, self._table], stylesheets=stylesheets
        )

    def to_query(self) -> dict[str, str]:
        usual = complete({})
        given = {key: answer for key, answer in self._answers.items() if answer != usual[key]}
        return {f"ask_{key}": ",".join(a) if key == "ignore" else a for key, a in given.items()}

    def compute(self, runs: Collection, audit: Audit | None, awaits_audit: bool) -> None:
        work = partial(_advice, runs, audit, self._answers)
        advice = None if awaits_audit else self._choosing(work, key=(runs, audit, self._answers))
        self._advice = advice or (self._advice if runs is self._runs else None)
        self._runs, self._is_current = runs, advice is not None

    def draw(self) -> None:
        self._form.present(self._questions())
        selection = self._state.selection
        problem = self._choosing.error if self._choosing.is_wanted else None
        spec = cards.advice(
            None if problem else self._advice, problem, selection.measure if selection else None
        )
        self._table.present(spec, "ready" if self._is_current or problem else "pending")

    def _questions(self) -> Iterator[Field]:
        yield Field(name="ask_heading", label="Choose a measure")
        for key, (text, options) in QUESTIONS.items():
            answer = self._answers[key]
            if key != "ignore":
                change = partial(self._answer, key)
                yield Select(
                    name=f"ask_{key}", label=text, options=options, value=answer, change=change
                )
                continue
            yield Note(name="ask_ignore", lines=[text])
            for option, title in options.items():
                change = partial(self._ignore, option)
                yield Checkbox(
                    name=f"ignore_{option}", label=title, value=option in answer, change=change
                )

    def _answer(self, key: str, answer: Any) -> None:
        self._answers = complete(self._answers | {key: answer})
        self._state.refresh()

    def _ignore(self, option: str, text: str) -> None:
        others = [each for each in self._answers["ignore"] if each != option]
        self._answer("ignore", others + [option] * (text.lower() == "true"))

    def _use(self, event: Any) -> None:
        for place, each in enumerate(self._advice.suggestions if self._advice else ()):
            if str(place) == event.data:
                apply_measure(self._state, each.measure)


def _advice(runs: Collection, audit: Audit | None, answers: Mapping[str, Any]) -> Advice:
    check_auditable(runs)  # The measures are timed on them.
    return choose_measure(runs, audit, **answers)


def apply_measure(state: State, measure: Measure) -> None:
    """Make it the sidebar's, and so every page's. All is stated, lest a default follow the pair."""
    settings = {name: value for name, value in to_settings(measure).items() if value is not None}
    if measure.local_metric.key not in METRICS:  # It came from Python, under a name of its own.
        settings["local_metric"] = state.choices.settings.get("local_metric")
    for key, model in state.selection.models.items() if state.selection else ():
        settings = {"measure": key} if model is measure else settings
    state.choose(settings=settings)
