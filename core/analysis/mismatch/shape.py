"""The stretches in which paired states lie farther apart than noise and sampling explain."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warplens.analysis.mismatch.dimensions import residuals
from warplens.analysis.mismatch.trail import Trail
from warplens.arrays import Floats, true_runs

# As shares of the route's size: less is never a mismatch, and more always is, unless it is noise.
NEAR, FAR = 0.2, 0.5
_JITTERS = 20  # The lowest fifth of normal noise's jumps, times this, is 7 of its deviations.
_QUARTILES = 12  # The same for the second quarter of its sizes, and 4 deviations.
_STRIDE_WINDOW = 7  # A spike or the edge of an offset lengthens too few strides to count in it.
_BRIDGED_ROWS = 2
_SHIFT_SAMPLES = 128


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
        if self.is_in_step:
            low, middle = np.quantile(self._line_gaps, [0.25, 0.5])
            self.noise = max(self.noise, float(_QUARTILES * (middle - low)))
        usual = min(max(2 * float(np.median(self.excess)), NEAR * trail.reach), FAR * trail.reach)
        if self.is_unrelated:  # Only what stands out of the rest is of any use.
            self.level = float(np.median(self.excess))
            usual = 1.3 * self.level
        epsilon = trail.as_lengths(np.array([trail.measure.values().get("epsilon") or 0.0]))
        self.threshold = max(self.level + self.noise, usual, float(epsilon[0]))

    @cached_property
    def stretches(self) -> list[slice]:
        """Rows around those past the threshold, down to half its height above the usual level."""
        starts, stops = true_runs(self.excess > (self.level + self.threshold) / 2).T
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
        """Whether B is A moved to one side. A path slides along a shift, so try the line too."""
        trail = self._trail
        path = trail.at[trail.body][:: len(self.excess) // _SHIFT_SAMPLES + 1]
        line = trail.line(trail.body, len(path))
        for positions, gaps in ((path, trail.gaps[trail.body]), (line, self._line_gaps)):
            is_notable = np.median(gaps) > NEAR / 2 * trail.reach
            if is_notable and (found := residuals(trail, positions)) and found.values.any():
                values = found.values / np.abs(found.values).max()
                if np.sum(values.mean(axis=0) ** 2) > 0.9 * np.sum(values**2) / len(values):
                    return True
        return False

    @cached_property
    def is_in_step(self) -> bool:
        """Whether warping gained only what it can from noise, which in few dimensions is much."""
        trail, line = self._trail, self._line_gaps
        kept, high = np.minimum(trail.gaps[trail.body], line.max()).mean(), np.quantile(line, 0.9)
        is_jitter = any(high <= np.quantile(own, 0.9) for own in self._strides)
        is_slight = np.quantile(line, 0.99) <= NEAR * trail.reach
        least = 0.15 if is_slight else 0.4 if is_jitter else np.inf
        return bool(line.any() and kept >= least * line.mean())

    @cached_property
    def _line_gaps(self) -> Floats:
        return self._trail.gaps_in_line(self._trail.body)

    @cached_property
    def _strides(self) -> list[Floats]:
        """Each side's, unless the metric or the lengths rule them out."""
        trail = self._trail
        if not trail.metric.has_states or trail.counts.min() <= _STRIDE_WINDOW:
            return []
        steps = map(np.arange, trail.counts)
        return [trail.apart(own[:-1], own[1:], (side, side)) for side, own in enumerate(steps)]

    def _beyond_sampling(self, gaps: Floats) -> Floats:
        """How far either state is from the other's polyline, which may be less than the gap."""
        trail = self._trail
        if not self._strides:
            return gaps
        pairs, usual, longest, astray = trail.nearest[trail.body], [], [], []
        for side, strides in enumerate(self._strides):
            padded = np.pad(strides, _STRIDE_WINDOW // 2, "reflect")
            medians = np.sort(sliding_window_view(padded, _STRIDE_WINDOW))[:, _STRIDE_WINDOW // 2]
            usual.append(medians.take(pairs[:, side], mode="clip"))
            heights, bases = [], []
            for way in (-1, 1):
                beside = (pairs[:, side] + way).clip(0, len(strides))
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
