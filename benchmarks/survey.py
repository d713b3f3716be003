"""Every measure, option and local metric on awkward shapes, as a multiple of plain DTW's time.

It is there to notice a combination that drops to a Python loop or a scalar path. Such a drop takes
ten times as long, or more, so the limits are loose enough for a busy host.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import warplens as wl
from benchmarks.timing import Job, Row, fastest
from warplens.measures import MEASURES
from warplens.measures.base import Measure
from warplens.metrics import METRICS


class Shape(NamedTuple):
    door: str
    lengths: list[int]
    dim: int


_SHORT = [*range(14, 30)] * 4
_SHAPES = {
    "20 steps": Shape("distance", [20, 20], 2),
    "all pairs": Shape("pairwise", _SHORT, 2),
    "all pairs in 12-D": Shape("pairwise", _SHORT, 12),
    "search": Shape("query", _SHORT * 3, 2),
    "path": Shape("compare", [800, 700], 2),
    "768-D": Shape("distance", [120, 100], 768),
    "2,000 × 10": Shape("distance", [2000, 10], 2),
}
_OPTIONS: dict[str, Any] = {
    "normalize": "least_mean",
    "multiscale_radius": 4,
    "window": wl.TimestampWindow(max_delta=0.5),
    "boundary": "subsequence",
    "step_penalty": 0.1,
    "max_slope": 3,
    "z_normalize": True,
}
_USUAL_LIMIT = 12
# Those that have more to do, in the order of the shapes.
_LIMITS = {
    "frechet": (12, 25, 30, 12, 30, 12, 12),
    "hausdorff": (12, 12, 20, 12, 12, 12, 12),
    "pointwise": (12, 12, 12, 20, 12, 12, 12),
    "pointwise, haversine": (12, 20, 12, 25, 12, 12, 12),
    "edwp": (12, 60, 100, 20, 30, 12, 20),
    "transport": (12, 500, 400, 200, 800, 12, 700),
    "soft_dtw_divergence": (12, 12, 12, 12, 25, 20, 400),  # The long one meets itself.
    "dtw, normalize": (12, 15, 15, 15, 15, 12, 12),
    "dtw, mahalanobis": (12, 12, 12, 12, 12, 25, 12),
    "dtw, action_conditioned": (12, 15, 20, 12, 12, 12, 12),
    "dtw, graph_geodesic": (12, 40, 40, 30, 70, 25, 70),
    "frechet, haversine": (15, 50, 12, 12, 60, 12, 12),
    "edwp, haversine": (12, 120, 12, 20, 50, 12, 25),
}


def run(data: Path | None) -> Iterator[Row]:
    rng, measures = np.random.default_rng(2027), _measures()
    seconds = {}
    for title, shape in _SHAPES.items():
        runs = [_rollout(rng, length, shape.dim) for length in shape.lengths]
        jobs = {name: _job(measure, shape.door, runs) for name, measure in measures.items()}
        seconds[title] = fastest({name: job for name, job in jobs.items() if job}, rounds=2)

    plain = "; ".join(f"{title}: {each['dtw'] * 1e6:,.0f}" for title, each in seconds.items())
    yield Row("`dtw`", f"{plain} µs", "none", True)
    for name in list(measures)[1:]:
        ratios = [each.get(name, np.nan) / each["dtw"] for each in seconds.values()]
        limits = _LIMITS.get(name, (_USUAL_LIMIT,) * len(ratios))
        measured = "; ".join("n/a" if np.isnan(ratio) else f"{ratio:.1f}" for ratio in ratios)
        target = "; ".join(map(str, limits)) if name in _LIMITS else _USUAL_LIMIT
        yield Row(
            f"`{name}`", f"{measured} ×", f"≤ {target} ×", not np.greater(ratios, limits).any()
        )


def _measures() -> dict[str, Measure]:
    """Plain DTW comes first."""
    found = {key: wl.measure(key) for key in ["dtw", *MEASURES]}
    found |= {f"dtw, {name}": wl.DTWMeasure(**{name: value}) for name, value in _OPTIONS.items()}
    found |= {
        f"dtw, {key}": wl.DTWMeasure(local_metric=key) for key in METRICS if key != "euclidean"
    }
    on_earth = "pointwise", "hausdorff", "erp", "frechet", "edwp"
    return found | {
        f"{key}, haversine": wl.measure(key, local_metric="haversine") for key in on_earth
    }


def _rollout(rng: np.random.Generator, length: int, dim: int) -> wl.Trajectory:
    """Unevenly timed, with a masked step, and with all that any metric reads."""
    states = 1 + rng.normal(size=(length, dim)).cumsum(axis=0) / 1000
    times = (np.arange(length) + rng.uniform(0, 0.9, length)) / length
    std, actions = rng.uniform(0.1, 1, states.shape), rng.normal(size=(length - 1, 2))
    return wl.Trajectory(states, times, np.arange(length) != 5, std=std, actions=actions)


def _job(measure: Measure, door: str, runs: list[wl.Trajectory]) -> Job | None:
    """Warmed up; None where it has no meaning, as for degrees in 768 dimensions."""
    job: Job
    try:
        measure = measure.fit(runs[:8])
        if door == "query":
            job = partial(wl.Index(runs, measure).query, runs[:1], threads=1)
        elif door == "pairwise":
            job = partial(measure.pairwise, runs, threads=1)
        else:
            job = partial(getattr(measure, door), *runs)
        job()
    except wl.InputError:
        return None
    return job
