"""Exact search beside the fastest peer and beside a full scan, and what each EDR bound gains."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from dtaidistance import dtw_ndim

import warplens as wl
from benchmarks.timing import Row, at_most, fastest, race
from warplens.arrays import Floats

_EDR_BOUNDS = [
    ["lengths"],
    ["triangle"],
    ["1-grams"],
    ["2-grams"],
    ["histogram"],
    ["histogram", "1-grams", "triangle"],
    None,
]


def run(data: Path | None) -> Iterator[Row]:
    if data:
        letters = wl.load(data / "labelled/CharacterTrajectories.npz")
        is_known = np.load(data / "labelled/CharacterTrajectories.npz")["split"] == "train"
        trips = wl.load(data / "gps/shenzhen_taxi_trips.parquet")
        yield _letters(letters[is_known], letters[~is_known][::4])
        yield from _top_ten("26,448 Shenzhen trips", trips, trips[::265], "haversine", 5)
        yield from _edr("trips", trips, trips[::1323], local_metric="haversine", epsilon=200)
        yield from _edr("letters", letters[is_known], letters[~is_known][::20], epsilon=0.25)
    members, queries = latents(100_000), latents(20, seed=1)
    yield from _top_ten("100,000 latents of 100 × 32", members, queries, "euclidean", 250)


def latents(count: int, seed: int = 0) -> list[wl.Trajectory]:
    """Forty skills from one start, each at its own pace, with drift and noise in all dimensions."""
    world, rng = np.random.default_rng(2027), np.random.default_rng(seed)
    mixing = np.linalg.qr(world.normal(size=(32, 32)))[0] / np.sqrt(np.arange(1, 33))[:, None]
    skills = (world.normal(size=(40, 400, 32)).cumsum(axis=1) / 20) @ mixing
    runs = []
    for skill in rng.integers(40, size=count):
        pace = np.exp(rng.normal(size=100).cumsum() * 0.05).cumsum()
        drift = (rng.normal(size=(100, 32)).cumsum(axis=0) * 0.03) @ mixing
        states = skills[skill, (pace / pace[-1] * 399).astype(int)] + drift
        runs.append(wl.Trajectory(states + rng.normal(size=(100, 32)) * 0.03))
    return runs


def _letters(known: wl.Collection, asked: wl.Collection) -> Row:
    xs, ys = ([each.states.copy() for each in side] for side in (asked, known))

    def nearest(x: Floats) -> int:
        best, at = np.inf, -1
        for k, y in enumerate(ys):
            if (found := dtw_ndim.distance_fast(x, y, max_dist=best if k else None)) < best:
                best, at = found, k
        return at

    def ours() -> Any:
        index = wl.Index(ys, wl.DTWMeasure(local_metric="sqeuclidean"))
        return index.query(xs, k=1, threads=1)[0][:, 0]

    cells = sum(map(len, xs)) * sum(map(len, ys))
    peer = {"dtaidistance": lambda: [nearest(x) for x in xs]}
    return race("Exact 1-NN, CharacterTrajectories, index included", 10, cells, ours, peer, 0, 3)


def _top_ten(name: str, runs: Any, queries: Any, metric: str, target: float) -> Iterator[Row]:
    measure = wl.DTWMeasure(local_metric=metric)
    wl.Index(runs[:3000], measure).query(queries[:1])
    start = time.perf_counter()
    index = wl.Index(runs, measure)
    index.query(queries[:1], 10)
    yield Row(f"Index of {name}", f"{time.perf_counter() - start:.2g} s", "none", True)
    truth = measure.pairwise(queries[:2], runs).argsort(kind="stable")[:, :10]
    np.testing.assert_array_equal(index.query(queries[:2], 10)[0], truth)
    yield at_most("Exact DTW top-10 in it, one thread", _each(index, queries, 10), target, "ms")

    rough = wl.Index(runs, measure, coarse="resampled")
    recall = rough.search(queries, 10).recall
    yield Row(
        "Approximate", f"{_each(rough, queries, 10):.3g} ms, recall {recall:.2f}", "none", True
    )


def _edr(name: str, runs: Any, queries: Any, **settings: Any) -> Iterator[Row]:
    measure = wl.EDRMeasure(**settings)
    scan = _each(wl.Index(runs, measure, bounds=[]), queries, 10)
    for bounds in _EDR_BOUNDS:
        index = wl.Index(runs, measure, bounds=bounds)
        power = index.search(queries, 10).pruning_power
        measured = f"prunes {power:.0%}; {scan / _each(index, queries, 10):.2g}× no bounds"
        yield Row(f"EDR top-10, {name}: {', '.join(bounds or ['default'])}", measured, "none", True)


def _each(index: Any, queries: Sequence[wl.Trajectory], k: int) -> float:
    """Milliseconds for a query that is asked alone."""
    job = {"": lambda: [index.query(query, k, threads=1) for query in queries]}
    return fastest(job, rounds=2)[""] / len(queries) * 1e3
