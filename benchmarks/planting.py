"""Planting known differences in a trajectory, and scoring an explanation against them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import warplens as wl
from warplens.analysis.mismatch import Explanation, Segment
from warplens.data.resampling import interpolate

KINDS = ("spike", "offset", "delay", "stall", "unmatched")
NAMES = {"lag": "delay"}
NOISE, SPIKE, OFFSET = 0.02, 1.5, 1.0  # As shares of the route's size.
LEAST_STEPS = 40


class Planted(NamedTuple):
    """`steps` are B's first and last, and `dimension` is the one that was moved, if any."""

    b: wl.Trajectory
    steps: tuple[int, int]
    dimension: int | None


def plant(
    a: wl.Trajectory, kind: str | None, scales: np.ndarray, rng: np.random.Generator, strength=1.0
) -> Planted:
    """A noisy copy with one difference of this kind, or with none, or "resampled".

    `scales` are the amounts of each dimension that the local metric counts alike.
    """
    x, n = a.states, len(a)
    first, second = rng.integers(n, size=(2, 500))
    size = np.linalg.norm((x[first] - x[second]) / scales, axis=1).mean()
    length = max(round(n * rng.uniform(0.08, 0.16) * min(strength, 1)), 5)
    # Timing cannot be seen where nothing moves, so a place is drawn where the route does.
    starts = np.arange(n // 10, n - n // 10 - length)
    posts = x[starts[:, np.newaxis] + np.linspace(-0.25 * length, length, 6).astype(int)]
    moves = np.linalg.norm(np.diff(posts, axis=1) / scales, axis=2).min(axis=1)
    start = int(rng.choice(starts[moves >= np.median(moves)]))
    dimension = int(rng.integers(a.dim))
    push = np.eye(1, a.dim, dimension)[0] * scales * size * strength * rng.choice([-1, 1])

    at, steps = np.arange(n, dtype=float), (start, start + length - 1)
    if kind in ("stall", "unmatched"):
        at, steps = np.insert(at, start, np.full(length, start)), (start + 1, start + length)
    elif kind == "delay":
        slowly = np.arange(start, start + length, 0.5)
        at, steps = np.r_[at[:start], slowly, at[start + length :]], (start, start + 2 * length)
    elif kind == "resampled":
        at = np.linspace(0, n - 1, round(n * rng.uniform(0.7, 1.4)))
    y = interpolate(x, at) + rng.normal(size=(len(at), a.dim)) * scales * NOISE * size / a.dim**0.5
    if kind == "spike":
        y[start], steps = y[start] + SPIKE * push, (start, start)
    elif kind in ("offset", "unmatched"):
        y[steps[0] : steps[1] + 1] += OFFSET * push
    moved = dimension if kind in ("spike", "offset", "unmatched") else None
    return Planted(replace(a, states=y, id="planted"), steps, moved)


def trials(
    runs: Sequence[wl.Trajectory], seeds: range, strength: float = 1.0
) -> Iterator[tuple[str | None, wl.Trajectory, Planted, Explanation]]:
    """For each seed, one trajectory with each kind of difference, under the recommended recipe."""
    usable = [run for run in runs if len(run.steps) >= LEAST_STEPS]
    metric = wl.recommended(usable[0], usable[0]).fit(usable).local_metric
    for seed in seeds:
        rng = np.random.default_rng(seed)
        run = usable[rng.integers(len(usable))]
        a = wl.Trajectory(run.valid_states, space=run.space, columns=list(map(str, range(run.dim))))
        east = 1 / np.cos(np.radians(a.states[0, -1]))
        scales = np.array([east, 1]) if metric.needs_degrees else metric.scales
        for kind in (*KINDS, None, "resampled"):
            planted = plant(a, kind, scales, rng, strength)
            measure = wl.recommended(a, planted.b).replace(local_metric=metric)
            yield kind, a, planted, wl.explain(a, planted.b, measure)


def is_hit(segment: Segment, kind: str | None, planted: Planted) -> bool:
    """Named rightly, and overlapping the planted steps by half of the longer of the two."""
    (first, last), (start, end) = segment.steps_b, planted.steps
    shared = min(last, end) - max(first, start) + 1
    overlaps = 2 * shared >= max(last - first, end - start) + 1
    return NAMES.get(segment.kind, segment.kind) == kind and overlaps


def tally(runs: Sequence[wl.Trajectory], seeds: range, strength: float = 1.0) -> Counter[str]:
    counts: Counter[str] = Counter()
    for kind, a, planted, found in trials(runs, seeds, strength):
        hits = [each for each in found.segments if is_hit(each, kind, planted)][:1]
        counts.update({"reported": len(found.segments), "hits": len(hits), f"{kind}": len(hits)})
        if kind in KINDS:
            counts["planted"] += 1
        else:
            counts.update(copies=1, invented=bool(found.segments))
        if hits and planted.dimension is not None and a.dim > 1:
            blamed = next(iter(hits[0].dimensions), None)
            counts.update(moved=1, blamed=blamed == str(planted.dimension))
    return counts
