"""A distribution over trajectories, as weighted particles."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Floats, Ints
from warplens.data.collection import CollectionLike, as_trajectories
from warplens.data.tensors import as_array
from warplens.data.trajectory import Trajectory, TrajectoryLike, described
from warplens.errors import InputError


class Ensemble:
    """Particles of any lengths. They may repeat, and one without an id gets its position.

    Args:
        particles: Trajectories or plain arrays; an array's first axis counts particles.
        weights: A number from 0 upwards for each; they are scaled to add up to 1.
        identities: A distinct name for each, such as its seed. Giving them declares that a
            particle corresponds to the one of the same identity in another ensemble.
    """

    weights: Floats
    is_weighted: bool
    identities: tuple[Hashable, ...] | None

    def __init__(
        self,
        particles: CollectionLike,
        weights: ArrayLike | None = None,
        *,
        identities: Iterable[Hashable] | None = None,
    ) -> None:
        if isinstance(particles, Ensemble):
            weights = particles.weights if weights is None and particles.is_weighted else weights
            identities = particles.identities if identities is None else identities
        self.particles = tuple(
            described(particle, id=str(k)) if particle.id is None else particle
            for k, particle in enumerate(as_trajectories(particles))
        )
        if not self.particles:
            raise InputError("An ensemble needs at least one particle.")
        self.is_weighted = weights is not None
        self.weights = self._shares(np.ones(len(self)) if weights is None else weights)
        self.identities = None if identities is None else self._distinct(identities)

    @property
    def ids(self) -> list[str]:
        return [str(particle.id) for particle in self]

    def taking(self, places: Ints) -> "Ensemble":
        """Some of the particles, with their weights and identities."""
        if len(places) == len(self):
            return self
        return Ensemble(
            [self.particles[k] for k in places],
            self.weights[places] if self.is_weighted else None,
            identities=self.identities and [self.identities[k] for k in places],
        )

    def __len__(self) -> int:
        return len(self.particles)

    def __iter__(self) -> Iterator[Trajectory]:
        return iter(self.particles)

    def __getitem__(self, place: int | np.integer[Any]) -> Trajectory:
        return self.particles[place]

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self)} {'weighted ' * self.is_weighted}particles>"

    def _shares(self, given: ArrayLike) -> Floats:
        try:
            weights = np.array(as_array(given), np.float64)
        except (TypeError, ValueError):
            raise InputError("Weights must be numbers, one for each particle.") from None
        if weights.shape != (len(self),):
            raise InputError(
                f"The weights have shape {weights.shape}; give one for each of {len(self):,} "
                "particles."
            )
        if not (is_usable := np.isfinite(weights) & (weights >= 0)).all():
            k = is_usable.argmin()
            raise InputError(
                f"{self[k].name} has the weight {weights[k]}. Give finite weights from 0 upwards; "
                "of logarithms, take the exponential first."
            )
        if not weights.any():
            raise InputError("All weights are 0. Give at least one particle some weight.")
        weights /= weights.max()
        weights /= weights.sum()
        weights.flags.writeable = False
        return weights

    def _distinct(self, given: Any) -> tuple[Hashable, ...]:
        try:
            identities = tuple(given.tolist() if hasattr(given, "tolist") else given)
            distinct = len(set(identities))
        except TypeError:
            identities, distinct = (), 0
        if not distinct == len(identities) == len(self):
            raise InputError(
                f"Give {len(self):,} identities that all differ, one for each particle, such as "
                f"identities=range({len(self)})."
            )
        return identities


EnsembleLike: TypeAlias = Ensemble | CollectionLike | TrajectoryLike


def as_ensemble(value: Any) -> Ensemble:
    """Here an array of one or two axes, or such a nest of lists, is one trajectory."""
    if isinstance(value, Ensemble):
        return value
    first, axes = value, 0
    while isinstance(first, list | tuple) and first:
        first, axes = first[0], axes + 1
    is_one = 0 < axes <= 2 and np.isscalar(first) if axes else getattr(value, "ndim", 3) <= 2
    return Ensemble([value] if is_one else value)
