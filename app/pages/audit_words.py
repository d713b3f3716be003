"""An audit's headline figures, and the code that reproduces it outside the app."""

import shlex
from typing import Any

from warplens.analysis.audit.fields import AUTO
from warplens.analysis.audit.records import Audit
from warplens.app import audit_tables as tables
from warplens.app.loading_code import loading_lines, loading_words
from warplens.app.pages.audit_runs import Outcome
from warplens.app.selection import Selection
from warplens.app.snippets import measure_lines, measure_words


def figures(audit: Audit) -> list[dict[str, Any]]:
    shown = []
    for column in tables.filled((*tables.TASK_COLUMNS, *tables.ROBUSTNESS_COLUMNS), audit)[:1]:
        for role, name in ("measure", audit.best), ("baseline", audit.best_baseline):
            found = column.read(audit[name])
            exact = repr(found.value) if found else None
            note = f"{column.title}, {name}"
            shown.append(
                {
                    "name": role,
                    "label": f"Best {role}",
                    "text": column.text(found),
                    "exact": exact,
                    "note": note,
                }
            )
    if audit.baseline_wins:
        shown.reverse()
    if audit.lead and audit.chance is not None:
        lead, low, high = (
            f"{100 * each:+.1f}".replace("-", "−") for each in vars(audit.lead).values()
        )
        note = "of one group; no interval" if "nan" in low else f"95% interval {low} to {high}"
        shown += [
            {
                "name": "lead",
                "label": "Lead over the baseline",
                "text": lead,
                "unit": "points",
                "note": note,
            },
            {
                "name": "chance",
                "label": "Chance",
                "text": f"{audit.chance:.1%}",
                "note": "a neighbour at random",
            },
        ]
    cells = [found for each in audit.measures for found in each.sensitivity.values()]
    surprises = str(sum(found.is_surprising for found in cells))
    note = f"of {len(cells):,} responses to a change"
    return [
        *shown,
        {
            "name": "surprises",
            "label": "Not as expected",
            "text": surprises,
            "exact": surprises,
            "note": note,
        },
    ]


def snippets(selection: Selection, outcome: Outcome) -> dict[str, str]:
    """None where a second file or a model from the menu has a part in the result."""
    request = outcome.request
    if len(selection.readings) > 1 or request.models.keys() & set(request.names):
        return {}
    roles = zip(("labels", "groups", "scores"), request.fields, strict=True)
    fields = {role: name for role, name in roles if name != AUTO}
    measures = ["measure"] * outcome.is_added + list(map(repr, outcome.names))
    keywords = "".join(f", {role}={name!r}" for role, name in fields.items())
    python = [
        *loading_lines(selection.opened),
        *(measure_lines(selection) if outcome.is_added else ()),
        f"measures = [{', '.join(measures)}]",
        f"audit = wl.audit(runs, measures{keywords}{', twins=True' * request.twins})",
        "print(audit.sentence)",
    ]
    code = {"Python": "\n".join(python)}
    own = measure_words(selection) if outcome.is_added else []
    if own is None or selection.readings[0].file.is_in_memory:
        return code
    flags = [f"--{role}={name}" for role, name in fields.items()]
    flags += [f"--measures={','.join(request.names)}"] * bool(request.names)
    flags += ["--twins"] * request.twins
    reading = [w for w in loading_words(selection.opened) if not w.startswith(("--a=", "--b="))]
    return code | {
        "command": " ".join(["warplens audit", *reading, *map(shlex.quote, flags), *own])
    }
