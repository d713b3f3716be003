"""What the measures that work between samples share."""

from functools import cached_property

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.measures.base import Measure
from warplens.measures.curve import Curve
from warplens.measures.great_circles import check_joinable
from warplens.metrics import HaversineMetric, LatentMetric


class PolylineMeasure(Measure):
    """A measure that joins consecutive states: by straight lines, or on Earth by great circles."""

    needs_euclidean = True

    @classmethod
    def accepts(cls, metric: LatentMetric | type[LatentMetric]) -> bool:
        return super().accepts(metric) or metric.key == HaversineMetric.key

    @cached_property
    def _on_earth(self) -> bool:
        return isinstance(self.local_metric, HaversineMetric)

    def _curve(self, trajectory: Trajectory, origin: Floats) -> Curve:
        curve = super()._curve(trajectory, origin)
        if self._on_earth:
            check_joinable(trajectory, curve.points)
        return curve
