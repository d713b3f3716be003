"""Trajectories from recorded episodes, in which each key is one feature of every step."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from warplens.data import Collection, Trajectory
from warplens.errors import AmbiguityError, InputError
from warplens.io import limits
from warplens.io.array_keys import MOST_OBSERVED_VALUES, usual_states
from warplens.io.options import ReadOptions, as_names
from warplens.io.stored import Array, StoredArrays
from warplens.names import choose, counted, listed, without

ACTIONS = ["actions", "actions/*", "action", "action/*"]
REWARDS = ["rewards", "reward"]
OBSERVATIONS = ["observations", "observation", "obs", "observations/*", "obs/*", "observation.*"]


@dataclass(frozen=True)
class Episode:
    """`fields` are passed on to its `Trajectory`."""

    id: str
    arrays: StoredArrays
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Features:
    """The keys that are read. Several keys of one kind are joined side by side."""

    states: list[str]
    actions: list[str]
    rewards: list[str]
    observations: list[str]
    unread: list[str]

    @property
    def keys(self) -> list[str]:
        return [*self.states, *self.actions, *self.rewards, *self.observations]


def choose_features(arrays: StoredArrays, options: ReadOptions, usual: list[str]) -> Features:
    """Without `key`, the states are what the first fitting pattern of `usual` matches."""
    readable = [
        key
        for key, array in arrays.items()
        if array.dtype.kind in "biuf" and array.ndim and not array.is_image(key)
    ]
    states = choose_state_keys(readable, options, _first_match(usual, readable))
    actions, rewards = _first_match(ACTIONS, readable), _first_match(REWARDS, readable)
    observed = _first_match(OBSERVATIONS, readable)
    shapes = [arrays[key].shape for key in observed]
    fit = all(shape[0] == arrays[states[0]].shape[0] for shape in shapes)
    is_small = sum(math.prod(shape[1:]) for shape in shapes) <= MOST_OBSERVED_VALUES
    observed = observed if fit and is_small and set(observed).isdisjoint(states) else []
    unread = without(arrays, [*states, *actions, *rewards, *observed])
    return Features(states, actions, rewards, observed, unread)


def choose_state_keys(keys: list[str], options: ReadOptions, usual: list[str]) -> list[str]:
    options.offer("key", keys)
    chosen = choose(as_names(options.key), keys, "array of states named") or usual
    if not chosen and len(chosen := usual_states(keys)) != 1:
        if not keys:
            raise InputError(
                "it holds no numbers for each step. Images are not read; save their embeddings."
            )
        raise AmbiguityError(
            f"it is not plain which of {listed(keys, 20)} are the states. Choose with key=.", key=()
        )
    options.settle(key=chosen)
    return chosen


def from_episodes(
    episodes: Sequence[Episode], features: Features, kind: str, notes: Iterable[str] = ()
) -> Collection:
    limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(episodes), "trajectories")
    trajectories = [_trajectory(episode, features) for episode in episodes]
    if len({run.dim for run in trajectories}) > 1:
        raise InputError(f"{listed(features.states)} differs in size between episodes. Use key=.")
    reading = [
        f"{kind}: {counted(len(episodes), 'episode')}.",
        f"States: {listed(features.states)}" + ", side by side" * (len(features.states) > 1) + ".",
    ]
    for use in ("actions", "rewards", "observations"):
        if keys := getattr(features, use):
            reading.append(f"{use.capitalize()}: {listed(keys)}.")
    if masked := sum(len(run) - len(run.steps) for run in trajectories):
        reading.append(f"Masked, as NaN: {counted(masked, 'step')}.")
    reading += [*notes, *[f"Not read: {listed(features.unread)}."] * bool(features.unread)]
    return Collection(trajectories, reading=reading)


def dimension_names(key: str, shape: tuple[int, ...]) -> list[str]:
    """For an array with a row for each step."""
    return [f"{key}[{k}]" for k in range(math.prod(shape[1:]))] if shape[1:] else [key]


def _trajectory(episode: Episode, features: Features) -> Trajectory:
    states = _joined(episode, features.states)
    names = [n for key in features.states for n in dimension_names(key, episode.arrays[key].shape)]
    return Trajectory(
        states,
        mask=~np.isnan(states).all(axis=1),
        id=episode.id,
        source="observed" if features.states[0].startswith("obs") else None,
        columns=names,
        actions=_joined(episode, features.actions) if features.actions else None,
        rewards=_joined(episode, features.rewards).ravel() if features.rewards else None,
        observations=_observed(episode, features.observations, len(states)),
        **episode.fields,
    )


def _observed(episode: Episode, keys: list[str], steps: int) -> Array | None:
    """They are only for show, so an episode that lacks them is no error."""
    fit = (key in episode.arrays and episode.arrays[key].shape[:1] == (steps,) for key in keys)
    return _joined(episode, keys) if keys and all(fit) else None


def _joined(episode: Episode, keys: list[str]) -> Array:
    if missing := [key for key in keys if key not in episode.arrays]:
        raise InputError(f"episode {episode.id!r} has no {listed(missing)}. Choose with key=.")
    parts = [np.atleast_1d(episode.arrays[key].values) for key in keys]
    if len({len(part) for part in parts}) > 1:
        raise InputError(f"{listed(keys)} differ in length in {episode.id!r}. Choose with key=.")
    return np.hstack([part.reshape(len(part), math.prod(part.shape[1:])) for part in parts])


def _first_match(patterns: list[str], keys: list[str]) -> list[str]:
    matches = ([key for key in keys if fnmatchcase(key, pattern)] for pattern in patterns)
    return next(filter(None, matches), [])
