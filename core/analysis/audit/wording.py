"""An audit in words: its leading sentence, and how its figures came about."""

from collections.abc import Iterator, Sequence

import numpy as np

from warplens.analysis.audit.intervals import DRAWS, Estimate
from warplens.analysis.audit.records import MeasureAudit
from warplens.analysis.audit.sample import Sample
from warplens.names import counted

_FEW_GROUPS = 10
_DOUBT = " The gap could be chance."


def sentence(best: MeasureAudit, naive: MeasureAudit, lead: Estimate | None, sample: Sample) -> str:
    baseline = naive.name.lower()
    if (own := best.retrieval) and (other := naive.retrieval) and lead:
        group = sample.names.get("groups")
        setting = f"with its own {group} left out, " if group else ""
        nearest = f"{setting}the nearest neighbour has the right label for"
        ours, theirs = (f"{each.correct:,} of {each.queries:,}" for each in (own, other))
        if own.correct == other.correct:
            precisions = (f"{each.mean_average_precision.value:.3f}" for each in (own, other))
            return (
                f"{_outcome(best, naive)}: {nearest} {ours} by both {best.name} and {baseline}, "
                "whose mean average precisions are {} and {}.".format(*precisions)
            )
        doubt = "" if lead.low > 0 or lead.high < 0 else _DOUBT
        if other.correct > own.correct:
            against = f"{theirs} by {baseline}, against {own.correct:,} by {best.name}"
        else:
            against = f"{ours}, against {other.correct:,} by the best baseline, {baseline}"
        return f"{_outcome(best, naive)}: {nearest} {against}.{doubt}"
    if (follows := best.score_correlation) and (naive_follows := naive.score_correlation):
        are_apart = follows.low > naive_follows.high or follows.high < naive_follows.low
        return (
            f"{_outcome(best, naive)}: distance follows differences in {sample.names['scores']} "
            f"with a rank correlation of {follows.value:.2f} under {best.name}, and "
            f"{naive_follows.value:.2f} under the best baseline, {baseline}."
        ) + _DOUBT * (not are_apart)
    if best.typical_distance is None or np.isnan(best.typical_distance):
        return f"{best.name} finds these trajectories all alike, so there is little to audit."
    steadiest = (
        f"Under noise and dropped steps the steadiest measure is {best.name}, which keeps "
        f"{best.merit[-1]:.0%} of each trajectory’s nearest neighbours"
    )
    lack = "No query has a label to find" if "labels" in sample.names else "There are no labels"
    return f"{lack}, so no measure can be called right{f'. {steadiest}' * bool(best.stability)}."


def _outcome(best: MeasureAudit, naive: MeasureAudit) -> str:
    if naive.merit == best.merit:
        return "A naive baseline does as well as any measure"
    return "A naive baseline wins" if naive.merit > best.merit else f"{best.name} does best"


def notes(
    findings: Sequence[MeasureAudit], sample: Sample, population: int, trained_on: int
) -> Iterator[str]:
    count, queries = len(sample.runs), len(sample.queries)
    if count < population - trained_on:
        yield f"These figures are for a random sample, {count:,} of {population:,} trajectories."
    if trained_on:
        yield f"Left out for having been trained on: {counted(trained_on, 'trajectory')}."
    if "labels" in sample.names:
        if sample.names["labels"] != "label":
            yield f"The labels come from {sample.names['labels']!r}."
        if queries < count:
            yield (
                f"{count - queries:,} of the {count:,} trajectories have no label, or none that "
                "they may retrieve shares it, and are not scored."
            )
    drawn = "trajectories"
    if group := sample.names.get("groups"):
        groups = len(np.unique(sample.groups))
        drawn = f"the {groups:,} groups" + "; so few make them too narrow" * (groups < _FEW_GROUPS)
        yield f"A query retrieves nothing that shares its {group!r}."
    yield f"Intervals are 95%, from {DRAWS:,} bootstrap draws of {drawn}."
    if any(each.tuned for each in findings):
        yield (
            "Tuned settings are cross-fitted: each half of the queries is scored with the setting "
            "that did best within the other half."
        )
    if queries and sum(not (each.is_baseline or each.refusal) for each in findings) > 1:
        yield "The best of several is flattered a little by having been picked on these queries."
    yield "Scales and the values of ε to try come from the audited states, without their labels."
    yield "Baselines take the states as they are, unscaled."
