"""The sidebar's controls for the measure, each chosen by its setting's declaration."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import param

from warplens import declared
from warplens.app.declarations import Models, Setting
from warplens.app.fields import Button, Checkbox, Field, Fold, Note, Number, Numbers, Select
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.measures import MEASURES, Measure
from warplens.measures.settings import NOTHING
from warplens.metrics import STATE_METRICS

_FOLDED = {
    *("z_normalize", "precision", "device", "clock", "delta", "delta_unit", "simplify"),
    *("step_penalty", "diagonal_weight", "max_slope", "multiscale_radius"),
    *("min_std", "landmarks", "disconnected"),
    *("action_distance", "action_alignment", "reward_alignment"),
}
# Sliders in the local metric's units reach so many typical costs.
_REACH_IN_COSTS = {
    "epsilon": 1.5,
    "gamma": 5,
    "lam": 2,
    "time_weight": 10,
    "step_penalty": 1,
    "unmatched_cost": 1,
    "simplify": 0.25,
}
_SLIDER_REACH = 5  # Times the usual value, which for a window spans the whole pair.
_OTHER_REACHES = {"nu": 1, "frame_size": 32, "multiscale_radius": 32, "min_std": 1}
_MOST_LISTED_NUMBERS = 4


def family_of(kind: type[Measure]) -> str:
    """The heading that a measure is listed under."""
    if kind.aggregation == "embedding":
        return "Learned"
    if not kind.is_monotone:
        return "Any order"
    if kind.aggregation == "edits":
        return "Edits"
    if kind.aggregation == "maximum" or kind.needs_euclidean:
        return "Curves"
    return "Warping" if kind.accumulates else "No warping"


def measures_by_family(models: Models | None = None) -> dict[str, type[Measure]]:
    kinds = MEASURES | {key: type(model) for key, model in (models or {}).items()}
    families = list(dict.fromkeys(map(family_of, kinds.values())))
    return dict(sorted(kinds.items(), key=lambda item: families.index(family_of(item[1]))))


def measure_fields(state: State, selection: Selection) -> Iterator[Field]:
    offered = [setting for setting in selection.settings if setting.is_offered]
    folded = [setting for setting in offered if setting.name in _FOLDED]
    yield Field(name="comparison", label="Comparison")
    yield from (_control(state, selection, each) for each in offered if each not in folded)
    if lines := list(_fitting_notes(selection)):
        yield Note(name="fit", lines=lines)
    changed = sum(setting.value != setting.usual for setting in folded)
    if folded:
        yield Fold(name="more", label="More settings", changed=changed)
    yield from (_control(state, selection, each) for each in folded)
    if any(setting.value != setting.usual for setting in selection.settings):
        reset = partial(state.choose, settings={})
        yield Button(name="reset", label="Use the recommended recipe", press=reset)


def _fitting_notes(selection: Selection) -> Iterator[str]:
    if selection.measure is None:
        return
    is_suggested = "epsilon" in selection.flat_settings.keys() - selection.choices.settings.keys()
    if selection.measure.local_metric.needs_fit or is_suggested:
        count = sum(len(reading.runs) for reading in selection.readings)
        files = "the file" if len(selection.readings) == 1 else "both files"
        runs = "the one trajectory" if count == 1 else f"all {count:,} trajectories"
        yield f"Fitted on {runs} in {files}{', which suggests this ε' * is_suggested}."


def _control(state: State, selection: Selection, setting: Setting) -> Field:
    common: dict[str, Any] = {
        "name": setting.name,
        "label": setting.label,
        "help": setting.help,
        "value": setting.value,
        "change": partial(state.set, setting.name),
    }
    if setting.options:
        groups = _groups(setting, selection)
        options = {key: setting.options[key] for key in groups or setting.options}
        return Select(**common, options=options, refused=setting.refused, groups=groups)
    parameter = setting.parameter
    if isinstance(parameter, param.Boolean):
        return Checkbox(**common)
    if isinstance(parameter, declared.Numbers):
        return Numbers(**common)

    whole = isinstance(parameter, param.Integer)
    low, limit = parameter.bounds
    limit = math.inf if limit is None else limit
    if whole and limit - low < _MOST_LISTED_NUMBERS:
        options = {NOTHING: "None"} if parameter.allow_None else {}
        options |= {str(number): str(number) for number in range(low, int(limit) + 1)}
        common["value"] = setting.title(setting.value)
        return Select(**common, options=options)
    high = min(_reach(setting, selection), limit)
    step = 1 if whole else 10.0 ** (math.floor(math.log10(high)) - 2)
    low += 0 if parameter.inclusive_bounds[0] else step
    mark = setting.usual if setting.name == "epsilon" else None
    return Number(**common, low=low, high=high, step=step, mark=mark)


def _groups(setting: Setting, selection: Selection) -> dict[str, str]:
    """The heading of each option, in the order to list them; empty for a plain list."""
    if setting.name == "measure":
        return {key: family_of(kind) for key, kind in measures_by_family(selection.models).items()}
    if setting.name != "local_metric":
        return {}
    groups = {
        key: "States" if key in STATE_METRICS else "States and more" for key in setting.options
    }
    return groups | dict.fromkeys(selection.metrics, "From Python")


def _reach(setting: Setting, selection: Selection) -> float:
    """Where a slider ends. Its box takes any number."""
    name, a, b = setting.name, selection.a, selection.b
    if name in _REACH_IN_COSTS:
        return float(max(_REACH_IN_COSTS[name] * selection.typical_cost, 2 * (setting.usual or 0)))
    if name == "delta":
        in_steps = selection.flat_settings["delta_unit"] == "steps"
        return float(max(len(run) if in_steps else np.ptp(run.clock) for run in (a, b))) or 1.0
    soft_limit = (setting.parameter.softbounds or (None, None))[1]
    return float(_OTHER_REACHES.get(name) or soft_limit or _SLIDER_REACH * (setting.usual or 1))
