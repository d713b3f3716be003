"""Text formats with one record on each line."""

from collections.abc import Iterator, Sequence

import numpy as np

from warplens.arrays import Floats
from warplens.errors import InputError
from warplens.io.cells import MISSING
from warplens.io.files import OpenFile
from warplens.io.options import ReadOptions


def numbered_lines(file: OpenFile, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """The lines that are neither empty nor comments, stripped, with their numbers from 1."""
    for number, line in enumerate(file.document(options).split("\n"), 1):
        if (text := line.strip()) and not text.startswith(("#", "%")):
            yield number, text


def numbers_on(line: int, cells: Sequence[str]) -> Floats:
    """Empty cells become NaN."""
    try:
        return np.array([np.nan if cell.strip() in MISSING else float(cell) for cell in cells])
    except ValueError as error:
        cell = str(error).partition(": ")[2][:60]
        raise InputError(f"line {line}: {cell} is not a number. Correct it.") from None
