"""The visible part of a cost matrix."""

from dataclasses import dataclass

import numpy as np

from warplens.analysis.viewport import Viewport
from warplens.arrays import Bools, Floats
from warplens.data import Trajectory
from warplens.measures import Measure, SoftDTWMeasure
from warplens.measures.elastic import ElasticMeasure


@dataclass(frozen=True, eq=False)
class CostRaster:
    """Costs over a viewport: NaN at masked steps, infinite where no path arrives.

    Attributes:
        table: Which of `tables_of` the measure this is.
        admissible: Where the measure's window allows a pairing.
        limits: The least and the greatest finite cost; 0 and 1 for probabilities.
    """

    viewport: Viewport
    costs: Floats
    admissible: Bools
    table: str
    limits: tuple[float, float]


def tables_of(measure: Measure) -> list[str]:
    """What a raster can show of this measure, beginning with the most telling."""
    is_soft = isinstance(measure, SoftDTWMeasure)
    return ["expected"] * is_soft + ["local"] + ["accumulated"] * measure.accumulates


def cost_raster(
    measure: Measure, a: Trajectory, b: Trajectory, viewport: Viewport, table: str = "local"
) -> CostRaster:
    """Every cell in view, or the one at each pixel's centre where cells outnumber pixels."""
    cells = viewport.cells(len(a), len(b))
    rows, columns = cells.a.steps, cells.b.steps

    first, last = np.zeros(len(a)), np.full(len(a), np.inf)
    if isinstance(measure, ElasticMeasure):
        steps, first[steps], last[steps] = measure.window_ranges(a, b).T
    admissible = (first[rows, np.newaxis] <= columns) & (columns <= last[rows, np.newaxis])

    if table == "expected" and isinstance(measure, SoftDTWMeasure):
        chances = np.where(admissible, measure.expected_alignment(a, b, rows, columns), np.nan)
        return CostRaster(cells, chances, admissible, table, (0.0, 1.0))
    costs = measure.cost_matrix(a, b, rows, columns, table == "accumulated")
    finite = costs[np.isfinite(costs)]
    limits = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return CostRaster(cells, costs, admissible, table, limits)
