"""On a machine with a GPU: verify its path, then time it. Run `python -m benchmarks.gpu`."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import warplens as wl
from benchmarks.timing import Row, fastest
from warplens.measures.devices import gpu
from warplens.runtime import core_count

_CHECKS = Path(__file__).parent.parent / "tests" / "gpu_checks.py"
_SHAPES = [(32, 2), (128, 2), (128, 64), (128, 768), (1024, 2), (1024, 64)]
_LOSSES = [(32, 128, 64), (256, 128, 64), (32, 512, 16), (32, 1024, 64)]
_MOST_SECONDS = 2.0  # A size at which both take longer than this ends a search.


def walks(count: int, steps: int, dim: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=(count, steps, dim)).cumsum(axis=1)


def on_both(measure: wl.Measure, job: str, *inputs: np.ndarray, rounds: int) -> tuple[float, float]:
    """Seconds on the CPU and on the GPU, from arrays to arrays. Checking warms them up."""
    jobs = {d: partial(getattr(measure.replace(device=d), job), *inputs) for d in ("cpu", "cuda")}
    tolerance = 1e-9 if measure.precision == "float64" else 2e-4
    np.testing.assert_allclose(jobs["cuda"](), jobs["cpu"](), tolerance)
    seconds = fastest(jobs, rounds)
    return seconds["cpu"], seconds["cuda"]


def ratio(job: str, rival: str, theirs: float, ours: float, target: float) -> Row:
    measured = f"**{theirs / ours:.1f}×** ({ours:.3g} s; {rival} {theirs:.3g})"
    return Row(job, measured, f"≥ {target}×", theirs / ours >= target)


def all_pairs() -> Iterator[Row]:
    xs = walks(2000, 128, 64)
    for precision, target in ("float64", 5), ("float32", 10):
        seconds = on_both(wl.DTWMeasure(precision=precision), "pairwise", xs, rounds=3)
        job = f"All pairs of 2,000 × 128 × 64, {precision}"
        yield ratio(job, f"{core_count()} cores", *seconds, target)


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


def first_win(measure: wl.Measure, job: str, inputs: Iterator[tuple[str, tuple]]) -> str:
    """The first size from which the GPU wins twice running."""
    winner = None
    for size, arrays in inputs:
        cpu, cuda = on_both(measure, job, *arrays, rounds=2)
        if cuda < cpu and winner:
            break
        winner = f"from {size} ({cuda:.3g} s; CPU {cpu:.3g})" if cuda < cpu else None
        if min(cpu, cuda) > _MOST_SECONDS:
            break
    return winner or f"not up to {size}"


def crossings() -> Iterator[Row]:
    """What `device="auto"` needs to know."""
    for measure in wl.DTWMeasure(), wl.DTWMeasure(precision="float32"), wl.SoftDTWMeasure():
        name = f"{measure.title} in {measure.precision}"
        for steps, dim in _SHAPES:
            sizes = ((f"{2**k:,} trajectories", (walks(2**k, steps, dim),)) for k in range(2, 14))
            found = first_win(measure, "pairwise", sizes)
            yield Row(f"The GPU wins: {name}, all pairs of {steps} × {dim}", found, "none", True)
        for dim in 2, 64, 768:
            sizes = ((f"{2**k:,} steps", tuple(walks(2, 2**k, dim))) for k in range(7, 17))
            found = first_win(measure, "distance", sizes)
            yield Row(f"The GPU wins: {name}, one pair in {dim} dimensions", found, "none", True)


def main() -> int:
    try:
        cuda = gpu().cuda
    except wl.InputError as error:
        sys.exit(str(error))
    if cuda.config.ENABLE_CUDASIM:
        sys.exit("NUMBA_ENABLE_CUDASIM is set, and the simulator is no GPU. Unset it.")
    if failed := pytest.main(["-q", str(_CHECKS)]):
        return failed
    print(f"Verified on {cuda.get_current_device().name}, beside {core_count()} cores")
    print("\n| Job | Measured | Target |\n|---|---|---|")
    missed = False
    for job, measured, target, met in chain(all_pairs(), losses(), crossings()):
        print(f"| {job} | {measured} | {target}{'' if met else ' **missed**'} |", flush=True)
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
