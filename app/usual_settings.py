"""The values of the settings that a visitor has not touched. They follow the pair."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure, PointwiseMeasure, Window
from warplens.measures.recipe import moderate_window
from warplens.measures.settings import to_settings
from warplens.measures.windows import round_up

_WIDENINGS = (1, 2, 4, 8)  # The last makes a moderate window span the whole pair.
_WITHOUT_ORIGIN = ("cosine", "spherical")  # The zero vector has no direction.


def usual_metric(kind: type[Measure], recipe: Measure) -> dict[str, Any]:
    """The recipe's, unless the measure declares one of its own, as soft-DTW does."""
    settings = to_settings(recipe.local_metric, "local_metric")
    if kind.local_metric.key == Measure.local_metric.key:
        return settings
    if "dimension_mask" not in settings:
        return {"local_metric": kind.local_metric.key}
    return settings | {"base_metric": kind.local_metric.key}


def usual_values(measure: Measure, recipe: Measure, a: Trajectory, b: Trajectory) -> dict[str, Any]:
    """Where a declared default would be refused for this pair, a value that is not."""
    usual, settings = {"normalize": recipe.values()["normalize"]}, to_settings(measure)
    if settings.get("base_metric", settings["local_metric"]) in _WITHOUT_ORIGIN:
        usual["gap"] = "1.0"
    for noun, rows in (("action", a.actions), ("reward", a.rewards)):
        if rows is not None and len(rows) == len(a):
            usual[f"{noun}_alignment"] = "state"
    if isinstance(measure, PointwiseMeasure) and not _can_compare(PointwiseMeasure(), a, b):
        usual["resample"] = "elapsed"
    if settings.get("divergence") == "symmetric_kl":
        stds = np.concatenate([side.std[side.steps] for side in (a, b) if side.std is not None])
        if not stds.all():
            usual["min_std"] = round_up(float(stds[stds > 0].min()) if stds.any() else 1.0, 1)
    return usual


def usual_window(
    measure: Measure, recipe: Measure, a: Trajectory, b: Trajectory, stated: Mapping[str, Any]
) -> dict[str, Any]:
    """The recipe's window unless another is stated, and wide enough to leave a path."""
    values = measure.values()
    # A window around the diagonal would keep an open end from going where it fits best.
    if "window" not in values or ("window" not in stated and values["boundary"] != "closed"):
        return {}
    recommended = recipe.values()["window"]
    if "window" in stated and values["window"] is None:
        return {"window": recommended.key}
    kind = type(values["window"] or recommended)
    moderate = moderate_window(kind, measure.prepare(a), measure.prepare(b))

    def fits(window: Window) -> bool:
        others = {k: v for k, v in stated.items() if k in kind.parameters() and k != kind.width}
        return _can_compare(measure.replace(window=window.replace(**others)), a, b)

    width = getattr(moderate, kind.width)
    wider = (moderate.replace(**{kind.width: factor * width}) for factor in _WIDENINGS)
    window = moderate if kind.width in stated else next(filter(fits, wider), moderate)
    return to_settings(window, "window") | {"window": recommended.key}


def _can_compare(measure: Measure, a: Trajectory, b: Trajectory) -> bool:
    try:
        measure.check(a, b)
    except InputError:
        return False
    return True
