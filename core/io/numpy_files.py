"""Readers for .npy and .npz. Headers are checked first, and nothing is ever unpickled."""

import io
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.array_keys import is_named_as_states
from warplens.io.from_arrays import from_arrays
from warplens.io.names import listed
from warplens.io.options import ReadOptions, as_names
from warplens.io.source import OpenFile
from warplens.io.stored import Array, StoredArray

HEADER_BYTES = 2**14  # numpy itself refuses longer headers, but only after reading them
UNPICKLE_REMEDY = (
    "Pickles can run code, so they are never opened. Save plain number arrays: for unequal "
    "lengths, one key for each trajectory, as np.savez(path, *trajectories) does."
)
# What zipfile and numpy's header parser raise on damaged bytes.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(ValueError, TypeError, SyntaxError, TokenError),
)


def read_npy(file: OpenFile, options: ReadOptions) -> Collection:
    array = _stored(lambda: nullcontext(file.rewound()), file.size, _Budget(file.size))
    if array.dtype.hasobject:
        raise InputError(f"it holds pickled Python objects. {UNPICKLE_REMEDY}")
    return from_arrays({"states": array}, options, lone_id=file.stem)


def read_npz(file: OpenFile, options: ReadOptions) -> Collection:
    with _damage_reported():
        archive = zipfile.ZipFile(file.rewound())
    with archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if not members:
            raise InputError("it is a zip archive without arrays. Save it with np.savez.")
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(members), "arrays")
        if {member.compress_type for member in members} - {
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        }:
            # zipfile unpacks the other methods without any bound on memory.
            raise InputError("it is not packed as numpy packs. Save it with np.savez_compressed.")
        budget = _Budget(file.size)
        found = {
            member.filename.removesuffix(".npy"): _stored(
                partial(archive.open, member), member.file_size, budget
            )
            for member in members
        }
        arrays = {key: array for key, array in found.items() if not array.dtype.hasobject}
        pickled = [key for key in found if key not in arrays]
        wanted = as_names(options.key) or list(filter(is_named_as_states, found))
        if not arrays or (wanted and set(wanted) <= set(pickled)):
            raise InputError(f"its states are pickled, in {listed(pickled)}. {UNPICKLE_REMEDY}")
        notes = [f"Skipped, because pickled: {listed(pickled)}."] if pickled else []
        return from_arrays(arrays, options, notes=notes)


class _Budget:
    """Counts what is unpacked from one file; arrays that are never read cost nothing."""

    def __init__(self, file_size: int) -> None:
        self.believable = max(limits.ALWAYS_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * file_size)
        self.values = self.bytes = 0

    def spend(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.values += math.prod(shape)
        self.bytes += math.prod(shape) * max(dtype.itemsize, 1)
        limits.refuse_beyond(limits.MAX_VALUES, self.values, "values")
        limits.refuse_beyond(limits.MAX_UNPACKED_BYTES, self.bytes, "bytes when unpacked")
        if self.bytes > self.believable:
            raise InputError(
                f"it unpacks to {self.bytes:,} bytes, over {limits.MAX_PACKING_RATIO} times its "
                "size, as a zip bomb does. If it is real data, save it uncompressed with np.savez."
            )


def _stored(
    open_array: Callable[[], AbstractContextManager[IO[bytes]]], size: int, budget: _Budget
) -> StoredArray:
    with _damage_reported(), open_array() as stream:
        head = io.BytesIO(stream.read(HEADER_BYTES))
        is_first_version = npy.read_magic(head) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(head)
        needed, present = math.prod(shape) * dtype.itemsize, size - head.tell()
        if min(shape, default=0) < 0 or (needed > present and not dtype.hasobject):
            raise ValueError(f"shape {shape} needs {needed:,} bytes, but {present:,} follow")

    def read() -> Array:
        budget.spend(shape, dtype)
        with _damage_reported(), open_array() as stream:
            return npy.read_array(stream, allow_pickle=False)

    return StoredArray(shape, dtype, read)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise InputError(
            f"it is truncated, damaged or not a numpy file ({str(error)[:120]}). "
            "Copy it again, or save it with np.save or np.savez."
        ) from None
