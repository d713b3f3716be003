"""The Compare page's views below the fold."""

from collections.abc import Callable

from warplens.app.components import Facts, Form
from warplens.app.pages.axis_menus import axis_menus
from warplens.app.pages.compare_findings import Findings
from warplens.app.pages.compare_measures import MeasureTable
from warplens.app.pages.compare_options import Options
from warplens.app.pages.compare_words import contract
from warplens.app.plots.profiles import CostProfile, LagProfile
from warplens.app.plots.routes import Routes
from warplens.app.plots.shape_timing import ShapeTiming
from warplens.app.snippets import snippets
from warplens.app.state import State


class Details:
    def __init__(self, state: State, change_options: Callable[..., None]) -> None:
        self._state, self._change_options = state, change_options
        self._axes, self._facts = Form(arrangement="inline"), Facts(heading="Behind the number")
        self._routes, self._cost, self._lag = Routes(self._axes), CostProfile(), LagProfile()
        self._context = ShapeTiming(lambda a, b: state.choose(a=a, b=b))
        self._table = MeasureTable(state)
        views = self._routes, self._cost, self._lag, self._table, self._context
        self.cards = [*(view.card for view in views), self._facts]

    def compute(self) -> None:
        self._table.compute()

    def draw(self, found: Findings, options: Options) -> None:
        result, selection = found.result, self._state.selection
        failed = self._state.problem is not None
        if selection:
            self._axes.present(
                axis_menus(selection.a, options.axis_keys(selection.a), self._set_axis)
            )
        self._routes.show(result, found.space and found.space.frechet, found.axes, failed=failed)
        self._cost.show(result, failed=failed)
        self._lag.show(result, failed=failed)
        self._table.draw()
        self._context.show(result, found.context, failed=failed)
        self._facts.param.update(
            facts=contract(selection, result) if selection and result else [],
            code=list(snippets(selection).values()),
        )

    def _set_axis(self, axis: str, key: str) -> None:
        self._change_options(**{axis: key})
