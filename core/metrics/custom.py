"""A local metric from a user's function."""

from typing import Any

import numpy as np
import param

from warplens.arrays import Floats
from warplens.declared import name_of
from warplens.errors import InputError
from warplens.metrics.base import Code, LatentMetric
from warplens.metrics.blocks import FunctionTiles
from warplens.metrics.tiles import Tiles
from warplens.runtime import check_cancelled

_DIAGONAL_BLOCK = 32


class CallableMetric(LatentMetric):
    """Any function of two states: d(x, y) = function(x, y), finite and not negative.

    With `vectorized`, it takes (n, dim) and (m, dim) states and gives their (n, m) costs, like
    SciPy's `cdist`. Nothing is assumed of it unless declared. Several threads may call it at once.
    """

    key, title = "callable", "Custom function"
    norm = None
    is_metric = is_symmetric = is_zero_on_itself = False
    takes_any_dimension = needs_code = True

    function: Any = Code(doc="The cost of a state of A against a state of B.")
    vectorized: Any = param.Boolean(False, doc="It takes two arrays of states and gives a matrix.")
    symmetric: Any = param.Boolean(False, doc="Swapping its arguments keeps its value.")
    true_metric: Any = param.Boolean(
        False, doc="It is symmetric, zero between equal states, and obeys the triangle inequality."
    )

    def __init__(self, function: Any = None, **values: Any) -> None:
        if not callable(function):
            raise InputError(f"function must be callable, not {type(function).__name__}.")
        super().__init__(function=function, **values)
        self.is_metric = self.is_zero_on_itself = self.true_metric
        self.is_symmetric = self.symmetric or self.true_metric

    def between(self, x: Floats, y: Floats) -> Floats:
        costs = np.empty(len(x))
        for start in range(0, len(x), _DIAGONAL_BLOCK):
            part = slice(start, start + _DIAGONAL_BLOCK)
            if self.vectorized:
                costs[part] = self._matrix(x[part], y[part]).diagonal()
            else:
                costs[part] = self._one_by_one(x[part], y[part])
        return costs

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return FunctionTiles(self._matrix, x, y)

    def _matrix(self, x: Floats, y: Floats) -> Floats:
        if not self.vectorized:
            return np.array([self._one_by_one(np.broadcast_to(p, y.shape), y) for p in x])
        check_cancelled()
        costs = self._numbers(self.function(x.copy(), y.copy()), (len(x), len(y)))
        self._check(costs, x[:, np.newaxis], y)
        return costs

    def _one_by_one(self, x: Floats, y: Floats) -> Floats:
        check_cancelled()
        # Copies, in case the function writes to its arguments.
        costs = self._numbers(list(map(self.function, x.copy(), y.copy())), (len(x),))
        self._check(costs, x, y)
        return costs

    def _numbers(self, results: Any, shape: tuple[int, ...]) -> Floats:
        try:
            costs = np.asarray(results)
        except ValueError:
            costs = np.empty(0)
        if not self.vectorized and costs.size == shape[0]:
            costs = costs.reshape(shape)
        if costs.shape != shape or costs.dtype.kind not in "biuf":
            wanted = f"a {shape} matrix of real numbers" if self.vectorized else "one real number"
            raise InputError(
                f"The local metric {name_of(self.function)} must give {wanted} here, since "
                f"vectorized={self.vectorized}. Change the one or the other."
            )
        return costs.astype(np.float64, copy=False)

    def _check(self, costs: Floats, x: Floats, y: Floats) -> None:
        if not (costs.min() >= 0 and costs.max() < np.inf):
            at = tuple(np.argwhere(~(np.isfinite(costs) & (costs >= 0)))[0])
            p, q = (np.array2string(side[at], threshold=8) for side in np.broadcast_arrays(x, y))
            raise InputError(
                f"The local metric {name_of(self.function)} gave {costs[at]} for the states {p} "
                f"and {q}. Make it finite and not negative, or mask those steps."
            )
