"""Numbers and times from the text of table cells, as people and spreadsheets spell them."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from warplens.arrays import Floats
from warplens.data.trajectory import in_seconds
from warplens.errors import AmbiguityError, InputError

# A column's index numbers the cells for messages, and its name says in what: lines, rows or points.
Column: TypeAlias = "pd.Series[str]"

MISSING = {"", "NA", "N/A", "n/a", "na", "#N/A", "NaN", "nan", "NAN", "NaT", "-", "–", "—", "?"}
MISSING |= {"null", "NULL", "None", "none"}
GROUP_MARKS = " '’\u00a0\u202f"
# Wider than what can be read: "(1.5)" or "3 m" must get an error, not be passed over as text.
NUMBER = re.compile(
    rf"[-+−($€£]{{0,2}}([.,]?\d[\d.,{GROUP_MARKS}]*([eE][-+−]?\d+)?|inf)([-)%°€]| [a-z/]{{1,3}})?"
)
DAY_AND_MONTH = r"^(\d{1,2})([-/.])(\d{1,2})\2\d{2}"


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    return cell.strip() in MISSING


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The first mark that can only be decimal. In 1,234 or 1.234 it might group thousands."""
    for cell in map(str.strip, cells):
        marks = re.findall("[.,]", cell)
        is_last_alone = marks and marks.count(marks[-1]) == 1
        if is_last_alone and is_number(cell) and not _is_undecided(cell):
            return str(marks[-1])
    return None


