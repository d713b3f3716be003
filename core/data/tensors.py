"""Arrays of other libraries as numpy arrays, without importing those libraries."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(values: Any) -> NDArray[Any]:
    """Tensors may be on any device, carry gradients, and have types that numpy lacks."""
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        is_exotic = str(precision_of(tensor)).startswith(("bfloat", "float8"))
        return np.asarray((tensor.float() if is_exotic else tensor).numpy(force=True))
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return np.array([as_array(item) for item in values])
    array = np.asarray(values)
    is_from_jax = array.dtype.kind == "V" and "float" in array.dtype.name
    return array.astype(np.float32) if is_from_jax else array


def precision_of(values: object) -> str | None:
    """The name of an array's number type, such as "bfloat16"; None for plain lists."""
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype):
        return _name_of(dtype)
    return None if dtype is None else str(dtype).removeprefix("torch.")


@lru_cache
def _name_of(dtype: np.dtype[Any]) -> str | None:
    """NumPy builds the name anew each time, which takes as long as checking a short trajectory."""
    return None if dtype.hasobject else dtype.name
