"""Parquet and Arrow files as flat tables, without images and within the limits."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warplens.io import limits
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.stored import Array

COMPRESSION_MARKS = (0x184D2204, 0xFD2FB528)  # how LZ4 and Zstandard frames start
LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


class FlatTable(NamedTuple):
    columns: pa.Table
    skipped: list[str]


def read_table(file: OpenFile, joiner: str = ".") -> FlatTable:
    """`joiner` stands between the name of a struct and those of its fields."""
    is_parquet = file.rewound().read(4) == b"PAR1" or file.suffix in (".parquet", ".pq")
    with damage_reported("a Parquet file" if is_parquet else "an Arrow file"):
        table, skipped = _parquet(file) if is_parquet else _arrow(file)
        table.validate(full=True)
        columns: dict[str, Any] = {}
        pending = list(zip(table.column_names, table.columns, strict=True))
        while pending:
            name, column = pending.pop(0)
            if pa.types.is_struct(column.type):
                names = [f"{name}{joiner}{field.name}" for field in column.type]
                pending[:0] = zip(names, column.flatten(), strict=True)
            else:
                columns[name] = column
        return FlatTable(pa.table(columns, metadata=table.schema.metadata), skipped)


def numeric_arrays(table: pa.Table) -> dict[str, Array]:
    found = {name: as_numbers(table[name]) for name in table.column_names}
    return {name: array for name, array in found.items() if array is not None}


def as_numbers(column: Any) -> Array | None:
    """Numbers, or lists of them that have one size, with a row for each cell; NaN where empty."""
    values, shape = column.drop_null(), list[int]()
    while isinstance(values.type, LISTS):
        sizes = pc.unique(pc.list_value_length(values)).to_pylist()
        if len(sizes) != 1 or not sizes[0]:
            return None
        values, shape = pc.list_flatten(values), [*shape, sizes[0]]
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    if not any(is_kind(values.type) for is_kind in kinds):
        return None
    filled: Array = np.asarray(values).reshape(-1, *shape)
    if not column.null_count:
        return filled
    limits.refuse_beyond(limits.MAX_VALUES, len(column) * filled[:1].size, "values")
    rows = np.full((len(column), *shape), np.nan)
    rows[np.asarray(column.is_valid())] = filled
    return rows


def _parquet(file: OpenFile) -> tuple[pa.Table, list[str]]:
    metadata = pq.read_metadata(file.rewound())
    limits.refuse_beyond(limits.MAX_COLUMNS, metadata.num_columns, "columns")
    leaves = [metadata.schema.column(k) for k in range(metadata.num_columns)]
    texts = [leaf for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    # Bytes that are not text are images, audio or geometry; so is the struct around them.
    encoded = {
        leaf.path.removesuffix(".bytes") for leaf in texts if leaf.logical_type.type == "NONE"
    }
    wanted = [k for k, leaf in enumerate(leaves) if not {leaf.path, _parent(leaf.path)} & encoded]
    # As dictionaries, texts that repeat stay as small as the file has them.
    reader = pq.ParquetFile(
        file.stream, metadata=metadata, read_dictionary=[leaf.path for leaf in texts]
    ).reader
    lists = [k for k in wanted if leaves[k].max_repetition_level]
    for place in range(metadata.num_row_groups):
        group = metadata.row_group(place)
        file.budget.unpack(max(group.total_byte_size, 0))
        file.budget.spend((max(group.num_rows, 0), len(wanted) - len(lists)))
        if lists and group.num_rows:
            # `group.column` aborts the process on damaged metadata; reading a row raises instead.
            next(reader.iter_batches(1, [place], lists, use_threads=False))
            file.budget.spend((sum(max(group.column(k).num_values, 0) for k in lists),))
    return reader.read_all(column_indices=wanted, use_threads=False), sorted(encoded)


def _arrow(file: OpenFile) -> tuple[pa.Table, list[str]]:
    content = file.rewound().read()
    # Nothing lists the unpacked sizes, but each stands right before its compressed buffer.
    words = np.frombuffer(content, "<u8", len(content) // 8)
    sizes = words[:-1][np.isin(words.view("<u4")[2::2], COMPRESSION_MARKS)]
    file.budget.unpack(int(sizes[sizes < 2**44].sum()))
    table = pa.ipc.open_file(content).read_all()
    file.budget.spend(table.shape)
    return table, []


def _parent(path: str) -> str:
    return path.rpartition(".")[0]
