"""Formats that list each trajectory's points become a long table, and share its rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from warplens.arrays import Floats
from warplens.data import Collection
from warplens.data.trajectory import described
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.from_table import from_table
from warplens.io.options import ReadOptions
from warplens.names import distinct, listed

POSITION = ["longitude", "latitude"]


@dataclass(frozen=True)
class Track:
    """`points` has a row for each point, and `times` numbers or text for each."""

    id: str
    points: Floats
    times: Sequence[Any] | Floats | None = None
    label: Any = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


def from_tracks(
    tracks: Sequence[Track],
    columns: Sequence[str],
    options: ReadOptions,
    notes: Sequence[str],
    states: Sequence[str] | None = None,
) -> Collection:
    """`columns` names the columns of the points, and `states` those to read, if not all."""
    limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(tracks), "trajectories")
    notes, ids = list(notes), distinct(track.id for track in tracks)
    if renamed := [id for id, track in zip(ids, tracks, strict=True) if id != track.id]:
        notes.append(f"Ids that repeat are numbered: {listed(renamed)}.")
    filled = {id: track for id, track in zip(ids, tracks, strict=True) if len(track.points)}
    if not filled:
        raise InputError("it holds no trajectory with a point. Save at least one.")
    if empty := [id for id in ids if id not in filled]:
        notes.append(f"Dropped for having no point: {listed(empty)}.")

    table = pd.DataFrame(np.concatenate([t.points for t in filled.values()]), columns=[*columns])
    table.index = pd.RangeIndex(1, len(table) + 1, name="point")
    lengths = [len(track.points) for track in filled.values()]
    table["track"] = np.repeat(np.arange(len(filled)), lengths)
    if any(track.times is not None for track in filled.values()):
        table["time"] = np.concatenate([_times(id, track) for id, track in filled.items()])
    own = options.with_defaults(state_columns=list(states or columns), repeated_times="first")
    runs = from_table(
        table.dropna(axis=1, how="all") if states else table,
        own,
        lone_id="",
        notes=notes,
        track_ids=list(filled),
    )
    members = [
        described(run, label=(track := filled[str(run.id)]).label, metadata=track.metadata)
        for run in runs
    ]
    return runs.noting(trajectories=members)


def _times(id: str, track: Track) -> Any:
    if track.times is None:
        return np.full(len(track.points), np.nan)
    if len(track.times) != len(track.points):
        raise InputError(
            f"{id!r} has {len(track.points):,} points but {len(track.times):,} times. "
            "Give one time for each point."
        )
    return np.asarray(track.times, dtype=None if isinstance(track.times, np.ndarray) else object)
