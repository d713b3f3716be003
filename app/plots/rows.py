"""Filling a source from rows."""

from collections.abc import Sequence
from typing import Any

from bokeh.models import ColumnDataSource


def as_columns(source: ColumnDataSource, rows: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """Each row has a value for each of the source's columns, in their order."""
    return {str(name): [row[k] for row in rows] for k, name in enumerate(source.data)}
