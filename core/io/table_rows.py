"""Which trajectory each row of a long table belongs to, and when it was recorded."""

from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from warplens.arrays import Floats, Ints
from warplens.errors import InputError
from warplens.io import columns
from warplens.io.cells import Column, holds_numbers, refuse, to_numbers, to_seconds
from warplens.io.names import choose, listed
from warplens.io.options import ReadOptions, as_names

# Unix times since 1973 lie beyond these sizes, and no plausible count of seconds does.
UNIX_UNITS = {"ns": 1e17, "us": 1e14, "ms": 1e11}
SPREADSHEET_DAYS = (30_000, 55_000)  # 1982 to 2050


@dataclass(frozen=True)
class Grouping:
    """`codes` numbers each row's trajectory, in order of first appearance."""

    columns: list[str]
    codes: Ints


@dataclass(frozen=True)
class Clock:
    """What orders the rows: seconds, or step numbers, which are no times."""

    columns: list[str]
    values: Floats
    is_seconds: bool
    sentence: str


def group_rows(table: pd.DataFrame, options: ReadOptions) -> Grouping:
    if options.id_column is not None:
        names = choose(as_names(options.id_column), table.columns, "column")
    else:
        usual = columns.with_role(table.columns, "id")
        names = usual or columns.with_role(table.columns, "other_id")
        names = [name for name in names if name not in as_names(options.state_columns)]
    used: list[str] = []
    codes = np.zeros(len(table), dtype=np.int64)
    for name in names:
        own = text_codes(table[name])
        finer = pd.factorize(codes * (own.max() + 2) + own)[0].astype(np.int64) if used else own
        # A guessed column must split the rows further, but not into single rows, as a counter does.
        counts_rows = finer.max() + 1 == len(table) > 1
        adds_nothing = bool(used) and (finer.max() == codes.max() or own.min() < 0)
        if options.id_column is None and (counts_rows or adds_nothing or own.max() < 0):
            continue
        refuse(
            table[name][own < 0].astype(object).fillna(""),
            "is an empty id",
            "Fill it in, or delete that row",
        )
        used.append(name)
        codes = finer
    return Grouping(used, codes)


def text_codes(column: Column, *, any_case: bool = False) -> Ints:
    """A number for each distinct cell, -1 if it is empty. Cells that look alike are alike."""
    codes, distinct = pd.factorize(column)
    if pd.api.types.is_numeric_dtype(column):
        return codes.astype(np.int64)
    spellings = [" ".join(normalize("NFKC", str(cell)).split()) for cell in distinct.tolist()]
    merged = pd.factorize(pd.Index([s.casefold() for s in spellings] if any_case else spellings))[0]
    return np.append(merged, -1).astype(np.int64)[codes]


def read_clock(table: pd.DataFrame, options: ReadOptions) -> Clock | None:
    if not (names := columns.time_columns(table, options)):
        return None
    column = table[names[0]]
    if len(names) == 2:
        column = (column.astype("string") + " " + table[names[1]].astype("string")).rename(names[0])
    if options.date_format or not holds_numbers(column):
        seconds = to_seconds(column, options.date_format)
        return Clock(names, seconds, True, f"Times: {listed(names)}, as seconds.")

    values = to_numbers(column, options.decimal)
    refuse(column[np.isinf(values)], "is no time", "Correct or delete that row")
    if columns.role_of(names[0]) == "step":
        return Clock(names, values, False, f"Order of steps: {listed(names)}. There are no times.")
    earliest = np.nanmin(values)
    unit = columns.unit_of(names[0]) or next(
        (u for u, size in UNIX_UNITS.items() if earliest > size), "s"
    )
    scale = columns.SECONDS_IN[unit]
    # Dividing by 1000 rounds correctly, where multiplying by 0.001 does not.
    seconds = values * scale if scale >= 1 else values / round(1 / scale)
    taken = "taken as seconds" if scale == 1 else f"converted from {unit} to seconds"
    sentence = f"Times: {listed(names)}, {taken}."
    if unit == "s" and SPREADSHEET_DAYS[0] < earliest <= np.nanmax(values) < SPREADSHEET_DAYS[1]:
        sentence += " If they are a spreadsheet's day numbers, name the column 'time (days)'."
    return Clock(names, seconds, True, sentence)


def refuse_hidden_ids(table: pd.DataFrame, unread: list[str]) -> None:
    """Without ids or times, nothing else would show that trajectories were joined into one."""
    for name in columns.with_role(unread, "id"):
        if name.lower() != "id" and table[name].nunique() == len(table) > 1:
            raise InputError(
                f"every row has its own {name!r}, as in a table with one row for each trajectory. "
                "Give one row for each point, or pass id_column='' if the rows are points."
            )
    likely = [
        name
        for name in unread
        if not holds_numbers(table[name]) and 2 <= table[name].nunique() <= len(table) // 2
    ]
    if likely:
        raise InputError(
            f"no id column was recognised, but {listed(likely)} may tell trajectories apart. "
            "Pass id_column= with its name, or id_column='' for a single trajectory."
        )
