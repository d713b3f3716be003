"""What every local metric offers to the measures."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import CollectionLike, LatentSpace, Trajectory
from warplens.data.frames import means
from warplens.data.resampling import interpolate
from warplens.data.trajectory import unchecked
from warplens.declared import Declared, price
from warplens.errors import InputError
from warplens.kernels.norms import EUCLIDEAN, fill_paired
from warplens.metrics.tiles import Tiles, norm_tiles

Sides = tuple[Sequence[Trajectory], Sequence[Trajectory]]


class LatentMetric(Declared):
    """A distance between two states, as a norm of their difference after `embed`.

    One that is no such norm sets `norm` to None and overrides `between` and `tiles`. A class's
    traits hold for its default parameters; an instance sets those that its own parameters change.
    """

    norm: int | None = EUCLIDEAN
    is_metric: bool = True  # Obeys the triangle inequality.
    is_euclidean: bool = False  # Euclidean after a linear map: segments stay straight.
    is_symmetric: bool = True
    is_zero_on_itself: bool = True
    has_states: bool = True  # Can measure any state, not only those of A against B.
    has_gradient: bool = False  # Implements `pull_back`.
    needs_fit: bool = False
    needs_degrees: bool = False  # Has no meaning on rescaled states.
    unit: str = ""
    fields: tuple[str, ...] = ("states",)  # What it reads from a trajectory.
    approximation: str = "none"
    takes_any_dimension: ClassVar[bool] = False  # And gives no dimension a meaning of its own.
    needs_code: ClassVar[bool] = False  # Only Python can build it: no flag or widget does.

    @staticmethod
    def from_space(space: LatentSpace | None) -> "LatentMetric":
        """The metric for a space's geometry, on the dimensions that its mask keeps.

        With no geometry declared it is the standardised one, which needs `fit`.
        """
        from warplens.metrics.spaces import metric_for  # Every metric is built on this class.

        return metric_for(space or LatentSpace())

    def fit(self, reference: CollectionLike) -> Self:
        """This metric, with whatever it takes from data taken from `reference`."""
        return self

    def attach(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Sides:
        """Check all that will be compared, and give each side what this metric holds for it."""
        return xs, ys

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        """A new array of the valid states, in the coordinates that the norm applies to.

        `origin` is any state near the data, the same for all that are compared. Subtracting it
        before scaling keeps the digits that a large common offset would take.
        """
        return trajectory.valid_states.copy()

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        """Like `embed`, at fractional positions among the valid states."""
        states = interpolate(trajectory.valid_states, positions)
        return self.embed(unchecked(states, trajectory.id), origin)

    def average(self, trajectory: Trajectory, starts: Ints) -> Floats:
        """The mean of each run of valid states, in the trajectory's own coordinates."""
        return means(trajectory.valid_states, starts)

    def pull_back(self, trajectory: Trajectory, gradient: Floats) -> Floats:
        """Turn a gradient in the embedded states into one in the trajectory's valid states."""
        raise NotImplementedError

    def between(self, x: Floats, y: Floats) -> Floats:
        """The cost of each embedded x[i] against y[i]."""
        assert self.norm is not None
        costs = np.empty(len(x))
        fill_paired(self.norm, x, y, costs)
        return costs

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        """The costs of embedded states against each other, a block at a time."""
        assert self.norm is not None
        return norm_tiles(self.norm, x, y, precision)


class Code(param.Parameter):  # type: ignore[type-arg]
    """A function, or data that `fit` does not bring back: a parameter that is no setting."""


def weight(default: float, doc: str) -> Any:
    """A price whose useful values lie near 1."""
    return price(default, doc, softbounds=(0, 10))


def one_pair(
    xs: Sequence[Trajectory], ys: Sequence[Trajectory], what: str, instead: str
) -> tuple[Trajectory, Trajectory]:
    """A and B, for a metric that holds something for each of them."""
    if ys is xs or len(xs) != 1 or len(ys) != 1:
        raise InputError(
            f"{what} is for one A and one B, not for all pairs of a collection. "
            f"Use `distance` or `compare`, or give {instead}."
        )
    return xs[0], ys[0]
