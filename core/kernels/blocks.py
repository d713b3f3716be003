"""Filling a tile of costs from any formula, a vector of columns at a time."""

from typing import Protocol

import numpy as np

from warplens.arrays import Floats
from warplens.kernels.jit import helper, kernel
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.wavefront import store_value


class Formula(Protocol):
    def against(self, x: Floats, i: int, columns: Floats) -> Lanes:
        """The costs of x[i] against the states in `columns`, which is (dimension, lane)."""


@helper
def fill_by_formula(formula: Formula, x: Floats, y: Floats, out: Floats) -> None:
    """out[i · len(y) + j] = the cost of x[i] against y[j]."""
    width = len(y)
    columns, spare = np.empty((y.shape[1], LANES)), np.empty(LANES)
    for start in range(0, width, LANES):
        for lane in range(LANES):
            for k in range(y.shape[1]):
                columns[k, lane] = y[min(start + lane, width - 1), k]
        for i in range(len(x)):
            costs = formula.against(x, i, columns)
            if start + LANES <= width:
                store_value(out, i * width + start, costs)
            else:
                store_value(spare, 0, costs)
                for lane in range(width - start):
                    out[np.uintp(i * width + start + lane)] = spare[lane]


@kernel
def add_tile(weight: float, take_root: bool, tile: Floats, total: Floats) -> None:
    """total += weight · tile, or its square root."""
    for k in range(len(total)):
        total[k] += weight * (np.sqrt(tile[k]) if take_root else tile[k])
