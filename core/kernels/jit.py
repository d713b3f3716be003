"""The one way in which kernels are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# No flag here may assume away infinities: they mark the cells that a path cannot use.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

_SOURCE_DIGEST = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: serial, free of the GIL, and cached on disk."""
    # Numba's cache misses edits to a callee in another file, so its name carries them all.
    function.__qualname__ += f"_{_SOURCE_DIGEST:08x}"
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, which spares it a Python wrapper."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A helper that must melt into its caller's loop."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))
