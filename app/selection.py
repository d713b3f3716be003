"""From a visitor's choices to the pair and the fitted measure that every page works on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from warplens.app.choices import Choices
from warplens.app.files import DataFile, Reading
from warplens.app.measure_settings import Setting, applicable
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.io.source import SAMPLE_PREFIX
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

    @property
    def flat_settings(self) -> dict[str, Any]:
        return {setting.name: setting.value for setting in self.settings}


class Selector:
    """Makes selections for one visitor, and remembers the metrics that it has fitted."""

    def __init__(self) -> None:
        self._fitted_metric: Callable[..., LatentMetric] = lru_cache(4)(_fitted_metric)

    def select(self, choices: Choices, files: Mapping[str, DataFile]) -> Selection:
        notices: list[str] = []
        choices = _with_usable_files(choices, files, notices)
        first = _read(files[str(choices.file)], choices.key, notices)
        second = _read(files[choices.file_b], choices.key_b, notices) if choices.file_b else first
        readings = tuple(dict.fromkeys([first, second]))
        a = _pick(first, choices.a, 0, notices)
        b = _pick(second, choices.b, 1 if first == second else 0, notices)
        key_b = second.key if choices.file_b else None
        choices = replace(choices, key=first.key, key_b=key_b, a=a.id, b=b.id)

        settings, kept = applicable(choices.settings, a, b), dict(choices.settings)
        for setting in settings:
            if (asked := kept.get(setting.name, "")) in setting.refused:
                notices.append(
                    f"{setting.refused[asked]}, so {setting.label.lower()} is now "
                    f"{setting.options[setting.value]} instead of {setting.options[asked]}."
                )
                kept[setting.name] = setting.value
        choices = replace(choices, settings=kept)

        selection = Selection(choices, readings, a, b, settings, None, None, notices)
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


def _with_usable_files(
    choices: Choices, files: Mapping[str, DataFile], notices: list[str]
) -> Choices:
    @cache
    def is_usable(name: str) -> bool:
        try:
            if name not in files:
                raise InputError(f"The link names {name!r}, which is not open here. Upload it.")
            files[name].read()
        except InputError as error:
            notices.append(str(error))
            return False
        return True

    if choices.file_b is not None and not is_usable(choices.file_b):
        choices = replace(choices, file_b=None, b=None)
    if choices.file is not None and not is_usable(choices.file):
        b = choices.b if choices.file_b else None
        choices = replace(choices, file=None, key=None, a=None, b=b)
    if choices.file is not None:
        return choices
    usable = filter(is_usable, files)
    choices = replace(choices, file=(first := next(usable)))
    # As in `warplens serve a.npy b.npy`.
    is_alone = choices.file_b is None and len(files[first].read().runs) == 1
    if is_alone and not (second := next(usable)).startswith(SAMPLE_PREFIX):
        return replace(choices, file_b=second)
    return choices


def _read(file: DataFile, key: str | None, notices: list[str]) -> Reading:
    try:
        reading = file.read(key)
    except InputError as error:
        notices.append(str(error))
        reading = file.read()
    if reading.is_guess:
        notices.append(
            f"Several arrays in {file.title} could be the states. This is {reading.key!r}; "
            "choose another under Array."
        )
    return reading


def _pick(reading: Reading, id: str | None, place: int, notices: list[str]) -> Trajectory:
    runs, pair = reading.runs, reading.file.pair
    if id is not None:
        try:
            return runs[id]
        except InputError as error:
            notices.append(str(error))
    return runs[pair[place] if pair and pair[place] in runs else min(place, len(runs) - 1)]
