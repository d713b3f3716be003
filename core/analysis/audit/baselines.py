"""The naive ways to compare two trajectories, which a measure has to beat to be worth its cost."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import positions_of
from warplens.measures import Measure, PointwiseMeasure, TrajectoryComparison
from warplens.measures.curve import Curve
from warplens.measures.tasks import Task
from warplens.runtime import check_cancelled


class Baseline(Measure):
    """The mean cost between a few landmarks that every trajectory has."""

    aggregation, steps = "mean", "lock-step"
    needs_states = True

    @property
    def is_metric(self) -> bool:
        return bool(self.local_metric.is_metric)

    @property
    def _needs_checks(self) -> bool:
        return True

    def compare(self, a: Any, b: Any, return_alignment: bool = True) -> TrajectoryComparison:
        return super().compare(a, b, return_alignment=False)

    def _landmarks(self, trajectory: Trajectory, origin: Floats) -> Floats:
        raise NotImplementedError

    def _curve(self, trajectory: Trajectory, origin: Floats) -> Curve:
        return Curve(self._landmarks(trajectory, origin))

    def _distance(self, x: Curve, y: Curve) -> float:
        return float(self.local_metric.between(x.points, y.points).mean())

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        return {"landmarks": len(x.points)}

    def _tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        def fill() -> int:
            rows, columns = np.arange(len(xs)), np.arange(len(ys))
            sides = (np.stack([curve.points for curve in side], axis=1) for side in (xs, ys))
            for x, y in zip(*sides, strict=True):
                check_cancelled()
                matrix[:] += self.local_metric.tiles(x, y).matrix(rows, columns)
            matrix[:] /= len(xs[0].points)
            return matrix.size

        yield fill


class PointwiseBaseline(Baseline):
    """`PointwiseMeasure` by phase, with one grid for all pairs so that each is read only once."""

    key, title = "pointwise_baseline", "Pointwise"

    moments = param.Integer(100, bounds=(1, None), doc="Evenly spaced, from start to end.")

    def _landmarks(self, trajectory: Trajectory, origin: Floats) -> Floats:
        clock = trajectory.clock
        positions = positions_of(np.linspace(clock[0], clock[-1], self.moments), clock)
        return np.asarray(self.local_metric.embed_at(trajectory, origin, positions))


class TimeAverageBaseline(Baseline):
    key, title = "time_average", "Time-averaged state"

    def _landmarks(self, trajectory: Trajectory, origin: Floats) -> Floats:
        mean = self.local_metric.average(trajectory, np.zeros(1, np.int64))
        return np.asarray(self.local_metric.embed(Trajectory(mean, id=trajectory.id), origin))


class EndpointsBaseline(Baseline):
    key, title = "endpoints", "Endpoints"

    def _landmarks(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return np.asarray(self.local_metric.embed(trajectory, origin)[[0, -1]])


def in_full(measure: Measure) -> Measure | None:
    """The ordinary measure that stands for this one outside an audit, if there is one."""
    if isinstance(measure, PointwiseBaseline):
        return PointwiseMeasure(local_metric=measure.local_metric, resample="phase")
    return None if isinstance(measure, Baseline) else measure
