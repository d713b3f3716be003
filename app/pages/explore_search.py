"""What in the collection is like A, or like a part of it?"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from warplens.analysis.curves import Curves
from warplens.analysis.summary import quantity
from warplens.app.catalogue import Column, Handling, Rows
from warplens.app.pages.explore_subject import Population, Subject
from warplens.app.pages.explore_view import COMPARE, Options, Scene, View, figure, waiting
from warplens.app.plots.brush import Brush
from warplens.app.plots.style import TEAL, A, B, swatch
from warplens.app.plots.traced_bundle import Trace
from warplens.app.state import State
from warplens.app.workload import check_affordable
from warplens.data import Trajectory
from warplens.data.selection import take_steps
from warplens.errors import InputError
from warplens.measures import DTWMeasure, Measure
from warplens.measures.recipe import state_metric
from warplens.search import Index
from warplens.search.segments import SegmentMatch, for_segments

_NEIGHBORS, _DRAWN, _MATCHES = 50, 10, 20
_PLAIN_DTW = (
    "from warplens.measures.recipe import state_metric",
    "measure = wl.DTWMeasure(local_metric=state_metric(measure, runs), normalize='path_length')",
)


class _SearchView(View):
    def __init__(self, state: State, options: Options) -> None:
        super().__init__(state, options)
        self._index = lru_cache(1)(Index)

    def _handling(
        self, subject: Subject, ids: Sequence[str], badge: Callable[[int], str]
    ) -> Handling:
        def act(row: int, button: str) -> None:
            self.choose_pair(str(subject.a.id), ids[row], compare=bool(button))

        return Handling(act, buttons=lambda _: [COMPARE], badge=badge)


class NeighborsView(_SearchView):
    def scene(self, subject: Subject, curves: Curves | None, keys: tuple[str, str]) -> Scene:
        population, own = subject.population, Trace(subject.at, A, 3)
        if (rows := self.job(self._search, population, subject.at)) is None:
            return Scene(waiting("Nearest to A"), traces=(own,), legend=[("a", "A")])
        ids, distances = rows.columns["Id"], rows.columns[population.title].tolist()
        if not ids:
            return Scene(rows, sentence="A is alone in its file.", traces=(own,))
        drawn, unit = min(_DRAWN, len(ids)), population.measure.unit
        traces = [Trace(population.positions[id], TEAL) for id in ids[:drawn]]
        chosen = [(population.positions[id], B) for id in ids if subject.badge(id) == "b"]
        figures = [
            figure("Nearest", distances[0], population.measure.label, unit),
            figure("Farthest drawn", distances[drawn - 1], f"of the {drawn} nearest", unit),
            figure("Searched", len(population.runs) - 1, "exactly"),
        ]
        if subject.a.label is not None:
            same = sum(str(subject.a.label) == label for label in rows.columns["Label"][:drawn])
            figures.append(figure("Same label", same, f"of the {drawn} nearest"))
        return Scene(
            rows,
            self._handling(subject, ids, lambda row: subject.badge(ids[row])),
            f"The nearest to A is {ids[0]}, at {quantity(distances[0], unit)}.",
            figures,
            snippets=subject.snippets(
                f"print(wl.Index(runs, measure).query([runs[{subject.a.id!r}]], k={len(ids) + 1}))",
                command=["search", f"--query={subject.a.id}", f"--k={len(ids)}"],
            ),
            highlights=(*chosen, (subject.at, A)),
            traces=tuple(traces),
            legend=[
                ("a", "A"),
                *[("b", "B")] * len(chosen),
                (swatch(TEAL), f"The {drawn} nearest"),
            ],
        )

    def _search(self, population: Population, at: int) -> Rows:
        runs = population.runs
        check_affordable(population.measure, [runs[at]], list(runs), len(runs))
        index = self._index(runs, population.measure)
        (found,), (distances,) = index.query([runs[at]], k=min(_NEIGHBORS + 1, len(runs)))
        others = np.flatnonzero(found != at)[:_NEIGHBORS]
        columns = _named([runs[k] for k in found[others]], runs[at])
        return Rows("Nearest to A", columns | {population.title: distances[others]})


class SegmentView(_SearchView):
    def __init__(self, state: State, options: Options) -> None:
        super().__init__(state, options)
        self.brush = Brush(lambda first, last: options.set(first=first, last=last))
        self._parts: tuple[Any, ...] = (None,)
        self._measure = lru_cache(1)(_open_ended)

    def scene(self, subject: Subject, curves: Curves | None, keys: tuple[str, str]) -> Scene:
        population, a = subject.population, subject.a
        first, last = span = self._span(a)
        self._parts = curves, subject.at, a, span
        fields = [
            self.options.box("first", "From step", first),
            self.options.box("last", "to", last),
        ]
        own = Trace(subject.at, A, 1), Trace.between(subject.at, a, first, last, A, 3)
        legend = [("a", "A and its segment")]
        if (found := self.job(self._search, population, subject.at, span)) is None:
            return Scene(waiting("Matches"), fields=fields, traces=own, legend=legend)

        matches, rows, used = found
        ids, unit = [str(match.id) for match in matches], used.unit
        sentence, figures = f"Steps {first:,} to {last:,} of A occur nowhere else.", []
        if matches:
            best = matches[0]
            sentence = (
                f"Steps {first:,} to {last:,} of A are best matched by steps {best.first:,} to "
                f"{best.last:,} of {best.id}, at {quantity(best.distance, unit)}."
            )
            figures = [
                figure("Best match", best.distance, f"{used.label}, with open ends", unit),
                figure("Last listed", matches[-1].distance, f"of the {len(ids)} best", unit),
                figure("Trajectories", len(set(ids)), "hold those matches"),
            ]
        traces = [
            Trace.between(
                m.index, population.runs[m.index], m.first, m.last, B if is_b else TEAL, 5 + is_b
            )
            for m in reversed(matches)
            for is_b in [subject.badge(str(m.id)) == "b"]
        ]
        reach = f"--steps={first}:{last}", f"--k={_MATCHES + 1}"
        is_own = used is population.measure
        return Scene(
            rows,
            self._handling(subject, ids, lambda row: subject.badge(ids[row])),
            sentence,
            figures,
            fields,
            ["The chosen measure cannot match a part, so this is normalised DTW."] * (not is_own),
            subject.snippets(
                "from warplens.data.selection import take_steps\n",
                *([] if is_own else _PLAIN_DTW),
                f"a = runs[{a.id!r}]",
                f"segment = take_steps(a, a.steps[(a.steps >= {first}) & (a.steps <= {last})])",
                f"print(wl.Index(runs, measure).find_segment(segment, k={_MATCHES + 1}))",
                command=["search", f"--query={a.id}", *reach] if is_own else None,
            ),
            traces=(*sorted(traces, key=lambda each: each.width), *own),
            legend=[*legend, (swatch(TEAL), "Matches"), ("b", "Those in B")],
        )

    def draw(self, subject: Subject | None, failed: bool) -> None:
        self.brush.show(*self._parts if subject else [None], failed=failed)

    def _span(self, a: Trajectory) -> tuple[int, int]:
        """Snapped to valid steps. By default, or if A has none there, the middle third."""
        steps, given = a.steps, (self.options["first"], self.options["last"])
        usual = steps[[len(steps) // 3, 2 * len(steps) // 3]]
        first, last = sorted(
            own if own is not None else other for own, other in zip(given, usual, strict=True)
        )
        inside = steps[(first <= steps) & (steps <= last)]
        first, last = (inside[[0, -1]] if len(inside) else usual).tolist()
        return first, last

    def _search(
        self, population: Population, at: int, span: tuple[int, int]
    ) -> tuple[list[SegmentMatch], Rows, Measure]:
        runs, a, (first, last) = population.runs, population.runs[at], span
        segment = take_steps(a, a.steps[(first <= a.steps) & (a.steps <= last)])
        measure = self._measure(population)
        check_affordable(for_segments(measure), [segment], list(runs), len(runs))
        matches = [
            match
            for match in self._index(runs, measure).find_segment(segment, _MATCHES + 1)
            if match.index != at or match.last < first or match.first > last
        ][:_MATCHES]
        columns = _named([runs[match.index] for match in matches], a)
        columns["From step"] = np.array([match.first for match in matches])
        columns["To"] = np.array([match.last for match in matches])
        columns[Population(runs, measure).title] = np.array([match.distance for match in matches])
        return matches, Rows("Matches", columns, "No matches"), measure


def _open_ended(population: Population) -> Measure:
    """The chosen measure, if it can match a part."""
    measure, first = population.measure, population.runs[0]
    try:
        few = take_steps(first, first.steps[:4])
        Index([few], measure).find_segment(few, 1)
    except InputError:
        return DTWMeasure(
            local_metric=state_metric(measure, list(population.runs)), normalize="path_length"
        )
    return measure


def _named(found: Sequence[Trajectory], a: Trajectory) -> dict[str, Column]:
    labels = ["" if run.label is None else str(run.label) for run in found]
    columns: dict[str, Column] = {"Id": [str(run.id) for run in found], "Label": labels}
    return {"Id": columns["Id"]} if a.label is None else columns
