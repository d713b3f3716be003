"""The collection that the Explore page is about, and a measure that suits all of its pairs."""

from dataclasses import dataclass, replace
from functools import cached_property

from warplens.app.loading_code import loading_lines, loading_words, quoted
from warplens.app.selection import Selection
from warplens.app.snippets import measure_lines, measure_words, snippets
from warplens.data import Collection, Trajectory
from warplens.measures import Measure
from warplens.measures.settings import NOTHING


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
        if (measure := selection.measure) is None:
            return None
        notes: tuple[str, ...] = ()
        window = measure.values().get("window")
        if window is not None and window.width not in selection.choices.settings:
            notes = (
                "No window: the sidebar’s is sized for A and B. Set its width to use it here.",
            )
            measure = measure.replace(window=None)
            settings = [
                replace(each, value=NOTHING) if each.name == "window" else each
                for each in selection.settings
                if each.name not in window.parameters()
            ]
            selection = replace(selection, settings=settings, measure=measure)
        population = Population(selection.readings[0].runs, measure)
        if before and _are_same(before.population, population):
            population = before.population
        return cls(population, selection, notes)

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
        self, *python: str, command: list[str] | None = None, has_measure: bool = True
    ) -> dict[str, str]:
        """These lines after those that give `runs` and `measure`, and the command's words."""
        selection = self.selection
        reference = "runs" if len(selection.readings) == 1 else "[*runs, *others]"
        lines = [*loading_lines(selection.opened), *measure_lines(selection)]
        code = {"Python": "\n".join([*lines, f"measure = measure.fit({reference})", *python])}
        if command is None or len(selection.readings) > 1 or "command" not in snippets(selection):
            return code
        reading = loading_words(selection.opened, with_pair=False)
        flags = (measure_words(selection) or []) if has_measure else []
        words = [command[0], *reading, *map(quoted, command[1:]), *flags]
        return code | {"command": " ".join(["warplens", *words])}


def _are_same(one: Population, other: Population) -> bool:
    # A description names a function, but does not identify it.
    metrics = one.measure.local_metric, other.measure.local_metric
    has_code = any(metric.needs_code for metric in metrics) and metrics[0] is not metrics[1]
    return (
        one.runs is other.runs
        and not has_code
        and one.measure.describe() == other.measure.describe()
    )
