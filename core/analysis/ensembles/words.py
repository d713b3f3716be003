"""A study of an ensemble in plain words. The sides are A and B, and branches count from 1."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from warplens.analysis.ensembles.branches import Branches
from warplens.analysis.summary import quantity
from warplens.names import counted

if TYPE_CHECKING:
    from warplens.analysis.ensembles.study import EnsembleStudy

_NOTABLY = 2  # A ratio of distances.
_FEW = 12  # Particles, among which only very wide gaps count as evidence.


def sentence(study: "EnsembleStudy") -> str:
    found, count = study.branches, len(study.y)
    if count == 1:
        return f"B is one trajectory, {_far(study, study.comparison.mean)} from A."
    opening = f"B’s {count:,} particles"
    if study.population:
        opening = f"A sample of {count:,} of B’s {study.population[1]:,} particles"
    ways = "one branch" if len(found) == 1 else f"{len(found)} branches"
    opening += f" take{'s' * bool(study.population)} {ways}"
    if len(study.x) > 1:
        return f"{opening}, and A’s take {len(study.branches_x)}. {_correspondence(study)}"
    if len(found) == 1:
        worst = study.comparison.worst
        return (
            f"{opening}, {_far(study, study.comparison.mean)} from A on average; the farthest is "
            f"{worst.id}, at {_far(study, worst.distance)}."
        )
    bad, means = study.worst_branch, study.branch_distances
    best = min((k for k in range(len(found)) if k != bad), key=means.__getitem__)
    own = found[bad]
    return (
        f"{opening}. Branch {bad + 1} ({counted(len(own.members), 'particle')}, "
        f"{percent(own.probability)}) {_leaving(found, bad, best)}lies {_far(study, means[bad])} "
        f"from A, against {_far(study, means[best])} for branch {best + 1}."
    )


def remarks(study: "EnsembleStudy") -> Iterator[str]:
    """What else bears on the answer."""
    found, mean = study.branches, study.mean
    if mean and (nearest := mean.distances.min()) > _NOTABLY * max(mean.usual, 0):
        yield (
            f"The mean trajectory is like no particle: {_far(study, nearest)} from the nearest, "
            f"where a particle is usually {_far(study, mean.usual)} from its own."
        )
    if len(found) == 1 and 1 < len(study.y) < _FEW:
        yield f"Among {len(study.y)} particles, only a very wide gap would count as a branch."
    if len(found.clustered) < len(study.y):
        yield (
            f"Branches were found among {len(found.clustered):,} of the particles, and the others "
            "joined the nearest."
        )
    if found.horizon.is_resampled:
        yield "The particles’ clocks differ, so a step is the median interval between samples."


def moment(found: Branches, step: float) -> str:
    time = found.horizon.time_at(int(step))
    return f"step {int(step):,}" + ("" if time is None else f" ({quantity(time, 's')})")


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is not."""
    digits = 2 if share <= 0.99 else 6
    return f"{float(f'{100 * share:.{digits}g}'):g}%"


def _leaving(found: Branches, one: int, other: int) -> str:
    step = found.split_steps[one, other]
    if np.isnan(step):
        return ""
    if step == 0:
        return "is apart from the start and "
    return f"leaves at {moment(found, step)} and "


def _correspondence(study: "EnsembleStudy") -> str:
    """A branch that the other side misses, or else the greatest shift of probability."""
    of_x, of_y = study.counterparts
    if of_y.is_missing.all():
        return (
            f"A takes none of B’s: its nearest particle is {_far(study, of_y.nearest.min())} away."
        )
    sides = [("B", "A", study.branches, of_y), ("A", "B", study.branches_x, of_x)]
    for name, other, found, there in sides:
        if there.is_missing.any():
            k = int(np.where(there.is_missing, there.nearest, -np.inf).argmax())
            own = found[k]
            leaving = "" if own.parent is None else _leaving(found, k, own.parent)
            return (
                f"{name}’s branch {k + 1} ({percent(own.probability)}) {leaving}is missing from "
                f"{other}, whose nearest particle is {_far(study, there.nearest[k])} away."
            )
    name, other, found, there = max(sides, key=lambda side: len(side[2]))
    if len(found) == 1:
        return f"Their central particles are {_far(study, study.branch_gaps[0, 0])} apart."
    shifts = np.abs(there.shares - [own.probability for own in found]).round(9)
    k = len(found) - 1 - int(shifts[::-1].argmax())
    return (
        f"{name}’s branch {k + 1} has {percent(found[k].probability)} of the probability, and "
        f"{percent(there.shares[k])} of {other} goes that way."
    )


def _far(study: "EnsembleStudy", distance: float) -> str:
    return quantity(distance, study.comparison.diagnostics["units"]["value"])
