"""What a visitor has asked of the Edit page, and its form in a URL."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, NamedTuple

from warplens.app.choices import one_of, parse_count, parse_each
from warplens.app.overrides import parse_names, spelled
from warplens.checks import as_number
from warplens.data import Trajectory
from warplens.errors import InputError

OPERATIONS = {name: name.title() for name in ("blend", "retime", "splice", "average", "transfer")}
GROUPS = ("label", "kin", "source", "all")
TARGETS = {"b": "B", "all": "The whole file"}

_PREFIX = "edit_"


class Mark(NamedTuple):
    """An event on the trajectory of this id; or a segment, if it has a `last` step."""

    id: str
    name: str
    step: int
    last: int | None


@dataclass(frozen=True)
class Options:
    """None leaves a value to the page.

    Attributes:
        group: Which trajectories are averaged: those that share something with A, or all.
        x, y: The keys of the coordinates that are drawn.
    """

    operation: str = "blend"
    weight: float = 0.5
    timing: float | None = None
    amount: float = 1.0
    cut: int | None = None
    cut_b: int | None = None
    fade: int | None = None
    group: str | None = None
    iterations: int = 10
    medoid: bool = False
    targets: str = "b"
    marks: tuple[Mark, ...] = ()
    x: str | None = None
    y: str | None = None

    @classmethod
    def from_query(cls, query: Mapping[str, str], refuse: Callable[[str], None]) -> "Options":
        parsers = {_PREFIX + name: partial(parse, name) for name in _PARSERS}
        parsed = parse_each(query, parsers, refuse)
        return cls(**{name.removeprefix(_PREFIX): value for name, value in parsed.items()})

    def to_query(self) -> dict[str, str]:
        given = {f.name: own for f in fields(self) if (own := getattr(self, f.name)) != f.default}
        if self.marks:
            given["marks"] = ["" if v is None else str(v) for mark in self.marks for v in mark]
        return {_PREFIX + name: spelled(value) for name, value in given.items()}

    def marks_on(self, run: Trajectory) -> list[Mark]:
        own = (mark for mark in self.marks if mark.id == run.id)
        return [mark for mark in own if max(mark.step, mark.last or 0) < len(run)]

    @property
    def without_view(self) -> "Options":
        return replace(self, x=None, y=None)


def parse(name: str, text: str) -> Any:
    """Empty text gives the default."""
    return _PARSERS[name](name, text) if text.strip() else getattr(Options, name)


def _share(name: str, text: str) -> float:
    with suppress(ValueError):
        return as_number(name, float(text), 0, 1)
    return as_number(name, text, 0, 1)


def _marks(name: str, text: str) -> tuple[Mark, ...]:
    if len(cells := parse_names(text)) % len(Mark._fields):
        raise InputError(f"{name} must give an id, a name, a step and a last step for each mark.")
    return tuple(
        Mark(id, title, parse_count(name, step), parse_count(name, last) if last else None)
        for id, title, step, last in zip(*[iter(cells)] * len(Mark._fields), strict=True)
    )


_PARSERS: dict[str, Callable[[str, str], Any]] = {
    "operation": partial(one_of, OPERATIONS),
    **dict.fromkeys(("weight", "timing", "amount"), _share),
    **dict.fromkeys(("cut", "cut_b", "fade", "iterations"), parse_count),
    "group": partial(one_of, GROUPS),
    "medoid": lambda name, text: text in ("yes", "true", "True"),
    "targets": partial(one_of, TARGETS),
    "marks": _marks,
    **dict.fromkeys("xy", lambda name, text: text),
}
