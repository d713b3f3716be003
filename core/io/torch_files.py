"""The reader for PyTorch files. Its restricted loader builds tensors and plain containers only."""

import pickle
import warnings

from warplens.data import Collection
from warplens.errors import InputError
from warplens.extras import how_to_install, require
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.nested import from_nested
from warplens.io.options import ReadOptions
from warplens.io.zips import open_zip

KIND = "a PyTorch file of version 1.6 or later"
OLDEST_SAFE_VERSION = "2.10"  # Before it, crafted files could get past `weights_only`.


def read_torch(file: OpenFile, options: ReadOptions) -> Collection:
    file.budget.unpack(sum(m.file_size for m in open_zip(file, KIND, "PyTorch").infolist()))
    torch = require("torch", "torch", "reading it, unlike safetensors or npz,")
    if torch.__version__ < OLDEST_SAFE_VERSION:
        raise InputError(
            f"PyTorch {torch.__version__} cannot open it safely. Save it as safetensors or npz, "
            f"or upgrade PyTorch to {OLDEST_SAFE_VERSION}. {how_to_install('torch')}"
        )
    with damage_reported(KIND), warnings.catch_warnings(action="ignore"):
        try:
            content = torch.load(file.rewound(), map_location="cpu", weights_only=True)
        except pickle.UnpicklingError:
            raise InputError(
                "it is damaged, or holds objects other than tensors, numbers, text, lists and "
                "dicts. Those can run code, so they are never opened. Save a dict of tensors."
            ) from None
    return from_nested(content, options, file.stem, file.budget)
