"""Writing distance matrices."""

import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import numpy as np

from warplens.arrays import Floats
from warplens.errors import InputError

_FORMULA = re.compile(r"\s*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def check_target(path: Path, *, replace: bool) -> None:
    """Refuse before the work starts what `write_matrix` could not, or should not, do after it."""
    if path.suffix.lower() not in (".csv", ".npy"):
        raise InputError(f"{path}: the output's name must end in .csv or .npy.")
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(
            f"{path} cannot be written. Name a file in a folder that you can write to."
        )
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Choose another name, or pass --force to replace it.")


def write_matrix(path: Path, matrix: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Write CSV or npy, whole or not at all."""
    with TemporaryDirectory(dir=path.parent, prefix=".warplens-") as folder:
        draft = Path(folder) / "matrix.npy"
        if path.suffix.lower() == ".npy":
            np.save(draft, matrix)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, matrix, rows, columns)
        draft.replace(path)


def write_csv(file: TextIO, matrix: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", *map(_as_text, columns)])
    for name, distances in zip(rows, matrix, strict=True):
        writer.writerow([_as_text(name), *distances.tolist()])


def _as_text(name: str) -> str:
    """Keep an id from acting as a formula in a spreadsheet, or as a command in a terminal."""
    name = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], name)
    return f"'{name}" if _FORMULA.match(name) else name
