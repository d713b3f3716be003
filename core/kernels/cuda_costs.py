"""Windows and local costs on a GPU, laid out for its sweep.

`pairs` has a row for each pair: where A starts among all the states, its length, and the same for
B. `ranges[pair]` is what `windows.fill_ranges` gives. `columns` holds the states dimension-major,
so that neighbouring threads read neighbouring numbers, with `TILE` spare states at the end.
"""

import math
from functools import cache
from typing import Any, NamedTuple

from warplens.kernels import norms, windows
from warplens.kernels.cuda_scalars import IS_SIMULATED, cuda, device, kernel, on_device, unsigned
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.kernels.windows import WindowRule

# A block computes a square tile, and each thread keeps 8 × 4 sums of it in registers, so that it
# does 64 operations for every 12 numbers that it reads.
TILE, OWN_ROWS, OWN_COLUMNS = 64, 8, 4

# Rounding a state errs relative to its norm. Squared distances below this share of the squared
# norm are computed again in float64, which leaves errors near 1e-5.
TRUSTED_SHARE = 1e-4

_fill_ranges, _add_gap = on_device(windows.fill_ranges), on_device(norms.add_gap)
_between = on_device(norms.between)
# The compiler never fuses this product with a sum, so it rounds as the CPU's does.
_rounded_product = float.__mul__ if IS_SIMULATED else cuda.libdevice.dmul_rn


class Part(NamedTuple):
    """Some rows of some pairs' tables, in a flat array as (pair, anti-diagonal, row).

    Anti-diagonals wrap around after `width`, a power of two that no row's range exceeds. So memory
    follows the window, and the cells that a wavefront needs together lie together.
    """

    first_pair: int
    first_row: int
    height: int
    width: int


@device
def cell_at(part: Part, pair: int, row: int, diagonal: int) -> int:
    """Where the cell (row, diagonal − row) lies."""
    line = (pair - part.first_pair) * part.width + (diagonal & (part.width - 1))
    return line * part.height + row - part.first_row


@kernel
def find_ranges(window: WindowRule, pairs: Any, times: Any, ranges: Any, widths: Any) -> None:
    """A thread for each pair. `widths` takes its widest row."""
    pair = cuda.grid(1)
    if pair >= len(pairs):
        return
    a, n, b, m = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3]
    _fill_ranges(window, n, m, times[a : a + n], times[b : b + m], ranges[pair], 0, 1)
    widest = 1.0
    for i in range(n):
        widest = max(widest, ranges[pair, 1, i] - ranges[pair, 0, i])
    widths[pair] = widest


@kernel
def arrange(points: Any, centre: Any, columns: Any, sizes: Any) -> None:
    """A thread for each state. `sizes` takes its squared distance from the centre."""
    i = cuda.grid(1)
    if i >= len(points):
        return
    size = 0.0
    for k in range(points.shape[1]):
        value = points[i, k] - centre[k]
        columns[k, i] = value
        size += value * value
    sizes[i] = size


@cache
def cost_kernel(norm: int, number: Any, to_the_bit: bool) -> Any:
    """Fills a part with its admissible costs. `across` blocks share each of `down` rows of tiles.

    Args:
        number: The type of the columns and of the costs.
        to_the_bit: Give the very squares that the CPU gives, for half as much work again.
    """
    side, rows, own_columns = TILE, OWN_ROWS, OWN_COLUMNS
    row_step, column_step = side // rows, side // own_columns
    pitch = side + row_step  # Spreads the tile's writes and its reads over the banks.
    room, is_single = side * pitch, number.bitwidth == 32

    def fill_costs(
        part: Part,
        down: int,
        across: int,
        pairs: Any,
        ranges: Any,
        points: Any,
        columns: Any,
        sizes: Any,
        costs: Any,
    ) -> None:
        tile = cuda.shared.array(room, number)
        sums = cuda.local.array((rows, own_columns), number)
        thread, band = cuda.threadIdx.x, cuda.blockIdx.x // across
        pair, top = part.first_pair + band // down, part.first_row + band % down * side
        a, b = pairs[pair, 0], pairs[pair, 2]
        stop_row = min(pairs[pair, 1], part.first_row + part.height, top + side)
        if top >= stop_row:
            return
        first_row, first_column = thread % row_step, thread // row_step
        i = top + thread % side
        opens = closes = 0
        if i < stop_row:
            opens, closes = int(ranges[pair, 0, i]), int(ranges[pair, 1, i])

        start = int(ranges[pair, 0, top]) + cuda.blockIdx.x % across * side
        for left in range(start, int(ranges[pair, 1, stop_row - 1]), across * side):
            for r in range(rows):
                for c in range(own_columns):
                    sums[r, c] = 0
            for k in range(len(columns)):
                for r in range(rows):
                    x = columns[unsigned(k), unsigned(a + top + first_row + r * row_step)]
                    for c in range(own_columns):
                        at = unsigned(b + left + first_column + c * column_step)
                        gap = x - columns[unsigned(k), at]
                        if to_the_bit:
                            sums[r, c] += _rounded_product(gap, gap)
                        else:
                            sums[r, c] = _add_gap(norm, sums[r, c], gap)
            for r in range(rows):
                for c in range(own_columns):
                    at = (first_column + c * column_step) * pitch + first_row + r * row_step
                    tile[unsigned(at)] = sums[r, c]
            cuda.syncthreads()

            # The tile leaves by anti-diagonals, a row to each thread.
            for diagonal in range(thread // side, side, row_step * column_step // side):
                column = (diagonal - thread) & (side - 1)
                j = left + column
                if opens <= j < closes:
                    cost = tile[unsigned(column * pitch + i - top)]
                    if is_single and cost < TRUSTED_SHARE * sizes[unsigned(a + i)]:
                        cost = number(_between(SQUARED, points, a + i, points, b + j))
                    at = unsigned(cell_at(part, pair, i, i + j))
                    costs[at] = math.sqrt(cost) if norm == EUCLIDEAN else cost
            cuda.syncthreads()

    return kernel(fill_costs)
