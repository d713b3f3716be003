"""Everything that one chapter shows, in the form that assets/classroom.js draws."""

import math
from collections.abc import Mapping
from functools import cache

from warplens.analysis.lessons.course import LESSONS
from warplens.analysis.lessons.drawing import WALKS, study
from warplens.analysis.lessons.lesson import Lesson
from warplens.analysis.lessons.pictures import Line, Plot, Reading, over_steps
from warplens.analysis.lessons.tables import FilledTable, fill_tables
from warplens.app.pages.learn_choice import BOARDS, CHAPTERS, DRAW, LONGEST_LEASH, TABLE, Choice
from warplens.app.pages.learn_pictures import Spec, number, picture, rounded
from warplens.arrays import Floats

_RECURRENCES = {
    "sum": "D = d + min(D_↙, D_←, D_↓)",
    "maximum": "F = max(d, min(F_↙, F_←, F_↓))",
}


def scene(choice: Choice) -> Spec:
    if choice.lesson in LESSONS:
        return _lesson(LESSONS[choice.lesson], choice.setting)
    board = BOARDS[choice.lesson]
    a, b = board.read(choice.drawing or board.opening)
    shown = _drawing(a, b, choice) if choice.lesson == DRAW else _tables(a, b)
    return {"lesson": choice.lesson, "board": board._asdict(), **shown}


@cache
def rehearse() -> None:
    """Load or compile every chapter's kernels before the lecture gets there."""
    for key in CHAPTERS:
        scene(Choice(key))


def _lesson(lesson: Lesson, setting: float | None) -> Spec:
    control = lesson.control
    setting = control.default if setting is None else setting
    readings, pictures = lesson.show(setting)
    return {
        "lesson": lesson.key,
        "headline": lesson.headline.text,
        "claims": [claim.text for claim in lesson.claims],
        "formula": lesson.formula,
        "figures": _figures(readings),
        "pictures": [picture(each) for each in pictures],
        "control": control._asdict() | {"value": setting, "text": f"{setting:g}"},
    }


def _drawing(a: Floats, b: Floats, choice: Choice) -> Spec:
    walker = choice.walk or next(iter(WALKS))
    found = study(a, b, walker, choice.setting)
    total, frechet = found.readings["dtw"].value, found.readings["frechet"].value
    epsilon, stroll = frechet if choice.setting is None else choice.setting, found.stroll
    return {
        "headline": f"DTW adds up {found.pairs} leashes to {number(total)}; "
        f"Fréchet needs a single leash of {number(frechet)}.",
        "figures": _figures(found.readings),
        "pictures": [picture(each) for each in found.pictures],
        "control": {
            "label": "ε",
            "first": 0,
            "last": min(5 * math.ceil((frechet + 1) / 5), LONGEST_LEASH),
            "step": 0.01,
            "value": epsilon,
            "text": number(epsilon),
            "is_default": choice.setting is None,
        },
        "walks": WALKS,
        "walk": {
            "key": walker,
            "positions": rounded(stroll.positions),
            "ends": rounded(stroll.ends),
            "leashes": [number(each) for each in stroll.leashes],
            "totals": [number(each) for each in stroll.totals],
            "total": "Longest so far" if stroll.is_maximum else "Sum so far",
        },
    }


def _tables(a: Floats, b: Floats) -> Spec:
    tables, board = fill_tables(a, b), BOARDS[TABLE]
    total, worst = (number(table.result.value) for table in tables)
    lines = [Line("A", "a", over_steps(a)), Line("B", "b", over_steps(b))]
    series = Plot("Two series", ("Step", "Value"), (0, board.width, 0, board.height), lines)
    return {
        "headline": f"One table, two rules: adding the costs gives {total}, "
        f"and keeping the worst gives {worst}.",
        "pictures": [picture(series) | {"legend": [["pair", "DTW"]]}],
        "tables": [_table(table) for table in tables],
    }


def _table(table: FilledTable) -> Spec:
    facts = table.result.diagnostics
    return {
        "heading": f"{facts['title']}: the {facts['aggregation']}",
        "aggregation": facts["aggregation"],
        "formula": _RECURRENCES[facts["aggregation"]],
        "path": table.path,
        "cells": [
            {
                "at": cell,
                "cost": number(table.costs[cell]),
                "total": number(table.totals[cell]),
                "neighbours": neighbours,
                "chosen": table.chosen.get(cell),
            }
            for cell, neighbours in table.neighbours.items()
        ],
    }


def _figures(readings: Mapping[str, Reading]) -> list[Spec]:
    return [
        reading._asdict() | {"name": name, "text": number(reading.value)}
        for name, reading in readings.items()
    ]
