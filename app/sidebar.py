"""The controls for the data and the measure."""

from itertools import chain

from warplens.app.components import Form
from warplens.app.measure_fields import measure_fields
from warplens.app.sidebar_data import DataFields
from warplens.app.state import State


class Sidebar:
    def __init__(self, state: State) -> None:
        self._state, self.form = state, Form()
        self._data_fields = DataFields(state)

    def compute(self) -> None:
        """The sidebar shows only the selection."""

    def draw(self) -> None:
        if selection := self._state.selection:
            fields = self._data_fields.of(selection), measure_fields(self._state, selection)
            self.form.present(chain(*fields))
