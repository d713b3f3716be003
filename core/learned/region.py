"""Where a model's training data lie, and the flat coordinates in which the model sees states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from warplens.arrays import Floats
from warplens.data import LatentSpace, Trajectory
from warplens.data.compatibility import SpaceConflict, check_comparable
from warplens.data.geography import is_geographic
from warplens.errors import InputError
from warplens.metrics import HaversineMetric

_MARGIN = 0.1  # Of the diagonal of the box around the training data.
_HAVERSINE = HaversineMetric()
_EVENLY_SCALED = ("euclidean", "geographic", "spherical")


@dataclass(frozen=True, eq=False)
class Region:
    """Points are states less the origin, times `weights`; for GPS tracks, metres east and north.

    Attributes:
        origin: One state, which also carries the declared space and the columns.
        box: The least and the greatest of the training data's points.
    """

    origin: Trajectory
    weights: Floats
    box: Floats

    @classmethod
    def of(cls, members: Sequence[Trajectory], standardize: bool) -> Self:
        """`standardize` applies unless the space declares that its dimensions share a scale."""
        check_comparable(members)
        declared = (vars(each.space).items() for each in members if each.space)
        space = LatentSpace(**{k: v for items in declared for k, v in items if v is not None})
        columns = next((each.columns for each in members if each.columns), None)
        states = np.concatenate([each.valid_states for each in members])
        middle = np.quantile(states, [0.5], axis=0, method="lower")
        origin = Trajectory(middle, space=space, columns=columns)

        weights = np.array(space.dimension_mask or np.ones(origin.dim), float)
        if len(weights) != origin.dim:
            raise InputError(f"dimension_mask has {len(weights)} flags; give {origin.dim}.")
        if standardize and space.geometry not in _EVENLY_SCALED:
            weights /= np.where(np.ptp(states, axis=0) > 0, (states - middle).std(axis=0), 1)
        points = np.concatenate([_flattened(each, origin, weights) for each in members])
        return cls(origin, weights, np.array([points.min(axis=0), points.max(axis=0)]))

    def points(self, trajectory: Trajectory) -> Floats:
        """NaN for a state outside the region. A trajectory that is mostly outside is refused."""
        self._check_space(trajectory)
        points = _flattened(trajectory, self.origin, self.weights)
        gaps = np.linalg.norm(points - points.clip(*self.box), axis=1)
        outside = ~(gaps <= self._margin)
        if 2 * outside.sum() > len(points):
            far = f", by up to {gaps.max() / 1000:,.0f} km" if is_geographic(self.origin) else ""
            raise InputError(
                f"{trajectory.name} lies outside the region that the model was trained on{far}. "
                "Train a model on data from there, or use an exact measure such as DTW."
            )
        points[outside] = np.nan
        return points

    @cached_property
    def _margin(self) -> float:
        return float(_MARGIN * np.linalg.norm(self.box[1] - self.box[0]))

    def _check_space(self, trajectory: Trajectory) -> None:
        try:
            check_comparable((self.origin, trajectory))
        except SpaceConflict as conflict:
            trained, given = conflict.values
            raise InputError(
                f"{trajectory.name} and the model's training data differ in {conflict.topic}: "
                f"{given!r} against {trained!r}. Use a model that was trained in this space."
            ) from None


def _flattened(trajectory: Trajectory, origin: Trajectory, weights: Floats) -> Floats:
    if not is_geographic(origin):
        return np.asarray((trajectory.valid_states - origin.states) * weights)
    # Azimuthal equidistant, so that the far side of the Earth does not fold onto the near one.
    vectors = _HAVERSINE.embed(trajectory, origin.states[0])
    sines = np.maximum(np.hypot(vectors[:, :1], vectors[:, 1:2]), 1e-300)
    return np.asarray(
        vectors[:, :2] / sines * np.arctan2(sines, vectors[:, 2:]) * _HAVERSINE.radius
    )
