"""The options of `load` as text, which is how URLs and widgets hold them."""

import csv
import re
from collections.abc import Mapping
from typing import Any

from warplens.errors import InputError
from warplens.io import load_options

Overrides = Mapping[str, Any]

OPTIONS = load_options()
_TRUTHS = {"yes": True, "no": False}


def takes_several(name: str) -> bool:
    return bool(OPTIONS[name].kind == list[str])


def parse_override(name: str, text: str) -> Any:
    """Only the type is checked here. Whether the value suits a file is for its reader to say."""
    if takes_several(name):
        return parse_names(text) or ("",)
    if OPTIONS[name].kind is bool:
        if text not in _TRUTHS:
            raise InputError(f"{name} must be yes or no, not {text!r}.")
        return _TRUTHS[text]
    if OPTIONS[name].kind is int:
        if not re.fullmatch(r"[0-9]{1,12}", text):
            raise InputError(f"{name} must be a whole number, not {text!r}.")
        return int(text)
    return text


def parse_names(text: str) -> tuple[str, ...]:
    """Names between commas, quoted where need be as in a row of CSV."""
    try:
        return tuple(next(csv.reader([text], skipinitialspace=True, strict=True)))
    except csv.Error:
        raise InputError(f"{text[:60]!r} is not a list of names between commas.") from None


def spelled(value: Any, comma: str = ",") -> str:
    """What `parse_override` reads back."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | list):
        return comma.join(map(_quoted, value))
    return str(value)


def label_of(name: str) -> str:
    """In British spelling, as the page is."""
    return name.replace("_", " ").replace("iz", "is").capitalize()


def title_of(value: Any) -> str:
    """A value on a button or in a menu, where blanks and lone marks would not show."""
    marks = {"": "None", "\t": "Tab", " ": "Space", ",": "Comma", ".": "Point", ";": "Semicolon"}
    return marks.get(text := spelled(value), text)


def _quoted(name: str) -> str:
    is_plain = re.fullmatch(r'[^\s,"][^,"\r\n]*', name)
    return name if is_plain else '"{}"'.format(name.replace('"', '""'))
