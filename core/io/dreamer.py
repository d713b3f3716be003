"""DreamerV3 replay: chunks that are chained by their names, and then cut into episodes."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.files import Folder
from warplens.io.from_episodes import Episode, Features, choose_features, from_episodes
from warplens.io.numpy_files import KIND, npz_arrays
from warplens.io.options import ReadOptions
from warplens.io.stored import Array, StoredArray
from warplens.io.zips import open_zip
from warplens.names import counted, listed


class Chunk(NamedTuple):
    length: int
    uuid: str
    successor: str
    path: str


def read_replay(folder: Folder, paths: list[str], options: ReadOptions) -> Collection | None:
    features: Features | None = None
    episodes: list[Episode] = []
    headless = []
    chains = list(_chains(paths))
    for chain in chains:
        parts: list[dict[str, Array]] = []
        for chunk in chain:
            with folder.open(chunk.path) as file:
                arrays = npz_arrays(open_zip(file, KIND, "numpy"), file.budget)
                if features is None and "is_first" not in arrays:
                    return None
                features = features or choose_features(arrays, options, ["dyn/deter"])
                keys = [*features.keys, "is_first"]
                if short := [k for k in keys if k not in arrays or not arrays[k].ndim]:
                    raise InputError(f"it has no {listed(short)}. Choose with key= or files=.")
                parts.append({key: arrays[key].values[: chunk.length] for key in keys})
        rows = _end_to_end(parts, chain)
        bounds = np.unique(np.r_[0, np.flatnonzero(rows["is_first"]), len(rows["is_first"])])
        for k, (start, stop) in enumerate(pairwise(bounds)):
            own = {key: StoredArray.of(values[start:stop]) for key, values in rows.items()}
            episodes.append(Episode(f"{chain[0].uuid}/{k}", own))
        if not rows["is_first"][:1].all():
            headless.append(f"{chain[0].uuid}/0")
    if features is None:
        return None
    notes = [
        f"{counted(sum(map(len, chains)), 'chunk')} in {counted(len(chains), 'chain')}, cut at "
        "'is_first'. The last episode of a chain may be unfinished.",
        *[f"The start is missing from {listed(headless)}."] * bool(headless),
    ]
    if any(key.startswith("dyn/") for key in features.states):
        notes.append("Training rewrites stored latents, so they may mix versions of the model.")
    return from_episodes(episodes, features, "DreamerV3 replay", notes)


def _chains(paths: list[str]) -> Iterator[list[Chunk]]:
    named = ((path, *PurePosixPath(path).stem.split("-")[1:]) for path in paths)
    chunks = [Chunk(int(length), uuid, after, path) for path, uuid, after, length in named]
    # A chunk is saved again as it grows.
    left = {chunk.uuid: chunk for chunk in sorted(chunks)}
    successors = {chunk.successor for chunk in left.values()}
    for head in sorted(chunks, key=lambda chunk: chunk.uuid in successors):
        chain, uuid = [], head.uuid
        while uuid in left:
            chain.append(left.pop(uuid))
            uuid = chain[-1].successor
        if chain:
            yield chain


def _end_to_end(parts: list[dict[str, Array]], chain: list[Chunk]) -> dict[str, Array]:
    for key in parts[0]:
        if len({part[key].shape[1:] for part in parts}) > 1:
            names = listed(chunk.path for chunk in chain)
            raise InputError(f"{key!r} changes its shape within {names}. Choose with files=.")
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
