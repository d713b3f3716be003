"""The base of the measures that pair every state: their steps, prices and open ends."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.declared import price
from warplens.errors import InputError
from warplens.kernels.algebras import Algebra
from warplens.kernels.rules import Rule, SlopeLimitedWarp, Warp, WeightedWarp
from warplens.measures.curve import Curve
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.feasibility import check_lengths, check_paths_exist
from warplens.measures.result import Correspondence, Ledger
from warplens.measures.table import Table
from warplens.measures.windows import Window


def step_penalty() -> Any:
    return price(0.0, "Added for each step that only one side takes.")


def unmatched_cost() -> Any:
    return price(0.0, "Added for each state of B that an open end leaves out.")


def max_slope() -> Any:
    doc = "One side may advance at most 2 or 3 times as fast as the other, anywhere on the path."
    return param.Integer(None, bounds=(2, 3), allow_None=True, doc=doc)


class Pattern(NamedTuple):
    """The steps that a path may take, and their prices."""

    diagonal_weight: float = 1.0
    step_penalty: float = 0.0
    max_slope: int | None = None
    diagonal_penalty: float = 0.0


class WarpingMeasure(ElasticMeasure):
    """A subclass declares those of `Pattern`'s parameters that have a meaning for it."""

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if self.boundary == "closed" and self._boundary.unmatched_cost:
            raise InputError("unmatched_cost has no meaning with closed ends. Open a boundary.")
        if self.boundary == "subsequence" and not (self.window is None or self._needs_times):
            raise InputError(
                "A subsequence may lie anywhere in B, so a window around the diagonal has no "
                "meaning for it. Use max_slope or a timestamp window."
            )

    @property
    def steps(self) -> str:  # type: ignore[override]
        weight, penalty, slope, _ = self._pattern
        limit = f"; slope at most {slope}" if slope else ""
        return f"(1,1) with weight {weight:g}; (1,0) and (0,1) with penalty {penalty:g}{limit}"

    @cached_property
    def _pattern(self) -> Pattern:
        return Pattern(**{k: value for k, value in self.values().items() if k in Pattern._fields})

    @cached_property
    def _has_plain_steps(self) -> bool:
        return self._pattern == Pattern() and not self._boundary.open_begin

    def _rule(self, algebra: Algebra) -> Rule:
        _, penalty, slope, diagonal_penalty = self._pattern
        if self._has_plain_steps:
            return Warp(algebra)
        if slope is None:
            return WeightedWarp(algebra, float(penalty), diagonal_penalty)
        return SlopeLimitedWarp(
            algebra, float(penalty) if slope == 3 else math.inf, diagonal_penalty
        )

    def _equip(self, curve: Curve) -> Curve:
        return self._with_prices(curve)

    def _with_prices(self, curve: Curve) -> Curve:
        if self._has_plain_steps:
            return curve
        sides = np.empty((len(curve.points), 2 + self._boundary.open_begin))
        sides[:, 0], sides[:, 1] = self._pattern[:2]
        sides[0, :2] = 1.0, np.inf
        if self._boundary.open_begin:
            sides[:, 2] = self._boundary.border(len(sides))
        return curve.with_sides(sides)

    @property
    def _needs_checks(self) -> bool:
        return super()._needs_checks or self._pattern.max_slope is not None

    def _check_paths_exist(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        slope = self._pattern.max_slope
        if slope is not None:
            check_lengths(slope, self._boundary.open_begin or self._boundary.open_end, xs, ys)
        if slope is None and (self.boundary == "closed" or not self._needs_times):
            super()._check_paths_exist(xs, ys)
        elif self.window is not None:
            check_paths_exist(self.window, self._joins, xs, ys)

    def _joins(self, window: Window, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Floats:
        """Finite where this measure's steps and ends join x to y inside the window."""
        probe = _Probe(window=window, boundary=self.boundary, max_slope=self._pattern.max_slope)
        return probe.pairwise(xs, ys)

    def _warp(self, table: Table, x: Curve, y: Curve, ceiling: float = np.inf) -> Correspondence:
        """The cheapest path, valued by its raw total."""
        path, notes = self._cheapest_path(table, ceiling)
        cells = path.cells[1:]
        costs = self._costs_along(x, y, cells)
        return Correspondence(
            value=float(self._boundary.best(path.last_row)[0]),
            positions=cells.astype(float),
            costs=costs,
            notes=notes,
            ledger=self._ledger(cells, costs, len(y.points)),
            left_out=(cells[:0, 0], np.r_[: cells[0, 1], cells[-1, 1] + 1 : len(y.points)]),
        )

    def _ledger(self, cells: Ints, costs: Floats, columns: int) -> Ledger:
        charges, (weight, penalty, *_) = costs, self._pattern
        if weight != 1 or penalty:
            diagonal = np.diff(cells, axis=0).all(axis=1)
            later = np.where(diagonal, weight * costs[1:], costs[1:] + penalty)
            charges = np.concatenate([costs[:1], later])
        left_out = columns - 1 - cells[-1, 1] + cells[0, 1]
        return Ledger(charges, np.empty(0), np.full(left_out, float(self._boundary.unmatched_cost)))


class _Probe(WarpingMeasure):
    key = title = "probe"
    max_slope = max_slope()

    def _check_paths_exist(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        pass
