"""`save`: the lossless format, and exports for other programs."""

import os
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import IO

from warplens.data import Collection, CollectionLike, as_collection
from warplens.errors import InputError
from warplens.io.writing import check_suffix, check_target, written_whole

Writer = Callable[[Collection, IO[bytes]], None]
WRITERS = {
    ".warplens": "saved_files:write_saved",
    ".csv": "table_export:write_csv",
    ".parquet": "table_export:write_parquet",
    ".npz": "npz_export:write_npz",
}
SAVE_SUFFIXES = tuple(WRITERS)


def save(
    runs: CollectionLike, target: str | os.PathLike[str] | IO[bytes], *, name: str | None = None
) -> None:
    """Write trajectories. A path is replaced by the whole file, or else left as it was.

    Args:
        runs: What to write.
        target: A path or a binary file object. A name that ends in .warplens keeps every field;
            .csv, .parquet and .npz are exports for other programs.
        name: The file name of a file object. Its ending tells the format.
    """
    runs = as_collection(runs)
    if not len(runs):
        raise InputError("There is no trajectory to save. Give at least one.")
    if not isinstance(target, str | os.PathLike):
        return _writer(Path(name or "runs.warplens"))(runs, target)
    check_target(path := Path(target).expanduser(), SAVE_SUFFIXES, replace=True)
    with written_whole(path) as stream:
        return _writer(path)(runs, stream)


def _writer(path: Path) -> Writer:
    check_suffix(path, SAVE_SUFFIXES)
    writer: Writer = resolve_name(f"warplens.io.{WRITERS[path.suffix.lower()]}")
    return writer
