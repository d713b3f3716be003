"""Tracks whose consecutive states are joined by great circles. States are unit vectors."""

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import interpolate
from warplens.errors import InputError
from warplens.metrics import HaversineMetric

RADIUS = HaversineMetric.radius
LONGEST_PIECE = 1000 / RADIUS  # The chord of a kilometre runs at most 2 cm underground.
MOST_ADDED_VERTICES = 4096

_ANTIPODAL = 1e-5  # In radians: 64 m.


def to_metres(chords: Floats | float) -> Floats:
    return np.asarray(2 * RADIUS * np.arcsin(np.clip(chords, 0, 2) / 2))


def to_chord(metres: float) -> float:
    return float(2 * np.sin(min(metres / RADIUS, np.pi) / 2))


def check_joinable(trajectory: Trajectory, points: Floats) -> None:
    if (opposite := _lengths(points[1:] + points[:-1]) < _ANTIPODAL).any():
        first, second = trajectory.steps[opposite.argmax() :][:2]
        raise InputError(
            f"{trajectory.name}: steps {first} and {second} are on opposite sides of the Earth, "
            "so no one great circle joins them. Add a point between them, or mask one."
        )


def subdivide(points: Floats) -> tuple[Floats, Floats]:
    """The track with vertices added along its long arcs, and the position of each on the track."""
    # Cutting a chord evenly cuts its arc into angles of at most this over the number of pieces.
    spans = 2 * _lengths(np.diff(points, axis=0)) / _lengths(points[1:] + points[:-1])
    longest = max(LONGEST_PIECE, spans.sum() / MOST_ADDED_VERTICES)
    ends = np.append(0, np.cumsum(spans // longest + 1))
    positions = np.interp(np.arange(ends[-1] + 1), ends, np.arange(len(points)))
    chords = interpolate(points, positions)
    return chords / _lengths(chords)[:, np.newaxis], positions


def sag(points: Floats) -> float:
    """The greatest depth of the polyline below the sphere."""
    squared_half = _lengths(np.diff(points, axis=0)).max(initial=0) ** 2 / 4
    return float(squared_half / (1 + np.sqrt(1 - squared_half)))


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))
