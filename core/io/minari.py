"""Minari episodes, which hold one more observation than actions."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.files import Folder
from warplens.io.from_episodes import Episode, choose_features, from_episodes
from warplens.io.options import ReadOptions
from warplens.io.stored import Array, StoredArray

KEYS = {"observations", "actions", "rewards", "terminations", "truncations"}


def is_minari(keys: Iterable[str]) -> bool:
    return {key.partition("/")[0] for key in keys} - {"infos"} == KEYS


def from_minari(episodes: list[Episode], options: ReadOptions) -> Collection:
    features = choose_features(episodes[0].arrays, options, ["observations", "observations/*"])
    return from_episodes(episodes, features, "Minari")


def padded_episode(id: str, columns: dict[str, Array]) -> Episode:
    """In a table, the last row's action, reward and flags only fill it up."""
    arrays = {
        key: StoredArray.of(rows if key.startswith(("observations", "infos")) else rows[:-1])
        for key, rows in columns.items()
    }
    return Episode(id, arrays)


def read_minari_folder(folder: Folder, paths: list[str], options: ReadOptions) -> Collection | None:
    from warplens.io.arrow_tables import numeric_arrays, read_table  # HDF5 needs no pyarrow.

    if len({PurePosixPath(path).parent.parent for path in paths}) > 1:
        return None
    episodes: dict[str, Episode] = {}
    for path in paths:
        with folder.open(path) as file:
            table = read_table(file, "/")
            if not is_minari([*table.columns.column_names, *table.skipped]):
                return None
            if (id := f"episode_{PurePosixPath(path).parent.name}") in episodes:
                raise InputError("its episode has several parts. Save each episode in one file.")
            episodes[id] = padded_episode(id, numeric_arrays(table.columns))
    return from_minari(list(episodes.values()), options)
