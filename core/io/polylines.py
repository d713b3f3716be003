"""The Porto taxi layout: a row for each trip, with its points as JSON in one cell."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from warplens.arrays import Floats
from warplens.data import Collection
from warplens.io import columns
from warplens.io.cells import Column, refuse
from warplens.io.options import ReadOptions
from warplens.io.table_rows import cells_of, read_clock
from warplens.io.tracks import POSITION, Track, from_tracks
from warplens.names import listed, words

SECONDS_PER_POINT = 15


def polyline_column(table: pd.DataFrame) -> str | None:
    return next((name for name in table.columns if words(name) == ("polyline",)), None)


def from_polylines(
    table: pd.DataFrame, name: str, options: ReadOptions, notes: Sequence[str]
) -> Collection:
    for option in ("id_column", "label_column"):
        options.offer(option, table.columns)
    id_names = columns.id_columns(table, options)[: None if options.id_column else 1]
    label = columns.label_column(table.columns, options)
    clock = read_clock(table, options)
    starts = clock.values if clock and clock.is_seconds else np.full(len(table), np.nan)
    timing = {key: options.choices[key] for key in ("time_column", "time_unit", "date_format")}

    rows = np.arange(len(table))
    cells = {other: cells_of(table[other], rows) for other in table.columns if other != name}
    kept = [n for n in cells if n not in (*id_names, label, *(clock.columns if clock else ()))]
    gapped = [n for n in cells if words(n) == ("missing", "data")]
    tracks, untimed = [], []
    for k, cell in enumerate(table[name].tolist()):
        id, points = (
            "/".join(str(cells[n][k]) for n in id_names) or str(k),
            _points(table[name], k, cell),
        )
        times: Floats | None = starts[k] + SECONDS_PER_POINT * np.arange(len(points))
        if np.isnan(starts[k]) or any(str(cells[n][k]).lower() in ("true", "1") for n in gapped):
            times = None
            untimed.append(id)
        metadata = {n: cells[n][k] for n in kept}
        tracks.append(Track(id, points, times, cells[label][k] if label else None, metadata))

    notes = [*notes, f"One trip in each row, as [longitude, latitude] pairs in {name!r}."]
    notes += [f"Ids: {listed(id_names)}."] * bool(id_names) + [f"Labels: {label!r}."] * bool(label)
    if clock:
        notes.append(f"{clock.sentence} Points follow every {SECONDS_PER_POINT} s, as in Porto.")
        notes += [f"No times, for missing data: {listed(untimed)}."] * bool(untimed)
    notes += [f"Kept as metadata: {listed(kept)}."] * bool(kept)
    inner = replace(options, time_column=None, time_unit="s", date_format=None)
    runs = from_tracks(tracks, POSITION, inner, notes)
    options.choices.update(timing)
    options.settle(id_column=id_names or "", label_column=label or "")
    return Collection(
        runs, reading=[s for s in runs.reading if not s.startswith("Times: 'time', t")]
    )


def _points(column: Column, row: int, cell: object) -> Floats:
    try:
        points = np.array([] if pd.isna([cell])[0] else json.loads(str(cell)), dtype=np.float64)
        return points.reshape(len(points), 2)
    except (ValueError, TypeError, RecursionError, OverflowError):
        refuse(column.iloc[[row]], "is no list of [longitude, latitude]", "Correct that cell")
        raise
