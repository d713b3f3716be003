"""The three shapes of table: a row for each point, for each trajectory, or for each polyline."""

from collections.abc import Sequence

import pandas as pd

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.from_table import from_table
from warplens.io.options import ReadOptions
from warplens.io.polylines import from_polylines, polyline_column
from warplens.io.wide_tables import WideTable


def from_any_table(
    table: pd.DataFrame, options: ReadOptions, *, lone_id: str, notes: Sequence[str]
) -> Collection:
    """The table's index numbers its lines or rows, for messages, and is named accordingly."""
    if table.empty:
        raise InputError("it has no rows of data. Give one row for each point.")
    if name := polyline_column(table):
        return from_polylines(table, name, options, notes)
    options.offer("layout", ("long", "wide"), closed=True)
    if options.layout != "long" and (wide := WideTable.find(table, options)):
        options.settle(layout="wide")
        return wide.read(notes)
    options.settle(layout="long")
    return from_table(table, options, lone_id=lone_id, notes=notes)
