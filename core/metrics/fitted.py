"""Euclidean distance after a linear map that comes from a reference collection."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.data.compatibility import check_comparable
from warplens.data.trajectory import LARGEST_VALUE
from warplens.errors import InputError
from warplens.kernels.norms import comparable
from warplens.metrics.base import LatentMetric
from warplens.metrics.tiles import product
from warplens.runtime import serial_blas

MOST_COVARIANCE_DIMENSIONS = 16_384
_SINGULAR_SHRINKAGE = 0.01
_BATCH_ROWS = 4096


class FittedMetric(LatentMetric):
    """A metric with one array parameter, which is either given or estimated by `fit`."""

    is_euclidean = has_gradient = True
    needs_fit = True
    estimated: ClassVar[str]
    _fitted_on: dict[str, Any] | None = None

    def __init__(self, **values: Any) -> None:
        if values.get(self.estimated) is not None:
            try:
                values[self.estimated] = array = np.array(values[self.estimated], np.float64)
            except (TypeError, ValueError):
                raise InputError(f"{self.estimated} must be an array of numbers.") from None
            array.flags.writeable = False
            self._check(array)
        super().__init__(**values)

    def fit(self, reference: CollectionLike) -> Self:
        """Estimate from all valid states of `reference`. An array that was given is kept."""
        if getattr(self, self.estimated) is not None and self._fitted_on is None:
            return self
        members = reference_members(reference)
        moments = _Moments(members)
        estimate, notes = self._estimate(moments)
        fitted = self.replace(**{self.estimated: estimate})
        fitted._fitted_on = {"trajectories": len(members), "states": moments.count, **notes}
        return fitted

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        estimate = getattr(self, self.estimated)
        if estimate is None:
            raise InputError(
                f"The {self.key} metric is not fitted. Call measure.fit(trajectories), "
                f"or give {type(self).__name__}({self.estimated}=...)."
            )
        if len(estimate) != trajectory.dim:
            raise InputError(
                f"{trajectory.name} has {trajectory.dim} dimensions, but the {self.key} metric is "
                f"for {len(estimate)}. Fit it on a list of trajectories from the same space."
            )
        with np.errstate(over="ignore", invalid="ignore"):
            points = self._transform(trajectory.valid_states - origin)
        if not comparable(points, points[:1], 2 * LARGEST_VALUE):
            raise InputError(
                f"{trajectory.name} is too large to compare under the {self.estimated} of the "
                f"{self.key} metric. Fit it on trajectories of this size."
            )
        return points

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"fitted_on": self._fitted_on}

    def _check(self, array: Floats) -> None:
        raise NotImplementedError

    def _estimate(self, moments: "_Moments") -> tuple[Floats, dict[str, Any]]:
        raise NotImplementedError

    def _transform(self, states: Floats) -> Floats:
        raise NotImplementedError


class StandardizedMetric(FittedMetric):
    """Euclidean, with each dimension divided by its standard deviation in the reference."""

    key, title = "standardized", "Standardised"
    unit = "σ"  # noqa: RUF001
    estimated = "scales"

    scales: Any = param.Array(None, doc="What each dimension is divided by.")

    def _check(self, array: Floats) -> None:
        if array.ndim != 1 or not (np.isfinite(array) & (array > 0)).all():
            raise InputError("scales must hold one positive, finite number for each dimension.")

    def _estimate(self, moments: "_Moments") -> tuple[Floats, dict[str, Any]]:
        return moments.scales, {}

    def _transform(self, states: Floats) -> Floats:
        return np.asarray(states / self.scales)

    def pull_back(self, trajectory: Trajectory, gradient: Floats) -> Floats:
        return self._transform(gradient)


class MahalanobisMetric(FittedMetric):
    """√((x − y)ᵀ Σ⁻¹ (x − y)), which also discounts dimensions that move together.

    `fit` shrinks the correlations towards zero (Ledoit and Wolf, 2004), so it works with constant
    dimensions and with fewer states than dimensions. A singular Σ that is given is shrunk by 1%.
    """

    key, title = "mahalanobis", "Mahalanobis"
    unit = StandardizedMetric.unit
    estimated = "covariance"

    covariance: Any = param.Array(None, doc="The covariance Σ of the reference states.")

    def describe(self) -> dict[str, Any]:
        shrinkage = None if self.covariance is None else self._whitening[1]
        return super().describe() | {"singular_shrinkage": shrinkage}

    def _check(self, array: Floats) -> None:
        if array.ndim != 2 or array.shape[0] != array.shape[1] or not np.isfinite(array).all():
            raise InputError(f"covariance must be a finite square matrix, not {array.shape}.")
        spread = np.sqrt(np.abs(np.diag(array)))
        if (np.abs(array - array.T) > 1e-6 * np.outer(spread, spread)).any():
            raise InputError("covariance must be symmetric.")

    @serial_blas
    def _estimate(self, moments: "_Moments") -> tuple[Floats, dict[str, Any]]:
        dim, count = len(moments.scales), moments.count
        if dim > MOST_COVARIANCE_DIMENSIONS:
            raise InputError(
                f"A covariance of {dim:,} dimensions is beyond the limit of "
                f"{MOST_COVARIANCE_DIMENSIONS:,}. Use the standardized metric."
            )
        correlation, fourth_moment = np.zeros((dim, dim)), 0.0
        for batch in moments.centred():
            batch /= moments.scales
            correlation += batch.T @ batch / count
            fourth_moment += float(np.sum(np.vecdot(batch, batch) ** 2)) / count
        size = float(np.sum(correlation**2))
        noise, signal = (fourth_moment - size) / count, size - np.sum(np.diag(correlation) ** 2)
        shrinkage = float(np.clip(noise / signal, 0, 1)) if signal > 0 else 0.0
        covariance = _shrunk(correlation, shrinkage) * np.outer(moments.scales, moments.scales)
        return covariance, {"shrinkage": shrinkage}

    def _transform(self, states: Floats) -> Floats:
        return np.asarray(product(states, self._whitening[0]))

    def pull_back(self, trajectory: Trajectory, gradient: Floats) -> Floats:
        return np.asarray(product(gradient, self._whitening[0].T))

    @cached_property
    @serial_blas
    def _whitening(self) -> tuple[Floats, float]:
        """W with W Wᵀ = Σ⁻¹, and the shrinkage that it took to invert Σ."""
        covariance = np.asarray(self.covariance)
        variances = np.diag(covariance)
        scales = np.sqrt(np.where(variances > 0, variances, 1.0))
        correlation = covariance / np.outer(scales, scales)
        for shrinkage in (0.0, _SINGULAR_SHRINKAGE):
            try:
                factor = np.linalg.cholesky(_shrunk(correlation, shrinkage))
            except np.linalg.LinAlgError:
                continue
            if np.diag(factor).min() > 1e-5 and variances.min() >= 0:
                return np.linalg.inv(factor).T / scales[:, np.newaxis], shrinkage
        raise InputError("covariance has a negative eigenvalue, so it is not a covariance.")


class _Moments:
    """The pooled mean and spread of a collection, in bounded memory. Constants get scale 1."""

    def __init__(self, members: Sequence[Trajectory]) -> None:
        self._states = [member.valid_states for member in members]
        self.count = sum(map(len, self._states))
        self._mean = self._states[0][0]
        self._mean = self._mean + sum(batch.sum(axis=0) for batch in self.centred()) / self.count
        spread = np.sqrt(sum((batch**2).sum(axis=0) for batch in self.centred()) / self.count)
        self.scales: Floats = np.where(spread > 1e-15 * np.abs(self._mean), spread, 1.0)

    def centred(self) -> Iterator[Floats]:
        batch, rows = [], 0
        for number, states in enumerate(self._states, 1):
            batch.append(states)
            rows += len(states)
            if rows >= _BATCH_ROWS or number == len(self._states):
                yield np.concatenate(batch) - self._mean
                batch, rows = [], 0


def reference_members(reference: CollectionLike) -> tuple[Trajectory, ...]:
    """The trajectories to fit on: at least one, and all of one space."""
    members = as_trajectories(reference)
    if not members:
        raise InputError("There is nothing to fit on. Give at least one trajectory.")
    check_comparable(members)
    return members


def _shrunk(correlation: Floats, shrinkage: float) -> Floats:
    shrunk = correlation * (1 - shrinkage)
    np.fill_diagonal(shrunk, 1.0)
    return shrunk
