"""Coordinates in which to draw a pair. Distances are never computed from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.axes import leading_axes
from warplens.data.scaling import z_normalized
from warplens.measures.result import in_seconds
from warplens.metrics import (
    EuclideanMetric,
    GraphGeodesicMetric,
    LatentMetric,
    SphericalMetric,
    SubspaceMetric,
)
from warplens.metrics.sums import SumMetric

TIME = "time"
COMPONENTS = ("pc1", "pc2")

_SEARCHED_DIRECTIONS = 10
_POWER_STEPS = 6


@dataclass(frozen=True, eq=False)
class Coordinate:
    """One number for each step of A and of B; NaN at masked steps.

    Attributes:
        variance: The share of the pair's variance that it shows; None for time.
    """

    kind: Literal["time", "component", "dimension"]
    name: str
    unit: str
    a: Floats
    b: Floats
    variance: float | None = None

    def at(self, positions: Floats) -> Floats:
        """(L, 2) A's and B's value at these pairs of fractional step indices."""
        sides = []
        for values, at in zip((self.a, self.b), positions.T, strict=True):
            valid = np.flatnonzero(~np.isnan(values))
            sides.append(np.interp(at, valid, values[valid]))
        return np.stack(sides, axis=1)


def coordinate_names(a: Trajectory) -> dict[str, str]:
    """The key and name of each coordinate that `project` offers."""
    components = {key: key.upper() for key in COMPONENTS} if a.dim > 1 else {}
    columns = a.columns or [f"Dimension {k}" for k in range(a.dim)]
    return components | {TIME: "Time"} | {str(k): name for k, name in enumerate(columns)}


def default_keys(dim: int) -> tuple[str, str]:
    """The states themselves where they fit on a page, and otherwise a shared PCA."""
    return {1: (TIME, "0"), 2: ("0", "1")}.get(dim, COMPONENTS)


def project(
    a: Trajectory,
    b: Trajectory,
    metric: LatentMetric,
    keys: tuple[str, ...],
    z_normalize: bool = False,
) -> tuple[Coordinate, ...]:
    """These coordinates of both. The PCA is of their pooled states, as the metric embeds them."""
    if z_normalize:
        a, b = z_normalized(a), z_normalized(b)
    return tuple(map(_Pair(a, b, drawable(metric), "z-score" * z_normalize).coordinate, keys))


def drawable(metric: LatentMetric) -> LatentMetric:
    """The nearest metric whose embedded states are coordinates, and not just its own records."""
    if isinstance(metric, SubspaceMetric):
        return metric.replace(base_metric=drawable(metric.base_metric))
    if isinstance(metric, SumMetric | GraphGeodesicMetric):
        return drawable(metric.base_metric)
    embeds = metric.norm is not None or isinstance(metric, SphericalMetric)
    return metric if embeds else EuclideanMetric()


def principal_axes(states: Floats) -> Floats:
    """(dim, 2) for centred states."""
    axes = leading_axes(states, _SEARCHED_DIRECTIONS, _POWER_STEPS)[1][:, :2]
    axes = np.pad(axes, [(0, 0), (0, 2 - axes.shape[1])])  # A subspace may have only one.
    # A sign is arbitrary; starting low keeps the picture from flipping between settings.
    return np.asarray(axes * np.where(states[0] @ axes > 0, -1, 1))


@dataclass
class _Pair:
    a: Trajectory
    b: Trajectory
    metric: LatentMetric
    state_unit: str

    def coordinate(self, key: str) -> Coordinate:
        name = coordinate_names(self.a)[key]
        if key == TIME:
            timed = in_seconds(self.a, self.b)
            clocks = [t.clock - t.clock[0] if timed else t.steps for t in (self.a, self.b)]
            unit = "s" if timed else "steps"
            return Coordinate("time", name, unit, *self._by_step(np.concatenate(clocks)))
        if key in COMPONENTS:
            values = self._scores[:, COMPONENTS.index(key)]
            unit = self.metric.unit if self.metric.is_euclidean else ""
            share = _share(values, np.vdot(self._embedded, self._embedded) / len(values))
            return Coordinate("component", name, unit, *self._by_step(values), share)
        states = np.concatenate([self.a.valid_states, self.b.valid_states])
        values = states[:, int(key)]
        share = _share(values, states.var(axis=0).sum())
        return Coordinate("dimension", name, self.state_unit, *self._by_step(values), share)

    @cached_property
    def _embedded(self) -> Floats:
        origin = self.a.valid_states[0]
        states = np.concatenate([self.metric.embed(side, origin) for side in (self.a, self.b)])
        states -= states.mean(axis=0)
        return states

    @cached_property
    def _scores(self) -> Floats:
        return self._embedded @ principal_axes(self._embedded)

    def _by_step(self, pooled: Floats) -> tuple[Floats, Floats]:
        a, b = np.full(len(self.a), np.nan), np.full(len(self.b), np.nan)
        a[self.a.steps], b[self.b.steps] = np.split(pooled, [len(self.a.steps)])
        return a, b


def _share(values: Floats, total_variance: float) -> float:
    return float(values.var() / total_variance) if total_variance else 0.0
