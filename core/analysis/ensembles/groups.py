"""Naming some of a collection's trajectories, and making an ensemble of them.

A group is an id, a pattern in which `*` stands for any text, or "label:" and a label.
"""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any

import numpy as np

from warplens.arrays import Floats
from warplens.data import Collection, Ensemble, Trajectory
from warplens.errors import InputError
from warplens.names import letters, listed, names_weights

EVERYTHING, EQUAL, IN_ORDER = "*", "equal", "order"

_LABEL = "label:"


def members(runs: Collection, group: str) -> list[Trajectory]:
    if found := [runs[group]] if group in runs else [run for run in runs if holds(group, run)]:
        return found
    raise InputError(
        f"No trajectory is in {group[:80]!r}. Give an id, label:NAME, or a pattern with *, "
        f"such as {listed(offered(runs), 4)}."
    )


def holds(group: str, run: Trajectory) -> bool:
    if group.startswith(_LABEL) and run.label is not None and group == f"{_LABEL}{run.label}":
        return True
    pattern = group.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(str(run.id), pattern) or str(run.id).startswith(f"{group}/")


def offered(runs: Collection) -> list[str]:
    """The groups that a collection falls into by itself."""
    sizes = Counter(map(_family, runs))
    sizes.update(f"{_LABEL}{run.label}" for run in runs if run.label is not None)
    return list(dict.fromkeys([EVERYTHING, *(group for group, n in sizes.items() if n > 1)]))


def kin(runs: Collection, run: Trajectory) -> str:
    """The narrowest of those that has this trajectory and others."""
    groups = _family(run), f"{_LABEL}{run.label}"
    known = offered(runs)
    return next((group for group in groups if group in known and group != EVERYTHING), EVERYTHING)


def episodes(runs: Collection, particles: Collection) -> dict[str, str]:
    """The ids in `runs` that have rollouts among the `particles`, each with their group.

    So "posterior/2" has "prior/2/*", and "2" or "posterior/2" has "2/*" in another file.
    """
    families = [group for group, n in Counter(map(_family, particles)).items() if n > 1]
    by_episode: dict[str, str] = {}
    for group in families:
        stem = group.removesuffix("/*")
        if "/" in stem or stem.isdecimal():
            by_episode.setdefault(stem.rpartition("/")[2], group)
    own = {group.removesuffix("/*") for group in by_episode.values()}
    parts = {id: id.rpartition("/") for id in runs.ids}
    return {
        id: by_episode[last] for id, (stem, _, last) in parts.items()
        if last in by_episode and stem not in own and "/" not in stem
    }  # fmt: skip


def usual_group(runs: Collection, a: Trajectory, others: Collection, b: Trajectory) -> str:
    """The particles to hold against A: its own rollouts if it has any, and otherwise B's kin."""
    rollouts = episodes(runs, others).get(str(a.id))
    return rollouts or kin(others, b)


def numeric_fields(particles: Sequence[Trajectory]) -> list[str]:
    """The names in the metadata whose numbers differ between particles."""
    columns = {name: _column(particles, name) for name in particles[0].metadata}
    return [
        name
        for name, values in columns.items()
        if all(isinstance(value, Real) for value in values) and len(set(values)) > 1
    ]


def usual_weights(particles: Sequence[Trajectory]) -> str:
    return next(filter(names_weights, numeric_fields(particles)), EQUAL)


def ensembles_of(
    runs: Collection,
    a: str,
    others: Collection,
    b: str,
    weights: str | None = None,
    match_by: str | None = None,
) -> tuple[Ensemble, Ensemble]:
    """A's group and B's. If A is one trajectory, it is no particle of B.

    Args:
        weights: "equal", a name in the metadata, or numbers for B with commas between them. By
            default, a field named as weights are.
        match_by: "order", or a name in the metadata that gives each particle its identity.
    """
    xs, ys = members(runs, a), members(others, b)
    ys = [run for run in ys if [run] != xs] or ys
    for_a = weights if weights == EQUAL or weights in xs[0].metadata else None
    return _ensemble(xs, for_a if len(xs) > 1 else EQUAL, match_by), _ensemble(
        ys, weights, match_by
    )


def _ensemble(runs: list[Trajectory], weights: str | None, match_by: str | None) -> Ensemble:
    identities: Sequence[Any] | None = None
    if match_by == IN_ORDER:
        identities = range(len(runs))
    elif match_by and None in (identities := _column(runs, match_by)):
        known = listed([IN_ORDER, *runs[0].metadata])
        raise InputError(f"Not all particles have {match_by[:80]!r}. Match them by: {known}.")
    return Ensemble(runs, _weights(runs, weights or usual_weights(runs)), identities=identities)


def _weights(runs: list[Trajectory], text: str) -> Floats | None:
    if text == EQUAL:
        return None
    is_field = text in runs[0].metadata
    try:
        numbers = np.array(_column(runs, text) if is_field else text.split(","), np.float64)
    except (TypeError, ValueError):
        known = listed([EQUAL, *numeric_fields(runs)])
        raise InputError(
            f"{text[:80]!r} gives no weights. Give numbers with commas, or one of: {known}."
        ) from None
    is_logarithm = is_field and "log" in letters(text) and np.isfinite(numbers.max())
    return np.exp(numbers - numbers.max()) if is_logarithm else numbers


def _column(runs: Sequence[Trajectory], name: str) -> list[Any]:
    return [run.metadata.get(name) for run in runs]


def _family(run: Trajectory) -> str:
    stem, slash, _ = str(run.id).rpartition("/")
    return f"{stem}{slash}*"
