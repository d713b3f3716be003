"""Time-warp edit distance."""

from collections.abc import Sequence

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.declared import price
from warplens.errors import InputError
from warplens.kernels.algebras import Algebra
from warplens.kernels.preparing import time_warp_sides
from warplens.kernels.rules import Rule, TimeWarpEdit
from warplens.measures.boundaries import only_closed
from warplens.measures.curve import Curve
from warplens.measures.edits import EditMeasure


class TWEDMeasure(EditMeasure):
    """An edit distance that also charges for differences in time. It suits uneven timestamps.

    Skipping xᵢ costs d(xᵢ,xᵢ₋₁) + nu · (tᵢ − tᵢ₋₁) + lam. A match costs d(i,j) + nu · |tᵢ − sⱼ|,
    and the same for the pair before it (Marteau, 2009). Timestamps are compared on the shared
    clock; without them, valid steps are counted.
    """

    key, title = "twed", "TWED"
    needs_states = True

    boundary = only_closed()
    nu = price(0.001, "The stiffness: the price of a unit of time.", label="Stiffness ν")  # noqa: RUF001
    lam = price(1.0, "Added for each skipped state.", label="Penalty λ")

    @property
    def is_metric(self) -> bool:
        return self.local_metric.is_metric and self.window is None and self.nu > 0

    @property
    def compares_times(self) -> bool:
        return bool(self.nu)

    def _rule(self, algebra: Algebra) -> Rule:
        return TimeWarpEdit(algebra, float(self.nu))

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        super()._check(xs, ys)
        example = {each.times is None: each for each in (*xs, *ys)}
        if len(example) > 1:
            raise InputError(
                f"{example[False].name} has timestamps, but {example[True].name} has none. "
                "TWED compares times, so give them to all or to none."
            )

    def _equip(self, curve: Curve) -> Curve:
        points, trajectory = curve.points, curve.trajectory
        timed = trajectory is not None and trajectory.times is not None
        times = trajectory.clock if trajectory and timed else np.arange(float(len(points)))
        moves = self.local_metric.between(points[1:], points[:-1])
        return curve.with_sides(time_warp_sides(moves, times, float(self.nu), float(self.lam)))

    def _pair_prices(self, x: Curve, y: Curve, pairs: Ints, costs: Floats) -> Floats:
        def own(cells: Ints, costs: Floats) -> Floats:
            return np.asarray(
                costs + self.nu * np.abs(x.sides[cells[:, 0], 1] - y.sides[cells[:, 1], 1])
            )

        prices, before = own(pairs, costs), pairs[1:] - 1
        prices[1:] += own(before, self._costs_along(x, y, before))
        return prices
