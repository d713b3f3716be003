"""A few of a collection's trajectories, as curves in two coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from warplens.analysis.projection import TIME, project
from warplens.arrays import Floats, Ints
from warplens.data import Collection, Trajectory
from warplens.metrics import EuclideanMetric

_MOST_CURVES, _MOST_POINTS, _MOST_VALUES = 150, 20_000, 2_000_000
_POINTS_OF_OTHERS, _POINTS_OF_CHOSEN = 400, 2000


@dataclass(frozen=True, eq=False)
class Values:
    """One coordinate along each curve. `variance` is the share that a component shows."""

    name: str
    unit: str
    curves: list[Floats]
    variance: float | None = None


@dataclass(frozen=True, eq=False)
class Preview:
    """The first `chosen` curves are those asked for; the rest are spread over the collection."""

    x: Values
    y: Values
    chosen: int
    drawn: int
    population: int
    has_one_scale: bool


def preview(runs: Collection, chosen: Sequence[Trajectory], keys: tuple[str, str]) -> Preview:
    """`keys` are those of `project`. Long trajectories are thinned, so any size is quick."""
    others = _spread([run for run in runs if run.dim == chosen[0].dim])
    shown = [*chosen, *others]
    rows = [_thinned(run, _POINTS_OF_CHOSEN) for run in chosen]
    rows += [_thinned(run, _POINTS_OF_OTHERS) for run in others]
    states = [run.states[run.steps[own]] for run, own in zip(shown, rows, strict=True)]
    # Pooled into a pair, so that all curves share one projection.
    first, rest = (
        Trajectory(np.concatenate(part), columns=chosen[0].columns)
        for part in (states[:1], states[1:])
    )
    ends = np.cumsum([len(own) for own in rows])[:-1]

    def values(key: str) -> Values:
        if key == TIME:
            is_timed = all(run.times is not None for run in shown)
            clocks = [run.clock - run.clock[0] if is_timed else run.steps for run in shown]
            curves: list[Floats] = [
                clock[own].astype(np.float64) for clock, own in zip(clocks, rows, strict=True)
            ]
            return Values("Time", "s" if is_timed else "steps", curves)
        (found,) = project(first, rest, EuclideanMetric(), (key,))
        share = found.variance if found.kind == "component" else None
        return Values(found.name, "", np.split(np.concatenate([found.a, found.b]), ends), share)

    drawn = len({run.id for run in shown})
    x, y = map(values, keys)
    return Preview(x, y, len(chosen), drawn, len(runs), TIME not in keys)


def _spread(runs: Sequence[Trajectory]) -> list[Trajectory]:
    points = np.mean([min(len(run), _POINTS_OF_OTHERS) for run in runs])
    affordable = int(min(_MOST_POINTS, _MOST_VALUES / runs[0].dim) / points)
    return [runs[k] for k in _evenly(len(runs), min(max(affordable, 1), _MOST_CURVES))]


def _thinned(run: Trajectory, most: int) -> Ints:
    return _evenly(len(run.steps), most)


def _evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
