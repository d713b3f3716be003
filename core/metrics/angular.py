"""Metrics on directions. All go through chords, which keep their digits where cosines do not."""

import math
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import interpolate
from warplens.errors import InputError
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.metrics.base import LatentMetric
from warplens.metrics.tiles import Picks, Tiles, norm_tiles


class CosineMetric(LatentMetric):
    """1 − cos of the angle between two states. It ignores their lengths."""

    key, title = "cosine", "Cosine"
    norm = SQUARED
    is_metric = False

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return _directions(trajectory) / math.sqrt(2)


class SphericalMetric(LatentMetric):
    """The angle between two states, in radians."""

    key, title = "spherical", "Spherical"
    norm = None
    unit = "rad"
    radius: ClassVar[float] = 1.0

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return _directions(trajectory)

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        chords = interpolate(self.embed(trajectory, origin), positions)
        return _directions(Trajectory(chords, id=trajectory.id))

    def between(self, x: Floats, y: Floats) -> Floats:
        return _arc(np.linalg.norm(x - y, axis=1), np.linalg.norm(x + y, axis=1), self.radius)

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return _ArcTiles(x, y, self.radius)


class HaversineMetric(SphericalMetric):
    """Metres along the Earth's surface between [longitude, latitude] in degrees."""

    key, title = "haversine", "Haversine"
    unit = "m"
    radius = 6_371_008.8

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        if trajectory.dim != 2:
            raise InputError(
                f"{trajectory.name} has {trajectory.dim} dimensions; "
                "the haversine metric needs two, [longitude, latitude]."
            )
        degrees = trajectory.valid_states
        if (beyond := np.abs(degrees[:, 1]) > 90).any():
            raise InputError(
                f"{trajectory.name}: step {trajectory.steps[beyond.argmax()]} has latitude "
                f"{degrees[beyond.argmax(), 1]}. Give the columns as [longitude, latitude]."
            )
        (cos_lon, cos_lat), (sin_lon, sin_lat) = (
            f(np.radians(degrees.T)) for f in (np.cos, np.sin)
        )
        return np.ascontiguousarray(np.stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat], 1))


class _ArcTiles(Tiles):
    method = "tiles"

    def __init__(self, x: Floats, y: Floats, radius: float) -> None:
        self._near, self._far = (norm_tiles(EUCLIDEAN, x, side, "float64") for side in (y, -y))
        self._rows, self._columns, self._radius = np.arange(len(x)), np.arange(len(y)), radius

    def fill(self, rows: Picks, columns: Picks, out: NDArray[Any]) -> None:
        picks = self._rows[rows], self._columns[columns]
        arcs = _arc(self._near.matrix(*picks), self._far.matrix(*picks), self._radius)
        out[: arcs.size] = arcs.ravel()


def _arc(chord: Floats, chord_to_antipode: Floats, radius: float) -> Floats:
    return np.asarray(2 * radius * np.arctan2(chord, chord_to_antipode))


def _directions(trajectory: Trajectory) -> Floats:
    states = trajectory.valid_states
    lengths = np.sqrt(np.vecdot(states, states))
    if not lengths.all():
        raise InputError(
            f"{trajectory.name}: step {trajectory.steps[lengths.argmin()]} is the zero vector, "
            "which has no direction. Mask it, or choose another local metric."
        )
    return np.asarray(states / lengths[:, np.newaxis])
