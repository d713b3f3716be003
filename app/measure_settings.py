"""Which settings apply to a pair, and their values: the visitor's, or else the usual ones.

Where two settings exclude each other, one that was touched beats one that was not, and a later
touch beats an earlier one. So the result always builds a measure.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import param

from warplens.app.declarations import Metrics, Setting, spelled_out, values_of
from warplens.app.usual_settings import usual_metric, usual_values, usual_window
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import MEASURES, Measure, recommended
from warplens.measures.result import in_seconds
from warplens.measures.settings import expand_shorthand, from_settings, to_settings
from warplens.metrics import LatentMetric, SubspaceMetric

_IN_SECONDS = ("timestamp", "time", "elapsed", "seconds")  # Options that need timestamps.
_OPTIONAL_FIELDS = ("std", "actions", "rewards")


class AppliedSettings:
    """A visitor's settings, or a command's flags, applied to one pair.

    Attributes:
        measure: What they build, unfitted.
        overruled: Why each of the visitor's settings that had to give way did so.
    """

    def __init__(
        self, chosen: Mapping[str, Any], a: Trajectory, b: Trajectory, metrics: Metrics
    ) -> None:
        self._a, self._b, self._metrics = a, b, metrics
        self._given = {name: value for name, value in chosen.items() if value is not None}
        self._chosen = expand_shorthand(self._given)
        recipe = recommended(a, b)
        self._stated = {"measure": self._chosen.get("measure", recipe.key)}
        self.overruled: dict[str, str] = {}

        self._usual = {"measure": recipe.key}
        if "local_metric" in self._chosen:
            self._try_chosen("local_metric")
        self._add_usual(usual_metric(MEASURES[self._stated["measure"]], recipe))
        others = [name for name in self._chosen if name not in ("measure", "local_metric")]
        for name in others[::-1]:
            self._try_chosen(name)
        # One may have waited for another, as the cost of unmatched ends does for an open end.
        for name in list(self.overruled):
            self._try_chosen(name)
        self._add_usual(usual_values(self._built(), recipe, a, b))
        with suppress(InputError):  # No window can go with the rest, or comparing will object.
            self._add_usual(usual_window(self._built(), recipe, a, b, self._stated))
        self.measure = self._built()

    def settings(self) -> list[Setting]:
        """All that the measure has, with whatever has no meaning here marked."""
        return list(map(self._marked, self._spelled_out()))

    def values(self) -> dict[str, Any]:
        """As flat settings."""
        return values_of(self._spelled_out())

    def kept(self) -> dict[str, Any]:
        """The visitor's settings, less those that gave way."""
        dropped = set(self.overruled)
        if "window" in dropped:
            dropped |= {name for name in self._chosen if "window" in expand_shorthand({name: 0})}
        return {name: value for name, value in self._given.items() if name not in dropped}

    def notices(self) -> list[str]:
        return [
            f"{self.overruled[each.name]}, so “{each.label}” is now {each.title(each.value)} "
            f"instead of {each.title(self._chosen[each.name])}."
            for each in self._spelled_out()
            if each.name in self.overruled
        ]

    def _try_chosen(self, name: str) -> None:
        self.overruled.pop(name, None)
        if reason := self._refusal(self._stated | {name: self._chosen[name]}):
            self.overruled[name] = reason
        else:
            self._stated[name] = self._chosen[name]

    def _add_usual(self, usual: Mapping[str, Any]) -> None:
        self._usual |= usual
        # A base may suit only the dimensions that a mask keeps.
        for name, value in sorted(usual.items(), key=lambda item: item[0] == "base_metric"):
            if name not in self._stated and not self._refusal(self._stated | {name: value}):
                self._stated[name] = value

    def _spelled_out(self) -> list[Setting]:
        return list(spelled_out(self._stated, self._metrics))

    def _built(self) -> Measure:
        built = _attempt(tuple(self._stated.items()), tuple(self._metrics.items()))
        assert isinstance(built, Measure)
        return built

    def _marked(self, setting: Setting) -> Setting:
        name, usual = setting.name, self._usual.get(setting.name, setting.usual)
        if name not in self._chosen or name in self.overruled:
            usual = setting.value
        elif setting.options and usual not in setting.options:
            usual = setting.usual
        options = () if name == "measure" else setting.options
        refused = {option: why for option in options if (why := self._ruled_out(name, option))}
        return replace(setting, usual=usual, refused=refused, is_offered=self._can_change(setting))

    def _can_change(self, setting: Setting) -> bool:
        if setting.name == "device":  # One pair gains nothing, so it shows only if a URL sets it.
            return bool(setting.value != setting.parameter.default)
        if isinstance(setting.parameter, param.Number):
            other = setting.parameter.crop_to_bounds(1)
            return bool(setting.value) or not self._ruled_out(setting.name, other)
        if isinstance(setting.parameter, param.Boolean):
            return not self._ruled_out(setting.name, not setting.value)
        return len(setting.options) != 1

    def _ruled_out(self, name: str, value: Any) -> str | None:
        """Why a value is not possible, even if all that may give way did."""
        firm = {k: self._stated[k] for k in ("measure", "local_metric") if k in self._stated}
        reason = self._refusal(firm | {name: value})
        return reason if reason and self._refusal(self._stated | {name: value}) else None

    def _refusal(self, stated: Mapping[str, Any]) -> str | None:
        built = _attempt(tuple(stated.items()), tuple(self._metrics.items()))
        if isinstance(built, str):
            return built
        a, b, metric = self._a, self._b, built.local_metric
        if not in_seconds(a, b) and any(v in _IN_SECONDS for v in to_settings(built).values()):
            return "A and B need timestamps"
        for field in _OPTIONAL_FIELDS:
            if field in metric.fields and any(getattr(side, field) is None for side in (a, b)):
                return f"A and B need {field}"
        kept = metric.kept if isinstance(metric, SubspaceMetric) else slice(None)
        if metric.needs_degrees and (a.dim if isinstance(kept, slice) else len(kept)) != 2:
            return "Haversine needs two dimensions, longitude and latitude"
        return None


@lru_cache(maxsize=2048)  # Each change asks about every option in the sidebar again.
def _attempt(
    stated: tuple[tuple[str, Any], ...], metrics: tuple[tuple[str, LatentMetric], ...]
) -> Measure | str:
    """The measure, or the first sentence of its refusal."""
    try:
        return from_settings(values_of(spelled_out(dict(stated), dict(metrics))), dict(metrics))
    except InputError as error:
        return str(error).partition(". ")[0].removesuffix(".")
