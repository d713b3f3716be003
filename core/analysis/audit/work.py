"""What the parts of an audit share: progress over many steps, timing, and records for JSON."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from warplens.data import Trajectory
from warplens.declared import Declared
from warplens.measures import Measure
from warplens.progress import reporting_to

# Code paths agree to this relative error, so distances that are closer than it are ties.
TIE = 1e-9

_TIMED_WORK, _MOST_TIMED = 4e8, 32  # Cells × dimensions, and trajectories on each side.


@contextmanager
def one_step(advance: Callable[[float], None]) -> Iterator[None]:
    """Count this block as one unit of a stage, which moves with any job inside it."""
    done = 0.0

    def follow(_: str, share: float) -> None:
        nonlocal done
        advance(max(share - done, 0))
        done = max(share, done)

    with reporting_to(follow):
        yield
    follow("", 1.0)


def seconds_per_pair(measure: Measure, runs: Sequence[Trajectory]) -> float:
    """The processor time of one core within `pairwise`, from a block that is quick to compute."""
    work = np.mean([len(run) ** 2 for run in runs]) * max(runs[0].dim, 32)
    side = int(np.clip(math.sqrt(_TIMED_WORK / work), 1, _MOST_TIMED))
    xs, ys = (list(each[:: max(len(runs) // side, 1)][:side]) for each in (runs, runs[::-1]))
    took = []
    for _ in range(2):  # The first may compile.
        start = time.thread_time()
        measure.pairwise(xs, ys, threads=1)
        took.append(time.thread_time() - start)
    return min(took) / (len(xs) * len(ys))


class Record:
    """A frozen result."""

    def to_dict(self) -> dict[str, Any]:
        """Every field, ready for JSON. A figure that is undefined is None."""
        assert is_dataclass(self)
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, Declared):
        return value.describe()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
