"""warplens beside the fastest peers: one run, one thread, the same local cost, float64."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import dtw
import numpy as np
import traj_dist_rs
import tsdistances
from aeon import distances as aeon
from dtaidistance import dtw as dtai_1d
from dtaidistance import dtw_ndim as dtai
from threadpoolctl import threadpool_limits
from tslearn import metrics as tslearn

import warplens as wl
from benchmarks.timing import Job, Row, race
from warplens.arrays import Floats

# The peers' DTW uses squared costs; some take a root at the end, which their jobs undo.
DTW = wl.DTWMeasure(local_metric="sqeuclidean")
FRECHET = wl.DiscreteFrechetMeasure(local_metric="sqeuclidean")


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(2027)

    def walks(*shape: int) -> Floats:
        return rng.normal(size=shape).cumsum(axis=-2)

    with threadpool_limits(1):
        yield from _plane_pair(*walks(2, 2000, 2))
        yield _value("DTW value, 1,000², d = 32", 5, DTW, *walks(2, 1000, 32))
        x, y = walks(2, 1000, 256)
        yield _value("DTW value, 1,000², d = 256", 6, DTW, x, y)
        yield _value("The same, our costs in float32", 10, DTW.replace(precision="float32"), x, y)
        yield _all_pairs("All pairs, 150 × 100 steps, d = 2", 12, list(walks(150, 100, 2)))
        yield _all_pairs("All pairs, 150 × 100 steps, d = 1", 8, list(walks(150, 100, 1)))
        yield _all_pairs("All pairs, 100 × 100 steps, d = 64", 6, list(walks(100, 100, 64)))
        yield from _continuous(walks(6, 2, 300, 2))
        yield _long_path(*walks(2, 20_000, 2))
        if data:
            yield from _real(data)


_REAL_SETS = {
    "labelled/JapaneseVowels.npz": 640,
    "labelled/CharacterTrajectories.npz": 150,
    "latent/fsdd_wav2vec2_layer6.npz": 100,
}


def _value(title: str, target: float, measure: wl.DTWMeasure, x: Floats, y: Floats) -> Row:
    by_dimension = x.T.copy(), y.T.copy()
    plain = {"dist_method": "sqeuclidean", "step_pattern": "symmetric1", "distance_only": True}
    peers: dict[str, Job] = {
        "aeon": lambda: aeon.dtw_distance(*by_dimension),
        "tslearn": lambda: tslearn.dtw(x, y) ** 2,
        "dtaidistance": lambda: dtai.distance_fast(x, y) ** 2,
        "dtw-python": lambda: dtw.dtw(x, y, **plain).distance,
    }
    tolerance = 1e-4 if measure.precision == "float32" else 1e-9
    return race(title, target, len(x) * len(y), lambda: measure.distance(x, y), peers, tolerance)


def _plane_pair(x: Floats, y: Floats) -> Iterator[Row]:
    cells, by_dimension = len(x) * len(y), (x.T.copy(), y.T.copy())
    yield _value("DTW value, 2,000², d = 2", 10, DTW, x, y)
    peers: dict[str, Job] = {
        "aeon": lambda: aeon.dtw_alignment_path(*by_dimension)[1],
        "tslearn": lambda: tslearn.dtw_path(x, y)[1] ** 2,
    }
    yield race("DTW with its path", 8, cells, lambda: DTW.compare(x, y).value, peers)
    peers = {"tslearn": lambda: tslearn.frechet(x, y) ** 2}
    title = "Discrete Fréchet value, 2,000², d = 2"
    yield race(title, 10, cells, lambda: FRECHET.distance(x, y), peers)
    peers = {"tslearn": lambda: tslearn.frechet_path(x, y)[1] ** 2}
    title = "Discrete Fréchet with its path"
    yield race(title, 8, cells, lambda: FRECHET.compare(x, y).value, peers)


def _real(data: Path) -> Iterator[Row]:
    for file, count in _REAL_SETS.items():
        states = [each.states.copy() for each in wl.load(data / file)[:count]]
        yield _all_pairs(f"All pairs, {count} of {Path(file).stem}", None, states)


def _all_pairs(title: str, target: float | None, xs: list[Floats]) -> Row:
    lengths = np.array([len(x) for x in xs])
    by_dimension: Any = [x.T.copy() for x in xs]
    if lengths.min() == lengths.max():
        by_dimension = np.array(by_dimension)
    peers: dict[str, Job] = {
        "aeon": lambda: aeon.dtw_pairwise_distance(by_dimension),
        "dtaidistance": lambda: dtai.distance_matrix_fast(xs, parallel=False) ** 2,
    }
    if xs[0].shape[1] == 1:
        series, serial = by_dimension[:, 0], {"parallel": False, "use_pruning": False}
        peers["dtaidistance"] = lambda: dtai_1d.distance_matrix_fast(series, **serial) ** 2
        peers["tsdistances"] = lambda: tsdistances.dtw_distance(series, par=False)
    cells = (lengths.sum() ** 2 - lengths @ lengths) / 2
    return race(title, target, cells, lambda: DTW.pairwise(xs, threads=1), peers, rounds=3)


def _continuous(pairs: Floats) -> Iterator[Row]:
    def each(distance: Callable[[Floats, Floats], float], pairs: Floats) -> list[float]:
        return [distance(x, y) for x, y in pairs]

    # With both ends shared, the end points decide nothing and every filter has to fail.
    ramp = np.linspace(0, 1, pairs.shape[2])[:, np.newaxis]
    bridges = pairs - pairs[:, :, :1] * (1 - ramp) - pairs[:, :, -1:] * ramp
    for title, chosen in {
        "Continuous Fréchet, 300²": pairs,
        "The same, ends shared": bridges,
    }.items():
        ours = partial(each, wl.FrechetMeasure().distance, chosen)
        peer: Job = partial(each, lambda x, y: traj_dist_rs.frechet(x, y), chosen)
        # The peer's answer is often wrong, so it is not compared.
        yield race(title, 50, len(pairs) * 300**2, ours, {"traj-dist-rs": peer}, None, rounds=3)


def _long_path(x: Floats, y: Floats) -> Row:
    peer = {"aeon": lambda: aeon.dtw_alignment_path(x.T.copy(), y.T.copy())[1]}
    title = "DTW path, 20,000², d = 2"
    return race(title, 8, len(x) * len(y), lambda: DTW.compare(x, y).value, peer, rounds=3)
