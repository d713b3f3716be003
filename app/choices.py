"""What a visitor has asked for, and its form in a URL."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from warplens.app.declarations import SETTING_NAMES, parse_setting
from warplens.app.overrides import OPTIONS, Overrides, parse_names, parse_override, spelled
from warplens.app.preparation import Preparation
from warplens.errors import InputError
from warplens.measures.settings import expand_shorthand

Side = Literal["a", "b"]

_DATA_FIELDS = ("file", "a", "file_b", "b")
_MOST_REMEDIES = 20


@dataclass(frozen=True)
class Choices:
    """None leaves a choice to the app; without `file_b`, B comes from A's file as it is read.

    Attributes:
        overrides: The options of `load` that the visitor has set for A's file.
        settings: Only those that the visitor has touched. The others follow the pair.
    """

    file: str | None = None
    overrides: Overrides = field(default_factory=dict)
    a: str | None = None
    file_b: str | None = None
    overrides_b: Overrides = field(default_factory=dict)
    b: str | None = None
    preparation: Preparation = field(default_factory=Preparation)
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_query(cls, query: Mapping[str, str], refuse: Callable[[str], None]) -> "Choices":
        """Ids stay text. A setting that is not valid is reported, and costs no other field."""
        window = expand_shorthand({"window": query["window"]}) if "window" in query else {}
        parsers = {name: partial(parse_setting, name) for name in SETTING_NAMES}
        settings = expand_shorthand(parse_each({**query, **window}, parsers, refuse))
        return cls(
            **{name: query.get(name) for name in _DATA_FIELDS},
            overrides=_overrides_in(query, "", refuse),
            overrides_b=_overrides_in(query, "_b", refuse) if query.get("file_b") else {},
            preparation=_preparation_in(query, refuse),
            settings=settings,
        )

    def to_query(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _DATA_FIELDS},
            **{name: spelled(value) for name, value in self.overrides.items()},
            **{f"{name}_b": spelled(value) for name, value in self.overrides_b.items()},
            **{name: spelled(value) for name, value in vars(self.preparation).items() if value},
            **self.settings,
        }

    @property
    def has_two_readings(self) -> bool:
        is_same = (self.file, self.overrides) == (self.file_b, self.overrides_b)
        return bool(self.file_b) and not is_same

    def file_of(self, side: Side) -> str | None:
        return self.file if side == "a" else self.file_b

    def overrides_of(self, side: Side) -> Overrides:
        return self.overrides if side == "a" else self.overrides_b

    def overriding(self, side: Side, **changes: Any) -> "Choices":
        """None hands an option back to the reader."""
        merged = {**self.overrides_of(side), **changes}
        kept = {name: value for name, value in merged.items() if value is not None}
        return replace(self, overrides=kept) if side == "a" else replace(self, overrides_b=kept)

    def taking_b_from(self, file: str | None, overrides: Overrides | None = None) -> "Choices":
        """A map belongs to one pair of files, so it goes."""
        remedies = Preparation(self.preparation.fix)
        return replace(self, file_b=file, overrides_b=overrides or {}, b=None, preparation=remedies)


def parse_each(
    query: Mapping[str, str],
    parsers: Mapping[str, Callable[[str], Any]],
    refuse: Callable[[str], None],
) -> dict[str, Any]:
    """The fields of a URL that have a parser and pass it."""
    parsed = {}
    for name in query:
        try:
            if name in parsers:
                parsed[name] = parsers[name](query[name])
        except InputError as error:
            refuse(f"Part of the link was ignored: {error}")
    return parsed


def one_of(known: Collection[str], name: str, text: str) -> str:
    if text not in known:
        raise InputError(f"{name} cannot be {text[:80]!r}. Choose from: {', '.join(known)}.")
    return text


def parse_count(name: str, text: str, least: int = 0) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", text.strip()) and int(text) >= least):
        raise InputError(f"{name} must be a whole number from {least}, not {text[:60]!r}.")
    return int(text)


def _overrides_in(
    query: Mapping[str, str], ending: str, refuse: Callable[[str], None]
) -> Overrides:
    own = {name: query[name + ending] for name in OPTIONS if name + ending in query}
    return parse_each(own, {name: partial(parse_override, name) for name in own}, refuse)


def _preparation_in(query: Mapping[str, str], refuse: Callable[[str], None]) -> Preparation:
    parsers: dict[str, Callable[[str], Any]] = {"fix": _remedies, "map": str, "map_on": parse_names}
    return Preparation(**parse_each(query, parsers, refuse))


def _remedies(text: str) -> tuple[str, ...]:
    if len(names := parse_names(text)) > _MOST_REMEDIES:
        raise InputError(f"fix names {len(names):,} remedies, and the limit is {_MOST_REMEDIES}.")
    return names
