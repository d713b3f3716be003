"""Two Dask workers against one, and a matrix that is larger than the memory it may use."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import warplens as wl
from benchmarks.timing import Row, at_most, fastest
from tests.cluster import LoopbackCluster

_PEAK = (
    "import atexit, re; from warplens.app.cli import main;"
    "status = lambda: open('/proc/self/status').read();"
    "atexit.register(lambda: print(re.search(r'VmHWM:\\s*(\\d+)', status())[1]));"
    "main()"
)


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(2027)
    with TemporaryDirectory() as folder:
        yield from _workers(Path(folder), list(rng.normal(size=(2000, 100, 3)).cumsum(axis=1)))
        yield from _on_disk(Path(folder), rng.normal(size=(20_000, 20, 2)).cumsum(axis=1))


def _workers(folder: Path, runs: list[np.ndarray]) -> Iterator[Row]:
    measure, cluster, seconds = wl.DTWMeasure(), LoopbackCluster(folder), []
    try:
        for _ in range(2):
            cluster.add_workers(1)
            job = {"": lambda: measure.pairwise(runs, client=cluster.client)}
            seconds.append(fastest(job, rounds=3)[""])
    finally:
        cluster.close()
    gain, pairs = seconds[0] / seconds[1], len(runs) * (len(runs) - 1) / 2
    yield Row("Two workers against one, 2,000 × 100 × 3", f"{gain:.2f}×", "≥ 1.7×", gain >= 1.7)
    yield Row("Pairs a second on each of the two", f"{pairs / seconds[1] / 2:,.0f}", "none", True)


def _on_disk(folder: Path, runs: np.ndarray) -> Iterator[Row]:
    np.save(folder / "runs.npy", runs)
    command = sys.executable, "-c", _PEAK, "matrix", "runs.npy", "--measure=dtw", "-o", "d.zarr"
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    seconds, estimate = time.perf_counter() - start, done.stderr.splitlines()[-1]
    yield at_most("Memory for 20,000² to Zarr, 20 × 2", int(done.stdout) / 1000, 1000, "MB")
    yield Row("Its time", f"{seconds:.0f} s (estimated: {estimate})", "none", True)
