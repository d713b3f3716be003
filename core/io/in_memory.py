"""Data that is in memory already. Its library is recognised without being imported."""

import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np

from warplens.data import Collection, Trajectory
from warplens.data.trajectory import described
from warplens.errors import InputError
from warplens.io.folders import merged_reading
from warplens.io.nested import from_nested
from warplens.io.options import ReadOptions
from warplens.names import listed

READERS = {
    ("pandas", "DataFrame"): "frames:read_frame",
    ("xarray", "DataArray"): "xarray_objects:read_xarray",
    ("xarray", "Dataset"): "xarray_objects:read_xarray",
    ("pyarrow", "Table"): "arrow_files:from_arrow",
}


def from_memory(source: Any, options: ReadOptions) -> Collection:
    if reader := _reader_of(source):
        runs: Collection = resolve_name(f"warplens.io.{reader}")(source, options)
        return runs
    if isinstance(source, Collection):
        return Collection(source, reading=source.reading)
    if isinstance(source, Trajectory):
        return Collection([source])
    if isinstance(source, np.ndarray) and source.dtype.hasobject:
        source = source.tolist()
    if isinstance(source, list | tuple) and any(isinstance(item, Trajectory) for item in source):
        return Collection(source)
    if isinstance(source, list | tuple | Mapping):
        parts = source if isinstance(source, Mapping) else dict(enumerate(source))
        # A dict of DataArrays is an archive, whose keys name states, actions and the like.
        is_archive = parts is source and all(hasattr(part, "dims") for part in parts.values())
        if not is_archive and parts and all(map(_reader_of, parts.values())):
            return _read_each({str(name): part for name, part in parts.items()}, options)
    if isinstance(source, list | tuple | Mapping) or hasattr(source, "shape"):
        return from_nested(source, options, lone_id="0")
    raise InputError(
        "it is neither a file nor data. Give a path, a binary file, arrays or a table."
    )


def _reader_of(source: Any) -> str | None:
    for (library, kind), reader in READERS.items():
        if isinstance(source, getattr(sys.modules.get(library), kind, ())):
            return reader
    return None


def _read_each(parts: dict[str, Any], options: ReadOptions) -> Collection:
    """Like a folder's files. As bare arrays they would lose the names of their columns and axes."""
    read = {}
    for name, part in parts.items():
        try:
            read[name] = from_memory(part, options)
        except InputError as error:
            error.args = (f"part {name!r}: {error}",)
            raise
    members = [
        described(run, id=name if len(runs) == 1 else f"{name}/{run.id}")
        for name, runs in read.items()
        for run in runs
    ]
    sentence = f"Read each part alone; its key or position starts the ids: {listed(parts)}."
    return Collection(members, reading=[sentence, *merged_reading(read)])
