"""Neighbourhoods, DBSCAN and representative lines of segments, in memory linear in their number.

The distance is no metric, but it has a bound that a spatial index can use. Its parallel part is
measured between an end of each segment, and its perpendicular part is at least 2(√2 − 1) times
that end's offset. So two neighbours have a pair of ends within a `reach` that follows from ε.
"""

from typing import NamedTuple

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.kernels.jit import borrowing_kernel, helper, inline, kernel, variable
from warplens.kernels.segments import distance_parts

NOISE = -1


class Neighborhoods(NamedTuple):
    """Segment i runs from `ends[2i]` to `ends[2i + 1]`.

    Ends are projected onto a plane, which is cut into strips `reach` wide. `xs` and `owners`
    list them strip by strip, and within one by their second coordinate, `ys`.
    """

    ends: Floats
    lengths: Floats
    weights: tuple[float, float, float]
    is_directed: bool
    epsilon: float
    reach: float
    plane: Floats
    strips: Ints  # Of each end; strip k lists the rows from `bounds[k]` to `bounds[k + 1]`.
    bounds: Ints
    xs: Floats
    ys: Floats
    owners: Ints


@inline
def _distance(near: Neighborhoods, i: int, j: int) -> float:
    if i == j:
        return 0.0
    if near.lengths[i] < near.lengths[j] or (near.lengths[i] == near.lengths[j] and j < i):
        i, j = j, i
    parts = distance_parts(near.ends, 2 * i, 2 * i + 1, 2 * j, 2 * j + 1, near.is_directed)
    return near.weights[0] * parts[0] + near.weights[1] * parts[1] + near.weights[2] * parts[2]


@helper
def _gather(near: Neighborhoods, i: int, most: int, is_closed: Bools, found: Ints) -> int:
    """List up to `most` neighbours of segment i that are not closed, and give their number.

    `is_closed` and `found` have a place for each segment. The first is left as it was.
    """
    xs, ys, owners, reach = near.xs, near.ys, near.owners, near.reach
    count, rejected = 0, len(found)  # Those that fail are listed from the back.
    for end in range(2 * i, 2 * i + 2):
        x, y, home = near.plane[end, 0], near.plane[end, 1], near.strips[end]
        for strip in range(max(home - 1, 0), min(home + 2, len(near.bounds) - 1)):
            first, stop = near.bounds[strip], near.bounds[strip + 1]
            for row in range(first + np.searchsorted(ys[first:stop], y - reach), stop):
                if ys[row] > y + reach or count == most:
                    break
                j = owners[row]
                if is_closed[j] or (xs[row] - x) ** 2 + (ys[row] - y) ** 2 > reach * reach:
                    continue
                is_closed[j] = True
                if _distance(near, i, j) <= near.epsilon:
                    found[count] = j
                    count += 1
                else:
                    rejected -= 1
                    found[rejected] = j
    for k in range(count):
        is_closed[found[k]] = False
    for k in range(rejected, len(found)):
        is_closed[found[k]] = False
    return count


@borrowing_kernel
def count_neighbors(
    near: Neighborhoods, segments: Ints, most: int, sizes: Ints, is_closed: Bools, found: Ints
) -> None:
    """The size of each one's neighbourhood, counted no further than `most`."""
    for k, i in enumerate(segments):
        sizes[k] = _gather(near, i, most, is_closed, found)


@borrowing_kernel
def count_by_radius(
    near: Neighborhoods, segments: Ints, radii: Floats, sizes: Ints, is_closed: Bools, found: Ints
) -> None:
    """Add each neighbour to the column of the first of the rising `radii` that holds it."""
    for k, i in enumerate(segments):
        for j in found[: _gather(near, i, variable(-1), is_closed, found)]:
            sizes[k, np.searchsorted(radii, _distance(near, i, j))] += 1


@borrowing_kernel
def grow_clusters(
    near: Neighborhoods,
    is_core: Bools,
    labels: Ints,
    queue: Ints,
    place: Ints,
    steps: int,
    is_taken: Bools,
    found: Ints,
) -> None:
    """DBSCAN in index order, for so many expansions. A cluster's label is its first core segment.

    `place` holds the next seed to try, and the head and tail of the queue, for the next call.
    """
    seed, head, tail = place[0], place[1], place[2]
    while steps and seed < len(labels):
        if head < tail:
            if is_core[queue[head]]:
                steps -= 1
                for j in found[: _gather(near, queue[head], variable(-1), is_taken, found)]:
                    labels[j], is_taken[j], queue[tail] = seed, True, j
                    tail += 1
            head += 1
        elif is_core[seed] and not is_taken[seed]:
            labels[seed], is_taken[seed], queue[tail] = seed, True, seed
            tail += 1
        else:
            seed += 1
    place[0], place[1], place[2] = seed, head, tail


@kernel
def spaced(rising: Floats, spacing: float) -> Bools:
    """The first value, and each that is at least `spacing` past the last one kept."""
    is_kept, last = np.zeros(len(rising), np.bool_), -np.inf
    for k, value in enumerate(rising):
        if value - last >= spacing:
            is_kept[k], last = True, value
    return is_kept


@borrowing_kernel
def add_crossings(ends: Floats, heights: Floats, levels: Floats, sums: Floats) -> None:
    """Add to each level's row the point of every segment that spans it. Ends have `heights`."""
    for a in range(0, len(ends), 2):
        low, high = min(heights[a], heights[a + 1]), max(heights[a], heights[a + 1])
        for row in range(np.searchsorted(levels, low), len(levels)):
            if levels[row] > high:
                break
            share = (
                (levels[row] - heights[a]) / (heights[a + 1] - heights[a]) if low < high else 0.5
            )
            for k in range(ends.shape[1]):
                sums[row, k] += ends[a, k] + share * (ends[a + 1, k] - ends[a, k])
