"""The way to the GPU. Nothing that needs numba-cuda is imported before this is called."""

from functools import cache
from importlib import import_module
from typing import Any

from warplens.errors import InputError
from warplens.extras import require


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
