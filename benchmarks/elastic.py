"""The other cell rules beside their fastest peers, and what multiscale DTW trades."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import traj_dist_rs
from aeon import distances as aeon
from dtaidistance.subsequence.dtw import SubsequenceAlignment
from threadpoolctl import threadpool_limits
from tslearn import metrics as tslearn

import warplens as wl
from benchmarks.timing import Job, Row, fastest, race
from warplens.arrays import Floats


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(2027)

    def walks(*shape: int) -> Floats:
        return rng.normal(size=shape).cumsum(axis=-2)

    with threadpool_limits(1):
        yield from _soft(*walks(2, 1000, 2))
        yield from _edits(*walks(2, 2000, 2))
        yield _subsequence(walks(200, 3), walks(100_000, 3))
        if data:
            yield from _multiscale(data)


def _soft(x: Floats, y: Floats) -> Iterator[Row]:
    def their_gradient() -> object:
        costs = tslearn.SquaredEuclidean(x, y)
        table = tslearn.SoftDTW(costs, gamma=1.0)
        table.compute()
        return costs.jacobian_product(table.grad())

    measure, cells = wl.SoftDTWMeasure(), len(x) * len(y)
    peers: dict[str, Job] = {
        "tslearn": lambda: tslearn.soft_dtw(x, y),
        "aeon": lambda: aeon.soft_dtw_distance(x.T.copy(), y.T.copy()),
    }
    yield race("Soft-DTW value, 1,000², d = 2", 15, cells, lambda: measure.distance(x, y), peers)
    peers = {"tslearn": their_gradient}
    yield race("Soft-DTW with its gradient", 10, cells, lambda: measure.gradient(x, y), peers, 1e-6)


def _edits(x: Floats, y: Floats) -> Iterator[Row]:
    """The peers' borders make their EDR and ERP wrong, so only LCSS and TWED are compared."""
    turned, gap, epsilon = (x.T.copy(), y.T.copy()), [0.0, 0.0], 5.0
    races: dict[wl.Measure, dict[str, Job]] = {
        wl.LCSSMeasure(epsilon=epsilon): {
            "traj-dist-rs": lambda: traj_dist_rs.lcss(x, y, "euclidean", epsilon).distance,
            "aeon": lambda: aeon.lcss_distance(*turned, epsilon=epsilon),
        },
        wl.EDRMeasure(epsilon=epsilon): {
            "traj-dist-rs": lambda: traj_dist_rs.edr(x, y, "euclidean", epsilon).distance,
            "aeon": lambda: aeon.edr_distance(*turned, epsilon=epsilon),
        },
        wl.ERPMeasure(): {
            "traj-dist-rs": lambda: traj_dist_rs.erp_standard(x, y, "euclidean", gap).distance,
            "aeon": lambda: aeon.erp_distance(*turned),
        },
        wl.TWEDMeasure(): {"aeon": lambda: aeon.twe_distance(*turned)},
    }
    for measure, peers in races.items():
        tolerance = 1e-9 if measure.key in ("lcss", "twed") else None
        ours = partial(measure.distance, x, y)
        yield race(f"{measure.title}, 2,000², d = 2", 8, len(x) * len(y), ours, peers, tolerance)


def _subsequence(query: Floats, series: Floats) -> Row:
    def theirs() -> float:
        search = SubsequenceAlignment(query, series, penalty=0, use_c=True)
        search.align()
        return float(search.matching.min() * len(query)) ** 2

    measure = wl.DTWMeasure(local_metric="sqeuclidean", boundary="subsequence")
    peers: dict[str, Job] = {
        "dtaidistance": theirs,
        "tslearn": lambda: tslearn.dtw_subsequence_path(query, series)[1] ** 2,
    }
    ours, cells = partial(measure.distance, query, series), len(query) * len(series)
    return race("Subsequence DTW, 200 in 100,000, d = 3", 10, cells, ours, peers, rounds=3)


def _multiscale(data: Path) -> Iterator[Row]:
    """Whole demonstrations and recordings end to end, so that the pairs are long."""
    sets = {
        "pen strokes": (wl.load(data / "labelled/CharacterTrajectories.npz"), 100),
        "speech features": (wl.load(data / "latent/fsdd_whisper_tiny.npz"), 60),
    }
    for name, (runs, count) in sets.items():
        ordered = sorted(runs[: 2 * count], key=lambda run: run.label)
        x, y = (np.concatenate([run.states for run in ordered[k::2]]) for k in (0, 1))
        exact = wl.DTWMeasure()
        for radius in 4, 32:
            rough = exact.replace(multiscale_radius=radius)
            excess = rough.distance(x, y) / exact.distance(x, y) - 1
            seconds = fastest(
                {"exact": partial(exact.distance, x, y), "rough": partial(rough.distance, x, y)}
            )
            title = f"Multiscale DTW, radius {radius}, {name}, {len(x):,} × {len(y):,}"
            measured = (
                f"{seconds['exact'] / seconds['rough']:.1f}× the speed, {excess:.2%} too high"
            )
            yield Row(title, measured, "none", True)
