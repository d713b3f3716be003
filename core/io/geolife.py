"""GeoLife: a .plt file for each trajectory, and perhaps a list of transport modes for each user."""

from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from warplens.data import Collection, Trajectory
from warplens.data.trajectory import described
from warplens.errors import InputError
from warplens.io.cells import to_seconds
from warplens.io.damage import damage_reported
from warplens.io.files import Folder, OpenFile
from warplens.io.folders import read_each
from warplens.io.from_table import from_table
from warplens.io.options import ReadOptions
from warplens.io.text_lines import numbered_lines
from warplens.names import counted

HEADER_LINES = 6
COLUMNS = ["latitude", "longitude", "unused", "altitude_feet", "days", "date", "time"]
NO_ALTITUDE = "-777"


def read_plt(file: OpenFile, options: ReadOptions) -> Collection:
    rows = {line: text.split(",") for line, text in numbered_lines(file, options)}
    # The header's own lines have other numbers of cells, so a file without it loses no point.
    for line in list(rows)[:HEADER_LINES]:
        if len(rows[line]) == len(COLUMNS):
            break
        del rows[line]
    for line, cells in rows.items():
        if len(cells) != len(COLUMNS):
            raise InputError(
                f"line {line} has {counted(len(cells), 'cell')}, but a GeoLife point has "
                f"{len(COLUMNS)}. Correct that line, or copy the file again."
            )
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="line"), COLUMNS, object)
    table["altitude_feet"] = table["altitude_feet"].mask(table["altitude_feet"] == NO_ALTITUDE)
    options = options.with_defaults(id_column="", repeated_times="first")
    table = table.drop(columns=["unused", "days"])
    return from_table(table, replace(options, decimal="."), lone_id=file.stem)


def read_geolife(folder: Folder, paths: list[str], options: ReadOptions) -> Collection:
    runs = read_each(folder, paths, options, labels_by_folder=False)
    lists = {path: _modes(folder, path) for path in folder.paths if path.endswith("labels.txt")}
    if not lists or len(runs) != len(paths):
        return runs
    labelled = [
        described(run, label=_mode(run, lists.get(str(user / "labels.txt"))))
        for run, user in zip(runs, (PurePosixPath(p).parent.parent for p in paths), strict=True)
    ]
    sentence = "Labels: the mode in 'labels.txt' that covers over half of the points, if one does."
    return runs.noting(sentence, trajectories=labelled)


def _modes(folder: Folder, path: str) -> pd.DataFrame:
    with folder.open(path) as file, damage_reported("a GeoLife list of labels"):
        modes = pd.read_csv(file.rewound(), sep="\t", header=0, names=["start", "end", "mode"])
        return modes.assign(**{edge: to_seconds(modes[edge], None) for edge in ("start", "end")})


def _mode(run: Trajectory, modes: pd.DataFrame | None) -> str | None:
    if modes is None or modes.empty or run.times is None:
        return None
    before, through = (
        run.times.searchsorted(modes["start"]),
        run.times.searchsorted(modes["end"], "right"),
    )
    points = pd.Series(np.subtract(through, before)).groupby(modes["mode"].to_numpy()).sum()
    return str(points.idxmax()) if 2 * points.max() > len(run) else None
