"""The file that the Data page is about."""

from collections.abc import Mapping
from dataclasses import dataclass

from warplens.app.choices import Side
from warplens.app.files import Reading
from warplens.app.overrides import Overrides
from warplens.app.selection import Selection
from warplens.data import Trajectory


@dataclass(frozen=True)
class Subject:
    """A's file or B's. `chosen` holds whichever of A and B come from it."""

    selection: Selection
    side: Side
    reading: Reading
    chosen: Mapping[str, Trajectory]

    @classmethod
    def of(cls, selection: Selection, side: str | None) -> "Subject":
        first, *second = selection.readings
        if not second:
            return cls(selection, "a", first, {"a": selection.a, "b": selection.b})
        if side == "b":
            return cls(selection, "b", second[0], {"b": selection.b})
        return cls(selection, "a", first, {"a": selection.a})

    @property
    def first(self) -> Trajectory:
        return self.chosen[self.side]

    @property
    def overrides(self) -> Overrides:
        return self.selection.choices.overrides_of(self.side)
