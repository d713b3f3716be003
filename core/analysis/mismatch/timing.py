"""The stretches in which one side gains time on the other.

Where both stand still, or differ anyway, a path wanders and its lag means nothing. So lags are read
only at anchors: pairs that would cost clearly more if either side were moved by some steps.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from warplens.analysis.mismatch.shape import Shape
from warplens.analysis.mismatch.trail import Trail
from warplens.arrays import Floats, Ints

_MOST_ANCHORS = 1000
_LONGEST_SHIFT = 0.15  # Of the duration.
_LEAST_STEPS = 3
_LEAST_SHARE, _LEAST_SUDDEN_SHARE = 0.03, 0.005  # Of the duration.
_SUDDEN_SLOPE = 0.4  # One side runs half as fast again as the other.


class Slip(NamedTuple):
    """Rows over which B's lag changes by `delay`."""

    rows: slice
    delay: float


class Timing:
    """A trail's lags.

    Attributes:
        anchors: Rows of the trail.
        tick: The time below which nothing is resolved: a step, or more on a long path.
    """

    def __init__(self, trail: Trail, shape: Shape) -> None:
        self._trail = trail
        self._duration = float(np.ptp(trail.elapsed[trail.body], axis=0).max())
        intervals = [float(np.median(np.diff(c))) if len(c) > 1 else np.inf for c in trail.clocks]
        self.tick = max(*intervals, self._duration / _MOST_ANCHORS)
        is_calm = ~np.isnan(trail.walk.costs) & trail.walk.is_monotone
        is_calm &= not (shape.is_unrelated or shape.is_shifted or shape.is_in_step)
        for stretch in shape.stretches:
            is_calm[stretch] = False
        rows = np.flatnonzero(is_calm & np.isfinite(self.tick))
        rows = np.union1d(rows[:: len(rows) // (2 * _MOST_ANCHORS) + 1], rows[-1:])
        doubts = self._doubts(rows, shape.noise, intervals) if len(rows) else np.empty(0)
        if np.isfinite(doubts).any():  # Where a path begins and ends is not in doubt.
            if rows[0] > trail.body.start:
                rows, doubts = np.r_[trail.body.start, rows], np.r_[self.tick, doubts]
            doubts[np.isin(rows, [trail.body.start, trail.body.stop - 1])] = self.tick
        self.anchors, self._doubt = rows[np.isfinite(doubts)], doubts[np.isfinite(doubts)]
        self._lags = np.diff(trail.elapsed[self.anchors]).ravel()
        self._times = trail.elapsed[self.anchors].mean(axis=1)

    def change_across(self, rows: slice) -> float:
        """How much later B is after these rows than before them."""
        body = self._trail.body
        posts = np.r_[body.start, self.anchors, body.stop - 1]
        before, after = np.searchsorted(self.anchors, [rows.start, rows.stop])
        first, last = np.diff(self._trail.elapsed[posts[[before, after + 1]]]).ravel()
        return float(last - first)

    def slips(self, mismatches: list[slice]) -> list[Slip]:
        """Those that are not due to these mismatches of shape."""
        if len(self.anchors) < 2:
            return []
        jumps = np.diff(self._lags, prepend=self._lags[0])
        # The lag after a mismatch at the very start goes to place 0, and so stays a lag.
        places = np.searchsorted(self.anchors, [rows.start for rows in mismatches])
        jumps[places[places < len(jumps)]] = 0
        lags = jumps.cumsum()
        corners = _corners(self._times, lags, np.maximum(self._doubt / 2, 1.01 * self.tick))
        lags -= self._steady_drift(corners, lags) * self._times
        found = []
        for first, last in self._ramps(corners, lags):
            delay, span = lags[last] - lags[first], self._times[last] - self._times[first]
            share = _LEAST_SUDDEN_SHARE if abs(delay) > _SUDDEN_SLOPE * span else _LEAST_SHARE
            least = _LEAST_STEPS * self.tick, share * self._duration
            # A surer anchor farther out, at much the same lag, vouches for each end.
            before = (self._doubt + np.abs(lags - lags[first]))[: first + 1].min()
            after = (self._doubt + np.abs(lags - lags[last]))[last:].min()
            if abs(delay) * (1 + 1e-9) >= max(*least, 1.25 * before, 1.25 * after):
                rows = slice(int(self.anchors[first]), int(self.anchors[last]) + 1)
                found.append(Slip(rows, float(delay)))
        return found

    def _doubts(self, rows: Ints, noise: float, intervals: list[float]) -> Floats:
        """The least shift, both ways, that each pair would feel; infinite if there is none."""
        trail, doubts = self._trail, np.full(len(rows), np.inf)
        # Warping absorbs some noise, in few dimensions, so the largest gaps tell its size better.
        low, high = np.quantile(trail.gaps[rows], [0.2, 0.95])
        wander = min(high + 3 * (high - low), 0.1 * trail.reach)
        felt = np.maximum(1.5 * trail.gaps[rows], max(low + noise, wander))
        longest = max(_LONGEST_SHIFT * self._duration / self.tick, 1)
        for shift in 2 ** np.arange(int(np.log2(longest)) + 1):
            for side, interval in enumerate(intervals):
                left = np.flatnonzero(np.isinf(doubts))
                for sign in (-1, 1):
                    pairs = trail.nearest[rows[left]]
                    moved = pairs[:, side] + sign * round(shift * self.tick / interval)
                    moved = moved.clip(0, trail.counts[side] - 1)
                    is_at_end, pairs[:, side] = moved == pairs[:, side], moved
                    left = left[is_at_end | (trail.apart(*pairs.T) > felt[left])]
                doubts[left] = shift * self.tick
        return doubts

    def _steady_drift(self, corners: Ints, lags: Floats) -> float:
        """Without timestamps, a slope that most of the path shares is a difference of rates."""
        if self._trail.is_timed:
            return 0.0
        spans = np.diff(self._times[corners])
        slopes = np.diff(lags[corners]) / spans
        usual = np.quantile(slopes, 0.5, weights=spans, method="inverted_cdf")
        is_shared = spans[np.abs(slopes - usual) < 0.05].sum() > 0.6 * spans.sum()
        return float(usual) if is_shared else 0.0

    def _ramps(self, corners: Ints, lags: Floats) -> list[tuple[int, int]]:
        """Runs of pieces that all climb, or all fall, at comparable rates."""
        ramps: list[tuple[int, int]] = []
        times = self._times

        def slope(first: int, last: int) -> float:
            return float((lags[last] - lags[first]) / (times[last] - times[first]))

        for first, last in pairwise(corners.tolist()):
            if abs(lags[last] - lags[first]) <= 1.01 * self.tick:
                continue
            first, last = _trimmed(lags, first, last)
            if ramps and 0.2 < slope(first, last) / slope(*ramps[-1]) < 5:
                start, end = ramps[-1]
                if times[first] - times[end] <= 0.4 * (times[last] - times[start]):
                    first = ramps.pop()[0]
            ramps.append((first, last))
        return ramps


def _trimmed(lags: Floats, first: int, last: int) -> tuple[int, int]:
    """Without the level ends that a line's tolerance lets in."""
    progress = (lags[first : last + 1] - lags[first]) / (lags[last] - lags[first])
    begins = int(np.flatnonzero(progress <= 0.03)[-1])
    return first + begins, first + begins + int(np.argmax(progress[begins:] >= 0.97))


def _corners(times: Floats, lags: Floats, doubts: Floats) -> Ints:
    """The fewest anchors, top down, between which straight lines pass all within their doubts."""
    corners, pending = [0], [(0, len(times) - 1)]
    while pending:
        first, last = pending.pop()
        inside, ends = slice(first, last + 1), [first, last]
        line = np.interp(times[inside], times[ends], lags[ends])
        misses = np.abs(lags[inside] - line) - doubts[inside]
        if misses.max() > 0:
            worst = first + int(misses.argmax())
            pending += [(worst, last), (first, worst)]
        else:
            corners.append(last)
    return np.array(corners)
