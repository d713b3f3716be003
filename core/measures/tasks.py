"""Filling a matrix row by row. One list as both xs and ys stands for a symmetric matrix."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from warplens.arrays import Floats, Ints
from warplens.measures.curve import Curve

Task = Callable[[], int]  # Gives the number of pairs that it has done.
Distances = Callable[[Curve, Sequence[Curve]], Sequence[float] | Floats]
_TASK_WORK, _PAIR_WORK = 2**18, 2**9  # Cells × dimensions: of a task, and of a pair's overhead.


def row_tasks(
    distances: Distances,
    xs: list[Curve],
    ys: list[Curve],
    i: int,
    columns: Ints,
    sizes: Ints,
    matrix: Floats,
) -> Iterator[Task]:
    """Row i at these columns. `sizes` are the numbers in each of the ys.

    Long pairs go one to a task, so that a few of them still use every core.
    """

    def fill(part: Ints) -> int:
        matrix[i, part] = values = distances(xs[i], [ys[j] for j in part.tolist()])
        if ys is xs:
            matrix[part, i] = values
        return len(part)

    done, start = (sizes[columns] * len(xs[i].points) + _PAIR_WORK).cumsum(), 0
    while start < len(columns):
        before = done[start - 1] if start else 0
        stop = max(int(done.searchsorted(before + _TASK_WORK)), start + 1)
        yield partial(fill, columns[start:stop])
        start = stop
