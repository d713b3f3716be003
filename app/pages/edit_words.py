"""A draft as a sentence, as headline figures, and as the Python that makes it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from warplens.analysis.summary import quantity
from warplens.app.loading_code import VARIABLES, loading_lines
from warplens.app.pages.edit_drafts import Draft, marks_of
from warplens.app.selection import Selection
from warplens.app.snippets import measure_lines
from warplens.data import Trajectory
from warplens.edit.plausibility import Feasibility
from warplens.edit.records import RECORD
from warplens.names import counted

Figure = dict[str, Any]


def sentence(draft: Draft, scores: Sequence[Feasibility]) -> str:
    made = draft.result.metadata[RECORD]
    match draft.operation:
        case "transfer":
            return _transferred(draft)
        case "blend":
            pace = (
                "timing" if made["timing"] == made["weight"] else f"{made['timing']:.0%} in timing"
            )
            what = f"The blend is {made['weight']:.0%} B in shape and {pace}"
        case "retime":
            what = f"A keeps its states, and moves {made['amount']:.0%} of the way to B’s clock"
        case "splice":
            (i, j), fade = made["cut"], counted(made["fade"], "step")
            how = f"over {fade}" if made["fade"] else "with no fade"
            what = f"A gives way at its step {i:,} to B’s step {j:,}, {how}"
        case _:
            gap = quantity(made["objective"][-1], draft.measure.unit)
            members = counted(len(draft.members), "trajectory")
            what = f"The average of {members} is at a mean distance of {gap} from them"
    if not scores:
        return f"{what}."
    flagged, *by_index = (len(each.implausible) for each in scores)
    verdict = f"{counted(flagged, 'step')} {'is' if flagged == 1 else 'are'} implausible"
    verdict = verdict if flagged else "every step is plausible"
    if by_index and by_index[0] != flagged:
        verdict += f". Blended by index, {by_index[0] or 'none'} would be implausible"
    return f"{what}; {verdict}."


def figures(
    draft: Draft, scores: Sequence[Feasibility], nearest: tuple[Trajectory, float] | None
) -> Iterator[Figure]:
    result, made, measure = draft.result, draft.result.metadata[RECORD], draft.measure
    if draft.operation == "transfer":
        records = [each.metadata[RECORD] for each in draft.results]
        shares = [share for own in records for share in own["confidence"].values()]
        whither = "to B" if len(records) == 1 else f"to {len(records):,} trajectories"
        yield _figure("moved", "Transferred", len(shares), "", f"marks, {whither}")
        lost = sum(len(own["lost"]) for own in records)
        yield _figure("lost", "Left behind", lost, "", "on unmatched parts")
        for name, pick in ("Mean", np.mean), ("Least", np.min):
            figure = _figure(name.lower(), f"{name} confidence", None, "", "1 at no local cost")
            yield figure | (_value(float(pick(shares))) if shares else {"text": "–"})
        return

    labels = ["Implausible", *["Implausible by index"] * bool(draft.by_index)]
    for place, (name, label) in enumerate(zip(["implausible", "by_index"], labels, strict=False)):
        own = scores[place].scores if scores else np.empty(0)
        note = f"worst score {np.nanmax(own, initial=0):.2f}; the limit is 1" if scores else ""
        yield _figure(name, label, int((own > 1).sum()) if scores else None, "steps", note)
    if draft.seams:
        unit = measure.local_metric.unit
        yield _figure("seam", "Cost of the cut", made["cost"], unit, "mean around it")
    if draft.average:
        first, last = made["objective"][0], made["objective"][-1]
        note = f"from {quantity(first)}, in {counted(len(made['objective']) - 1, 'iteration')}"
        yield _figure("objective", "Objective", last, measure.unit, note)
    lasts = "no timestamps"
    if result.times is not None:
        lasts = f"lasting {quantity(float(np.ptp(result.clock)), 's')}"
    yield _figure("length", "Length", len(result), "steps", lasts)
    run, distance = nearest or (None, None)
    yield _figure(
        "exemplar", "Nearest real one", distance, measure.unit, str(run.id) if run else ""
    )


def as_python(selection: Selection, draft: Draft, iterations: int) -> str:
    names, made = VARIABLES[: len(selection.readings)], draft.result.metadata[RECORD]
    reference = "runs" if len(names) == 1 else "[*runs, *others]"
    a, b = f"{names[0]}[{draft.a.id!r}]", f"{names[-1]}[{draft.b.id!r}]"
    match draft.operation:
        case "blend":
            call = f"blend({a}, {b}, measure, {made['weight']}, timing={made['timing']})"
        case "retime":
            call = f"retime({a}, {b}, measure, amount={made['amount']})"
        case "splice":
            call = f"splice({a}, {b}, measure, {tuple(made['cut'])}, fade={made['fade']})"
        case "transfer":
            marks = ", ".join(f"{kind}={own!r}" for kind, own in marks_of(draft.a).items())
            call = f"transfer({a}, {b if len(draft.results) == 1 else names[-1]}, measure, {marks})"
        case _:
            is_whole = len(draft.members) == len(selection.readings[0].runs)
            members = "runs" if is_whole else f"runs[{made['inputs']!r}]"
            call = f"barycenter({members}, measure, {iterations}).trajectory"
    windowless = ".replace(window=None)" * (draft.measure is not selection.measure)
    fitting = f"measure = measure.fit({reference}){windowless}"
    lines = *loading_lines(selection.opened), *measure_lines(selection), fitting
    return "\n".join([*lines, f"edit = wl.{call}"])


def _transferred(draft: Draft) -> str:
    made = draft.result.metadata[RECORD]
    moved, lost = made["confidence"], len(made["lost"])
    if not (moved or lost):
        return "A has no events yet. Click its curve to mark one, and it is carried across to B."
    if not moved:
        return "No mark of A lies on a part that is matched, so none reaches B."
    weakest = min(moved, key=moved.__getitem__)
    left = f", and {lost:,} on unmatched parts left behind" * bool(lost)
    return (
        f"{counted(len(moved), 'mark')} of A carried to B{left}; "
        f"the least sure is “{str(weakest)[:40]}”, at a confidence of {moved[weakest]:.2f}."
    )


def _figure(name: str, label: str, value: float | None, unit: str, note: str) -> Figure:
    shown = {} if value is None else _value(value)
    unit = "step" if (value, unit) == (1, "steps") else unit
    return {"name": name, "label": label, "unit": unit, "note": note, **shown}


def _value(value: float) -> Figure:
    return {
        "text": f"{value:,}" if isinstance(value, int) else quantity(value),
        "exact": repr(value),
    }
