"""The Explore page: what in my collection is like this, and what is unlike everything?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from warplens import assets
from warplens.analysis.curves import curves_of
from warplens.app.catalogue import Pager
from warplens.app.components import Catalogue, Form, Grid, Verdict
from warplens.app.fields import Note, Switch
from warplens.app.jobs import Job
from warplens.app.long_jobs import STOPPED
from warplens.app.pages.axis_menus import axis_keys, axis_menus
from warplens.app.pages.explore_clusters import ClustersView
from warplens.app.pages.explore_corridors import CorridorsView
from warplens.app.pages.explore_review import ReviewView
from warplens.app.pages.explore_search import NeighborsView, SegmentView
from warplens.app.pages.explore_subject import Population, Subject
from warplens.app.pages.explore_view import VIEWS, Options, Scene, View, waiting
from warplens.app.plots.bundle import Coloring
from warplens.app.plots.style import GREY
from warplens.app.plots.traced_bundle import TracedBundle
from warplens.app.selection import Selection
from warplens.app.state import State
from warplens.app.ways_out import WaysOut
from warplens.data.compatibility import check_comparable


class ExplorePage:
    def __init__(self, state: State) -> None:
        self._state = state
        self._options = options = Options(state)
        self._clusters, self._segment = ClustersView(state, options), SegmentView(state, options)
        self._views: dict[str, View] = {
            "clusters": self._clusters,
            "neighbours": NeighborsView(state, options),
            "segment": self._segment,
            "review": ReviewView(state, options),
            "corridors": CorridorsView(state, options),
        }
        self._pagers = {name: Pager(state.refresh) for name in VIEWS}
        self._projecting: Job[Coloring] = state.new_job()
        self._latest: tuple[Selection, Subject | None] | None = None
        self._subject: Subject | None = None
        self._scene = Scene(waiting(""))

        self._verdict = Verdict(waiting="Exploring… The first run also compiles the kernels.")
        self._ways_out = WaysOut(state, self._verdict)
        self._tools, self._table = Catalogue(arrangement="inline"), Catalogue()
        self._axes = Form(arrangement="inline")
        self._bundle = TracedBundle(
            state, self._pick, heading="All trajectories", controls=self._axes
        )
        bars = _grid("bars", *(view.job.bar for view in self._views.values()))
        self._strip = _grid("strip", self._segment.brush.card, is_hidden=True)
        self._main = _grid("pair", self._bundle.card, self._table, css_classes=[self._name])
        cards = self._clusters.map.card, self._clusters.matrix.card
        self._below = _grid("pair", *cards, css_classes=["clusters", "below"])
        tools = _grid("tools", self._tools, bars)
        self.layout = _grid("explore", self._verdict, tools, self._strip, self._main, self._below)

    @property
    def _name(self) -> str:
        return str(self._options["view"] or "clusters")

    def to_query(self) -> Mapping[str, Any]:
        return self._options.query

    def compute(self) -> None:
        self._ways_out.compute()
        self._subject = subject = self._current_subject()
        self._scene = Scene(waiting(""))
        if subject:
            keys = self._axis_keys(subject)
            grey = self._projecting(_all_grey, subject.population, keys)
            scene = self._views[self._name].scene(subject, grey.curves if grey else None, keys)
            self._scene = replace(scene, coloring=scene.coloring or grey)
        self._bundle.compute(self._scene.coloring)

    def draw(self) -> None:
        state, subject, scene, name = self._state, self._subject, self._scene, self._name
        for view in self._views.values():
            if view is self._views[name]:
                view.job.draw()
            else:
                view.job.bar.status = "idle"
        problem, is_stopped = state.problem or "", self._views[name].job.bar.status == "stopped"
        self._verdict.param.update(
            sentence=scene.sentence or STOPPED * is_stopped,
            figures=list(scene.figures),
            snippets=dict(scene.snippets),
            problem=problem,
        )
        self._ways_out.draw()
        change = self._options.changing("view")
        switch = Switch(name="explore_view", help="View", options=VIEWS, value=name, change=change)
        self._tools.present([switch, *scene.fields])
        is_measured = subject and name not in ("segment", "corridors")
        notes = [*scene.notes, *(subject.notes if subject and is_measured else ())]
        table = self._pagers[name].field(scene.rows, scene.handling)
        self._table.present([table, Note(name="remarks", lines=notes)])

        self._main.css_classes = [name]
        self._strip.is_hidden, self._below.is_hidden = name != "segment", name != "clusters"
        # Cards that are out of sight await nothing.
        for own, grid in ((self._clusters, self._below), (self._segment, self._strip)):
            is_idle = bool(grid.is_hidden or problem or is_stopped)
            own.draw(None if grid.is_hidden else subject, is_idle)
        self._bundle.show(scene.coloring, scene.highlights, failed=bool(problem))
        if subject and scene.coloring:
            self._bundle.trace(scene.coloring.curves, scene.traces)
            self._bundle.card.legend = [list(entry) for entry in scene.legend]
            keys = self._axis_keys(subject)
            self._axes.present(axis_menus(subject.a, keys, self._look, "explore_"))

    def _current_subject(self) -> Subject | None:
        """While only A or B is changing, the last one stands, so that its long job goes on."""
        state, (selection, subject) = self._state, self._latest or (None, None)
        if state.selection is None:
            choices = selection and replace(selection.choices, a=state.choices.a, b=state.choices.b)
            return subject if choices == state.choices else None
        if state.selection is not selection:
            subject = Subject.of(state.selection, subject)
            self._latest = state.selection, subject
        return subject

    def _axis_keys(self, subject: Subject) -> tuple[str, str]:
        return axis_keys(subject.a, self._options["x"], self._options["y"])

    def _look(self, menu: str, key: str) -> None:
        self._options.set(**{menu[-1]: key})

    def _pick(self, number: int) -> None:
        if self._subject:
            self._views[self._name].pick(self._subject, number)


def _all_grey(population: Population, keys: tuple[str, str]) -> Coloring:
    check_comparable(runs := list(population.runs))
    curves = curves_of(runs, population.measure.local_metric, keys)
    return Coloring(curves, np.zeros(len(curves), np.int64), (GREY,))


def _grid(arrangement: str, *items: Any, **more: Any) -> Grid:
    sheets = [assets.text("explore.css")]
    return Grid(arrangement=arrangement, items=list(items), stylesheets=sheets, **more)
