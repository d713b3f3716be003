"""Windows and local costs on a GPU, laid out for its sweep.

`pairs` has a row for each pair: where A starts among all the states, its length, and the same for
B. `ranges[pair]` is what `windows.fill_ranges` gives; without a window it holds a single number.
`columns` holds the states in rows of `BUNDLE`, each dimension-major, so that neighbouring threads
read neighbouring numbers, and the next dimension is a constant away. Spare dimensions are zero.
"""

import math
from functools import cache
from typing import Any, NamedTuple

from warplens.kernels.cuda_scalars import (
    IS_SIMULATED,
    cuda,
    device,
    factor,
    kernel,
    narrow,
    on_device,
    unrolled,
    unsigned,
)
from warplens.kernels.norms import EUCLIDEAN, SQUARED, add_gap, between
from warplens.kernels.windows import WindowRule, fill_ranges

# A block computes a square tile, with a thread for each of its rows and each of its columns. A
# thread keeps 8 × 4 sums in registers, so that 12 numbers read serve 32 cells.
TILE, OWN_ROWS, OWN_COLUMNS = 64, 8, 4
BUNDLE = 32

# Rounding a state errs relative to its norm. Squared distances below this share of the squared
# norm are computed again in float64, which leaves errors near 1e-5.
TRUSTED_SHARE = 1e-4

# Products cancel. They are of states centred on the tile's first, and a tile in which one cost is
# below this share of its row's squared norm is taken again by differences. By the number of bits.
_TRUSTED_PRODUCT = {32: 2e-2, 64: 2e-3}

# How a tile's sums are taken. Differences that round as the CPU's do cost three operations, plain
# ones two, and products one.
AS_THE_CPU, DIFFERENCES, PRODUCTS = range(3)

_fill_ranges, _add_gap, _between = map(on_device, (fill_ranges, add_gap, between))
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
    first = unsigned((pair - part.first_pair) * part.width * part.height + row - part.first_row)
    return first + factor(diagonal & (part.width - 1)) * factor(part.height)


