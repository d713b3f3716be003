"""The Edit page's controls."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from warplens.app.choices import parse_count
from warplens.app.fields import Button, Checkbox, Field, Note, Number, Select, Switch
from warplens.app.pages.edit_drafts import Draft
from warplens.app.pages.edit_history import History
from warplens.app.pages.edit_options import OPERATIONS, TARGETS, Mark, parse
from warplens.app.selection import Selection
from warplens.app.sheet_fields import Finding, Text
from warplens.app.state import State
from warplens.data import Trajectory
from warplens.edit.records import RECORD, as_step

Groups = Mapping[str, tuple[str, list[Trajectory]]]

_ABOUT = {
    "blend": "Mixes the states that the alignment pairs. With shape at 0 and timing at 1, it is "
    "A’s route at B’s pace.",
    "retime": "Moves each of A’s timestamps towards the moment when B reaches that state.",
    "splice": "Follows A up to the cut and B after it. A cut is cheap where both are close, and "
    "move alike.",
    "average": "Seeks the trajectory with the least mean distance to the members, under the "
    "measure in the sidebar.",
    "transfer": "Carries A’s events and segments to the steps that they are paired with.",
}


class Controls:
    def __init__(self, state: State, history: History) -> None:
        self._state, self._history = state, history
        self._next = Mark("", "", 0, None)  # What the button would mark.

    def fields(self, selection: Selection, draft: Draft | None, groups: Groups) -> Iterator[Field]:
        options = self._history.options
        yield Switch(**self._bound("operation", ""), help="Edit", options=OPERATIONS)
        yield Note(name="edit_about", lines=[_ABOUT[options.operation]])
        match options.operation:
            case "blend":
                yield self._share("weight", "Shape", "B’s share of the states")
                timing = self._share("timing", "Timing", "B’s share of the clock and of the length")
                yield self._following(timing, options.weight, "As shape")
            case "retime":
                yield self._share("amount", "Amount", "0 keeps A’s clock, and 1 takes B’s")
            case "splice":
                yield from self._splice(selection, draft)
            case "average":
                yield from self._average(draft, groups)
            case _:
                yield from self._transfer(selection.a, draft)
        if draft and draft.measure is not selection.measure:
            lines = ["The window leaves some of these trajectories no path, so it is left out."]
            yield Note(name="edit_window", lines=lines)

    def pick(self, step: int) -> None:
        """Take a click on a step of A."""
        if self._history.options.operation == "splice":
            self._history.change(cut=step, cut_b=None)
        elif selection := self._state.selection:
            self._next = self._next._replace(step=step, last=None)
            self._mark(selection.a)

    def _bound(self, name: str, label: str) -> dict[str, Any]:
        value, change = getattr(self._history.options, name), partial(self._set, name, None)
        return {"name": f"edit_{name}", "label": label, "value": value, "change": change}

    def _set(self, name: str, usual: float | None, text: str) -> None:
        with self._state.noting_refusals():
            value = parse(name, text)
            follower = {"cut_b": None} if name == "cut" else {}
            self._history.change(**{name: None if value == usual else value}, **follower)

    def _share(self, name: str, label: str, help: str) -> Number:
        return Number(**self._bound(name, label), help=help, low=0, high=1, step=0.01)

    def _count(self, name: str, label: str, help: str, most: int) -> Number:
        return Number(**self._bound(name, label), help=help, low=0, high=max(most, 1), step=1)

    def _following(self, field: Number, usual: float | None, label: str) -> Number:
        """One that takes the usual value until it is moved, and again when it is put back."""
        change = partial(self._set, field.name.removeprefix("edit_"), usual)
        value = usual if field.value is None else field.value
        label *= usual is not None
        return replace(field, value=value, change=change, mark=usual, mark_label=label)

    def _splice(self, selection: Selection, draft: Draft | None) -> Iterator[Field]:
        usual, a, b = draft.suggested if draft else {}, selection.a, selection.b
        cut = self._count("cut", "Leave A at", "The step of A at the cut", len(a) - 1)
        yield self._following(cut, usual.get("cut"), "Cheapest")
        join = self._count("cut_b", "Join B at", "The step of B at the cut", len(b) - 1)
        yield self._following(join, usual.get("cut_b"), "Aligned")
        help = "The steps over which A gives way to B. Empty the box for a gentle fade."
        fade = self._count("fade", "Fade", help, min(len(a), len(b)) // 2)
        yield replace(fade, value=draft.result.metadata[RECORD]["fade"]) if draft else fade

    def _average(self, draft: Draft | None, groups: Groups) -> Iterator[Field]:
        if groups:
            titles = {key: f"{title} ({len(runs):,})" for key, (title, runs) in groups.items()}
            menu = Select(**self._bound("group", "Members"), options=titles)
            yield menu if menu.value in titles else replace(menu, value=next(iter(titles)))
        yield self._count("iterations", "Iterations", "It stops early if nothing is gained", 50)
        yield Checkbox(**self._bound("medoid", "Show the medoid"), help="It takes all pairs")
        if draft and draft.average:
            made, medoid = draft.result.metadata[RECORD], draft.average.medoid
            lines = [f"{made['method']}, starting from {made['start']}."]
            lines += [f"The medoid is {medoid.id}."] if medoid else []
            yield Note(name="edit_method", lines=lines)

    def _transfer(self, a: Trajectory, draft: Draft | None) -> Iterator[Field]:
        yield Select(**self._bound("targets", "Transfer to"), options=TARGETS)
        yield Text(
            name="mark_name",
            label="New mark",
            value=self._next.name,
            placeholder=self._free_name(a),
            is_set=False,
            change=lambda text: self._plan(name=text.strip()),
            reset=partial(self._plan, name=""),
        )
        for name, label in ("step", "At step"), ("last", "Until step"):
            yield Number(
                name=f"mark_{name}",
                label=label,
                help="With both steps it is a segment, and with one an event",
                value=getattr(self._next, name),
                change=partial(self._plan_step, name),
                low=0,
                high=max(len(a) - 1, 1),
                step=1,
            )
        kind = "event" if self._next.last is None else "segment"
        yield Button(name="mark", label=f"Mark this {kind} on A", press=partial(self._mark, a))
        shares = draft.result.metadata[RECORD]["confidence"] if draft else {}
        for place, mark in enumerate(self._history.options.marks_on(a)):
            where = f"step {mark.step}" if mark.last is None else f"steps {mark.step}–{mark.last}"
            if draft and mark.name in shares:
                there = (draft.result.events or {}).get(mark.name) if mark.last is None else None
                where += (
                    f" → {there}" * (there is not None) + f", confidence {shares[mark.name]:.2f}"
                )
            yield Finding(
                name=f"mark_{place}",
                label="Remove",
                sentence=mark.name,
                help=where,
                state="clean" if mark.name in shares or not draft else "found",
                press=partial(self._unmark, mark),
            )

    def _plan(self, **changes: Any) -> None:
        self._next = self._next._replace(**changes)
        self._state.notify()

    def _plan_step(self, name: str, text: str) -> None:
        with self._state.noting_refusals():
            is_off = name == "last" and not text.strip()
            self._plan(**{name: None if is_off else parse_count("A step", text)})

    def _free_name(self, a: Trajectory) -> str:
        taken = {*(a.events or ()), *(mark.name for mark in self._history.options.marks_on(a))}
        return next(name for k in count(1) if (name := f"mark {k}") not in taken)

    def _mark(self, a: Trajectory) -> None:
        with self._state.noting_refusals():
            _, name, *ends = self._next
            first, *last = sorted(as_step(end, a, "a mark") for end in ends if end is not None)
            mark = Mark(str(a.id), name or self._free_name(a), first, last[0] if last else None)
            # An event happens once, so marking it again moves it. A segment may recur.
            marks = self._history.options.marks
            others = [
                old for old in marks if old[:2] != mark[:2] or (last and old.last is not None)
            ]
            self._next = self._next._replace(name="")
            self._history.change(marks=(*others, mark))

    def _unmark(self, mark: Mark) -> None:
        self._history.change(marks=tuple(old for old in self._history.options.marks if old != mark))
