"""Choosing among the candidates of many queries, where query q has `starts[q]:starts[q + 1]`."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import kernel


@kernel
def nth_lowest(starts: Ints, values: Floats, n: int) -> Floats:
    """For each query, counting from 1 and without NaN. It is infinite if there are fewer."""
    found = np.full(len(starts) - 1, np.inf)
    for query in range(len(found)):
        if starts[query + 1] - starts[query] < n:
            continue
        heap = np.full(n, np.inf)  # The lowest so far, with the highest of them on top.
        for value in values[starts[query] : starts[query + 1]]:
            if value < heap[0]:
                at, child = 0, 1
                while child < n:
                    child += child + 1 < n and heap[child + 1] > heap[child]
                    if heap[child] <= value:
                        break
                    heap[at], at, child = heap[child], child, 2 * child + 1
                heap[at] = value
        found[query] = heap[0]
    return found


@kernel
def up_to(starts: Ints, values: Floats, bars: Floats, most_tied: int) -> tuple[Ints, Ints]:
    """The new starts, and the places of the values below their query's bar, or equal to it."""
    kept_starts, places = np.zeros(len(starts), np.int64), np.empty(len(values) + 1, np.int64)
    count = 0
    for query, bar in enumerate(bars):
        tied = 0
        for at in range(starts[query], starts[query + 1]):
            value = values[np.uintp(at)]
            tied += value == bar
            places[np.uintp(count)] = at
            count += (value < bar) | (value == bar) & (tied <= most_tied)
        kept_starts[query + 1] = count
    return kept_starts, places[:count]
