"""What every local metric offers to the measures."""

from typing import ClassVar, Self

import numpy as np

from warplens.arrays import Floats
from warplens.data import CollectionLike, Trajectory
from warplens.data.resampling import interpolate
from warplens.declared import Declared
from warplens.kernels.norms import EUCLIDEAN, fill_paired
from warplens.metrics.tiles import Tiles, norm_tiles


class LatentMetric(Declared):
    """A distance between two states, as a norm of their difference after `embed`.

    One that is no such norm sets `norm` to None and overrides `between` and `tiles`.
    """

    norm: ClassVar[int | None] = EUCLIDEAN
    is_metric: ClassVar[bool] = True  # Obeys the triangle inequality.
    is_euclidean: ClassVar[bool] = False  # Euclidean after a linear map: segments stay straight.
    is_symmetric: ClassVar[bool] = True
    has_states: ClassVar[bool] = True  # Can measure any state, not only those of A against B.
    needs_fit: ClassVar[bool] = False
    unit: ClassVar[str] = ""

    def fit(self, reference: CollectionLike) -> Self:
        """This metric, with whatever it takes from data taken from `reference`."""
        return self

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        """A new array of the valid states, in the coordinates that the norm applies to.

        `origin` is any state near the data, the same for all that are compared. Subtracting it
        before scaling keeps the digits that a large common offset would take.
        """
        return trajectory.valid_states.copy()

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        """Like `embed`, at fractional positions among the valid states."""
        states = interpolate(trajectory.valid_states, positions)
        return self.embed(Trajectory(states, id=trajectory.id), origin)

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
