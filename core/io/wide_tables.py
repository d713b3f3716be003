"""Tables with one row for each trajectory, and how to tell them from long ones."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from warplens.arrays import Floats
from warplens.data import Collection
from warplens.data.trajectory import described
from warplens.errors import AmbiguityError, InputError
from warplens.io import columns
from warplens.io.cells import holds_numbers, to_numbers
from warplens.io.from_arrays import from_arrays
from warplens.io.options import ReadOptions, as_names
from warplens.io.stored import StoredArray
from warplens.io.table_rows import cells_of
from warplens.names import choose, counted, distinct, letters, listed, numbers, without

FEWEST_NAMED_VALUES, FEWEST_BARE_VALUES = 3, 12
MOST_GUESSED_DIMENSIONS = 12
SAMPLED_ROWS = 200


class WideTable:
    def __init__(self, table: pd.DataFrame, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.is_bare = all(name.isdecimal() for name in table.columns)
        self.ids = columns.id_columns(table, options)
        self.label = columns.label_column(table.columns, options)
        if self.label is None and options.label_column is None and self.is_bare:
            self.label = next(filter(self._looks_like_labels, table.columns[[0, -1]]), None)
        self.names = choose(as_names(options.state_columns), table.columns, "column") or [
            name
            for name in table.columns
            if name not in (*self.ids, self.label)
            and (numbers(name) or columns.role_of(name) is None)
            and columns.role_of(name) != "bookkeeping"
            and (holds_numbers(table[name]) or table[name].isna().all())
        ]

    @classmethod
    def find(cls, table: pd.DataFrame, options: ReadOptions) -> "WideTable | None":
        """None if the table is long; an error if its shape is in doubt."""
        if options.layout == "wide" or options.dimensions:
            return cls(table, options)
        is_numbered = sum(bool(numbers(name)) for name in table.columns) >= FEWEST_NAMED_VALUES
        if not is_numbered or options.id_column == "" or columns.time_columns(table, options):
            return None
        wide = cls(table, options)
        return wide if wide._is_evident() else None

    def read(self, notes: Sequence[str]) -> Collection:
        options, table = self.options, self.table
        for option in ("id_column", "label_column", "state_columns"):
            options.offer(option, table.columns)
        options.offer("dimensions")
        options.offer("axes", ("NTD", "NDT"), closed=True)
        names, axes = self.names, options.axes or "NTD"
        stems = (
            self._stems if self._stems and options.dimensions in (None, len(self._stems)) else []
        )
        if stems:
            names, axes = sorted(names, key=lambda n: (numbers(n), stems.index(letters(n)))), "NTD"
        dim = options.dimensions or len(stems) or self._smoothest_lag or 1
        if not names or len(names) % dim:
            raise InputError(
                f"its {counted(len(names), 'column')} of numbers do not make steps of "
                f"{counted(dim, 'dimension')}. Pass dimensions=, label_column= or state_columns=."
            )
        values = self._numbers(table, names)
        shape = (len(table), -1, dim) if axes == "NTD" else (len(table), dim, -1)
        states = np.moveaxis(values.reshape(shape), axes.index("D"), 2)
        states[np.isnan(states).any(axis=2)] = np.nan  # One empty cell masks its step.

        every_row = np.arange(len(table))
        arrays = {"states": StoredArray.of(states)}
        parts = zip(*(cells_of(table[name], every_row) for name in self.ids), strict=True)
        ids = distinct("/".join(map(str, own)) for own in parts) or list(map(str, every_row))
        arrays["ids"] = StoredArray.of(ids)
        if len(stems) > 1:
            arrays["columns"] = StoredArray.of(["_".join(stem) for stem in stems])
        runs = from_arrays(arrays, ReadOptions(axes="NTD"), lone_id="")
        if self.label:
            cells = cells_of(table[self.label].convert_dtypes().astype("string"), every_row)
            labels = dict(zip(ids, cells, strict=True))
            runs = runs.noting(trajectories=[described(r, label=labels[str(r.id)]) for r in runs])
        options.settle(id_column=self.ids or "", label_column=self.label or "")
        options.settle(state_columns=self.names, dimensions=dim, axes=axes)

        order = "step by step" if axes == "NTD" else "dimension by dimension"
        reading = [*notes, f"One row for each trajectory: {listed(names)}, {order}."]
        reading += [f"Ids: {listed(self.ids)}."] * bool(self.ids)
        reading += [f"Labels: {self.label!r}."] * bool(self.label)
        reading += [s for s in runs.reading if not s.startswith(("Ids", "Dimension"))]
        if unread := without(table.columns, [*names, *self.ids, self.label]):
            reading.append(f"Not read: {listed(unread)}.")
        return Collection(runs, reading=reading)

    def _is_evident(self) -> bool:
        """Two signs make a table wide, and one alone is a doubt for the user to settle."""
        if len(self.names) < (FEWEST_BARE_VALUES if self.is_bare else FEWEST_NAMED_VALUES):
            return False
        if self.ids and self.table.duplicated(self.ids).any():
            return False
        if not (self.is_bare or self._stems) or len(self.table) < 2:
            return False
        # A column that is called just "id" often counts the rows of a long table.
        if any(name.lower() != "id" for name in self.ids):
            return True
        has_labels = self.label is not None and self.table[self.label].nunique() > 1
        is_smooth = self._smoothest_lag is not None
        if has_labels and (is_smooth or len(self._stems or ()) > 1):
            return True
        if has_labels or is_smooth:
            raise AmbiguityError(
                "each row may be a trajectory, or one step of a trajectory. Pass layout='wide' "
                "for the first, or layout='long' for the second.",
                layout=("wide", "long"),
            )
        return False

    @cached_property
    def _stems(self) -> list[tuple[str, ...]] | None:
        """The x and y of x1, y1, x2, y2, …: every name is one of them with each step's number."""
        stems = list(dict.fromkeys(map(letters, self.names)))
        if set(stems) <= {("x",), ("y",), ("z",)}:
            stems.sort()
        steps = set(map(numbers, self.names))
        is_grid = len(stems) * len(steps) == len(self.names) and {len(n) for n in steps} == {1}
        return stems if is_grid and not self.is_bare else None

    @cached_property
    def _smoothest_lag(self) -> int | None:
        """The number of dimensions, if values change far less along a row than down a column."""
        if len(self.names) < FEWEST_BARE_VALUES:
            return None
        values = pd.DataFrame(self._numbers(self.table.iloc[:SAMPLED_ROWS], self.names))
        lags = range(1, min(MOST_GUESSED_DIMENSIONS, len(self.names) // 4) + 1)
        along = {
            lag: float(values.diff(lag, axis=1).abs().mean().mean())
            for lag in lags
            if len(self.names) % lag == 0
        }
        best = min(along, key=along.__getitem__)
        return best if along[best] < 0.5 * values.diff().abs().mean().mean() else None

    def _looks_like_labels(self, name: str) -> bool:
        """Text, or a few whole numbers at the edge of a table of measurements."""
        column = self.table[name]
        if not holds_numbers(column):
            return bool(column.notna().all())
        if len(self.table.columns) < 3:
            return False
        sample = self._numbers(self.table.iloc[:SAMPLED_ROWS], [name, self.table.columns[1]])
        is_whole = (np.nan_to_num(sample, posinf=0.5, neginf=0.5) % 1 == 0).all(axis=0)
        is_repeated = 1 < column.nunique() < len(column) and column.notna().all()
        return bool(is_repeated and is_whole[0] and not is_whole[1])

    def _numbers(self, table: pd.DataFrame, names: list[str]) -> Floats:
        return np.column_stack([to_numbers(table[name], self.options.decimal) for name in names])
