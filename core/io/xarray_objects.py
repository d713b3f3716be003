"""The reader for xarray objects, whose named dimensions settle the axes."""

from typing import Any

import numpy as np

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.array_keys import ArrayKeys
from warplens.io.columns import role_of
from warplens.io.from_arrays import from_arrays
from warplens.io.options import ReadOptions, as_names
from warplens.io.stored import StoredArray
from warplens.names import choose, letters, listed

PARTICLES = {"particle", "particles", "member", "ensemble", "draw"}
BATCHES = {"batch", "sample", "instance", "case", "trajectories", "episodes", "n"}


def read_xarray(source: Any, options: ReadOptions) -> Collection:
    data = source if hasattr(source, "data_vars") else source.to_dataset(name="states")
    data = data.rename({name: str(name) for name in data.variables if not isinstance(name, str)})
    variables = {name: _stored(data[name]) for name in data.data_vars}
    keys = ArrayKeys(variables)
    options.offer("key", keys.readable)
    # Variables without a dimension of their own, such as lon and lat, make one state together.
    scalars = [name for name in keys.states if "D" not in map(_axis, data[name].dims)]
    chosen = choose(as_names(options.key), keys.readable, "variable") or (
        scalars if scalars == keys.states and scalars else keys.chosen(None)
    )
    is_joined = len(chosen) > 1 and set(chosen) <= set(scalars)
    states = {"states": data[chosen].to_array("dimension")} if is_joined else data[chosen]
    dims = max((states[name].dims for name in states), key=len)
    axes = dict(zip(dims, (options.axes or "").upper() or _axes(dims), strict=False))
    if len(axes) != len(dims) or "T" not in axes.values():
        options.offer("axes")
        raise InputError(f"name the axes of {listed(dims)} with axes=, such as 'NTD'.")

    order = sorted(dims, key=lambda dim: "NPTD".find(axes[dim]))
    others = {name: data[name] for name in data.variables if name not in (*chosen, *data.dims)}
    arrays = {name: StoredArray.of(v) for name, v in data.attrs.items() if np.isscalar(v)}
    arrays |= {name: StoredArray.of(v) for name, v in source.attrs.items() if np.isscalar(v)}
    for name, array in (others | dict(states)).items():
        arrays[name] = _stored(array.transpose(*order, ..., missing_dims="ignore"))
    coordinates = next(iter(dict(states).values())).coords
    for dim, axis in axes.items():
        is_alone = list(axes.values()).count(axis) == 1
        role = {"N": "ids", "T": "times", "D": "columns"}.get(axis)
        if role and is_alone and dim in coordinates and role_of(dim) != "step":
            arrays[role] = _stored(coordinates[dim])

    is_uniform = all(states[name].ndim == len(dims) for name in states)
    ordered = "".join(axes[dim] for dim in order) if is_uniform else None
    sentence = f"Axes: {', '.join(f'{dim!r} is {axis}' for dim, axis in axes.items())}."
    inner = ReadOptions(key=list(states), axes=ordered)
    runs = from_arrays(arrays, inner, notes=[sentence])
    options.offer("axes")
    options.settle(key=chosen, axes="".join(axes.values()))
    return runs


def _stored(array: Any) -> StoredArray:
    values = array.to_numpy()
    return StoredArray.of(values.astype(str) if values.dtype.hasobject else values)


def _axis(dim: object) -> str:
    name, role = "".join(letters(str(dim))), role_of(str(dim))
    if name in PARTICLES:
        return "P"
    if role in ("time", "step") or name in ("steps", "obs"):  # "obs" as in the CF conventions
        return "T"
    return "N" if role == "id" or name in BATCHES else "D"


def _axes(dims: tuple[str, ...]) -> str:
    """Nothing, if the names leave a doubt."""
    axes = "".join(map(_axis, dims))
    return axes if "N" in axes or axes.count("D") <= 1 else ""
