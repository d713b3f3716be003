"""The reader for GeoJSON: a line for each trajectory, or a point feature for each step."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import columns
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.from_table import from_table
from warplens.io.options import ReadOptions
from warplens.io.tracks import POSITION, Track, from_tracks
from warplens.names import counted, listed

Feature = dict[str, Any]

LINES = ("LineString", "MultiLineString", "MovingPoint")
TIME_LISTS = ("datetimes", "coordtimes", "times", "timestamps", "time")


def read_geojson(file: OpenFile, options: ReadOptions) -> Collection:
    document = file.json(options)
    if not isinstance(document, dict) or "type" not in document:
        raise InputError("it is JSON, but not GeoJSON. Save the trajectories as CSV or npz.")
    with damage_reported("GeoJSON"):
        features = document.get("features", [document])
        lines = [feature for feature in features if _geometry(feature).get("type") in LINES]
        points = [feature for feature in features if _geometry(feature).get("type") == "Point"]
        if not (used := lines or points):
            raise InputError("it holds neither lines nor points. Save trajectories as LineStrings.")
        table = pd.DataFrame([_scalars(feature) for feature in used], dtype=object)
        table.index = pd.RangeIndex(1, len(used) + 1, name="feature")
        notes = [f"GeoJSON: {counted(len(used), 'line' if lines else 'point')}."]
        if others := len(features) - len(used):
            notes.append(f"Not read: {counted(others, 'other feature')}.")
        if lines:
            tracks = _tracks(lines, table, options, notes)
        else:
            table[POSITION] = np.array([_geometry(p)["coordinates"][:2] for p in points], float)
    if lines:
        return from_tracks(tracks, [*POSITION, "elevation"], options, notes, states=POSITION)
    options = options.with_defaults(state_columns=POSITION)
    return from_table(table.infer_objects(), options, lone_id=file.stem, notes=notes)


def _tracks(
    lines: list[Feature], table: pd.DataFrame, options: ReadOptions, notes: list[str]
) -> list[Track]:
    for option in ("id_column", "label_column"):
        options.offer(option, table.columns)
    ids = columns.id_columns(table, options)[: None if options.id_column else 1]
    if not ids and options.id_column is None:
        ids = [name for name in table.columns if name.lower() == "name"]
    label = columns.label_column(table.columns, options)
    options.settle(id_column=ids or "", label_column=label or "")
    notes += [f"Ids: {listed(ids)}."] * bool(ids) + [f"Labels: {label!r}."] * bool(label)

    tracks = []
    for k, line in enumerate(lines):
        geometry, known = _geometry(line), _scalars(line)
        positions, times = geometry["coordinates"], _times(line)
        if geometry["type"] == "MultiLineString":
            positions = list(chain.from_iterable(positions))
            times = (
                list(chain.from_iterable(times)) if times and isinstance(times[0], list) else times
            )
        if times is None and positions and all(len(position) > 3 for position in positions):
            times = [position[3] for position in positions]
        rows = np.array([[*position, None, None][:3] for position in positions], dtype=np.float64)
        id = "/".join(str(known.pop(name)) for name in ids if name in known) or str(k)
        tracks.append(Track(id, rows, times, known.pop(label, None) if label else None, known))
    return tracks


def _geometry(feature: Feature) -> Feature:
    found: Feature = feature.get("temporalGeometry") or feature.get("geometry") or feature
    return found


def _scalars(feature: Feature) -> dict[str, Any]:
    found = {"id": feature.get("id"), **(feature.get("properties") or {})}
    return {name: value for name, value in found.items() if isinstance(value, str | int | float)}


def _times(line: Feature) -> list[Any] | None:
    """Time is no part of the standard, so each tool has its own place for it."""
    properties = line.get("properties") or {}
    places = {**properties, **(properties.get("coordinateProperties") or {}), **_geometry(line)}
    lists = {name.lower(): value for name, value in places.items() if isinstance(value, list)}
    return next((lists[name] for name in TIME_LISTS if name in lists), None)