def holds_numbers(column: Column) -> bool:
    """Whether most filled cells are numbers; the others are then mistakes, not text."""
    if pd.api.types.is_numeric_dtype(column):
        return not pd.api.types.is_bool_dtype(column) and bool(column.notna().any())
    if column.dtype.kind in "mM":
        return False
    filled = column.dropna() if column.iloc[:200].hasnans else column
    cells = [cell for cell in map(str, filled.iloc[:200]) if not is_missing(cell)]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def to_numbers(column: Column, decimal: str | None) -> Floats:
    """Empty cells become NaN; any other cell that is no number is an error."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    text = _filled(column)
    if text.empty:
        return np.full(len(column), np.nan)
    decimal = decimal or decimal_mark(text)
    if decimal is None:
        undecided = text.str.contains(",") & text.map(_is_undecided).astype(bool)
        refuse(
            text[undecided],
            "has a comma that may be decimal or group thousands",
            "Pass decimal=',' or decimal='.'",
            decimal=",.",
        )
    group = GROUP_MARKS + ("." if decimal == "," else ",")
    is_grouped = text.str.match(rf"[-+−]?[1-9]\d{{0,2}}([{group}]\d{{3}})+(?![\d{group}])")
    plain = text.mask(is_grouped, text[is_grouped].str.replace(f"[{group}]", "", regex=True))
    plain = plain.str.replace("−", "-")
    if decimal == ",":
        plain = plain.str.replace(".", "?").str.replace(",", ".")
    refuse(
        text[pd.to_numeric(plain, errors="coerce").isna()],
        f"is not a number with the decimal mark {decimal or '.'!r}",
        "Correct or empty that cell, or leave the column out with state_columns=",
    )
    values = plain.astype(object).astype(np.float64)  # `to_numeric` can miss the last bit.
    return np.asarray(values.reindex(column.index), np.float64)


def to_seconds(column: Column, date_format: str | None) -> Floats:
    """Dates as seconds since 1970 (UTC unless they name a zone), clock times since midnight."""
    if column.dtype.kind in "mM":
        return _typed_seconds(pa.array(column))
    if date_format is None and not pd.api.types.is_numeric_dtype(column):
        with suppress(pa.ArrowException):  # Arrow is quick, but reads only plain ISO dates.
            return _typed_seconds(pa.array(column).cast(pa.timestamp("us")))
    seconds = _seconds_since_1970(column.astype("string"), date_format or "ISO8601")
    text = _filled(column[seconds.isna()])
    if len(text):
        seconds[text.index] = (
            _seconds_since_1970(text, date_format) if date_format else _seconds_as_spelled(text)
        )
        refuse(
            text[seconds[text.index].isna()],
            "is not a date or a time",
            "Correct it, or pass date_format=",
        )
    return np.asarray(seconds, dtype=np.float64)


def refuse(cells: Column, cause: str, remedy: str, **answers: Iterable[str]) -> None:
    """Raise an error about the first of these cells, if there is one; see `AmbiguityError`."""
    if len(cells):
        where = f"{cells.index.name} {cells.index[0]}, column {cells.name!r}"
        message = f"{where}: {str(cells.iloc[0])[:60]!r} {cause}. {remedy}."
        raise AmbiguityError(message, **answers) if answers else InputError(message)


def _typed_seconds(moments: pa.Array) -> Floats:
    """Arrow keeps dates in UTC, whatever their zone."""
    return np.asarray(in_seconds(np.asarray(moments)))


def _is_undecided(cell: str) -> bool:
    return re.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}", cell) is not None


def _filled(column: Column) -> Column:
    text = column.dropna().astype(str).str.strip()
    return text[~text.isin(MISSING)]


def _seconds_as_spelled(text: Column) -> "pd.Series[float]":
    refuse(
        text[text.str.fullmatch(r"\d+:\d\d([.,]\d+)?")],
        "may be hours and minutes, or minutes and seconds",
        "Pass date_format='%H:%M' or date_format='%M:%S'",
        date_format=("%H:%M", "%M:%S.%f" if re.search("[.,]", text.iloc[0]) else "%M:%S"),
    )
    text = text.str.replace(r"(?<=:\d\d),", ".", regex=True)
    if text.str.fullmatch(r"(\d+ days? )?\d+:\d\d:\d\d(\.\d+)?").all():
        return pd.to_timedelta(text, errors="coerce").dt.total_seconds()
    if text.str.fullmatch(r"\d+:\d\d(:\d\d(\.\d+)?)? ?[AaPp][Mm]").all():
        return _seconds_since_1970("1970-01-01 " + text, "mixed")
    day_first = _is_day_first(text)
    seconds = _seconds_since_1970(text, "ISO8601")
    # One inferred format is quick; the cells that it misses are parsed one by one.
    for date_format in (None, "mixed"):
        if (left := seconds.isna() & text.str.contains(r"\d")).any():
            seconds[left] = _seconds_since_1970(text[left], date_format, day_first=day_first)
    return seconds


def _is_day_first(text: Column) -> bool:
    parts = text.str.extract(DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() or (parts[1] == ".").any():
        refuse(
            text[second.index[second > 12]],
            "has no month in second place, as other dates do",
            "Spell all dates one way",
        )
        return True
    if not (second > 12).any():
        refuse(
            text[first.index[first != second]],
            "may start with the day or with the month",
            "Pass date_format=, such as '%d/%m/%Y %H:%M:%S', or write dates as year-month-day",
            date_format=_both_orders(text.iloc[0]),
        )
    return False


def _both_orders(date: str) -> list[str]:
    """The formats of a date such as 01/02/2024 10:30, with the day first and with the month."""
    hour = "%I" if re.search("[AP]M", date, re.I) else "%H"
    year = "%Y" if re.search(r"\d{4}", date) else "%y"
    formats = []
    for order in (("%d", "%m"), ("%m", "%d")):
        spelled = re.sub(r"(?i)[AP]M", "%p", re.sub(r"(?<=:\d\d) ?([-+][\d:]+|Z)$", "%z", date))
        for code in (*order, year, hour, "%M", "%S", "%f"):
            spelled = re.sub(r"\d+", code, spelled, count=1)
        formats.append(spelled)
    return formats


def _seconds_since_1970(
    text: Column, date_format: str | None, *, day_first: bool = False
) -> "pd.Series[float]":
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            moments = pd.to_datetime(
                text, format=date_format, dayfirst=day_first, utc=True, errors="coerce"
            )
        except (ValueError, re.error) as error:
            raise InputError(f"the dates cannot be read ({error}). Check date_format=.") from None
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(seconds=1)
