"""Working out how an array of states is laid out, from the arrays stored beside it."""

import numpy as np

from warplens.arrays import Ints
from warplens.errors import AmbiguityError, InputError
from warplens.io.array_keys import NEUTRAL_WORDS, ArrayKeys
from warplens.io.layouts import EndToEnd, Layout, Stacked
from warplens.io.stored import Array, StoredArray
from warplens.names import letters, listed

# The usual order comes first, and is taken unless another array contradicts it.
AXIS_ORDERS = {1: ["T"], 2: ["TD", "NT", "DT"], 3: ["NTD", "TND", "NDT"], 4: ["NPTD"]}
_TRACK_WORDS = {"trajectory", "trip", "track", "rollout", "sequence", "seq", "trial"}


def find_layout(keys: ArrayKeys, key: str, axes: str | None) -> tuple[Layout, list[str]]:
    """The layout of `key`, and the other keys that were used up in cutting it."""
    shape = keys.arrays[key].shape
    if 0 in shape:
        raise InputError(f"{key!r} is empty (shape {shape}). Save at least one state.")
    if axes is not None:
        axes = axes.strip().upper()
    rows_are_steps = len(shape) <= 2 if axes is None else axes.rstrip("D") == "T"
    if (axes is None or rows_are_steps) and (cut := _cut(keys, key, rows_are_steps)):
        return cut
    return Stacked(shape, axes or _likely_axes(keys, key)), []


def whole_numbers(name: str, array: StoredArray) -> Ints:
    if array.dtype.kind in "iuf":
        values = array.values.astype(np.float64)
        if (np.abs(values) < 2**53).all() and (values % 1 == 0).all():
            return values.astype(np.int64)
    raise InputError(f"{name!r} must hold whole numbers. Correct it, or rename the key.")


def _cut(keys: ArrayKeys, key: str, rows_are_steps: bool) -> tuple[EndToEnd, list[str]] | None:
    """Where trajectories that are stored end to end begin and end, and which keys say so."""
    rows = keys.arrays[key].shape[0]

    def vectors(role: str) -> dict[str, StoredArray]:
        found = keys.companions(key, role)
        arrays = {name: keys.arrays[name] for name in found}
        return {name: a for name, a in arrays.items() if a.ndim == 1 or a.shape == (rows, 1)}

    def cut(bounds: Ints, names: list[str], remark: str = "") -> tuple[EndToEnd, list[str]]:
        return EndToEnd(bounds, listed(names) + remark), names

    for name, array in vectors("offsets").items():
        return cut(_bounds_from_offsets(name, whole_numbers(name, array).ravel(), rows), [name])
    if not rows_are_steps:
        return None
    for name, array in vectors("lengths").items():
        lengths = whole_numbers(name, array)
        if lengths.sum() == rows and lengths.min() >= 0:
            return cut(np.r_[0, lengths.cumsum()], [name])
    for name, array in vectors("splits").items():
        # imitation's files: split points of the actions, and one more observation per episode.
        splits = whole_numbers(name, array).ravel()
        for actions in keys.companions(key, "actions"):
            if keys.arrays[actions].shape[:1] == (rows - len(splits) - 1,):
                splits = splits + np.arange(1, len(splits) + 1)
                break
        if len(splits) < rows:
            return cut(_bounds_from_offsets(name, np.r_[0, splits, rows], rows), [name])

    for name, array in vectors("first").items():
        if array.dtype.kind in "iu" and 1 < array.shape[0] < rows:  # row numbers, and not flags
            firsts = whole_numbers(name, array).ravel()
            if firsts[0] == 0 and (np.diff(firsts) > 0).all():
                return cut(_bounds_from_offsets(name, firsts, rows), [name])

    starts, used, remark = np.zeros(rows + 1, dtype=np.bool_), [], ""
    for role in ("first", "last", "episode", "ids"):
        for name, array in vectors(role).items():
            if array.shape[0] == rows:
                values = array.values.ravel()
                if role in ("episode", "ids"):
                    if role == "episode" or _names_trajectories(name, values):
                        starts[1:-1] |= _changes(name, values)
                        used.append(name)
                    continue
                flagged = np.flatnonzero(values)
                # Mazes flag every step at the goal, and the episode goes on until the last.
                if role == "last" and (goes_on := np.diff(flagged, append=-1) == 1).any():
                    flagged, remark = flagged[~goes_on], " (a run of flagged rows ends one)"
                starts[flagged + (role == "last")] = True
                used.append(name)
    if starts[1:-1].all() or not starts[1:-1].any():
        return None
    starts[[0, -1]] = True
    return cut(np.flatnonzero(starts), used, remark)


def _names_trajectories(name: str, ids: Array) -> bool:
    """Whether ids for each row repeat, and are no other thing's, as "token_ids" are."""
    return set(letters(name)[:-1]) <= NEUTRAL_WORDS | _TRACK_WORDS and len(np.unique(ids)) < len(
        ids
    )


def _changes(name: str, owners: Array) -> Array:
    changes = np.asarray(owners[1:] != owners[:-1])
    if changes.all() and len(np.unique(owners)) < len(owners):
        raise InputError(
            f"{name!r} changes in every row, so the trajectories are interleaved. "
            "Sort the rows by it, or save them as a table."
        )
    return changes


def _bounds_from_offsets(name: str, offsets: Ints, rows: int) -> Ints:
    """Offsets may leave out the first start or the last end, but not both."""
    bounds = offsets if 0 in offsets[:1] else np.insert(offsets, 0, 0)
    bounds = bounds if rows in bounds[-1:] else np.append(bounds, rows)
    if len(bounds) - len(offsets) > 1 or (np.diff(bounds) < 0).any():
        raise InputError(
            f"{name!r} must rise from 0 to the number of rows, {rows:,}, to cut them into "
            "trajectories. Correct it, or rename the key."
        )
    return bounds


def _likely_axes(keys: ArrayKeys, key: str) -> str:
    shape = keys.arrays[key].shape
    if len(shape) not in AXIS_ORDERS:
        raise AmbiguityError(
            f"{key!r} has shape {shape}, which could be read in several ways. Name the axes, "
            f"such as axes={'NT'.ljust(len(shape), 'D')!r}; several D axes are flattened.",
            axes=[start.ljust(len(shape), "D") for start in ("NT", "TN", "NPT", "T")],
        )

    def sizes(*roles: str) -> set[int]:
        shapes = (keys.arrays[name].shape for role in roles for name in keys.companions(key, role))
        return {shape[0] for shape in shapes if len(shape) == 1}

    orders = AXIS_ORDERS[len(shape)]
    counts = sizes("lengths", "ids", "labels") if len(shape) > 2 else sizes("lengths")
    for axis, known in (("N", counts), ("T", sizes("times")), ("D", sizes("columns"))):
        fitting = [axes for axes in orders if axis in axes and shape[axes.index(axis)] in known]
        orders = fitting or orders
    if orders[:2] == ["TD", "NT"] and shape[0] in sizes("ids", "labels") and len(keys.states) == 1:
        raise AmbiguityError(
            f"{key!r} has shape {shape} and a label or id for each row. Pass axes='NT' if each "
            "row is a trajectory, or axes='TD' if each row is a step.",
            axes=("NT", "TD"),
        )
    return orders[0]
