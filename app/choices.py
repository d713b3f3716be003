"""What a visitor has asked for, and its form in a URL."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from warplens.app.measure_settings import SETTING_NAMES, parse_setting
from warplens.errors import InputError
from warplens.measures.settings import expand_shorthand

_DATA_FIELDS = ("file", "key", "a", "file_b", "key_b", "b")


@dataclass(frozen=True)
class Choices:
    """None leaves a choice to the app; without `file_b`, B comes from A's file and key.

    Attributes:
        settings: Only those that the visitor has touched. The others follow the pair.
    """

    file: str | None = None
    key: str | None = None
    a: str | None = None
    file_b: str | None = None
    key_b: str | None = None
    b: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_query(cls, query: Mapping[str, str], refuse: Callable[[str], None]) -> "Choices":
        """Ids stay text. A setting that is not valid is reported, and costs no other field."""
        window = expand_shorthand({"window": query["window"]}) if "window" in query else {}
        parsers = {name: partial(parse_setting, name) for name in SETTING_NAMES}
        settings = expand_shorthand(parse_each({**query, **window}, parsers, refuse))
        return cls(**{name: query.get(name) for name in _DATA_FIELDS}, settings=settings)

    def to_query(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _DATA_FIELDS} | dict(self.settings)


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
