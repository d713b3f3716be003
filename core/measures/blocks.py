"""A matrix of distances in blocks, each computed here or on a cluster."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.shards import Shard
from warplens.progress import stage
from warplens.scheduling import Call, Cluster, cores_of

WORK_PER_BLOCK = 4e9  # Cells of few dimensions, which take a second or two.
MOST_PER_SHARD = 2048
_BLOCKS_PER_THREAD = 12


class Pairwise(Protocol):
    @property
    def is_symmetric(self) -> bool: ...

    def pairwise(self, xs: Any, ys: Any = None, *, threads: int | None = None) -> Floats: ...


class Side(NamedTuple):
    """The rows or the columns. Shard k holds the positions from `edges[k]` to `edges[k + 1]`."""

    between: Callable[[int, int], Sequence[Trajectory]]
    edges: Ints

    def span(self, shard: int) -> slice:
        return slice(int(self.edges[shard]), int(self.edges[shard + 1]))


Place = tuple[slice, slice]


def work_of(trajectory: Trajectory) -> float:
    """The product of two of these is about the time that their pair takes, in plain cells."""
    return (len(trajectory) + 10) * math.sqrt(1 + trajectory.dim / 8)


def total_work(xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> float:
    return sum(map(work_of, xs)) * sum(map(work_of, ys))


def compute_blocks(
    measure: Pairwise,
    rows: Side,
    columns: Side,
    client: Any,
    threads: int | None = None,
    is_wanted: Callable[[Place], bool] = lambda _: True,
) -> Iterator[tuple[Place, Floats]]:
    """With the rows as columns, a symmetric measure computes each block once for both halves."""
    is_square, sides = columns is rows, (rows, columns)
    is_mirrored = is_square and measure.is_symmetric

    def places(i: int, j: int) -> list[Place]:
        place = rows.span(i), columns.span(j)
        return [place, place[::-1]] if is_mirrored and i != j else [place]

    def read(key: tuple[int, int]) -> Shard:
        span = sides[key[0]].span(key[1])
        return Shard(sides[key[0]].between(span.start, span.stop))

    blocks = [
        (i, j)
        for i in range(len(rows.edges) - 1)
        for j in range(i if is_mirrored else 0, len(columns.edges) - 1)
        if any(map(is_wanted, places(i, j)))
    ]
    calls = (Call((i, j), _block, [(0, i), (1 - is_square, j)], [measure]) for i, j in blocks)
    if client is None:
        recent = lru_cache(2)(read)
        results: Iterator[tuple[Any, Floats]] = (
            (call.name, call.function(*map(recent, call.shards), measure, threads))
            for call in calls
        )
    else:
        results = Cluster(client, read).run(calls)
    with stage("Computing distances", len(blocks)) as advance:
        for name, block in results:
            yield from zip(places(*name), (block, block.T), strict=False)
            advance(1)


def pairwise_on(
    client: Any, measure: Pairwise, xs: Sequence[Trajectory], ys: Sequence[Trajectory]
) -> Floats:
    """Shards hold equal work, however ragged the collection."""
    works = [np.cumsum([*map(work_of, side)]) for side in (xs, ys)]
    total = works[0][-1] * works[1][-1]
    threads = max(cores_of(client), 1)
    count = max(total / WORK_PER_BLOCK, _BLOCKS_PER_THREAD * threads * (2 if ys is xs else 1))
    down = min(max(math.sqrt(count * works[0][-1] / works[1][-1]), 1), len(xs), count)
    rows = Side(lambda start, stop: xs[start:stop], even_edges(works[0], down))
    columns = Side(lambda start, stop: ys[start:stop], even_edges(works[1], count / down))
    matrix = np.empty((len(xs), len(ys)))
    for place, block in compute_blocks(measure, rows, rows if ys is xs else columns, client):
        matrix[place] = block
    return matrix


def even_edges(running_work: Floats, count: float) -> Ints:
    parts = math.ceil(max(count, len(running_work) / MOST_PER_SHARD))
    cuts = running_work.searchsorted(np.linspace(0, running_work[-1], parts + 1)[1:-1], "right")
    return np.unique([0, *cuts, len(running_work)])


def _block(xs: Shard, ys: Shard, measure: Pairwise, threads: int | None = 1) -> Floats:
    return measure.pairwise(xs.members, None if ys is xs else ys.members, threads=threads)
