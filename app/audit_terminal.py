"""What `warplens audit` prints."""

from collections.abc import Iterable, Sequence

from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.analysis.audit.transforms import TRANSFORMS
from warplens.analysis.audit.twins import TwinStudy
from warplens.app import audit_tables as tables
from warplens.app.terminal import aligned, say

_MARKS = {"ignores": "=", "tolerates": "~", "limited": "<", "reacts": "+", None: " "}


def print_audit(audit: Audit) -> None:
    measures = [each for each in tables.ranked(audit) if not each.refusal]
    say(audit.sentence)
    for heading, offered in (
        ("Task", tables.TASK_COLUMNS),
        ("Robustness", tables.ROBUSTNESS_COLUMNS),
    ):
        if columns := tables.filled(offered, audit):
            rows = ([each.name, *(_figure(c, each) for c in columns)] for each in measures)
            _print_table(
                [heading, *(c.title + f" ({c.unit})" * bool(c.unit) for c in columns)], rows
            )

    titles = [each.title for each in TRANSFORMS.values()]
    _print_table(["Sensitivity", *titles], map(_sensitivities, measures))
    say("To the strongest change, in typical distances; --json has all three strengths.")
    say("Expected: = ignores, ~ tolerates, < limited by window or ε, + reacts. ! not as expected.")

    rows = (
        [
            m.name,
            tables.cost_text(m.seconds_per_pair),
            tables.settings_text(m),
            tables.tuned_text(m),
        ]
        for m in measures
    )
    _print_table(["Settings", "Per pair", "As audited", "Tuned to"], rows, text_from=2)
    if audit.twins:
        _print_twins(audit.twins)
    say()
    for refused in (each for each in audit.measures if each.refusal):
        say(f"{refused.name} could not be audited: {refused.refusal}")
    for note in audit.notes:
        say(note)


def _figure(column: tables.Column, measure: MeasureAudit) -> str:
    found = column.read(measure)
    text, interval = (
        column.text(found),
        column.interval(found).replace("%", "").replace(" to ", ", "),
    )
    if column.key == "accuracy" and measure.retrieval:
        text = f"{measure.retrieval.correct}/{measure.retrieval.queries} = {text}"
    return f"{text} [{interval}]" if interval else text


def _sensitivities(measure: MeasureAudit) -> list[str]:
    cells = [measure.name]
    for found in measure.sensitivity.values():
        mark = "!" * found.is_surprising + tables.sensitivity_text(found.observed[-1])
        cells.append(f"{mark} {_MARKS[found.expected]}")
    return cells


def _print_twins(study: TwinStudy) -> None:
    conditions, rows = tables.twin_rows(study)
    _print_table(["Twin’s mean rank", *conditions], rows)
    say(study.sentence)
    say(tables.twin_note(study))
    for name, refusal in study.refused.items():
        say(f"{name} has no ranks: {refusal}")


def _print_table(heads: Sequence[str], rows: Iterable[Sequence[str]], text_from: int = 99) -> None:
    """Without the columns that are empty throughout."""
    columns = [column for column in zip(heads, *rows, strict=True) if any(column[1:])]
    ruled = [(column[0], "─" * max(map(len, column)), *column[1:]) for column in columns]
    for line in "", *aligned(list(zip(*ruled, strict=True)), right=range(1, text_from)):
        say(line)
