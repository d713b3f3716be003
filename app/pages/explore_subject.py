"""The collection that the Explore page is about, and a measure that suits all of its pairs."""

from dataclasses import dataclass
from functools import cached_property

from warplens.app.selection import Selection
from warplens.app.snippets import code_for, fitting_lines
from warplens.data import Collection, Trajectory
from warplens.measures import Measure

_NO_WINDOW = "No window: the sidebar’s is sized for A and B. Set its width to use it here."


@dataclass(frozen=True, eq=False)
class Population:
    """It stays the same object, and so keeps its results, while only A and B change."""

    runs: Collection
    measure: Measure

    @cached_property
    def positions(self) -> dict[str, int]:
        return {id: k for k, id in enumerate(self.runs.ids)}

    @property
    def title(self) -> str:
        unit = self.measure.unit
        return f"{self.measure.label} ({unit})" if unit else self.measure.label


@dataclass(frozen=True, eq=False)
class Subject:
    """`selection` has the settings of the population's measure, and `notes` say how they differ."""

    population: Population
    selection: Selection
    notes: tuple[str, ...]

    @classmethod
    def of(cls, selection: Selection, before: "Subject | None") -> "Subject | None":
        general = selection.for_any_pair()
        if general.measure is None:
            return None
        notes = () if general is selection else (_NO_WINDOW,)
        population = Population(general.runs, general.measure)
        if before and _are_same(before.population, population):
            population = before.population
        return cls(population, general, notes)

    @property
    def a(self) -> Trajectory:
        return self.selection.a

    @property
    def at(self) -> int:
        """A's position."""
        return self.population.positions[str(self.a.id)]

    def badge(self, id: str) -> str:
        has_b = len(self.selection.readings) == 1 and id == self.selection.b.id
        return "a" if id == self.a.id else "b" if has_b else ""

    def file_name(self, ending: str) -> str:
        return self.selection.readings[0].file.stem + ending

    def snippets(
        self, *python: str, command: list[str] | None = None, with_measure: bool = True
    ) -> dict[str, str]:
        """These lines after those that give `runs` and `measure`, and the command's words."""
        # A command takes one file, so it could not fit the measure on both.
        command = command if len(self.selection.readings) == 1 else None
        lines = [*fitting_lines(self.selection), *python]
        return code_for(self.selection, lines, command, with_measure=with_measure)


def _are_same(one: Population, other: Population) -> bool:
    # A description names a function, but does not identify it.
    metrics = one.measure.local_metric, other.measure.local_metric
    has_code = any(metric.needs_code for metric in metrics) and metrics[0] is not metrics[1]
    return (
        one.runs is other.runs
        and not has_code
        and one.measure.describe() == other.measure.describe()
    )
