"""What lies between two states: a straight line, or an arc on a sphere or on the Earth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.metrics import (
    CosineMetric,
    HaversineMetric,
    LatentMetric,
    SphericalMetric,
    SubspaceMetric,
)

_OPPOSITE = 1e-9  # The length of the sum of two directions that no one arc joins.


class Flat:
    """`lift` gives coordinates in which a weighted mean, once lowered, is a mean of the space."""

    name = "straight"

    def lift(self, states: Floats) -> Floats:
        return states

    def lower(self, lifted: Floats, near: Floats) -> Floats:
        """`near` are states close by, which settle whatever the coordinates leave open."""
        return lifted

    def mix(self, x: Floats, y: Floats, share: Floats) -> Floats:
        """That share of the way from each x to its y; exactly x at 0, and exactly y at 1."""
        mixed = np.where(share[:, np.newaxis] < 0.5, x, y)
        inside = np.flatnonzero((share > 0) & (share < 1) & (x != y).any(axis=1))
        lifted = self._between(self.lift(x[inside]), self.lift(y[inside]), share[inside, None])
        mixed[inside] = self.lower(lifted, mixed[inside])
        return mixed

    def _between(self, x: Floats, y: Floats, share: Floats) -> Floats:
        return np.asarray(x + share * (y - x))


FLAT = Flat()


@dataclass
class Sphere(Flat):
    """Lifted, a state is all its columns, then the direction of those that are `curved`.

    The first of the curved columns holds their length instead, which is mixed as a number.
    """

    curved: Any
    name = "great circle"

    def lift(self, states: Floats) -> Floats:
        lengths = np.linalg.norm(states[:, self.curved], axis=1, keepdims=True)
        lifted = np.hstack([states, _unit(states[:, self.curved])])
        lifted[:, self.curved] = 0.0
        lifted[:, self.curved[:1]] = lengths
        return lifted

    def lower(self, lifted: Floats, near: Floats) -> Floats:
        states, direction = np.hsplit(lifted.copy(), [near.shape[1]])
        states[:, self.curved] = _unit(direction) * states[:, self.curved[:1]]
        return np.where(direction.any(axis=1, keepdims=True), states, near)

    @property
    def _width(self) -> int:
        return len(self.curved)

    def _between(self, x: Floats, y: Floats, share: Floats) -> Floats:
        p, q = x[:, -self._width :], y[:, -self._width :]
        apart, together = (np.linalg.norm(each, axis=1, keepdims=True) for each in (p - q, p + q))
        if ((together < _OPPOSITE) & (apart > 1)).any():
            raise InputError(
                "Two states to be mixed lie on opposite sides of the sphere, so no one arc joins "
                "them. Mask one of them, or choose trajectories that are more alike."
            )
        turns = 2 * np.arctan2(apart, together) / np.pi
        mixed = super()._between(x, y, share)
        mixed[:, -self._width :] = sum(
            part * np.sinc(part * turns) * end for part, end in ((1 - share, p), (share, q))
        )
        return mixed


class Earth(Sphere):
    """Longitudes stay in the turn of those nearby: within ±180 if they are, else beyond."""

    def lift(self, states: Floats) -> Floats:
        east, north = np.radians(states[:, self.curved]).T
        direction = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
        lifted = np.column_stack([states, *direction])
        lifted[:, self.curved] = 0.0
        return lifted

    def lower(self, lifted: Floats, near: Floats) -> Floats:
        states, (x, y, z) = lifted[:, :-3].copy(), lifted[:, -3:].T
        east, north = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
        beside = near[:, self.curved[0]]
        east += 360 * np.rint((beside - east) / 360) * (np.abs(beside) > 180)
        states[:, self.curved] = np.column_stack([east, north])
        return states

    @property
    def _width(self) -> int:
        return 3


def geometry_of(runs: Sequence[Trajectory], metric: LatentMetric | None = None) -> Flat:
    """What the local metric implies, or else what a space declares."""
    columns = np.arange(runs[0].dim)
    while metric is not None:
        if isinstance(metric, SubspaceMetric):
            columns = columns[metric.kept]
        if isinstance(metric, SphericalMetric | CosineMetric):
            return Earth(columns) if isinstance(metric, HaversineMetric) else Sphere(columns)
        metric = getattr(metric, "base_metric", None)
    for space in (run.space for run in runs if run.space):
        columns = np.flatnonzero(space.dimension_mask or [True] * runs[0].dim)
        if space.geometry == "spherical":
            return Sphere(columns)
        if space.geometry == "geographic" and len(columns) == 2:
            return Earth(columns)
    return FLAT


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1.0))
