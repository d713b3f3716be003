"""The metric that also compares what was done in each state, and what it earned."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import param

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.kernels.norms import CHEBYSHEV, fill_tile
from warplens.metrics.base import LatentMetric, weight
from warplens.metrics.blocks import KernelTiles
from warplens.metrics.norms import CityblockMetric, EuclideanMetric
from warplens.metrics.sums import SumMetric, Term, check_finite, numeric_rows
from warplens.metrics.tiles import Tiles

_ALIGNMENTS = {"Edge: one row per transition": "edge", "State: one row per step": "state"}


class _MismatchMetric(LatentMetric):
    """0 between equal rows, and 1 between any others."""

    key, title = "discrete", "Discrete"
    norm = None

    def between(self, x: Floats, y: Floats) -> Floats:
        return np.asarray((x != y).any(axis=1), np.float64)

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return KernelTiles(_fill_mismatches, x, y)


_ACTION_METRICS: dict[str, LatentMetric] = {
    "euclidean": EuclideanMetric(),
    "cityblock": CityblockMetric(),
    "discrete": _MismatchMetric(),
}


class ActionConditionedMetric(SumMetric):
    """The base metric, plus the differences in the actions taken and the rewards earned.

    d(xᵢ, yⱼ) + λₐ d(aᵢ, bⱼ) + λᵣ |rᵢ − rⱼ|. A state-aligned field has a row for each step. An
    edge-aligned one has one fewer: row i belongs to the transition that leaves step i, and the last
    state keeps the row before it. A field of weight 0 is not needed.
    """

    key, title = "action_conditioned", "Action-conditioned"

    action_weight: Any = weight(1.0, "What a unit of difference in the actions costs.")
    action_alignment: Any = param.Selector(
        objects=_ALIGNMENTS, doc="Whether actions belong to transitions (edge) or to steps (state)."
    )
    action_distance: Any = param.Selector(
        objects={"Euclidean": "euclidean", "L1 (city block)": "cityblock", "Discrete": "discrete"},
        doc="How far apart two actions are. Discrete: 0 if they are equal, else 1.",
    )
    reward_weight: Any = weight(0.0, "What a unit of difference in the rewards costs.")
    reward_alignment: Any = param.Selector(
        objects=_ALIGNMENTS, doc="Whether rewards belong to transitions (edge) or to steps (state)."
    )

    def _recorded(self, field: str, trajectory: Trajectory) -> Any:
        return getattr(trajectory, field)

    def _terms(self) -> Sequence[Term]:
        actions = partial(_at_valid_steps, "action", self.action_alignment)
        rewards = partial(_at_valid_steps, "reward", self.reward_alignment)
        return (
            Term(
                self.action_weight, _ACTION_METRICS[self.action_distance], actions, "actions", True
            ),
            Term(self.reward_weight, _ACTION_METRICS["cityblock"], rewards, "rewards", True),
        )


def _at_valid_steps(noun: str, alignment: str, trajectory: Trajectory) -> Floats:
    field = f"{noun}s"
    if (given := getattr(trajectory, field)) is None:
        raise InputError(
            f"{trajectory.name} has no {field}. Give Trajectory(states, {field}=...), "
            f"or set {noun}_weight=0."
        )
    rows, steps, on_edges = (
        numeric_rows(given, trajectory, field),
        trajectory.steps,
        alignment == "edge",
    )
    if len(rows) != len(trajectory) - on_edges:
        error, other = ("many", "state") if on_edges else ("few", "edge")
        raise InputError(
            f"{trajectory.name} has {len(trajectory)} steps and {len(rows)} rows of {field}: "
            f"off by one, a row too {error} for {alignment} alignment. "
            f"If they are {other}-aligned, set {noun}_alignment={other!r}."
        )
    if on_edges:
        if len(steps) == 1:
            return np.zeros((1, rows.shape[1]))
        steps[-1] = steps[-2]
    check_finite(rows := rows[steps], trajectory, field)
    return rows


def _fill_mismatches(x: Floats, y: Floats, out: Floats) -> None:
    fill_tile(CHEBYSHEV, x, y, out)
    gaps = out[: len(x) * len(y)]
    np.greater(gaps, 0, out=gaps)
