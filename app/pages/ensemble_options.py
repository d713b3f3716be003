"""What the Ensemble page has been asked for, beyond the file and the measure."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from warplens.analysis.ensembles.comparison import METHODS
from warplens.analysis.projection import TIME
from warplens.app.choices import one_of, parse_each
from warplens.app.pages.axis_menus import axis_keys
from warplens.data import Trajectory

PREFIX = "ensemble_"
ERRORS = {"in_step": "In step", "aligned": "Aligned"}
MATRICES = {"between": "A × B", "within": "B × B"}


@dataclass(frozen=True)
class Options:
    """None stands for the default. In a URL, each name follows `PREFIX`.

    Attributes:
        a, b: Groups of trajectories. By default: the selected A, and its rollouts or B's kin.
        x, y: The keys of the coordinates that the particles are drawn in.
    """

    a: str | None = None
    b: str | None = None
    method: str | None = None
    weights: str | None = None
    match_by: str | None = None
    errors: str | None = None
    matrix: str | None = None
    x: str | None = None
    y: str | None = None

    @classmethod
    def from_query(cls, query: Mapping[str, str], refuse: Callable[[str], None]) -> "Options":
        menus = {"method": METHODS, "errors": ERRORS, "matrix": MATRICES}
        parsers: dict[str, Callable[[str], Any]] = {
            PREFIX + name: partial(one_of, menus[name], PREFIX + name) if name in menus else str
            for name in asdict(cls())
        }
        parsed = parse_each(query, parsers, refuse)
        return cls(**{name.removeprefix(PREFIX): text or None for name, text in parsed.items()})

    def to_query(self) -> dict[str, Any]:
        return {PREFIX + name: value for name, value in asdict(self).items()}

    def axis_keys(self, run: Trajectory) -> tuple[str, str]:
        """Branches show best over time, unless the states fit on a page."""
        return axis_keys(run, self.x, self.y, (TIME, "pc1") if run.dim > 2 else None)
