"""Which stretches do many trajectories share?"""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from warplens.analysis.corridors import Corridors, traclus
from warplens.analysis.corridors.finding import fits_traclus
from warplens.analysis.curves import Curves, curves_of
from warplens.analysis.projection import TIME
from warplens.app.catalogue import Handling, Rows, Save
from warplens.app.fields import Checkbox, Field
from warplens.app.jobs import Job
from warplens.app.loading_code import flags_of, keywords_of
from warplens.app.pages.explore_subject import Population, Subject
from warplens.app.pages.explore_view import Options, Scene, View, figure, waiting
from warplens.app.plots.bundle import Coloring
from warplens.app.plots.style import CATEGORIES, GREY, TEAL, WORST, swatch
from warplens.app.plots.traced_bundle import Trace
from warplens.app.state import State
from warplens.app.workload import refusing_if_slow
from warplens.data import Collection
from warplens.measures.embedding import EmbeddingMeasure
from warplens.metrics import STATE_METRICS, HaversineMetric, LatentMetric

_MOST_SEGMENTS, _SPATIAL = 1500, 3


class CorridorsView(View):
    def __init__(self, state: State, options: Options) -> None:
        super().__init__(state, options)
        self._drawing: Job[Coloring] = state.new_job()
        self._stretches = lru_cache(1)(_stretches)
        self._chosen: tuple[Corridors, int] | None = None
        self._found: Corridors | None = None

    def scene(self, subject: Subject, curves: Curves | None, keys: tuple[str, str]) -> Scene:
        population, options = subject.population, self.options
        metric = population.measure.local_metric
        # Scaling each dimension suits latents, but would bend the angles of tracks in space.
        is_wanted = "local_metric" in subject.selection.choices.settings or subject.a.dim > _SPATIAL
        fits = fits_traclus(metric) and (is_wanted or not metric.needs_fit)
        fits &= not isinstance(population.measure, EmbeddingMeasure)
        given: dict[str, Any] = {"epsilon": options["epsilon"], "min_lines": options["lines"]}
        given = {name: value for name, value in given.items() if value is not None}
        given |= {"directed": False} if options["directed"] == "false" else {}
        result = self.job(_find, population.runs, metric if fits else None, given)
        self._found = result and result[0]
        if result is None:
            return Scene(waiting("Corridors"), fields=self._fields(None))

        found, rows = result
        coloring = self._drawing(_with_corridors, population, found, keys)
        count, first = len(found.clusters), len(population.runs)
        chosen = self._chosen[1] if self._chosen and self._chosen[0] is found else None
        shown = range(count) if chosen is None else [chosen]
        is_drawn = coloring is not None and TIME not in keys
        stretches = () if chosen is None else self._stretches(population, found, chosen)
        lines = [
            Trace(
                first + k, WORST if stretches else _color(k), 3, has_arrow=found.settings.directed
            )
            for k in reversed(shown if is_drawn else [])
        ]
        legend = [(swatch(TEAL), "Corridors, each in a colour")]
        if chosen is not None:
            legend = [
                (swatch(WORST), f"Corridor {chosen}"),
                (swatch(_color(chosen)), "Stretches in it"),
            ]
        suffix = ".geojson" if found.unit == HaversineMetric.unit else ".csv"
        name, text = subject.file_name(f"_corridors{suffix}"), partial(found.text, suffix)
        notes = ["Click a corridor to see the stretches in it, and again to see all corridors."]
        notes += ["Corridors have no time: choose two coordinates."] * (TIME in keys)
        notes += ["Lengths are the data’s own here, not the sidebar’s local metric’s."] * (not fits)
        keywords = keywords_of(given) + ", local_metric=measure.local_metric" * fits
        flags = flags_of(given | {"local_metric": metric.key if fits else None})
        is_named = subject.selection.flat_settings.get("local_metric") in STATE_METRICS
        return Scene(
            rows,
            Handling(
                lambda row, _: self._choose(row), color=lambda k: _color(k) if k in shown else GREY
            ),
            found.sentence,
            [
                figure("Corridors", count, "by TRACLUS"),
                figure(
                    "Segments", len(found.segments), f"{(found.labels >= 0).sum():,} in corridors"
                ),
                figure(
                    "Radius", found.settings.epsilon, _origin(given, "epsilon", "ε"), found.unit
                ),
                figure(
                    "Least lines", found.settings.min_lines, _origin(given, "min_lines", "MinLns")
                ),
            ],
            [*self._fields(found), Save(name="save", label="Corridors", file_name=name, text=text)],
            notes,
            subject.snippets(
                f"print(wl.traclus(runs{keywords}))",
                command=["cluster", "--method=traclus", *flags] if is_named or not fits else None,
                with_measure=False,
            ),
            coloring,
            traces=(*stretches, *lines),
            legend=[*legend, ("link", "Trajectories")],
        )

    def pick(self, subject: Subject, number: int) -> None:
        if (corridor := number - len(subject.population.runs)) >= 0:
            self._choose(corridor)

    def _choose(self, number: int) -> None:
        if self._found:
            self._chosen = None if self._chosen == (self._found, number) else (self._found, number)
            self.state.refresh()

    def _fields(self, found: Corridors | None) -> list[Field]:
        options = self.options
        epsilon, lines = (
            (found.settings.epsilon, found.settings.min_lines) if found else (None, None)
        )
        return [
            options.box("epsilon", "ε", epsilon),
            options.box("lines", "Least lines", lines),
            Checkbox(
                name="explore_directed",
                label="Directed",
                help="Opposite directions are different corridors.",
                value=options["directed"] != "false",
                change=lambda text: options.set(directed=text.lower()),
            ),
        ]


def _find(
    runs: Collection, metric: LatentMetric | None, given: dict[str, Any]
) -> tuple[Corridors, Rows]:
    with refusing_if_slow(f"TRACLUS on {len(runs):,} trajectories", "a smaller ε, fewer of them"):
        found = traclus(runs, local_metric=metric, **given)
    columns = {
        "Corridor": np.arange(len(found.clusters)),
        "Trajectories": np.array([len(own.ids) for own in found.clusters]),
        "Segments": np.array([len(own.segments) for own in found.clusters]),
        f"Length ({found.unit})" if found.unit else "Length": np.array(
            [own.length for own in found.clusters]
        ),
    }
    return found, Rows("Corridors", columns, "No corridors")


def _with_corridors(population: Population, found: Corridors, keys: tuple[str, str]) -> Coloring:
    """The representatives follow the trajectories, so that all share one projection."""
    lines = [] if TIME in keys else [own.representative for own in found.clusters]
    curves = curves_of([*population.runs, *lines], population.measure.local_metric, keys)
    return Coloring(curves, np.zeros(len(curves), np.int64), (GREY,))


def _stretches(population: Population, found: Corridors, number: int) -> tuple[Trace, ...]:
    rows = found.clusters[number].segments
    own = found.segments[rows[:: len(rows) // _MOST_SEGMENTS + 1]]
    return tuple(
        Trace.between(owner, population.runs[owner], first, last, _color(number) + "80", 1)
        for owner, (first, last) in zip(own.owners.tolist(), own.steps.tolist(), strict=True)
    )


def _color(number: int) -> str:
    return CATEGORIES[number % len(CATEGORIES)]


def _origin(given: dict[str, Any], name: str, symbol: str) -> str:
    return f"{symbol}, {'as you set it' if name in given else 'from the data'}"
