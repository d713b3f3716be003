"""Running an audit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from warplens.analysis.audit import wording
from warplens.analysis.audit.alignment import (
    alignment_error,
    planted_warps,
    shared_events,
)
from warplens.analysis.audit.fields import AUTO, FieldLike
from warplens.analysis.audit.intervals import mean_of, score_correlation
from warplens.analysis.audit.lineup import Entry, MeasuresLike, as_entries, baselines, lineup
from warplens.analysis.audit.neighbours import Neighbourhoods
from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.analysis.audit.retrieval import chance, query_scores, retrieval
from warplens.analysis.audit.sample import Sample, draw_sample
from warplens.analysis.audit.sensitivity import Probes
from warplens.analysis.audit.transforms import Changes
from warplens.analysis.audit.tuning import Tuned, cross_fit, folds
from warplens.analysis.audit.twins import TwinStudy, is_unseen, twin_ranks
from warplens.analysis.audit.work import one_step, seconds_per_pair
from warplens.arrays import Bools
from warplens.data import CollectionLike, Trajectory, as_trajectories
from warplens.errors import InputError
from warplens.progress import stage
from warplens.runtime import serial_blas


def audit(
    runs: CollectionLike,
    measures: MeasuresLike = None,
    *,
    labels: FieldLike = AUTO,
    groups: FieldLike = AUTO,
    scores: FieldLike = AUTO,
    twins: bool | Mapping[str, Any] = False,
    sample: int | None = None,
    seed: int = 0,
) -> Audit:
    """Test measures on these trajectories, beside three naive baselines.

    Args:
        measures: Measures, `Tuned` ones or names, in a list or by what to call them. They are
            fitted on the sample, and trajectories that any was trained on are left out.
        labels, groups, scores: Each a field's name, a value for every trajectory, or None. A
            query retrieves nothing from its own group. "auto" takes the trajectories' labels, a
            field such as "speaker", and the return, where there are any.
        twins: Also run `twin_ranks`, with these options if it is a dict.
        sample: How many trajectories to audit. By default up to 500, and fewer if they are long.
    """
    members, measures = as_trajectories(runs), None if measures is None else as_entries(measures)
    listed = measures.values() if isinstance(measures, Mapping) else measures or ()
    unseen = is_unseen(
        members, (each.measure if isinstance(each, Tuned) else each for each in listed)
    )
    drawn = draw_sample(members, labels, groups, scores, sample, seed, unseen)
    return Auditor(members, drawn, int(np.sum(~unseen))).audit(lineup(measures, drawn), twins)


class Auditor:
    """Examines measures on one sample, and remembers them: a further audit costs what is new."""

    def __init__(self, runs: Sequence[Trajectory], sample: Sample, trained_on: int = 0) -> None:
        self.runs, self.sample, self._trained_on = runs, sample, trained_on
        changes = Changes(sample.runs, sample.random("changes"))
        self._probes = Probes(sample, changes)
        self._neighbourhoods = Neighbourhoods(sample, changes)
        self._baselines = baselines(sample)
        self._warps = list(planted_warps(sample, self._probes.members, changes))
        self._events = list(shared_events(sample))
        self._examined: dict[Entry, tuple[MeasureAudit, Bools]] = {}

    @serial_blas
    def audit(self, entries: Mapping[str, Entry], twins: bool | Mapping[str, Any] = False) -> Audit:
        sample, entries = self.sample, {**entries, **self._baselines}
        with stage("Auditing measures", len(entries)) as advance:
            for entry in entries.values():
                with one_step(advance):
                    if entry not in self._examined:
                        self._examined[entry] = self._examine_or_refuse(entry)
        findings = [replace(self._examined[each][0], name=name) for name, each in entries.items()]
        best, naive = (
            max((each for each in findings if each.is_baseline == kind), key=lambda f: f.merit)
            for kind in (False, True)
        )
        if all(each.refusal for each in findings if not each.is_baseline):
            raise InputError(best.refusal)
        lead = None
        if best.retrieval and naive.retrieval:
            ours, theirs = (self._examined[entries[each.name]][1] for each in (best, naive))
            lead = mean_of(ours * 1.0 - theirs, sample.queries, sample)
        has_evidence = bool(naive.retrieval or naive.score_correlation)
        return Audit(
            sentence=wording.sentence(best, naive, lead, sample),
            measures=tuple(findings),
            best=best.name,
            best_baseline=naive.name,
            baseline_wins=has_evidence and naive.merit > best.merit,
            lead=lead,
            chance=chance(sample) if lead else None,
            trajectories=len(sample.runs),
            population=len(self.runs),
            **{role: sample.names.get(role) for role in ("labels", "groups", "scores")},
            twins=self._twins(findings, {} if twins is True else twins) if twins else None,
            notes=tuple(wording.notes(findings, sample, len(self.runs), self._trained_on)),
            seed=sample.seed,
        )

    def _examine_or_refuse(self, entry: Entry) -> tuple[MeasureAudit, Bools]:
        try:
            with stage("Auditing a measure", 3) as advance:
                return self._examine(entry, advance)
        except InputError as error:
            measure = entry.measure if isinstance(entry, Tuned) else entry
            return MeasureAudit("", measure, str(error)), np.empty(0, bool)

    def _examine(
        self, entry: Entry, advance: Callable[[float], None]
    ) -> tuple[MeasureAudit, Bools]:
        """The findings, and whether each query's nearest neighbour is right."""
        sample, has_queries = self.sample, bool(len(self.sample.queries))
        with one_step(advance):
            varied, candidates = (
                entry.candidates(sample)
                if isinstance(entry, Tuned)
                else ([], [entry.fit(sample.runs)])
            )
            by_fold, measure = cross_fit(candidates, sample)
        with one_step(advance):
            matrices = {each: each.pairwise(sample.runs) for each in dict.fromkeys(by_fold)}
        with one_step(advance):
            distances, fold = matrices[measure], folds(sample)
            honest = np.where(fold[:, np.newaxis] == 0, *(matrices[each] for each in by_fold))
            ranks, precisions = query_scores(honest, sample)
            typical, sensitivity = self._probes.sensitivities(measure, distances)
            found = MeasureAudit(
                "",
                measure,
                tuned={k: tuple(getattr(m, k) for m in by_fold) for k in varied if has_queries},
                typical_distance=typical,
                seconds_per_pair=seconds_per_pair(measure, sample.runs),
                sensitivity=sensitivity,
                retrieval=retrieval(ranks, precisions, sample) if has_queries else None,
                stability=self._neighbourhoods.stability(measure, distances),
                false_matches=self._neighbourhoods.false_matches(
                    [by_fold[k] for k in fold], honest
                ),
                warp_error=alignment_error(measure, self._warps, sample),
                event_error=alignment_error(measure, self._events, sample),
                score_correlation=score_correlation(distances, sample),
            )
        return found, ranks == 1

    def _twins(self, findings: Sequence[MeasureAudit], options: Mapping[str, Any]) -> TwinStudy:
        """Halves are cheap, so the database may be larger than the sample."""
        measures = {each.name: each.measure for each in findings if not each.refusal}
        queries = int(np.clip(len(self.sample.runs) // 2, 10, 100))
        return twin_ranks(
            self.runs, measures, **{"queries": queries, "seed": self.sample.seed, **options}
        )
