"""The coordinate contract: equal shapes do not make two latent spaces the same."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class LatentSpace:
    """What is known about where states come from. Fields left as None are not checked."""

    model: str | None = None
    normalization: str | None = None
    alignment: str | None = None
    schema: str | None = None
    dimension_mask: tuple[bool, ...] | None = None


SPACE_FIELDS = tuple(field.name for field in fields(LatentSpace))
