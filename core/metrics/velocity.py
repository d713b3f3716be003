"""The metric that brings speed back in."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import interpolate
from warplens.data.trajectory import LARGEST_VALUE
from warplens.errors import InputError
from warplens.metrics.base import Sides, weight
from warplens.metrics.wrappers import WrappingMetric


class VelocityAugmentedMetric(WrappingMetric):
    """The base metric on states and their velocities, which tells speeds and directions apart.

    d on [xᵢ, η vᵢ], with vᵢ = (xᵢ₊₁ − xᵢ) / (tᵢ₊₁ − tᵢ) between valid steps. The last state keeps
    the velocity before it, and a lone state is at rest. A fitted base scales velocities as it does
    states. Without timestamps, time counts steps.
    """

    key, title = "velocity", "Velocity-augmented"
    is_euclidean = True

    velocity_weight: Any = weight(
        1.0, "η: a velocity counts as the distance that it covers in this many seconds, or steps."
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if not (self._base.is_euclidean or self._base.takes_any_dimension):
            raise InputError(
                f"The {self._base.key} metric has no meaning on [state, velocity]. "
                "Use a base such as euclidean, standardized or cityblock."
            )
        self.fields = tuple(dict.fromkeys([*self.fields, "times"]))

    def attach(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Sides:
        by_clock = {each.times is not None: each for each in (*xs, *ys) if len(each.steps) > 1}
        if len(by_clock) > 1:
            raise InputError(
                f"{by_clock[True].name} has timestamps, but {by_clock[False].name} has none, so "
                "their velocities differ in unit. Give timestamps to both, or to neither."
            )
        return super().attach(xs, ys)

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        if self._base.is_euclidean:
            return self._augmented(trajectory, self._base.embed(trajectory, origin))
        return self._base.embed(*self._in_phase_space(trajectory, origin))

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        if self._base.is_euclidean:
            return interpolate(self.embed(trajectory, origin), positions)
        return self._base.embed_at(*self._in_phase_space(trajectory, origin), positions)

    def _in_phase_space(self, trajectory: Trajectory, origin: Floats) -> tuple[Trajectory, Floats]:
        states = np.zeros((len(trajectory), 2 * trajectory.dim))
        states[trajectory.steps] = self._augmented(trajectory, trajectory.valid_states)
        at_rest = np.concatenate([origin, np.zeros_like(origin)])
        return Trajectory(states, mask=trajectory.mask, id=trajectory.id), at_rest

    def _augmented(self, trajectory: Trajectory, points: Floats) -> Floats:
        moves, clock = np.zeros_like(points), trajectory.clock[:, np.newaxis]
        if len(points) > 1:
            with np.errstate(over="ignore"):
                moves[:-1] = (
                    self.velocity_weight * (points[1:] - points[:-1]) / (clock[1:] - clock[:-1])
                )
            moves[-1] = moves[-2]
        if (sizes := np.abs(moves)).max() > LARGEST_VALUE:
            raise InputError(
                f"{trajectory.name}: the velocity at step "
                f"{trajectory.steps[sizes.max(axis=1).argmax()]} is too large to compare. "
                "Check the timestamps, or lower velocity_weight."
            )
        return np.hstack([points, moves])
