"""The way to the GPU, and when to take it. Numba-cuda is imported only by `gpu`."""

import math
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from warplens.errors import InputError
from warplens.extras import require
from warplens.kernels.rules import Rule
from warplens.measures.curve import Curve
from warplens.measures.problem import Problem
from warplens.measures.table import Table
from warplens.runtime import core_count

# Seconds of DTW, the rule that gains least: on one quick core, and on an H100 (`benchmarks.gpu`).
_CPU_CELL, _CPU_DIMENSION = 2e-10, 3e-11
_GPU_START, _GPU_PAIR, _GPU_CELL, _GPU_DIMENSION = 2.0, 4e-8, 8e-12, 9e-14
_MARGIN = 2
_TILE = 64  # The GPU computes costs in whole squares of this side.
_FEWEST_PAIRS = 512


@cache
def has_cuda_extra() -> bool:
    return find_spec("numba_cuda") is not None


@cache
def gpu() -> Any:
    """The module `cuda_jobs`, or an error that says what it lacks."""
    require("numba_cuda", "cuda", "Computing on a GPU")
    cuda = import_module("numba.cuda")
    if not cuda.is_available():
        cause = str(cuda.cuda_error() or "its compiler, NVVM, is missing").strip().splitlines()[0]
        raise InputError(
            f"CUDA finds no GPU that it can use ({cause.rstrip('.: ')}). "
            'Check the NVIDIA driver with nvidia-smi, or use device="cpu".'
        )
    return import_module("warplens.measures.cuda_jobs")


def not_on_gpu(what: str) -> InputError:
    return InputError(f'device="cuda" does not cover {what}. Use device="cpu".')


def gpu_wins(problem: Problem, rule: Rule, xs: list[Curve], ys: list[Curve]) -> bool:
    """Whether a fresh process would fill this matrix clearly sooner on the GPU.

    What it has loaded already does not count, so that one call always takes the same device.
    """
    share = 0.5 if ys is xs else 1.0
    pairs = share * len(xs) * len(ys)
    if pairs < _FEWEST_PAIRS or problem.metric.norm is None or not has_cuda_extra():
        return False
    n, m = (np.array([len(each.points) for each in side], float) for side in (xs, ys))
    dim = xs[0].points.shape[1]
    on_cpu = share * n.sum() * m.sum() * (_CPU_CELL + _CPU_DIMENSION * dim) / core_count()
    if on_cpu < _GPU_START:
        return False
    x, y = xs[n.argmax()], ys[m.argmax()]
    inside = Table(problem, x, y).cells / (n.max() * m.max())
    spare = on_cpu * inside - _GPU_START - _MARGIN * pairs * _GPU_PAIR
    if spare <= 0:
        return False
    tiled = math.prod(np.ceil(side / _TILE).sum() * _TILE for side in (n, m))
    cells = share * tiled * min(inside + 2 * _TILE / m.mean(), 1)
    on_h100 = cells * (_GPU_CELL + _GPU_DIMENSION * dim)
    try:
        power = gpu().power(problem, rule, x, state_bytes=16 * share * (n.sum() + m.sum()) * dim)
    except InputError:
        return False
    return bool(_MARGIN * on_h100 < spare * power)
