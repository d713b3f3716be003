"""The controls for the data and the measure."""

import math
from collections.abc import Iterator
from functools import partial

import param

from warplens.app.components import Form
from warplens.app.fields import Button, Field, Note, Number, Picker, Select, Upload
from warplens.app.files import Reading
from warplens.app.measure_settings import Setting
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.data import Trajectory

_SLIDER_REACH = 5  # Times the recommended value, which for a window spans the whole pair.


class Sidebar:
    def __init__(self, state: State) -> None:
        self._state, self.form = state, Form()
        self._upload = Upload(name="upload", open=state.upload, refuse=state.notify)

    def compute(self) -> None:
        self._upload.is_reading = self._state.is_reading_upload

    def draw(self) -> None:
        if selection := self._state.selection:
            self.form.present([*self._data_fields(selection), *self._measure_fields(selection)])

    def _data_fields(self, selection: Selection) -> Iterator[Field]:
        choose, choices = self._state.choose, selection.choices
        first, last = selection.readings[0], selection.readings[-1]
        titles = {name: file.title for name, file in self._state.files.items()}

        yield Field(name="data", label="Data")
        yield Select(
            name="file",
            help=first.file.description or "File",
            options=titles,
            value=choices.file,
            change=self._state.open,
        )
        yield self._upload
        if len(first.runs.keys) > 1:
            yield Select(
                name="key",
                label="Array",
                options=_key_titles(first),
                value=choices.key or "",
                change=lambda key: choose(key=key or None, a=None, b=choices.file_b and choices.b),
            )
        yield self._picker("a", selection.a, first)
        yield self._picker("b", selection.b, last)
        yield Select(
            name="file_b",
            label="B’s file",
            options={"": "Same as A’s"} | titles,
            value=choices.file_b or "",
            change=lambda name: choose(file_b=name or None, key_b=None, b=None),
        )
        if choices.file_b and len(last.runs.keys) > 1:
            yield Select(
                name="key_b",
                label="B’s array",
                options=_key_titles(last),
                value=choices.key_b or "",
                change=lambda key: choose(key_b=key or None, b=None),
            )
        for side, reading in zip("AB", selection.readings, strict=False):
            whose = "the" if first == last else f"{side}’s"
            lines = [*filter(None, [reading.file.description]), *reading.runs.reading]
            yield Note(name=f"reading_{side}", label=f"How {whose} file was read", lines=lines)

    def _picker(self, side: str, run: Trajectory, reading: Reading) -> Picker:
        return Picker(
            name=side,
            label=side.upper(),
            value=run.id,
            detail=f"{len(run):,} × {run.dim:,}",
            runs=reading.runs,
            change=lambda id: self._state.choose(**{side: id}),
        )

    def _measure_fields(self, selection: Selection) -> Iterator[Field]:
        yield Field(name="comparison", label="Comparison")
        for setting in selection.settings:
            if len(setting.options) > 1 or type(setting.value) in (int, float):
                yield self._control(setting)
        if selection.measure and selection.measure.local_metric.needs_fit:
            count = sum(len(reading.runs) for reading in selection.readings)
            files = "the file" if len(selection.readings) == 1 else "both files"
            runs = "the one trajectory" if count == 1 else f"all {count:,} trajectories"
            yield Note(name="fit", lines=[f"Fitted on {runs} in {files}."])
        if any(setting.value != setting.usual for setting in selection.settings):
            reset = partial(self._state.choose, settings={})
            yield Button(name="reset", label="Use the recommended recipe", press=reset)

    def _control(self, setting: Setting) -> Field:
        name, label, value = setting.name, setting.label, setting.value
        change = partial(self._state.set, name)
        if setting.options:
            return Select(
                name=name,
                label=label,
                help=setting.help,
                value=value,
                change=change,
                options=setting.options,
                refused=setting.refused,
            )
        low, high = setting.parameter.bounds or (None, None)
        high = min(_SLIDER_REACH * (setting.usual or 1), math.inf if high is None else high)
        whole = isinstance(setting.parameter, param.Integer)
        return Number(
            name=name,
            label=label,
            help=setting.help,
            value=value,
            change=change,
            low=low or 0,
            high=high,
            step=1 if whole else 10.0 ** (math.floor(math.log10(high)) - 2),
        )


def _key_titles(reading: Reading) -> dict[str, str]:
    return {"": "Automatic"} | {key: key for key in reading.runs.keys}
