"""Named arrays as a reader hands them over: shapes at once, values on demand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from warplens.data import Trajectory
from warplens.names import letters

Array: TypeAlias = NDArray[Any]
IMAGE_WORDS = {"image", "images", "img", "rgb", "depth", "pixels", "video"}


@dataclass
class StoredArray:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[], Array]
    precision: str | None = None  # where the file's number type is not `dtype`

    @classmethod
    def of(cls, values: Any) -> "StoredArray":
        array = np.asarray(values)
        return cls(array.shape, array.dtype, lambda: array)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @cached_property
    def values(self) -> Array:
        array = self.read()
        return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array

    def is_image(self, name: str) -> bool:
        is_named = not IMAGE_WORDS.isdisjoint(letters(name)[-1:])
        return self.ndim >= (3 if is_named else 4) and (is_named or self.dtype == np.uint8)


StoredArrays: TypeAlias = Mapping[str, StoredArray]


def narrowed_states(run: Trajectory) -> Array:
    """The states in the precision that they came in, if that changes no value."""
    dtype = {"float16": np.float16, "float32": np.float32, "bfloat16": np.float32}
    with np.errstate(over="ignore"):
        narrow = run.states.astype(dtype.get(str(run.precision), np.float64), copy=False)
    is_same = narrow is run.states or np.array_equal(narrow, run.states, equal_nan=True)
    return narrow if is_same else run.states
