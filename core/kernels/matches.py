"""How many states of two trajectories can match at most, for the bounds of EDR and LCSS."""

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import inline, kernel


@kernel
def histogram_flows(query: Floats, bins: Floats, offsets: Ints, picks: Ints) -> Floats:
    """The greatest flow between adjacent bins, in the coordinate where that is least.

    Both hold each state's bin as (coordinate, state), sorted within a trajectory. On a line,
    pairing greedily from the left attains the greatest flow.
    """
    flows = np.full(len(picks), float(query.shape[1]))
    for at, pick in enumerate(picks):
        for axis in range(len(query)):
            i, j, flow = 0, offsets[pick], 0
            while i < query.shape[1] and j < offsets[pick + 1]:
                gap = query[axis, i] - bins[axis, j]
                flow += abs(gap) <= 1
                i, j = i + (gap <= 1), j + (gap >= -1)
            flows[at] = min(flows[at], flow)
    return flows


@kernel
def shared_grams(query: Floats, grams: Floats, offsets: Ints, picks: Ints, reach: float) -> Floats:
    """The positions whose mean has a partner on the other side, on the side that has fewer.

    Means are sorted on their first coordinate within a trajectory.
    """
    shared = np.empty(len(picks))
    for at, pick in enumerate(picks):
        other = grams[offsets[pick] : offsets[pick + 1]]
        shared[at] = min(_partnered(query, other, reach), _partnered(other, query, reach))
    return shared


@inline
def _partnered(x: Floats, y: Floats, reach: float) -> int:
    count = first = 0
    for i in range(len(x)):
        while first < len(y) and y[first, 0] < x[i, 0] - reach:
            first += 1
        for j in range(first, len(y)):
            if y[j, 0] > x[i, 0] + reach:
                break
            widest = 0.0
            for axis in range(1, x.shape[1]):
                widest = max(widest, abs(x[i, axis] - y[j, axis]))
            if widest <= reach:
                count += 1
                break
    return count
