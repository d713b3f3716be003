"""LeRobot data sets, v2 and v3. Files are found by listing, never by the paths in `info.json`."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.arrow_files import from_arrow
from warplens.io.arrow_tables import read_table
from warplens.io.damage import damage_reported
from warplens.io.files import Folder
from warplens.io.options import ReadOptions, as_names
from warplens.names import choose, counted

KIND = "a LeRobot data set"
RENAMED = {"next.reward": "reward", "next.done": "done", "next.success": "success"}


def read_lerobot(folder: Folder, paths: list[str], options: ReadOptions) -> Collection | None:
    with folder.open(paths[0]) as file:
        info = file.json(ReadOptions())
    if not isinstance(info, dict) or not {"codebase_version", "features"} <= info.keys():
        return None
    if len(paths) > 1:
        raise InputError(f"it holds {len(paths)} LeRobot data sets. Load the folder of one.")
    frames = _frames(folder, options)
    with damage_reported(KIND):
        frames = frames.rename_columns([RENAMED.get(name, name) for name in frames.column_names])
        if (tasks := _tasks(folder)) and "task_index" in frames.column_names:
            indices = frames["task_index"].combine_chunks().dictionary_encode()
            texts = [tasks.get(k, str(k)) for k in indices.dictionary.to_pylist()]
            frames = frames.append_column("task", pa.array(texts).take(indices.indices))
            options = options.with_defaults(label_column="task")
        names = {key: _names(feature.get("names")) for key, feature in info["features"].items()}
    options = options.with_defaults(id_column="episode_index", layout="long")
    runs = from_arrow(frames, options, dimension_names=names)
    notes = [f"LeRobot {str(info['codebase_version'])[:20]}. Cameras are not read."]
    if info.get("total_episodes") not in (None, len(runs)):
        found = counted(len(runs), "episode")
        notes.append(
            f"info.json lists {info['total_episodes']!r} episodes; the files hold {found}."
        )
    return Collection(runs, reading=[*notes, *runs.reading])


def _frames(folder: Folder, options: ReadOptions) -> pa.Table:
    tables = []
    for path in choose(as_names(options.files), folder.paths, "file") or folder.paths:
        if path.endswith(".parquet") and "meta" not in PurePosixPath(path).parts:
            with folder.open(path) as file:
                table = read_table(file).columns
            # Uploads lose their folders, so the columns have the last word.
            if {"episode_index", "frame_index"} <= set(table.column_names):
                tables.append(table.replace_schema_metadata())
    if not tables:
        raise InputError(f"it describes {KIND}, but has no frames. Add its data/ folder.")
    with damage_reported(KIND):
        return pa.concat_tables(tables, promote_options="permissive")


def _tasks(folder: Folder) -> dict[int, str]:
    for path in folder.paths:
        if re.search(r"(^|/)tasks\.(jsonl|parquet)$", path):
            with folder.open(path) as file:
                if path.endswith(".jsonl"):
                    lines = file.document(ReadOptions()).split("\n")
                    rows = [json.loads(line) for line in lines if line.strip()]
                else:
                    rows = read_table(file).columns.to_pylist()
            return {
                row["task_index"]: str(row.get("task", row.get("__index_level_0__")))
                for row in rows
            }
    return {}


def _names(names: Any) -> list[str]:
    """Early data sets have {"motors": [...]} in place of the list."""
    if isinstance(names, dict):
        names = next(iter(names.values()), None)
    return list(map(str, names)) if isinstance(names, list) else []
