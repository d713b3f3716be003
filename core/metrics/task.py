"""The metric that also compares what a task's heads predict from each state."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.metrics.base import Code, Sides, one_pair, weight
from warplens.metrics.norms import CityblockMetric, EuclideanMetric
from warplens.metrics.sums import SumMetric, Term, check_finite, numeric_rows

_HEADS = ("value_head", "event_head")
_ROUNDING = 0.01  # Of a sum of probabilities in half precision.


class TaskAwareMetric(SumMetric):
    """The base metric, plus the differences in predicted value and in predicted events.

    α d(x, y) + β |V(x) − V(y)| + γ D(p(·|x), p(·|y)). D is the total variation, ½ ‖p − q‖₁, or the
    Hellinger distance, ‖√p − √q‖ / √2. A head is a function from (n, dim) states to n rows; or the
    name of an array in each trajectory's `metadata`, with a row for each step; or, for one pair,
    A's and B's array. A row of events is a distribution, or the probability of one event.
    """  # noqa: RUF002

    key, title = "task_aware", "Task-aware"
    needs_code = True

    value_head: Any = Code(doc="V: the value of each state.")
    event_head: Any = Code(doc="p: the probabilities of events in each state.")
    state_weight: Any = weight(1.0, "What a unit of the base metric costs.")
    value_weight: Any = weight(1.0, "What a unit of difference in value costs.")
    event_weight: Any = weight(1.0, "What wholly different events cost.")
    event_distance: Any = param.Selector(
        objects={"Total variation": "total_variation", "Hellinger": "hellinger"},
        doc="How far apart two distributions of events are.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values | {name: _as_head(name, values.get(name)) for name in _HEADS})
        if self.value_head is None and self.event_head is None:
            raise InputError("A task-aware metric needs a value_head, an event_head, or both.")
        heads = [getattr(self, name) for name in _HEADS]
        if not all(head is None or callable(head) for head in heads):
            self.has_states = False

    def attach(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Sides:
        for name in _HEADS:
            if isinstance(arrays := getattr(self, name), tuple):
                pair = one_pair(xs, ys, f"A {name} of two arrays", "a function, or a metadata name")
                xs, ys = (
                    [replace(side, metadata={**side.metadata, name: array})]
                    for side, array in zip(pair, arrays, strict=True)
                )
        return super().attach(xs, ys)

    @property
    def _base_weight(self) -> float:
        return float(self.state_weight)

    def _terms(self) -> Sequence[Term]:
        events = EuclideanMetric() if self.event_distance == "hellinger" else CityblockMetric()
        terms = {
            "value_head": (self.value_weight, CityblockMetric(), self._values),
            "event_head": (self.event_weight, events, self._events),
        }
        return [
            Term(*term, field=name)
            for name, term in terms.items()
            if getattr(self, name) is not None
        ]

    def _recorded(self, field: str, trajectory: Trajectory) -> Any:
        head = getattr(self, field)
        if callable(head):
            return None
        return trajectory.metadata.get(head if isinstance(head, str) else field)

    def _values(self, trajectory: Trajectory) -> Floats:
        values = self._outputs("value_head", trajectory)
        if values.shape[1] != 1:
            raise InputError(
                f"{trajectory.name}: value_head has {values.shape[1]} columns. "
                "Give one value for each state."
            )
        return values

    def _events(self, trajectory: Trajectory) -> Floats:
        p = self._outputs("event_head", trajectory)
        if p.shape[1] == 1:
            p = np.hstack([p, 1 - p])
        if (wrong := (p < 0).any(axis=1) | (np.abs(p.sum(axis=1) - 1) > _ROUNDING)).any():
            raise InputError(
                f"{trajectory.name}: event_head is no distribution at step "
                f"{trajectory.steps[wrong.argmax()]}. Give probabilities that add up to 1."
            )
        return np.sqrt(p) / math.sqrt(2) if self.event_distance == "hellinger" else p / 2

    def _outputs(self, name: str, trajectory: Trajectory) -> Floats:
        """A head's row for each valid step."""
        head, what = getattr(self, name), f"the outputs of {name}"
        if callable(head):
            given, count = head(trajectory.valid_states.copy()), len(trajectory.steps)
        elif (given := self._recorded(name, trajectory)) is not None:
            count = len(trajectory)
        else:
            raise InputError(
                f"{trajectory.name} has no {head!r} for {name}. "
                f"Give Trajectory(states, metadata={{{head!r}: ...}})."
            )
        rows = numeric_rows(given, trajectory, what)
        if len(rows) != count:
            raise InputError(
                f"{trajectory.name}: {what} have {len(rows)} rows. "
                f"Give one for each of {count} states."
            )
        check_finite(rows := rows if callable(head) else rows[trajectory.steps], trajectory, what)
        return rows


def _as_head(name: str, head: Any) -> Any:
    if head is None or callable(head) or isinstance(head, str):
        return head
    try:
        of_a, of_b = (np.array(side, np.float64) for side in head)
        if of_a.ndim and of_b.ndim:
            return of_a, of_b
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{name} must be a function of states, the name of an array in the trajectories' metadata, "
        "or a pair of arrays: A's and B's."
    )
