"""Distances and cost tiles, kept by what they were computed from."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Floats, Ints
from warplens.checks import as_number
from warplens.data import CollectionLike, Trajectory, TrajectoryLike, as_trajectories, as_trajectory
from warplens.data.compatibility import check_comparable
from warplens.measures import Measure
from warplens.measures.checks import check_measure
from warplens.measures.limits import check_matrix
from warplens.search.fingerprints import Opaque, of_measure, of_trajectory

_ENTRY_BYTES, _DIGEST_BYTES = 500, 150  # What Python takes beside the numbers.
_MATRICES_TRIED = 16


class _Block(NamedTuple):
    """Values, and for a matrix of distances the place of each trajectory's digest."""

    values: Floats
    rows: dict[bytes, int]
    columns: dict[bytes, int]

    @property
    def size(self) -> int:
        digests = len(self.rows) + len(self.columns)
        return self.values.nbytes + _ENTRY_BYTES + _DIGEST_BYTES * digests


class Cache:
    """Keeps results by the trajectories' content and the whole configuration, up to `max_bytes`.

    The least recently used go first. A measure that holds a function, such as a decoder, is cached
    only under a `version`, which you change whenever the function does. Threads may share a cache.

    Attributes:
        hits, misses: The numbers of values that were found, and that were computed.
    """

    def __init__(self, max_bytes: int = 2**28) -> None:
        self.max_bytes = as_number("max_bytes", max_bytes, 0)
        self.size, self.hits, self.misses = 0, 0, 0
        self._blocks: OrderedDict[tuple[Hashable, ...], _Block] = OrderedDict()
        self._lock = threading.Lock()

    def distance(
        self, measure: Measure, a: TrajectoryLike, b: TrajectoryLike, *, version: str | None = None
    ) -> float:
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        found = self._of_pair(measure, a, b, version, (), lambda: np.array(measure.distance(a, b)))
        return float(found)

    def cost_matrix(
        self,
        measure: Measure,
        a: TrajectoryLike,
        b: TrajectoryLike,
        rows: ArrayLike | None = None,
        columns: ArrayLike | None = None,
        accumulated: bool = False,
        *,
        version: str | None = None,
    ) -> Floats:
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        steps = (None if at is None else np.asarray(at) for at in (rows, columns))
        tile = (*(None if at is None else (at.dtype.str, at.shape, at.tobytes()) for at in steps),)
        return self._of_pair(
            measure,
            a,
            b,
            version,
            (*tile, accumulated),
            lambda: measure.cost_matrix(a, b, rows, columns, accumulated),
        )

    def pairwise(
        self,
        measure: Measure,
        xs: CollectionLike,
        ys: CollectionLike | None = None,
        *,
        version: str | None = None,
        threads: int | None = None,
    ) -> Floats:
        """Computes only the rows and columns that no recent matrix has."""
        check_measure(measure)
        xs = as_trajectories(xs)
        others = xs if ys is None else as_trajectories(ys)
        check_matrix(len(xs), len(others))
        try:
            settings = of_measure(measure, version)
            rows = [of_trajectory(each, measure, version) for each in xs]
            columns = rows if ys is None else [of_trajectory(y, measure, version) for y in others]
        except Opaque:
            return measure.pairwise(xs, None if ys is None else others, threads=threads)
        check_comparable((*xs, *others))

        matrix = self._known(settings, rows, columns)
        is_missing = np.isnan(matrix)
        self._count(matrix.size, int(is_missing.sum()))
        if is_missing.all():
            matrix = measure.pairwise(xs, None if ys is None else others, threads=threads)
        elif is_missing.any():
            # New trajectories leave whole rows open, and then whole columns in what is left.
            for open_rows in (is_missing.all(axis=1), None):
                i = np.flatnonzero(is_missing.any(axis=1) if open_rows is None else open_rows)
                j = np.flatnonzero(is_missing[i].any(axis=0))
                part = measure.pairwise(_at(xs, i), _at(others, j), threads=threads)
                matrix[np.ix_(i, j)], is_missing[np.ix_(i, j)] = part, False
            if ys is None and measure.is_symmetric:
                matrix = np.minimum(matrix, matrix.T)  # Its halves may differ by rounding.
        else:
            return matrix
        places = ({digest: at for at, digest in enumerate(side)} for side in (rows, columns))
        self._keep((settings, "matrix", object()), _Block(matrix, *places))
        return matrix

    def _known(self, settings: bytes, rows: list[bytes], columns: list[bytes]) -> Floats:
        matrix = np.full((len(rows), len(columns)), np.nan)
        with self._lock:
            keys = (key for key in reversed(self._blocks) if key[:2] == (settings, "matrix"))
            blocks = {key: self._blocks[key] for key in islice(keys, _MATRICES_TRIED)}
        for key, block in blocks.items():
            i, there_i = _found(rows, block.rows)
            j, there_j = _found(columns, block.columns)
            if len(i) and len(j):
                self._look_up(key)
                matrix[np.ix_(i, j)] = block.values[np.ix_(there_i, there_j)]
                if matrix.size == len(i) * len(j):
                    break
        return matrix

    def _of_pair(
        self,
        measure: Measure,
        a: Trajectory,
        b: Trajectory,
        version: str | None,
        what: tuple[Hashable, ...],
        compute: Callable[[], Floats],
    ) -> Floats:
        check_measure(measure)
        try:
            sides = (of_trajectory(each, measure, version) for each in (a, b))
            key = of_measure(measure, version), *sides, *what
        except Opaque:
            return compute()
        block = self._look_up(key)
        values = compute() if block is None else block.values.copy()
        self._count(values.size, values.size if block is None else 0)
        if block is None:
            self._keep(key, _Block(values, {}, {}))
        return values

    def _look_up(self, key: tuple[Hashable, ...]) -> _Block | None:
        with self._lock:
            if key in self._blocks:
                self._blocks.move_to_end(key)
            return self._blocks.get(key)

    def _keep(self, key: tuple[Hashable, ...], block: _Block) -> None:
        with self._lock:
            if block.size <= self.max_bytes and key not in self._blocks:
                self._blocks[key] = block._replace(values=block.values.copy())
                self.size += block.size
            while self.size > self.max_bytes:
                self.size -= self._blocks.popitem(last=False)[1].size

    def _count(self, asked: int, missing: int) -> None:
        with self._lock:
            self.hits, self.misses = self.hits + asked - missing, self.misses + missing


def _found(digests: list[bytes], places: dict[bytes, int]) -> tuple[Ints, Ints]:
    there = np.array([places.get(digest, -1) for digest in digests], np.int64)
    return np.flatnonzero(there >= 0), there[there >= 0]


def _at(trajectories: Sequence[Trajectory], positions: Ints) -> list[Trajectory]:
    return [trajectories[at] for at in positions]
