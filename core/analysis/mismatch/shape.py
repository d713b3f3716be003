"""The stretches in which paired states lie farther apart than noise and sampling explain."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warplens.analysis.mismatch.dimensions import residuals, spread_rows
from warplens.analysis.mismatch.trail import Trail
from warplens.arrays import Bools, Floats, Ints

# As shares of the route's size: less is never a mismatch, and more always is, unless it is noise.
NEAR, FAR = 0.2, 0.5
_JITTERS = 20  # The lowest fifth of normal noise's jumps, times this, is 7 of its deviations.
_STRIDE_WINDOW = 7  # A spike or the edge of an offset lengthens too few strides to count in it.
_BRIDGED_ROWS = 2


class Shape:
    """All arrays are over the rows of the trail's body.

    Attributes:
        excess: The gap, less what is due to the two sides' being sampled at different places.
        is_unrelated: Whether the two are hardly anywhere near each other.
        level: The excess where nothing is amiss.
        noise: The most that noise would add to it.
        threshold: The excess that makes a mismatch.
    """

    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        gaps = trail.gaps[trail.body]
        self.excess = self._beyond_sampling(gaps)
        self.is_unrelated = bool(np.quantile(gaps, 0.05) > FAR * trail.reach)
        self.level = float(np.quantile(self.excess, 0.2))
        jumps = np.abs(np.diff(gaps))
        jitter = float(np.quantile(jumps, 0.2)) if len(jumps) > _STRIDE_WINDOW else 0.0
        self.noise = max(_JITTERS * jitter, 1e-9 * float(gaps.max()))
        usual = np.clip(2 * np.median(self.excess), NEAR * trail.reach, FAR * trail.reach)
        if self.is_unrelated:  # Only what stands out of the rest is of any use.
            self.level = float(np.median(self.excess))
            usual = 1.3 * self.level
        epsilon = trail.as_lengths(np.array([trail.measure.values().get("epsilon") or 0.0]))
        self.threshold = max(self.level + self.noise, float(usual), float(epsilon[0]))

    @cached_property
    def stretches(self) -> list[slice]:
        """Rows around those past the threshold, down to half its height above the usual level."""
        starts, stops = _runs(self.excess > (self.level + self.threshold) / 2).T
        peaks = np.cumsum(np.r_[0, self.excess > self.threshold])
        starts, stops = (ends[peaks[stops] > peaks[starts]] for ends in (starts, stops))
        if not len(starts):
            return []
        sizes = stops - starts
        # A path hides part of an offset by warping, so a warped gap may be a longer one.
        at = self._trail.at[self._trail.body]
        advances = np.sort(np.abs(at[starts[1:]] - at[stops[:-1] - 1]))
        is_warped = advances[:, 1] > 2 * advances[:, 0]
        bridge = (sizes[1:] + sizes[:-1]) * np.where(is_warped, 3, 0.15)
        is_apart = starts[1:] - stops[:-1] > np.maximum(bridge, _BRIDGED_ROWS)
        first = self._trail.body.start
        starts, stops = starts[np.r_[True, is_apart]] + first, stops[np.r_[is_apart, True]] + first
        return list(map(slice, starts.tolist(), stops.tolist()))

    @cached_property
    def is_shifted(self) -> bool:
        """Whether B is A moved to one side. A path slides along a shift, so try phases too."""
        trail = self._trail
        if np.median(trail.gaps[trail.body]) <= NEAR / 10 * trail.reach:
            return False
        path = trail.at[spread_rows(trail, trail.body)]
        in_phase = np.linspace(*trail.spans(trail.body).T, len(path))
        for positions in (path, in_phase):
            if (found := residuals(trail, positions)) is not None and found.values.any():
                values = found.values / np.abs(found.values).max()
                if np.sum(values.mean(axis=0) ** 2) > 0.9 * np.sum(values**2) / len(values):
                    return True
        return False

    def _beyond_sampling(self, gaps: Floats) -> Floats:
        trail = self._trail
        if not trail.metric.has_states or trail.counts.min() <= _STRIDE_WINDOW:
            return gaps
        pairs, usual, longest, astray = trail.nearest[trail.body], [], [], []
        for side, count in enumerate(trail.counts):
            strides = trail.apart(np.arange(count - 1), np.arange(1, count), (side, side))
            padded = np.pad(strides, _STRIDE_WINDOW // 2, "reflect")
            medians = np.sort(sliding_window_view(padded, _STRIDE_WINDOW))[:, _STRIDE_WINDOW // 2]
            usual.append(medians.take(pairs[:, side], mode="clip"))
            heights, bases = [], []
            for way in (-1, 1):
                beside = (pairs[:, side] + way).clip(0, count - 1)
                onward = trail.apart(beside, pairs[:, 1 - side], (side, 1 - side))
                base = strides.take(np.minimum(beside, pairs[:, side]), mode="clip")
                heights.append(_height(gaps, onward, base))
                bases.append(base)
            longest.append(np.maximum(*bases))
            astray.append(np.minimum(*heights))
        # Resampling also cuts corners, by up to half a stride. It shows in the usual gap.
        stride = np.maximum(*usual)
        moving = (stride >= np.median(stride)) & (stride > 0)
        cut = min(3 * np.median(gaps[moving] / stride[moving]), 0.5) if moving.any() else 0
        slack = cut * np.maximum(stride, 2 * np.minimum(*longest))
        return np.asarray(np.minimum(np.maximum(*astray), gaps - slack).clip(0))


def _height(near: Floats, far: Floats, base: Floats) -> Floats:
    """How far a point is from a line segment, given its distances to both ends."""
    along = (base / 2 + (near - far) * (near + far) / np.where(base, 2 * base, 1)).clip(0)
    height = np.sqrt((near - np.minimum(along, near)) * (near + np.minimum(along, near)))
    return np.asarray(np.where(along < base, height, np.minimum(near, far)))


def _runs(flags: Bools) -> Ints:
    """The start and stop of each run of True."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
