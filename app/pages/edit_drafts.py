"""The edit that the page's options ask for, made off the event loop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from warplens.app.limits import check_interactive
from warplens.app.pages.edit_options import Options
from warplens.app.selection import Selection
from warplens.app.workload import check_affordable, refusing_if_slow
from warplens.data import Trajectory
from warplens.data.trajectory import described
from warplens.edit.averaging import Barycenter, barycenter
from warplens.edit.blending import blended
from warplens.edit.marks import as_ranges, checked_events, checked_segments, with_segments
from warplens.edit.matching import Matching, check_alignable, match
from warplens.edit.records import recorded
from warplens.edit.retiming import retimed
from warplens.edit.splicing import Seams
from warplens.edit.transferring import transfer, transferred
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.recipe import admitting, without_window

_GROUPS: dict[str, tuple[str, Callable[[Trajectory], object]]] = {
    "label": ("A’s label", lambda run: run.label),
    "kin": ("Ids like A’s", lambda run: str(run.id).rpartition("/")[0] or None),
    "source": ("A’s source", lambda run: run.source),
    "all": ("The whole file", lambda run: ""),
}


@dataclass(frozen=True, eq=False)
class Draft:
    """A result that has not been kept yet. What only some operations have is None in the others.

    Attributes:
        a: A, with any marks that the visitor has put on it.
        results: What would be kept or downloaded; `result` is the one that is drawn.
        members: Those that were averaged, or that the `results` of a transfer replace.
        measure: The chosen one, without its window if that leaves a member no path.
    """

    operation: str
    a: Trajectory
    b: Trajectory
    measure: Measure
    result: Trajectory
    results: Sequence[Trajectory]
    members: Sequence[Trajectory] = ()
    matching: Matching | None = None
    by_index: Trajectory | None = None
    seams: Seams | None = None
    average: Barycenter | None = None
    suggested: Mapping[str, int] = field(default_factory=dict)


def aligned(a: Trajectory, b: Trajectory, measure: Measure) -> Matching:
    check_alignable(measure)
    check_interactive(measure, a, b)
    return match(a, b, measure)


def draft_of_pair(matching: Matching, options: Options) -> Draft:
    a, b, more = matching.a, matching.b, dict[str, Any]()
    match options.operation:
        case "blend":
            timing = options.weight if options.timing is None else options.timing
            result = blended(matching, options.weight, timing)
            more = {"by_index": blended(matching, options.weight, timing, aligned=False)}
        case "retime":
            result = retimed(matching, options.amount)
        case "splice":
            seams = Seams(matching, options.fade)
            suggested = {"cut": seams.cut(None).a} if len(seams.pairs) else {}
            at = suggested.get("cut") if options.cut is None else options.cut
            if at in seams.pairs[:, 0]:
                suggested["cut_b"] = seams.cut(at).b
            result = seams.spliced(seams.cut(at if options.cut_b is None else (at, options.cut_b)))
            more = {"seams": seams, "suggested": suggested}
        case _:
            a = _marked(a, options)
            result = transferred(matching, checked_events(a), checked_segments(a))
            more = {"members": [b]}
    return Draft(
        options.operation, a, b, matching.measure, result, [result], matching=matching, **more
    )


def draft_of_many(selection: Selection, options: Options, pair: Draft | None) -> Draft:
    """An average; or a transfer to all of B's file, given the one to B."""
    a, b, measure = selection.a, selection.b, selection.measure
    assert measure is not None
    if pair:
        members = list(selection.others)
        measure = admitting(measure, a, members)
        check_affordable(measure, [a], members, len(members))
        with refusing_if_slow(f"A transfer to {len(members):,} trajectories"):
            results = transfer(pair.a, selection.others, measure)
        return replace(
            pair, result=results[str(b.id)], results=list(results), members=members, measure=measure
        )
    found = groups(selection)
    members = found.get(options.group or "", next(iter(found.values())))[1]
    try:
        average = _averaged(members, measure, options)
    except InputError:
        if not measure.values().get("window"):
            raise
        measure = without_window(measure)
        average = _averaged(members, measure, options)
    result = average.trajectory
    return Draft("average", a, b, measure, result, [result], members, average=average)


def groups(selection: Selection) -> dict[str, tuple[str, list[Trajectory]]]:
    """The title and members of each set that can be averaged, none of them twice."""
    runs = recorded(list(selection.runs))
    found: dict[tuple[Trajectory, ...], tuple[str, str]] = {}
    for key, (title, trait) in _GROUPS.items():
        own = trait(selection.a)
        members = [run for run in runs if str(trait(run)) == str(own)] if own is not None else []
        if key == "all" or 1 < len(members) < len(runs):
            found[tuple(members)] = found.get(tuple(members)) or (key, title)
    return {key: (title, list(members)) for members, (key, title) in found.items()}


def marks_of(run: Trajectory) -> dict[str, Any]:
    """The keywords with which `transfer` carries them."""
    segments = {name: as_ranges(covered) for name, covered in checked_segments(run).items()}
    return {"events": checked_events(run), "segments": segments}


def _averaged(members: Sequence[Trajectory], measure: Measure, options: Options) -> Barycenter:
    check_affordable(measure, members, members, len(members) * options.iterations)
    return barycenter(members, measure, options.iterations, spread=True, medoid=options.medoid)


def _marked(a: Trajectory, options: Options) -> Trajectory:
    marks, own = options.marks_on(a), marks_of(a)
    events = own["events"] | {mark.name: mark.step for mark in marks if mark.last is None}
    for mark in (mark for mark in marks if mark.last is not None):
        own["segments"].setdefault(mark.name, []).append((mark.step, mark.last))
    segments = checked_segments(a, own["segments"])
    return described(a, events=events, metadata=with_segments(a.metadata, segments))
