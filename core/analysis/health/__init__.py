"""Is this data fit to compare? Each finding comes with a remedy that has a short name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from warplens.analysis.health.check import Check
from warplens.analysis.health.dimensions import Clocks, ConstantDimensions, DominatingDimensions
from warplens.analysis.health.sampling import Gaps, UnevenSampling
from warplens.analysis.health.steps import Jumps, Repeats, SignFlips, Spikes, ZeroPadding
from warplens.analysis.health.survey import Survey
from warplens.data import Collection, CollectionLike, as_collection
from warplens.errors import InputError

__all__ = ["CHECKS", "Finding", "check_health", "fix", "fix_together"]

# By the name of the remedy, in an order in which all of them can be applied.
CHECKS: dict[str, type[Check]] = {
    check.remedy: check
    for check in (
        *(ZeroPadding, Clocks, ConstantDimensions, SignFlips, Spikes, Gaps, Jumps, Repeats),
        *(UnevenSampling, DominatingDimensions),
    )
}


@dataclass(frozen=True)
class Finding:
    """Something that will distort distances, unless it is meant to be there.

    Args:
        sentence: What was found, and why it matters.
        remedy: The name to give to `fix`.
        action: What that remedy does.
        ids: The trajectories that are affected.
    """

    sentence: str
    remedy: str
    action: str
    ids: tuple[str, ...]


def check_health(runs: CollectionLike) -> list[Finding]:
    """What is amiss in trajectories of one space; nothing for clean data."""
    runs = as_collection(runs)
    findings = []
    for dim in dict.fromkeys(run.dim for run in runs):
        survey = Survey([run for run in runs if run.dim == dim])
        checks = (kind(survey) for kind in CHECKS.values())
        findings += [
            Finding(check.sentence(), check.remedy, check.action, tuple(check.ids))
            for check in checks
            if check.is_found
        ]
    return findings


def fix(runs: CollectionLike, *remedies: str) -> Collection:
    """A new collection with these remedies applied in turn; its `reading` tells of each."""
    return fix_together([as_collection(runs)], *remedies)[0]


def fix_together(collections: Sequence[Collection], *remedies: str) -> list[Collection]:
    """The same for collections that will be compared, which must lose and rescale alike."""
    fixed = list(collections)
    for remedy in remedies:
        if remedy not in CHECKS:
            raise InputError(f"There is no remedy {remedy!r}. Choose from: {', '.join(CHECKS)}.")
        members = [run for runs in fixed for run in runs]
        if len({run.dim for run in members}) != 1:
            raise InputError(f"{remedy} needs trajectories of one dimension. Fix each kind alone.")
        check = CHECKS[remedy](Survey(members))
        if not check.applies:
            fixed = [runs.noting(f"Nothing to do for {remedy}.") for runs in fixed]
            continue
        pieces = map(check.remedied, range(len(members)))
        fixed = [
            runs.noting(
                f"Applied {remedy}: {check.outcome()}",
                trajectories=[piece for own in islice(pieces, len(runs)) for piece in own],
            )
            for runs in fixed
        ]
    return fixed
