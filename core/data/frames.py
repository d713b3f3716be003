"""Replacing runs of states by their means."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.data.trajectory import Trajectory, described

_WIDE_RUN = 512  # Numbers in a run, from which a call for each beats `reduceat`'s strided reads.


def means(rows: NDArray[Any], starts: Ints) -> Floats:
    """The mean of the rows from each start up to the next."""
    if not len(starts):
        return rows[:0].astype(np.float64)
    bounds = np.concatenate((starts, [len(rows)]))
    if rows.size > _WIDE_RUN * len(starts):
        runs = pairwise(bounds.tolist())
        sums = np.array([rows[start:stop].sum(axis=0, dtype=np.float64) for start, stop in runs])
    else:
        sums = np.add.reduceat(rows, starts, dtype=np.float64)
    return np.asarray(sums / (bounds[1:] - starts).reshape(-1, *[1] * (rows.ndim - 1)))


def in_frames(
    trajectory: Trajectory, size: int, average: Callable[[Trajectory, Ints], Floats]
) -> Trajectory:
    """One step for each `size` valid ones; `metadata["states"]` is how many there were."""
    steps = trajectory.steps
    starts = np.arange(0, len(steps), size)

    def framed(rows: NDArray[Any] | None) -> Floats | None:
        if rows is None or rows.dtype.kind not in "biuf":
            return None
        if len(rows) == len(trajectory):
            return means(rows if trajectory.mask is None else rows[steps], starts)
        return means(rows[steps[: starts[-1]]], starts[:-1])  # Transitions lead to the next frame.

    companions = {
        name: framed(getattr(trajectory, name)) for name in ("times", "std", "actions", "rewards")
    }
    fields: dict[str, Any] = companions | dict.fromkeys(["mask", "events", "observations"])
    states = np.ascontiguousarray(average(trajectory, starts))
    return described(trajectory, states=states, metadata={"states": len(steps)}, **fields)
