"""The settings that measures, metrics and windows declare, as a URL and a form need them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import param

from warplens.declared import Declared, Numbers
from warplens.errors import InputError
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.settings import (
    CHOICES,
    LEARNED,
    NOTHING,
    all_settings,
    as_setting,
    parse_value,
    settings_of,
)
from warplens.metrics import LatentMetric

Metrics = Mapping[str, LatentMetric]
Models = Mapping[str, EmbeddingMeasure]
Supplied = Mapping[str, LatentMetric | EmbeddingMeasure]  # Both, as the operator gave them.

_DECLARED = all_settings()
SETTING_NAMES = frozenset(_DECLARED.keys() | CHOICES.keys())


@dataclass(frozen=True)
class Setting:
    """One setting that has an effect on this pair.

    Attributes:
        usual: The value when the visitor has chosen none.
        options: The title of each possible value; empty for a number.
        refused: Why each option that has no meaning here has none.
        is_offered: Whether it could have any other value.
    """

    name: str
    label: str
    help: str
    value: Any
    usual: Any
    options: Mapping[str, str] = field(default_factory=dict)
    refused: Mapping[str, str] = field(default_factory=dict)
    parameter: Any = None
    is_offered: bool = True

    def title(self, value: Any) -> str:
        return self.options.get(value, NOTHING if value is None else str(value))


def spelled_out(stated: Mapping[str, Any], metrics: Metrics) -> Iterator[Setting]:
    """Every setting of the stated measure. What is not stated, or is not its own, is its default.

    Args:
        metrics: Local metrics that were built in Python, by name. They have no settings.
    """

    def of_choice(choice: str, default: str) -> Iterator[Setting]:
        options = _class_titles(choice)
        if choice == "local_metric":
            options |= {name: name for name in metrics}
        key = stated.get(choice, default)
        kind, label = CHOICES[choice].get(key), choice.replace("_", " ").capitalize()
        described = kind or (type(metrics[key]) if key in metrics else None)
        summary = summary_of(described) if described else "Any states may be paired."
        yield Setting(choice, label, summary, key, default, options)
        for name, parameter in _own_first(kind, choice) if kind else ():
            default = as_setting(parameter.default)
            if name in CHOICES:
                yield from of_choice(name, default or NOTHING)
                continue
            options, value = _titles(parameter), stated.get(name, default)
            value = default if options and value not in options else value
            yield Setting(
                name, parameter.label, parameter.doc, value, default, options, {}, parameter
            )

    return of_choice("measure", stated["measure"])


def values_of(settings: Iterable[Setting]) -> dict[str, Any]:
    return {setting.name: setting.value for setting in settings}


def summary_of(kind: type[Declared]) -> str:
    return (kind.__doc__ or "").partition("\n")[0]


def parse_setting(name: str, text: str) -> Any:
    """A setting's value from a URL or a widget, checked against its own declaration alone."""
    if name == "local_metric" or (name == "measure" and text.startswith(tuple(LEARNED))):
        return text  # Which there are depends on how the app was started.
    declared = list(_DECLARED.get(name, {}).values())
    options = {value: title for each in declared for value, title in _titles(each).items()}
    if options := _class_titles(name) if name in CHOICES else options:
        if text not in options:
            raise InputError(f"{name} cannot be {text!r}. Choose from: {', '.join(options)}.")
        return text
    parameter = declared[0]
    value = parse_value(parameter, text or NOTHING if parameter.allow_None else text)
    try:
        return value if value is None else _checked(parameter, value)
    except (ValueError, OverflowError):
        raise InputError(f"{name} must be {_wanted(parameter)}, not {text!r}.") from None


def _checked(parameter: Any, value: Any) -> Any:
    if isinstance(parameter, Numbers):
        return as_setting(parameter.parse(value))
    if isinstance(parameter, param.Boolean):
        is_valid = isinstance(value, bool)
    else:
        is_valid = math.isfinite(value) and parameter.crop_to_bounds(value) == value
        is_valid &= parameter.inclusive_bounds[0] or value != parameter.bounds[0]
    if not is_valid:
        raise ValueError
    return value


def _wanted(parameter: Any) -> str:
    if isinstance(parameter, Numbers):
        return "numbers with commas between them"
    if isinstance(parameter, param.Boolean):
        return "true or false"
    low, high = parameter.bounds
    start = f"from {low:g}" if parameter.inclusive_bounds[0] else f"above {low:g}"
    return f"a number {start}" + ("" if high in (None, math.inf) else f" and up to {high:g}")


@cache
def _own_first(kind: type[Declared], choice: str) -> list[tuple[str, Any]]:
    """What a class adds to its bases says the most about it, so that comes first."""
    last = {"local_metric": 1, "window": 2, "boundary": 3, "unmatched_cost": 4}
    return sorted(
        settings_of(kind, choice).items(), key=lambda p: (last.get(p[0], 0), p[1].owner != kind)
    )


def _class_titles(choice: str) -> dict[str, str]:
    titles = {key: kind.title for key, kind in CHOICES[choice].items()}
    return {NOTHING: "None"} | titles if choice == "window" else titles


def _titles(parameter: Any) -> dict[str, str]:
    if type(parameter) is param.Selector:
        return {value: title for title, value in parameter.get_range().items()}
    return {}
