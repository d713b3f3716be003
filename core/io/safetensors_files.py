"""The reader for safetensors, which needs no PyTorch even for bfloat16."""

import json
from typing import Any

import numpy as np
import safetensors

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.array_keys import are_states_among
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.from_arrays import from_arrays
from warplens.io.limits import Budget
from warplens.io.options import ReadOptions
from warplens.io.stored import Array, StoredArray
from warplens.names import listed

DTYPES = {"BOOL": "?", "BF16": "<f4", "F16": "<f2", "F32": "<f4", "F64": "<f8"}
DTYPES |= {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)}


def read_safetensors(file: OpenFile, options: ReadOptions) -> Collection:
    content = file.rewound().read()
    with damage_reported("a safetensors file"):
        tensors = dict(sorted(safetensors.deserialize(content)))
        # The library gives the metadata only for files on disk.
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    arrays = {key: StoredArray.of(text) for key, text in (header.get("__metadata__") or {}).items()}
    arrays |= {key: _stored(t, file.budget) for key, t in tensors.items() if t["dtype"] in DTYPES}
    skipped = [key for key, tensor in tensors.items() if tensor["dtype"] not in DTYPES]
    if are_states_among(skipped, arrays, options.key):
        raise InputError(f"the number type of {listed(skipped)} is not read. Save it as float16.")
    notes = [f"Skipped, for their number type: {listed(skipped)}."] if skipped else []
    return from_arrays(arrays, options, notes=notes)


def _stored(tensor: dict[str, Any], budget: Budget) -> StoredArray:
    shape, dtype = tuple(tensor["shape"]), np.dtype(DTYPES[tensor["dtype"]])
    is_bfloat = tensor["dtype"] == "BF16"

    def read() -> Array:
        budget.spend(shape, dtype.itemsize)
        values = np.frombuffer(tensor["data"], "<u2" if is_bfloat else dtype).reshape(shape)
        # A bfloat16 is the upper half of a float32.
        return (values.astype("<u4") << 16).view(dtype) if is_bfloat else values

    return StoredArray(shape, dtype, read, "bfloat16" if is_bfloat else None)
