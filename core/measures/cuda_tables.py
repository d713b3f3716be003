"""The tables of many pairs on a GPU, computed a part at a time in bounded memory."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.errors import InputError
from warplens.kernels import cuda_costs, cuda_sweep
from warplens.kernels.cuda_costs import BUNDLE, Part, arrange, cost_kernel, find_ranges
from warplens.kernels.cuda_gradients import OWN_DIMENSIONS, fill_gradient
from warplens.kernels.cuda_scalars import channels_of, cuda, scalar_twin
from warplens.kernels.lanes import LANES
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.kernels.rules import Rule
from warplens.kernels.values import Stack
from warplens.kernels.windows import EVERYTHING
from warplens.measures.limits import check_cells
from warplens.measures.problem import Problem
from warplens.metrics.tiles import fits_float32, sampled_mean
from warplens.runtime import check_cancelled

_PART_BYTES = 2**30
_PART_WORK = 2**36  # Cells × dimensions between two checks for cancelling.
_MOST_QUEUED = 4  # Parts. They keep the GPU busy while the launching thread waits for the GIL.
_MOST_RECORDED_CELLS = 2**29
_LEAST_PRODUCT_DIMENSIONS, _MOST_DEPTH = 16, 8
_WARP, _MOST_LANES = 32, 256
_ENOUGH_THREADS, _ENOUGH_TILES = 2**16, 2**13  # To fill a large GPU.
_SHARED_FLOATS = 48 * 2**10 // 8  # What a block may have on every GPU.


class Memory:
    """Where arrays on the GPU come from, and the stream on which they are used."""

    stream: Any = 0

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return cuda.device_array(shape, np.dtype(dtype))

    def send(self, array: NDArray[Any]) -> Any:
        return cuda.to_device(array)

    def fetch(self, array: Any) -> Floats:
        return np.asarray(array.copy_to_host())

    def launch(self, kernel: Any, grid: Any, block: int, *arguments: Any) -> None:
        kernel[grid, block, self.stream](*arguments)


class _Batch(NamedTuple):
    """Some pairs and their windows on the GPU, with the sizes of the largest."""

    pairs: Any
    ranges: Any
    size: int
    rows: int
    columns: int
    width: int


class Tables:
    """Holds some states on the GPU. A *pair* is where A starts, its length, and the same for B.

    The stack's points may be on the GPU already, if the precision is float64.
    """

    def __init__(self, problem: Problem, rule: Rule, states: Stack, memory: Memory) -> None:
        self._problem, self._rule, self._memory = problem, scalar_twin(rule), memory
        self._channels = channels_of(self._rule.blocked())
        self._room: Any = None
        self._nothing = memory.empty((1, 1), "float64")
        points, times, sides, _ = states
        self._points = memory.send(points) if isinstance(points, np.ndarray) else points
        self._times = memory.send(times) if times.size else memory.empty((1,), "float64")
        self._sides = memory.send(sides) if sides.size else self._nothing

        # Decisions at a threshold must be the CPU's, so they get all the digits.
        may_round = problem.metric.norm in (SQUARED, EUCLIDEAN) and problem.threshold is None
        self._method = _method_for(problem, points.shape[1])
        if problem.precision == "float32" and may_round:
            self._arrange(sampled_mean(points), "float32")
            if fits_float32(memory.fetch(self._sizes).max()):
                return
        self._arrange(np.zeros(points.shape[1]), "float64")

    def bytes_per_pair(self, rows: int, kept: int) -> int:
        """Beside the part: itself, its ranges, and so many cells of its last row."""
        return 16 * (1 + kept + (self._problem.window.kind != EVERYTHING) * (rows + LANES))

    def fill_ends(self, pairs: Ints, ends: Any) -> None:
        """The first two channels of each table's last cells, as (channel, pair, column)."""
        batch = self._batch(pairs)
        fitting = self._part_cells(np.dtype(self.precision).itemsize) // batch.width
        # Rather fewer rows than fewer pairs, which are what runs side by side. An edge needs two.
        strip = max(self._lanes(batch.size, batch.rows), cuda_costs.TILE)
        height = _power_up_to(max(fitting // batch.size, min(strip, fitting), 2))
        height = min(height, _multiple(batch.rows, _WARP))
        edge_bytes = 8 * cuda_sweep.edge_size(self._channels.size, batch.columns)
        most_pairs = max(min(fitting // height, _PART_BYTES // edge_bytes, batch.size), 1)
        edges = self._edges(batch, most_pairs, 1)
        for part, count in self._parts(batch, height, most_pairs):
            costs = self._costs(batch, part, count)
            self._sweep(batch, part, count, costs, edges, ends, self._nothing)

    def fill_gradients(self, pairs: Ints, ends: Any, gradient: Any) -> None:
        """The same for soft-DTW. Each state, which must be in just one pair, gets its gradient."""
        batch, memory = self._batch(pairs), self._memory
        height = _multiple(batch.rows, _WARP)
        if (cells := height * batch.width) > _MOST_RECORDED_CELLS:
            raise InputError(
                f"This gradient takes {24 * cells / 2**30:.0f} GiB on the GPU, beyond the limit of "
                f"{24 * _MOST_RECORDED_CELLS // 2**30}. Use a window."
            )
        most_pairs = min(max(self._part_cells(24) // cells, 1), batch.size)
        edges = self._edges(batch, most_pairs, 2)
        values = memory.empty((2, most_pairs * cells), "float64")
        blocks = -(-max(batch.rows, batch.columns) // _WARP)
        for part, count in self._parts(batch, height, most_pairs):
            costs = self._costs(batch, part, count)
            self._sweep(batch, part, count, costs, edges, ends, values)
            grid = count * blocks, -(-gradient.shape[1] // OWN_DIMENSIONS), 2
            numbers = part, blocks, self._problem.metric.norm, self._rule.algebra.gamma
            arrays = batch.pairs, batch.ranges, self._columns, costs, values, ends, gradient
            memory.launch(fill_gradient, grid, _WARP, *numbers, *arrays)

    def _arrange(self, centre: Floats, precision: str) -> None:
        self.precision, memory, (count, dim) = precision, self._memory, self._points.shape
        self._depth = min(_power_up_to(2 * dim - 1), _MOST_DEPTH)
        shape = -(-count // BUNDLE), BUNDLE * _multiple(dim, self._depth)
        self._columns = memory.empty(shape, precision)
        self._sizes = memory.empty((count,), "float64")
        arrays = self._points, memory.send(centre), self._columns, self._sizes
        memory.launch(arrange, -(-count // _WARP), _WARP, *arrays)

    def _batch(self, pairs: Ints) -> _Batch:
        memory, window, size = self._memory, self._problem.window, len(pairs)
        rows, columns = int(pairs[:, 1].max()), int(pairs[:, 3].max())
        sent, widest = memory.send(pairs.astype(np.int32, copy=False)), columns
        if window.kind == EVERYTHING:
            ranges = memory.empty((1, 1, 1), "float64")
        else:
            ranges = memory.empty((size, 2, rows + LANES), "float64")
            widths = memory.empty((size,), "float64")
            arrays = sent, self._times, ranges, widths
            memory.launch(find_ranges, -(-size // _WARP), _WARP, window, *arrays)
            widest = int(memory.fetch(widths).max())
        check_cells(rows * widest)
        return _Batch(sent, ranges, size, rows, columns, _power_up_to(2 * widest - 1))

    def _edges(self, batch: _Batch, pairs: int, directions: int) -> Any:
        length = cuda_sweep.edge_size(self._channels.size, batch.columns)
        return self._memory.empty((pairs, directions, length), "float64")

    def _part_cells(self, cell_bytes: int) -> int:
        return int(min(_PART_BYTES // cell_bytes, _PART_WORK // self._points.shape[1]))

    def _parts(self, batch: _Batch, height: int, most_pairs: int) -> Iterator[tuple[Part, int]]:
        """Each with its number of pairs."""
        queued: list[Any] = []
        for first in range(0, batch.size, most_pairs):
            for row in range(0, batch.rows, height):
                if len(queued) == _MOST_QUEUED:
                    queued.pop(0).synchronize()
                check_cancelled()
                yield Part(first, row, height, batch.width), min(most_pairs, batch.size - first)
                queued.append(cuda.event())
                queued[-1].record(self._memory.stream)

    def _costs(self, batch: _Batch, part: Part, count: int) -> Any:
        if self._room is None or len(self._room) < count * part.height * part.width:
            self._room = None  # So that the old and the new are not held at once.
            self._room = self._memory.empty((count * part.height * part.width,), self.precision)
        norm, tile = self._problem.metric.norm, cuda_costs.TILE
        kernel = cost_kernel(norm, getattr(numba, self.precision), self._method, self._depth)
        down, across = -(-part.height // tile), -(-min(part.width + tile, batch.columns) // tile)
        across = min(across, -(-_ENOUGH_TILES // (count * down)))
        arrays = batch.pairs, batch.ranges, self._points, self._columns, self._sizes, self._room
        self._memory.launch(kernel, count * down * across, 2 * tile, part, down, across, *arrays)
        return self._room

    def _sweep(
        self, batch: _Batch, part: Part, count: int, costs: Any, edges: Any, *results: Any
    ) -> None:
        rule, channels, directions = self._rule, self._channels, edges.shape[1]
        kind = f"{type(rule).__name__} of {type(rule.algebra).__name__}"
        paths = channels_of(rule.algebra.blocked()).size
        lanes = self._lanes(count * directions, part.height)
        kernel = cuda_sweep.sweep_kernel(kind, channels, paths, lanes, directions == 2)
        numbers = rule, part, int(self._problem.window.skips)
        arrays = batch.pairs, batch.ranges, self._sides, costs, edges, *results
        self._memory.launch(kernel, (count, directions), lanes, *numbers, *arrays)

    def _lanes(self, blocks: int, rows: int) -> int:
        """A tall strip idles while it fills and drains, so it is only for when pairs are few."""
        wanted = min(_ENOUGH_THREADS // blocks, 2 * rows - 1, _MOST_LANES)
        lanes = _power_up_to(max(wanted, _WARP))
        while cuda_sweep.board_size(self._channels.size, lanes) > _SHARED_FLOATS:
            lanes //= 2
        return lanes


def _method_for(problem: Problem, dim: int) -> int:
    if problem.metric.norm not in (SQUARED, EUCLIDEAN):
        return cuda_costs.DIFFERENCES
    if problem.threshold is not None:
        return cuda_costs.AS_THE_CPU
    return cuda_costs.PRODUCTS if dim >= _LEAST_PRODUCT_DIMENSIONS else cuda_costs.DIFFERENCES


def _power_up_to(number: int) -> int:
    return 1 << number.bit_length() - 1


def _multiple(number: int, unit: int) -> int:
    return -(-number // unit) * unit
