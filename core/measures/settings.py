"""A measure as flat settings: the one form that flags, URLs and widgets share.

    {"measure": "dtw", "local_metric": "cosine", "window": "band", "radius": 5}

Fitted arrays are no settings: they come back by fitting on the same data. Nor are functions: a
metric that needs code has only its name among the settings, and cannot be built from them.
"""

from collections.abc import Mapping
from inspect import isfunction
from pkgutil import resolve_name
from typing import Any

import param

from warplens.declared import Declared, look_up, name_of, registry
from warplens.errors import InputError
from warplens.measures.base import Measure
from warplens.measures.continuous_frechet import FrechetMeasure
from warplens.measures.dtw import DTWMeasure
from warplens.measures.edwp import EDwPMeasure
from warplens.measures.erp import ERPMeasure
from warplens.measures.frechet import DiscreteFrechetMeasure
from warplens.measures.hausdorff import HausdorffMeasure
from warplens.measures.pdtw import PDTWMeasure
from warplens.measures.pointwise import PointwiseMeasure
from warplens.measures.soft_dtw import SoftDTWDivergenceMeasure, SoftDTWMeasure
from warplens.measures.thresholded import EDRMeasure, LCSSMeasure
from warplens.measures.transport import TransportMeasure
from warplens.measures.twed import TWEDMeasure
from warplens.measures.windows import WINDOWS, Window
from warplens.metrics import BASE_METRICS, CODE_METRICS, METRICS, LatentMetric
from warplens.metrics.base import Code
from warplens.names import as_flag

MEASURES: dict[str, type[Measure]] = registry(
    DTWMeasure,
    DiscreteFrechetMeasure,
    FrechetMeasure,
    PointwiseMeasure,
    HausdorffMeasure,
    EDwPMeasure,
    TransportMeasure,
    PDTWMeasure,
    SoftDTWDivergenceMeasure,
    SoftDTWMeasure,
    LCSSMeasure,
    EDRMeasure,
    ERPMeasure,
    TWEDMeasure,
)

# Named rather than imported, for they need PyTorch. Their models are files, so they are no
# settings either: a URL must never open one.
LEARNED = {
    "t2vec": "warplens.learned.measures:T2VecMeasure",
    "trjsr": "warplens.learned.measures:TrjSRMeasure",
}

# The settings that choose a class, whose own parameters then become settings too.
CHOICES: dict[str, Mapping[str, type[Declared]]] = {
    "measure": MEASURES,
    "local_metric": METRICS,
    "base_metric": BASE_METRICS,
    "window": WINDOWS,
}
NOTHING = "none"


def measure(name: str, **parameters: Any) -> Measure:
    """Any measure by name, such as `measure("dtw", window=5)`."""
    kinds: dict[str, Any] = MEASURES | LEARNED
    kind = look_up(kinds, name, "measure")
    built: Measure = (resolve_name(kind) if isinstance(kind, str) else kind)(**parameters)
    return built


def settings_of(kind: type[Declared], choice: str = "") -> dict[str, Any]:
    """The `param.Parameter` of each setting that a class declares.

    A name can stand for one thing only, so the base of a metric that is itself the `choice`
    base_metric is no setting.
    """
    return {
        name: found
        for name, found in kind.parameters().items()
        if name != choice and not isinstance(found, param.Array | Code)
    }


def all_settings() -> dict[str, dict[str, Any]]:
    """For each setting of any class, the `param.Parameter` of each key that has it."""
    owners: dict[str, dict[str, Any]] = {}
    for kinds in CHOICES.values():
        for key, kind in kinds.items():
            for name, parameter in settings_of(kind).items():
                owners.setdefault(name, {})[key] = parameter
    return owners


def to_settings(declared: Declared | None, choice: str = "measure") -> dict[str, Any]:
    if declared is None:
        return {choice: NOTHING}
    settings: dict[str, Any] = {choice: declared.key}
    for name in settings_of(type(declared), choice) if declared.key in CHOICES[choice] else ():
        value = getattr(declared, name)
        settings |= to_settings(value, name) if name in CHOICES else {name: as_setting(value)}
    return settings


def as_setting(value: Any) -> Any:
    """A parameter's value as flat settings hold it."""
    if isinstance(value, Declared):
        return value.key
    return ",".join(map(repr, value)) if isinstance(value, tuple) else value


def from_settings(
    settings: Mapping[str, Any], metrics: Mapping[str, LatentMetric] | None = None
) -> Measure:
    """The unfitted measure. Values may be text, and a setting that has no effect is an error.

    `local_metric` may also name one of `metrics`.
    """
    unused = expand_shorthand(settings)
    if metrics and unused.get("local_metric") in metrics:
        unused["local_metric"] = metrics[unused["local_metric"]]
    built = _build("measure", unused)
    assert isinstance(built, Measure)
    for name in unused:
        raise InputError(_no_effect(name, built))
    return built


