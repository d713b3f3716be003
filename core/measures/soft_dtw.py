"""Soft-DTW: a smooth minimum over all alignments, with its gradient."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import param
from numpy.typing import ArrayLike

from warplens.arrays import Floats, Ints
from warplens.data import TrajectoryLike, as_trajectory
from warplens.declared import price
from warplens.errors import InputError
from warplens.kernels.algebras import Algebra, LeastSum, SoftSum
from warplens.kernels.gradients import add_gradient, rounding_of
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.kernels.windows import WindowRule
from warplens.measures import warping
from warplens.measures.boundaries import only_closed
from warplens.measures.curve import Curve
from warplens.measures.devices import gpu, not_on_gpu
from warplens.measures.result import Correspondence
from warplens.measures.table import Table
from warplens.metrics import LatentMetric, SquaredEuclideanMetric

MOST_EXPECTED_CELLS = 2**28
_MIRRORED = {"open_begin": "open_end", "open_end": "open_begin"}


def check_expected_cells(cells: int) -> None:
    if cells > MOST_EXPECTED_CELLS:
        raise InputError(
            f"The expected alignment of {cells:,} cells takes {cells / 2**27:.0f} "
            f"GiB, beyond the limit of {MOST_EXPECTED_CELLS // 2**27}. Use a window."
        )


class _Excess(NamedTuple):
    """How far the soft total of the paths through each admissible cell lies above that of all.

    Up to `rounding` it counts as 0. Otherwise a tiny gamma would let noise decide the weights.
    """

    table: Table
    total: float
    cells: Floats
    rounding: float


class SoftDTWMeasure(warping.WarpingMeasure):
    """A differentiable DTW that weighs all alignments. It can be negative, even against itself.

    DTW's minimum becomes −gamma · log Σ exp(−a / gamma) (Cuturi and Blondel, 2017). `compare` gives
    the likeliest alignment, which is DTW's; `expected_alignment` gives the weight of every pair.
    """

    key, title = "soft_dtw", "Soft-DTW"
    aggregation = "soft minimum of sums"
    is_zero_on_itself = totals_only_rise = False

    local_metric = param.ClassSelector(
        default=SquaredEuclideanMetric(), class_=LatentMetric, instantiate=False
    )
    gamma = price(1.0, "The temperature, in units of cost. 0 is hard DTW.")
    step_penalty = warping.step_penalty()
    unmatched_cost = warping.unmatched_cost()

    def expected_alignment(
        self,
        a: TrajectoryLike,
        b: TrajectoryLike,
        rows: ArrayLike | None = None,
        columns: ArrayLike | None = None,
    ) -> Floats:
        """The probability that each pair is on the path, which is ∂value / ∂cost. NaN if masked."""

        def pick(x: Curve, y: Curve, i: Ints, j: Ints) -> Floats:
            table, _, excess, rounding = self._excess(x, y)
            i = i[:, np.newaxis]
            picked = np.where(
                table.admits(i, j), excess.take(table.position(i, j), mode="clip"), np.inf
            )
            with np.errstate(all="ignore"):
                return np.where(picked <= rounding, 1.0, np.exp(-picked / self.gamma))

        return self._at_steps(pick, a, b, rows, columns)

    def gradient(self, a: TrajectoryLike, b: TrajectoryLike) -> Floats:
        """∂value / ∂A's states, in their shape; zero at masked steps."""
        return self.value_and_gradient(a, b)[1]

    def value_and_gradient(self, a: TrajectoryLike, b: TrajectoryLike) -> tuple[float, Floats]:
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        if self.z_normalize:
            raise InputError(
                "The gradient does not pass through z_normalize. Normalise beforehand."
            )
        if not self.local_metric.has_gradient:
            raise InputError(
                f"The {self.local_metric.key} metric has no gradient in the states. "
                "`expected_alignment` gives the gradient in the costs."
            )
        value, embedded = self._embedded_gradient(*self._pair(a, b))
        gradient = np.zeros_like(a.states)
        gradient[a.steps] = self.local_metric.pull_back(a, embedded)
        return value, gradient

    @cached_property
    def _is_hard(self) -> bool:
        return bool(self.gamma < 1e-300)

    @property
    def _algebra(self) -> Algebra:
        return LeastSum() if self._is_hard else SoftSum(float(self.gamma), 1 / self.gamma)

    def _close(self, last_row: Floats) -> tuple[Any, Any]:
        totals = self._boundary.totals(last_row)
        least = totals.min(axis=-1)
        if self._boundary.open_end and not self._is_hard:
            with np.errstate(over="ignore"):
                shares = np.exp((least[..., np.newaxis] - totals) / self.gamma)
            least = least - self.gamma * np.log(shares.sum(axis=-1))
        return least, None

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        found = self._warp(Table(self._problem, x, y), x, y)
        notes = found.notes | {"alignment": "the likeliest path", "hard_value": found.value}
        if self._on_gpu:
            notes |= self._notes(x, y)
        return found._replace(value=self._distance(x, y), notes=notes, ledger=None)

    def _embedded_gradient(self, x: Curve, y: Curve) -> tuple[float, Floats]:
        total, gradient = (self._gradient_on_gpu if self._on_gpu else self._gradient_on_cpu)(x, y)
        return float(self._finish(total, None, self._constant(x), self._constant(y))), gradient

    def _gradient_on_gpu(self, x: Curve, y: Curve) -> Any:
        is_smooth = self.local_metric.norm in (SQUARED, EUCLIDEAN) and not self._is_hard
        if not is_smooth or self.boundary != "closed":
            raise not_on_gpu("the gradient with open ends, gamma=0, or the L1 or L∞ metric")
        return gpu().total_and_gradient(*self._value_plan, x, y)

    def _gradient_on_cpu(self, x: Curve, y: Curve) -> tuple[float, Floats]:
        norm = self.local_metric.norm
        assert norm is not None
        table, total, excess, rounding = self._excess(x, y)
        gradient, cells = np.zeros_like(x.points), (table.opens, table.closes, excess)
        gamma = float(self.gamma)
        add_gradient(norm, x.points, y.points, *cells, gamma, rounding, gradient, gradient[:0])
        return total, gradient

    def _excess(self, x: Curve, y: Curve) -> _Excess:
        table = Table(self._problem, x, y)
        check_expected_cells(table.cells)
        if self._is_hard:
            path, excess = self._cheapest_path(table)[0], np.full(table.cells, np.inf)
            excess[table.position(*path.cells[1:].T)] = 0.0
            return _Excess(table, self._close(path.last_row)[0], excess, 0.0)

        # A sweep from each end, both stopping halfway through a cell, totals the paths through it.
        mirror, m, excess = self._mirror, len(y.points), np.zeros(table.cells)
        x_back, y_back = (mirror._with_prices(Curve(each.points[::-1].copy())) for each in (x, y))
        limits = m - table.closes[::-1], m - table.opens[::-1]
        backward = Table(mirror._problem._replace(window=WindowRule()), x_back, y_back, limits)
        backward.add_values(mirror._rule(self._algebra), 0.5, excess, backwards=True)
        last_row = table.add_values(self._rule(self._algebra), 0.5, excess, backwards=False)
        total = float(self._close(last_row)[0])
        excess -= total
        return _Excess(table, total, excess, rounding_of(total, len(x.points) + m))

    @cached_property
    def _mirror(self) -> "SoftDTWMeasure":
        """The measure that sees the same paths from their other end."""
        return self.replace(boundary=_MIRRORED.get(self.boundary, self.boundary))


class SoftDTWDivergenceMeasure(SoftDTWMeasure):
    """Soft-DTW without its bias: zero against itself, and in practice not negative.

    sDTW(A,B) − ½ sDTW(A,A) − ½ sDTW(B,B) (Blondel, Mensch and Vert, 2021). For squared costs its
    sign is conjectured, not proved, and windows are not covered at all.
    """

    key, title = "soft_dtw_divergence", "Soft-DTW divergence"
    is_zero_on_itself = True
    needs_states = True

    boundary = only_closed()

    def _equip(self, curve: Curve) -> Curve:
        curve = self._with_prices(curve)
        return curve._replace(own_value=float(self._total(curve, curve)[0]))

    def _constant(self, curve: Curve) -> float:
        return curve.own_value

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        return total - (of_a + of_b) / 2

    def _embedded_gradient(self, x: Curve, y: Curve) -> tuple[float, Floats]:
        value, across = super()._embedded_gradient(x, y)
        return value, across - super()._embedded_gradient(x, x)[1]
