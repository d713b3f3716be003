"""Which dimensions a cost comes from, in the local metric's own geometry."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warplens.analysis.mismatch.trail import Trail
from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.geography import short_way_round
from warplens.data.resampling import interpolate
from warplens.kernels.norms import CHEBYSHEV, CITYBLOCK
from warplens.metrics import (
    CosineMetric,
    GaussianBeliefMetric,
    HaversineMetric,
    LatentMetric,
    MahalanobisMetric,
    SphericalMetric,
    StandardizedMetric,
    SubspaceMetric,
    VelocityAugmentedMetric,
)
from warplens.metrics.norms import PlainMetric

_MOST_VALUES = 2**17  # Rows × dimensions that shares are taken from.


class Residuals(NamedTuple):
    """B less A at some pairs, in the dimensions that the metric compares.

    Attributes:
        columns: Which of the trajectories' dimensions these are.
        values: Signed lengths, of which `norm` gives each row's cost.
    """

    columns: Ints
    values: Floats
    norm: int | None

    @property
    def shares(self) -> Floats:
        """Of each row's cost."""
        sizes = np.abs(self.values)
        largest = sizes.max(axis=1, keepdims=True)
        sizes = sizes / np.where(largest, largest, 1)
        if self.norm != CITYBLOCK:
            sizes = np.floor(sizes) if self.norm == CHEBYSHEV else sizes**2
        return np.asarray(sizes / sizes.sum(axis=1, keepdims=True).clip(1))


def dimension_names(run: Trajectory) -> Sequence[str]:
    return run.columns or [f"dimension {k}" for k in range(run.dim)]


def spread_rows(trail: Trail, rows: slice) -> Ints:
    """These rows, or as many of them, evenly spaced, as are quick to look at."""
    every = np.arange(*rows.indices(len(trail.at)))
    return every[:: len(every) * trail.sides[0].dim // _MOST_VALUES + 1]


def dimension_shares(trail: Trail, rows: slice) -> Floats | None:
    """Each dimension's share of these rows' local costs; None if the metric has no such parts."""
    picked = spread_rows(trail, rows)
    if (found := residuals(trail, trail.at[picked])) is None:
        return None
    shares = np.zeros(trail.sides[0].dim)
    shares[found.columns] = trail.costs[picked] @ found.shares
    return shares / (shares.sum() or 1)


def residuals(trail: Trail, positions: Floats) -> Residuals | None:
    """At (L, 2) positions among the valid states; None if the metric has no such parts."""
    metric, columns = trail.metric, np.arange(trail.sides[0].dim)
    while isinstance(metric, SubspaceMetric):
        columns = columns[metric.kept]
        metric = metric.base_metric
    at = positions.T
    x, y = (interpolate(trail.points[k], at[k]) for k in (0, 1))
    if isinstance(metric, MahalanobisMetric | HaversineMetric):
        a, b = (interpolate(trail.sides[k].valid_states, at[k])[:, columns] for k in (0, 1))
        if isinstance(metric, HaversineMetric):
            return Residuals(columns, _east_and_north(a, b) * metric.radius, metric.norm)
        # δₖ (Σ⁻¹δ)ₖ adds up to the square. A dimension that lowers the cost is not to blame.
        parts = (b - a) * metric.pull_back(trail.sides[0], y - x)
        return Residuals(columns, np.sign(b - a) * np.sqrt(parts.clip(0)), metric.norm)
    if _keeps_dimensions(metric):
        return Residuals(columns, y - x, metric.norm)
    if isinstance(metric, GaussianBeliefMetric) and metric.norm is None:
        (mean, s, _), (other, t, _) = np.hsplit(x, 3), np.hsplit(y, 3)
        size = np.hypot((other - mean) * np.hypot(1 / s, 1 / t), s / t - t / s) / np.sqrt(2)
        return Residuals(columns, np.copysign(size, other - mean), metric.norm)
    if isinstance(metric, GaussianBeliefMetric) or (
        isinstance(metric, VelocityAugmentedMetric) and _keeps_dimensions(metric.base_metric)
    ):
        own, beside = np.hsplit(y - x, 2)  # A dimension answers for its spread or velocity too.
        join = {CITYBLOCK: np.add, CHEBYSHEV: np.maximum}.get(metric.norm or -1, np.hypot)
        return Residuals(columns, np.copysign(join(abs(own), abs(beside)), own), metric.norm)
    return None


def _keeps_dimensions(metric: LatentMetric) -> bool:
    kinds = PlainMetric | StandardizedMetric | CosineMetric | SphericalMetric
    return isinstance(metric, kinds) and not metric.needs_degrees


def _east_and_north(a: Floats, b: Floats) -> Floats:
    """In radians of a great circle."""
    east = short_way_round(b[:, 0] - a[:, 0]) * np.cos(np.radians(a[:, 1] + b[:, 1]) / 2)
    return np.radians(np.stack([east, b[:, 1] - a[:, 1]], axis=1))
