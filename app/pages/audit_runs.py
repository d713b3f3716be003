"""The audits of one visitor. A change examines only the measures that are new."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from warplens.analysis.audit.auditor import Auditor
from warplens.analysis.audit.baselines import in_full
from warplens.analysis.audit.lineup import Entry, beside_own, identity, lineup, named, usual_names
from warplens.analysis.audit.records import Audit
from warplens.analysis.audit.sample import draw_sample
from warplens.analysis.audit.twins import is_unseen
from warplens.app.declarations import Models
from warplens.app.workload import check_affordable
from warplens.data import Collection
from warplens.measures import DTWMeasure, Measure

_FEWEST_PAIRS = 5000  # Of an audit of the usual measures, on its smallest sample.


@dataclass(frozen=True)
class Own:
    """The sidebar's measure. It is fitted anew for each selection, so its settings identify it."""

    settings: tuple[tuple[str, Any], ...]
    measure: Measure = field(compare=False)


@dataclass(frozen=True)
class Request:
    """`fields` has the labels, groups and scores; no `names` stands for the usual measures.

    A name may also be that of one of the operator's `models`.
    """

    runs: Collection
    fields: tuple[str, str, str]
    names: tuple[str, ...]
    models: Models = field(hash=False)
    twins: bool
    own: Own | None


class Outcome(NamedTuple):
    """`in_use` names the sidebar's measure, which `is_added` if it is none of the others."""

    request: Request
    audit: Audit
    names: tuple[str, ...]
    in_use: str | None
    is_added: bool


class Audits:
    def __init__(self) -> None:
        # An auditor knows a measure again by its identity.
        self._auditor, self._named = lru_cache(2)(_auditor), lru_cache(64)(named)
        self._measure_of = lru_cache(64)(lambda own: own.measure)
        self._audit = lru_cache(4)(self._audit_anew)

    def run(self, request: Request) -> Outcome:
        runs, own = request.runs, request.own
        check_auditable(runs)
        models = map(request.models.get, request.names)
        unseen = is_unseen(list(runs), [own and own.measure, *models])
        auditor = self._auditor(runs, request.fields, unseen.tobytes())
        names = request.names or tuple(usual_names(auditor.sample.runs))
        entries = tuple(request.models.get(name) or self._named(name, runs[0]) for name in names)
        in_use = _row_of(own.measure, self._audit(auditor, entries, None, False)) if own else None
        added = None if in_use else own
        audit = self._audit(auditor, entries, added, request.twins)
        return Outcome(
            request, audit, names, audit.measures[0].name if added else in_use, bool(added)
        )

    def _audit_anew(
        self, auditor: Auditor, entries: tuple[Entry, ...], own: Own | None, twins: bool
    ) -> Audit:
        first = auditor.sample.runs[0]
        measures = beside_own([self._measure_of(own)] if own else [], entries, first)
        return auditor.audit(lineup(measures, auditor.sample), twins)


def check_auditable(runs: Collection) -> None:
    check_affordable(DTWMeasure(), list(runs), list(runs), _FEWEST_PAIRS)


def _auditor(runs: Collection, fields: tuple[str, str, str], unseen: bytes) -> Auditor:
    members, is_usable = list(runs), np.frombuffer(unseen, bool)
    sample = draw_sample(members, *fields, None, 0, is_usable)
    return Auditor(members, sample, int(np.sum(~is_usable)))


def _row_of(measure: Measure, audit: Audit) -> str | None:
    for each in audit.measures:
        if (row := in_full(each.measure)) and identity(row) == identity(measure):
            return each.name
    return None
