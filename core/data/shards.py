"""Collections that are handled a part at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from warplens.data.collection import CollectionLike, as_trajectories
from warplens.data.trajectory import Trajectory
from warplens.errors import InputError
from warplens.runtime import check_cancelled

_SAMPLED_VALUES = 2 * 10**7


class Shard:
    """Some trajectories, as one piece of data that a cluster can weigh and move."""

    def __init__(self, members: Sequence[Trajectory]) -> None:
        self.members = members
        self.derived: dict[str, Any] = {}  # What a worker has made of them. It stays there.

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self.members,)

    def __sizeof__(self) -> int:
        return sum(each.states.nbytes + 1000 for each in self.members)


class Shards:
    """A collection larger than memory, as functions that each read one part of it."""

    def __init__(self, readers: Sequence[Callable[[], CollectionLike]]) -> None:
        self._readers = list(readers)
        self._read = lru_cache(2)(lambda number: as_trajectories(self._readers[number]()))
        self._sizes: dict[int, int] = {}

    def __iter__(self) -> Iterator[Sequence[Trajectory]]:
        return map(self._shard, range(len(self._readers)))

    def sample(self) -> list[Trajectory]:
        """To fit a measure on: all if they are few, else evenly spaced ones from every shard."""
        share, sample = _SAMPLED_VALUES / max(len(self._readers), 1), list[Trajectory]()
        for members in self:
            sample += members[:: int(sum(each.states.size for each in members) // share) + 1]
        return sample

    def between(self, start: int, stop: int) -> list[Trajectory]:
        """Those at these positions, once all shards have been read through."""
        offsets = np.cumsum([0, *(self._sizes[number] for number in range(len(self._readers)))])
        found: list[Trajectory] = []
        for number in np.flatnonzero((offsets[:-1] < stop) & (start < offsets[1:])).tolist():
            found += self._shard(number)[max(start - offsets[number], 0) : stop - offsets[number]]
        return found

    def _shard(self, number: int) -> Sequence[Trajectory]:
        check_cancelled()
        members = self._read(number)
        if self._sizes.setdefault(number, len(members)) != len(members):
            raise InputError(f"Shard {number} changed while it was in use. Start the job again.")
        return members
