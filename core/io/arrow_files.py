"""The reader for Parquet and Arrow files."""

import json
from collections.abc import Mapping, Sequence

import pandas as pd
import pyarrow as pa

from warplens.data import Collection
from warplens.io.arrow_tables import LISTS, as_numbers, numeric_arrays, read_table
from warplens.io.damage import damage_reported
from warplens.io.files import OpenFile
from warplens.io.frames import from_frame
from warplens.io.minari import from_minari, is_minari, padded_episode
from warplens.io.options import ReadOptions
from warplens.names import listed

UNNAMED_INDEX = "__index_level_0__"  # as pandas writes it


def read_arrow(file: OpenFile, options: ReadOptions) -> Collection:
    table, skipped = read_table(file)
    if is_minari(table.column_names):
        return from_minari([padded_episode(file.stem, numeric_arrays(table))], options)
    runs = from_arrow(table, options, file.stem)
    return runs.noting(*[f"Skipped, as encoded bytes: {listed(skipped)}."] * bool(skipped))


def from_arrow(
    table: pa.Table,
    options: ReadOptions,
    lone_id: str = "0",
    dimension_names: Mapping[str, Sequence[str]] | None = None,
) -> Collection:
    lists = [field.name for field in table.schema if isinstance(field.type, LISTS)]
    vectors = {name: as_numbers(table[name]) for name in lists}
    with damage_reported("a table of numbers, text and times"):
        # pandas' own metadata is left aside: it can name types to import.
        plain = table.drop_columns(lists).replace_schema_metadata()
        frame: pd.DataFrame = plain.to_pandas(use_threads=False, split_blocks=True)
        stored = {k.decode(): v.decode("utf-8", "replace") for k, v in _metadata(table).items()}
        frame.attrs = stored | json.loads(stored.get("PANDAS_ATTRS", "{}"))
    if UNNAMED_INDEX in frame and frame[UNNAMED_INDEX].dtype.kind in "mM" and "time" not in frame:
        frame = frame.rename(columns={UNNAMED_INDEX: "time"})
    return from_frame(frame, vectors, options, lone_id, dimension_names or {})


def _metadata(table: pa.Table) -> dict[bytes, bytes]:
    return dict(table.schema.metadata or {})
