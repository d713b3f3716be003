"""What is done to collections between reading and comparing them, in the app and by flags."""

from collections.abc import Sequence
from dataclasses import dataclass

from warplens.analysis.health import fix_together
from warplens.analysis.space_map import SpaceMap, fit_map
from warplens.data import Collection
from warplens.errors import InputError


@dataclass(frozen=True)
class Prepared:
    """A's collection, then B's if it is another one, and the map that B's went through."""

    sides: Sequence[Collection]
    mapping: SpaceMap | None = None


@dataclass(frozen=True)
class Preparation:
    """First a `map` from B's space into A's, fitted on the ids in `map_on`; then the remedies."""

    fix: tuple[str, ...] = ()
    map: str | None = None
    map_on: tuple[str, ...] = ()

    def apply(self, sides: Sequence[Collection]) -> Prepared:
        mapping = None
        if self.map:
            if len(sides) == 1:
                raise InputError("A map needs two spaces. Take B from a second file or array.")
            mapping = fit_map(sides[1], sides[0], self.map, fit_on=self.map_on)
            sides = [sides[0], mapping.apply(sides[1])]
        return Prepared(fix_together(sides, *self.fix), mapping)
