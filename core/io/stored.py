"""Named arrays as a reader hands them over: shapes at once, values on demand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass
class StoredArray:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[], Array]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @cached_property
    def values(self) -> Array:
        array = self.read()
        return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array


StoredArrays: TypeAlias = Mapping[str, StoredArray]