@device
def coordinate(columns: Any, state: int, k: int) -> Any:
    return columns[unsigned(state // BUNDLE), unsigned((state & (BUNDLE - 1)) + k * BUNDLE)]


@device
def span_of(ranges: Any, pair: int, row: int, columns: int) -> tuple[int, int]:
    """A row's first admissible column, and the one after its last."""
    if ranges.size == 1:
        return narrow(0), narrow(columns)
    pair, row = unsigned(pair), unsigned(row)
    return narrow(ranges[pair, 0, row]), narrow(ranges[pair, 1, row])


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
    for k in range(columns.shape[1] // BUNDLE):
        value = points[i, k] - centre[k] if k < points.shape[1] else 0.0
        columns[i // BUNDLE, i % BUNDLE + k * BUNDLE] = value
        size += value * value
    sizes[i] = size


@cache
def cost_kernel(norm: int, number: Any, method: int, depth: int) -> Any:
    """Fills a part with its admissible costs. `across` blocks share each of `down` rows of tiles.

    Args:
        number: The type of the columns and of the costs.
        depth: So many dimensions are read at once. It divides those of the columns.
    """
    side, rows, own_columns = TILE, OWN_ROWS, OWN_COLUMNS
    room, is_single = side * max(side, 2 * depth), number.bitwidth == 32
    down_threads, across_threads = side // rows, side // own_columns
    run = min(128 // number.bitwidth, own_columns)  # So many neighbours take one read.
    tries_products, rounds_as_the_cpu = method == PRODUCTS, method == AS_THE_CPU
    trusted_product = _TRUSTED_PRODUCT[number.bitwidth]

    @device
    def place(thread: int, threads: int, own: int) -> int:
        return (own // run * threads + thread) * run + own % run

    def summing(by_products: bool) -> Any:
        def add(k: int, sums: Any, tile: Any, down: int, across: int) -> None:
            for r in range(rows):
                x = tile[unsigned(2 * k * side + place(down, down_threads, r))]
                for c in range(own_columns):
                    y = tile[unsigned((2 * k + 1) * side + place(across, across_threads, c))]
                    if by_products:
                        sums[r, c] += x * y
                    elif rounds_as_the_cpu:
                        sums[r, c] += _rounded_product(x - y, x - y)
                    else:
                        sums[r, c] = _add_gap(norm, sums[r, c], x - y)

        return unrolled(device(add), depth)

    add_products, add_differences = summing(True), summing(False)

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
        tile = cuda.shared.array(room, number, alignment=16)  # First states, and then their costs.
        sums = cuda.local.array((rows, own_columns), number)
        thread, band = cuda.threadIdx.x, narrow(cuda.blockIdx.x // across)
        pair = part.first_pair + band // down
        top = narrow(part.first_row + band % down * side)
        a, n, b, m = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3]
        stop_row = narrow(min(n, part.first_row + part.height, top + side))
        if top >= stop_row:
            return
        # Threads that read the same numbers are neighbours, or next but one, and share the read.
        own_down = (thread >> 1) % down_threads
        own_across = (thread & 1) + (thread >> 1) // down_threads * 2
        i = narrow(top + (thread & (side - 1)))
        opens = closes = narrow(0)
        floor = number(0)
        if i < stop_row:
            opens, closes = span_of(ranges, pair, i, m)
            floor = number(TRUSTED_SHARE * sizes[unsigned(a + i)])

        start = span_of(ranges, pair, top, m)[0] + (cuda.blockIdx.x - band * across) * side
        left, stop = narrow(start), span_of(ranges, pair, stop_row - 1, m)[1]
        by_products = tries_products
        while left < stop:
            own = a + min(i, stop_row - 1) if thread < side else b + min(left + i - top, m - 1)
            size = number(0)
            for r in range(rows):
                for c in range(own_columns):
                    sums[r, c] = 0
            for first in range(0, columns.shape[1] // BUNDLE, depth):
                for k in range(depth):
                    value = coordinate(columns, own, first + k)
                    if by_products:
                        value -= coordinate(columns, a + top, first + k)
                        size += value * value
                    tile[unsigned(2 * side * k + thread)] = value
                cuda.syncthreads()
                if by_products:
                    add_products(0, sums, tile, own_down, own_across)
                else:
                    add_differences(0, sums, tile, own_down, own_across)
                cuda.syncthreads()

            if by_products:
                tile[thread] = size
                cuda.syncthreads()
                cancels = False
                for r in range(rows):
                    of_a = tile[unsigned(place(own_down, down_threads, r))]
                    for c in range(own_columns):
                        of_b = tile[unsigned(side + place(own_across, across_threads, c))]
                        sums[r, c] = of_a + of_b - number(2) * sums[r, c]
                        cancels |= sums[r, c] < number(trusted_product) * of_a
                if cuda.syncthreads_or(narrow(cancels)):
                    by_products = False
                    continue
            for c in range(own_columns):
                for r in range(rows):
                    at = place(own_across, across_threads, c) * side
                    tile[unsigned(at + place(own_down, down_threads, r))] = sums[r, c]
            cuda.syncthreads()

            # The tile leaves by anti-diagonals, a row to each thread.
            diagonal = 0
            while diagonal < side:  # A range would add a third to the work of this loop.
                column = (diagonal + (thread >= side) - thread) & (side - 1)
                j, diagonal = narrow(left + column), diagonal + 2
                if opens <= j < closes:
                    cost = tile[unsigned(column * side + i - top)]
                    if is_single and cost < floor:
                        cost = number(_between(SQUARED, points, a + i, points, b + j))
                    cell = cell_at(part, pair, i, i + j)
                    costs[cell] = math.sqrt(cost) if norm == EUCLIDEAN else cost
            cuda.syncthreads()
            left, by_products = narrow(left + across * side), tries_products

    # A rough root is good to the last bit or two of a float32.
    return kernel(fill_costs, norm, number, method, depth, fastmath=is_single and {"afn"})
