"""Latent spaces as files and users declare them. The fields are those of `LatentSpace`."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from warplens.data import Collection, LatentSpace
from warplens.data.trajectory import described
from warplens.errors import InputError
from warplens.io.options import Names, as_names
from warplens.names import listed

FIELDS = {field.name: field for field in fields(LatentSpace)}
# Each layer and checkpoint of a model has a space of its own.
MODEL_PARTS = {"model": "{}", "checkpoint": "checkpoint {}", "layer": "layer {}"}
DECLARING_KEYS = FIELDS.keys() | MODEL_PARTS.keys()


def space_from(metadata: Mapping[Any, Any]) -> LatentSpace | None:
    """The space that a file's metadata declares, if it does."""
    known = {key: value for key, value in metadata.items() if key in DECLARING_KEYS}
    declared = {name: _parsed(name, known[name]) for name in FIELDS.keys() & known.keys()}
    if parts := [text.format(known[key]) for key, text in MODEL_PARTS.items() if key in known]:
        declared["model"] = ", ".join(parts)
    return LatentSpace(**declared) if declared else None


def declared_fields(space: LatentSpace | None) -> dict[str, Any]:
    found = {} if space is None else vars(space)
    return {name: value for name, value in found.items() if value != FIELDS[name].default}


def as_text(space: LatentSpace | None) -> dict[str, str]:
    """The declared fields as `space_from` and `load(space=...)` read them back."""
    return {
        name: "".join(map(str, map(int, value))) if _is_mask(name) else str(value)
        for name, value in declared_fields(space).items()
    }


def declare(runs: Collection, space: LatentSpace | Names, by: str = "the user") -> Collection:
    """A declaration replaces an earlier one, field by field."""
    if isinstance(space, LatentSpace):
        changes = declared_fields(space)
    else:
        changes = dict(map(_assignment, as_names(space)))
    spaces = {own: replace(own or LatentSpace(), **changes) for own in {run.space for run in runs}}
    return runs.noting(
        f"Space as declared by {by}: {listed(changes)}.",
        trajectories=[described(run, space=spaces[run.space]) for run in runs],
    )


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if name not in FIELDS or not equals:
        raise InputError(f"space={text!r} is not FIELD=VALUE with one of {listed(FIELDS)}.")
    return name, _parsed(name, value) if value else FIELDS[name].default


def _is_mask(name: str) -> bool:
    return "[bool" in str(FIELDS[name].type)


def _parsed(name: str, value: object) -> Any:
    if not _is_mask(name):
        return str(value)
    flags = re.findall(r"[^\s,]", value) if isinstance(value, str) else np.ravel([value]).tolist()
    if not set(flags) <= {0, 1, "0", "1"}:
        raise InputError(f"{name} must hold a 1 or a 0 for each dimension, such as 1101.")
    return tuple(flag in (1, "1") for flag in flags)
