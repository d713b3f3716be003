"""What a check is: it looks once, and then can both say what it found and remedy it."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from warplens.analysis.health.survey import Survey
from warplens.arrays import Bools, Ints
from warplens.data import Trajectory
from warplens.names import counted, listed


class Check:
    remedy: ClassVar[str]
    action: ClassVar[str]

    def __init__(self, survey: Survey) -> None:
        self.survey = survey

    @property
    def applies(self) -> bool:
        """Whether the remedy would change anything."""
        return bool(self.ids)

    @property
    def is_found(self) -> bool:
        """Whether that is worth telling."""
        return self.applies

    @cached_property
    def ids(self) -> list[str]:
        return [str(self.survey.runs[k].id) for k in self.affected()]

    @property
    def where(self) -> str:
        if len(self.ids) == len(self.survey.runs) > 1:
            return f"all {len(self.ids):,} trajectories"
        first = listed(self.ids[:3]) + ", …" * (len(self.ids) > 3)
        return f"{counted(len(self.ids), 'trajectory')} ({first})"

    def affected(self) -> Ints:
        """The positions of the trajectories that have the fault."""
        raise NotImplementedError

    def sentence(self) -> str:
        raise NotImplementedError

    def outcome(self) -> str:
        return f"changed {self.where}."

    def remedied(self, position: int) -> list[Trajectory]:
        """What takes the place of one trajectory."""
        raise NotImplementedError


class RowCheck(Check):
    """A fault that lies in certain rows of the survey."""

    @cached_property
    def flagged(self) -> Bools:
        raise NotImplementedError

    @property
    def count(self) -> int:
        return int(self.flagged.sum())

    def affected(self) -> Ints:
        return np.unique(self.survey.owners[self.flagged])

    def flagged_steps(self, position: int) -> Ints:
        rows = self.survey.rows(position)
        return np.asarray(self.survey.steps[rows][self.flagged[rows]])
