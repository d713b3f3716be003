"""A local metric that is a table of costs for one pair."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.metrics.base import Code, LatentMetric, Sides, one_pair
from warplens.metrics.blocks import FunctionTiles
from warplens.metrics.tiles import Tiles


class PrecomputedMetric(LatentMetric):
    """Costs that are already known for one pair: d(xᵢ, yⱼ) = costs[i, j].

    Rows are A's steps and columns B's, masked ones included; those may be NaN throughout. States
    are ignored, and `pair` stands in for them: `measure.distance(*metric.pair)`.
    """

    key, title = "precomputed", "Precomputed costs"
    norm = None
    is_metric = is_symmetric = is_zero_on_itself = has_states = False
    needs_code = True
    fields = ()

    costs: Any = Code(doc="The (n, m) costs of A's steps against B's.")

    def __init__(self, costs: Any = None, **values: Any) -> None:
        matrix = _as_matrix(costs)
        missing = np.isnan(matrix)
        self._present = [~np.asarray(missing.all(axis)) for axis in (1, 0)]
        wrong = ~(np.isfinite(matrix) & (matrix >= 0))
        if (wrong := wrong if missing.all() else wrong & np.outer(*self._present)).any():
            i, j = np.argwhere(wrong)[0]
            raise InputError(
                f"costs[{i}, {j}] is {matrix[i, j]}. Give finite costs that are not negative; "
                "only a masked step's whole row or column may be NaN."
            )
        super().__init__(costs=matrix, **values)

    @property
    def pair(self) -> tuple[Trajectory, Trajectory]:
        """An A and a B that fit the costs, for when there are no states."""
        a, b = (
            Trajectory(np.arange(len(present)), mask=present, id=id)
            for present, id in zip(self._present, "ab", strict=True)
        )
        return a, b

    def attach(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Sides:
        """Each state becomes a number: i for A's step i, and n + j for B's step j."""
        a, b = one_pair(xs, ys, "A matrix of costs", "a function of two states")
        if (len(a), len(b)) != self.costs.shape:
            n, m = self.costs.shape
            remedy = "Swap them" if (len(b), len(a)) == (n, m) else "Give a row for each step of A"
            raise InputError(
                f"The costs are {n} × {m}, but {a.name} has {len(a)} steps and {b.name} has "
                f"{len(b)}. {remedy}: rows are A's steps, and columns B's."
            )
        return [self._numbered(a, 0, 0)], [self._numbered(b, 1, len(a))]

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        steps = np.rint(positions).astype(np.int64)
        if np.abs(positions - steps).max() > 1e-9:
            raise InputError(
                f"{trajectory.name} would be read between its steps, where a matrix has no costs. "
                "Put both trajectories on one grid, or use a measure that warps."
            )
        return trajectory.valid_states[steps]

    def between(self, x: Floats, y: Floats) -> Floats:
        i, j = self._steps(np.minimum(x, y), np.maximum(x, y))
        return np.asarray(self.costs[i, j])

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return FunctionTiles(self._block, x, y)

    def _numbered(self, trajectory: Trajectory, side: int, first: int) -> Trajectory:
        if not (present := self._present[side][trajectory.steps]).all():
            raise InputError(
                f"{trajectory.name}: the costs of step {trajectory.steps[present.argmin()]} are "
                "NaN. Mask that step."
            )
        numbers = first + np.arange(len(trajectory), dtype=np.float64)
        return replace(trajectory, states=numbers, std=None, columns=None)

    def _block(self, x: Floats, y: Floats) -> Floats:
        if x[0, 0] > y[0, 0]:
            return self._block(y, x).T
        rows, columns = map(_as_run, self._steps(x, y))
        if isinstance(rows, slice) or isinstance(columns, slice):
            return np.asarray(self.costs[rows, columns])
        return np.asarray(self.costs[np.ix_(rows, columns)])

    def _steps(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        i, j = x[:, 0].astype(np.int64), y[:, 0].astype(np.int64) - len(self.costs)
        if (i >= len(self.costs)).any() or (j < 0).any():
            raise InputError("A matrix of costs does not compare a trajectory with itself.")
        return i, j


def _as_matrix(costs: Any) -> Floats:
    try:
        given = np.asarray(costs)
    except ValueError:
        given = np.empty(0)
    if given.ndim != 2 or not given.size or given.dtype.kind not in "biuf":
        raise InputError("costs must be a matrix of real numbers, with a row for each step of A.")
    matrix = np.array(given, np.float64, order="C")
    matrix.flags.writeable = False
    return matrix


def _as_run(steps: Ints) -> slice | Ints:
    """A slice if it picks the same, because that takes no copy."""
    return slice(steps[0], steps[-1] + 1) if (np.diff(steps) == 1).all() else steps
