"""`load`: pick the reader for a file, and name the file in every error."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pkgutil import resolve_name

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io.options import Names, ReadOptions, as_names
from warplens.io.source import OpenFile, Source, name_of, opened

Reader = Callable[[OpenFile, ReadOptions], Collection]


@dataclass(frozen=True)
class Format:
    """A reader is named rather than imported, so that its libraries load only on use."""

    reader: str
    suffixes: tuple[str, ...]
    signature: bytes | None
    options: tuple[str, ...]


ARRAY_OPTIONS = ("key", "axes")
TABLE_OPTIONS = ("id_column", "time_column", "state_columns", "decimal", "date_format")
FORMATS = (
    Format("numpy_files:read_npy", (".npy",), b"\x93NUMPY", ARRAY_OPTIONS),
    Format("numpy_files:read_npz", (".npz",), b"PK\x03\x04", ARRAY_OPTIONS),
    Format(
        "csv_files:read_csv", (".csv", ".tsv", ".txt"), None, (*TABLE_OPTIONS, "header", "encoding")
    ),
)
SUFFIXES = tuple(suffix for known in FORMATS for suffix in known.suffixes)


def load(
    source: Source,
    *,
    key: Names | None = None,
    name: str | None = None,
    axes: str | None = None,
    id_column: Names | None = None,
    time_column: str | None = None,
    state_columns: Names | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> Collection:
    """Read trajectories from a .npy, .npz or long CSV file. Nothing in it is ever executed.

    The result's `reading` says how the file was understood; the options override that.

    Args:
        source: A path, "sample:NAME", or a binary file object.
        key: The array or arrays that hold the states; `*` matches any text.
        name: The file name of a file object. Its ending tells the format.
        axes: A letter for each axis, such as "TND": N trajectories, P particles, T steps,
            D dimensions. Several D axes are flattened.
        id_column: The column or columns that tell trajectories apart; "" for none.
        time_column: The column that orders the points; "" for none.
        state_columns: The columns that make a state, in order; `*` matches any text.
        header: Whether the table's first row names the columns.
        decimal: The decimal mark, "." or ",".
        date_format: The `strptime` format of the time column.
        encoding: The text encoding, if it is not UTF-8.

    Raises:
        InputError: The file is missing, broken, too large or ambiguous.
    """
    options = ReadOptions(
        key=as_names(key) or None,
        axes=axes or None,
        id_column=id_column,
        time_column=time_column,
        state_columns=as_names(state_columns) or None,
        header=header,
        decimal=decimal,
        date_format=date_format,
        encoding=encoding,
    )
    name = name or name_of(source)
    try:
        with opened(source, name) as file:
            return _read(file, options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{name}: it cannot be read ({cause}). Check the path.") from None
    except MemoryError:
        raise InputError(f"{name}: it does not fit in memory. Save a smaller part.") from None


def _read(file: OpenFile, options: ReadOptions) -> Collection:
    found = _format_of(file)
    for option, value in asdict(options).items():
        if value is not None and option not in found.options:
            raise InputError(
                f"{option} does not apply to a {found.suffixes[0]} file. "
                f"Its options are {', '.join(found.options)}."
            )
    reader: Reader = resolve_name(f"warplens.io.{found.reader}")
    return reader(file, options)


def _format_of(file: OpenFile) -> Format:
    start = file.rewound().read(16)
    by_name = next((f for f in FORMATS if file.suffix in f.suffixes), None)
    by_content = next((f for f in FORMATS if f.signature and start.startswith(f.signature)), None)
    if by_name and by_content and by_name != by_content:
        raise InputError(
            f"it is named {file.suffix}, but starts as a {by_content.suffixes[0]} file does. "
            f"Rename it, or save it as real {file.suffix}."
        )
    if found := by_name or by_content:
        return found
    raise InputError(
        f"its name does not end in one of {', '.join(SUFFIXES)}. Save it in one of those formats."
    )
