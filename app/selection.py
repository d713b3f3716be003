"""From a visitor's choices to the pair and the fitted measure that every page works on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from warplens.app.choices import Choices
from warplens.app.files import DataFile, Reading
from warplens.app.measure_settings import Setting, applicable
from warplens.app.opening import Opened, Opener
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.settings import from_settings, to_settings
from warplens.metrics import LatentMetric


@dataclass(frozen=True, eq=False)
class Selection:
    """Choices made real.

    Attributes:
        choices: What was asked for, less whatever could not be done.
        readings: A's file, then B's if it is another one. The measure is fitted on all of them.
        measure: None if it cannot be built or fitted; `problem` then says why.
        notices: What was done otherwise than asked.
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

    @property
    def flat_settings(self) -> dict[str, Any]:
        return {setting.name: setting.value for setting in self.settings}


class Selector:
    """Makes selections for one visitor, and remembers the metrics that it has fitted."""

    def __init__(self) -> None:
        self._opener = Opener()
        self._fitted_metric: Callable[..., LatentMetric] = lru_cache(4)(_fitted_metric)

    def select(
        self, choices: Choices, files: Mapping[str, DataFile], previous: Choices | None = None
    ) -> Selection:
        opened = self._opener.open(choices, files, previous)
        choices, readings, a, b = opened.choices, opened.readings, opened.a, opened.b
        notices = list(opened.notices)

        settings, kept = applicable(choices.settings, a, b), dict(choices.settings)
        for setting in settings:
            if (asked := kept.get(setting.name, "")) in setting.refused:
                notices.append(
                    f"{setting.refused[asked]}, so {setting.label.lower()} is now "
                    f"{setting.options[setting.value]} instead of {setting.options[asked]}."
                )
                kept[setting.name] = setting.value
        choices = replace(choices, settings=kept)

        selection = Selection(choices, readings, a, b, settings, None, None, notices, opened)
        if conflict := opened.conflict:
            return replace(selection, problem=conflict)
        try:
            return replace(selection, measure=self._fitted(selection.flat_settings, readings))
        except InputError as error:
            return replace(selection, problem=str(error))

    def _fitted(self, settings: Mapping[str, Any], readings: tuple[Reading, ...]) -> Measure:
        measure = from_settings(settings)
        metric = measure.local_metric
        _, *parameters = to_settings(metric, "local_metric").items()
        fitted = self._fitted_metric(type(metric), tuple(parameters), readings)
        return measure.replace(local_metric=fitted).fit(_everything_in(readings))


def _fitted_metric(
    kind: type[LatentMetric], parameters: tuple[tuple[str, Any], ...], readings: tuple[Reading, ...]
) -> LatentMetric:
    """As a copy, in which the fitted arrays count as given: a later `fit` keeps them."""
    return kind(**dict(parameters)).fit(_everything_in(readings)).replace()


def _everything_in(readings: tuple[Reading, ...]) -> list[Trajectory]:
    return [trajectory for reading in readings for trajectory in reading.runs]
