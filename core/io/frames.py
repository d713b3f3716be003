"""Tables whose cells have types, and may hold a vector each: DataFrames, Parquet and Arrow."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.columns import refuse_repeated, with_role
from warplens.io.from_episodes import choose_state_keys, dimension_names
from warplens.io.nested import as_one_array
from warplens.io.options import ReadOptions
from warplens.io.spaces import declare, space_from
from warplens.io.stored import Array, StoredArray
from warplens.io.tables import from_any_table
from warplens.names import listed

USUAL_KEYS = ("observation.state",)  # as in LeRobot
Vectors = Mapping[str, Array | None]  # None for a column of lists that form no array


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Collection:
    table = _with_index_as_columns(frame)
    parts = (name if isinstance(name, tuple) else (name,) for name in table.columns)
    table.columns = pd.Index(refuse_repeated([".".join(map(str, p)).strip(".") for p in parts]))
    vectors = {
        name: as_one_array(table[name].tolist())
        for name in table.columns[table.dtypes == np.dtype(object)]
        if any(np.iterable(cell) and not isinstance(cell, str) for cell in table[name].iloc[:100])
    }
    return from_frame(table.drop(columns=list(vectors)), vectors, options, "0", {})


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Unnamed outer levels are the keys of `pd.concat`; an unnamed last one only counts rows."""
    *outer, last = (frame.index.get_level_values(k) for k in range(frame.index.nlevels))
    if last.name is None and last.dtype.kind in "mM":
        last = last.rename("time")
    named = {level.name: level for level in (*outer, last) if level.name is not None}
    if keys := [level.astype(str) for level in outer if level.name is None]:
        named = {"trajectory_index": reduce(lambda a, b: a + "/" + b, keys)} | named
    table = frame.reset_index(drop=True)
    for name, level in reversed(named.items()):
        if name not in frame.columns:
            table.insert(0, name, level)
    return table


def from_frame(
    frame: pd.DataFrame,
    vectors: Vectors,
    options: ReadOptions,
    lone_id: str,
    names: Mapping[str, Sequence[str]],
) -> Collection:
    """Vectors become a column for each dimension, under the `names` that the file may give."""
    space = space_from(frame.attrs)
    arrays = {
        key: array
        for key, array in vectors.items()
        if array is not None and array.dtype.kind in "biuf"
        if not StoredArray.of(array).is_image(key)
    }
    actions = with_role(arrays, "action")[:1]
    states = []
    if len(arrays) > len(actions) or (arrays and options.key):
        others = [key for key in arrays if key not in actions]
        usual = others if len(others) == 1 else [key for key in others if key in USUAL_KEYS][:1]
        states = choose_state_keys(list(arrays), options, usual)

    spread: dict[str, Array] = {}
    for key in dict.fromkeys([*states, *actions]):
        own = dimension_names(key, arrays[key].shape)
        limits.refuse_beyond(limits.MAX_COLUMNS, len(own), "columns")
        if key in states and len(given := set(names.get(key, ()))) == len(own):
            own = own if given & {*spread, *frame.columns} else list(names[key])
        spread.update(zip(own, arrays[key].reshape(-1, len(own)).T, strict=True))
        if [key] == states[-1:]:
            options = options.with_defaults(state_columns=list(spread), layout="long")
    if spread:
        frame = pd.concat([frame, pd.DataFrame(spread)], axis=1)
    elif vectors and all(dtype.kind != "f" for dtype in frame.dtypes):
        raise InputError(
            f"the lists in {listed(vectors)} differ in size. Give one row for each point, with "
            "one number or one list of numbers in each cell."
        )
    frame.index = pd.RangeIndex(len(frame), name="row")
    notes = [f"States from the vectors {listed(states)}."] * bool(states)
    if unread := [key for key in vectors if key not in (*states, *actions)]:
        notes.append(f"Lists that are not read: {listed(unread)}.")
    runs = from_any_table(frame, options, lone_id=lone_id, notes=notes)
    if space and space.normalization and not space.geometry and runs[0].space:
        runs = declare(runs, "geometry=", "the file")  # Scaled columns keep the names of degrees.
    return declare(runs, space, "the file") if space else runs