def expand_shorthand(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Spell out `window=5` as a band, and name the window whose own parameter is given."""
    expanded = dict(settings)
    if str(expanded.get("window", "")).lstrip("+-").isdigit():
        if str(expanded.get("radius", expanded["window"])) != str(expanded["window"]):
            raise InputError("window and radius give two different radii. Give one of them.")
        expanded |= {"window": "band", "radius": expanded["window"]}
    for key, kind in WINDOWS.items():
        if expanded.keys() & settings_of(kind).keys():
            expanded.setdefault("window", key)
    return expanded


def to_flags(declared: Declared | None, choice: str = "measure") -> list[str]:
    """The command-line flags that build this object, unfitted. Defaults are left out."""
    if declared is None:
        return []
    if declared.key in LEARNED:
        return [_flag(choice, declared.key), _flag("model", declared.values()["model"])]
    flags, settings = [_flag(choice, declared.key)], to_settings(declared, choice)
    for name in _stated(declared, choice) if declared.key in CHOICES[choice] else ():
        value = getattr(declared, name)
        flags += to_flags(value, name) if name in CHOICES else [_flag(name, settings[name])]
    return flags


def _flag(name: str, value: Any) -> str:
    return as_flag(name) + ("" if value is True else f"={value}")


def _stated(declared: Declared, choice: str = "") -> list[str]:
    """The settings worth spelling out: choices, a window's own, and what is not the default."""
    if declared.key in LEARNED:
        return ["model"]
    return [
        name
        for name, parameter in settings_of(type(declared), choice).items()
        if isinstance(declared, Window)
        or isinstance(value := getattr(declared, name), Declared)
        or value != parameter.default
    ]


def to_python(declared: Declared, **given: str) -> str:
    """Code that builds this object, unfitted, after `import warplens as wl`.

    A function appears under its own name, and data under that of its parameter. `given` has the
    code for any setting that is to be spelled otherwise.
    """
    arguments = [
        f"{name}={_spelled(name, value)}"
        for name, parameter in declared.parameters().items()
        if isinstance(parameter, Code) and (value := getattr(declared, name)) is not None
    ]
    for name in _stated(declared):
        value = getattr(declared, name)
        if name in given or not isinstance(value, Declared):
            arguments.append(f"{name}={given.get(name, repr(value))}")
        else:
            is_named = not settings_of(type(value)) and value.key not in CODE_METRICS
            code = repr(value.key) if is_named else to_python(value)
            arguments.append(f"{name}={code}")
    return f"wl.{type(declared).__name__}({', '.join(arguments)})"


def _spelled(name: str, value: Any) -> str:
    if isinstance(value, str):
        return repr(value)
    return name_of(value) if isfunction(value) and name_of(value).isidentifier() else name


def _build(choice: str, unused: dict[str, Any]) -> Declared | None:
    key = unused.pop(choice, None)
    if isinstance(key, Declared):
        return key
    if key == NOTHING and choice == "window":
        return None
    if key not in CHOICES[choice] and choice.endswith("metric") and key in METRICS | CODE_METRICS:
        raise InputError(
            f"The {key} metric can be the {choice} only in Python: "
            f"{choice}=wl.{(METRICS | CODE_METRICS)[key].__name__}(...)."
        )
    kind = look_up(CHOICES[choice], key, choice.replace("_", " "))
    values = {
        name: _build(name, unused) if name in CHOICES else parse_value(parameter, unused.pop(name))
        for name, parameter in settings_of(kind, choice).items()
        if name in unused
    }
    return kind(**values)


def parse_value(parameter: Any, value: Any) -> Any:
    """Text as the type that a parameter takes. Its bounds and options are not checked."""
    if isinstance(value, str) and value.lower() == NOTHING and parameter.allow_None:
        return None if isinstance(parameter, param.Number) else value
    if isinstance(value, str) and isinstance(parameter, param.Boolean):
        return {"true": True, "false": False}.get(value.lower(), value)
    if not (isinstance(value, str) and isinstance(parameter, param.Number)):
        return value
    whole = isinstance(parameter, param.Integer)
    try:
        return int(value) if whole else float(value)
    except ValueError:
        wanted = "a whole number" if whole else "a number"
        raise InputError(f"{parameter.name} must be {wanted}, not {value!r}.") from None


def _no_effect(name: str, built: Measure) -> str:
    owners = all_settings().get(name)
    if not owners:
        return f"There is no setting {name!r}."
    return f"{name} has no meaning for this {built.label}. It belongs to: {', '.join(owners)}."
