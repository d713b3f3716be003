"""From a visitor's choices to the pair and the fitted measure that every page works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from warplens.analysis.sampled_costs import typical_cost
from warplens.app.choices import Choices
from warplens.app.declarations import Metrics, Models, Setting, Supplied, values_of
from warplens.app.files import DataFile, Reading
from warplens.app.fitting import Fitter
from warplens.app.measure_settings import AppliedSettings
from warplens.app.models import with_models
from warplens.app.opening import Opened, Opener
from warplens.data import Collection, Trajectory
from warplens.errors import InputError
from warplens.measures import MEASURES, Measure
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.recipe import without_window
from warplens.measures.settings import NOTHING
from warplens.metrics import LatentMetric


@dataclass(frozen=True, eq=False)
class Selection:
    """Choices made real.

    Attributes:
        choices: What was asked for, less whatever could not be done.
        readings: A's file, then B's if it is another one. The measure is fitted on all of them.
        measure: None if it cannot be built or fitted; `problem` then says why.
        notices: What was done otherwise than asked.
        metrics: The local metrics that came from Python, by name.
        models: The learned measures that the operator named, by their keys in the menu.
        typical_cost: Between a state of A and one of B. It gives sliders their scale.
    """

    choices: Choices
    readings: tuple[Reading, ...]
    a: Trajectory
    b: Trajectory
    settings: Sequence[Setting]
    measure: Measure | None
    problem: str | None
    notices: Sequence[str]
    opened: Opened
    metrics: Metrics
    models: Models = field(default_factory=dict)
    typical_cost: float = 1.0

    @property
    def flat_settings(self) -> dict[str, Any]:
        return values_of(self.settings)

    @property
    def runs(self) -> Collection:
        """A's collection."""
        return self.readings[0].runs

    @property
    def others(self) -> Collection:
        """B's, which may be the same one."""
        return self.readings[-1].runs

    def for_any_pair(self) -> "Selection":
        """A window whose width the visitor has not set is sized for A and B alone, so it goes."""
        window = self.measure and self.measure.values().get("window")
        is_theirs = window and window.width in self.choices.settings
        return self if is_theirs else self.without_window()

    def without_window(self) -> "Selection":
        """The very same object if it has none."""
        if self.measure is None or (window := self.measure.values().get("window")) is None:
            return self
        settings = [
            replace(each, value=NOTHING) if each.name == "window" else each
            for each in self.settings
            if each.name not in window.parameters()
        ]
        return replace(self, settings=settings, measure=without_window(self.measure))


class Selector:
    """Makes selections for one visitor, and remembers what it has fitted."""

    def __init__(self, supplied: Supplied | None = None) -> None:
        given = (supplied or {}).items()
        self._metrics = {name: each for name, each in given if isinstance(each, LatentMetric)}
        self._models = {name: each for name, each in given if isinstance(each, EmbeddingMeasure)}
        self._fitter = Fitter(self._metrics)
        self._typical_cost = lru_cache(1)(typical_cost)
        self._opener = Opener()

    def select(
        self, choices: Choices, files: Mapping[str, DataFile], previous: Choices | None = None
    ) -> Selection:
        opened = self._opener.open(choices, files, previous)
        choices, readings, a, b = opened.choices, opened.readings, opened.a, opened.b
        notices = list(opened.notices)

        chosen, key = dict(choices.settings), choices.settings.get("measure")
        if key is not None and key not in MEASURES:
            del chosen["measure"]
            if key not in self._models:
                notices.append(f"There is no model {key!r}. Start the app with --model FILE.")
        applied = AppliedSettings(chosen, a, b, self._metrics)
        if key not in self._models:
            choices = replace(choices, settings=applied.kept())
            notices += applied.notices()
        settings = with_models(applied.settings(), self._models, key)
        supplied = self._metrics, self._models
        selection = Selection(
            choices, readings, a, b, settings, None, None, notices, opened, *supplied
        )
        if conflict := opened.conflict:
            return replace(selection, problem=conflict)
        try:
            if key in self._models:
                self._models[key].check(a, b)
                return replace(selection, measure=self._models[key])
            return self._fitted(selection, applied.measure)
        except InputError as error:
            return replace(selection, problem=str(error))

    def measure_instead(self, selection: Selection, key: str) -> Measure:
        """The fitted measure that choosing this one would give, if the local metric can stay."""
        if conflict := selection.opened.conflict:
            raise InputError(conflict)
        if key in self._models:
            return self._models[key]
        chosen = {**selection.choices.settings, "measure": key}
        applied = AppliedSettings(chosen, selection.a, selection.b, self._metrics)
        if reason := applied.overruled.get("local_metric") or applied.overruled.get("base_metric"):
            raise InputError(reason)
        return self._fitter.fit(applied.measure, selection.readings)[0]

    def _fitted(self, selection: Selection, unfitted: Measure) -> Selection:
        measure, suggested = self._fitter.fit(unfitted, selection.readings)
        settings = [
            replace(each, value=getattr(measure, each.name), usual=suggested[each.name])
            if each.name in suggested
            else each
            for each in selection.settings
        ]
        pair = selection.a, selection.b
        cost = self._typical_cost(measure.local_metric, measure.z_normalize, *pair)
        return replace(selection, measure=measure, settings=settings, typical_cost=cost)
