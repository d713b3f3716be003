"""Writing what an analysis found, as a table or as JSON."""

import io
import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from warplens.arrays import Floats
from warplens.io.writing import check_target, write_rows, written_whole


class Savable:
    """A result that is CSV by its `rows`, and any other of its `suffixes` by its `record`."""

    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".json")

    def rows(self) -> Iterable[Sequence[object]]:
        """With a header first."""
        raise NotImplementedError

    def record(self) -> dict[str, Any]:
        raise NotImplementedError

    def text(self, suffix: str) -> str:
        if suffix != ".csv":
            return json.dumps(self.record(), allow_nan=False) + "\n"
        # The byte-order mark is what tells a spreadsheet that the text is UTF-8.
        (stream := io.StringIO()).write("\ufeff")
        write_rows(stream, self.rows())
        return stream.getvalue()

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write it whole or not at all, and over an existing file only with `force`."""
        check_target(path := Path(path).expanduser(), self.suffixes, replace=force)
        with written_whole(path) as stream:
            stream.write(self.text(path.suffix.lower()).encode(errors="backslashreplace"))


def geojson_line(degrees: Floats) -> dict[str, Any]:
    """Cut where it crosses longitude 180, or a map would draw it round the world."""
    parts = list(_cut(degrees.tolist()))
    if len(parts) == 1:
        return {"type": "LineString", "coordinates": parts[0]}
    return {"type": "MultiLineString", "coordinates": parts}


def _cut(points: list[list[float]]) -> Iterator[list[list[float]]]:
    part = points[:1]
    for (x0, y0), (x1, y1) in pairwise(points):
        if abs(x1 - x0) > 180:
            edge = math.copysign(180, x0)
            y = y0 + (y1 - y0) * (edge - x0) / (x1 + 2 * edge - x0 or 1)
            yield [*part, [edge, y]]
            part = [[-edge, y]]
        part.append([x1, y1])
    yield part
