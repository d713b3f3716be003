"""The coordinate contract: equal shapes do not make two latent spaces the same."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np

from warplens.errors import InputError

Geometry = Literal[
    "euclidean", "unscaled", "correlated", "spherical", "geographic", "gaussian", "manifold"
]


@dataclass(frozen=True)
class LatentSpace:
    """What is known about where states come from. Fields left as None are not checked.

    Attributes:
        dimension_mask: True for each dimension that carries meaning.
        geometry: What distance means here; `LatentMetric.from_space` picks a metric by it.
    """

    model: str | None = None
    normalization: str | None = None
    alignment: str | None = None
    schema: str | None = None
    dimension_mask: Sequence[bool] | None = None
    geometry: Geometry | None = None

    def __post_init__(self) -> None:
        if self.dimension_mask is not None:
            object.__setattr__(self, "dimension_mask", as_dimension_mask(self.dimension_mask))
        if self.geometry not in (None, *get_args(Geometry)):
            known = ", ".join(get_args(Geometry))
            raise InputError(f"There is no geometry {self.geometry!r}. Choose from: {known}.")

    def off_the_sphere(self) -> Self:
        """For states that were rescaled or lost a dimension, and so are no longer angles."""
        is_round = self.geometry in ("geographic", "spherical")
        return replace(self, geometry=None) if is_round else self


def as_dimension_mask(given: object) -> tuple[bool, ...]:
    flags = np.asarray(given, dtype=object)
    if flags.ndim != 1 or not set(flags) <= {True, False} or not flags.any():
        raise InputError(
            "dimension_mask must hold True (compared) or False for each dimension, "
            "and at least one True."
        )
    return tuple(map(bool, flags))
