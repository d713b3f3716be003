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

import numpy as np
from numba import types
from numba.extending import is_jitted

from warplens.kernels import lanes
from warplens.kernels.jit import Function

cuda: Any = import_module("numba.cuda")
IS_SIMULATED = bool(cuda.config.ENABLE_CUDASIM)
_exposed_methods: set[str] = set()

# An index of this type is not checked for counting from the end.
unsigned = cast(Callable[[int], int], np.uintp)

# Few pairs make few blocks, and the caller can do nothing about it.
warnings.filterwarnings("ignore", r".*Grid size \d+ will likely result in GPU under-utilization")


def kernel(function: Function) -> Function:
    """Compile a function that Python launches, at its first launch."""
    return cast(Function, cuda.jit(function))


def device(function: Function) -> Function:
    """Compile a function that melts into the kernels that call it. It must not use `cuda`."""
    return function if IS_SIMULATED else cuda.jit(device=True, forceinline=True)(function)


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


@cache
def on_device(helper: Any) -> Any:
    """One of the CPU's compiled functions, for kernels on the GPU to call."""
    return device(_rebound(helper.py_func))


def _rebound(function: Any) -> FunctionType:
    names = function.__globals__ | _SCALAR_FORMS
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
        name: _rebound(member)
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
