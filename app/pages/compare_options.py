"""How the Compare page is being looked at. None of this changes a number."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from warplens.analysis.cost_raster import tables_of
from warplens.analysis.viewport import Span, Viewport
from warplens.app.choices import one_of, parse_each
from warplens.app.pages.axis_menus import axis_keys
from warplens.app.plots.zoom import Size, Zoom, finite_numbers, parse_zoom
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure

COSTS = {"expected": "Expected", "local": "Local", "accumulated": "Accumulated"}


@dataclass(frozen=True)
class Options:
    """None stands for the default.

    Attributes:
        leash: The free space's ε; by default, the Fréchet distance.
        x, y: The keys of the coordinates that the trajectories are drawn in.
        zoom: The first and last position in view, along A and then along B.
        stretch: The first and last row of the walk that is being looked at.
    """

    costs: str | None = None
    leash: float | None = None
    x: str | None = None
    y: str | None = None
    zoom: Zoom | None = None
    stretch: tuple[int, int] | None = None

    @classmethod
    def from_query(cls, query: Mapping[str, str], refuse: Callable[[str], None]) -> "Options":
        parsers: dict[str, Callable[[str], Any]] = {
            "costs": partial(one_of, COSTS, "costs"),
            "leash": parse_leash,
            "x": str,
            "y": str,
            "zoom": parse_zoom,
            "stretch": parse_stretch,
        }
        return cls(**parse_each(query, parsers, refuse))

    def to_query(self) -> dict[str, Any]:
        ranges = {"zoom": self.zoom, "stretch": self.stretch}
        spelled = {
            name: ends and ",".join(f"{at:.9g}" for at in ends) for name, ends in ranges.items()
        }
        return asdict(self) | spelled

    def table(self, measure: Measure) -> str:
        tables = tables_of(measure)
        return self.costs if self.costs in tables else tables[0]

    def axis_keys(self, a: Trajectory) -> tuple[str, str]:
        return axis_keys(a, self.x, self.y)

    def viewport(self, a: Trajectory, b: Trajectory, pixels: Size) -> Viewport:
        along_a, along_b = Span.whole(len(a), pixels[0]), Span.whole(len(b), pixels[1])
        if self.zoom is None:
            return Viewport(along_a, along_b)
        return Viewport(along_a.narrowed(*self.zoom[:2]), along_b.narrowed(*self.zoom[2:]))


def parse_leash(text: str) -> float:
    numbers = finite_numbers(text)
    if len(numbers) != 1 or numbers[0] < 0:
        raise InputError(f"ε must be a number from 0 upwards, not {text!r}.")
    return numbers[0]


def parse_stretch(text: str) -> tuple[int, int]:
    match finite_numbers(text):
        case [first, last] if 0 <= first <= last:
            return int(first), int(last)
    raise InputError(f"stretch must be a first and a last pair of the alignment, not {text!r}.")
