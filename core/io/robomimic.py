"""Demonstrations as robomimic and robosuite store them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from warplens.data import Collection
from warplens.io.from_episodes import Episode, choose_features, from_episodes
from warplens.io.options import ReadOptions
from warplens.io.stored import StoredArray, StoredArrays
from warplens.names import listed


def from_robomimic(demos: list[Episode], arrays: StoredArrays, options: ReadOptions) -> Collection:
    features = choose_features(demos[0].arrays, options, ["states", "obs/*"])
    notes = []
    if "states" in features.states and all(map(_starts_with_clock, demos)):
        demos = list(map(_without_clock, demos))
        notes.append("Times: the first column of 'states', which is the simulator's clock.")
    if masks := [key for key, a in arrays.items() if key.startswith("mask/") and a.ndim == 1]:
        splits = defaultdict(list)
        for key in masks:
            for name in arrays[key].values.tolist():
                splits[name].append(key.removeprefix("mask/"))
        demos = [
            replace(demo, fields={**demo.fields, "metadata": {"split": ", ".join(splits[demo.id])}})
            for demo in demos
        ]
        notes.append(f"Kept as metadata 'split': {listed(masks)}.")
    return from_episodes(demos, features, "robomimic or robosuite demonstrations", notes)


def _starts_with_clock(demo: Episode) -> bool:
    states = demo.arrays.get("states")
    if states is None or states.ndim != 2 or states.shape[1] < 2:
        return False
    ticks = np.diff(states.values[:, 0])
    return bool((ticks > 0).all() and np.allclose(ticks, ticks[:1], rtol=0.05))


def _without_clock(demo: Episode) -> Episode:
    states = demo.arrays["states"].values
    arrays = {**demo.arrays, "states": StoredArray.of(states[:, 1:])}
    return Episode(demo.id, arrays, {**demo.fields, "times": states[:, 0]})
