"""The reader for HDF5. Only what lies in the file itself is read: no link or storage leads out."""

import re
from collections import defaultdict
from typing import Any

import h5py
import numpy as np

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.array_keys import are_states_among
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.from_arrays import from_arrays
from warplens.io.from_episodes import Episode
from warplens.io.minari import from_minari, is_minari
from warplens.io.options import ReadOptions
from warplens.io.robomimic import from_robomimic
from warplens.io.spaces import DECLARING_KEYS, space_from
from warplens.io.stored import Array, StoredArray
from warplens.names import listed, natural_order

KIND = "an HDF5 file"
EPISODE_KEY = re.compile(r"(data/demo_\d+|episode_\d+)/(.+)")


def read_hdf5(file: OpenFile, options: ReadOptions) -> Collection:
    with damage_reported(KIND):
        root = h5py.File(file.rewound(), "r")
    with root:
        with damage_reported(KIND):
            arrays, outside = _datasets(root, file.budget)
            attributes = _attributes(root)
        if are_states_among(_last_parts(outside), _by_last_part(arrays), options.key):
            raise InputError(
                f"{listed(outside)} is a link, or is stored in another file. Those are never "
                "followed. Load the file that holds the data."
            )
        runs = _understood(arrays, attributes, options)
    notes = [f"Not followed, as links or stored elsewhere: {listed(outside)}."] * bool(outside)
    return runs.noting(*notes)


def _understood(
    arrays: dict[str, StoredArray], attributes: dict[str, Any], options: ReadOptions
) -> Collection:
    groups: dict[str, dict[str, StoredArray]] = defaultdict(dict)
    for key, array in arrays.items():
        if found := EPISODE_KEY.fullmatch(key):
            groups[found[1]][found[2]] = array
    fields = {"space": space_from(attributes)}
    episodes = [Episode(name.removeprefix("data/"), own, fields) for name, own in groups.items()]
    if episodes and episodes[0].id.startswith("demo"):
        return from_robomimic(episodes, arrays, options)
    if episodes and is_minari(episodes[0].arrays):
        return from_minari(episodes, options)
    notes = []
    if "terminals" in arrays and "timeouts" not in arrays and options.max_steps is None:
        notes.append("There are no 'timeouts'. If episodes have a step limit, pass max_steps=.")
    scalars = {name: StoredArray.of(value) for name, value in attributes.items()}
    return from_arrays(scalars | arrays, options, notes=notes)


def _datasets(root: h5py.File, budget: limits.Budget) -> tuple[dict[str, StoredArray], list[str]]:
    links: dict[str, object] = {}
    root.visititems_links(links.__setitem__)
    limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(links), "entries")
    arrays, outside = {}, []
    for name in sorted(links, key=natural_order):
        # A soft link's path may pass through an external link.
        item = root[name] if isinstance(links[name], h5py.HardLink) else None
        is_dataset = isinstance(item, h5py.Dataset)
        if item is None or (is_dataset and (item.is_virtual or item.external)):
            outside.append(name)
        elif is_dataset and (array := _stored(item, budget)) is not None:
            arrays[name] = array
    return arrays, outside


def _stored(dataset: h5py.Dataset, budget: limits.Budget) -> StoredArray | None:
    is_text = h5py.check_string_dtype(dataset.dtype) is not None
    if dataset.shape is None or (dataset.dtype.hasobject and not is_text):
        return None  # references, and images as encoded bytes

    def read() -> Array:
        # A chunk is unpacked whole, however little of it is in use.
        extent = tuple(map(max, dataset.shape, dataset.chunks or dataset.shape))
        budget.spend(extent, dataset.dtype.itemsize)
        with damage_reported(KIND):
            if is_text:
                return np.array(dataset.asstr("utf-8", "replace")[()], dtype=str)
            return np.asarray(dataset[()])

    return StoredArray(dataset.shape, np.dtype(str) if is_text else dataset.dtype, read)


def _attributes(root: h5py.File) -> dict[str, Any]:
    names = (DECLARING_KEYS | {"dt"}).intersection(root.attrs)
    return {name: StoredArray.of(root.attrs[name]).values.tolist() for name in sorted(names)}


def _last_parts(keys: list[str]) -> list[str]:
    return [EPISODE_KEY.sub(r"\2", key) for key in keys]


def _by_last_part(arrays: dict[str, StoredArray]) -> dict[str, StoredArray]:
    return dict(zip(_last_parts(list(arrays)), arrays.values(), strict=True))
