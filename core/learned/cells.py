"""Dividing a region into cells: hot cells of a grid, k-means cells, or the pixels of an image."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.errors import InputError
from warplens.learned.options import T2VecOptions, TrjSROptions

_FINEST_METRES = 100.0
_COVERED_SHARE = 0.85  # Of all states, by the hot cells of a grid that is chosen for them.
_LEAST_CELLS_ACROSS = 8
_MOST_GRID_DIMENSIONS = 3
_STATES_PER_MEAN = 20  # k-means sees a sample of this size.
_MOST_MEANS = 4096
_UNFRAMED_SHARE = 0.001  # On each side. These strays are drawn on the image's edge.


class Cells:
    """Centres, and the distance between neighbouring ones. An image has its two corners."""

    def __init__(self, centres: Floats, width: float) -> None:
        self.centres, self.width = centres, width

    def nearest(self, points: Floats, count: int = 1) -> Ints:
        """For each point, so many cells, from the nearest on."""
        return np.asarray(self._finder.kneighbors(points, count, return_distance=False))

    def neighborhoods(self, count: int) -> tuple[Ints, Floats]:
        """Each cell's nearest, and their weights exp(−distance / width), which sum to 1."""
        distances, nearest = self._finder.kneighbors(self.centres, min(count, len(self.centres)))
        weights = np.exp(-distances / self.width)
        return nearest, weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _finder(self) -> Any:
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors().fit(self.centres)


def vocabulary(points: Floats, options: T2VecOptions, in_metres: bool, seed: int) -> Cells:
    if options.cell_size is not None:
        cells = _hot_cells(points, options.cell_size, options)[0]
    elif in_metres:
        cells, covered = _hot_cells(points, _FINEST_METRES, options)
        while covered < _COVERED_SHARE and cells.width < np.ptp(points) / _LEAST_CELLS_ACROSS:
            cells, covered = _hot_cells(points, cells.width * math.sqrt(2), options)
    else:
        cells = _k_means(points, options, seed)
    if len(cells.centres) < 2:
        raise InputError(
            f"Fewer than two cells hold {options.least_hits} states each. Give more trajectories, "
            "or change least_hits or cell_size."
        )
    return cells


def frame(trajectories: Sequence[Floats], options: TrjSROptions) -> Cells:
    """The finest square cells with which the image holds nearly all points."""
    shares = [_UNFRAMED_SHARE, 1 - _UNFRAMED_SHARE]
    low, high = np.quantile(np.concatenate(trajectories), shares, axis=0)
    counts = np.array([options.width, options.height]) // 2
    finest = float(((high - low) / counts).max())
    if finest == 0:
        raise InputError("Nearly all states are the same, so there is nothing to learn from.")
    typical = float(np.median([np.ptp(each, axis=0).max() for each in trajectories]))
    corners = (low + high + np.outer([-1, 1], counts * finest)) / 2
    return Cells(corners, max(finest, typical / options.span))


def _hot_cells(points: Floats, width: float, options: T2VecOptions) -> tuple[Cells, float]:
    """With the share of the points that they hold."""
    if points.shape[1] > _MOST_GRID_DIMENSIONS:
        raise InputError(
            f"A grid in {points.shape[1]} dimensions is nearly empty. "
            "Leave out cell_size, and the cells come from k-means."
        )
    import pandas as pd

    hits = pd.DataFrame(np.floor(points / width)).value_counts(sort=False).sort_index()
    hot = hits[hits >= options.least_hits].nlargest(options.cells).sort_index()
    centres = (hot.index.to_frame().to_numpy(float) + 0.5) * width
    return Cells(np.ascontiguousarray(centres), width), float(hot.sum()) / len(points)


def _k_means(points: Floats, options: T2VecOptions, seed: int) -> Cells:
    from sklearn.cluster import KMeans

    count = min(options.cells, _MOST_MEANS, len(points) // options.least_hits)
    drawn = np.random.default_rng(seed).permutation(len(points))[: _STATES_PER_MEAN * count]
    sample = np.unique(points[drawn], axis=0)
    if (count := min(count, len(sample))) < 2:
        return Cells(sample[:count], 0.0)
    means = KMeans(count, init="random", n_init=1, max_iter=10, random_state=seed).fit(sample)
    cells = Cells(means.cluster_centers_, 0.0)
    gaps = cells.centres - cells.centres[cells.nearest(cells.centres, 2)[:, 1]]
    return Cells(cells.centres, float(np.median(np.linalg.norm(gaps, axis=1))))
