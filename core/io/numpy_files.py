"""Readers for .npy and .npz. Headers are checked first, and nothing is ever unpickled."""

import io
import math
import zipfile
from contextlib import nullcontext
from functools import partial

from numpy.lib import format as npy

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.array_keys import are_states_among
from warplens.io.damage import damage_reported
from warplens.io.files import Opener, OpenFile
from warplens.io.from_arrays import from_arrays
from warplens.io.limits import Budget
from warplens.io.options import ReadOptions
from warplens.io.stored import Array, StoredArray
from warplens.io.zips import open_zip
from warplens.names import listed

HEADER_BYTES = 2**14  # numpy itself refuses longer headers, but only after reading them
UNPICKLE_REMEDY = (
    "Pickles can run code, so they are never opened. Save plain number arrays: for unequal "
    "lengths, one key for each trajectory, as np.savez(path, *trajectories) does."
)
KIND, REMEDY = "a numpy file", "Copy it again, or save it with np.save or np.savez"


def read_npy(file: OpenFile, options: ReadOptions) -> Collection:
    array = _stored(lambda: nullcontext(file.rewound()), file.size, file.budget)
    if array.dtype.hasobject:
        raise InputError(f"it holds pickled Python objects. {UNPICKLE_REMEDY}")
    return from_arrays({"states": array}, options, lone_id=file.stem)


def read_npz(file: OpenFile, options: ReadOptions) -> Collection:
    if not (found := npz_arrays(open_zip(file, KIND, "numpy"), file.budget)):
        raise InputError("it is a zip archive without arrays. Save it with np.savez.")
    arrays = {key: array for key, array in found.items() if not array.dtype.hasobject}
    pickled = [key for key in found if key not in arrays]
    if are_states_among(pickled, arrays, options.key):
        raise InputError(f"its states are pickled, in {listed(pickled)}. {UNPICKLE_REMEDY}")
    notes = [f"Skipped, because pickled: {listed(pickled)}."] if pickled else []
    return from_arrays(arrays, options, notes=notes)


def npz_arrays(archive: zipfile.ZipFile, budget: Budget) -> dict[str, StoredArray]:
    return {
        member.filename.removesuffix(".npy"): _stored(
            partial(archive.open, member), member.file_size, budget
        )
        for member in archive.infolist()
        if member.filename.endswith(".npy")
    }


def _stored(open_array: Opener, size: int, budget: Budget) -> StoredArray:
    with damage_reported(KIND, REMEDY), open_array() as stream:
        head = io.BytesIO(stream.read(HEADER_BYTES))
        is_first_version = npy.read_magic(head) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(head)
        needed, present = math.prod(shape) * dtype.itemsize, size - head.tell()
        if min(shape, default=0) < 0 or (needed > present and not dtype.hasobject):
            raise ValueError(f"shape {shape} needs {needed:,} bytes, but {present:,} follow")

    def read() -> Array:
        budget.spend(shape, dtype.itemsize)
        with damage_reported(KIND, REMEDY), open_array() as stream:
            return npy.read_array(stream, allow_pickle=False)

    return StoredArray(shape, dtype, read)
