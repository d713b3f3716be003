"""The Data page's controls: the reading with its overrides, the health check, and the space."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, get_args

from warplens.analysis import health
from warplens.app.fields import Field, Note, Select
from warplens.app.overrides import OPTIONS, label_of, parse_names, spelled, takes_several, title_of
from warplens.app.pages.data_subject import Subject
from warplens.app.sheet_fields import Finding, Text
from warplens.app.state import State
from warplens.data.choice import Choice
from warplens.data.space import Geometry
from warplens.io import spaces
from warplens.io.options import as_names

_TAKE_ANY_TEXT = ("axes", "label_column")  # Their candidates are only suggestions.
_MAY_BE_NONE = ("id_column", "time_column", "label_column")
_SPACE_HELP = {
    "model": "The encoder, with its checkpoint and layer.",
    "geometry": "What distance means here. The recommended local metric follows it.",
    "normalization": "How the states were scaled.",
    "alignment": "What the axes were aligned to.",
    "schema": "What the dimensions stand for.",
    "dimension_mask": "A 1 for each dimension that carries meaning and a 0 for each other: 1101.",
}


def reading_fields(state: State, subject: Subject) -> Iterator[Field]:
    runs = subject.reading.original
    yield Field(name="how", label="How it was read")
    lines = [*filter(None, [subject.reading.file.description]), *runs.reading]
    yield Note(name="reading", lines=lines or ["Just as it was saved."])
    yield Field(name="overrides", label="Read it otherwise")
    for option in sorted(OPTIONS, key=takes_several, reverse=True):
        if option in runs.choices and option != "space":
            yield _override(state, subject, option, runs.choices[option])


def _override(state: State, subject: Subject, option: str, choice: Choice) -> Field:
    name, label, help = f"read_{option}", label_of(option), OPTIONS[option].help.replace("`", "")
    override, is_set = partial(state.override, subject.side, option), option in subject.overrides
    value = subject.overrides.get(option, choice.value)
    if choice.candidates and not takes_several(option) and option not in _TAKE_ANY_TEXT:
        found = "" if is_set or value is None else f": {title_of(value).lower()}"
        return Select(
            name=name,
            label=label,
            help=help,
            options={"": f"Auto{found}"}
            | {spelled(each): title_of(each) for each in choice.candidates},
            value=spelled(value) if is_set else "",
            change=lambda text: override(text or None),
        )
    emptied = "" if option in _MAY_BE_NONE else None
    return Text(
        name=name,
        label=label,
        help=help,
        value=as_names(value) if takes_several(option) else "" if value is None else value,
        placeholder="None" if option in (*_MAY_BE_NONE, "max_steps") else "Auto",
        takes_several=takes_several(option),
        candidates=list(map(str, choice.candidates)),
        is_set=is_set,
        change=lambda text: override(text or emptied),
        reset=partial(override, None),
    )


def health_fields(
    state: State, subject: Subject, findings: Sequence[health.Finding] | None, error: str | None
) -> Iterator[Field]:
    applied, notes = subject.selection.choices.preparation.fix, subject.reading.runs.reading
    yield Field(name="health", label="Health check")
    for place, remedy in enumerate(applied):
        outcome = notes[place - len(applied)].removeprefix(f"Applied {remedy}: ")
        yield Finding(
            name=f"applied_{place}",
            state="applied",
            sentence=f"{label_of(remedy)}: {outcome}",
            label="Undo",
            press=partial(state.prepare, fix=applied[:place] + applied[place + 1 :]),
        )
    # Findings for several dimensions may share a remedy.
    for remedy, finding in {each.remedy: each for each in findings or ()}.items():
        yield Finding(
            name=remedy,
            state="found",
            sentence=finding.sentence,
            help=finding.action,
            label=label_of(remedy),
            press=partial(state.prepare, fix=(*applied, remedy)),
        )
    if findings is None:
        yield Note(name="checking", lines=[error or "Checking…"])
    elif findings or applied:
        both = " Remedies apply to both files." * (len(subject.selection.readings) > 1)
        line = f"A finding may be meant. A remedy works on a copy, and can be undone.{both}"
        yield Note(name="harmless", lines=[line])
    else:
        yield Finding(
            name="clean",
            state="clean",
            sentence="Nothing to report.",
            help="Checked for zero padding, clocks, constant or dominating dimensions, quaternion "
            "flips, spikes, jumps, gaps, repeats and uneven sampling.",
            press=state.refresh,
        )


def space_fields(state: State, subject: Subject) -> Iterator[Field]:
    declared = spaces.as_text(subject.reading.original[0].space)
    own = {entry.partition("=")[0].strip(): entry for entry in subject.overrides.get("space", ())}

    def declare(name: str, text: str | None) -> None:
        entries = own | {name: None if text is None else f"{name}={text}"}
        state.override(subject.side, "space", spelled(list(filter(None, entries.values()))) or None)

    yield Field(name="space", label="Latent space")
    yield Note(
        name="contract", lines=["Two files that declare a field differently are not compared."]
    )
    for name, help in _SPACE_HELP.items():
        common: dict[str, Any] = {
            "name": f"space_{name}",
            "label": label_of(name),
            "help": help,
            "value": declared.get(name, ""),
            "change": partial(declare, name),
        }
        if name == "geometry":
            kinds = {kind: kind.capitalize() for kind in get_args(Geometry)}
            yield Select(**common, options={"": "Not declared"} | kinds)
        else:
            reset = partial(declare, name, None)
            yield Text(**common, placeholder="Not declared", is_set=name in own, reset=reset)
    if mapping := subject.selection.opened.mapping:
        yield Note(name="mapped", lines=[f"B’s file: {mapping.sentence}"])
        yield _fitting_ids(state, subject, mapping.fitted_on + mapping.held_out)


def _fitting_ids(state: State, subject: Subject, paired: Sequence[str]) -> Text:
    def fit_on(text: str) -> None:
        with state.noting_refusals():
            state.prepare(map_on=parse_names(text))

    ids = subject.selection.choices.preparation.map_on
    return Text(
        name="map_on",
        label="Fit the map on",
        help="The ids to fit on; the other pairs are held out. * matches any text.",
        value=ids,
        placeholder="Three in four",
        takes_several=True,
        candidates=sorted(paired),
        is_set=bool(ids),
        change=fit_on,
        reset=partial(fit_on, ""),
    )
