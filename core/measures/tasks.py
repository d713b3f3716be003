"""Filling a matrix pair by pair. One list as both xs and ys stands for a symmetric matrix."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from warplens.arrays import Floats
from warplens.measures.curve import Curve
from warplens.runtime import check_cancelled

Task = Callable[[], int]  # Gives the number of pairs that it has done.
_PAIRS_PER_TASK = 32


def row_tasks(
    distance: Callable[[Curve, Curve], float],
    xs: list[Curve],
    ys: list[Curve],
    i: int,
    columns: Sequence[int],
    matrix: Floats,
) -> Iterator[Task]:
    def fill(part: Sequence[int]) -> int:
        for j in part:
            check_cancelled()
            matrix[i, j] = distance(xs[i], ys[j])
            if ys is xs:
                matrix[j, i] = matrix[i, j]
        return len(part)

    # Long pairs go one to a task, so that a few of them still use every core.
    size = 1 if len(xs[i].points) > 256 else _PAIRS_PER_TASK
    return (partial(fill, columns[k : k + size]) for k in range(0, len(columns), size))
