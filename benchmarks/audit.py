"""How long a default audit takes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import warplens as wl
from benchmarks.timing import Row, at_most, fastest
from warplens.analysis.audit import Audit

REAL = {
    "latent/fsdd_wav2vec2_layer6.npz": "400 spoken digits in 768 dimensions",
    "labelled/CharacterTrajectories.npz": "1,429 handwritten letters, sampled",
    "gps/shenzhen_taxi_trips.parquet": "26,448 taxi trips, sampled",
}


def run(data: Path | None) -> Iterator[Row]:
    rng, labels = np.random.default_rng(0), np.arange(200) % 5
    runs = (rng.normal(size=(5, 100, 16))[labels] + 2 * rng.normal(size=(200, 100, 16))).cumsum(1)
    for title, given in ("labelled", labels), ("unlabelled", None):
        seconds = _seconds(partial(wl.audit, runs, labels=given))
        yield at_most(f"Default audit, 200 × 100 steps × 16 dimensions, {title}", seconds, 10, "s")
    for name, title in REAL.items():
        if data is not None and (data / name).exists():
            seconds = _seconds(partial(wl.audit, wl.load(data / name)))
            yield Row(f"Default audit, {title}", f"{seconds:.3g} s", "none", True)


def _seconds(job: partial[Audit]) -> float:
    return fastest({"audit": job}, rounds=2)["audit"]  # The first round may compile.
