"""Windows, as the range of admissible columns in each row.

`ranges[0]` holds each row's first column and `ranges[1]` the column after its last, in the layout
(row, pair). Both never decrease. They are floats, because the sweep compares them as `Lanes`.
"""

import math
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import helper, inline, kernel, variable
from warplens.kernels.lanes import LANES

EVERYTHING, STRAIGHT, WIDENED, SLANTED, ITAKURA, SHARED_CLOCK, OWN_CLOCKS = range(7)


class WindowRule(NamedTuple):
    kind: int = EVERYTHING
    reach: float = 0.0
    skips: bool = False  # It limits only which states are paired; any may be skipped.


@helper
def new_ranges(rows: int, pairs: int) -> Floats:
    return np.empty((2, rows * pairs + LANES))


@helper
def fill_ranges(
    window: WindowRule, n: int, m: int, t: Floats, s: Floats, ranges: Floats, pair: int, pairs: int
) -> None:
    """Write one pair's ranges. Only windows on a clock read the timestamps t and s."""
    if window.kind < SHARED_CLOCK:
        for i in range(n):
            low, high = _span(window, i, n, m)
            ranges[0, i * pairs + pair] = min(max(np.ceil(low), 0.0), m)
            ranges[1, i * pairs + pair] = min(np.floor(high) + 1, m)
    else:
        t0, s0 = _origins(window, t, s)
        reach = _forgiving_reach(window, t, s)
        first = stop = 0
        for i in range(n):
            while first < m and (t[i] - t0) - (s[first] - s0) > reach:
                first += 1
            while stop < m and (s[stop] - s0) - (t[i] - t0) <= reach:
                stop += 1
            ranges[0, i * pairs + pair], ranges[1, i * pairs + pair] = first, stop
    # The last strip may hang over the end; its spare rows repeat the last real one.
    for at in range(n * pairs + pair, n * pairs + LANES, pairs):
        ranges[0, at] = ranges[0, at - pairs]
        ranges[1, at] = m if window.skips else ranges[1, at - pairs]


@inline
def _span(window: WindowRule, i: int, n: int, m: int) -> tuple[float, float]:
    """The least and greatest real column that a window on indices admits in row i."""
    kind, reach = window.kind, window.reach
    if kind == STRAIGHT:
        return i - reach, i + reach
    if kind == WIDENED:
        return i - reach - max(n - m, 0), i + reach + max(m - n, 0)
    if kind == EVERYTHING or n == 1:
        return 0.0, float(m)
    half_width = (0.5 if kind == ITAKURA else reach + 0.5) * max(n - 1, m - 1)
    behind, ahead = i * (m - 1), (n - 1 - i) * (m - 1)
    low, high = (behind - half_width) / (n - 1), (behind + half_width) / (n - 1)
    if kind == ITAKURA:
        reach *= 1 + 1e-12  # Cells exactly on the parallelogram's sides are inside.
        low = min(low, max(behind / reach / (n - 1), m - 1 - ahead * reach / (n - 1)))
        high = max(high, min(behind * reach / (n - 1), m - 1 - ahead / reach / (n - 1)))
    return low, high


@kernel
def pair_ranges(window: WindowRule, n: int, m: int, t: Floats, s: Floats) -> Floats:
    ranges = new_ranges(n, 1)
    fill_ranges(window, n, m, t, s, ranges, variable(0), variable(1))
    return ranges


@kernel
def worst_shortfall(
    window: WindowRule, t: Floats, clocks: Floats, offsets: Ints
) -> tuple[float, int]:
    """Among the clocks that the window cannot join to t, the widest reach needed, and for which.

    A path exists exactly when every timestamp on both sides has a partner within reach.
    """
    worst, culprit = 0.0, -1
    for k in range(len(offsets) - 1):
        s = clocks[offsets[k] : offsets[k + 1]]
        t0, s0 = _origins(window, t, s)
        needed = max(_loneliest(t, t0, s, s0), _loneliest(s, s0, t, t0))
        if needed > max(worst, _forgiving_reach(window, t, s)):
            worst, culprit = needed, k
    return worst, culprit


@inline
def _origins(window: WindowRule, t: Floats, s: Floats) -> tuple[float, float]:
    return (t[0], s[0]) if window.kind == OWN_CLOCKS else (0.0, 0.0)


@inline
def _forgiving_reach(window: WindowRule, t: Floats, s: Floats) -> float:
    """Five steps of 0.05 s are within 0.25 s, however the timestamps were rounded."""
    size = max(abs(t[0]), abs(t[-1]), abs(s[0]), abs(s[-1]))
    return float(window.reach * (1 + 1e-9) + 1e-15 * size)


@inline
def _loneliest(t: Floats, t0: float, s: Floats, s0: float) -> float:
    worst, j = 0.0, 0
    for i in range(len(t)):
        time = t[i] - t0
        while j + 1 < len(s) and s[j + 1] - s0 <= time:
            j += 1
        later = s[j + 1] - s0 - time if j + 1 < len(s) else math.inf
        worst = max(worst, min(abs(time - (s[j] - s0)), later))
    return worst
