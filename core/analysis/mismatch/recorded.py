"""What was stored beside the states of a stretch."""

from typing import Any

import numpy as np

from warplens.analysis.mismatch.trail import Trail
from warplens.data import Trajectory

_FIELDS = ("events", "rewards", "actions", "observations")
_MOST_PAIRS, _MOST_VALUES = 60, 32


def recorded(trail: Trail, rows: slice) -> list[list[str]]:
    """Headings, then a row for A and one for B at each pair; empty if neither stores anything.

    Of a long stretch it has evenly spaced pairs, and those with an event.
    """
    fields = [f for f in _FIELDS if any(getattr(run, f) is not None for run in trail.given)]
    pairs = np.stack([trail.steps[k][trail.nearest[rows, k]] for k in (0, 1)])
    is_shown = np.arange(pairs.shape[1]) % ((pairs.shape[1] - 1) // _MOST_PAIRS + 1) == 0
    for run, steps in zip(trail.given, pairs, strict=True):
        eventful = np.isin(steps, list((run.events or {}).values()))
        is_shown |= eventful & (np.diff(steps, prepend=-1) != 0)
    table = [
        [side, f"{step:,}", *(_cell(run, field, step) for field in fields)]
        for pair in pairs.T[is_shown].tolist()
        for side, run, step in zip("AB", trail.given, pair, strict=True)
    ]
    return [["", "Step", *map(str.capitalize, fields)], *table] if fields else []


def _cell(run: Trajectory, field: str, step: int) -> str:
    if field == "events":
        return ", ".join(str(name) for name, at in (run.events or {}).items() if at == step)
    # A row between steps belongs to the step that it leaves, so the last step has none.
    rows = getattr(run, field)
    return _spelled(rows[step]) if rows is not None and step < len(rows) else ""


def _spelled(row: Any) -> str:
    """In columns of one width, so that A's and B's values line up."""
    values = np.ravel(row)
    words = [
        f"{value: .4g}" if isinstance(value, float) else str(value)
        for value in values[:_MOST_VALUES].tolist()
    ]
    rest = [f"… ({len(values):,} in all)"] * (len(values) > _MOST_VALUES)
    return " ".join(word.ljust(10) for word in words + rest).rstrip()
