"""What the four cards show of a draft."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from warplens.analysis.projection import COMPONENTS, TIME
from warplens.app.pages.edit_drafts import Draft
from warplens.app.plots.sketch import Dots, Sketch, Stroke
from warplens.app.plots.style import GREY, SUBSTITUTED, TEAL, WORST, A, B
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.edit.canvas import Canvas
from warplens.edit.marks import checked_events, checked_segments
from warplens.edit.plausibility import Feasibility, Transitions
from warplens.edit.records import RECORD
from warplens.edit.retiming import time_at
from warplens.edit.transferring import confidence
from warplens.errors import InputError

_MOST_MEMBERS, _MOST_LABELS = 40, 30
_FAINT = f"{GREY}66"
_FLAGGED = ("worst", "Implausible")


@dataclass(frozen=True, eq=False)
class Review:
    """`scores` are the result's, then any of the blend by index; none while they are awaited."""

    sketches: Sequence[Sketch]
    scores: Sequence[Feasibility]


def review(
    draft: Draft, canvas: Canvas, keys: tuple[str, str], transitions: Transitions | str | None
) -> Review:
    """`transitions` is None while they are being prepared, and text if they cannot be."""
    scores, absence = [], transitions if isinstance(transitions, str) else "Computing…"
    if isinstance(transitions, Transitions) and draft.operation != "transfer":
        try:
            scores = [transitions.score(run) for run in (draft.result, draft.by_index) if run]
        except InputError as error:
            absence = str(error)
    return Review(list(_Sketcher(draft, canvas, keys, scores).sketches(absence)), scores)


