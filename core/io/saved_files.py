"""The .warplens format: a zip of `manifest.json` and npy arrays. docs/data.md specifies it."""

import json
import math
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from warplens.data import Collection, LatentSpace, Trajectory
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.numpy_files import npz_arrays
from warplens.io.options import ReadOptions
from warplens.io.spaces import declared_fields
from warplens.io.stored import Array, StoredArrays, narrowed_states
from warplens.io.zips import open_zip, unpack

VERSION = 2
MANIFEST = "manifest.json"
KIND = "a warplens file"


def write_saved(runs: Collection, stream: IO[bytes]) -> None:
    pools: dict[object, _Pool] = {}
    records = []
    for run in runs:
        fields = {name: value for name, value in vars(run).items() if value is not None}
        fields["states"] = narrowed_states(run)
        try:
            records.append({name: _encoded(value, pools) for name, value in fields.items()})
        except InputError as error:
            raise InputError(f"{run.name}: {error}") from None
    # Version 2 adds observations. Without them, a file stays readable by earlier releases.
    version = VERSION if any(run.observations is not None for run in runs) else 1
    manifest = {"version": version, "reading": runs.reading, "trajectories": records}
    # Stored rather than packed, so that no amount of constant data resembles a zip bomb.
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, allow_nan=False))
        for pool in pools.values():
            with archive.open(zipfile.ZipInfo(f"{pool.name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, np.concatenate(pool.parts), allow_pickle=False)


def read_saved(file: OpenFile, options: ReadOptions) -> Collection:
    archive = open_zip(file, KIND, "warplens")
    with damage_reported(KIND):
        member = archive.getinfo(MANIFEST)
        limits.refuse_beyond(limits.MAX_DOCUMENT_BYTES, member.file_size, "bytes of description")
        manifest = json.load(unpack(archive, member, file.budget))
        if manifest["version"] > VERSION:
            raise InputError(
                f"it has version {manifest['version']} of the format, and this warplens reads up "
                f"to version {VERSION}. Upgrade warplens."
            )
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(manifest["trajectories"]), "trajectories")
        decoder = _Decoder(npz_arrays(archive, file.budget))
        runs = [
            Trajectory(**{name: decoder.value(item) for name, item in record.items()})
            for record in manifest["trajectories"]
        ]
        hash(tuple(run.space for run in runs))
        return Collection(runs, reading=map(str, manifest["reading"]))


@dataclass
class _Pool:
    """All arrays of one type, flat and end to end, so that a file has few members."""

    name: str
    parts: list[Array] = field(default_factory=list)
    size: int = 0


def _encoded(value: Any, pools: dict[object, _Pool]) -> Any:
    """JSON, in which an object with one key names a type that JSON lacks."""
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        pool = pools.setdefault(value.dtype, _Pool(str(len(pools))))
        place = [pool.name, pool.size, value.shape]
        pool.parts.append(np.ravel(value))
        pool.size += value.size
        return {"array" if isinstance(value, np.ndarray) else "scalar": place}
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        items = [_encoded(item, pools) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, Mapping):
        return {"dict": [_encoded(list(pair), pools) for pair in value.items()]}
    if isinstance(value, LatentSpace):
        return {"space": _encoded(declared_fields(value), pools)}
    if isinstance(value, datetime):
        return {"datetime": value.isoformat()}
    raise InputError(
        f"a {type(value).__name__} cannot be saved without a pickle. Use numbers, text, dates, "
        "arrays of those, lists, tuples and dicts."
    )


class _Decoder:
    def __init__(self, arrays: StoredArrays) -> None:
        self.arrays = arrays
        self.used = dict.fromkeys(arrays, 0)

    def value(self, item: Any) -> Any:
        match item:
            case {"array": [name, start, shape]}:
                return self._array(name, start, shape)
            case {"scalar": [name, start, _]}:
                return self._array(name, start, [])[()]
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self.value(items))
            case {"dict": pairs}:
                return dict(self.value(pairs))
            case {"space": fields}:
                return LatentSpace(**self.value(fields))
            case {"datetime": text}:
                return datetime.fromisoformat(text)
            case dict():
                raise ValueError(f"unknown type {list(item)}")
            case list():
                return [self.value(part) for part in item]
        return item

    def _array(self, name: str, start: int, shape: list[int]) -> Array:
        pool, size = self.arrays[name].values, math.prod(shape)
        # Each value serves once, or a small file could ask for endless copies.
        self.used[name] += size
        if size < 0 or self.used[name] > pool.size:
            raise ValueError("its arrays overlap")
        return pool[start : start + size].reshape(shape)
