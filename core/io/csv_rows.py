"""The rows of a delimited text file as a table, with a row for each of its lines."""

from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_string_dtype
from pyarrow import compute, csv

from warplens.errors import InputError
from warplens.io.cells import MISSING
from warplens.io.csv_dialect import Dialect
from warplens.io.files import OpenFile

_CHUNK_BYTES, _BYTES_PER_COLUMN = 2**20, 2**13
# Before 3.1, pandas reads the last bit of a third of all long decimals wrongly, unless it is told.
_IS_OLDER_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLDER_PANDAS else {}


def any_rows(
    text: IO[str], dialect: Dialect, names: list[str], as_text: set[str], most: int | None = None
) -> pd.DataFrame:
    text.seek(0)
    for _ in range(dialect.lines_before_data):
        text.readline()
    try:
        rows: pd.DataFrame = pd.read_csv(
            text,
            nrows=most,
            sep=dialect.separator,
            decimal=dialect.decimal or ".",
            header=None,
            names=names,
            dtype=dict.fromkeys(as_text, str),
            keep_default_na=False,
            na_values={name: _empty_cells(name, as_text) for name in names},
            skipinitialspace=dialect.is_padded,  # slows the parser by a quarter
            skip_blank_lines=False,
            low_memory=False,  # else one column can come back as a mix of text and numbers
            **_EXACT_FLOATS,
        )
    except (pd.errors.ParserError, OverflowError) as error:
        cause = str(error).strip().rpartition("error: ")[2]
        raise InputError(
            f"its rows do not form a table ({cause}, counting from the first row of data). "
            "Give each row the same cells, and close every quote."
        ) from None
    return rows


def regular_rows(
    file: OpenFile, dialect: Dialect, first_rows: pd.DataFrame, as_text: set[str]
) -> pd.DataFrame | None:
    """The same from UTF-8 in half the time, if every line is like the first rows. Else None."""
    types = {
        name: pa.from_numpy_dtype(dtype) if dtype.kind in "biuf" else pa.large_string()
        for name, dtype in zip(first_rows.columns, first_rows.dtypes, strict=True)
    }
    texts = [name for name, kind in types.items() if kind == pa.large_string()]
    if dialect.is_padded or not all(is_string_dtype(first_rows[name].dropna()) for name in texts):
        return None
    content, lines = _content(file)
    try:
        table = csv.read_csv(
            content,
            csv.ReadOptions(
                column_names=list(types),
                skip_rows=dialect.lines_before_data,
                block_size=max(_CHUNK_BYTES, _BYTES_PER_COLUMN * len(types)),
            ),
            csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                decimal_point=dialect.decimal or ".",
                null_values=MISSING,
                true_values=["True"],
                false_values=["False"],
            ),
        )
    except pa.ArrowInvalid:
        return None
    if dialect.lines_before_data + len(table) != lines:
        return None  # Arrow lets a quote that is never closed swallow the lines after it.
    rows: pd.DataFrame = table.to_pandas(split_blocks=True)
    for name in texts:
        empty = _empty_cells(name, as_text)
        if compute.min(compute.binary_length(table[name])).as_py() <= max(map(len, empty)):
            rows[name] = rows[name].mask(rows[name].isin(empty))
    return rows


def _content(file: OpenFile) -> tuple[pa.Buffer, int]:
    """The bytes, where Arrow's threads can read them without Python, and the number of lines."""
    content = pa.allocate_buffer(file.size)
    stream, copy, breaks = file.rewound(), pa.FixedSizeBufferWriter(content), 0
    while chunk := stream.read(_CHUNK_BYTES):
        copy.write(chunk)
        breaks += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
    return content, breaks + (content[-1] != ord("\n"))


def _empty_cells(name: str, as_text: set[str]) -> list[str]:
    return [""] if name in as_text else list(MISSING)
