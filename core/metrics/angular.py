"""Metrics on directions. All go through chords, which keep their digits where cosines do not."""

import math
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.frames import means
from warplens.data.resampling import interpolate
from warplens.data.trajectory import unchecked
from warplens.errors import InputError
from warplens.kernels.arcs import chords_to_arcs, fill_arcs
from warplens.kernels.norms import SQUARED
from warplens.kernels.preparing import unit_vectors
from warplens.metrics.base import LatentMetric
from warplens.metrics.blocks import KernelTiles
from warplens.metrics.norms import EuclideanMetric
from warplens.metrics.tiles import Picks, Tiles, norm_tiles

_LEAST_PRODUCT_DIMENSIONS = 16
_STRAIGHT = EuclideanMetric()


class CosineMetric(LatentMetric):
    """1 − cos of the angle between two states. It ignores their lengths."""

    key, title = "cosine", "Cosine"
    norm = SQUARED
    is_metric = False
    takes_any_dimension = has_gradient = True

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return _directions(trajectory) / math.sqrt(2)

    def pull_back(self, trajectory: Trajectory, gradient: Floats) -> Floats:
        directions = _directions(trajectory)
        sideways = gradient - directions * np.vecdot(directions, gradient)[:, np.newaxis]
        lengths = np.vecdot(directions, trajectory.valid_states)[:, np.newaxis]
        return np.asarray(sideways / lengths / math.sqrt(2))


class SphericalMetric(LatentMetric):
    """The angle between two states, in radians."""

    key, title = "spherical", "Spherical"
    norm = None
    unit = "rad"
    takes_any_dimension = True
    radius: ClassVar[float] = 1.0

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return _directions(trajectory)

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        chords = interpolate(self.embed(trajectory, origin), positions)
        return _directions(unchecked(chords, trajectory.id))

    def between(self, x: Floats, y: Floats) -> Floats:
        chords, to_antipodes = _STRAIGHT.between(x, y), _STRAIGHT.between(x, -y)
        return np.asarray(2 * self.radius * np.arctan2(chords, to_antipodes))

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        if x.shape[1] >= _LEAST_PRODUCT_DIMENSIONS:
            return _ProductArcTiles(self.radius, x, y)
        return KernelTiles(partial(fill_arcs, self.radius), x, y)


class HaversineMetric(SphericalMetric):
    """Metres along the Earth's surface between [longitude, latitude] in degrees."""

    key, title = "haversine", "Haversine"
    unit = "m"
    takes_any_dimension = False
    needs_degrees = True
    radius = 6_371_008.8

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        if trajectory.dim != 2:
            raise InputError(
                f"{trajectory.name} has {trajectory.dim} dimensions; "
                "the haversine metric needs two, [longitude, latitude]."
            )
        degrees = trajectory.valid_states.copy()  # Read-only input would compile the kernel again.
        if not len(points := unit_vectors(degrees, origin[0], origin[1])):
            beyond = (np.abs(degrees[:, 1]) > 90).argmax()
            raise InputError(
                f"{trajectory.name}: step {trajectory.steps[beyond]} has latitude "
                f"{degrees[beyond, 1]}. Give the columns as [longitude, latitude]."
            )
        return points

    def average(self, trajectory: Trajectory, starts: Ints) -> Floats:
        east, north, up = means(self.embed(trajectory, np.zeros(2)), starts).T
        angles = np.arctan2(east, up), np.arctan2(north, np.hypot(east, up))
        return np.asarray(np.degrees(angles).T)


class _ProductArcTiles(Tiles):
    method = "blas"

    def __init__(self, radius: float, x: Floats, y: Floats) -> None:
        self._radius, self._x, self._y = radius, x, y
        self._chords = norm_tiles(SQUARED, x, y, "float64")

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        self._chords.fill(rows, columns, out)
        chords_to_arcs(self._radius, self._x[rows], self._y[columns], out)


def _directions(trajectory: Trajectory) -> Floats:
    states = trajectory.valid_states
    lengths = np.sqrt(np.vecdot(states, states))
    if np.count_nonzero(lengths) < len(lengths):
        raise InputError(
            f"{trajectory.name}: step {trajectory.steps[lengths.argmin()]} is the zero vector, "
            "which has no direction. Mask it, or choose another local metric."
        )
    return np.asarray(states / lengths[:, np.newaxis])
