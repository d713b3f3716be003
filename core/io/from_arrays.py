"""Trajectories from named arrays, whichever format stored them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from warplens.data import Collection, LatentSpace, Trajectory
from warplens.data.tensors import precision_of
from warplens.errors import AmbiguityError, InputError
from warplens.io import limits
from warplens.io.array_keys import MOST_OBSERVED_VALUES, ArrayKeys, source_of
from warplens.io.find_layout import AXIS_ORDERS, find_layout, whole_numbers
from warplens.io.layouts import Layout, Stacked
from warplens.io.options import ReadOptions
from warplens.io.spaces import MODEL_PARTS, space_from
from warplens.io.stored import Array, StoredArray, StoredArrays
from warplens.io.time_units import SECONDS_IN, as_seconds, unit_by_size, unit_of
from warplens.names import counted, listed

USES = {
    "ids": "Ids",
    "labels": "Labels",
    "lengths": "Lengths",
    "mask": "Valid steps (True)",
    "padding": "Padded steps (True)",
    "times": "Times",
    "converted": "Converted to seconds",
    "dt": "Seconds per step",
    "std": "Uncertainty",
    "actions": "Actions",
    "rewards": "Rewards",
    "observations": "Observations",
    "columns": "Dimension names",
    "model": "Model",
    "checkpoint": "Checkpoint",
    "layer": "Layer",
    "space": "Space",
    "source": "Source",
    "metadata": "Kept as metadata",
}
EVENTS = {
    "padding": "Dropped as padding, at the ends of trajectories: {steps}.",
    "masked": "Masked, as NaN or by the mask: {steps}.",
    "empty": "Dropped for having no valid step: {trajectories}.",
    "zeros": "All-zero steps end {trajectories}. They count as data unless 'lengths' or 'mask' "
    "marks them as padding.",
}
GATHERED = ("metadata", "space", "converted")  # from any number of keys
PER_STEP_FIELDS = ("times", "std", "actions", "rewards", "observations")


def from_arrays(
    arrays: StoredArrays,
    options: ReadOptions,
    *,
    lone_id: str | None = None,
    notes: Iterable[str] = (),
) -> Collection:
    """Find the trajectories in an archive. `lone_id` names the only one of a keyless file."""
    archive = _Archive(ArrayKeys(arrays), options, lone_id)
    trajectories: list[Trajectory] = []
    for key in archive.chosen:
        trajectories += _KeyReader(archive, key).trajectories()
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(trajectories), "trajectories")
    if not trajectories:
        raise InputError("every step is NaN or masked. In a mask, True marks the valid steps.")
    if len(widths := {member.dim: member.id for member in trajectories}) > 1:
        found = ", ".join(f"{name!r} has {dim}" for dim, name in widths.items())
        raise AmbiguityError(f"the states differ in dimension: {found}. Choose with key=.", key=())
    axes = {own.axes if isinstance(own, Stacked) else None for own in archive.layouts.values()}
    options.settle(key=archive.chosen, axes=axes.pop() if len(axes) == 1 else options.axes)
    return Collection(trajectories, reading=[*archive.sentences(), *notes])


class _Archive:
    """One archive while it is read, with a record of what was made of it."""

    def __init__(self, keys: ArrayKeys, options: ReadOptions, lone_id: str | None) -> None:
        self.keys, self.axes, self.lone_id = keys, options.axes, lone_id
        options.offer("key", keys.readable)
        self.chosen = list(dict.fromkeys(keys.chosen(options.key)))
        ranks = {keys.arrays[key].ndim for key in self.chosen}
        options.offer("axes", AXIS_ORDERS.get(ranks.pop(), []) if len(ranks) == 1 else [])
        self.layouts: dict[str, Layout] = {}
        self.uses: dict[str, dict[str, None]] = defaultdict(dict)
        self.events: Counter[str] = Counter()
        declaring = [key for key, role in keys.roles.items() if role == "space"]
        self.declared = {key: keys.arrays[key].values.tolist() for key in declaring}
        self.uses["space"] = dict.fromkeys(declaring)

    def sentences(self) -> Iterator[str]:
        if self.lone_id is not None:
            yield f"States: {self.layouts[self.chosen[0]]}."
        elif len(self.chosen) <= 3:
            yield from (f"States from {key!r}: {text}." for key, text in self.layouts.items())
        else:
            first = self.chosen[0]
            yield f"States from {listed(self.chosen)}; {first!r} is {self.layouts[first]}."
        if len(self.chosen) > 1:
            yield "These keys are taken to share one space; key= chooses among them."
        yield from (f"{USES[use]}: {listed(self.uses[use])}." for use in USES if self.uses[use])
        for event, text in EVENTS.items():
            if count := self.events[event]:
                yield text.format(
                    steps=counted(count, "step"), trajectories=counted(count, "trajectory")
                )
        read = set(self.chosen).union(*self.uses.values())
        if unread := [key for key in self.keys.arrays if key not in read]:
            yield f"Not read: {listed(unread)}."


class _KeyReader:
    """The trajectories under one key, each with its part of the other arrays."""

    def __init__(self, archive: _Archive, key: str) -> None:
        self.archive, self.key = archive, key
        self.keys, self.array = archive.keys, archive.keys.arrays[key]
        self.layout, self.cut_by = find_layout(self.keys, key, archive.axes)
        self.count = len(self.layout.positions)
        archive.layouts[key] = self.layout
        archive.uses["cuts"].update(dict.fromkeys(self.cut_by))

    def trajectories(self) -> Iterator[Trajectory]:
        states = self.layout.states(self.array)
        roles = [role for role in USES if role not in GATHERED]
        found = {role: parts for role in roles if (parts := self._companion(role)) is not None}
        metadata = self._metadata()
        events, source = self.archive.events, source_of(self.key)
        precision = self.array.precision or precision_of(states[0])

        @lru_cache(1, typed=True)
        def space(**model: Any) -> LatentSpace | None:
            return space_from(self.archive.declared | model)

        for k, position in enumerate(self.layout.positions):
            own = {role: parts[k] for role, parts in found.items()}
            name = self._id(own.get("ids"), position)
            valid = self._valid_steps(states[k], own, name)
            if not (count := int(np.count_nonzero(valid))):
                events["empty"] += 1
                continue
            end = len(valid) - int(valid[::-1].argmax())
            padded = len(valid) - end
            events["padding"] += padded
            events["masked"] += end - count
            events["zeros"] += end > 1 and not padded and not np.count_nonzero(states[k][-2:])
            if "dt" in own and "times" not in own:
                own["times"] = _even_times(own["dt"], len(valid))
            yield Trajectory(
                states[k][:end],
                mask=valid[:end] if count < end else None,
                id=name,
                label=own.get("labels"),
                source=str(own["source"]) if "source" in own else source,
                space=space(**{part: own[part] for part in MODEL_PARTS if part in own}),
                precision=precision,
                columns=own.get("columns"),
                metadata={field: parts[k] for field, parts in metadata.items()},
                **{f: own[f][: len(own[f]) - padded] for f in PER_STEP_FIELDS if f in own},
            )

    def _id(self, stored: object, position: tuple[int, ...]) -> str:
        if not position:
            return str(stored) if stored is not None else self.archive.lone_id or self.key
        first = position[0] if stored is None else stored
        # The prefix depends on the file and not on the choice of keys, so ids stay the same.
        prefix = [] if self.keys.states == [self.key] else [self.key]
        return "/".join(map(str, [*prefix, first, *position[1:]]))

    def _valid_steps(self, states: Array, own: dict[str, Any], name: str) -> Array:
        """A step that is NaN throughout is missing. NaN in part of a step stays an error."""
        valid = ~np.isnan(states[:, 0])
        if np.count_nonzero(valid) < len(valid):
            valid = np.asarray(~np.isnan(states).all(axis=1))
        if "lengths" in own:
            if not 0 <= own["lengths"] <= len(valid):
                raise InputError(
                    f"the length of trajectory {name!r} is given as {own['lengths']}, but "
                    f"{len(valid)} steps are stored. Correct the lengths, or name the axes."
                )
            valid[own["lengths"] :] = False
        if "padding" in own:
            valid &= own["padding"] == 0
        if "mask" in own:
            marked = own["mask"] != 0
            if states[valid & ~marked].any() and not states[valid & marked].any():
                raise InputError(
                    f"the mask hides all the data of trajectory {name!r}. In 'mask', True marks "
                    "the valid steps; if True marks padding, name the key 'padding_mask'."
                )
            valid &= marked
        return valid

    def _companion(self, role: str) -> list[Any] | None:
        """Each trajectory's part of the first array with this role that fits the states."""
        names = [name for name in self.keys.companions(self.key, role) if name not in self.cut_by]
        for name in names:
            if (parts := self._parts(role, name, self.keys.arrays[name])) is not None:
                self.archive.uses[role][name] = None
                return parts
        names = [name for name in names if self.keys.arrays[name].ndim]
        if names and role in ("lengths", "mask", "padding", "times", "dt"):
            # Going on without these would change the distances.
            misfit = self.keys.arrays[names[0]]
            raise InputError(
                f"{names[0]!r} ({misfit.dtype}, shape {misfit.shape}) does not fit {self.key!r}, "
                f"read as {self.layout}. Name the axes with axes=, or correct or rename that key."
            )
        return None

    def _parts(self, role: str, name: str, array: StoredArray) -> list[Any] | None:
        if role == "std":
            return self.layout.states(array) if array.shape == self.array.shape else None
        if role in ("actions", "rewards"):
            return self.layout.per_step(array, transitions=True)
        if role == "observations":
            is_small = math.prod(array.shape) <= MOST_OBSERVED_VALUES * math.prod(
                self.array.shape[:-1]
            )
            is_wanted = (
                is_small and source_of(self.key) != "observed" and name not in self.archive.chosen
            )
            return self.layout.per_step(array) if is_wanted else None
        if role in ("times", "mask", "padding"):
            is_usable = array.dtype.kind in ("iufmM" if role == "times" else "biuf")
            if role == "times" and array.dtype.kind in "iuf":
                array = self._in_seconds(name, array)
            parts = self.layout.per_step(array) if is_usable else None
            if parts is None or parts[0].shape[1:] not in ((), (1,)):
                return None
            return [part.ravel() for part in parts]
        if role == "columns":
            return [array.values.tolist()] * self.count if array.ndim == 1 else None
        if role == "lengths":
            lengths = whole_numbers(name, array)
            array = StoredArray(array.shape, lengths.dtype, lambda: lengths)
        if role == "ids" and (array.ndim != 1 or array.shape == (1,) != self.layout.grid[:1]):
            return None
        return self._per_trajectory(array)

    def _in_seconds(self, name: str, times: StoredArray) -> StoredArray:
        values = times.values.astype(np.float64)
        # Padding may be zero or NaN, so the size of the others tells the unit.
        known = values[values > 0]
        unit = unit_of(name) or unit_by_size(known.min() if len(known) else 0.0)
        if SECONDS_IN[unit] != 1:
            self.archive.uses["converted"][name] = None
        return StoredArray.of(as_seconds(values, unit))

    def _per_trajectory(self, array: StoredArray) -> list[Any] | None:
        grid = self.layout.grid
        if array.shape in ((), (1,)):
            return [array.values.item()] * self.count
        if array.shape in (grid, grid[:1], (*grid[:1], 1)):
            values = array.values if array.shape == grid else array.values.ravel()
            return [values[at[: values.ndim]].item() for at in self.layout.positions]
        if not grid and array.shape == (len(self.keys.episode_places),):
            place = self.keys.episode_places.get(self.key)
            return None if place is None else [array.values[place].item()]
        return None

    def _metadata(self) -> dict[str, list[Any]]:
        found = {}
        for name in self.keys.descriptive(self.key):
            if name not in self.cut_by and (parts := self._per_trajectory(self.keys.arrays[name])):
                self.archive.uses["metadata"][name] = None
                found[name] = parts
        return found


def _even_times(dt: object, steps: int) -> Array:
    if not isinstance(dt, int | float) or not 0 < dt < 1e100:
        raise InputError(f"dt is {dt!r}. Give the seconds per step as a positive number.")
    return np.arange(steps) * float(dt)
