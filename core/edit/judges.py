"""Two ways to score transitions, each so that 1 is the limit of what is plausible."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory
from warplens.data.tensors import as_array
from warplens.edit.geometry import geometry_of
from warplens.edit.neighbors import Neighbors, Points
from warplens.errors import InputError
from warplens.runtime import check_cancelled, run_all

Model = Callable[[Floats, Any], Any]

_FOLDS = 8
_CALIBRATING_STEPS = 1000
_QUANTILE, _ALLOWANCE = 0.995, 1.1
_SPEED_ALLOWANCE = 1.5
_LEAST_LIMIT = 0.05  # Of the reference's own spread, so that copies do not make every step strange.
_LARGEST_FEATURE = 1e12  # Its square must fit float32.
_FALSE_ALARMS = 1e-4  # For each step, if a model's Gaussians are right.


class ByReference:
    """The distance to the nearest real state and velocity, over a limit that real ones set.

    The limit comes from real transitions scored against other trajectories than their own.
    Velocities count by the logarithm of their size, or the few fastest would set that limit. A step
    far faster than any real one is implausible wherever it is.
    """

    def __init__(self, members: Sequence[Trajectory], is_timed: bool) -> None:
        self._geometry, self._is_timed = geometry_of(members), is_timed
        sample = [self._raw(run) for run in members[:: len(members) // _CALIBRATING_STEPS + 1]]
        states, velocities = (np.concatenate(part) for part in zip(*sample, strict=True))
        self._centre, spread = states.mean(axis=0), states.std(axis=0)
        spread = np.where(spread > 1e-12 * np.abs(self._centre), spread, 1.0)
        speed = np.sqrt(np.mean((velocities / spread) ** 2)) or 1.0
        # States and velocities then both have a mean square length of about 1.
        self._scales = np.r_[spread, spread * speed] * np.sqrt(len(spread))
        del sample, states, velocities

        if len(members) > 1:
            groups = (members[k::_FOLDS] for k in range(min(len(members), _FOLDS)))
            folds = (np.concatenate([*map(self._features, group)]) for group in groups)
        else:
            only = self._features(members[0])
            folds = (part for part in np.array_split(only, min(len(only), _FOLDS)))
        self._folds, probes, self._top_speed = [], [], _LEAST_LIMIT
        for points in folds:
            self._folds.append(Neighbors(points))
            self._top_speed = max(self._top_speed, float(_speeds(points).max()))
            probes.append(points[:: len(points) * _FOLDS // _CALIBRATING_STEPS + 1].copy())
        gaps = self._distances(np.concatenate(probes))
        own = np.repeat(np.arange(len(probes)), [*map(len, probes)])
        gaps[own, np.arange(len(own))] = np.inf if len(probes) > 1 else 0.0
        self._limit = max(_limit(gaps.min(axis=0)), _LEAST_LIMIT)

    def __call__(self, run: Trajectory) -> Floats:
        features = self._features(run)
        haste = _speeds(features) / (_SPEED_ALLOWANCE * self._top_speed)
        # Lesser speeds say nothing, and a real step should score 0.
        haste[haste <= 1] = 0.0
        return np.asarray(np.maximum(self._distances(features).min(axis=0) / self._limit, haste))

    def _distances(self, queries: Points) -> Floats:
        gaps = np.empty((len(self._folds), len(queries)))

        def fill(fold: int) -> None:
            gaps[fold] = self._folds[fold].distances(queries)

        run_all(partial(fill, fold) for fold in range(len(gaps)))
        return gaps

    def _raw(self, run: Trajectory) -> tuple[Floats, Floats]:
        check_cancelled()
        states, is_move = self._geometry.lift(_meaningful(run)), np.diff(run.steps) == 1
        spans = np.diff(run.clock)[is_move, np.newaxis] if self._is_timed else 1.0
        return states[:-1][is_move], np.diff(states, axis=0)[is_move] / spans

    def _features(self, run: Trajectory) -> Points:
        states, velocities = self._raw(run)
        features = np.hstack([states - self._centre, velocities]) / self._scales
        features = features.clip(-_LARGEST_FEATURE, _LARGEST_FEATURE)
        moves = features[:, states.shape[1] :]
        speeds = np.linalg.norm(moves, axis=1, keepdims=True) + 1e-30
        moves *= np.log1p(speeds) / speeds
        return np.asarray(features, np.float32)


class ByModel:
    """The error of the model's prediction, in its own std or else in that of its real errors."""

    def __init__(self, model: Model, members: Sequence[Trajectory]) -> None:
        self._model, self._scales, self._limit = model, np.empty(0), 0.0
        chosen = members[:: sum(map(len, members)) // (100 * _CALIBRATING_STEPS) + 1]
        if found := [self._errors(run) for run in chosen]:
            errors = np.concatenate([own for own, _ in found])
            sizes = np.abs(np.concatenate([run.valid_states for run in chosen])).max(axis=0)
            self._scales = np.maximum(np.sqrt((errors**2).mean(axis=0)), 1e-6 * sizes + 1e-150)
            self._limit = max(_limit(np.linalg.norm(errors / self._scales, axis=1)), 1.0)

    def __call__(self, run: Trajectory) -> Floats:
        from scipy.special import chdtri

        errors, has_std = self._errors(run)
        if self._limit:
            return np.asarray(np.linalg.norm(errors / self._scales, axis=1) / self._limit)
        if not has_std:
            raise InputError(
                "The model gives no std, so nothing says how large an error is too large. "
                "Return (mean, std), or give a reference to measure its usual errors on."
            )
        return np.asarray(np.linalg.norm(errors, axis=1) / np.sqrt(chdtri(run.dim, _FALSE_ALARMS)))

    def _errors(self, run: Trajectory) -> tuple[Floats, bool]:
        steps = move_starts(run)
        given = self._model(run.states[steps], None if run.actions is None else run.actions[steps])
        mean, std = map(as_array, given if isinstance(given, tuple) else (given, 1.0))
        shape = len(steps), run.dim
        fits = std.shape in ((), shape[1:], shape) and mean.shape == shape
        if not (fits and np.isfinite(mean).all() and (std > 0).all()):
            raise InputError(
                f"{run.name}: the model must give finite next states of shape {shape}, and any std "
                f"above 0. It gave states of shape {mean.shape}."
            )
        return (run.states[steps + 1] - mean) / std, isinstance(given, tuple)


def move_starts(run: Trajectory) -> Ints:
    """The valid steps that a valid step follows."""
    is_followed: Bools = np.diff(run.steps) == 1
    return run.steps[:-1][is_followed]


def _speeds(features: Points) -> Floats:
    moves = features[:, features.shape[1] // 2 :]
    return np.asarray(np.expm1(np.sqrt(np.vecdot(moves, moves)), dtype=np.float64))


def _meaningful(run: Trajectory) -> Floats:
    mask = run.space and run.space.dimension_mask
    return run.valid_states * np.array(mask) if mask else run.valid_states


def _limit(real_scores: Floats) -> float:
    return _ALLOWANCE * float(np.quantile(real_scores, _QUANTILE))
