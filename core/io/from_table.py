"""Trajectories from a long table, with one row for each point, whichever format stored it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Collection, Trajectory
from warplens.errors import InputError
from warplens.io import columns, limits
from warplens.io.cells import holds_numbers, refuse, to_numbers
from warplens.io.names import counted, listed
from warplens.io.options import ReadOptions
from warplens.io.table_rows import Clock, group_rows, read_clock, refuse_hidden_ids, text_codes


def from_table(
    table: pd.DataFrame, options: ReadOptions, *, lone_id: str, notes: Iterable[str] = ()
) -> Collection:
    """The table's index holds line numbers. `lone_id` is the id if no column gives one."""
    if table.empty:
        raise InputError("it has no rows of data. Give one row for each point.")
    reader = _TableReader(table, options, lone_id)
    trajectories = reader.trajectories()
    return Collection(trajectories, reading=[*notes, *reader.reading])


class _TableReader:
    def __init__(self, table: pd.DataFrame, options: ReadOptions, lone_id: str) -> None:
        self.table, self.options, self.lone_id = table, options, lone_id
        self.grouping = group_rows(table, options)
        self.clock = read_clock(table, options)
        count = int(self.grouping.codes.max()) + 1
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, count, "trajectories")
        taken = self.grouping.columns + (self.clock.columns if self.clock else [])
        self.state_names = columns.state_columns(table, options, taken)
        self.unread = [name for name in table.columns if name not in {*taken, *self.state_names}]
        if not taken and options.id_column is None:
            refuse_hidden_ids(table, self.unread)
        self.reading = [
            f"Ids: {listed(self.grouping.columns)}, giving {counted(count, 'trajectory')}."
            if self.grouping.columns
            else "No id column: all rows are one trajectory.",
            self.clock.sentence if self.clock else "No time column: steps follow the rows.",
            f"States: {listed(self.state_names)}.",
        ]

    def trajectories(self) -> list[Trajectory]:
        states = self._numbers(self.state_names)
        for k in np.flatnonzero(np.isinf(states).any(axis=0)):
            infinite = self.table[self.state_names[k]][np.isinf(states[:, k])]
            refuse(infinite, "is not finite", "Correct or empty that cell")
        valid = np.asarray(~np.isnan(states).any(axis=1))
        rows = self._ordered_rows(self._usable_rows(states, valid))
        codes = self.grouping.codes[rows]
        bounds = np.r_[0, np.flatnonzero(np.diff(codes)) + 1, len(rows)]

        per_step: dict[str, NDArray[Any]] = {"states": states, **self._actions_and_rewards()}
        if not valid.all():
            per_step["mask"] = valid
        if self.clock and self.clock.is_seconds:
            per_step["times"] = self.clock.values
        if not np.array_equal(rows, np.arange(len(states))):
            per_step = {field: values[rows] for field, values in per_step.items()}
        ids = self._ids(rows[bounds[:-1]])
        fields, metadata = self._descriptions(rows, bounds)
        if self.unread:
            self.reading.append(f"Not read: {listed(self.unread)}.")
        return [
            Trajectory(
                id=ids[k],
                columns=self.state_names,
                metadata={name: values[k] for name, values in metadata.items()},
                **{field: values[k] for field, values in fields.items()},
                **{field: values[start:stop] for field, values in per_step.items()},
            )
            for k, (start, stop) in enumerate(pairwise(bounds.tolist()))
        ]

    def _numbers(self, names: list[str]) -> Floats:
        return np.stack([to_numbers(self.table[name], self.options.decimal) for name in names]).T

    def _usable_rows(self, states: Floats, valid: Bools) -> Ints:
        """Rows that have a time, in trajectories that have at least one complete state."""
        codes, lines = self.grouping.codes, self.table.index.to_numpy()
        keep = ~np.isnan(self.clock.values) if self.clock else np.ones(len(codes), dtype=np.bool_)
        if not keep.all():
            self.reading.append(
                f"Dropped for having no time: {counted(int((~keep).sum()), 'row')}, "
                f"from line {lines[keep.argmin()]}."
            )
        has_state = np.bincount(codes[keep & valid], minlength=codes.max() + 1) > 0
        gaps = [self.state_names[k] for k in np.flatnonzero(np.isnan(states).any(axis=0))]
        if not has_state.any():
            raise InputError(
                f"no row has a time and a whole state; see {listed(gaps or self.table.columns)}. "
                "Fill the empty cells, or choose other columns with state_columns=."
            )
        if not has_state.all():
            lost = self._ids(np.unique(codes, return_index=True)[1][~has_state])
            self.reading.append(f"Dropped for having no whole state: {listed(lost)}.")
            keep &= has_state[codes]
        if (masked := keep & ~valid).any():
            self.reading.append(
                f"Masked for empty cells in {listed(gaps)}: {counted(int(masked.sum()), 'step')}, "
                f"from line {lines[masked.argmax()]}."
            )
        return np.flatnonzero(keep)

    def _ordered_rows(self, rows: Ints) -> Ints:
        codes = self.grouping.codes
        codes = codes.astype(np.min_scalar_type(codes.max()))  # numpy sorts these in linear time

        def grouped(rows: Ints) -> Ints:
            return rows[np.argsort(codes[rows], kind="stable")]

        rows = grouped(rows)
        if self.clock is None:
            return rows
        values, continues = self.clock.values, np.diff(codes[rows]) == 0
        gaps = np.diff(values[rows])
        if (continues & (gaps < 0)).any():
            rows = grouped(rows[np.argsort(values[rows])])
            gaps = np.diff(values[rows])
            self.reading.append(
                f"Rows were out of order, and are sorted by {listed(self.clock.columns)}."
            )
        if (repeats := continues & (gaps == 0)).any():
            first = int(repeats.argmax())
            raise self._repeat_error(self.clock, np.sort(rows[first : first + 2]))
        return rows

    def _repeat_error(self, clock: Clock, pair: Ints) -> InputError:
        both = self.table.iloc[pair]
        differing = [name for name in self.unread if both[name].nunique() > 1]
        hint = f" (they differ in {listed(differing)})" if differing else ""
        return InputError(
            f"trajectory {self._ids(pair)[0]!r} has {clock.columns[-1]} = "
            f"{both[clock.columns[-1]].iloc[0]} twice, on lines {both.index[0]} and "
            f"{both.index[1]}. Delete one row; or, if they belong to different trajectories"
            f"{hint}, pass id_column=; or pass time_column='' to keep the rows in file order."
        )

    def _ids(self, rows: Ints) -> list[str]:
        parts = [self._cells(name, rows) for name in self.grouping.columns]
        return ["/".join(map(str, own)) for own in zip(*parts, strict=True)] or [self.lone_id]

    def _cells(self, name: str, rows: Ints) -> list[Any]:
        cells = self.table[name].iloc[rows].tolist()
        return [c.strip() if isinstance(c, str) else None if pd.isna(c) else c for c in cells]

    def _actions_and_rewards(self) -> dict[str, Floats]:
        found = {}
        for role in ("action", "reward"):
            names = [
                n for n in columns.with_role(self.unread, role) if holds_numbers(self.table[n])
            ]
            if names:
                values = self._numbers(names)
                found[f"{role}s"] = values if role == "action" else values[:, 0]
                self._mark_read(f"{role.title()}s", names)
        return found

    def _descriptions(
        self, rows: Ints, bounds: Ints
    ) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
        """Labels, sources and metadata: the columns with one value in each trajectory."""
        fields = {}
        for role in ("label", "source"):
            for name in columns.with_role(self.unread, role)[:1]:
                filled, is_constant = self._single_values(name, rows, bounds)
                if is_constant.any():
                    cells = zip(self._cells(name, filled), is_constant, strict=True)
                    fields[role] = [cell if is_kept else None for cell, is_kept in cells]
                    self._mark_read(f"{role.title()}s", [name])
                if not is_constant.all():
                    changing = listed(self._ids(filled[~is_constant]))
                    self.reading.append(f"No {role} for {changing}, where {name!r} changes.")
        metadata = {}
        for name in self.unread:
            # A glance at the first trajectory rules out most columns without reading them whole.
            if self.table[name].iloc[rows[: min(bounds[1], 100)]].nunique() == 1:
                filled, is_constant = self._single_values(name, rows, bounds)
                if is_constant.all() and self.table[name].notna().all():
                    metadata[name] = self._cells(name, filled)
        if metadata:
            self._mark_read("Kept as metadata", list(metadata))
        return fields, metadata

    def _single_values(self, name: str, rows: Ints, bounds: Ints) -> tuple[Ints, Bools]:
        """For each trajectory: a row that has its value, and whether all filled cells agree."""
        codes, starts = text_codes(self.table[name], any_case=True)[rows], bounds[:-1]
        agrees = codes == np.repeat(np.maximum.reduceat(codes, starts), np.diff(bounds))
        filled = np.minimum.reduceat(np.where(agrees, rows, len(self.table)), starts)
        return filled, np.logical_and.reduceat(agrees | (codes < 0), starts)

    def _mark_read(self, use: str, names: list[str]) -> None:
        self.reading.append(f"{use}: {listed(names)}.")
        self.unread = [name for name in self.unread if name not in names]
