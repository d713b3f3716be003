"""What each local metric costs under DTW. They have no peers, and no targets."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import warplens as wl
from benchmarks.timing import Job, Row, fastest
from warplens.metrics import METRICS


def run() -> Iterator[Row]:
    rng = np.random.default_rng(2027)

    def rollout(steps: int, dim: int) -> wl.Trajectory:
        states = 1 + rng.normal(size=(steps, dim)).cumsum(axis=0) / 100
        std, actions = rng.uniform(0.1, 1, states.shape), rng.normal(size=(steps - 1, 2))
        return wl.Trajectory(states, std=std, actions=actions)

    with threadpool_limits(1):
        for key in METRICS:
            figures = []
            for dim in (2,) if key == "haversine" else (2, 32):
                pair, many = (
                    [rollout(2000, dim) for _ in range(2)],
                    [rollout(100, dim) for _ in range(48)],
                )
                measure = wl.DTWMeasure(local_metric=key).fit(pair)
                jobs: dict[str, Job] = {
                    "pair": partial(measure.distance, *pair),
                    "all": partial(measure.pairwise, many, threads=1),
                }
                for job in jobs.values():
                    job()
                seconds = fastest(jobs, rounds=2)
                one, all_pairs = seconds["pair"] / 2000**2, seconds["all"] / (48 * 47 / 2 * 100**2)
                figures.append(f"d = {dim}: {one * 1e9:.2f}, {all_pairs * 1e9:.2f}")
            yield Row(
                f"`{key}`: 2,000², all pairs of 48 × 100",
                "; ".join(figures) + " ns a cell",
                "none",
                True,
            )
