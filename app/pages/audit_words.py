"""An audit's headline figures, and the code that reproduces it outside the app."""

import math
from typing import Any

from warplens.analysis.audit.fields import AUTO
from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.app.loading_code import loading_lines, loading_words, quoted
from warplens.app.pages.audit_runs import Outcome
from warplens.app.selection import Selection
from warplens.app.snippets import measure_lines, measure_words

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
        note = (
            "no interval"
            if math.isnan(lead.low)
            else f"95% interval {_points(lead.low)} to {_points(lead.high)}"
        )
        shown.append(
            _figure("lead", "Lead over the baseline", lead.value, _points(lead.value), note)
            | {"unit": "points"}
        )
        shown.append(
            _figure(
                "chance", "Chance", audit.chance, f"{audit.chance:.1%}", "a neighbour at random"
            )
        )
    cells = [found for each in audit.measures for found in each.sensitivity.values()]
    count, note = (
        sum(found.is_surprising for found in cells),
        f"of {len(cells):,} responses to a change",
    )
    return [*shown, _figure("surprises", "Not as expected", count, str(count), note)]


def _best(role: str, found: MeasureAudit) -> dict[str, Any]:
    """The figure by which it is the best."""
    label, form, unit = _MERITS[found.merit[0]]
    value = found.merit[1] if found.merit[0] else math.nan
    return _figure(role, f"{label} {role}", value, form.format(value), found.name) | {"unit": unit}


def _figure(name: str, label: str, value: float, text: str, note: str) -> dict[str, Any]:
    return {"name": name, "label": label, "exact": repr(value), "text": text, "note": note}


def _points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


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
    reading = loading_words(selection.opened, with_pair=False)
    return code | {"command": " ".join(["warplens audit", *reading, *map(quoted, flags), *own])}
