"""The norms that kernels compute themselves, for floats and `Lanes` alike."""

import math
from typing import Any, NamedTuple

from warplens.arrays import Floats, Ints
from warplens.kernels.blocks import fill_by_formula
from warplens.kernels.jit import compiled_methods, inline, kernel, summing
from warplens.kernels.lanes import LANES, Lanes, bits
from warplens.kernels.wavefront import load, splat

SQUARED, EUCLIDEAN, CITYBLOCK, CHEBYSHEV = range(4)


@inline
def add_gap(norm: int, total: Lanes, gap: Lanes) -> Lanes:
    """Take one more dimension's difference into the running norm."""
    if norm == CITYBLOCK:
        return total + abs(gap)
    if norm == CHEBYSHEV:
        return max(total, abs(gap))
    return total + gap * gap


@inline
def between(norm: int, x: Floats, i: int, y: Floats, j: int) -> float:
    total = 0.0
    for k in range(x.shape[1]):
        total = add_gap(norm, total, x[i, k] - y[j, k])
    return math.sqrt(total) if norm == EUCLIDEAN else total


@summing
def squared_gap(x: Floats, i: int, y: Floats, j: int) -> float:
    """‖x[i] − y[j]‖², summed in any order: quicker than `between`, but not to the last bit."""
    total = 0.0
    for k in range(x.shape[1]):
        gap = x[i, k] - y[j, k]
        total += gap * gap
    return total


@kernel
def fill_paired(norm: int, x: Floats, y: Floats, out: Floats) -> None:
    """out[i] = ‖x[i] − y[i]‖."""
    for i in range(len(x)):
        out[i] = between(norm, x, i, y, i)


@compiled_methods
class _Norms(NamedTuple):
    norm: int

    def against(self, x: Floats, i: int, columns: Floats) -> Lanes:
        total = splat(0.0)
        for k in range(len(columns)):
            total = add_gap(self.norm, total, x[i, k] - load(columns, k * LANES))
        return math.sqrt(total) if self.norm == EUCLIDEAN else total


@kernel
def fill_tile(norm: int, x: Floats, y: Floats, out: Floats) -> None:
    """out[i · len(y) + j] = ‖x[i] − y[j]‖."""
    fill_by_formula(_Norms(norm), x, y, out)


@kernel
def repair_tile(x: Floats, y: Floats, rows: Ints, columns: Ints, floors: Floats, tile: Any) -> None:
    """Recompute directly each squared distance below its row's floor, where products cancel."""
    width = len(columns)
    for r, i in enumerate(rows):
        for start in range(0, width, LANES):
            if bits(load(tile, r * width + start) < floors[i]):
                for c in range(start, min(start + LANES, width)):
                    if tile[r * width + c] < floors[i]:
                        tile[r * width + c] = between(SQUARED, x, i, y, columns[c])


@kernel
def comparable(x: Floats, y: Floats, limit: float) -> bool:
    """Whether both hold states of one dimension, without NaN or any value beyond the limit."""
    fine = x.size > 0 and y.size > 0 and x.shape[1] == y.shape[1]
    for points in (x, y):
        for value in points.flat:
            fine &= abs(value) <= limit
    return fine
