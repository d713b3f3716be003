"""Finding a path at half the length, and searching only around it (Salvador and Chan, 2007)."""

import numpy as np

from warplens.arrays import Ints
from warplens.measures.curve import Curve
from warplens.metrics import LatentMetric


def halved(curve: Curve, metric: LatentMetric) -> Curve:
    """Means of two states where costs are norms; otherwise every other state."""
    points = curve.points[::2].copy()
    if metric.norm is not None:
        later = curve.points[1::2]
        points[: len(later)] += (later - points[: len(later)]) / 2
    return Curve(points)


def corridor(coarse_path: Ints, n: int, m: int, radius: int) -> tuple[Ints, Ints]:
    """Each row's range of columns within `radius` of the cells under the coarse path."""
    rows, (coarse_rows, coarse_columns) = np.arange(n), coarse_path.T
    radius = min(radius, n + m)
    first = coarse_rows.searchsorted(np.maximum(rows - radius, 0) // 2)
    last = coarse_rows.searchsorted((rows + radius) // 2, side="right") - 1
    opens, closes = 2 * coarse_columns[first] - radius, 2 * coarse_columns[last] + 2 + radius
    return np.maximum(opens, 0), np.minimum(closes, m)
