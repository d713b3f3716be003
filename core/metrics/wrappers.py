"""The base of the metrics that build on another one, and the simplest of them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.data.space import as_dimension_mask
from warplens.data.trajectory import described
from warplens.declared import Numbers
from warplens.errors import InputError
from warplens.metrics.base import LatentMetric, Sides
from warplens.metrics.choice import as_metric
from warplens.metrics.norms import EuclideanMetric
from warplens.metrics.tiles import Tiles

_INHERITED = (
    "norm",
    "is_metric",
    "is_euclidean",
    "is_symmetric",
    "is_zero_on_itself",
    "has_states",
    "needs_fit",
    "needs_degrees",
    "unit",
    "fields",
    "approximation",
)


class WrappingMetric(LatentMetric):
    """A metric that behaves as its base does, except where a subclass says otherwise."""

    base_metric: Any = param.ClassSelector(
        default=EuclideanMetric(),
        class_=LatentMetric,
        instantiate=False,
        doc="The metric on the states themselves.",
    )

    def __init__(self, **values: Any) -> None:
        base = as_metric(values.get("base_metric", "euclidean"))
        super().__init__(**values | {"base_metric": base})
        for trait in _INHERITED:
            setattr(self, trait, getattr(base, trait))

    def fit(self, reference: CollectionLike) -> Self:
        base = self._base.fit(reference)
        return self if base is self._base else self.replace(base_metric=base)

    def attach(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Sides:
        return self._base.attach(xs, ys)

    def average(self, trajectory: Trajectory, starts: Ints) -> Floats:
        return self._base.average(trajectory, starts)

    def between(self, x: Floats, y: Floats) -> Floats:
        return self._base.between(x, y)

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return self._base.tiles(x, y, precision)

    def describe(self) -> dict[str, Any]:
        own = super().describe()
        fitted_on = own["base_metric"].get("fitted_on")
        return own | ({"fitted_on": fitted_on} if fitted_on else {})

    @property
    def _base(self) -> LatentMetric:
        base: LatentMetric = self.base_metric
        return base


class SubspaceMetric(WrappingMetric):
    """The base metric on some of the dimensions: d(x[mask], y[mask])."""

    key, title = "subspace", "Subspace"
    is_euclidean = has_gradient = True

    dimension_mask: Any = Numbers(
        (1.0,), doc="1 for each dimension that is compared and 0 for each other, or one 1 for all."
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.has_gradient = self._base.has_gradient
        mask = as_dimension_mask(self.dimension_mask)
        self.kept = np.flatnonzero(mask) if len(mask) > 1 else slice(None)

    def fit(self, reference: CollectionLike) -> Self:
        return super().fit([self._narrowed(each) for each in as_trajectories(reference)])

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        return self._base.embed(self._narrowed(trajectory), origin[self.kept])

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        return self._base.embed_at(self._narrowed(trajectory), origin[self.kept], positions)

    def average(self, trajectory: Trajectory, starts: Ints) -> Floats:
        states = np.zeros((len(starts), trajectory.dim))
        states[:, self.kept] = self._base.average(self._narrowed(trajectory), starts)
        return states

    def pull_back(self, trajectory: Trajectory, gradient: Floats) -> Floats:
        whole = np.zeros((len(gradient), trajectory.dim))
        whole[:, self.kept] = self._base.pull_back(self._narrowed(trajectory), gradient)
        return whole

    def _narrowed(self, trajectory: Trajectory) -> Trajectory:
        if len(self.dimension_mask) not in (1, trajectory.dim):
            raise InputError(
                f"{trajectory.name} has {trajectory.dim} dimensions, but dimension_mask has "
                f"{len(self.dimension_mask)} entries. Give one for each dimension."
            )
        std = None if trajectory.std is None else np.ascontiguousarray(trajectory.std[:, self.kept])
        states = np.ascontiguousarray(trajectory.states[:, self.kept])
        return described(trajectory, states=states, std=std, columns=None)
