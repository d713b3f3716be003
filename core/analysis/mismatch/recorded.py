"""What was stored beside the states of a stretch."""

from typing import Any

import numpy as np

from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.summary import quantity
from warplens.arrays import Ints
from warplens.data import Trajectory

_FIELDS = {"actions": "Action", "rewards": "Reward", "observations": "Observation"}
_MOST_ROWS, _MOST_VALUES = 60, 16


def recorded(trail: Trail, rows: slice) -> list[list[str]]:
    """A table under a row of headings; empty if neither side stores anything.

    Of a long stretch it has evenly spaced pairs, and those with an event.
    """
    pairs = np.stack([trail.steps[k][trail.nearest[rows, k]] for k in (0, 1)])
    is_shown = np.arange(pairs.shape[1]) % ((pairs.shape[1] - 1) // _MOST_ROWS + 1) == 0
    for run, steps in zip(trail.given, pairs, strict=True):
        eventful = np.isin(steps, list((run.events or {}).values()))
        is_shown |= eventful & (np.diff(steps, prepend=-1) != 0)
    sides = list(zip("AB", trail.given, pairs[:, is_shown], strict=True))
    columns = [[f"Event, {name}", *_events(run, steps)] for name, run, steps in sides if run.events]
    for field, title in _FIELDS.items():
        for name, run, steps in sides:
            if (values := getattr(run, field)) is not None:
                # A row between steps belongs to the step that it leaves, so the last has none.
                cells = (_spelled(values[step]) if step < len(values) else "" for step in steps)
                columns.append([f"{title}, {name}", *cells])
    places = [[name, *(f"{step:,}" for step in steps)] for name, _, steps in sides]
    return [list(row) for row in zip(*places, *columns, strict=True)] if columns else []


def _events(run: Trajectory, steps: Ints) -> list[str]:
    events = (run.events or {}).items()
    return [", ".join(str(name) for name, at in events if at == step) for step in steps]


def _spelled(row: Any) -> str:
    values = np.ravel(row)
    words = [
        quantity(value) if isinstance(value, float) else str(value)
        for value in values[:_MOST_VALUES].tolist()
    ]
    return "  ".join(words + [f"… ({len(values):,})"] * (len(values) > _MOST_VALUES))
