"""The Compare page: how, where and when do these two differ?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from warplens.analysis.cost_raster import tables_of
from warplens.app.components import Form, Grid, Player, Verdict
from warplens.app.fields import Field, Number, Switch
from warplens.app.jobs import Job
from warplens.app.pages.compare_details import Details, show_if_aligned
from warplens.app.pages.compare_findings import Finder, Findings
from warplens.app.pages.compare_options import COSTS, Options, parse_leash
from warplens.app.pages.compare_words import figures, walk_columns
from warplens.app.plots.cost_matrix import CostMatrix, margin_coordinate
from warplens.app.plots.figure import skipping_repeats
from warplens.app.plots.free_space import FreeSpaceDiagram
from warplens.app.plots.plane import Plane
from warplens.app.plots.zoom import Size, reported_view
from warplens.app.report.button import ReportButton
from warplens.app.selection import Selection
from warplens.app.snippets import snippets
from warplens.app.state import State
from warplens.app.ways_out import WaysOut
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import TrajectoryComparison

_FIRST_PIXELS = (320, 320)  # Until the browser has said how large the plots are.
_TIME_TO_PAINT = 1.0  # Seconds.
_LEASH_REACH, _LEASH_STEPS = 3, 300  # So that one step is 1% of the distance.


class ComparePage:
    def __init__(self, state: State) -> None:
        self._state, self._finder, self._found = state, Finder(state), Findings()
        self._options = Options.from_query(state.query, state.notices.append)
        self._options_are_for: Selection | None = None
        self._is_framed = False
        self._pixels: dict[str, Size] = {"costs": _FIRST_PIXELS, "free": _FIRST_PIXELS}

        self._report, self._player, self._plane = ReportButton(state), Player(), Plane()
        self._verdict = Verdict(controls=self._report.view)
        self._ways_out = WaysOut(state, self._verdict)
        self._costs_form, self._leash_form = Form(arrangement="inline"), Form(arrangement="inline")
        self._matrix = CostMatrix(self._plane, self._costs_form)
        self._diagram = FreeSpaceDiagram(self._plane, self._leash_form)
        self._matrix.card.on_msg(partial(self._follow_view, "costs"))
        self._diagram.card.on_msg(partial(self._follow_view, "free"))
        centre = Grid(arrangement="centre", items=[self._matrix.card, self._diagram.card])

        self._below = Grid()
        self._details: Details | None = None
        self._has_painted = False
        self._painting: Job[bool] = state.new_job(_TIME_TO_PAINT)
        self.layout = Grid(
            arrangement="page", items=[self._verdict, centre, self._below, self._player]
        )
        self._show_alignment = skipping_repeats(self._draw_alignment)
        self._snippets = lru_cache(1)(snippets)

    def to_query(self) -> Mapping[str, Any]:
        return self._options.to_query()

    def compute(self) -> None:
        self._ways_out.compute()
        if selection := self._state.selection:
            self._forget_options_of(self._options_are_for or selection, selection)
            self._options_are_for = selection
        self._found = self._finder.find(self._options, self._pixels["costs"], self._pixels["free"])
        self._report.compute(_write_report, selection, self._found.result)
        if self._details is None and self._are_details_due():
            self._details = Details(self._state, self._look, [self._matrix, self._diagram])
        if self._details:
            self._details.compute(self._found, self._options)

    def draw(self) -> None:
        found, selection = self._found, self._state.selection
        failed = self._state.problem is not None
        self._draw_verdict(selection)
        self._ways_out.draw()
        self._report.draw()
        self._show_alignment(found.pairing)
        if selection and found.result:
            self._frame_new_pair(selection.a, selection.b)
            self._costs_form.present(self._costs_fields(selection))
            self._leash_form.present(self._leash_fields())
        along = found.axes and margin_coordinate(found.axes)
        show_if_aligned(self._matrix, found, found.costs, along, failed=failed)
        self._diagram.show(found.pairing, found.space, found.free, failed=failed)
        if self._details:
            self._details.draw(found, self._options, self._snippets(selection).values())
            if not self._below.items:
                self._below.items = self._details.grids

    def _are_details_due(self) -> bool:
        """Each plot costs the browser about 0.1 s, so those below wait for the first two: until
        the browser says that it has painted them, or has had the time to."""
        if not self._state.has_loaded:
            return False
        return self._has_painted or bool(self._found.free and self._painting(lambda: True))

    def _look(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self._state.refresh()

    def _forget_options_of(self, old: Selection, new: Selection) -> None:
        """A zoom belongs to one pair, an ε also to its metric, a stretch to one result, and axes
        to one file."""
        if (old.a, old.b) != (new.a, new.b):
            self._options = replace(self._options, zoom=None, leash=None)
            self._is_framed = False
        if (old.a, old.b, old.flat_settings) != (new.a, new.b, new.flat_settings):
            self._options = replace(self._options, stretch=None)
        if _geometry(old) != _geometry(new):
            self._options = replace(self._options, leash=None)
        if old.readings[0] != new.readings[0]:
            self._options = replace(self._options, x=None, y=None)

    def _follow_view(self, plot: str, event: Any) -> None:
        zoom, self._pixels[plot] = reported_view(event.data)
        self._has_painted |= plot == "free"
        self._look(zoom=zoom)

    def _set_leash(self, text: str) -> None:
        try:
            leash = parse_leash(text)
        except InputError as error:
            self._state.notify(str(error))
        else:
            space = self._found.space
            self._look(leash=None if space and leash == space.distance else leash)

    def _draw_verdict(self, selection: Selection | None) -> None:
        found = self._found
        result, frechet = found.result, found.space.frechet if found.space else None
        self._verdict.param.update(
            sentence=found.sentence,
            figures=figures(result, frechet, found.standing) if result else [],
            problem=self._state.problem or "",
            snippets=self._snippets(selection),
        )

    def _frame_new_pair(self, a: Trajectory, b: Trajectory) -> None:
        """Only once: after that, the browser decides the zoom."""
        if not self._is_framed:
            whole, shown = (each.viewport(a, b, (1, 1)) for each in (Options(), self._options))
            self._plane.frame(whole, shown)
            self._is_framed = True

    def _draw_alignment(self, result: TrajectoryComparison | None) -> None:
        self._player.alignment = walk_columns(result) if result else {}

    def _costs_fields(self, selection: Selection) -> Iterator[Field]:
        if (measure := selection.measure) and len(tables := tables_of(measure)) > 1:
            yield Switch(
                name="costs",
                help="Costs",
                options={table: COSTS[table] for table in tables},
                value=self._options.table(measure),
                change=lambda costs: self._look(costs=None if costs == tables[0] else costs),
            )

    def _leash_fields(self) -> Iterator[Field]:
        if space := self._found.space:
            high = _LEASH_REACH * space.distance or 1.0
            yield Number(
                name="leash",
                label="ε",
                help="The longest leash allowed",
                value=space.distance if self._options.leash is None else self._options.leash,
                change=self._set_leash,
                low=0,
                high=high,
                step=high / _LEASH_STEPS,
                mark=space.distance,
                mark_label="= distance",
            )


def _write_report(selection: Selection, _: TrajectoryComparison) -> str:
    from warplens.app.report.pair import pair_report  # The first view need not wait for it.

    assert selection.measure is not None
    sides = [reading.runs for reading in selection.readings]
    code = list(snippets(selection).values())
    return pair_report(selection.a, selection.b, selection.measure, *sides, code=code)


def _geometry(selection: Selection) -> object:
    """What gives a leash its length."""
    measure = selection.measure
    return measure and (measure.local_metric, measure.z_normalize)
