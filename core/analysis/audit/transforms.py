"""The changes that a measure may or may not be meant to notice, each at three strengths."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warplens.analysis.audit.corruption import METRES_PER_DEGREE, displaced
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.geography import degree_columns, is_geographic, short_way_round
from warplens.data.resampling import interpolate, positions_of
from warplens.data.selection import metadata_at, take_steps
from warplens.data.trajectory import COMPANIONS

_DRIFT_FEATURES = 16


class Changes:
    """Makes changed copies of trajectories without masks. GPS tracks move in metres.

    Attributes:
        spread: Each dimension's standard deviation within a trajectory, on average.
    """

    def __init__(self, runs: Sequence[Trajectory], rng: np.random.Generator) -> None:
        self._rng, dim = rng, runs[0].dim
        variance = np.mean([np.mean(_offsets(run) ** 2, axis=0) for run in runs], axis=0)
        if not variance.any() and not is_geographic(runs[0]):  # Each stands still.
            variance = np.var([run.valid_states[0] - runs[0].valid_states[0] for run in runs], 0)
        self.spread: Floats = np.sqrt(variance)
        self._planes = rng.permutation(dim)[: dim // 2 * 2].reshape(2, -1)
        self._shift = rng.choice([-1.0, 1.0], dim)
        self._into = rng.normal(size=(dim, _DRIFT_FEATURES)) / math.sqrt(dim)
        self._out_of = rng.normal(size=(_DRIFT_FEATURES, dim)) * math.sqrt(2 / _DRIFT_FEATURES)

    def resampling(self, run: Trajectory, factor: float) -> Trajectory:
        positions = np.arange((len(run) - 1) * factor + 1, dtype=np.float64) / factor
        return read_at(run, positions, interpolate(run.clock, positions))

    def shift(self, run: Trajectory, share: float) -> Trajectory:
        clock, waits = run.clock, math.ceil(share * len(run))
        wait = (np.ptp(clock) / max(len(run) - 1, 1) or 1.0) * np.arange(waits + 1)
        positions = np.r_[np.zeros(waits), np.arange(len(run))]
        return read_at(run, positions, np.r_[clock[0] + wait[:-1], clock + wait[-1]])

    def warp(self, run: Trajectory, depth: float) -> Trajectory:
        return read_at(run, warped_positions(run, depth), run.clock)

    def noise(self, run: Trajectory, size: float) -> Trajectory:
        return displaced(run, size * self.spread * self._rng.standard_normal(run.states.shape))

    def outlier(self, run: Trajectory, size: float) -> Trajectory:
        moves = np.zeros(run.states.shape)
        moves[1:-1][len(run) // 3 - 1 :][:1] = size * self.spread * self._shift
        return displaced(run, moves)

    def reversal(self, run: Trajectory, share: float) -> Trajectory:
        positions, part = np.arange(float(len(run))), _middle(len(run), share)
        positions[part] = positions[part][::-1]
        return read_at(run, positions, run.clock)

    def gap(self, run: Trajectory, share: float) -> Trajectory:
        is_kept = np.ones(len(run), bool)
        is_kept[_middle(len(run), share)], is_kept[[0, -1]] = False, True
        positions = np.flatnonzero(is_kept)
        return read_at(run, positions.astype(np.float64), run.clock[positions])

    def duplicates(self, run: Trajectory, share: float) -> Trajectory:
        repeated = np.arange(0, len(run) - 1, 1 / share).astype(np.int64)
        places = np.sort(np.r_[np.arange(len(run)), repeated + 0.5])
        return read_at(run, np.floor(places), interpolate(run.clock, places))

    def rigid(self, run: Trajectory, degrees: float) -> Trajectory:
        angle, offsets = math.radians(degrees), _offsets(run)
        turned, (first, second) = offsets.copy(), self._planes
        points = (offsets[:, first] + 1j * offsets[:, second]) * np.exp(1j * angle)
        turned[:, first], turned[:, second] = points.real, points.imag
        return displaced(run, turned - offsets + angle * self.spread * self._shift)

    def scaling(self, run: Trajectory, factor: float) -> Trajectory:
        return displaced(run, (factor - 1) * (_offsets(run) if is_geographic(run) else run.states))

    def drift(self, run: Trajectory, size: float) -> Trajectory:
        states = _offsets(run) if is_geographic(run) else run.states
        features = np.sin(states / np.where(self.spread > 0, self.spread, np.inf) @ self._into)
        return displaced(run, size * self.spread * (features @ self._out_of))


@dataclass(frozen=True)
class Transform:
    """`about` says what is done, with a place for the strength."""

    title: str
    strengths: tuple[float, ...]
    about: str
    apply: Callable[[Changes, Trajectory, float], Trajectory]

    @property
    def key(self) -> str:
        return self.apply.__name__


_SHARES, _SIZES = (0.1, 0.2, 0.4), (0.1, 0.3, 1.0)
TRANSFORMS = {
    each.key: each
    for each in (
        Transform(
            "Sampling", (2, 3, 4), "{:g} times the steps on one polyline", Changes.resampling
        ),
        Transform("Time shift", _SHARES, "A wait of {:.0%} before it starts", Changes.shift),
        Transform("Speed warp", (0.3, 0.6, 0.9), "Speed varies by ±{:.0%}", Changes.warp),
        Transform("Noise", _SIZES, "Noise of {:g} × the spread", Changes.noise),
        Transform("Outlier", (2, 4, 8), "One state moves {:g} × the spread", Changes.outlier),
        Transform("Reversal", (0.25, 0.5, 1.0), "{:.0%} of it runs backwards", Changes.reversal),
        Transform("Gap", _SHARES, "The middle {:.0%} is missing", Changes.gap),
        Transform("Repeats", (0.25, 0.5, 1.0), "{:.0%} of states come twice", Changes.duplicates),
        Transform("Rigid move", (5, 15, 45), "Turned by {:g}° and moved", Changes.rigid),
        Transform("Scaling", (1.1, 1.25, 1.5), "States grow {:g} times", Changes.scaling),
        Transform("Drift", _SIZES, "A smooth map moves states {:g} × the spread", Changes.drift),
    )
}


def unmasked(run: Trajectory) -> Trajectory:
    """The valid steps alone, with longitudes that do not jump at 180°."""
    run = take_steps(run, run.steps)
    if not is_geographic(run):
        return run
    states, (east, _) = run.states.copy(), degree_columns(run)
    states[:, east] = np.unwrap(states[:, east], period=360)
    return replace(run, states=states)


def warped_positions(run: Trajectory, depth: float) -> Floats:
    """Where a copy is at each of the trajectory's own times if it goes fast, slow, then fast."""
    clock = run.clock - run.clock[0]
    turn = 2 * np.pi / (clock[-1] or 1.0)
    return positions_of(clock + depth * np.sin(turn * clock) / turn, clock)


