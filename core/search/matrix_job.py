"""A matrix larger than memory, written to Zarr block by block."""

import math
import os
import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from warplens.checks import as_count
from warplens.data import CollectionLike
from warplens.data.shards import Shards
from warplens.errors import InputError
from warplens.extras import require
from warplens.measures import Measure
from warplens.measures.blocks import (
    MOST_PER_SHARD,
    WORK_PER_BLOCK,
    Place,
    Side,
    compute_blocks,
    total_work,
)
from warplens.measures.checks import check_measure
from warplens.scheduling import client_for
from warplens.search.fingerprints import Opaque, of_measure
from warplens.search.pace import pace_of
from warplens.search.survey import Survey

FORMAT_VERSION = 1
_DIFFERENCES = {
    "format": "another version of warplens",
    "data": "other data",  # It comes first, since it also changes a fitted measure.
    "measure": "another measure or settings",
}


class Estimate(NamedTuple):
    """For the whole matrix, from timing a sample of pairs on this machine."""

    pairs: int
    core_seconds: float
    bytes: int

    def sentence(self, cores: int) -> str:
        duration = timedelta(seconds=math.ceil(self.core_seconds / cores))
        return (
            f"{self.pairs:,} pairs: about {duration} on {cores} cores, "
            f"and {self.bytes / 1e9:,.2f} GB on disk."
        )


class MatrixJob:
    """All distances of xs to ys, or to each other. Making the job checks all input; `run` does it.

    Args:
        xs, ys: Collections, or `Shards` of those that do not fit in memory.
        version: Stands for any function in the measure. Without it, such a job cannot resume.
    """

    def __init__(
        self,
        measure: Measure,
        xs: CollectionLike | Shards,
        ys: CollectionLike | Shards | None = None,
        *,
        version: str | None = None,
    ) -> None:
        check_measure(measure)
        self._zarr, self._measure = require("zarr", "dask", "Writing a matrix in blocks"), measure
        self._rows = rows = Survey(xs, measure, version or "")
        self._columns = columns = rows if ys is None else Survey(ys, measure, version or "")
        rows.check_against(columns)
        self._shape = len(rows.ids), len(columns.ids)
        try:
            settings: str | None = of_measure(measure, version).hex()
        except Opaque:
            settings = None
        digests = [rows.digest, columns.digest]
        self._identity = {"format": FORMAT_VERSION, "measure": settings, "data": digests}
        self.estimate = self._estimate()

    def run(
        self,
        path: str | os.PathLike[str],
        *,
        client: Any = None,
        threads: int | None = None,
        restart: bool = False,
    ) -> Any:
        """Compute the blocks that the Zarr array at `path` lacks, and give that array.

        A block that is not yet written reads as NaN. `restart` discards an earlier job's array.
        """
        threads = None if threads is None else as_count("threads", threads, 1)
        client = client_for(client, threads, lambda: self._rows.work * self._columns.work)
        array = self._open(path := Path(path).expanduser(), restart)
        rows, columns = (
            Side(side.shards.between, np.r_[0 : len(side.ids) : size, len(side.ids)])
            for side, size in zip((self._rows, self._columns), array.chunks, strict=True)
        )
        columns = rows if self._columns is self._rows else columns
        is_new = not array.nchunks_initialized

        def is_wanted(place: Place) -> bool:
            try:
                return is_new or bool(np.isnan(array[place]).any())
            except ValueError:  # Its checksum fails: the machine went down as it was written.
                return True

        blocks = compute_blocks(self._measure, rows, columns, client, threads, is_wanted)
        for place, block in blocks:
            array[place] = block
        array.attrs["complete"] = True
        return self._zarr.open_array(path, mode="r")

    def _open(self, path: Path, restart: bool) -> Any:
        if path.exists() and not (path.is_dir() and not any(path.iterdir())):
            array = self._earlier(path, restart)
            if not restart:
                return array
            shutil.rmtree(path)
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written, because its folder does not exist.")
        if self.estimate.bytes > (free := shutil.disk_usage(path.parent).free):
            raise InputError(
                f"The matrix takes {self.estimate.bytes / 1e9:,.1f} GB, and {path.parent} has "
                f"{free / 1e9:,.1f} GB free. Write it elsewhere, or search for neighbours instead."
            )
        return self._zarr.create_array(
            path,
            shape=self._shape,
            chunks=self._chunks(),
            dtype="float64",
            fill_value=np.nan,
            compressors=self._zarr.codecs.Crc32cCodec(),
            attributes={
                "warplens": self._identity,
                "complete": False,
                "measure": self._measure.describe(),
                "rows": self._rows.ids,
                "columns": self._columns.ids,
            },
        )

    def _earlier(self, path: Path, restart: bool) -> Any:
        try:
            array = self._zarr.open_array(path, mode="r+")
            stored = array.attrs["warplens"]
        except (OSError, ValueError, KeyError):
            raise InputError(f"{path} exists, and is no warplens matrix. Name another.") from None
        remedy = "Name another, or start again with restart=True or --force."
        if self._identity["measure"] is None and not restart:
            raise InputError(
                f"{path} cannot be resumed without a `version` of the measure's function. {remedy}"
            )
        for topic, difference in () if restart else _DIFFERENCES.items():
            if stored.get(topic) != self._identity[topic]:
                raise InputError(f"{path} was begun with {difference}. {remedy}")
        return array

    def _chunks(self) -> tuple[int, ...]:
        """Square in work, and as large as both time and memory allow."""
        sizes = (
            math.sqrt(WORK_PER_BLOCK) * len(side.ids) / side.work
            for side in (self._rows, self._columns)
        )
        return tuple(
            math.ceil(count / math.ceil(count / min(max(size, 1), MOST_PER_SHARD)))
            for size, count in zip(sizes, self._shape, strict=True)
        )

    def _estimate(self) -> Estimate:
        is_mirrored = self._columns is self._rows and self._measure.is_symmetric
        entries, share = math.prod(self._shape), 0.5 if is_mirrored else 1.0
        xs, ys, chunks = self._rows.sample, self._columns.sample, self._chunks()
        like_sampled = self._rows.work * self._columns.work / total_work(xs, ys) * len(xs) * len(ys)
        prepared = sum(chunks) * entries / math.prod(chunks)  # Each block prepares its own.
        seconds = share * pace_of(self._measure, xs, ys).seconds(prepared, like_sampled)
        pairs = (entries - self._shape[0]) // 2 if is_mirrored else entries
        return Estimate(pairs, seconds, 8 * entries)
