"""Which settings apply to a pair, and their values: the visitor's, or else the recommended."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import param

from warplens.data import Trajectory
from warplens.declared import Declared
from warplens.errors import InputError
from warplens.measures import MEASURES, Window, recommended
from warplens.measures.recipe import moderate_window
from warplens.measures.result import in_seconds
from warplens.measures.settings import CHOICES, NOTHING, all_settings, settings_of, to_settings
from warplens.metrics import LatentMetric

_OWNERS: dict[str, type[Declared]] = {
    name: kind
    for kinds in CHOICES.values()
    for kind in kinds.values()
    for name in settings_of(kind)
}
SETTING_NAMES = frozenset(_OWNERS.keys() | CHOICES.keys())


@dataclass(frozen=True)
class Setting:
    """One setting that has an effect on this pair.

    Attributes:
        usual: The value when the visitor has chosen none.
        options: The title of each possible value; empty for a number.
        refused: Why each option that has no meaning here has none.
    """

    name: str
    label: str
    help: str
    value: Any
    usual: Any
    options: Mapping[str, str] = field(default_factory=dict)
    refused: Mapping[str, str] = field(default_factory=dict)
    parameter: Any = None


def applicable(chosen: Mapping[str, Any], a: Trajectory, b: Trajectory) -> list[Setting]:
    """The chosen measure's settings. Each that is untouched or refused follows the pair."""
    recipe = to_settings(recommended(a, b))
    measure = MEASURES[chosen.get("measure", recipe["measure"])]

    def refusal(kind: type[Declared]) -> str | None:
        if issubclass(kind, LatentMetric) and not measure.accepts(kind):
            return f"{measure.title} needs Euclidean geometry"
        if issubclass(kind, Window) and kind.needs_times and not in_seconds(a, b):
            return "A and B need timestamps"
        return None

    def of_choice(choice: str) -> Iterator[Setting]:
        kinds = CHOICES[choice]
        refused = {key: reason for key, kind in kinds.items() if (reason := refusal(kind))}
        usual_key = recipe.get(choice, next(iter(kinds)))
        key = chosen.get(choice, usual_key)
        key = usual_key if key in refused else key
        kind = kinds.get(key)
        summary = (kind.__doc__ or "").partition("\n")[0] if kind else "Any states may be paired."
        label = choice.replace("_", " ").capitalize()
        yield Setting(choice, label, summary, key, usual_key, _options(choice), refused)
        if kind is None:
            return
        usual = recipe
        if issubclass(kind, Window):
            usual = to_settings(moderate_window(kind, a, b), "window")
        # What a class adds to its bases says the most about it, so that comes first.
        for name, parameter in sorted(settings_of(kind).items(), key=lambda p: p[1].owner != kind):
            if name in CHOICES:
                yield from of_choice(name)
            else:
                default = usual.get(name, parameter.default)
                if isinstance(default, tuple):
                    default = ",".join(map(repr, default))
                options = _titles(parameter)
                if options and default not in options:
                    default = parameter.default
                value = chosen.get(name, default)
                value = default if options and value not in options else value
                yield Setting(
                    name, parameter.label, parameter.doc, value, default, options, {}, parameter
                )

    return list(of_choice("measure"))


def parse_setting(name: str, text: str) -> Any:
    """A setting's value from a URL or a widget, checked against its own declaration alone."""
    if options := _options(name):
        if text not in options:
            raise InputError(f"{name} cannot be {text!r}. Choose from: {', '.join(options)}.")
        return text
    parameter = settings_of(_OWNERS[name])[name]
    whole = isinstance(parameter, param.Integer)
    try:
        value = int(text) if whole else float(text)
        if not math.isfinite(value):
            raise ValueError
    except (ValueError, OverflowError):
        raise InputError(f"{name} must be a {'whole ' * whole}number, not {text!r}.") from None
    _OWNERS[name](**{name: value})
    return value


def _options(name: str) -> dict[str, str]:
    if name in CHOICES:
        optional = name in _OWNERS and settings_of(_OWNERS[name])[name].allow_None
        titles = {key: kind.title for key, kind in CHOICES[name].items()}
        return {NOTHING: "None"} | titles if optional else titles
    declared = all_settings()[name].values()
    return {value: title for each in declared for value, title in _titles(each).items()}


def _titles(parameter: Any) -> dict[str, str]:
    if isinstance(parameter, param.Selector):
        return {value: title for title, value in parameter.get_range().items()}
    return {}
