"""Cutting trajectories into straight segments, by minimum description length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory
from warplens.kernels.segments import mark_corners
from warplens.progress import stage

_VALUES_PER_CALL = 2**16


@dataclass(frozen=True, eq=False)
class Segments:
    """A row for each segment.

    Attributes:
        owners: The position of its trajectory.
        steps: The steps at which it starts and ends.
        states: (segment, 2, dim) the states there.
        ends: The same, in the coordinates where distances are Euclidean.
    """

    owners: Ints
    steps: Ints
    states: Floats
    ends: Floats
    lengths: Floats

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, which: Bools | Ints) -> "Segments":
        return Segments(*(rows[which] for rows in vars(self).values()))


def partition(
    runs: Sequence[Trajectory], points: Floats, resolution: float, allowance: float
) -> Segments:
    """`points` are the embedded valid states, end to end."""
    steps = [run.steps for run in runs]
    offsets = np.cumsum([0, *map(len, steps)])
    owners = np.repeat(np.arange(len(runs)), np.diff(offsets))

    is_corner = np.zeros(len(points), np.bool_)
    calls = np.flatnonzero(np.diff(offsets * points.shape[1] // _VALUES_PER_CALL, prepend=-1))
    with stage("Cutting into segments", len(points)) as advance:
        for first, last in zip(calls, [*calls[1:], len(runs)], strict=True):
            part = offsets[first : last + 1]
            mark_corners(points, part, float(resolution), float(allowance), is_corner)
            advance(part[-1] - part[0])

    corners = np.flatnonzero(is_corner)
    rows = np.column_stack([corners[:-1], corners[1:]])[np.diff(owners[corners]) == 0]
    lengths = np.linalg.norm(points[rows[:, 1]] - points[rows[:, 0]], axis=1)
    rows, lengths = rows[lengths > 0], lengths[lengths > 0]
    states = np.concatenate([run.valid_states for run in runs])[rows]
    return Segments(owners[rows[:, 0]], np.concatenate(steps)[rows], states, points[rows], lengths)
