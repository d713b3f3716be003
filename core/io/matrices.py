"""Writing distance matrices."""

import codecs
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from warplens.arrays import Floats
from warplens.io import writing

SUFFIXES = (".csv", ".npy")


def write_matrix(path: Path, matrix: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Write CSV or npy, whole or not at all."""
    with writing.written_whole(path) as stream:
        if path.suffix.lower() == ".npy":
            np.save(stream, matrix)
        else:
            write_csv(codecs.getwriter("utf-8")(stream), matrix, rows, columns)


def write_csv(
    file: TextIO | codecs.StreamWriter, matrix: Floats, rows: Sequence[str], columns: Sequence[str]
) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", *map(writing.inert_text, columns)])
    for name, distances in zip(rows, matrix, strict=True):
        writer.writerow([writing.inert_text(name), *distances.tolist()])
