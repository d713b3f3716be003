"""The base of the measures that may skip states instead of pairing them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.kernels.windows import WindowRule
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.result import Correspondence, Ledger
from warplens.measures.table import Table
from warplens.measures.windows import require_times


class EditMeasure(ElasticMeasure):
    """The cheapest way to pair some states in order, and to skip the others.

    The first of a curve's sides is the price of skipping that state.
    """

    aggregation = "edits"
    steps = "(1,1) pairs two states; (1,0) and (0,1) skip one"

    def _pair_prices(self, x: Curve, y: Curve, pairs: Ints, costs: Floats) -> Floats:
        return costs

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        path, notes = self._cheapest_path(Table(self._value_plan[0], x, y))
        pairs = path.cells[1:][np.diff(path.cells, axis=0).all(axis=1)]
        costs = self._costs_along(x, y, pairs)

        skip_b = y.sides[:, 0].copy()
        skip_b[path.cells[-1, 1] + 1 :] = 0.0
        if self._boundary.open_begin:
            skip_b[: path.cells[0, 1] + 1] = 0.0
        in_a = np.delete(np.arange(len(x.points)), pairs[:, 0])
        in_b = np.delete(np.arange(len(y.points)), pairs[:, 1])
        ledger = Ledger(self._pair_prices(x, y, pairs, costs), x.sides[in_a, 0], skip_b[in_b])
        total = float(self._boundary.best(path.last_row)[0])
        value = float(self._finish(total, 0, len(x.points), len(y.points)))
        notes |= {"raw_value": total}
        return Correspondence(
            value, pairs.astype(float), costs, notes, ledger=ledger, left_out=(in_a, in_b)
        )


class BorderedEditMeasure(EditMeasure):
    """One whose skips do not depend on the other side, so a window limits only the pairs."""

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if self.window is not None and self.boundary != "closed":
            raise InputError(f"{self.title} takes a window or open ends, but not both.")

    @property
    def _window_rule(self) -> WindowRule:
        return super()._window_rule._replace(skips=True)

    def _check_paths_exist(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        if self._needs_times:
            require_times([*xs, *ys])
