"""Export to CSV and Parquet: a long table with one row for each step."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pandas as pd

from warplens.arrays import Floats
from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.columns import OBSERVATION_PREFIX, STATE_PREFIX, state_columns
from warplens.io.export_fields import (
    check_exportable,
    descriptions,
    plain_metadata,
    shared_columns,
    shared_space,
    valid_steps,
)
from warplens.io.from_episodes import dimension_names
from warplens.io.options import ReadOptions
from warplens.io.table_marks import mark_columns
from warplens.io.writing import inert_text
from warplens.names import distinct


def write_csv(runs: Collection, stream: IO[bytes]) -> None:
    # The byte-order mark is what tells a spreadsheet that the text is UTF-8.
    _table(runs, inert_text).to_csv(stream, index=False, encoding="utf-8-sig", lineterminator="\n")


def write_parquet(runs: Collection, stream: IO[bytes]) -> None:
    table = _table(runs, str)
    table.attrs = dict(shared_space(runs).items())
    table.to_parquet(stream, index=False)


def _table(runs: Collection, as_text: Callable[[str], str]) -> pd.DataFrame:
    check_exportable(runs)
    lengths = [len(run) for run in runs]

    def repeated(values: list[Any]) -> Any:
        if not all(isinstance(value, int | float | np.number) for value in values):
            values = [None if value is None else as_text(str(value)) for value in values]
        return pd.Series(values).repeat(lengths).array

    columns: list[tuple[str, Any]] = [
        ("traj_id", repeated(runs.ids)),
        ("step", np.concatenate([np.arange(length) for length in lengths])),
    ]
    if (times := _stacked(runs, "times")) is not None:
        columns.append(("time_s", times[:, 0]))
    names = shared_columns(runs) or [f"z{k}" for k in range(runs[0].dim)]
    is_valid = valid_steps(runs)
    headers = {"states": _state_headers(names), "std": [f"{name}_std" for name in names]}
    for field, spelled in headers.items():
        if (values := _stacked(runs, field)) is not None:
            columns += zip(spelled, np.where(is_valid, values.T, np.nan), strict=True)
    for field, name in (("actions", "action"), ("rewards", "reward")):
        if (values := _stacked(runs, field)) is not None:
            spelled = dimension_names(name, values.shape) if values.shape[1] > 1 else [name]
            columns += zip(spelled, values.T, strict=True)
    if (values := _stacked(runs, "observations")) is not None:
        columns += [(f"{OBSERVATION_PREFIX}{k}", column) for k, column in enumerate(values.T)]
    columns += mark_columns(runs)
    columns += [(name, repeated(own)) for name, own in descriptions(runs).items()]
    columns += [(f"meta_{name}", repeated(own)) for name, own in plain_metadata(runs).items()]
    header = distinct(as_text(name) for name, _ in columns)
    return pd.DataFrame(dict(zip(header, (values for _, values in columns), strict=True)))


def _state_headers(names: list[str]) -> list[str]:
    """Marked as states, if `load` would leave some out or put them in another order."""
    with suppress(InputError):
        probe = pd.DataFrame(np.zeros((1, len(names))), columns=distinct(names))
        if state_columns(probe, ReadOptions(), []) == names:
            return names
    return [STATE_PREFIX + name for name in names]


def _stacked(runs: Collection, field: str) -> Floats | None:
    """A row for each step. It is NaN where a trajectory has none, as after its last transition."""
    parts = [getattr(run, field) for run in runs]
    parts = [None if p is None or p.dtype.kind not in "biuf" else p for p in parts]
    widths = [0 if part is None else math.prod(part.shape[1:]) for part in parts]
    if not any(widths):
        return None
    rows, start = np.full((sum(map(len, runs)), max(widths)), np.nan), 0
    for run, part, width in zip(runs, parts, widths, strict=True):
        if part is not None:
            rows[start : start + len(part), :width] = part.reshape(len(part), width)
        start += len(run)
    return rows
