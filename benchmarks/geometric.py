"""Hausdorff and EDwP beside their peers, and what simplifying gains and costs Fréchet."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import traj_dist_rs
from scipy.spatial.distance import directed_hausdorff
from threadpoolctl import threadpool_limits

import warplens as wl
from benchmarks.timing import Row, fastest, race
from warplens.arrays import Floats

HAUSDORFF = wl.HausdorffMeasure()
EDWP = wl.EDwPMeasure(normalize="arc_length")


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(2027)
    with threadpool_limits(1):
        for steps, dim in (2000, 2), (1000, 256):
            # An early break's time depends on its luck, so each job holds several pairs.
            noise = rng.normal(size=(4, 2, steps, dim))
            yield _hausdorff(f"Hausdorff, {steps:,}², d = {dim}", noise.cumsum(axis=2))
            yield _hausdorff("The same, on noise", noise)
        yield _edwp(*rng.normal(size=(2, 1000, 2)).cumsum(axis=1))
        if data:
            trips = pd.read_csv(data / "gps/porto_trips.csv")["POLYLINE"].map(json.loads)
            longest = [np.array(trip) for trip in sorted(trips, key=len)[-40:]]
            for metres in 10, 50:
                yield _simplified("the 40 longest Porto trips", longest, "haversine", metres)
            letters = wl.load(data / "labelled/CharacterTrajectories.npz")[::24]
            states = [each.states for each in letters]
            yield _simplified("60 of CharacterTrajectories", states, "euclidean", 0.05)


def _hausdorff(title: str, pairs: Floats) -> Row:
    def scipy() -> list[float]:
        return [max(directed_hausdorff(x, y)[0], directed_hausdorff(y, x)[0]) for x, y in pairs]

    cells = len(pairs) * pairs.shape[2] ** 2
    return race(title, 2, cells, lambda: [HAUSDORFF.distance(*p) for p in pairs], {"SciPy": scipy})


def _edwp(x: Floats, y: Floats) -> Row:
    # The peer lets a spent segment jump onto the other curve, so its answer is not compared.
    peer = {"traj-dist-rs": lambda: traj_dist_rs.edwp(x, y)}
    return race("EDwP, 1,000², d = 2", 3, len(x) * len(y), lambda: EDWP.distance(x, y), peer, None)


def _simplified(name: str, curves: list[Floats], metric: str, tolerance: float) -> Row:
    exact = wl.FrechetMeasure(local_metric=metric)
    rough = exact.replace(simplify=tolerance)
    jobs = {
        "exact": lambda: exact.pairwise(curves, threads=1),
        "rough": lambda: rough.pairwise(curves, threads=1),
    }
    errors = np.abs(jobs["rough"]() - jobs["exact"]())[np.triu_indices(len(curves), 1)]
    seconds = fastest(jobs, rounds=3)
    kept = sum(len(rough.outlines(curve, curve)[0].vertices) for curve in curves)
    unit = f" {exact.local_metric.unit}".rstrip()
    return Row(
        f"Fréchet simplified by {tolerance:g}{unit}, all pairs of {name}",
        f"{seconds['exact'] / seconds['rough']:.1f}× faster with "
        f"{kept / sum(map(len, curves)):.0%} of the vertices; "
        f"error {errors.mean():.2g} on average and **{errors.max():.2g}{unit}** at most",
        f"≤ {2 * tolerance:g}{unit}",
        bool(errors.max() <= 2 * tolerance),
    )
