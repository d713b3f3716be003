"""What is known of each whole trajectory, by name: its label, speaker, episode or return."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.names import listed

Fields: TypeAlias = Mapping[str, Sequence[Any]]
# The name of a field, or a value for each trajectory.
FieldLike: TypeAlias = str | Sequence[Any] | ArrayLike | None
AUTO, NONE = "auto", "none"

_MOST_ID_PARTS = 6


def trajectory_fields(runs: Sequence[Trajectory]) -> Fields:
    """The fields that differ between these trajectories, with None where one has no value.

    "id:2" is the second part of the id, cut at each "/" or "_". "return" is the sum of rewards.
    """
    fields: dict[str, Sequence[Any]] = {
        "label": [run.label for run in runs],
        "source": [run.source for run in runs],
        "return": [_return_of(run) for run in runs],
    }
    for name in dict.fromkeys(name for run in runs for name in run.metadata):
        own = [run.metadata.get(name) for run in runs]
        if all(value is None or np.isscalar(value) for value in own):
            plain = str(name).removeprefix("meta_")  # As exported files have it.
            is_taken = any(value is not None for value in fields.get(plain, ()))
            fields[f"metadata:{name}" if is_taken else plain] = own
    for name in dict.fromkeys(name for run in runs for name in run.events or ()):
        fields[f"event:{name}"] = [(run.events or {}).get(name) for run in runs]
    parts = list(
        zip_longest(*(re.split("[/_]", run.id or "", maxsplit=_MOST_ID_PARTS) for run in runs))
    )
    if len(parts) > 1:
        fields |= {f"id:{place}": own for place, own in enumerate(parts, 1)}
    fields.setdefault("duration", [float(np.ptp(run.clock)) for run in runs])
    return {name: own for name, own in fields.items() if codes(own).max() > 0}


def look_up(given: FieldLike, fields: Fields, count: int, role: str) -> tuple[str, Sequence[Any]]:
    """A field's name and its values."""
    if isinstance(given, str):
        if given not in fields:
            known = f"Choose from {listed(fields, 20)}, or" if fields else "Give"
            raise InputError(
                f"No field {given!r} tells these trajectories apart, so it cannot give the "
                f"{role}s. {known} {NONE!r}."
            )
        return given, fields[given]
    values = np.asarray(given, dtype=object)
    if values.shape != (count,):
        raise InputError(
            f"The {role}s have shape {values.shape}. Give one for each of the {count:,} "
            "trajectories, or the name of a field."
        )
    return role, values.tolist()


def codes(values: Sequence[Any]) -> Ints:
    """Equal numbers from 0 for equal values, and −1 for None, NaN and empty text."""
    known: dict[str, int] = {}
    texts = ("" if value is None else str(value) for value in values)
    return np.array(
        [
            -1 if text in ("", "nan", "<NA>") else known.setdefault(text, len(known))
            for text in texts
        ]
    )


def are_numbers(values: Sequence[Any]) -> bool:
    return all(value is None or isinstance(value, Real | np.bool_) for value in values)


def numbers(values: Sequence[Any], name: str) -> Floats:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(
            f"Scores must be numbers, and {name!r} holds others. Choose another."
        ) from None


def _return_of(run: Trajectory) -> float | None:
    if run.rewards is None or run.rewards.dtype.kind not in "biuf":
        return None
    return float(np.nansum(run.rewards[run.steps[run.steps < len(run.rewards)]], dtype=np.float64))
