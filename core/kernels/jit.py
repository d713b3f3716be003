"""The one way in which kernels are compiled."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from inspect import isfunction, signature
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core.caching import IndexDataCacheFile
from numba.extending import overload_method

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record")

# No flag here may assume away infinities: they mark the cells that a path cannot use.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL = {**_OPTIONS, "cache": True, "nogil": True}
_HELPER = {**_OPTIONS, "no_cpython_wrapper": True}
_INLINE = {**_HELPER, "forceinline": True}
_BORROWING: dict[str, Any] = {
    "_nrt": False
}  # Counting references in an inner loop can cost ten times its work.

# Numba compiles a callee once more for each literal argument, unless it is wrapped in this.
variable = cast(Callable[[int], int], np.intp)

_SOURCES = {path.stem: path.read_bytes() for path in Path(__file__).parent.glob("*.py")}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: serial, free of the GIL, and cached on disk."""
    return cast(Function, cached(numba.njit(**_KERNEL), function))


def borrowing_kernel(function: Function) -> Function:
    """A kernel that neither allocates nor returns arrays, and so need not count references."""
    return cast(Function, cached(numba.njit(**_KERNEL, **_BORROWING), function))


def cached(compiler: Any, function: Callable[..., Any], variant: str = "") -> Any:
    """Numba's cache misses edits to a callee in another file, so the name carries them all."""
    digest = _source_digest(function.__module__.rpartition(".")[2])
    function.__qualname__ += f"_{zlib.crc32(variant.encode(), digest):08x}"
    compiled = compiler(function)
    compiled._cache._cache_file.__class__ = _CheckedCacheFile
    return compiled


@cache
def _source_digest(module: str) -> int:
    """Of all that a module's kernels can call: what it imports, and any record's methods."""
    reached = {module, *(name for name, text in _SOURCES.items() if b"\n@compiled_methods" in text)}
    while more := {imported for name in reached for imported in _imports(name)} - reached:
        reached |= more
    return zlib.crc32(b"".join(_SOURCES.get(name, b"") for name in sorted(reached)))


@cache
def _imports(module: str) -> list[str]:
    found = re.findall(rb"from warplens\.kernels\.(\w+) import", _SOURCES.get(module, b""))
    return [name.decode() for name in found]


class _CheckedCacheFile(IndexDataCacheFile):
    """Processes that compile at once can give two signatures one file, so a file names its own."""

    def save(self, key: object, data: object) -> None:
        super().save(key, (key, data))  # type: ignore[no-untyped-call]

    def load(self, key: object) -> object:
        stored_key, data = super().load(key) or (None, None)  # type: ignore[no-untyped-call]
        return data if stored_key == key else None


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, which spares it a Python wrapper."""
    return cast(Function, numba.njit(**_HELPER)(function))


def inline(function: Function) -> Function:
    """A helper that melts into its caller's loop."""
    return cast(Function, numba.njit(**_INLINE)(function))


def summing(function: Function) -> Function:
    """A helper whose sum over the dimensions may be reordered, so that it vectorises."""
    options: dict[str, Any] = {**_HELPER, "fastmath": {"reassoc"}, **_BORROWING}
    return cast(Function, numba.njit(**options)(function))


def compiled_methods(record: type[Record]) -> type[Record]:
    """Let kernels call the methods of a NamedTuple, inlined.

    The call resolves on the tuple's type, so it hits the disk cache, which closures and function
    arguments do not. The tuple needs at least one field, and no method may return an array.
    """
    for name, member in vars(record).items():
        if isfunction(member) and not name.startswith("_") and name not in _exposed_methods:
            _exposed_methods.add(name)
            _expose_method(name, member)
    return record


_exposed_methods: set[str] = set()


def _expose_method(name: str, example: Callable[..., Any]) -> None:
    def resolve(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None)

    vars(resolve)["__signature__"] = signature(example)
    options: dict[str, Any] = {"strict": False, "jit_options": {**_INLINE, **_BORROWING}}
    overload_method(types.BaseNamedTuple, name, **options)(resolve)
