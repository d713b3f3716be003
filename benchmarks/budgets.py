"""Targets that need no peer: overhead, scaling, memory and start-up."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

import warplens as wl
from benchmarks.timing import Row, at_most, fastest

_FIRST_COMPARISON = "import warplens as wl; wl.DTWMeasure().compare([0, 1, 2], [0, 2])"

# The peak of a fresh process, less what it held after the imports. Linux counts it in kB.
_PEAK_MEMORY = """
import numpy as np, pathlib, warplens as wl
def status(field):
    return int(pathlib.Path("/proc/self/status").read_text().split(field)[1].split()[0])
x, y = np.random.default_rng(0).normal(size=(2, {steps}, 2)).cumsum(axis=1)
measure = wl.DTWMeasure()  # Its first use imports it.
before = status("VmRSS:")
measure.compare(x, y)
print((status("VmHWM:") - before) * 1024 / 1e6)
"""


def run() -> Iterator[Row]:
    rng = np.random.default_rng(2027)
    measure = wl.DTWMeasure()

    x, y = rng.normal(size=(2, 20, 2))
    measure.distance(x, y)
    seconds = fastest({"calls": lambda: [measure.distance(x, y) for _ in range(1000)]})["calls"]
    yield at_most("A 20-step pair through `distance`", seconds * 1000, 10, "µs")

    for count, dim in (600, 2), (150, 64):
        runs = wl.Collection(rng.normal(size=(count, 100, dim)).cumsum(axis=1))
        measure.pairwise(runs)
        times = fastest({str(k): partial(measure.pairwise, runs, threads=k) for k in (1, 2)})
        gain = times["1"] / times["2"]
        title = f"Two cores against one, {count} × 100 steps, d = {dim}"
        yield Row(title, f"{gain:.2f}×", "≥ 1.7×", gain >= 1.7)

    x, y = rng.normal(size=(2, 20_000, 2)).cumsum(axis=1)
    banded = wl.DTWMeasure(window=1000)
    times = fastest({"all": lambda: measure.distance(x, y), "band": lambda: banded.distance(x, y)})
    yield at_most("Time in a band of 10% of the cells", 100 * times["band"] / times["all"], 12, "%")

    with TemporaryDirectory() as empty:
        cold = _seconds_to_first_comparison({"NUMBA_CACHE_DIR": empty})
        warm = min(_seconds_to_first_comparison({"NUMBA_CACHE_DIR": empty}) for _ in range(3))
    yield at_most("Import and first comparison, cold cache", cold, 10, "s")
    yield at_most("Import and first comparison, warm cache", warm, 1.5, "s")

    if sys.platform == "linux":
        _peak_megabytes(3000)  # Compiling takes memory too, but only once.
        yield at_most("Memory for a path at 20,000²", _peak_megabytes(20_000), 200, "MB")
        yield at_most("Memory for a path at 100,000²", _peak_megabytes(100_000), 1000, "MB")


def _seconds_to_first_comparison(environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", _FIRST_COMPARISON], env=os.environ | environment, check=True
    )
    return time.perf_counter() - start


def _peak_megabytes(steps: int) -> float:
    code = _PEAK_MEMORY.format(steps=steps)
    return float(subprocess.check_output([sys.executable, "-c", code]))
