"""The coordinate contract: equal shapes do not make two latent spaces the same."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LatentSpace:
    """What is known about where states come from. Fields left as None are not checked."""

    model: str | None = None
    normalization: str | None = None
    alignment: str | None = None
    schema: str | None = None
    dimension_mask: tuple[bool, ...] | None = None
