"""The table of DTW or of discrete Fréchet, with the choice that is made in each cell."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from warplens.analysis.walk import Walk
from warplens.arrays import Floats
from warplens.measures import DiscreteFrechetMeasure, DTWMeasure, Measure, TrajectoryComparison

Cell = tuple[int, int]


@dataclass(frozen=True, eq=False)
class FilledTable:
    """Cells are a step of A and a step of B.

    Attributes:
        neighbours: The cells that each can be reached from.
        chosen: The least of those. Among equals, it is the one that the measure's own path takes.
        path: The measure's alignment. Under a maximum it is the cheapest within the final leash,
            and so may pass over a chosen neighbour.
    """

    result: TrajectoryComparison
    costs: Floats
    totals: Floats
    neighbours: dict[Cell, list[Cell]]
    chosen: dict[Cell, Cell]
    path: list[Cell]


def fill_tables(a: Floats, b: Floats) -> tuple[FilledTable, FilledTable]:
    """Sum and maximum, for series of whole numbers, whose ties are exact."""
    return _fill(DTWMeasure(), a, b), _fill(DiscreteFrechetMeasure(), a, b)


def _fill(measure: Measure, a: Floats, b: Floats) -> FilledTable:
    result, totals = measure.compare(a, b), measure.cost_matrix(a, b, accumulated=True)
    path = _cells(result)
    on_path = {cell: before for before, cell in pairwise(path)}
    neighbours, chosen = {}, {}
    for i, j in np.ndindex(len(a), len(b)):
        near = [cell for cell in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if min(cell) >= 0]
        neighbours[i, j] = near
        least = [cell for cell in near if totals[cell] == min(totals[each] for each in near)]
        if len(least) > 1:
            taken = on_path.get((i, j)) or _cells(measure.compare(a[: i + 1], b[: j + 1]))[-2]
            least.sort(key=lambda cell: cell != taken)
        if least:
            chosen[i, j] = least[0]
    return FilledTable(result, measure.cost_matrix(a, b), totals, neighbours, chosen, path)


def _cells(result: TrajectoryComparison) -> list[Cell]:
    return [(int(i), int(j)) for i, j in Walk.of(result).positions]
