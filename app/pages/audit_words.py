"""An audit's headline figures, and the code that reproduces it outside the app."""

import math
from typing import Any

from warplens.analysis.audit.fields import AUTO
from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.analysis.summary import figure
from warplens.app.loading_code import flags_of, keywords_of
from warplens.app.pages.audit_runs import Outcome
from warplens.app.selection import Selection
from warplens.app.snippets import code_for, measure_lines

# By the kind of evidence, as `MeasureAudit.merit` ranks them.
_MERITS: dict[float, tuple[str, str, str]] = {
    3: ("Best", "{:.1%}", "right"),
    2: ("Best", "{:.2f}", "correlation"),
    1: ("Steadiest", "{:.0%}", "of neighbours kept"),
    0: ("First", "–", ""),
}


def figures(audit: Audit) -> list[dict[str, Any]]:
    shown = [
        _best(role, audit[name])
        for role, name in (("measure", audit.best), ("baseline", audit.best_baseline))
    ]
    if audit.baseline_wins:
        shown.reverse()
    if (lead := audit.lead) and audit.chance is not None:
        interval = f"95% interval {_points(lead.low)} to {_points(lead.high)}"
        note = "no interval" if math.isnan(lead.low) else interval
        shown += [
            figure("Lead over the baseline", lead.value, note, "points", name="lead")
            | {"text": _points(lead.value)},
            figure("Chance", audit.chance, "a neighbour at random")
            | {"text": f"{audit.chance:.1%}"},
        ]
    cells = [found for each in audit.measures for found in each.sensitivity.values()]
    count, note = (
        sum(each.is_surprising for each in cells),
        f"of {len(cells):,} responses to a change",
    )
    return [*shown, figure("Not as expected", count, note, name="surprises")]


def _best(role: str, found: MeasureAudit) -> dict[str, Any]:
    """The figure by which it is the best."""
    label, form, unit = _MERITS[found.merit[0]]
    value = found.merit[1] if found.merit[0] else None
    return figure(f"{label} {role}", value, found.name, unit, name=role) | {
        "text": form.format(value)
    }


def _points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def snippets(selection: Selection, outcome: Outcome) -> dict[str, str]:
    """None where a second file or a model from the menu has a part in the result."""
    request = outcome.request
    if len(selection.readings) > 1 or request.models.keys() & set(request.names):
        return {}
    roles = zip(("labels", "groups", "scores"), request.fields, strict=True)
    options: dict[str, Any] = {role: name for role, name in roles if name != AUTO}
    options |= {"twins": True} if request.twins else {}
    measures = ["measure"] * outcome.is_added + list(map(repr, outcome.names))
    python = [
        *(measure_lines(selection) if outcome.is_added else ()),
        f"measures = [{', '.join(measures)}]",
        f"audit = wl.audit(runs, measures{keywords_of(options)})",
        "print(audit.sentence)",
    ]
    command = ["audit", *flags_of(options | {"measures": ",".join(request.names) or None})]
    return code_for(selection, python, command, with_measure=outcome.is_added)
