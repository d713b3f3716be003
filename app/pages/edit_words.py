"""A draft as a sentence, as headline figures, and as the Python that makes it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from warplens.analysis.summary import figure, quantity
from warplens.app.pages.edit_drafts import Draft, marks_of
from warplens.app.selection import Selection
from warplens.app.snippets import code_for, collection_code, fitting_lines, pair_code
from warplens.data import Trajectory
from warplens.edit.plausibility import Feasibility
from warplens.edit.records import RECORD
from warplens.names import counted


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
) -> Iterator[dict[str, Any]]:
    result, made, measure = draft.result, draft.result.metadata[RECORD], draft.measure
    if draft.operation == "transfer":
        records = [each.metadata[RECORD] for each in draft.results]
        shares = [share for own in records for share in own["confidence"].values()]
        whither = "to B" if len(records) == 1 else f"to {len(records):,} trajectories"
        yield figure("Transferred", len(shares), f"marks, {whither}", name="moved")
        lost = sum(len(own["lost"]) for own in records)
        yield figure("Left behind", lost, "on unmatched parts", name="lost")
        for name, pick in ("Mean", np.mean), ("Least", np.min):
            share = float(pick(shares)) if shares else None
            yield figure(
                f"{name} confidence", share, "1 at no local cost", name=name.lower(), absence="–"
            )
        return
    labels = ["Implausible", *["Implausible by index"] * bool(draft.by_index)]
    for place, (name, label) in enumerate(zip(["implausible", "by_index"], labels, strict=False)):
        own = scores[place].scores if scores else np.empty(0)
        note = f"worst score {np.nanmax(own, initial=0):.2f}; the limit is 1" if scores else ""
        yield figure(label, int((own > 1).sum()) if scores else None, note, "steps", name=name)
    if draft.seams:
        unit = measure.local_metric.unit
        yield figure("Cost of the cut", made["cost"], "mean around it", unit, name="seam")
    if draft.average:
        first, last = made["objective"][0], made["objective"][-1]
        note = f"from {quantity(first)}, in {counted(len(made['objective']) - 1, 'iteration')}"
        yield figure("Objective", last, note, measure.unit)
    lasts = "no timestamps"
    if result.times is not None:
        lasts = f"lasting {quantity(float(np.ptp(result.clock)), 's')}"
    yield figure("Length", len(result), lasts, "steps")
    run, distance = nearest or (None, None)
    yield figure(
        "Nearest real one", distance, str(run.id) if run else "", measure.unit, name="exemplar"
    )


def snippets(selection: Selection, draft: Draft, iterations: int) -> dict[str, str]:
    (a, b), made = pair_code(selection), draft.result.metadata[RECORD]
    match draft.operation:
        case "blend":
            call = f"blend({a}, {b}, measure, {made['weight']}, timing={made['timing']})"
        case "retime":
            call = f"retime({a}, {b}, measure, amount={made['amount']})"
        case "splice":
            call = f"splice({a}, {b}, measure, {tuple(made['cut'])}, fade={made['fade']})"
        case "transfer":
            marks = ", ".join(f"{kind}={own!r}" for kind, own in marks_of(draft.a).items())
            targets = b if len(draft.results) == 1 else collection_code(selection)[1]
            call = f"transfer({a}, {targets}, measure, {marks})"
        case _:
            is_whole = len(draft.members) == len(selection.runs)
            members = "runs" if is_whole else f"runs[{made['inputs']!r}]"
            call = f"barycenter({members}, measure, {iterations}).trajectory"
    used = selection if draft.measure is selection.measure else selection.without_window()
    return code_for(used, [*fitting_lines(used), f"edit = wl.{call}"])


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
