"""Edit distance with real penalty."""

from functools import cached_property
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.trajectory import unchecked
from warplens.declared import Numbers
from warplens.errors import InputError
from warplens.kernels.algebras import Algebra
from warplens.kernels.preparing import gap_sides, skip_sides
from warplens.kernels.rules import RealEdit, Rule
from warplens.measures.curve import Curve
from warplens.measures.edits import BorderedEditMeasure
from warplens.metrics.norms import PlainMetric


class ERPMeasure(BorderedEditMeasure):
    """An edit distance in real costs, where a skipped state is compared with a gap point.

    E(i,j) = min(E(i−1,j−1) + d(i,j), E(i−1,j) + d(xᵢ,g), E(i,j−1) + d(yⱼ,g)), with running sums on
    the borders (Chen and Ng, 2004). It obeys the triangle inequality, and depends on the origin.
    """

    key, title = "erp", "ERP"
    needs_states = _is_raw = True

    gap: Any = Numbers((0.0,), doc="The gap point: a number for each dimension, or one for all.")

    @property
    def is_metric(self) -> bool:
        return self.local_metric.is_metric and self.window is None and self.boundary == "closed"

    def _rule(self, algebra: Algebra) -> Rule:
        return RealEdit(algebra)

    def _equip(self, curve: Curve) -> Curve:
        metric, points, gap = self.local_metric, curve.points, self._gap_point(curve)
        if metric.norm is not None:
            return curve.with_sides(gap_sides(metric.norm, points, gap, self._boundary.open_begin))
        prices = metric.between(points, gap.repeat(len(points), 0))
        return curve.with_sides(skip_sides(prices, self._boundary.open_begin))

    @cached_property
    def _gap(self) -> Floats:
        return np.array([self.gap])

    def _gap_point(self, curve: Curve) -> Floats:
        dim = curve.points.shape[1] if curve.trajectory is None else curve.trajectory.dim
        if self._gap.size not in (1, dim):
            raise InputError(
                f"gap has {len(self.gap)} numbers, but the states have {dim} dimensions."
            )
        point = self._gap.repeat(dim // self._gap.size, 1)
        if curve.trajectory is None or isinstance(self.local_metric, PlainMetric):
            return point
        at_rest = _at_rest(point, curve.trajectory)
        try:
            return np.asarray(self.local_metric.embed(at_rest, curve.origin)[:1])
        except InputError as error:
            raise InputError(
                f"The {self.local_metric.key} metric cannot measure ERP's gap point. Set another "
                f"gap, or choose another metric. ({error})"
            ) from None


def _at_rest(point: Floats, like: Trajectory) -> Trajectory:
    """Two steps at the point, with std 1, and zero actions and rewards, if `like` has them."""
    fields = {
        name: np.full((2 + len(rows) - len(like), *rows.shape[1:]), value)
        for name, value in {"std": 1.0, "actions": 0.0, "rewards": 0.0}.items()
        if (rows := getattr(like, name)) is not None
    }
    times = None if like.times is None else np.arange(2.0)
    return unchecked(point.repeat(2, 0), "gap", times=times, **fields)
