"""On a machine with a GPU: verify its path, then time it. Run `python -m benchmarks.gpu`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np

import warplens as wl
from benchmarks.timing import Row, fastest
from warplens.measures.devices import gpu
from warplens.runtime import core_count

_CHECKS = Path(__file__).parent.parent / "tests" / "gpu_checks.py"
_CORES = f"{core_count()} cores"
_LOSSES = [(8, 64, 8), (32, 128, 64), (256, 128, 64), (32, 512, 16), (32, 1024, 64)]
_LONG = 1.0  # Seconds. A job that takes longer on the CPU is timed just once.
_FRESH = """
import time, numpy as np, warplens as wl
xs = np.random.default_rng(0).normal(size=({count}, 128, 64)).cumsum(axis=1)
start = time.perf_counter()
wl.DTWMeasure(device="{device}").pairwise(xs)
print(time.perf_counter() - start)
"""


def walks(count: int, steps: int, dim: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=(count, steps, dim)).cumsum(axis=1)


def on_both(measure: wl.Measure, xs: np.ndarray) -> tuple[float, float]:
    """Seconds for all pairs on the CPU and on the GPU, from arrays to arrays. They must agree."""
    cpu, cuda = (measure.replace(device=device).pairwise for device in ("cpu", "cuda"))
    cpu(xs[:20, :700])
    start = time.perf_counter()
    matrix = cpu(xs)
    if (on_cpu := time.perf_counter() - start) < _LONG:
        on_cpu = fastest({"cpu": partial(cpu, xs)}, rounds=2)["cpu"]
    np.testing.assert_allclose(cuda(xs), matrix, 1e-9 if measure.precision == "float64" else 2e-4)
    return on_cpu, fastest({"cuda": partial(cuda, xs)}, rounds=2)["cuda"]


def ratio(job: str, rival: str, theirs: float, ours: float, target: float = 0) -> Row:
    measured = f"**{theirs / ours:.1f}×** ({ours:.3g} s; {rival} {theirs:.3g})"
    return Row(job, measured, f"≥ {target}×" if target else "none", theirs / ours >= target)


def all_pairs() -> Iterator[Row]:
    xs = walks(2000, 128, 64)
    for precision, target in ("float64", 5), ("float32", 10):
        measure = wl.DTWMeasure(precision=precision, device="cpu")
        seconds = on_both(measure, xs)
        job = f"All pairs of 2,000 × 128 × 64, {precision}"
        yield ratio(job, _CORES, *seconds, target)
        alone = partial(measure.pairwise, xs[:100], threads=1)
        pace = fastest({"alone": alone}, rounds=2)["alone"] / (4950 * 128**2) * 1e9
        yield Row(f"One of those cores, {precision}", f"{pace:.2g} ns a cell", "none", True)


def losses() -> Iterator[Row]:
    if not (find_spec("torch") and find_spec("pysdtw")):
        yield Row("The loss", "not measured: it needs torch and pysdtw", "≥ 2×", False)
        return
    import pysdtw
    import torch

    def step(loss: torch.nn.Module, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        torch.autograd.grad((values := loss(x, y)).sum(), x)
        torch.cuda.synchronize()
        return values.detach()

    both = {
        "ours": wl.SoftDTWLoss(1.0, divergence=False),
        "pysdtw": pysdtw.SoftDTW(gamma=1.0, use_cuda=True),
    }
    for shape in _LOSSES:
        x, y = (torch.from_numpy(walks(*shape, seed)).float().cuda() for seed in (0, 1))
        jobs = {name: partial(step, loss, x.requires_grad_(), y) for name, loss in both.items()}
        torch.testing.assert_close(jobs["ours"](), jobs["pysdtw"](), rtol=1e-3, atol=0)
        seconds, job = fastest(jobs), "The loss and its gradient, {} × {} × {}".format(*shape)
        yield ratio(job, "pysdtw", seconds["pysdtw"], seconds["ours"], 2)


def elsewhere() -> Iterator[Row]:
    """What the constants of `device="auto"` come from."""
    dtw = wl.DTWMeasure()
    for name, measure, shape in [
        ("DTW", dtw, (4000, 32, 2)),
        ("DTW", dtw, (2000, 128, 2)),
        ("DTW", dtw, (200, 1024, 2)),
        ("DTW", dtw, (1000, 100, 12)),
        ("DTW", dtw, (200, 128, 768)),
        ("DTW in a band of 10", wl.DTWMeasure(window=10), (1000, 128, 64)),
        ("DTW under cityblock", wl.DTWMeasure(local_metric="cityblock"), (500, 128, 64)),
        ("Soft-DTW", wl.SoftDTWMeasure(), (1000, 128, 2)),
        ("TWED", wl.TWEDMeasure(), (1000, 128, 3)),
    ]:
        seconds = on_both(measure, walks(*shape))
        yield ratio("{}, all pairs of {:,} × {:,} × {}".format(name, *shape), _CORES, *seconds)
    for steps, dim in (128, 2), (16_000, 2), (4000, 768):
        seconds = on_both(dtw, walks(2, steps, dim))
        yield ratio(f"DTW, one pair of {steps:,} × {dim}", "one core", *seconds)


def fresh_processes() -> Iterator[Row]:
    """With the kernels on disk, and the start of the GPU counted."""

    def seconds(device: str, count: int) -> float:
        command = [sys.executable, "-c", _FRESH.format(count=count, device=device)]
        return float(subprocess.run(command, capture_output=True, check=True).stdout)

    start = min(seconds("cuda", 3), seconds("cuda", 3))  # The first may have to compile.
    yield Row("A tiny job on the GPU, in a fresh process", f"{start:.2g} s", "none", True)
    job = "All pairs of 1,800 × 128 × 64 under `auto`, in a fresh process"
    yield ratio(job, _CORES, seconds("cpu", 1800), seconds("auto", 1800), 1)


def main() -> int:
    try:
        cuda = gpu().cuda
    except wl.InputError as error:
        sys.exit(str(error))
    if cuda.config.ENABLE_CUDASIM:
        sys.exit("NUMBA_ENABLE_CUDASIM is set, and the simulator is no GPU. Unset it.")
    if failed := subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n", "auto", _CHECKS]
    ).returncode:
        return failed
    print(f"Verified on {cuda.get_current_device().name}, beside {_CORES}")
    print("\n| Job | Measured | Target |\n|---|---|---|")
    missed = False
    for job, measured, target, met in chain(all_pairs(), losses(), elsewhere(), fresh_processes()):
        print(f"| {job} | {measured} | {target}{'' if met else ' **missed**'} |", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