@dataclass
class _Sketcher:
    draft: Draft
    canvas: Canvas
    keys: tuple[str, str]
    scores: Sequence[Feasibility]

    def sketches(self, absence: str) -> Iterator[Sketch]:
        draft = self.draft
        over_time = TIME, next((key for key in self.keys if key != TIME), "0")
        if draft.operation == "transfer":
            yield self._marked("Both trajectories", self.keys, (draft.a, A), (draft.result, B))
            on_a = self._marked("Marks on A", over_time, (draft.a, A))
            yield replace(on_a, caption="Click to mark", steps_of_a=on_a.strokes[0].x)
            yield self._confidence()
            yield self._marked("Transferred to B", over_time, (draft.result, B))
            return
        yield self._routes("Blended along the alignment" if draft.by_index else "Result", self.keys)
        if draft.by_index:
            yield self._routes("Blended by index", self.keys, is_by_index=True)
        else:
            yield {"retime": self._clock, "splice": self._cuts}.get(draft.operation, self._fall)()
        yield self._spread() if draft.average else self._routes("Over time", over_time)
        yield self._feasibility(absence)

    def _curve(self, run: Trajectory, keys: Sequence[str]) -> tuple[Floats, Floats]:
        return self.canvas.along(run, keys[0]), self.canvas.along(run, keys[1])

    def _in(self, keys: Sequence[str], heading: str, **parts: object) -> Sketch:
        has_one_scale = TIME not in keys and (keys[0] in COMPONENTS) == (keys[1] in COMPONENTS)
        x, y = map(self.canvas.title, keys)
        return Sketch(heading, x, y, has_one_scale=has_one_scale, **parts)  # type: ignore[arg-type]

    def _routes(self, heading: str, keys: Sequence[str], is_by_index: bool = False) -> Sketch:
        draft = self.draft
        inputs, legend = [(draft.a, A), (draft.b, B)], [("a", "A"), ("b", "B")]
        if draft.average:
            shown = draft.members[:: -(-len(draft.members) // _MOST_MEMBERS)]
            inputs, heading = [(run, _FAINT) for run in shown], "Average and members"
            some = (
                f"{len(shown)} of {len(draft.members):,}" if shown != draft.members else "Members"
            )
            legend = [("link", some)]
            if medoid := draft.average.medoid:
                inputs, legend = (
                    [*inputs, (medoid, SUBSTITUTED)],
                    [*legend, ("substituted", "Medoid")],
                )
        run, color, entry = draft.result, TEAL, ("profile", "Result")
        if is_by_index and draft.by_index:
            run, color, entry = draft.by_index, SUBSTITUTED, ("substituted", "By index")
        x, y = self._curve(run, keys)
        flagged = self.scores[is_by_index].implausible if self.scores else run.steps[:0]
        strokes = [Stroke(*self._curve(each, keys), own, 1.1) for each, own in inputs]
        # An input stays visible where the result runs along it.
        strokes.insert(len(strokes) if draft.average else 0, Stroke(x, y, color, 3.25))
        dots = [
            Dots(x[run.steps[:1]], y[run.steps[:1]], color),
            Dots(x[flagged], y[flagged], WORST, "diamond", 12),
        ]
        legend += [entry, *[_FLAGGED] * bool(len(flagged))]
        return self._in(keys, heading, strokes=strokes, dots=dots, legend=legend)

    def _marked(self, heading: str, keys: Sequence[str], *sides: tuple[Trajectory, str]) -> Sketch:
        strokes, dots, has_segments = [], [], False
        for run, color in sides:
            strokes.append(Stroke(*(curve := self._curve(run, keys)), color, 1.75))
            events, segments = checked_events(run), checked_segments(run)
            for covered in segments.values():
                strokes.append(
                    Stroke(np.where(covered, curve[0], np.nan), curve[1], f"{TEAL}80", 7)
                )
            starts = [*events.values(), *(int(covered.argmax()) for covered in segments.values())]
            is_labelled = len(sides) == 1 and len(starts) <= _MOST_LABELS
            labels = [str(name) for name in (*events, *segments)] if is_labelled else []
            dots.append(Dots(curve[0][starts], curve[1][starts], color, size=12, labels=labels))
            has_segments |= bool(segments)
        legend = [("a", "A") if color == A else ("b", "B") for _, color in sides]
        legend += [("start", "Mark"), *[("reachable", "Segment")] * has_segments]
        return self._in(keys, heading, strokes=strokes, dots=dots, legend=legend)

    def _confidence(self) -> Sketch:
        assert self.draft.matching is not None
        a, matching = self.draft.a, self.draft.matching
        shares, x = confidence(matching, matching.partners().costs), self.canvas.along(a, TIME)
        marked = [*checked_events(a).values()]
        return Sketch(
            "Confidence along A",
            self.canvas.title(TIME),
            ["Confidence", "0 to 1"],
            [*(_level(x, level, _FAINT) for level in (0, 1)), Stroke(x, shares, TEAL, 1.75)],
            [Dots(x[marked], shares[marked], A, size=12)],
            [("profile", "Blank where A is unmatched")],
            steps_of_a=x,
        )

    def _clock(self) -> Sketch:
        a, b, result, matching = self.draft.a, self.draft.b, self.draft.result, self.draft.matching
        assert matching is not None
        (in_a, in_b), old = matching.warp.T, a.clock - a.clock[0]
        theirs = Stroke(time_at(a, in_a) - a.clock[0], time_at(b, in_b) - b.clock[0], B)
        full = result.metadata[RECORD]["amount"]
        new = result.clock - (1 - full) * a.clock[0] - full * b.clock[0]
        return Sketch(
            "Old clock against new",
            ["A’s time", "steps" if a.times is None else "s"],
            ["New time", "steps" if b.times is None else "s"],
            [Stroke(old, new, TEAL, 3.25), Stroke(old, old, A), theirs],
            legend=[("a", "A’s clock"), ("b", "B’s clock"), ("profile", "Result")],
        )

    def _cuts(self) -> Sketch:
        seams, made = self.draft.seams, self.draft.result.metadata[RECORD]
        assert seams is not None
        steps, least = np.arange(len(self.draft.a), dtype=float), np.full(len(self.draft.a), np.nan)
        np.fmin.at(least, seams.pairs[:, 0], seams.costs)
        cheap = np.array(seams.cheapest(5)).reshape(-1, 3)
        chosen = Dots(np.array(made["cut"][:1]), np.array([made["cost"]]), TEAL, size=14)
        return Sketch(
            "Cost of cutting",
            ["Step of A"],
            ["Cost", self.draft.measure.local_metric.unit],
            [_level(steps, 0, _FAINT), Stroke(steps, least, GREY, 1.75)],
            [Dots(cheap[:, 0], cheap[:, 2], GREY), chosen],
            [("start", "Suggested"), ("own", "Chosen")],
            "Click to cut",
            steps_of_a=steps,
        )

    def _fall(self) -> Sketch:
        assert self.draft.average is not None
        objective, measure = self.draft.average.objective, self.draft.measure
        rounds = np.arange(len(objective), dtype=float)
        return Sketch(
            "Objective",
            ["Iteration"],
            ["Objective", measure.unit],
            [Stroke(rounds, objective, TEAL, 1.75)],
            [Dots(rounds, objective, TEAL, size=7)],
            [("profile", f"{measure.label}, mean over the members")],
        )

    def _spread(self) -> Sketch:
        assert self.draft.average is not None and self.draft.average.spread is not None
        x = self.canvas.along(self.draft.result, TIME)
        return Sketch(
            "Spread along it",
            self.canvas.title(TIME),
            ["Spread", self.draft.measure.local_metric.unit],
            [_level(x, 0, _FAINT), Stroke(x, self.draft.average.spread, TEAL, 1.75)],
            legend=[("profile", "Mean cost to the members’ aligned states")],
        )

    def _feasibility(self, absence: str) -> Sketch:
        axes = self.canvas.title(TIME), ["Score", "1 is the limit"]
        if not self.scores:
            return Sketch("Feasibility", *axes, [], absence=absence)
        own, *by_index = self.scores
        x = self.canvas.along(self.draft.result, TIME)
        strokes = [_level(x, 0, _FAINT), _level(x, 1, WORST)._replace(dash="dashed")]
        legend = [("profile", "Result"), *[("substituted", "By index")] * len(by_index), _FLAGGED]
        if by_index and self.draft.by_index:
            other = self.canvas.along(self.draft.by_index, TIME)
            strokes.append(Stroke(other, by_index[0].scores, SUBSTITUTED, 1.25))
        return Sketch(
            "Feasibility",
            *axes,
            [*strokes, Stroke(x, own.scores, TEAL, 2)],
            [Dots(x[own.implausible], own.scores[own.implausible], WORST, "diamond", 12)],
            legend,
            "By your model" if own.method == "model" else "Against the file’s transitions",
        )


def _level(x: Floats, y: float, color: str) -> Stroke:
    return Stroke(np.array([np.nanmin(x), np.nanmax(x)]), np.full(2, float(y)), color, 1)
