"""From answers about the task to a ranked list of measures."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from warplens.analysis.audit.baselines import in_full
from warplens.analysis.audit.lineup import identity, name_of, named
from warplens.analysis.audit.questions import complete, needs
from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.analysis.audit.sample import Sample, checked_length, draw_sample
from warplens.analysis.audit.tuning import Tuned, usual_radii
from warplens.analysis.audit.work import Record, seconds_per_pair
from warplens.checks import as_count
from warplens.data import CollectionLike, as_trajectories
from warplens.errors import InputError
from warplens.measures import Measure, TimestampWindow
from warplens.measures.windows import round_up
from warplens.metrics import ActionConditionedMetric
from warplens.progress import stage

# Where the answers and the evidence leave a tie, the more usual one leads.
_FAMILIES = (
    *("recommended", "discrete_frechet", "edr", "lcss", "frechet", "edwp", "twed", "erp"),
    *("hausdorff", "pointwise", "soft_dtw_divergence", "transport"),
)
_FITTED_ON = 200
_LAG_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Suggestion(Record):
    """A fitted measure, with what it offers and lacks of all that was asked.

    Attributes:
        evidence: What the audit found for this very configuration; empty if it was not audited.
        seconds_per_pair: Measured on these trajectories, on one core.
    """

    name: str
    measure: Measure
    reasons: tuple[str, ...]
    drawbacks: tuple[str, ...]
    evidence: str
    seconds_per_pair: float


@dataclass(frozen=True, eq=False)
class Advice(Record):
    """The suggestions, best first."""

    sentence: str
    suggestions: tuple[Suggestion, ...]
    answers: Mapping[str, Any]


def choose_measure(
    runs: CollectionLike, audit: Audit | None = None, *, count: int = 5, **answers: Any
) -> Advice:
    """Rank measures by how many of the answers they meet, and then by an audit of these runs.

    Args:
        answers: To `kind`, `ignore`, `dimensions`, `alignment`, `aggregation` and `constraint`.
    """
    as_count("count", count, 1)
    if not isinstance(audit, Audit | None):
        raise InputError(f"audit must be what `audit` returned, not {type(audit).__name__}.")
    answers = complete(answers)
    sample = draw_sample(as_trajectories(runs), None, None, None, _FITTED_ON, 0)
    if audit is None:
        checked_length(sample.runs)
    if answers["kind"] == "state_action" and any(run.actions is None for run in sample.runs):
        raise InputError("These trajectories have no actions. Treat them as sequences of states.")
    judged = [
        (measure, evidence, list(needs(measure, answers, evidence)))
        for measure, evidence in _candidates(sample, audit, answers)
    ]
    judged.sort(key=lambda each: each[1].merit if each[1] else (), reverse=True)
    judged.sort(key=lambda each: sum(not is_met for is_met, _ in each[2]))

    found: list[Suggestion] = []
    refusal = ""
    with stage("Timing measures", count) as advance:
        for measure, evidence, verdicts in judged:
            if len(found) == count:
                break
            try:
                found.append(_suggestion(measure, evidence, verdicts, sample))
                advance(1)
            except InputError as error:
                refusal = refusal or str(error)
    if not found:
        raise InputError(refusal or "No measure takes these answers. Change the local metric.")
    return Advice(_sentence(found[0], audit, answers), tuple(found), answers)


def _candidates(
    sample: Sample, audit: Audit | None, answers: Mapping[str, Any]
) -> Iterator[tuple[Measure, MeasureAudit | None]]:
    """The audited measures and one of each other family, all adapted to the answers."""
    first = sample.runs[0]
    audited = {
        measure: each
        for each in (audit.measures if audit else ())
        if not each.refusal and (measure := in_full(each.measure))
    }
    evidence = {identity(measure): each for measure, each in audited.items()}
    starts, families = list(audited), {measure.quantity for measure in audited}
    for name in _FAMILIES:
        with suppress(InputError):  # It cannot work in this space.
            entry = named(name, first)
            measure = entry.measure if isinstance(entry, Tuned) else entry
            if measure.quantity not in families:
                window = {"window": usual_radii(sample)[0]} if name == "recommended" else {}
                starts.append(measure.replace(**window))
    seen = set()
    for start in starts:
        with suppress(InputError):  # It cannot take the local metric that the answers call for.
            measure = _adapted(start, answers, sample)
            if (key := identity(measure)) not in seen:
                seen.add(key)
                yield measure, evidence.get(key)


def _adapted(measure: Measure, answers: Mapping[str, Any], sample: Sample) -> Measure:
    first, values = sample.runs[0], measure.values()
    changes: dict[str, Any] = {}
    if answers["dimensions"] not in ("auto", measure.local_metric.key):
        changes["local_metric"] = answers["dimensions"]
    if answers["kind"] == "state_action" and first.actions is not None:
        changes["local_metric"] = ActionConditionedMetric(
            base_metric=changes.get("local_metric", measure.local_metric),
            action_alignment="state" if len(first.actions) == len(first) else "edge",
        )
    metric_key = changes.get("local_metric", measure.local_metric.key)
    if "scale" in answers["ignore"] and metric_key not in ("cosine", "spherical", "haversine"):
        changes["z_normalize"] = True
    if changes:
        changes["epsilon"] = None  # It was in the units of other costs.
    if answers["aggregation"] == "total":
        changes["normalize"] = "none"
    if answers["constraint"] == "metric":
        changes["window"] = None
    if answers["constraint"] == "times" and first.times is not None:
        changes["resample"] = "elapsed"
        if measure.key == "dtw":
            changes["window"] = _time_window(sample)
    if answers["alignment"] == "partial" and "subsequence" in _boundaries(measure):
        changes |= {"boundary": "subsequence", "window": None}
    own = {name: value for name, value in changes.items() if name in values}
    return measure.replace(**own) if own else measure


def _boundaries(measure: Measure) -> list[str]:
    return list(getattr(measure.parameters().get("boundary"), "objects", ()))


def _time_window(sample: Sample) -> TimestampWindow:
    """A fifth of the usual duration, or what it takes to leave every pair a path."""
    duration = float(np.median([np.ptp(run.clock) for run in sample.runs]))
    window = TimestampWindow(max_delta=round_up(_LAG_SHARE * duration, 2), clock="start")
    shortfall = window.shortfall(sample.runs, sample.runs)
    return window.replace(max_delta=round_up(shortfall[0], 2)) if shortfall else window


def _suggestion(
    measure: Measure,
    evidence: MeasureAudit | None,
    verdicts: list[tuple[bool, str]],
    sample: Sample,
) -> Suggestion:
    fitted = measure if evidence else measure.fit(sample.runs)
    seconds = evidence.seconds_per_pair if evidence else None
    if seconds is None or (evidence and evidence.is_baseline):
        seconds = seconds_per_pair(fitted, sample.runs)
    reasons, drawbacks = (tuple(text for met, text in verdicts if met == k) for k in (True, False))
    name = evidence.name if evidence else name_of(fitted, sample.runs[0])
    return Suggestion(name, fitted, reasons, drawbacks, _in_words(evidence), seconds)


def _in_words(evidence: MeasureAudit | None) -> str:
    if evidence and (found := evidence.retrieval):
        precision = found.mean_average_precision.value
        return (
            f"Finds the right label for {found.correct:,} of {found.queries:,}; mAP {precision:.3f}"
        )
    if evidence and evidence.score_correlation:
        return f"Follows the score with a rank correlation of {evidence.merit[-1]:.2f}"
    if evidence and evidence.stability:
        return f"Keeps {evidence.merit[-1]:.0%} of its neighbours under noise and dropped steps"
    return ""


def _sentence(best: Suggestion, audit: Audit | None, answers: Mapping[str, Any]) -> str:
    if best.drawbacks:
        sentence = f"No measure meets every answer; {best.name} comes nearest."
    elif best.evidence:
        sentence = f"Of those that meet every answer, {best.name} did best in the audit."
    else:
        sentence = f"{best.name} meets every answer. Audit it before relying on it."
    if audit and audit.baseline_wins and best.name != audit.best_baseline:
        sentence += f" A naive baseline, {audit.best_baseline.lower()}, beat every audited measure."
    if answers["kind"] == "distribution":
        sentence += " Compare whole ensembles with it, since a mean trajectory hides branches."
    return sentence
