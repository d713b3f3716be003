"""Many trajectories at once: checked together, as views of one buffer."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from warplens.arrays import Bools, Floats, Ints
from warplens.data.trajectory import Trajectory

_PER_STEP = ("states", "std", "actions", "rewards", "observations")


def split(
    whole: Trajectory, bounds: Ints, times: Floats | None, own: Mapping[str, Sequence[Any]]
) -> list[Trajectory]:
    """Cut rows that were checked as one trajectory, without checking or copying each part.

    Args:
        whole: All rows end to end, with the fields that the parts share.
        bounds: Part k is the rows from `bounds[k]` to `bounds[k + 1]`.
        times: A time for each row; NaN throughout a part that has none. They are taken over.
        own: The fields that need no check, such as `id` and `label`, with a value for each part.
    """
    starts = bounds[:-1]
    columns: dict[str, Sequence[Any]] = dict(own)
    for name in _PER_STEP:
        if name not in own and (rows := getattr(whole, name)) is not None:
            columns[name] = _parts(rows, bounds, np.ones(len(starts), np.bool_))
    is_doubtful = np.zeros(len(starts), dtype=np.bool_)
    if whole.mask is not None:
        valid = np.add.reduceat(whole.mask, starts, dtype=np.int64)
        is_doubtful |= valid == 0
        columns["mask"] = _parts(whole.mask, bounds, valid < np.diff(bounds))
    if times is not None:
        times.flags.writeable = False
        is_timed = ~np.logical_and.reduceat(np.isnan(times), starts)
        rises = np.r_[True, times[1:] > times[:-1]]
        rises[starts] = True
        is_doubtful |= is_timed & ~np.logical_and.reduceat(rises & np.isfinite(times), starts)
        columns["times"] = _parts(times, bounds, is_timed)

    parts = [object.__new__(Trajectory) for _ in range(len(starts))]
    for name, shared in vars(whole).items():
        # Field by field and past `__dict__`, objects stay compact, and the loop stays in C.
        if name in columns or shared is not None:  # The class gives None.
            values = columns[name] if name in columns else repeat(shared)
            deque(map(object.__setattr__, parts, repeat(name), values), maxlen=0)
    for k in np.flatnonzero(is_doubtful):
        parts[k] = replace(parts[k])  # The usual checks find the fault and name it.
    return parts


def _parts(rows: Any, bounds: Ints, wanted: Bools) -> list[Any]:
    """No slice is kept, since so many new objects would set off a full garbage collection."""
    spans = zip(bounds[:-1].tolist(), bounds[1:].tolist(), wanted.tolist(), strict=True)
    return [rows[start:stop] if is_wanted else None for start, stop, is_wanted in spans]
