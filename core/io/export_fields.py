"""What exports share: one kind of state, and the fields that the trajectories have in common."""

from typing import Any

import numpy as np

from warplens.arrays import Bools
from warplens.data import Collection
from warplens.data.compatibility import check_comparable
from warplens.errors import InputError
from warplens.io.spaces import as_text
from warplens.names import distinct


def check_exportable(runs: Collection) -> None:
    try:
        check_comparable(list(runs))
    except InputError as error:
        raise InputError(f"{error} Or save them as .warplens, which holds any mix.") from None


def valid_steps(runs: Collection) -> Bools:
    """The masks, end to end."""
    return np.concatenate([np.ones(len(r), np.bool_) if r.mask is None else r.mask for r in runs])


def descriptions(runs: Collection) -> dict[str, list[Any]]:
    """Labels and sources, if any trajectory has one."""
    found = {field: [getattr(run, field) for run in runs] for field in ("label", "source")}
    return {field: own for field, own in found.items() if any(v is not None for v in own)}


def shared_space(runs: Collection) -> dict[str, str]:
    """The fields that every trajectory declares."""
    declared = [as_text(space) for space in {run.space for run in runs}]
    return {name: text for name, text in declared[0].items() if all(name in d for d in declared)}


def shared_columns(runs: Collection) -> list[str] | None:
    names = {run.columns and tuple(run.columns) for run in runs}
    return list(only) if len(names) == 1 and (only := names.pop()) else None


def plain_metadata(runs: Collection) -> dict[str, list[Any]]:
    """The entries that are one number or text in every trajectory."""
    entries = {name: [run.metadata.get(name) for run in runs] for name in runs[0].metadata}
    plain = {str(name): own for name, own in entries.items() if all(map(np.isscalar, own))}
    # Exports put "meta_" before each name, so those that came from one have it already.
    names = distinct(name.removeprefix("meta_") for name in plain)
    return dict(zip(names, plain.values(), strict=True))
