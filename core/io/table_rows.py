"""Which trajectory each row of a long table belongs to, and when it was recorded."""

import re
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from warplens.arrays import Floats, Ints
from warplens.errors import AmbiguityError
from warplens.io import columns
from warplens.io.cells import Column, holds_numbers, refuse, to_numbers, to_seconds
from warplens.io.options import ReadOptions
from warplens.io.time_units import SECONDS_IN, as_seconds, unit_by_size, unit_of
from warplens.names import listed, words

SPREADSHEET_DAYS = (30_000, 55_000)  # 1982 to 2050
SPREADSHEET_DAY_OF_1970 = 25_569
TIME_UNITS = ("s", "ms", "us", "ns", "min", "h", "days", "spreadsheet")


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
    is_time_of_day: bool = False


def group_rows(table: pd.DataFrame, options: ReadOptions) -> Grouping:
    used: list[str] = []
    codes = np.zeros(len(table), dtype=np.int64)
    for name in columns.id_columns(table, options):
        own = text_codes(table[name])
        finer = pd.factorize(codes * (own.max() + 2) + own)[0].astype(np.int64) if used else own
        # A guessed column must split the rows further, but not into single rows, as a counter does.
        counts_rows = finer.max() + 1 == len(table) > 1
        adds_nothing = bool(used) and (finer.max() == codes.max() or own.min() < 0)
        if options.id_column is None and (counts_rows or adds_nothing or own.max() < 0):
            continue
        if own.min() < 0:
            empty = table[name][own < 0].astype(object).fillna("")
            refuse(empty, "is an empty id", "Fill it in, or delete that row")
        used.append(name)
        codes = finer
    return Grouping(used, codes)


def text_codes(column: Column, *, any_case: bool = False) -> Ints:
    """A number for each distinct cell, -1 if it is empty. Cells that look alike are alike."""
    codes, distinct = pd.factorize(column)
    if pd.api.types.is_numeric_dtype(column):
        return codes.astype(np.int64)
    spellings = list(map(str, distinct.tolist()))
    if not any_case and re.fullmatch("[!-~]*", "".join(spellings)):  # one spelling for each
        return codes.astype(np.int64, copy=False)
    spellings = [" ".join(normalize("NFKC", cell).split()) for cell in spellings]
    merged = pd.factorize(pd.Index([s.casefold() for s in spellings] if any_case else spellings))[0]
    return np.append(merged, -1).astype(np.int64)[codes]


def cells_of(column: Column, rows: Ints) -> list[Any]:
    """Plain values: text without blanks around it, and None for empty cells."""
    chosen: pd.Series[Any] = column.iloc[rows].astype(object)
    cells = chosen.where(chosen.notna(), None).tolist()
    return [cell.strip() if isinstance(cell, str) else cell for cell in cells]


def read_clock(table: pd.DataFrame, options: ReadOptions) -> Clock | None:
    options.offer("time_column", table.columns)
    options.offer("time_unit", TIME_UNITS, closed=True)
    options.offer("date_format")
    names = columns.time_columns(table, options)
    options.settle(time_column=names or "")
    if not names:
        return None
    column = table[names[0]]
    if len(names) == 2:
        column = (column.astype("string") + " " + table[names[1]].astype("string")).rename(names[0])
    if options.date_format or not holds_numbers(column):
        seconds = to_seconds(column, options.date_format)
        known = seconds[~np.isnan(seconds)]
        is_time_of_day = len(known) > 0 and known.min() >= 0 and known.max() <= SECONDS_IN["days"]
        return Clock(names, seconds, True, f"Times: {listed(names)}, as seconds.", is_time_of_day)

    values = to_numbers(column, options.decimal)
    refuse(column[np.isinf(values)], "is no time", "Correct or delete that row")
    if columns.role_of(names[0]) == "step" and not options.time_unit:
        return Clock(names, values, False, f"Order of steps: {listed(names)}. There are no times.")
    if not options.time_unit and _are_run_together_dates(names[0], values):
        seconds = to_seconds(pd.Series(values, column.index, "Int64", column.name), "%Y%m%d")
        return Clock(names, seconds, True, f"Times: {listed(names)}, as year, month and day.")
    unit = options.time_unit or unit_of(names[0]) or _likely_unit(names[0], values)
    options.settle(time_unit=unit if unit in TIME_UNITS else None)
    if unit == "spreadsheet":
        # Day numbers resolve about a microsecond, so the digits beyond milliseconds are noise.
        seconds = np.round((values - SPREADSHEET_DAY_OF_1970) * 86400, 3)
        return Clock(names, seconds, True, f"Times: {listed(names)}, as a spreadsheet's days.")
    taken = "taken as seconds" if SECONDS_IN[unit] == 1 else f"converted from {unit} to seconds"
    return Clock(names, as_seconds(values, unit), True, f"Times: {listed(names)}, {taken}.")


def _are_run_together_dates(name: str, values: Floats) -> bool:
    """Such as 20240131. As seconds, the next day would come 70 later."""
    if "date" not in words(name):
        return False
    days = values[~np.isnan(values)]
    return bool(((days > 1900_00_00) & (days < 2100_00_00) & (days % 1 == 0)).all())


def _likely_unit(name: str, values: Floats) -> str:
    earliest, latest = np.nanmin(values), np.nanmax(values)
    if not SPREADSHEET_DAYS[0] < earliest <= latest < SPREADSHEET_DAYS[1]:
        return unit_by_size(earliest)
    if {"seconds", "secs"}.intersection(words(name)):
        return "s"
    # Seconds since midnight have this size too, but hardly come over a thousand to the second.
    ticks = np.diff(np.unique(values[~np.isnan(values)]))
    if "date" in name.lower() or (len(ticks) and np.median(ticks) < 0.9e-3):
        return "spreadsheet"
    raise AmbiguityError(
        f"{name!r} starts at {earliest:g}, which may be seconds or a spreadsheet's day number. "
        "Pass time_unit='s' or time_unit='spreadsheet'.",
        time_unit=("s", "spreadsheet"),
    )


def refuse_hidden_ids(table: pd.DataFrame, unread: list[str]) -> None:
    """Without ids or times, nothing else would show that trajectories were joined into one."""
    for name in columns.with_role(unread, "id"):
        if name.lower() != "id" and table[name].nunique() == len(table) > 1:
            raise AmbiguityError(
                f"every row has its own {name!r}, as in a table with one row for each trajectory. "
                "Pass layout='wide' if so, or id_column='' if the rows are points.",
                layout=["wide"],
                id_column=[""],
            )
    likely = [
        name
        for name in unread
        if not holds_numbers(table[name]) and 2 <= table[name].nunique() <= len(table) // 2
    ]
    if likely:
        raise AmbiguityError(
            f"no id column was recognised, but {listed(likely)} may tell trajectories apart. "
            "Pass id_column= with its name, or id_column='' for a single trajectory.",
            id_column=[*likely, ""],
        )
