"""Whether a window leaves a path under a slope limit or open ends, and if not, which one would."""

from collections.abc import Callable, Sequence

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures.windows import Window, require_times, round_up

Joins = Callable[[Window, Sequence[Trajectory], Sequence[Trajectory]], Floats]


def check_lengths(
    max_slope: int, has_open_end: bool, xs: Sequence[Trajectory], ys: Sequence[Trajectory]
) -> None:
    """A path takes at most `max_slope` steps on one side for each that it takes on the other."""
    n, m = ([len(each.steps) for each in side] for side in (xs, ys))
    is_a_too_long = max(n) - 1 > max_slope * (min(m) - 1)
    if is_a_too_long or (max(m) - 1 > max_slope * (min(n) - 1) and not has_open_end):
        rows, columns = (max(n), min(m)) if is_a_too_long else (min(n), max(m))
        a, b = xs[n.index(rows)], ys[m.index(columns)]
        raise InputError(
            f"max_slope={max_slope} leaves no path between {a.name} ({rows} steps) and "
            f"{b.name} ({columns} steps). Loosen it, open an end, or resample one of them."
        )


def check_paths_exist(
    window: Window, joins: Joins, xs: Sequence[Trajectory], ys: Sequence[Trajectory]
) -> None:
    """Try the constraints on stand-ins without states: one for each length, or each clock."""
    timed = window.needs_times
    if timed:
        require_times([*xs, *ys])
    xs, ys = _stand_ins(xs, timed), _stand_ins(ys, timed)
    blocked = np.argwhere(np.isinf(joins(window, xs, ys)))
    if not len(blocked):
        return
    xs, ys = [xs[i] for i in np.unique(blocked[:, 0])], [ys[j] for j in np.unique(blocked[:, 1])]
    i, j = np.argwhere(np.isinf(joins(window, xs, ys)))[0]
    needed = _least_width(window, lambda wider: bool(np.isfinite(joins(wider, xs, ys)).all()))
    raise InputError(
        f"With these steps and ends, the window leaves no path between {xs[i].name} and "
        f"{ys[j].name}. Use {window.width}={needed:g} or more."
    )


def _stand_ins(trajectories: Sequence[Trajectory], timed: bool) -> list[Trajectory]:
    kinds = {t.clock.tobytes() if timed else len(t.steps): t for t in reversed(trajectories)}
    return [
        Trajectory(np.zeros(len(t.steps)), t.clock if timed else None, id=t.id)
        for t in reversed(kinds.values())
    ]


def _least_width(window: Window, works: Callable[[Window], bool]) -> float:
    whole = window.width == "radius"
    fails = getattr(window, window.width)
    enough = 2 * fails + 1
    while not works(window.replace(**{window.width: enough})):
        fails, enough = enough, 2 * enough
    while enough - fails > (1 if whole else 1e-5 * enough):
        middle = (fails + enough) // 2 if whole else (fails + enough) / 2
        if works(window.replace(**{window.width: middle})):
            enough = middle
        else:
            fails = middle
    return float(enough) if whole else round_up(enough, 4)
