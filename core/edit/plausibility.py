"""Whether an edit could have happened: an alignment does not make a transition possible."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import CollectionLike, Trajectory, TrajectoryLike, as_trajectories, as_trajectory
from warplens.data.compatibility import check_comparable
from warplens.edit.judges import ByModel, ByReference, Model, move_starts
from warplens.edit.records import recorded
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.checks import check_measure


@dataclass(frozen=True, eq=False)
class Feasibility:
    """A score for each step: for the transition that leads to it, and NaN where there is none.

    Above 1, that transition is implausible. `method` is "reference" or "model".
    """

    scores: Floats
    method: str

    @property
    def implausible(self) -> Ints:
        return np.flatnonzero(self.scores > 1)

    def __repr__(self) -> str:
        scored = int((~np.isnan(self.scores)).sum())
        return f"<{len(self.implausible)} of {scored} steps implausible, by the {self.method}>"


def feasibility(
    edit: TrajectoryLike, reference: CollectionLike | None = None, *, model: Model | None = None
) -> Feasibility:
    """Score every step by a transition model, or else by the transitions of the reference.

    Args:
        model: Takes (k, dim) states and their actions, or None. Gives the next states, whose errors
            are judged by those on the reference; or (mean, std) of them, which needs no reference.
    """
    return Transitions(reference, model=model).score(edit)


def exemplar(
    edit: TrajectoryLike, reference: CollectionLike, measure: Measure
) -> tuple[Trajectory, float]:
    """The nearest trajectory that is no edit, and its distance."""
    check_measure(measure)
    if not (members := recorded(as_trajectories(reference))):
        raise InputError("There is nothing to choose from. Give at least one trajectory.")
    distances = measure.pairwise([as_trajectory(edit, "edit")], members)[0]
    return members[int(distances.argmin())], float(distances.min())


class Transitions:
    """What `feasibility` prepares, for scoring many edits. Edits in the reference are left out."""

    def __init__(self, reference: CollectionLike | None, *, model: Model | None = None) -> None:
        members = () if reference is None else recorded(as_trajectories(reference))
        self._members, self._model = [run for run in members if len(move_starts(run))], model
        if model is not None and not callable(model):
            raise InputError("model must be a function of states and actions.")
        if not self._members and model is None:
            raise InputError(
                "There are no transitions to score against. Give a reference with at least two "
                "valid steps in a row, or a model."
            )
        check_comparable(self._members)
        self._judges: dict[object, Callable[[Trajectory], Floats]] = {}

    def score(self, edit: TrajectoryLike) -> Feasibility:
        edit = as_trajectory(edit, "edit")
        check_comparable([*self._members[:1], edit])
        scores, steps = np.full(len(edit), np.nan), move_starts(edit) + 1
        is_timed = edit.times is not None and all(run.times is not None for run in self._members)
        if len(steps) and is_timed not in self._judges:
            self._judges[is_timed] = (
                ByReference(self._members, is_timed)
                if self._model is None
                else ByModel(self._model, self._members)
            )
        if len(steps):
            scores[steps] = self._judges[is_timed](edit)
        return Feasibility(scores, "reference" if self._model is None else "model")
