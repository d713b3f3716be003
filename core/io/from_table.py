"""Trajectories from a long table, with one row for each point, whichever format stored it."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Collection, LatentSpace, Trajectory
from warplens.data.bulk import split
from warplens.data.selection import SEGMENTS
from warplens.data.trajectory import COMPANIONS
from warplens.errors import AmbiguityError, InputError
from warplens.io import columns, limits
from warplens.io.cells import holds_numbers, refuse, to_numbers
from warplens.io.options import ReadOptions
from warplens.io.table_marks import Ranges, marked_ranges
from warplens.io.table_rows import (
    Clock,
    Grouping,
    cells_of,
    group_rows,
    read_clock,
    refuse_hidden_ids,
    text_codes,
)
from warplens.io.time_units import SECONDS_IN
from warplens.names import counted, listed, without

_OVERNIGHT_FALL = 20 * 3600


def from_table(
    table: pd.DataFrame,
    options: ReadOptions,
    *,
    lone_id: str,
    notes: Iterable[str] = (),
    track_ids: Sequence[str] | None = None,
) -> Collection:
    """The table's index numbers its lines. `lone_id` is the id if no column gives one.

    Formats that settle ids and labels themselves give `track_ids`, and each row's place among
    them in a column "track".
    """
    if table.empty:
        raise InputError("it has no rows of data. Give one row for each point.")
    limits.refuse_beyond(limits.MAX_VALUES, table.size, "cells")
    reader = _TableReader(table, options, lone_id, track_ids)
    trajectories = reader.trajectories()
    return Collection(trajectories, reading=[*notes, *reader.reading])


class _TableReader:
    def __init__(
        self, table: pd.DataFrame, options: ReadOptions, lone_id: str, ids: Sequence[str] | None
    ) -> None:
        self.lone_id, self.track_ids, self.reading = lone_id, ids, list[str]()
        if ids is None:
            self.grouping, self.label = self._ids_and_label(table, options)
        else:
            self.grouping, self.label = Grouping([], table["track"].to_numpy(np.int64)), None
            table = table.drop(columns="track")
        self.table, self.options, self.lines = table, options, table.index
        options.offer("state_columns", table.columns)
        options.offer("repeated_times", ("refuse", "first", "last"), closed=True)
        self.clock = read_clock(table, options)
        taken = self.grouping.columns + (self.clock.columns if self.clock else [])
        self.state_names = columns.state_columns(table, options, [*taken, self.label or ""])
        options.settle(state_columns=self.state_names)
        self.dimensions = [name.removeprefix(columns.STATE_PREFIX) for name in self.state_names]
        self.unread = without(table.columns, [*taken, *self.state_names])
        if not taken and options.id_column is None and ids is None:
            refuse_hidden_ids(table, self.unread)
        self.reading += [
            self.clock.sentence if self.clock else "No time column: steps follow the rows.",
            f"States: {listed(self.state_names)}.",
        ]

    def _ids_and_label(
        self, table: pd.DataFrame, options: ReadOptions
    ) -> tuple[Grouping, str | None]:
        for option in ("id_column", "label_column"):
            options.offer(option, table.columns)
        grouping, label = group_rows(table, options), columns.label_column(table.columns, options)
        options.settle(id_column=grouping.columns or "", label_column=label or "")
        count = int(grouping.codes.max()) + 1
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, count, "trajectories")
        self.reading.append(
            f"Ids: {listed(grouping.columns)}, giving {counted(count, 'trajectory')}."
            if grouping.columns
            else "No id column: all rows are one trajectory."
        )
        return grouping, label

    def trajectories(self) -> list[Trajectory]:
        states = self._numbers(self.state_names)
        valid = self._whole_states(states)
        rows, bounds, times = self._ordered_rows(self._usable_rows(states, valid))

        per_step: dict[str, NDArray[Any]] = {"states": states, **self._companions()}
        if not valid.all():
            per_step["mask"] = valid
        if len(rows) < len(states) or (rows[1:] < rows[:-1]).any():
            per_step = {field: values.take(rows, axis=0) for field, values in per_step.items()}
        events, segments = (
            self._marks(name, rows, bounds)
            for name in (columns.EVENTS_COLUMN, columns.SEGMENTS_COLUMN)
        )
        own: dict[str, list[Any]] = {
            "id": self._ids(rows[bounds[:-1]]),
            **self._descriptions(rows, bounds),
        }
        if events:
            own["events"] = [{k: at[0][0] for k, at in each.items()} or None for each in events]
        for metadata, ranges in zip(own["metadata"], segments, strict=False):
            metadata |= {SEGMENTS: ranges} if ranges else {}
        if self.unread:
            self.reading.append(f"Not read: {listed(self.unread)}.")
        kinds = {str(self.table[name].dtype).lower() for name in self.state_names}
        precision = kinds.pop() if kinds in ({"float16"}, {"float32"}) else None
        space = self._geographic_space(states)
        whole = Trajectory(**per_step, columns=self.dimensions, precision=precision, space=space)
        return split(whole, bounds, times, own | _per_transition(whole, bounds))

    def _geographic_space(self, states: Floats) -> LatentSpace | None:
        """Projected coordinates go by the same names, but lie far beyond any angle."""
        if list(map(columns.role_of, self.state_names)) != ["longitude", "latitude"]:
            return None
        if any(
            (np.abs(values) > most).any() for values, most in zip(states.T, (360, 90), strict=True)
        ):
            return None
        return LatentSpace(geometry="geographic")

    def _numbers(self, names: list[str]) -> Floats:
        numbers = [to_numbers(self.table[name], self.options.decimal) for name in names]
        return np.column_stack(numbers)

    def _whole_states(self, states: Floats) -> Bools:
        if np.isfinite(states).all():
            return np.ones(len(states), dtype=np.bool_)
        for k in np.flatnonzero(np.isinf(states).any(axis=0)):
            infinite = self.table[self.state_names[k]][np.isinf(states[:, k])]
            refuse(infinite, "is not finite", "Correct or empty that cell")
        return np.asarray(~np.isnan(states).any(axis=1))

    def _usable_rows(self, states: Floats, valid: Bools) -> Ints | slice:
        """Rows that have a time, in trajectories that have at least one complete state."""
        codes = self.grouping.codes
        keep = ~np.isnan(self.clock.values) if self.clock else np.ones(len(codes), dtype=np.bool_)
        if keep.all() and valid.all():
            return slice(None)  # Indexing by it copies nothing.
        # A lone row without a time is a remark or a total, but several are a trajectory.
        is_untimed = (np.bincount(codes, keep) == 0) & (np.bincount(codes) > 1)
        if is_untimed.any():
            self.reading.append(f"No times for {listed(self._ids_of(is_untimed))}.")
            keep |= is_untimed[codes]
        if not keep.all():
            self.reading.append(
                f"Dropped for having no time: {counted(int((~keep).sum()), 'row')}, "
                f"from {self._line(keep.argmin())}."
            )
        has_state = np.bincount(codes[keep & valid], minlength=codes.max() + 1) > 0
        gaps = [self.state_names[k] for k in np.flatnonzero(np.isnan(states).any(axis=0))]
        if not has_state.any():
            raise InputError(
                f"no row has a time and a whole state; see {listed(gaps or self.table.columns)}. "
                "Fill the empty cells, or choose other columns with state_columns=."
            )
        if not has_state.all():
            lost = self._ids_of(~has_state)
            self.reading.append(f"Dropped for having no whole state: {listed(lost)}.")
            keep &= has_state[codes]
        if (masked := keep & ~valid).any():
            self.reading.append(
                f"Masked for empty cells in {listed(gaps)}: {counted(int(masked.sum()), 'step')}, "
                f"from {self._line(masked.argmax())}."
            )
        return np.flatnonzero(keep)

    def _ordered_rows(self, usable: Ints | slice) -> tuple[Ints, Ints, Floats | None]:
        """The rows by trajectory and then by time, where each trajectory starts, and the times."""
        codes = self.grouping.codes
        owners = codes[usable].astype(np.min_scalar_type(codes.max()))  # sorted in linear time
        if (owners[1:] < owners[:-1]).any():
            order = np.argsort(owners, kind="stable")
            usable, owners = order if isinstance(usable, slice) else usable[order], owners[order]
        rows = np.arange(len(codes)) if isinstance(usable, slice) else usable
        continues, times = owners[1:] == owners[:-1], None
        if self.clock:
            times = self.clock.values.take(rows)
            if self.clock.is_time_of_day and _carry_past_midnight(continues, times):
                self.reading.append("Times of day that start again have passed midnight.")
            if (continues & (times[1:] < times[:-1])).any():
                _sort_within(_bounds(continues), times, rows)
                self.reading.append(
                    f"Rows were out of order, and are sorted by {listed(self.clock.columns)}."
                )
            if (repeats := continues & (times[1:] == times[:-1])).any():
                rows = self._without_repeats(self.clock, rows, repeats)
                continues, times = continues[~repeats], times[np.r_[True, ~repeats]]
        return rows, _bounds(continues), times if self.clock and self.clock.is_seconds else None

    def _without_repeats(self, clock: Clock, rows: Ints, repeats: Bools) -> Ints:
        first, which = int(repeats.argmax()), self.options.repeated_times
        if which not in ("first", "last"):
            raise self._repeat_error(clock, np.sort(rows[first : first + 2]))
        self.reading.append(
            f"Dropped for repeating a time, where the {which} row stays: "
            f"{counted(int(repeats.sum()), 'row')}, from {self._line(rows[first])}."
        )
        pick = np.minimum if which == "first" else np.maximum
        return np.asarray(pick.reduceat(rows, np.flatnonzero(np.r_[True, ~repeats])))

    def _repeat_error(self, clock: Clock, pair: Ints) -> InputError:
        both = self.table.iloc[pair]
        differing = [name for name in self.unread if both[name].nunique() > 1]
        hint = f" (they differ in {listed(differing)})" if differing else ""
        return AmbiguityError(
            f"trajectory {self._ids(pair)[0]!r} has {clock.columns[-1]} = "
            f"{both[clock.columns[-1]].iloc[0]} twice, on {self.lines.name}s {both.index[0]} and "
            f"{both.index[1]}. Pass repeated_times='first' or 'last' to keep one; or, if they "
            f"belong to different trajectories{hint}, pass id_column=; or pass time_column='' "
            "to keep the rows in file order.",
            repeated_times=("first", "last"),
            **({"id_column": differing} if differing and self.track_ids is None else {}),
            time_column=[""],
        )

    def _line(self, row: int | np.integer[Any]) -> str:
        return f"{self.lines.name} {self.lines[int(row)]}"

    def _ids(self, rows: Ints) -> list[str]:
        if self.track_ids is not None:
            return [self.track_ids[code] for code in self.grouping.codes[rows].tolist()]
        parts = [map(str, cells_of(self.table[name], rows)) for name in self.grouping.columns]
        return list(map("/".join, zip(*parts, strict=True))) or [self.lone_id]

    def _ids_of(self, trajectories: Bools) -> list[str]:
        return self._ids(np.unique(self.grouping.codes, return_index=True)[1][trajectories])

    def _companions(self) -> dict[str, Floats]:
        found = {}
        if names := columns.std_columns(self.dimensions, self.unread):
            std = self._numbers(names)
            if (
                np.isnan(std).any(axis=1).sum()
                <= self.table[self.state_names].isna().any(axis=1).sum()
            ):
                found["std"] = std
                self._mark_read("Uncertainty", names)
        for role in ("action", "reward", "observation"):
            names = [
                n for n in columns.with_role(self.unread, role) if holds_numbers(self.table[n])
            ]
            if names:
                values = self._numbers(columns.in_numbered_order(names))
                found[f"{role}s"] = values[:, 0] if role == "reward" else values
                self._mark_read(f"{role.title()}s", names)
        return found

    def _marks(self, header: str, rows: Ints, bounds: Ints) -> list[Ranges]:
        if (name := next((each for each in self.unread if each.lower() == header), None)) is None:
            return []
        self._mark_read("Marks", [name])
        return marked_ranges(self.table[name].iloc[rows], bounds)

    def _descriptions(self, rows: Ints, bounds: Ints) -> dict[str, list[Any]]:
        """Labels, sources and metadata: the columns with one value in each trajectory."""
        fields: dict[str, list[Any]] = {}
        sources = columns.with_role(self.unread, "source")
        for role, name in {"label": self.label, "source": next(iter(sources), None)}.items():
            if name is not None:
                filled, is_constant = self._single_values(name, rows, bounds)
                if is_constant.any():
                    cells = zip(cells_of(self.table[name], filled), is_constant, strict=True)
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
                    metadata[name] = cells_of(self.table[name], filled)
        if metadata:
            self._mark_read("Kept as metadata", list(metadata))
        own: list[dict[str, Any]] = [{} for _ in range(len(bounds) - 1)]
        for name, values in metadata.items():
            for entries, value in zip(own, values, strict=True):
                entries[name] = value
        return fields | {"metadata": own}

    def _single_values(self, name: str, rows: Ints, bounds: Ints) -> tuple[Ints, Bools]:
        """For each trajectory: a row that has its value, and whether all filled cells agree."""
        codes, starts = text_codes(self.table[name], any_case=True)[rows], bounds[:-1]
        agrees = codes == np.repeat(np.maximum.reduceat(codes, starts), np.diff(bounds))
        filled = np.minimum.reduceat(np.where(agrees, rows, len(self.table)), starts)
        return filled, np.logical_and.reduceat(agrees | (codes < 0), starts)

    def _mark_read(self, use: str, names: list[str]) -> None:
        self.reading.append(f"{use}: {listed(names)}.")
        self.unread = without(self.unread, names)


def _per_transition(whole: Trajectory, bounds: Ints) -> dict[str, list[Any]]:
    """Companions that every trajectory's last row lacks belong to the transitions."""
    return {
        name: [rows[start : stop - 1] for start, stop in pairwise(bounds.tolist())]
        for name in COMPANIONS
        if (rows := getattr(whole, name)) is not None and np.isnan(rows[bounds[1:] - 1]).all()
    }


def _bounds(continues: Bools) -> Ints:
    return np.flatnonzero(np.r_[True, ~continues, True])


def _carry_past_midnight(continues: Bools, times: Floats) -> bool:
    """Add the days, if the only rows out of order jump from late evening to early morning."""
    steps = np.diff(times)
    falls = continues & (steps < 0)
    if not falls.any() or (steps[falls] > -_OVERNIGHT_FALL).any():
        return False
    days, bounds = np.r_[0, falls.cumsum()], _bounds(continues)
    times += SECONDS_IN["days"] * (days - np.repeat(days[bounds[:-1]], np.diff(bounds)))
    return True


def _sort_within(bounds: Ints, times: Floats, rows: Ints) -> None:
    """Sorting each trajectory alone stays in the cache, and is quicker than one sort of all."""
    for start, stop in pairwise(bounds.tolist()):
        if not math.isnan(times[start]):
            order = times[start:stop].argsort()
            times[start:stop], rows[start:stop] = times[start:stop][order], rows[start:stop][order]
