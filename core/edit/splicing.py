"""The beginning of one trajectory and the rest of another."""

from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.checks import as_count
from warplens.data import Trajectory, TrajectoryLike
from warplens.edit.matching import Matching, match
from warplens.edit.records import as_step, record
from warplens.edit.retiming import strictly_rising, time_at
from warplens.edit.weaving import Strand, weave
from warplens.errors import InputError
from warplens.kernels.norms import SQUARED
from warplens.measures import Measure

_USUAL_FADE, _LONGEST_FADE = 10, 0.25  # In steps; and as a share of the shorter trajectory.
_STEEPEST = 1.5  # The slope of the fade at its middle, over its mean slope.
_MARGIN = 0.1  # The share of each trajectory's ends in which no cut is suggested.
_MOST_PROBES = 11


class Cut(NamedTuple):
    """A step of A, the step of B that stands in for it, and their mean cost over the fade."""

    a: int
    b: int
    cost: float


def cut_points(
    a: TrajectoryLike,
    b: TrajectoryLike,
    measure: Measure,
    *,
    fade: int | None = None,
    count: int = 5,
) -> list[Cut]:
    """The cheapest cuts on the alignment, cheapest first, away from the ends and each other."""
    return Seams(match(a, b, measure), fade).cheapest(as_count("count", count))


def splice(
    a: TrajectoryLike,
    b: TrajectoryLike,
    measure: Measure,
    at: Any = None,
    *,
    fade: int | None = None,
) -> Trajectory:
    """A up to a cut and B after it, each at its own pace, on A's clock.

    Args:
        at: A step of A, which is joined to its cheapest partner; or a step of each, aligned or not.
            By default, the first of `cut_points`.
        fade: The steps over which A gives way to B, or as many as both have around the cut.
            By default at least 10, and enough to cross the gap at their usual speed.
    """
    seams = Seams(match(a, b, measure), fade)
    return seams.spliced(seams.cut(at))


class Seams:
    """The `pairs` of steps at which an alignment could be cut, and their `costs`.

    Both sides run on through a fade, so a cut is cheap only if they also move alike there.
    """

    def __init__(self, matching: Matching, fade: int | None) -> None:
        self._matching, metric = matching, matching.measure.local_metric
        self._fade = _USUAL_FADE if fade is None else as_count("fade", fade)
        self._is_fade_given = fade is not None
        (a,), (b,) = metric.attach([matching.a], [matching.b])
        self._points = [metric.embed(side, a.valid_states[0]) for side in (a, b)]
        ahead, back = (matching.partners(side).steps for side in (0, 1))
        both = np.c_[np.arange(len(a)), ahead], np.c_[back, np.arange(len(b))]
        pairs = np.unique(np.concatenate(both), axis=0)
        self.pairs: Ints = pairs[(pairs >= 0).all(axis=1)]
        self.costs = self._costs(self.pairs)

    def cheapest(self, count: int) -> list[Cut]:
        lasts = np.array([len(self._matching.a), len(self._matching.b)]) - 1
        is_open = (np.minimum(self.pairs, lasts - self.pairs) >= _MARGIN * lasts).all(axis=1)
        is_open |= not is_open.any()
        cuts: list[Cut] = []
        while len(cuts) < count and is_open.any():
            cuts.append(self._best(np.flatnonzero(is_open)))
            is_open &= np.abs(self.pairs[:, 0] - cuts[-1].a) > max(self._fade, _MARGIN * lasts[0])
        return cuts

    def cut(self, at: Any) -> Cut:
        a, b = self._matching.a, self._matching.b
        if isinstance(at, tuple | list | np.ndarray) and len(at) > 1:
            pair = as_step(at[0], a, "the cut"), as_step(at[1], b, "the cut")
            for run, step in zip((a, b), pair, strict=True):
                if step not in run.steps:
                    raise InputError(f"{run.name}: step {step} is masked. Cut at a valid step.")
            return Cut(*pair, float(self._costs(np.array([pair]))[0]))
        if at is None and len(self.pairs):
            return self.cheapest(1)[0]
        rows = () if at is None else np.flatnonzero(self.pairs[:, 0] == as_step(at, a, "the cut"))
        if not len(rows):
            where = "no step" if at is None else f"nothing at step {at}"
            raise InputError(
                f"{self._matching.measure.title} matches {where} of {a.name} with {b.name}. "
                "Cut at a step that is matched, or name a step of each."
            )
        return self._best(rows)

    def spliced(self, cut: Cut) -> Trajectory:
        a, b, geometry = self._matching.a, self._matching.b, self._matching.geometry
        fade = self._fade if self._is_fade_given else self._gentle_fade(cut)
        before = min((fade - 1) // 2, cut.a, cut.b)
        after = min(fade // 2, len(a) - 1 - cut.a, len(b) - 1 - cut.b)
        steps = np.arange(cut.a + len(b) - cut.b, dtype=np.float64)
        ramp = ((steps - cut.a + before + 1) / (before + after + 2)).clip(0, 1)
        share = ramp**2 * (3 - 2 * ramp)
        first = Strand(a, np.minimum(steps, len(a) - 1), 1 - share)
        second = Strand(b, np.maximum(steps - cut.a + cut.b, 0), share)
        mask = (first.is_valid | (share == 1)) & (second.is_valid | (share == 0))
        times = None
        if a.times is not None and b.times is not None:
            own, theirs = (time_at(side.run, side.positions) for side in (first, second))
            # Intervals are mixed, not timestamps, which could run backwards in the fade.
            pace = np.where(steps - cut.a + cut.b > 0, share, 0)[1:]
            times = own + np.r_[0, np.cumsum(pace * (np.diff(theirs) - np.diff(own)))]
            times[mask] = strictly_rising(times[mask])
        settings = {"cut": [cut.a, cut.b], "cost": cut.cost, "fade": before + after + 1}
        made = record("splice", [a, b], self._matching.measure, **settings, geometry=geometry.name)
        return weave(first, second, geometry, times, mask, made)

    def _gentle_fade(self, cut: Cut) -> int:
        metric, a, b = self._matching.measure.local_metric, self._matching.a, self._matching.b
        power = 0.5 if metric.norm == SQUARED else 1.0
        sides = self._points if metric.has_states else ()
        moves = np.concatenate([[], *(metric.between(x[1:], x[:-1]) for x in sides)]) ** power
        needed = _STEEPEST * cut.cost**power / moves.mean() if moves.any() else 0.0
        return max(_USUAL_FADE, round(min(needed, _LONGEST_FADE * min(len(a), len(b)))))

    def _best(self, rows: Any) -> Cut:
        row = rows[self.costs[rows].argmin()]
        i, j = self.pairs[row].tolist()
        return Cut(i, j, float(self.costs[row]))

    def _costs(self, pairs: Ints) -> Floats:
        matching, reach = self._matching, min(self._fade // 2, len(self._matching.a))
        offsets = np.unique(np.linspace(-reach, reach, _MOST_PROBES).round().astype(np.int64))
        total = np.zeros(len(pairs))
        for offset in offsets if len(pairs) else ():
            x, y = (
                points.take(run.steps.searchsorted(steps + offset), axis=0, mode="clip")
                for points, run, steps in zip(
                    self._points, (matching.a, matching.b), pairs.T, strict=True
                )
            )
            total += matching.measure.local_metric.between(x, y)
        return total / len(offsets)