def read_at(run: Trajectory, positions: Floats, times: Floats) -> Trajectory:
    """The states at fractional steps, with what was recorded at the nearest whole ones."""
    nearest = np.rint(positions).astype(np.int64)
    fields: dict[str, Any] = {"times": None if run.times is None else times, "events": None}
    for name in ("std", *COMPANIONS):
        if (rows := getattr(run, name)) is not None and len(rows):
            at = nearest if len(rows) == len(run) else np.minimum(nearest[:-1], len(rows) - 1)
            fields[name] = rows[at]
        else:
            fields[name] = None
    own = metadata_at(run, nearest)
    return replace(run, states=interpolate(run.states, positions), metadata=own, **fields)


def _middle(length: int, share: float) -> slice:
    start = round(length * (1 - share) / 2)
    return slice(start, start + math.ceil(length * share))


def _offsets(run: Trajectory) -> Floats:
    """From the trajectory's own centre; metres east and north for GPS tracks."""
    offsets = run.valid_states - run.valid_states[0]
    if is_geographic(run):
        east, north = degree_columns(run)
        offsets[:, east] = short_way_round(offsets[:, east])
        offsets[:, east] *= np.cos(np.radians(run.valid_states[:, north].mean()))
        offsets[:, [east, north]] *= METRES_PER_DEGREE
    return np.asarray(offsets - offsets.mean(axis=0))
