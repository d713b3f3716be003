"""Events and segments in a long table: a step's cell lists the names of those at it, as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from warplens.arrays import Ints
from warplens.data import Collection
from warplens.data.selection import segments_among
from warplens.errors import InputError
from warplens.io.cells import Column, refuse
from warplens.io.columns import EVENTS_COLUMN, SEGMENTS_COLUMN

Ranges = dict[str, list[tuple[int, int]]]


def mark_columns(runs: Collection) -> Iterator[tuple[str, Any]]:
    """Each of the two that any trajectory has marks for."""
    named: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    start = 0
    for run in runs:
        for name, step in (run.events or {}).items():
            if step not in range(len(run)):
                raise InputError(
                    f"{run.name} has no step {step!r} for its event {name!r}. Correct that, or "
                    "save it as .warplens."
                )
            named[EVENTS_COLUMN][start + int(step)].append(str(name))
        segments = segments_among(run, np.arange(len(run))) if run.metadata else None
        for name, ranges in (segments or {}).items():
            for step in {step for first, last in ranges for step in range(first, last + 1)}:
                named[SEGMENTS_COLUMN][start + step].append(str(name))
        start += len(run)
    for header, names in named.items():
        cells = np.full(start, None, object)
        cells[list(names)] = [json.dumps(own) for own in names.values()]
        yield header, cells


def marked_ranges(column: Column, bounds: Ints) -> list[Ranges]:
    """For each trajectory, where each name stands. The column is in the order of the steps."""
    found: list[Ranges] = [{} for _ in range(len(bounds) - 1)]
    rows = np.flatnonzero(column.notna())
    owners = bounds.searchsorted(rows, "right") - 1
    steps, cells = (rows - bounds[owners]).tolist(), column.iloc[rows].tolist()
    for row, owner, step, cell in zip(rows, owners, steps, cells, strict=True):
        if (names := _names(cell)) is None:
            refuse(
                column.iloc[[int(row)]], "is no list of names", 'Spell it as ["grasp"], or empty it'
            )
        for name in names or ():
            ranges = found[owner].setdefault(name, [])
            goes_on = ranges and ranges[-1][1] >= step - 1
            ranges.append((ranges.pop()[0] if goes_on else step, step))
    return found


def _names(cell: object) -> list[str] | None:
    with suppress(ValueError, RecursionError):
        names = json.loads(str(cell))
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return names
    return None
