"""The Audit page's tables, in the form that assets/audittable.js draws."""

import math
from typing import Any

from warplens.analysis.audit.baselines import in_full
from warplens.analysis.audit.chooser import Advice
from warplens.analysis.audit.expectations import BEHAVIOURS
from warplens.analysis.audit.lineup import identity
from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.analysis.audit.sensitivity import Sensitivity
from warplens.analysis.audit.transforms import TRANSFORMS, Transform
from warplens.app import audit_tables as tables
from warplens.app.pages.audit_runs import Outcome
from warplens.measures import Measure

Spec = dict[str, Any]
_COST = {"title": "Cost per pair", "about": "Measured on these trajectories, on one core"}


def scores(outcome: Outcome) -> Spec:
    audit = outcome.audit
    columns = tables.filled((*tables.TASK_COLUMNS, *tables.ROBUSTNESS_COLUMNS), audit)
    rows = []
    for each in tables.ranked(audit):
        cells = [_figure(column, each, audit, column is columns[0]) for column in columns]
        tuned = f"Each half of the queries: {tables.tuned_text(each)}" if each.tuned else ""
        row = _row(each, outcome, [*cells, {"text": tables.cost_text(each.seconds_per_pair)}])
        row |= {
            "detail": tables.settings_text(each) + ", tuned" * bool(tuned),
            "about": tuned,
        }
        rows.append(
            row | {"key": each.name if in_full(each.measure) and not each.refusal else None}
        )
    heads = [
        {"title": column.title, "about": column.about, "unit": column.unit} for column in columns
    ]
    sampled = f" of {audit.population:,}" * (audit.trajectories < audit.population)
    return {
        "name": "scores",
        "heading": "Measures against naive baselines",
        "caption": f"{audit.trajectories:,}{sampled} trajectories. The best is in bold.",
        "columns": [*heads, _COST],
        "rows": rows,
        "notes": [" ".join(audit.notes)],
    }


def sensitivity(outcome: Outcome) -> Spec:
    def cells(measure: MeasureAudit) -> list[Spec]:
        return [_heat(TRANSFORMS[key], found) for key, found in measure.sensitivity.items()]

    return {
        "name": "sensitivity",
        "heading": "What each measure notices",
        "caption": "The distance to a copy after a weak, a medium and a strong change",
        "columns": [
            {"title": each.title, "about": each.about.format(each.strengths[-1]) + ", at most"}
            for each in TRANSFORMS.values()
        ],
        "rows": [_row(each, outcome, cells(each)) for each in tables.ranked(outcome.audit)],
        "behaviours": list(BEHAVIOURS.items()),
    }


def twins(outcome: Outcome) -> Spec | None:
    if (study := outcome.audit.twins) is None:
        return None
    titles, lines = tables.twin_rows(study)
    table = study.table()
    least = [min(column) for column in zip(*(own.values() for own in table.values()), strict=True)]
    cells = {
        name: [
            {"text": text, "is_best": rank == best}
            for text, rank, best in zip(texts, table[name].values(), least, strict=False)
        ]
        + [{"text": texts[-1]}]
        for name, *texts in lines
    }
    return {
        "name": "twins",
        "heading": "Mean rank of each half’s twin",
        "caption": study.sentence,
        "columns": [{"title": title[0].upper() + title[1:]} for title in titles],
        "rows": [
            _row(each, outcome, cells.get(each.name, []))
            | {"refusal": each.refusal or study.refused.get(each.name)}
            for each in tables.ranked(outcome.audit)
        ],
        "notes": [tables.twin_note(study)],
    }


def advice(found: Advice | None, problem: str | None, in_use: Measure | None) -> Spec:
    rows = [
        {
            "name": each.name,
            "detail": tables.settings_text(each),
            "key": str(place),
            "is_in_use": in_use is not None and identity(in_use) == identity(each.measure),
            "cells": [
                {
                    "reasons": each.reasons,
                    "drawbacks": each.drawbacks,
                    "text": each.evidence or "Not audited in this form",
                },
                {"text": tables.cost_text(each.seconds_per_pair)},
            ],
        }
        for place, each in enumerate(found.suggestions if found else ())
    ]
    return {
        "name": "advice",
        "heading": "Suggested, best first",
        "lead": found.sentence if found else problem or "Waiting for the audit…",
        "columns": [{"title": "Why"}, _COST],
        "rows": rows,
    }


def _row(measure: MeasureAudit, outcome: Outcome, cells: list[Spec]) -> Spec:
    return {
        "name": measure.name,
        "is_baseline": measure.is_baseline,
        "is_in_use": measure.name == outcome.in_use,
        "refusal": measure.refusal,
        "cells": cells,
    }


def _figure(column: tables.Column, measure: MeasureAudit, audit: Audit, has_bar: bool) -> Spec:
    if (found := column.read(measure)) is None:
        return {"text": tables.NOTHING}
    values = [each.value for each in map(column.read, audit.measures) if each]
    best = min(values) if column.lower_is_better else max(values)
    interval = column.interval(found)
    cell: Spec = {
        "text": column.text(found),
        "about": interval and f"95% interval: {interval}",
        "interval": interval.replace("% to", " to"),
        "is_best": found.value == best and min(values) < max(values),
    }
    if column.key == "accuracy" and measure.retrieval:
        cell["count"] = f"{measure.retrieval.correct:,}/{measure.retrieval.queries:,}"
    if has_bar:
        ends = (found.low, found.value, found.high) if interval else (found.value,) * 3
        cell["bar"] = [(1 + each) / 2 if column.key == "score" else each for each in ends]
    return cell


def _heat(transform: Transform, found: Sensitivity) -> Spec:
    lines = [
        f"{transform.about.format(strength)}: {tables.sensitivity_text(value)}"
        for strength, value in zip(found.strengths, found.observed, strict=True)
    ]
    if found.expected:
        lines.append(f"Expected: {BEHAVIOURS[found.expected].lower()}")
    return {
        "text": tables.sensitivity_text(found.observed[-1]),
        "heat": [None if math.isnan(value) else min(value, 1.0) for value in found.observed],
        "expected": found.expected,
        "is_surprising": found.is_surprising,
        "about": "\n".join(lines + ["That is not what was found."] * found.is_surprising),
    }
