"""The line that stands for a cluster of segments."""

import numpy as np

from warplens.analysis.corridors.partition import Segments
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.arrays import Floats
from warplens.kernels.segment_groups import add_crossings, spaced

_LEAST_PIECES = 4


def representative(segments: Segments, carried: Floats, settings: CorridorSettings) -> Floats:
    """Sweep along the mean direction, and average wherever `min_lines` segments are crossed.

    Args:
        carried: (segment, 2, any) what to average. It must vary linearly along a segment.
    """
    direction = mean_direction(segments, settings.directed)[0]
    heights = (segments.ends - segments.ends[0, 0]) @ direction
    lows, highs = np.sort(heights.min(axis=1)), np.sort(heights.max(axis=1))
    levels = np.unique(heights)
    counts = lows.searchsorted(levels, side="right") - highs.searchsorted(levels)
    levels, counts = (each[counts >= settings.min_lines] for each in (levels, counts))
    spacing = settings.smoothing
    if spacing is None:
        spacing = min(settings.epsilon, np.ptp(levels) / _LEAST_PIECES) if len(levels) else 0
    is_kept = spaced(levels, float(spacing))
    sums = np.zeros((is_kept.sum(), carried.shape[2]))
    add_crossings(carried.reshape(heights.size, -1), heights.ravel(), levels[is_kept], sums)
    return np.asarray(sums / counts[is_kept, np.newaxis])


def mean_direction(segments: Segments, is_directed: bool) -> tuple[Floats, float]:
    """A unit vector, and the share of the segments' length that runs along it."""
    vectors = segments.ends[:, 1] - segments.ends[:, 0]
    longest = vectors[segments.lengths.argmax()]
    if not is_directed:  # Or else the two ways of one road would cancel.
        vectors = vectors * np.where(vectors @ longest < 0, -1, 1)[:, np.newaxis]
    total = vectors.sum(axis=0)
    share = float(np.linalg.norm(total) / segments.lengths.sum())
    direction = total if share > 1e-12 else longest
    return direction / np.linalg.norm(direction), share
