"""Which groups does the collection fall into?"""

from dataclasses import asdict
from functools import lru_cache, partial
from importlib.util import find_spec

import numpy as np

from warplens.analysis.clusters.clustering import Method
from warplens.analysis.clusters.methods import METHODS, NOISE
from warplens.analysis.curves import Curves
from warplens.analysis.ordered_matrix import PooledMatrix
from warplens.app.catalogue import Handling, Save
from warplens.app.fields import Field, Select
from warplens.app.loading_code import flags_of, keywords_of
from warplens.app.pages.explore_subject import Population, Subject
from warplens.app.pages.explore_survey import COLORS, SAMPLE, Found, Survey, rows_of
from warplens.app.pages.explore_view import COMPARE, Options, Scene, View, figure
from warplens.app.plots.bundle import Coloring
from warplens.app.plots.collection_map import CollectionMap
from warplens.app.plots.distance_matrix import DistanceMatrix
from warplens.app.plots.style import CATEGORIES, GREY, A, swatch
from warplens.app.state import State
from warplens.extras import how_to_install

_HAS_KMEDOIDS = find_spec("kmedoids") is not None


class ClustersView(View):
    def __init__(self, state: State, options: Options) -> None:
        super().__init__(state, options)
        self.map = CollectionMap(lambda id: state.choose(a=id))
        self.matrix = DistanceMatrix(
            state, self._open_cell, heading="Distances", caption="Click a cell to compare that pair"
        )
        self._survey, self._bare_rows = lru_cache(1)(Survey), lru_cache(1)(rows_of)
        self._coloring = lru_cache(1)(
            lambda curves, own: Coloring(curves, own.layers, COLORS, by_majority=True)
        )
        self._early: tuple[tuple[Population, Method], Found] | None = None
        self._found: Found | None = None
        self._pooled: PooledMatrix | None = None

    def scene(self, subject: Subject, curves: Curves | None, keys: tuple[str, str]) -> Scene:
        population, method = subject.population, self._method(subject)
        self._found = found = self._latest(population, method)
        self._pooled = self.matrix.compute(found.matrix if found else None)
        ids = population.runs.ids

        def act(row: int, button: str) -> None:
            if button:
                self.choose_pair(str(subject.a.id), ids[row], compare=True)
            else:
                self.state.choose(a=ids[row])

        handling = Handling(
            act,
            buttons=lambda row: [f"{COMPARE} with A"] * (row != subject.at),
            badge=lambda row: subject.badge(ids[row]),
            color=lambda row: COLORS[found.layers[row]] if found else "",
        )
        fields, highlights = self._fields(method, found), ((subject.at, A),)
        if found is None:
            rows = self._bare_rows(population.runs)
            return Scene(rows, handling, fields=fields, highlights=highlights, legend=[("a", "A")])

        own, count = found.clustering, len(found.clustering.exemplars)
        name, text = subject.file_name("_clusters.csv"), partial(own.text, ".csv")
        given = {k: v for k, v in asdict(method).items() if v is not None and k != "name"}
        given |= {"method": method.name, "sample": SAMPLE}
        legend = [
            (swatch(color), str(k) if k else "Cluster 0")
            for k, color in enumerate(CATEGORIES[:count])
        ]
        return Scene(
            found.rows,
            handling,
            found.sentence,
            _figures(found, subject),
            [
                *fields,
                *[Save(name="save", label="Clusters", file_name=name, text=text)] * found.is_whole,
            ],
            own.notes,
            subject.snippets(
                f"print(wl.cluster(runs, measure{keywords_of(given)}))",
                command=["cluster", *flags_of(given)],
            ),
            self._coloring(curves, found) if curves else None,
            highlights,
            legend=[("a", "A"), *legend, *[(swatch(GREY), "Others")] * (not found.layers.all())],
        )

    def draw(self, subject: Subject | None, failed: bool) -> None:
        found = self._found if subject else None
        if subject is None or found is None:
            self.map.show(None, failed=failed)
            self.matrix.show(None, failed=failed)
            return
        place = np.flatnonzero(found.clustering.sample == subject.at)
        self.map.show(found.dots, int(place[0]) if len(place) else -1)
        colors = (*CATEGORIES, *[GREY] * (len(found.clustering.exemplars) + 1))
        self.matrix.show(self._pooled, colors, colors)

    def _method(self, subject: Subject) -> Method:
        """A number that was meant for a larger file gives way."""
        name, most = (
            self.options["method"] or "hierarchical",
            min(len(subject.population.runs), SAMPLE),
        )
        count = self.options["smallest" if name == "hdbscan" else "clusters"]
        count = count if count and count <= most else None
        return Method(name, min_cluster_size=count) if name == "hdbscan" else Method(name, count)

    def _fields(self, method: Method, found: Found | None) -> list[Field]:
        menu = Select(
            name="explore_method",
            label="Method",
            options=METHODS,
            refused={} if _HAS_KMEDOIDS else {"kmedoids": how_to_install("kmedoids")},
            value=method.name,
            change=self.options.changing("method"),
        )
        if method.name == "hdbscan":
            return [menu, self.options.box("smallest", "Smallest", None)]
        count = len(found.clustering.exemplars) if found else None
        return [menu, self.options.box("clusters", "Clusters", count)]

    def _latest(self, population: Population, method: Method) -> Found | None:
        """The sample's clusters show while the rest are assigned."""
        if self._early is None or self._early[0] != (population, method):
            found: Found | None = self.job(self._find, population, method, False)
            if found is None:
                return None
            self._early = (population, method), found
        early = self._early[1]
        return early if early.is_whole else self.job(self._find, population, method, True) or early

    def _find(self, population: Population, method: Method, assign: bool) -> Found:
        return self._survey(population).clustered(method, assign)

    def _open_cell(self, row: int, column: int) -> None:
        if self._found:
            self.choose_pair(self._found.dots.ids[row], self._found.dots.ids[column], compare=True)


def _figures(found: Found, subject: Subject) -> list[dict[str, object]]:
    own, unplaced = found.clustering, "in none" if found.is_whole else "not assigned yet"
    sizes, label = own.sizes.tolist(), int(own.labels[subject.at])
    sampled = "all of them" if len(own.sample) == len(own.ids) else f"of {len(own.ids):,}"
    like = unplaced if label == NOISE else f"like {own.ids[own.exemplars[label]]}"
    return [
        figure("Clusters", len(sizes), f"by {subject.population.measure.label}"),
        figure("Silhouette", own.silhouette, "above 0.7 is well apart"),
        figure("Largest", max(sizes, default=None), f"the smallest has {min(sizes, default=0):,}"),
        figure("Clustered", len(own.sample), sampled),
        figure("A’s cluster", None if label == NOISE else label, like),
    ]
