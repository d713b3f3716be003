"""What an audit found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from warplens.analysis.audit.baselines import Baseline
from warplens.analysis.audit.intervals import Estimate
from warplens.analysis.audit.retrieval import Retrieval
from warplens.analysis.audit.sensitivity import Sensitivity
from warplens.analysis.audit.twins import TwinStudy
from warplens.analysis.audit.work import Record
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.names import listed


@dataclass(frozen=True, eq=False)
class MeasureAudit(Record):
    """One measure. A figure is None where the data or the measure give none.

    Attributes:
        measure: Fitted and tuned, ready for use.
        refusal: Why it could not compare these trajectories, and so has no figures.
        tuned: For each tuned parameter, the value that each half of the queries was scored with.
        typical_distance: The median between different trajectories: the unit of `sensitivity`.
        seconds_per_pair: Of one core, within `pairwise`.
        stability: Under "noise" and "resampling", the share of its neighbours that a query keeps.
        false_matches: How often a true match is no nearer than its own states in another order.
        warp_error, event_error: In steps, against a planted warp and against shared events.
        score_correlation: Spearman's, of distance with difference in score.
    """

    name: str
    measure: Measure
    is_baseline: bool = field(init=False)
    refusal: str | None = None
    tuned: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    typical_distance: float | None = None
    seconds_per_pair: float | None = None
    sensitivity: Mapping[str, Sensitivity] = field(default_factory=dict)
    retrieval: Retrieval | None = None
    stability: Mapping[str, Estimate] = field(default_factory=dict)
    false_matches: Estimate | None = None
    warp_error: Estimate | None = None
    event_error: Estimate | None = None
    score_correlation: Estimate | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_baseline", isinstance(self.measure, Baseline))

    @property
    def merit(self) -> tuple[float, ...]:
        """The best evidence that there is, for ranking: labels, else scores, else stability."""
        if found := self.retrieval:
            return 3, found.accuracy.value, round(found.mean_average_precision.value, 12)
        if self.score_correlation:
            return 2, self.score_correlation.value
        return (1, min(each.value for each in self.stability.values())) if self.stability else (0,)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Record):
    """Every measure's findings, by name as in `audit["Endpoints"]`, and what they come to.

    Attributes:
        best, best_baseline: The names of the best measure and of the best baseline.
        baseline_wins: Whether that baseline does better on the labels or the scores.
        lead: The best measure's accuracy less the best baseline's, on the same queries.
        chance: The accuracy of guessing.
        trajectories, population: How many were audited, of how many.
        labels, groups, scores: The fields that gave them.
        notes: How the figures came about, a sentence for each fact.
    """

    sentence: str
    measures: tuple[MeasureAudit, ...]
    best: str
    best_baseline: str
    baseline_wins: bool
    lead: Estimate | None
    chance: float | None
    trajectories: int
    population: int
    labels: str | None
    groups: str | None
    scores: str | None
    twins: TwinStudy | None
    notes: tuple[str, ...]
    seed: int

    def __getitem__(self, name: str) -> MeasureAudit:
        for found in self.measures:
            if found.name == name:
                return found
        names = listed((each.name for each in self.measures), 30)
        raise InputError(f"No audited measure is called {name!r}. Choose from {names}.")

    def __repr__(self) -> str:
        return f"<Audit: {self.sentence}>"
