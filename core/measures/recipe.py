"""Where to start when nothing else is known."""

import math
from dataclasses import replace

from warplens.data import LatentSpace, Trajectory, TrajectoryLike, as_trajectory
from warplens.measures.dtw import DTWMeasure
from warplens.measures.result import in_seconds
from warplens.measures.windows import BandWindow, TimestampWindow, Window, round_up
from warplens.metrics import BASE_METRICS, LatentMetric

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


def _local_metric(a: Trajectory, b: Trajectory) -> LatentMetric:
    own, other = (side.space or LatentSpace() for side in (a, b))
    space = LatentSpace(geometry=own.geometry if own.geometry == other.geometry else None)
    metric = LatentMetric.from_space(space)
    mask = own.dimension_mask or other.dimension_mask
    if mask and metric.key in BASE_METRICS:  # Flags and widgets can nest no other.
        return LatentMetric.from_space(replace(space, dimension_mask=mask))
    return metric


def _on_comparable_clocks(a: Trajectory, b: Trajectory) -> bool:
    """Unequal durations would use up the window, and leave none for warping."""
    shorter, longer = _durations(a, b)
    return in_seconds(a, b) and shorter > (1 - _WINDOW_SHARE / 2) * longer


def _durations(a: Trajectory, b: Trajectory) -> list[float]:
    return sorted(float(side.clock[-1] - side.clock[0]) for side in (a, b))
