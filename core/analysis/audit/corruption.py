"""Sparser and noisier copies of a trajectory, as in t2vec (Li et al., 2018)."""

from dataclasses import replace

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.geography import degree_columns, is_geographic
from warplens.data.selection import take_steps
from warplens.metrics import HaversineMetric

METRES_PER_DEGREE = np.radians(HaversineMetric.radius)


def surviving(count: int, rate: float, rng: np.random.Generator) -> Ints:
    """Which of `count` steps stay when each but the first and last goes with chance `rate`."""
    stays = rng.random(count) >= rate
    stays[[0, -1]] = True
    return np.flatnonzero(stays)


def displacements(
    shape: tuple[int, ...], rate: float, noise: float | Floats, rng: np.random.Generator
) -> Floats:
    """Rows that are zero or, with chance `rate`, Gaussian with deviation `noise` in each column."""
    return np.asarray(rng.standard_normal(shape) * noise * (rng.random((shape[0], 1)) < rate))


def downsampled(trajectory: Trajectory, rate: float, rng: np.random.Generator) -> Trajectory:
    steps = trajectory.steps
    return take_steps(trajectory, steps[surviving(len(steps), rate, rng)])


def distorted(
    trajectory: Trajectory, rate: float, noise: float | Floats, rng: np.random.Generator
) -> Trajectory:
    """`noise` is in metres for GPS tracks, and otherwise in the units of the states."""
    return displaced(trajectory, displacements(trajectory.states.shape, rate, noise, rng))


def displaced(trajectory: Trajectory, moves: Floats) -> Trajectory:
    """With `moves` added to the states. For GPS tracks they are metres east and north."""
    states = trajectory.states
    moved = states + moves
    if is_geographic(trajectory):
        east, north = degree_columns(trajectory)
        degrees = np.broadcast_to(moves / METRES_PER_DEGREE, states.shape)
        moved[:, east] = states[:, east] + degrees[:, east] / np.cos(np.radians(states[:, north]))
        moved[:, north] = np.clip(states[:, north] + degrees[:, north], -90, 90)
    return replace(trajectory, states=moved)
