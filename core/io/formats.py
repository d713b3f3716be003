"""The formats of single files, and how each is recognised."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.files import OpenFile, suffix_of
from warplens.io.options import ReadOptions

Reader = Callable[[OpenFile, ReadOptions], Collection]


@dataclass(frozen=True)
class Format:
    """A reader is named rather than imported, so that its libraries load only on use."""

    reader: str
    suffixes: tuple[str, ...]
    signature: bytes | None = None  # a pattern for its first bytes


ZIP = b"PK\x03\x04"
FORMATS = (
    Format("numpy_files:read_npy", (".npy",), b"\x93NUMPY"),
    Format("saved_files:read_saved", (".warplens",), ZIP + rb"(?s:.{26})manifest\.json"),
    Format("numpy_files:read_npz", (".npz",), ZIP),
    Format("torch_files:read_torch", (".pt", ".pth"), ZIP),
    Format("safetensors_files:read_safetensors", (".safetensors",)),
    Format("hdf5_files:read_hdf5", (".hdf5", ".h5"), b"\x89HDF"),
    Format("csv_files:read_csv", (".csv", ".tsv", ".txt")),
    Format("arrow_files:read_arrow", (".parquet", ".pq"), b"PAR1"),
    Format("arrow_files:read_arrow", (".arrow", ".feather"), b"ARROW1"),
    Format("ts_files:read_ts", (".ts",)),
    Format("gpx_files:read_gpx", (".gpx",)),
    Format("geojson_files:read_geojson", (".geojson", ".json")),
    Format("geolife:read_plt", (".plt",)),
    Format("tra_files:read_tra", (".tra",)),
)
SUFFIXES = (*(suffix for known in FORMATS for suffix in known.suffixes), ".zip")


def read_file(file: OpenFile, options: ReadOptions) -> Collection:
    reader: Reader = resolve_name(f"warplens.io.{_format_of(file).reader}")
    return reader(file, options)


def format_named(path: str) -> Format | None:
    return next((known for known in FORMATS if suffix_of(path) in known.suffixes), None)


def _format_of(file: OpenFile) -> Format:
    start = file.rewound().read(64)
    by_name = format_named(file.name)
    by_content = next((f for f in FORMATS if f.signature and re.match(f.signature, start)), None)
    is_other_zip = by_name and by_name.suffixes == (".warplens",) and start.startswith(ZIP)
    if by_name and by_content and by_name.signature != by_content.signature and not is_other_zip:
        raise InputError(
            f"it is named {file.suffix}, but starts as a {by_content.suffixes[0]} file does. "
            f"Rename it, or save it as real {file.suffix}."
        )
    if found := by_name or by_content:
        return found
    raise InputError(
        f"its name does not end in one of {', '.join(SUFFIXES)}. Save it in one of those formats."
    )
