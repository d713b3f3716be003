"""The two ways in which one array holds several trajectories: stacked, or end to end.

A layout cuts the states into trajectories, and cuts the arrays that go with them the same way.
"""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np

from warplens.arrays import Ints
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.stored import Array, StoredArray
from warplens.names import counted

AXIS_NOUNS = {"N": "trajectory", "P": "particle", "T": "step", "D": "dimension"}


class Stacked:
    """Trajectories of one stored length. `axes` has a letter of `AXIS_NOUNS` for each axis."""

    def __init__(self, shape: tuple[int, ...], axes: str) -> None:
        uses = Counter(axes)
        repeats = max(uses["N"], uses["P"], uses["T"])
        if len(axes) != len(shape) or uses.keys() - AXIS_NOUNS or "T" not in uses or repeats > 1:
            raise InputError(
                f"axes={axes!r} does not describe shape {shape}. Give a letter for each axis: "
                "one T for steps, and N for trajectories, P for particles, D for dimensions."
            )
        self.shape, self.axes = shape, axes
        self.sizes = dict(zip(axes, shape, strict=True))
        self.grid = tuple(self.sizes[axis] for axis in "NP" if axis in axes)
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, math.prod(self.grid), "trajectories")
        self.positions = list(product(*map(range, self.grid)))

    def __str__(self) -> str:
        sizes = map(counted, self.shape, (AXIS_NOUNS[axis] for axis in self.axes))
        return f"{' × '.join(sizes)} (axes {self.axes})"

    def states(self, array: StoredArray) -> list[Array]:
        return [part.reshape(len(part), -1) for part in self._cut(array.values, self.axes)]

    def per_step(self, array: StoredArray, *, transitions: bool = False) -> list[Array] | None:
        """Each trajectory's rows of an array that particles, or all trajectories, may share."""
        steps = self.sizes["T"]
        full = self.axes.replace("D", "")
        for axes in (full, full.replace("P", ""), *(["T"] if array.ndim == 1 else [])):
            for length in (steps, steps - 1) if transitions else (steps,):
                leading = tuple((self.sizes | {"T": length})[axis] for axis in axes)
                if array.shape[: len(axes)] == leading:
                    return self._cut(array.values, axes)
        return None

    def _cut(self, values: Array, axes: str) -> list[Array]:
        order = [axes.index(axis) for axis in "NPT" if axis in axes]
        moved = np.moveaxis(values, order, range(len(order)))
        counting = [axis for axis in "NP" if axis in self.axes]
        return [
            moved[tuple(k for k, axis in zip(position, counting, strict=True) if axis in axes)]
            for position in self.positions
        ]


@dataclass
class EndToEnd:
    """Trajectory k is the rows from `bounds[k]` to `bounds[k + 1]`, as the key `cut_by` says."""

    bounds: Ints
    cut_by: str

    def __post_init__(self) -> None:
        self.grid: tuple[int, ...] = (len(self.bounds) - 1,)
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, self.grid[0], "trajectories")
        self.positions: list[tuple[int, ...]] = [(k,) for k in range(self.grid[0])]

    def __str__(self) -> str:
        return f"{counted(self.grid[0], 'trajectory')} end to end, cut by {self.cut_by}"

    def states(self, array: StoredArray) -> list[Array]:
        return np.split(array.values.reshape(array.shape[0], -1), self.bounds[1:-1])

    def per_step(self, array: StoredArray, *, transitions: bool = False) -> list[Array] | None:
        one_fewer_each = self.bounds - np.arange(len(self.bounds))
        for bounds in (self.bounds, one_fewer_each) if transitions else (self.bounds,):
            if array.shape[:1] == (bounds[-1],):
                return np.split(array.values, bounds[1:-1])
        return None


Layout = Stacked | EndToEnd
