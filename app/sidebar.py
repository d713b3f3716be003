"""The controls for the data and the measure."""

import math
from collections.abc import Iterator
from functools import partial

import param

from warplens.app.components import Form
from warplens.app.fields import Button, Field, Note, Number, Select
from warplens.app.measure_settings import Setting
from warplens.app.selection import Selection
from warplens.app.sidebar_data import DataFields
from warplens.app.state import State

_SLIDER_REACH = 5  # Times the recommended value, which for a window spans the whole pair.


class Sidebar:
    def __init__(self, state: State) -> None:
        self._state, self.form = state, Form()
        self._data_fields = DataFields(state)

    def compute(self) -> None:
        """The sidebar shows only the selection."""

    def draw(self) -> None:
        if selection := self._state.selection:
            self.form.present([*self._data_fields.of(selection), *self._measure_fields(selection)])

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
