"""What the Explore page's views have in common: their options, and the scene that each gives."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from warplens.analysis import summary
from warplens.analysis.clusters.methods import METHODS
from warplens.analysis.curves import Curves
from warplens.app.catalogue import Handling, Rows
from warplens.app.choices import one_of, parse_count, parse_each
from warplens.app.fields import Field, Numbers
from warplens.app.long_jobs import LongJob
from warplens.app.pages.explore_subject import Subject
from warplens.app.plots.bundle import Coloring, Highlights
from warplens.app.plots.traced_bundle import Trace
from warplens.app.state import State
from warplens.errors import InputError

VIEWS = {
    "clusters": "Clusters",
    "neighbours": "Neighbours",
    "segment": "Segment",
    "review": "Review",
    "corridors": "Corridors",
}
COMPARE = "Compare"
_PREFIX = "explore_"


class Options:
    """The page's own choices. One that is not set is None, and is left to the data."""

    def __init__(self, state: State) -> None:
        self._state = state
        parsers = {_PREFIX + name: partial(parse, name) for name, parse in _PARSERS.items()}
        self.query = parse_each(state.query, parsers, state.notices.append)

    def __getitem__(self, name: str) -> Any:
        return self.query.get(_PREFIX + name)

    def set(self, **texts: object) -> None:
        with self._state.noting_refusals():
            for name, given in texts.items():
                text = str(given).strip()
                self.query[_PREFIX + name] = _PARSERS[name](name, text) if text else None
            self._state.notify()

    def changing(self, name: str) -> Callable[[str], None]:
        return lambda text: self.set(**{name: text})

    def box(self, name: str, label: str, used: float | None) -> Numbers:
        """It shows what is used, and emptying it leaves that to the data again."""
        value = used if self[name] is None else self[name]
        text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
        help = "Empty the box to leave it to the data."
        return Numbers(
            name=_PREFIX + name, label=label, help=help, value=text, change=self.changing(name)
        )


@dataclass(frozen=True)
class Scene:
    """All that a view puts on the page. Without a `coloring`, every trajectory is grey."""

    rows: Rows
    handling: Handling = field(default_factory=lambda: Handling(lambda *_: None))
    sentence: str = ""
    figures: Sequence[Mapping[str, Any]] = ()
    fields: Sequence[Field] = ()
    notes: Sequence[str] = ()
    snippets: Mapping[str, str] = field(default_factory=dict)
    coloring: Coloring | None = None
    highlights: Highlights = ()
    traces: tuple[Trace, ...] = ()
    legend: Sequence[tuple[str, str]] = ()


class View:
    """One question about the collection. `job` is its long work."""

    def __init__(self, state: State, options: Options) -> None:
        self.state, self.options = state, options
        self.job: LongJob[Any] = LongJob(state)

    def scene(self, subject: Subject, curves: Curves | None, keys: tuple[str, str]) -> Scene:
        """Ask for the work that is due, and give what there is to show so far."""
        raise NotImplementedError

    def pick(self, subject: Subject, number: int) -> None:
        """A curve was clicked."""
        self.state.choose(a=subject.population.runs[number].id)

    def choose_pair(self, a: str, b: str, *, compare: bool) -> None:
        """Both are in A's file, so B leaves any other."""
        choices = self.state.choices
        choices = choices.taking_b_from(None) if choices.file_b else choices
        self.state.choose(**vars(replace(choices, a=a, b=b)))
        if compare:
            self.state.go_to("compare")


figure = partial(summary.figure, absence="–")


def waiting(heading: str) -> Rows:
    return Rows(heading, {"": []})


def _length(name: str, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1e140:
        raise InputError(f"{name} must be a number above 0, not {text!r}.")
    return value


_PARSERS: dict[str, Callable[[str, str], Any]] = {
    "view": partial(one_of, VIEWS),
    "x": lambda _, text: text,
    "y": lambda _, text: text,
    "method": partial(one_of, METHODS),
    "clusters": partial(parse_count, least=1),
    "smallest": partial(parse_count, least=2),
    "first": parse_count,
    "last": parse_count,
    "epsilon": _length,
    "ratio": _length,
    "lines": partial(parse_count, least=1),
    "directed": partial(one_of, ("true", "false")),
}
