"""The reader for CSV, TSV and other delimited text."""

import re
from dataclasses import replace
from typing import IO

import pandas as pd

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.cells import refuse
from warplens.io.columns import is_kept_as_text, refuse_repeated
from warplens.io.csv_dialect import SEPARATORS, Dialect, find_dialect
from warplens.io.csv_rows import any_rows, regular_rows
from warplens.io.files import OpenFile
from warplens.io.options import ReadOptions
from warplens.io.tables import from_any_table
from warplens.names import counted

HEAD_LINES, HEAD_CHARACTERS, LONGEST_LINE = 200, 2**16, 2**22
LONG_COLUMN_BYTES = 2**15  # With shorter columns, parsing takes less time than setting up.
_JSON_OR_XML = re.compile(r'\s*(\{\s*"type"|<\?xml)')
TOTALS = {"total", "totals", "grand total"}


def read_csv(file: OpenFile, options: ReadOptions) -> Collection:
    options.offer("header", (True, False))
    options.offer("separator", SEPARATORS, closed=True)
    options.offer("decimal", ".,", closed=True)
    with file.text(options) as text:
        dialect = find_dialect(_first_lines(text), options)
        options.settle(
            header=bool(dialect.names), separator=dialect.separator, decimal=dialect.decimal
        )
        table = _parse(file, text, dialect, options)
    file.budget.spend(table.shape)

    notes = [
        f"{counted(len(table), 'row')}, separated by {SEPARATORS[dialect.separator]}"
        + (", with decimal commas" if dialect.decimal == "," else "")
        + ("." if dialect.names else ", without a header; columns are numbered from 0.")
    ]
    if dialect.title_lines:
        notes.append(f"Skipped above the table: {counted(dialect.title_lines, 'line')}.")
    if len(table) > 1 and any(
        str(cell).strip(" :").lower() in TOTALS for cell in table.iloc[-1, :2]
    ):
        notes.append(f"Skipped as a row of totals: line {table.index[-1]}.")
        table = table.iloc[:-1]
    options = replace(options, decimal=dialect.decimal)
    return from_any_table(table, options, lone_id=file.stem, notes=notes)


def _first_lines(text: IO[str]) -> list[str]:
    lines: list[str] = []
    characters = 0
    while len(lines) < (HEAD_LINES if characters < HEAD_CHARACTERS else 20):
        if not (line := text.readline(LONGEST_LINE)):
            break
        if "\0" in line or len(line) == LONGEST_LINE:
            raise InputError("it is not a text table. Save it as CSV in UTF-8, or pass encoding=.")
        characters += len(line)
        lines.append(line)
    if _JSON_OR_XML.match("".join(lines[:2])):
        raise InputError("it is JSON or XML, not a table. Give it the ending of its real format.")
    return lines


def _parse(file: OpenFile, text: IO[str], dialect: Dialect, options: ReadOptions) -> pd.DataFrame:
    """The rows that are not empty, indexed by line."""
    if file.size * dialect.width > limits.MAX_VALUES:  # else the lines need no counting
        stream = file.rewound()
        chunks = iter(lambda: stream.read(2**20), b"")
        lines = sum(max(chunk.count(b"\n"), chunk.count(b"\r")) for chunk in chunks)
        limits.refuse_beyond(limits.MAX_VALUES, lines * dialect.width, "cells")

    names = _column_names(dialect)
    as_text = {name for name in names if is_kept_as_text(name, options)}
    table = None
    if file.size > LONG_COLUMN_BYTES * dialect.width and not options.encoding:
        first_rows = any_rows(text, dialect, names, as_text, HEAD_LINES)
        table = regular_rows(file, dialect, first_rows, as_text)
    if table is None:
        table = any_rows(text, dialect, names, as_text)
    table.index = pd.RangeIndex(len(table), name="line") + dialect.lines_before_data + 1

    for name in names[len(dialect.names or names) :]:
        refuse(
            table.pop(name).dropna(),
            "lies beyond the header's last column",
            "Name every column, and quote cells that hold the separator; or pass decimal=','",
        )
    # An empty row leaves a gap in every column, and gaps are quickest to find among numbers.
    is_gapless = table.select_dtypes("number").notna().all().any()
    return table if is_gapless else table.dropna(how="all")


def _column_names(dialect: Dialect) -> list[str]:
    if dialect.names is None:
        return [str(place) for place in range(dialect.width)]
    given = dialect.names + [""] * (dialect.width - len(dialect.names))
    return refuse_repeated([name or f"Unnamed: {place}" for place, name in enumerate(given)])
