"""A trajectory made ready for kernels."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.kernels.values import Stack

NO_TIMES: Floats = np.empty(0)
NO_SIDES: Floats = np.empty((0, 0))


class Curve(NamedTuple):
    """The valid states in the local metric's coordinates, and their timestamps if a window asks."""

    points: Floats
    times: Floats = NO_TIMES
    trajectory: Trajectory | None = None  # None for plain states, which have no mask or clock.
    origin: Floats | None = None  # What the metric embedded it from.
    sides: Floats = NO_SIDES  # What the cell rule needs to know of each state.
    own_value: float = 0.0  # Against itself, for a measure that takes that away.

    def with_sides(self, sides: Floats) -> "Curve":
        """Quicker than `_replace`, which shows in a short pair's time."""
        return Curve(self.points, self.times, self.trajectory, self.origin, sides)


def stack(curves: Sequence[Curve]) -> Stack:
    points, times, _, _, sides, _ = zip(*curves, strict=True)
    return Stack(
        np.concatenate(points),
        np.concatenate(times) if len(times[0]) else NO_TIMES,
        np.concatenate(sides) if len(sides[0]) else NO_SIDES,
        np.array([0, *accumulate(map(len, points))]),
    )
