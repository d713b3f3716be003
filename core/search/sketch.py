"""States in a few coordinates, in which no two are farther apart than under the local metric."""

from collections.abc import Iterator, Sequence

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data.axes import leading_axes
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.measures.curve import Curve
from warplens.metrics import LatentMetric, SphericalMetric
from warplens.runtime import check_cancelled, serial_blas

_SAMPLED_STATES = 1024
_MOST_AXES, _KEPT_VARIANCE = 12, 0.98
_NUMBERS_AT_ONCE = 2**22


def can_sketch(metric: LatentMetric) -> bool:
    return metric.norm is not None or isinstance(metric, SphericalMetric)


class Sketch:
    """Principal axes for the Euclidean norms, and the widest coordinates for the others.

    On a sphere, chords stand in for arcs.
    """

    @serial_blas
    def __init__(self, metric: LatentMetric, curves: Sequence[Curve]) -> None:
        self.norm = EUCLIDEAN if metric.norm is None else metric.norm
        rng = np.random.default_rng(0)
        owners = [curves[k].points for k in rng.integers(len(curves), size=_SAMPLED_STATES)]
        sample = np.array([points[int(rng.random() * len(points))] for points in owners])
        self._centre = sample.mean(axis=0)
        sample -= self._centre
        sample /= np.abs(sample).max() or 1.0
        if self.norm in (SQUARED, EUCLIDEAN):
            # Any orthonormal axes give sound bounds; better ones prune more.
            variances, axes = leading_axes(sample, 2 * _MOST_AXES, rounds=3)
        else:
            order = np.argsort(-sample.var(axis=0), kind="stable")
            variances = sample.var(axis=0)[order]
            axes = (np.arange(len(order))[:, np.newaxis] == order[:_MOST_AXES]).astype(float)
        enough = np.searchsorted(variances.cumsum(), _KEPT_VARIANCE * (sample**2).mean(0).sum())
        self._radius = metric.radius if isinstance(metric, SphericalMetric) else 1.0
        self._axes = axes[:, : min(int(enough) + 1, _MOST_AXES)] * self._radius
        self.dim = self._axes.shape[1]

    def of(self, points: Floats) -> tuple[Floats, float]:
        """The sketched points, and more than rounding can have moved any coordinate."""
        centred = points - self._centre
        size = max(centred.max(), -centred.min()) * self._radius
        return centred @ self._axes, float(size) * len(self._centre) * 1e-14

    def in_parts(self, curves: Sequence[Curve]) -> Iterator[tuple[Floats, Ints, float]]:
        """Runs of curves end to end: sketched points, each curve's offset, and the rounding."""
        offsets = np.cumsum([0, *(len(curve.points) for curve in curves)])
        start, rows = 0, _NUMBERS_AT_ONCE // len(self._centre)
        while start < len(curves):
            check_cancelled()
            stop = max(int(offsets.searchsorted(offsets[start] + rows, "right")) - 1, start + 1)
            with serial_blas:
                points, margin = self.of(np.concatenate([c.points for c in curves[start:stop]]))
            yield points, offsets[start : stop + 1] - offsets[start], margin
            start = stop
