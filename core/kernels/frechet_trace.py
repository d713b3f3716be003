"""Reading a sweep's notes: the way back through the diagram, and the points that are reachable."""

from warplens.arrays import Bools, Floats
from warplens.kernels.frechet_geometry import (
    LENGTH,
    Curves,
    clamp,
    free_interval,
    gap_between,
    project,
)
from warplens.kernels.frechet_sweep import FLOOR_X, FLOOR_Y, X_SAVING
from warplens.kernels.jit import kernel

LOWEST, CLOSEST, HIGHEST = range(3)


@kernel
def walk_back(
    curves: Curves,
    layers: Floats,
    level: float,
    corner: tuple[int, int],
    walker: tuple[int, int, float, float],
    crossings: Floats,
) -> tuple[int, int, float, float]:
    """Retreat through the noted cells from `corner` on, by the cheaper side wherever both work.

    The walker is a cell, with the greatest positions on x and y from which the end can still be
    reached. `crossings[k]` gets the free range of the path's k-th side, as (3, 2) positions.
    """
    i, j, x_ceiling, y_ceiling = walker
    while i >= corner[0] and j >= corner[1] and i + j > 0:
        p, q = i - corner[0], j - corner[1]
        x_excess, y_excess = layers[FLOOR_X, p, q] - x_ceiling, layers[FLOOR_Y, p, q] - y_ceiling
        on_x = x_excess < y_excess
        if max(x_excess, y_excess) <= 0:
            on_x = layers[X_SAVING, p, q] > 0 or (layers[X_SAVING, p, q] == 0 and j > i)
        on_x = i == 0 or (on_x and j > 0)

        vertex, segment = (curves.n + j, i) if on_x else (i, curves.n + j)
        foot, near = project(curves.points, vertex, segment)
        low, high = free_interval(foot, near, curves.sizes[LENGTH, segment], level)
        side, along, base = crossings[i + j], 0 if on_x else 1, i if on_x else j
        for bound in range(3):
            side[bound, 0], side[bound, 1] = i, j
        side[LOWEST, along] = base + low
        side[CLOSEST, along] = base + clamp(foot)
        side[HIGHEST, along] = base + high
        if on_x:
            j, x_ceiling, y_ceiling = j - 1, min(x_ceiling, i + high), float(j)
        else:
            i, x_ceiling, y_ceiling = i - 1, float(i), min(y_ceiling, j + high)
    return i, j, x_ceiling, y_ceiling


@kernel
def paint(
    samples: Floats, at_x: Floats, at_y: Floats, layers: Floats, level: float, out: Bools
) -> None:
    """A sample is reachable if it is free, and not behind every entry to its cell.

    `samples` holds the points of x at `at_x`, then those of y at `at_y`.
    """
    for p in range(len(at_x)):
        for q in range(len(at_y)):
            if at_x[p] >= layers[FLOOR_X, p, q] or at_y[q] >= layers[FLOOR_Y, p, q]:
                out[p, q] = gap_between(samples, p, len(at_x) + q) <= level
