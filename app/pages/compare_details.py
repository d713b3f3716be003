"""The Compare page's views below the fold."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from warplens.app.components import Facts, Form, Grid
from warplens.app.jobs import Job
from warplens.app.pages.axis_menus import axis_menus
from warplens.app.pages.compare_findings import Findings
from warplens.app.pages.compare_measures import MeasureTable
from warplens.app.pages.compare_mismatches import AnyFigure, Inspection, Mismatches, Rows, inspect
from warplens.app.pages.compare_options import Options, parse_stretch
from warplens.app.pages.compare_words import contract
from warplens.app.plots.profiles import CostProfile, LagProfile
from warplens.app.plots.routes import Routes
from warplens.app.plots.shape_timing import ShapeTiming
from warplens.app.state import State

_INSPECTION_DELAY = 0.15  # Seconds after a new result, so that its first plots are painted first.
_UNALIGNED = "This measure pairs no states"


class Details:
    def __init__(
        self, state: State, change_options: Callable[..., None], planes: Sequence[AnyFigure]
    ) -> None:
        self._state, self._change_options = state, change_options
        self._axes, self._facts = Form(arrangement="inline"), Facts(heading="Behind the number")
        self._routes, self._cost, self._lag = Routes(self._axes), CostProfile(), LagProfile()
        self._context = ShapeTiming(lambda a, b: state.choose(a=a, b=b))
        self._table = MeasureTable(state)
        views = self._routes, self._cost, self._lag, self._table, self._context
        cards = [*(view.card for view in views), self._facts]

        profiles = [self._cost, self._lag]
        self._mismatches = Mismatches(plane=planes, profile=profiles, routes=[self._routes])
        self._mismatches.segments.on_msg(self._receive)
        self._inspecting: Job[Inspection] = state.new_job()
        self._found = Findings()
        self._look: Inspection | None = None
        self.grids = [self._mismatches.layout, Grid(arrangement="details", items=cards)]

    def compute(self, found: Findings, options: Options) -> None:
        self._table.compute()
        is_same = self._look is not None and found.trail is self._found.trail
        self._found, self._look = found, None
        if found.trail and found.explanation:
            if not self._inspecting.is_running:
                self._inspecting.delay = 0 if is_same else _INSPECTION_DELAY
            chosen = _chosen(found, options)
            self._look = self._inspecting(inspect, found.trail, found.explanation, chosen)

    def draw(self, found: Findings, options: Options, code: Iterable[str]) -> None:
        result, selection = found.result, self._state.selection
        failed = self._state.problem is not None
        self._mismatches.show(found.explanation, self._look, _chosen(found, options), failed)
        if selection:
            self._axes.present(
                axis_menus(selection.a, options.axis_keys(selection.a), self._set_axis)
            )
        frechet = found.space and found.space.frechet
        self._routes.show(found.pairing, frechet, found.axes, failed=failed)
        show_if_aligned(self._cost, found, failed=failed)
        show_if_aligned(self._lag, found, failed=failed)
        self._table.draw()
        self._context.show(result, found.context, failed=failed)
        self._facts.param.update(
            facts=contract(selection, result, found.standing) if selection and result else [],
            code=list(code),
        )

    def _set_axis(self, axis: str, key: str) -> None:
        self._change_options(**{axis: key})

    def _receive(self, event: Any) -> None:
        state, explanation = self._state, self._found.explanation
        if "rows" in event.data:
            rows = event.data["rows"]
            self._change_options(stretch=parse_stretch(",".join(map(str, rows))) if rows else None)
        for caution in explanation.cautions if explanation else ():
            if caution.key == event.data.get("caution"):
                # The latest come last, and so win over any that they exclude.
                kept = {
                    k: v for k, v in state.choices.settings.items() if k not in caution.settings
                }
                state.choose(settings=kept | caution.settings)


def show_if_aligned(plot: AnyFigure, found: Findings, *parts: Any, failed: bool) -> None:
    """A plot of the result and these parts, or why there is none."""
    if found.is_unaligned:
        plot.card.param.update(status="ready", absence=_UNALIGNED)
        return
    if plot.card.absence == _UNALIGNED:
        plot.card.absence = ""
    plot.show(found.result, *parts, failed=failed)


def _chosen(found: Findings, options: Options) -> Rows | None:
    """The stretch in the options, as far as this walk goes."""
    if not (options.stretch and found.trail):
        return None
    first, last = (min(row, len(found.trail.at) - 1) for row in options.stretch)
    return first, last
