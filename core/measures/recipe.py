"""Where to start when nothing else is known, and when that start gives way."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from warplens.data import LatentSpace, Trajectory, TrajectoryLike, as_trajectory
from warplens.errors import InputError
from warplens.measures.base import Measure
from warplens.measures.dtw import DTWMeasure
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.result import in_seconds
from warplens.measures.windows import BandWindow, TimestampWindow, Window, round_up
from warplens.metrics import LatentMetric

_WINDOW_SHARE = 0.2


def recommended(a: TrajectoryLike, b: TrajectoryLike) -> DTWMeasure:
    """Normalised DTW in a moderate window. It still needs `fit`.

    The local metric suits the geometry that both declare, and is otherwise the standardised one.
    It leaves out the dimensions that their space masks.
    """
    a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
    timed = moderate_window(TimestampWindow, a, b) if _on_comparable_clocks(a, b) else None
    window = timed or moderate_window(BandWindow, a, b)
    return DTWMeasure(local_metric=_local_metric(a, b), normalize="path_length", window=window)


def moderate_window(kind: type[Window], a: Trajectory, b: Trajectory) -> Window:
    """A window of this kind that spans a fifth of the pair, or more if a path needs it."""
    if issubclass(kind, BandWindow):
        return kind(radius=math.ceil(_WINDOW_SHARE * max(len(a.steps), len(b.steps))))
    if kind is not TimestampWindow:
        return kind()
    window = TimestampWindow(
        max_delta=round_up(_WINDOW_SHARE * _durations(a, b)[1], 2), clock="start"
    )
    shortfall = window.shortfall([a], [b])
    return window.replace(max_delta=round_up(shortfall[0], 2)) if shortfall else window


def without_window(measure: Measure) -> Measure:
    """The very same object if it has none."""
    return measure.replace(window=None) if measure.values().get("window") else measure


def have_one_size(runs: Iterable[Trajectory]) -> bool:
    """In steps and in duration. Only then does one pair's recommended window suit them all."""
    sizes = np.array([(len(run.steps), np.ptp(run.clock)) for run in runs])
    return np.allclose(sizes, sizes[0], rtol=1e-6, atol=0)


def admitting(measure: Measure, one: Trajectory, others: Iterable[Trajectory]) -> Measure:
    """Without its window, if that leaves `one` no path to some of the others."""
    try:
        for other in others if measure.values().get("window") else ():
            measure.check(one, other)
    except InputError:
        return without_window(measure)
    return measure


def state_metric(measure: Measure, runs: Sequence[Trajectory]) -> LatentMetric:
    """How far apart two of their states are. An embedding does not say, so the recipe does."""
    if isinstance(measure, EmbeddingMeasure):
        return _local_metric(runs[0], runs[-1]).fit(runs)
    metric: LatentMetric = measure.local_metric
    return metric


def _local_metric(a: Trajectory, b: Trajectory) -> LatentMetric:
    own, other = (side.space or LatentSpace() for side in (a, b))
    geometry = own.geometry if own.geometry == other.geometry else None
    mask = own.dimension_mask or other.dimension_mask
    return LatentMetric.from_space(LatentSpace(geometry=geometry, dimension_mask=mask))


def _on_comparable_clocks(a: Trajectory, b: Trajectory) -> bool:
    """Unequal durations would use up the window, and leave none for warping."""
    shorter, longer = _durations(a, b)
    return in_seconds(a, b) and shorter > (1 - _WINDOW_SHARE / 2) * longer


def _durations(a: Trajectory, b: Trajectory) -> list[float]:
    return sorted(float(side.clock[-1] - side.clock[0]) for side in (a, b))
