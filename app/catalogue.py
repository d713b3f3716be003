"""A sortable, paged table. The server holds the rows, so any number of them stays quick."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.analysis.summary import quantity
from warplens.app.fields import SERVER_ONLY, Field, Message
from warplens.arrays import Ints
from warplens.names import natural_order

PAGE_ROWS = 50

Column = list[str] | NDArray[Any]


@dataclass(frozen=True, eq=False)
class Rows:
    """A list is a column of text, and an array one of numbers; NaN, or −1, is left blank."""

    heading: str
    columns: Mapping[str, Column]
    absence: str = ""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))


@dataclass(frozen=True)
class Handling:
    """How a row is marked, and what can be done with it. Each function takes the row's number.

    Attributes:
        act: Also takes the label of the button that was pressed, or "" for the row itself.
    """

    act: Callable[[int, str], None]
    buttons: Callable[[int], Sequence[str]] = lambda _: ()
    badge: Callable[[int], str] = lambda _: ""
    color: Callable[[int], str] = lambda _: ""


@dataclass(kw_only=True)
class PagedTable(Field):
    """One page. `edition` tells a click on it from a late one on an earlier table."""

    shown: Mapping[str, Any]
    edition: int
    take: Callable[[Message], None] = field(metadata=SERVER_ONLY)

    def receive(self, message: Message) -> None:
        if message["edition"] == self.edition:
            self.take(message)


@dataclass(kw_only=True)
class Save(Field):
    """A button that downloads a text as the file `file_name`."""

    file_name: str
    text: Callable[[], str] = field(metadata=SERVER_ONLY)

    def receive(self, message: Message) -> Message:
        return {"content": self.text().encode(errors="backslashreplace")}


class Pager:
    """Remembers the order and the page in which a visitor is reading some `Rows`."""

    def __init__(self, refresh: Callable[[], None]) -> None:
        self._refresh, self._edition = refresh, 0
        self._rows: Rows | None = None
        self._sorted_by: str | None = None
        self._is_falling, self._page = False, 0
        self._order = lru_cache(1)(_order)

    def field(self, rows: Rows, handling: Handling) -> PagedTable:
        if rows is not self._rows:
            self._rows, self._page, self._edition = rows, 0, self._edition + 1
            if self._sorted_by not in rows.columns:
                self._sorted_by, self._is_falling = None, False
        first = self._page * PAGE_ROWS
        numbers = self._order(rows, self._sorted_by, self._is_falling)[first : first + PAGE_ROWS]
        shown = {
            "columns": [[name, isinstance(own, list)] for name, own in rows.columns.items()],
            "rows": [
                {
                    "row": row,
                    "cells": [_text(column[row]) for column in rows.columns.values()],
                    "badge": handling.badge(row),
                    "color": handling.color(row),
                    "buttons": handling.buttons(row),
                }
                for row in numbers.tolist()
            ],
            "sorted_by": self._sorted_by,
            "is_falling": self._is_falling,
            "first": first,
            "total": len(rows),
            "absence": rows.absence,
        }

        def take(message: Message) -> None:
            if "row" in message:
                if message["row"] in numbers:
                    handling.act(int(message["row"]), str(message["button"]))
                return
            if message.get("sort") in rows.columns:
                self._is_falling = message["sort"] == self._sorted_by and not self._is_falling
                self._sorted_by, self._page = message["sort"], 0
            last = max(len(rows) - 1, 0) // PAGE_ROWS
            self._page = min(max(self._page + int(message.get("turn", 0)), 0), last)
            self._refresh()

        return PagedTable(
            name="listing", label=rows.heading, shown=shown, edition=self._edition, take=take
        )


def _order(rows: Rows, name: str | None, is_falling: bool) -> Ints:
    if name is None:
        return np.arange(len(rows))
    column = rows.columns[name]
    if isinstance(column, list):
        ranks = {text: k for k, text in enumerate(sorted(set(column), key=natural_order))}
        column = np.array([ranks[text] for text in column])
    return np.argsort(-column if is_falling else column, kind="stable")


def _text(cell: Any) -> str:
    if isinstance(cell, np.integer):
        return f"{cell:,}" if cell >= 0 else ""
    if isinstance(cell, str):
        return cell
    return "" if np.isnan(cell) else quantity(float(cell)).replace("-", "−")
