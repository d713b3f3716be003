"""The CPU's rules, algebras and helpers, one float at a time, for a GPU's threads.

Each keeps its own code. Only the names that mean `Lanes` are bound anew, so a recurrence exists
once. In numba's simulator the results are plain Python. Import this only once a GPU is asked for.
"""

import math
import warnings
from collections.abc import Callable
from functools import cache
from importlib import import_module
from inspect import Signature, isfunction, signature
from types import FunctionType
from typing import Any, NamedTuple, cast
from unittest.mock import patch

import numpy as np
from numba import types
from numba.extending import is_jitted

from warplens.kernels import lanes
from warplens.kernels.jit import Function, cached

cuda: Any = import_module("numba.cuda")
IS_SIMULATED = bool(cuda.config.ENABLE_CUDASIM)
_exposed_methods: set[str] = set()

if not IS_SIMULATED:  # Numba-cuda 0.30 looks for a name that NumPy 2.5 has dropped.
    with patch.object(np, "row_stack", np.vstack, create=True):
        import_module("numba.cuda.cudaimpl")

# An index of this type is not checked for counting from the end.
unsigned = cast(Callable[[int], int], np.uintp)
# A GPU compares and multiplies these in one instruction, and numba's 64 bits in two to four.
narrow, factor = (cast(Callable[[float], int], kind) for kind in (np.int32, np.uint32))

# Few pairs make few blocks, and the caller can do nothing about it.
warnings.filterwarnings("ignore", r".*Grid size \d+ will likely result in GPU under-utilization")


def kernel(function: Function, *variant: object, **options: Any) -> Function:
    """Compile a function that Python launches, at its first launch, and cache it on disk.

    Args:
        variant: Tells apart the closures of one function. Numba would pickle their cells for that,
            which gives other bytes in every process.
    """
    if IS_SIMULATED:
        return cast(Function, cuda.jit(function))
    version = import_module("numba_cuda").__version__
    compiled = cached(cuda.jit(cache=True, **options), function, repr((version, *variant)))
    compiled._cache._index_key = lambda types, target: (str(types), target.magic_tuple())
    return cast(Function, compiled)


def device(function: Function) -> Function:
    """Compile a function that melts into the kernels that call it. It must not use `cuda`."""
    return function if IS_SIMULATED else cuda.jit(device=True, forceinline=True)(function)


def unrolled(step: Any, count: int) -> Any:
    """`step(k, *rest)` for so many k from the first, a power of two, with no loop around it."""
    if count == 1:
        return step
    half, second = unrolled(step, count // 2), count // 2

    def both(k: int, *rest: Any) -> None:
        half(k, *rest)
        half(k + second, *rest)

    return device(both)


def _exp_of_negative(x: float) -> float:
    return math.exp(x) if x > -math.inf else 0.0  # NaN, which is what ∞ − ∞ gives, fails the test.


_SCALAR_FORMS = {
    "splat": float,
    "bits": int,
    "where": device(lanes.where),
    "exp_of_negative": device(_exp_of_negative),
    "log_one_plus": math.log1p,
    "np": math,  # For ceil and floor, which give floats on a GPU.
}
# For the rules. The built-in ones spend half of their time on NaN.
_PLAIN_EXTREMES = {
    "min": device(lambda a, b: a if a < b else b),
    "max": device(lambda a, b: a if a > b else b),
}


@cache
def on_device(helper: Any) -> Any:
    """One of the CPU's compiled functions, for kernels on the GPU to call."""
    return device(_rebound(helper.py_func))


def _rebound(function: Any, **more: Any) -> FunctionType:
    names = function.__globals__ | _SCALAR_FORMS | more
    for name in set(function.__code__.co_names) - _SCALAR_FORMS.keys():
        if is_jitted(names.get(name)):
            names[name] = on_device(names[name])
    return FunctionType(function.__code__, names)


def scalar_twin(record: Any) -> Any:
    """A rule or an algebra with the same numbers, whose methods work on floats."""
    return _twin_class(record.__class__)(
        *(scalar_twin(field) if isinstance(field, tuple) else float(field) for field in record)
    )


@cache
def _twin_class(kind: Any) -> Any:
    methods = {
        name: _rebound(member, **_PLAIN_EXTREMES)
        for name, member in vars(kind).items()
        if isfunction(member) and not name.startswith("_")
    }
    for name, method in () if IS_SIMULATED else methods.items():
        _expose_method(name, signature(method))
    # Numba tells tuples apart by the names of their classes.
    return type(f"Scalar{kind.__name__}", (kind,), methods)


def _expose_method(name: str, like: Signature) -> None:
    """As `jit.compiled_methods` does for the CPU."""
    if name in _exposed_methods:
        return
    _exposed_methods.add(name)

    def resolve(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None)

    vars(resolve)["__signature__"] = like
    expose = import_module("numba.cuda.extending").overload_method
    expose(types.BaseNamedTuple, name, strict=False, jit_options={"forceinline": True})(resolve)


class Channels(NamedTuple):
    """Moves a state, which is a float or a tuple of states, to and from `array[at::stride]`."""

    size: int
    read: Callable[[Any, int, int], Any]
    write: Callable[[Any, Any, int, int], None]


@cache
def channels_of(state: Any) -> Channels:
    """For all states of this one's shape."""
    if isinstance(state, float):
        return Channels(1, _read_float, _write_float)
    if not state:
        return Channels(
            0, device(lambda array, at, stride: ()), device(lambda state, array, at, stride: None)
        )
    size, read_first, write_first = channels_of(state[0])
    more, read_rest, write_rest = channels_of(state[1:])

    def read(array: Any, at: int, stride: int) -> Any:
        return (read_first(array, at, stride),) + read_rest(array, at + size * stride, stride)  # noqa: RUF005

    def write(state: Any, array: Any, at: int, stride: int) -> None:
        write_first(state[0], array, at, stride)
        write_rest(state[1:], array, at + size * stride, stride)

    return Channels(size + more, device(read), device(write))


@device
def _read_float(array: Any, at: int, stride: int) -> Any:
    return array[unsigned(at)]


@device
def _write_float(state: float, array: Any, at: int, stride: int) -> None:
    array[unsigned(at)] = state
