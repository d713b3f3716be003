"""The edit measures that only ask whether two states lie within ε: LCSS and EDR."""

import math
import sys
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import CollectionLike, as_trajectories
from warplens.declared import price
from warplens.errors import InputError
from warplens.kernels.algebras import Algebra, ShortestLeastSum
from warplens.kernels.preparing import skip_sides
from warplens.kernels.rules import CountedEdit, Rule
from warplens.kernels.windows import SHARED_CLOCK, STRAIGHT, WindowRule
from warplens.measures.boundaries import only_closed
from warplens.measures.curve import Curve
from warplens.measures.edits import BorderedEditMeasure
from warplens.measures.problem import Problem

# In one normal dimension, this share of pairs lies within the customary quarter of a deviation.
_SUGGESTED_SHARE = 0.14
_SAMPLED_TRAJECTORIES, _SAMPLED_STATES = 256, 512
_SHORT = 256


class ThresholdedMeasure(BorderedEditMeasure):
    mismatch: ClassVar[float]
    _path_algebras = (ShortestLeastSum(),)  # Counts tie all the time.
    _suggested = False

    epsilon = price(
        None,
        "States match when at most this far apart. Fitting suggests one.",
        most=sys.float_info.max,
        label="Threshold ε",
    )

    @property
    def raw_unit(self) -> str:
        return ""

    def fit(self, reference: CollectionLike) -> Self:
        """Unless ε was given, it becomes the suggested one."""
        members = as_trajectories(reference)
        fitted = super().fit(members)
        if self.epsilon is None or self._suggested:
            fitted = fitted.replace(epsilon=fitted.suggest_epsilon(members))
            fitted._suggested = True
        return fitted

    def suggest_epsilon(self, reference: CollectionLike) -> float:
        """The ε at which 14% of the pairs of states match, under the local metric as it is."""
        members = as_trajectories(reference)
        if not members:
            raise InputError("There is nothing to fit on. Give at least one trajectory.")
        members = members[:: len(members) // _SAMPLED_TRAJECTORIES + 1]
        halves = (members[::2], members[1::2]) if len(members) > 1 else (members, members)
        # A window has no say in it, and might refuse some of the reference.
        free = type(self)(local_metric=self.local_metric, z_normalize=self.z_normalize)
        sides = [np.concatenate([c.points for c in curves]) for curves in free._curves(*halves)]
        rows, columns = (
            np.unique(np.linspace(0, len(side) - 1, _SAMPLED_STATES).astype(int)) for side in sides
        )
        costs = self._local(Curve(sides[0]), Curve(sides[1]), rows, columns)
        return float(f"{np.quantile(costs, _SUGGESTED_SHARE):.3g}")

    @cached_property
    def _threshold(self) -> float:
        """ε, or where roots are skipped, the largest square whose root is at most ε."""
        if self.epsilon is None:
            raise InputError(
                f"{self.title} needs epsilon. Give one, or call measure.fit(trajectories)."
            )
        if not self._problem.takes_roots:
            return float(self.epsilon)
        square = math.nextafter(math.nextafter(min(self.epsilon, 1e150) ** 2, math.inf), math.inf)
        while math.sqrt(square) > self.epsilon:
            square = math.nextafter(square, 0)
        return square

    @cached_property
    def _value_plan(self) -> tuple[Problem, Rule]:
        problem = self._problem.squared() if self._problem.takes_roots else self._problem
        return problem._replace(threshold=self._threshold), self._rule(self._algebra)

    def _rule(self, algebra: Algebra) -> Rule:
        return CountedEdit(algebra, self._threshold, self.mismatch)

    def _equip(self, curve: Curve) -> Curve:
        count = len(curve.points)
        return curve.with_sides(
            self._short_sides[:count] if count <= _SHORT else self._sides(count)
        )

    def _sides(self, count: int) -> Floats:
        return skip_sides(np.ones(count), self._boundary.open_begin)

    @cached_property
    def _short_sides(self) -> Floats:
        """All short curves share them, since making them would take as long as their sweep."""
        return self._sides(_SHORT)

    def _pair_prices(self, x: Curve, y: Curve, pairs: Ints, costs: Floats) -> Floats:
        return np.where(costs <= self.epsilon, 0.0, self.mismatch)


class LCSSMeasure(ThresholdedMeasure):
    """The share of the shorter trajectory that finds no match. It skips outliers for free.

    1 − L / min(n,m), where L is the longest common subsequence of states within ε (Vlachos, Kollios
    and Gunopulos, 2002). Its raw value and table count the unmatched states, n + m − 2L.
    """

    key, title = "lcss", "LCSS"
    mismatch = math.inf

    boundary = only_closed()
    delta = price(
        None, "Matched states may lie at most this far apart in time.", label="Largest lag Δ"
    )
    delta_unit: Any = param.Selector(
        objects={"Steps": "steps", "Seconds": "seconds"},
        label="Unit of Δ",
        doc="Count delta in valid steps, or in seconds on the shared clock.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if self.delta is not None and self.window is not None:
            raise InputError("delta is itself a window. Give LCSS one or the other.")

    @property
    def _needs_times(self) -> bool:
        return super()._needs_times or (self.delta is not None and self.delta_unit == "seconds")

    @property
    def _window_rule(self) -> WindowRule:
        if self.delta is None:
            return super()._window_rule
        kind = STRAIGHT if self.delta_unit == "steps" else SHARED_CLOCK
        return WindowRule(kind, float(self.delta), skips=True)

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        surplus = abs(of_a - of_b)
        return (total - surplus) / (of_a + of_b - surplus)


class EDRMeasure(ThresholdedMeasure):
    """The number of states to replace, insert or delete. An outlier costs 1, however far off.

    D(i,j) = min(D(i−1,j−1) + [d(i,j) > ε], D(i−1,j) + 1, D(i,j−1) + 1), with D(i,0) = i and
    D(0,j) = j (Chen, Özsu and Oria, 2005).
    """

    key, title = "edr", "EDR"
    mismatch = 1.0

    normalize: Any = param.Selector(
        objects={"Count": "none", "By the longer length": "max_length"},
        label="Normalise",
        doc="What is done to the count of edits.",
    )

    @property
    def label(self) -> str:
        return "EDR" if self.normalize == "none" else "Normalised EDR"

    @property
    def quantity(self) -> str:
        return "edr" if self.normalize == "none" else "edr_normalized"

    @property
    def _is_raw(self) -> bool:
        return bool(self.normalize == "none")

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        return total if self._is_raw else total / np.maximum(of_a, of_b)
