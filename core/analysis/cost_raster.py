"""The visible part of a cost matrix."""

from dataclasses import dataclass

import numpy as np

from warplens.analysis.viewport import Viewport
from warplens.arrays import Bools, Floats
from warplens.data import Trajectory
from warplens.measures import Measure
from warplens.measures.elastic import ElasticMeasure


@dataclass(frozen=True, eq=False)
class CostRaster:
    """Costs over a viewport: NaN at masked steps, infinite where no path arrives.

    Attributes:
        admissible: Where the measure's window allows a pairing.
        limits: The least and the greatest finite cost.
    """

    viewport: Viewport
    costs: Floats
    admissible: Bools
    accumulated: bool
    limits: tuple[float, float]


def cost_raster(
    measure: Measure, a: Trajectory, b: Trajectory, viewport: Viewport, accumulated: bool = False
) -> CostRaster:
    """Every cell in view, or the one at each pixel's centre where cells outnumber pixels."""
    cells = viewport.cells(len(a), len(b))
    rows, columns = cells.a.steps, cells.b.steps
    costs = measure.cost_matrix(a, b, rows, columns, accumulated)

    first, last = np.zeros(len(a)), np.full(len(a), np.inf)
    if isinstance(measure, ElasticMeasure):
        steps, first[steps], last[steps] = measure.window_ranges(a, b).T
    admissible = (first[rows, np.newaxis] <= columns) & (columns <= last[rows, np.newaxis])

    finite = costs[np.isfinite(costs)]
    limits = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return CostRaster(cells, costs, admissible, accumulated, limits)
