"""A few of a collection's trajectories, as curves in two coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warplens.analysis.curves import Curves, curves_of
from warplens.arrays import Ints
from warplens.data import Collection, Trajectory
from warplens.metrics import EuclideanMetric

_MOST_CURVES, _MOST_POINTS, _MOST_VALUES = 150, 20_000, 2_000_000
_POINTS_OF_OTHERS, _POINTS_OF_CHOSEN = 400, 2000


@dataclass(frozen=True, eq=False)
class Preview:
    """The first `chosen` curves are those asked for; the rest are spread over the collection."""

    curves: Curves
    chosen: int
    drawn: int
    population: int


def preview(runs: Collection, chosen: Sequence[Trajectory], keys: tuple[str, str]) -> Preview:
    """`keys` are those of `project`. Long trajectories are thinned, so any size is quick."""
    others = _spread([run for run in runs if run.dim == chosen[0].dim])
    shown = [*chosen, *others]
    is_timed = all(run.times is not None for run in shown)
    thinned = [_thinned(run, _POINTS_OF_CHOSEN, is_timed) for run in chosen]
    thinned += [_thinned(run, _POINTS_OF_OTHERS, is_timed) for run in others]
    curves = curves_of(thinned, EuclideanMetric(), keys, "s" if is_timed else "steps")
    return Preview(curves, len(chosen), len({run.id for run in shown}), len(runs))


def _spread(runs: Sequence[Trajectory]) -> list[Trajectory]:
    points = np.mean([min(len(run), _POINTS_OF_OTHERS) for run in runs])
    affordable = int(min(_MOST_POINTS, _MOST_VALUES / runs[0].dim) / points)
    return [runs[k] for k in _evenly(len(runs), min(max(affordable, 1), _MOST_CURVES))]


def _thinned(run: Trajectory, most: int, is_timed: bool) -> Trajectory:
    """Without timestamps, its times are the numbers of its steps."""
    rows = _evenly(len(run.steps), most)
    steps = run.steps[rows]
    times = run.clock[rows] if is_timed else steps
    return Trajectory(run.states[steps], times, space=run.space, columns=run.columns)


def _evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
