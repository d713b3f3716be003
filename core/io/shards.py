"""Files that together are too large to load."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from warplens.data import Trajectory
from warplens.data.shards import Shards
from warplens.data.trajectory import described
from warplens.errors import InputError
from warplens.io.damage import damage_reported
from warplens.io.folders import of_usual_format
from warplens.io.loading import load
from warplens.io.numpy_files import KIND, REMEDY
from warplens.io.source import opened
from warplens.names import distinct

_VALUES_PER_SHARD = 2**23

FilePath = str | os.PathLike[str]


def open_shards(source: FilePath | Sequence[FilePath], **options: Any) -> Shards:
    """A folder or list of files, read one at a time, or one .npy of (trajectory, time, dim).

    The options are those of `load`. Ids begin with their file's name.
    """
    if not isinstance(source, str | os.PathLike):
        paths = [Path(each) for each in source]
        names = [path.stem for path in paths]
    elif (folder := Path(source).expanduser()).suffix == ".npy":
        return Shards(_slices(folder, options))
    elif folder.is_dir():
        with opened(folder, str(folder)) as listing:
            files = of_usual_format(listing.paths)
        # The listing leaves out the leading folders that all files share.
        parents = [path.parent for path in folder.rglob("*") if path.is_file()]
        top = Path(os.path.commonpath(parents or [folder]))
        paths = [top / file for file in files]
        names = [file.rpartition(".")[0] for file in files]
    else:
        raise InputError(f"{source} has no shards. Give a folder of files, or a .npy file.")
    if not paths:
        raise InputError(f"{source} holds no file of a known format.")
    named = zip(paths, distinct(names), strict=True)
    return Shards([partial(_read_file, path, name, options) for path, name in named])


def _read_file(path: Path, name: str, options: dict[str, Any]) -> list[Trajectory]:
    runs = load(path, **options)
    return [described(run, id=name if len(runs) == 1 else f"{name}/{run.id}") for run in runs]


def _slices(path: Path, options: dict[str, Any]) -> list[Callable[[], list[Trajectory]]]:
    def mapped() -> Any:
        """Anew each time, so that the pages that were read do not stay in this process."""
        with damage_reported(KIND, REMEDY):
            return np.load(path, mmap_mode="r")

    def read(start: int) -> list[Trajectory]:
        runs = load(np.array(mapped()[start : start + size]), **stacked)
        return [described(run, id=str(start + at)) for at, run in enumerate(runs)]

    shape, stacked = mapped().shape, dict[str, Any](axes="NTD") | options
    if len(shape) != 3 or not all(shape) or stacked["axes"] != "NTD":
        raise InputError(f"{path} has shape {shape}. Shards need (trajectory, time, dim).")
    size = max(_VALUES_PER_SHARD // (shape[1] * shape[2] + 200), 1)
    return [partial(read, start) for start in range(0, shape[0], size)]
