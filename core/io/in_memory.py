"""Data that is in memory already. Its library is recognised without being imported."""

import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np

from warplens.data import Collection, Trajectory
from warplens.errors import InputError
from warplens.io.nested import from_nested
from warplens.io.options import ReadOptions

READERS = {
    ("pandas", "DataFrame"): "frames:read_frame",
    ("xarray", "DataArray"): "xarray_objects:read_xarray",
    ("xarray", "Dataset"): "xarray_objects:read_xarray",
    ("pyarrow", "Table"): "arrow_files:from_arrow",
}


def from_memory(source: Any, options: ReadOptions) -> Collection:
    for (library, kind), reader in READERS.items():
        if isinstance(source, getattr(sys.modules.get(library), kind, ())):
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
    if isinstance(source, list | tuple | Mapping) or hasattr(source, "shape"):
        return from_nested(source, options, lone_id="0")
    raise InputError(
        "it is neither a file nor data. Give a path, a binary file, arrays or a table."
    )
