"""Replacing runs of states by their means."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.data.trajectory import Trajectory


def means(rows: NDArray[Any], starts: Ints) -> Floats:
    """The mean of the rows from each start up to the next."""
    if not len(starts):
        return rows[:0].astype(np.float64)
    counts = np.diff(starts, append=len(rows)).reshape(-1, *[1] * (rows.ndim - 1))
    return np.asarray(np.add.reduceat(rows, starts, dtype=np.float64) / counts)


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
            return means(rows[steps], starts)
        return means(rows[steps[: starts[-1]]], starts[:-1])  # Transitions lead to the next frame.

    companions = {
        name: framed(getattr(trajectory, name)) for name in ("times", "std", "actions", "rewards")
    }
    fields: dict[str, Any] = companions | dict.fromkeys(["mask", "events", "observations"])
    return replace(
        trajectory, states=average(trajectory, starts), metadata={"states": len(steps)}, **fields
    )
