"""What every writer needs: a checked target, an atomic write, and text that stays text."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from warplens.errors import InputError
from warplens.interrupts import unwinding_on_ctrl_c

_FORMULA = re.compile(r"\s*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202d\u202e]")  # The last two reorder text.


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        endings = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise InputError(f"{path}: the output's name must end in {endings}.")


def check_target(path: Path, suffixes: Sequence[str], *, replace: bool) -> None:
    """Refuse before the work starts what could not, or should not, be written after it."""
    check_suffix(path, suffixes)
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(
            f"{path} cannot be written. Name a file in a folder that you can write to."
        )
    if path.exists() and not replace:
        raise InputError(f"{path} exists. Choose another name, or pass --force to replace it.")


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `path` once it is complete, or else never."""
    with unwinding_on_ctrl_c(), TemporaryDirectory(dir=path.parent, prefix=".warplens-") as folder:
        with (draft := Path(folder) / "draft").open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def write_rows(stream: IO[str], rows: Iterable[Iterable[object]]) -> None:
    """As CSV, with all text inert."""
    cells = ([inert_text(c) if isinstance(c, str) else c for c in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(cells)


def inert_text(text: str) -> str:
    """Keep text from acting as a formula in a spreadsheet, or as a command in a terminal."""
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    return f"'{text}" if _FORMULA.match(text) else text
