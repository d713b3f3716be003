"""Digests that change whenever anything changes that a distance could depend on."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from warplens.data import Trajectory
from warplens.declared import Declared
from warplens.measures import Measure
from warplens.measures.embedding import EmbeddingMeasure

_ALWAYS_READ = ("states", "times", "mask", "space", "columns")


class Opaque(Exception):
    """A function or other object, which can change without any sign of it."""


def of_measure(measure: Measure, version: str | None = None) -> bytes:
    """A `version` stands for whatever is opaque in the measure; without one, that raises."""
    content = measure.describe() if isinstance(measure, EmbeddingMeasure) else measure
    return _digest((measure.version, version, content), version)


def of_trajectory(trajectory: Trajectory, measure: Measure, version: str | None = None) -> bytes:
    content = [getattr(trajectory, name) for name in _ALWAYS_READ]
    if measure.local_metric.fields != ("states",):
        content += [trajectory.std, trajectory.actions, trajectory.rewards, trajectory.metadata]
    return _digest(content, version)


def _digest(content: object, version: str | None) -> bytes:
    digest = hashlib.sha256()

    def add(value: Any) -> None:
        digest.update(type(value).__qualname__.encode())
        if isinstance(value, np.ndarray) and value.dtype != object:
            digest.update(f"{value.dtype.str}{value.shape}".encode())
            digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        elif value is None or isinstance(value, str | bytes | int | float | np.generic):
            digest.update(f"{value!r};".encode(errors="backslashreplace"))
        elif isinstance(value, Declared):
            add(value.values())
        elif is_dataclass(value) and not callable(value):
            add([getattr(value, field.name) for field in fields(value)])
        elif isinstance(value, Mapping):
            add(list(value.items()))
        elif isinstance(value, list | tuple | np.ndarray):
            digest.update(f"{len(value)};".encode())
            for item in value:
                add(item)
        elif version is None:
            raise Opaque

    add(content)
    return digest.digest()
