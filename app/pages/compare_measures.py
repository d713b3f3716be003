"""The table of all measures for the current pair."""

import json
import time
from collections.abc import Sequence
from typing import Any

from warplens.analysis.summary import value_text
from warplens.app.components import Measures
from warplens.app.declarations import summary_of
from warplens.app.jobs import Job
from warplens.app.limits import check_interactive
from warplens.app.measure_fields import family_of, measures_by_family
from warplens.app.selection import Selection, Selector
from warplens.app.state import State
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.runtime import check_cancelled

_DELAY = 0.15  # Seconds before each batch, in which a change goes first.
_BATCH_SECONDS = 0.3
_USES = {
    "dtw": "Ignores changes of speed",
    "pdtw": "Ignores changes of speed, and jitter",
    "soft_dtw_divergence": "Weighs all alignments; 0 against itself",
    "soft_dtw": "Weighs all alignments; can be negative",
    "discrete_frechet": "Bounds the worst deviation at the samples",
    "frechet": "Bounds the worst deviation anywhere",
    "edwp": "Ignores how a route was sampled",
    "pointwise": "Treats timing as the signal",
    "hausdorff": "Finds the state that is least covered",
    "transport": "Compares where time is spent, and when",
    "lcss": "Skips outliers for free",
    "edr": "Counts an outlier as one edit",
    "erp": "Prices a skip by its distance from the gap",
    "twed": "Charges for differences in time",
}

Rows = dict[str, dict[str, Any]]


class MeasureTable:
    """It works only while it is in view: its first use of a measure holds numba's compiler."""

    def __init__(self, state: State) -> None:
        self._state, self.card = state, Measures(heading="All measures")
        self._job: Job[Rows] = state.new_job(_DELAY)
        self._rows: Rows = {}
        self._rows_are_for: object = None
        self._is_in_view = False
        self.card.on_msg(self._receive)

    def compute(self) -> None:
        if (selection := self._state.selection) is None:
            return
        # Another measure alone changes no row, so a click leaves the table as it is.
        settings = {k: v for k, v in selection.choices.settings.items() if k != "measure"}
        subject = selection.a, selection.b, selection.readings, settings
        if subject != self._rows_are_for:
            self._rows, self._rows_are_for = {}, subject
        while self._is_in_view and (missing := self._missing(selection)):
            batch = self._job(
                _batch, self._state.selector, selection, missing, key=(subject, missing)
            )
            if batch is None:
                return
            self._rows |= batch

    def draw(self) -> None:
        if selection := self._state.selection:
            rows = [
                {"key": key, "family": family_of(kind), "title": kind.title}
                | {"about": _USES.get(key) or summary_of(kind), **self._rows.get(key, {})}
                for key, kind in measures_by_family(selection.models).items()
            ]
            self.card.param.update(rows=json.dumps(rows), chosen=selection.flat_settings["measure"])

    def _missing(self, selection: Selection) -> list[str]:
        return [key for key in measures_by_family(selection.models) if key not in self._rows]

    def _receive(self, event: Any) -> None:
        if "measure" in event.data:
            self._state.set("measure", str(event.data["measure"]))
        else:
            self._is_in_view = bool(event.data["is_in_view"])
            self._state.refresh()


def _batch(selector: Selector, selection: Selection, keys: Sequence[str]) -> Rows:
    """The first few rows, so that a slow one does not keep the others from showing."""
    rows, deadline = {}, time.monotonic() + _BATCH_SECONDS
    for key in keys:
        check_cancelled()
        try:
            rows[key] = _row(selector.measure_instead(selection, key), selection)
        except InputError as error:
            rows[key] = {"refusal": str(error)}
        if time.monotonic() > deadline:
            break
    return rows


def _row(measure: Measure, selection: Selection) -> dict[str, Any]:
    check_interactive(measure, selection.a, selection.b)
    result = measure.compare(selection.a, selection.b)
    return {
        "title": measure.label,
        "text": value_text(result),
        "exact": repr(result.value),
        "unit": measure.unit,
        "local_metric": measure.local_metric.title,
        "is_metric": _is_metric(measure),
    }


def _is_metric(measure: Measure) -> str:
    if measure.is_metric:
        return "Yes"
    has_window = measure.values().get("window") is not None
    return "Without the window" if has_window and measure.replace(window=None).is_metric else "No"
