"""What the measures ask of a GPU. Reach it through `devices.gpu`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.errors import Cancelled
from warplens.kernels.cuda_scalars import cuda
from warplens.kernels.rules import Rule
from warplens.measures.batches import Receiver
from warplens.measures.cuda_tables import Memory, Tables
from warplens.measures.curve import Curve, stack
from warplens.measures.problem import Problem
from warplens.measures.tasks import Task
from warplens.runtime import check_cancelled

_MEMORY = Memory()
_TASK_BYTES, _WORKING_BYTES = 2**28, 2**32
_TASK_CELLS = 2**32  # Progress moves once a task.
_ENOUGH_PAIRS = 512  # To fill a GPU, however long they are.
_GROUP = 512  # Trajectories; two groups' pairs are listed at once.
_turn = threading.Lock()


@contextmanager
def _first_gpu() -> Iterator[None]:
    """One thread at a time, so that memory does not grow with the number of threads."""
    with _turn:
        check_cancelled()
        cuda.current_context()  # Arrays are freed later, and by then a thread still needs one.
        with cuda.gpus[0]:
            yield


def is_fast_in_float64() -> bool:
    card = cuda.gpus[0]
    return bool(card.compute_capability[0] >= 8 and card.SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO <= 2)


def power(problem: Problem, rule: Rule, x: Curve, state_bytes: float) -> float:
    """The GPU's, as a share of an H100's. Zero if it lacks room, or is slow in float64."""
    try:
        if not is_fast_in_float64():
            return 0.0
        with _first_gpu():
            Tables(problem, rule, stack([x]), _MEMORY)  # Shows that a kernel can run.
            free = cuda.current_context().get_memory_info().free
    except Cancelled:
        raise
    except Exception:  # A card that is full or reserved, or an old driver. Each has its own type.
        return 0.0
    return float((free > state_bytes + _WORKING_BYTES) * cuda.gpus[0].MULTIPROCESSOR_COUNT / 132)


def last_row(problem: Problem, rule: Rule, x: Curve, y: Curve, is_whole: bool) -> Floats:
    with _first_gpu():
        tables = Tables(problem, rule, stack([x, y]), _MEMORY)
        return _ends(tables, _one_pair(x, y), is_whole)[:, 0]


def total_and_gradient(problem: Problem, rule: Rule, x: Curve, y: Curve) -> tuple[float, Floats]:
    """Of soft-DTW with closed ends, in A's states."""
    with _first_gpu():
        states = stack([x, y])
        tables = Tables(problem._replace(precision="float64"), rule, states, _MEMORY)
        ends, gradient = (_MEMORY.empty(s, "float64") for s in ((2, 1, 1), states.points.shape))
        tables.fill_gradients(_one_pair(x, y), ends, gradient)
        return float(_MEMORY.fetch(ends)[0, 0, 0]), _MEMORY.fetch(gradient)[: len(x.points)]


def notes(problem: Problem, rule: Rule, x: Curve, y: Curve) -> dict[str, Any]:
    with _first_gpu():
        precision = Tables(problem, rule, stack([x, y]), _MEMORY).precision
    return {"costs": "direct", "precision": precision, "device": "cuda"}


def tasks(
    problem: Problem,
    rule: Rule,
    xs: list[Curve],
    ys: list[Curve],
    whole_rows: bool,
    receive: Receiver,
) -> Iterator[Task]:
    """All xs against all ys, or with ys as xs, each pair once.

    `receive` takes lists of positions in both, and the last rows as (channel, pair, column).
    """
    if not ys:
        return
    states = stack(xs if ys is xs else xs + ys)
    spans: Any = np.column_stack([states.offsets[:-1], np.diff(states.offsets)]).astype(np.int32)
    of_a, of_b = spans[: len(xs)], spans[-len(ys) :]
    with _first_gpu():
        tables = Tables(problem, rule, states, _MEMORY)

    def run(i: Ints, j: Ints) -> int:
        pairs = np.hstack([of_a.take(i, 0), of_b.take(j, 0)])
        with _first_gpu():
            ends = _ends(tables, pairs, whole_rows)
        receive(i, j, ends)
        return len(i)

    down = _groups(of_a[:, 1], _GROUP)
    across = down if ys is xs else _groups(of_b[:, 1], _GROUP**2 // min(len(xs), _GROUP))
    for rank, rows in enumerate(down):
        for columns in across[rank if ys is xs else 0 :]:
            i, j = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
            if rows is columns:
                i, j = i[i < j], j[i < j]
            n, m = int(of_a[rows[-1], 1]), int(of_b[columns[-1], 1])
            size = max(_TASK_CELLS // (n * m), _ENOUGH_PAIRS)
            fitting = _TASK_BYTES // tables.bytes_per_pair(n, m if whole_rows else 1)
            size = max(min(size, fitting), 1)
            for start in range(0, len(i), size):
                yield partial(run, i[start : start + size], j[start : start + size])


def _ends(tables: Tables, pairs: Ints, whole_rows: bool) -> Floats:
    ends = _MEMORY.empty((2, len(pairs), int(pairs[:, 3].max()) if whole_rows else 1), "float64")
    tables.fill_ends(pairs, ends)
    return _MEMORY.fetch(ends)


def _groups(lengths: Ints, most: int) -> list[Ints]:
    """Positions in rising length, in groups within which no length is twice another."""
    order = np.argsort(lengths, kind="stable")
    octaves = np.split(order, np.flatnonzero(np.diff(np.frexp(lengths[order] - 1)[1])) + 1)
    return [part for each in octaves for part in np.array_split(each, -(-len(each) // most))]


def _one_pair(x: Curve, y: Curve) -> Ints:
    n, m = len(x.points), len(y.points)
    return np.array([[0, n, n, m]])
