"""Soft-DTW's gradient on a GPU, from the totals of a sweep in each direction."""

import math
from typing import Any

from numba import float64

from warplens.kernels.cuda_costs import Part, cell_at, coordinate, span_of
from warplens.kernels.cuda_scalars import cuda, device, kernel, on_device
from warplens.kernels.gradients import _NEGLIGIBLE, rounding_of
from warplens.kernels.norms import SQUARED

OWN_DIMENSIONS = 16

_rounding_of = on_device(rounding_of)


@device
def _partners(ranges: Any, pair: int, n: int, m: int, state: int, is_b: bool) -> tuple[int, int]:
    """The range of the other side's states that this one may meet."""
    if is_b:
        return _rows_up_to(ranges, pair, 1, n, m, state), _rows_up_to(ranges, pair, 0, n, m, state)
    return span_of(ranges, pair, state, m)


@device
def _rows_up_to(ranges: Any, pair: int, end: int, n: int, m: int, column: int) -> int:
    low, high = 0, n
    while low < high:
        middle = (low + high) // 2
        if span_of(ranges, pair, middle, m)[end] <= column:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def fill_gradient(
    part: Part,
    blocks: int,
    norm: int,
    gamma: float,
    pairs: Any,
    ranges: Any,
    columns: Any,
    costs: Any,
    values: Any,
    ends: Any,
    out: Any,
) -> None:
    """What `gradients.add_gradient` adds, for both sides, under the squared or Euclidean norm.

    The grid is (so many blocks of states for each pair, groups of dimensions, A or B). Each number
    is one thread's sum, in a fixed order, so that a result can be repeated to the bit.
    """
    sums = cuda.local.array(OWN_DIMENSIONS, float64)
    pair, side = part.first_pair + cuda.blockIdx.x // blocks, cuda.blockIdx.z
    first_state = cuda.blockIdx.x % blocks * cuda.blockDim.x
    state, first_dimension = first_state + cuda.threadIdx.x, cuda.blockIdx.y * OWN_DIMENSIONS
    if state >= pairs[pair, 2 * side + 1]:
        return
    own, others = pairs[pair, 2 * side] + state, pairs[pair, 2 - 2 * side]
    n, m, total = pairs[pair, 1], pairs[pair, 3], ends[0, pair, 0]
    dimensions = min(OWN_DIMENSIONS, out.shape[1] - first_dimension)
    rounding = _rounding_of(total, n + m)
    cutoff = max(_NEGLIGIBLE * gamma, rounding)
    for k in range(OWN_DIMENSIONS):
        sums[k] = 0.0

    low, high = _partners(ranges, pair, n, m, state, side == 1)
    # All threads start on one anti-diagonal, so that their reads lie together.
    earliest = first_state + _partners(ranges, pair, n, m, first_state, side == 1)[0]
    for diagonal in range(earliest, state + high):
        other = diagonal - state
        if other < low:
            continue
        at = cell_at(part, pair, other if side == 1 else state, diagonal)
        excess = values[0, at] + values[1, at] - total
        if excess > cutoff:
            continue
        length = 0.5 if norm == SQUARED else costs[at]
        if length == 0:
            continue
        weight = (1.0 if excess <= rounding else math.exp(-excess / gamma)) / length
        for k in range(OWN_DIMENSIONS):
            if k < dimensions:
                line = first_dimension + k
                gap = coordinate(columns, own, line) - coordinate(columns, others + other, line)
                sums[k] += weight * gap
    for k in range(OWN_DIMENSIONS):
        if k < dimensions:
            out[own, first_dimension + k] = sums[k]
