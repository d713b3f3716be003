"""Trajectories of any lengths, found by position or by id."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from warplens.data.bulk import split
from warplens.data.choice import Choice
from warplens.data.trajectory import Trajectory, TrajectoryLike, as_trajectory, described
from warplens.errors import InputError

CollectionLike: TypeAlias = Trajectory | Iterable[TrajectoryLike]


class Collection:
    """An ordered set of trajectories. One without an id gets its position as its id.

    Args:
        trajectories: Trajectories or plain arrays; an array's first axis counts trajectories.
        reading: How the file that they came from was understood, a sentence for each fact.
        choices: The same for programs: each option of `load` that applies to that file.
    """

    def __init__(
        self,
        trajectories: Iterable[TrajectoryLike],
        *,
        reading: Iterable[str] = (),
        choices: Mapping[str, Choice] | None = None,
    ) -> None:
        self._members = tuple(map(_with_id, _members_of(trajectories), count()))
        self.reading = tuple(reading)
        self.choices = dict(choices or {})
        self._by_id = {str(member.id): member for member in self._members}
        if len(self._by_id) < len(self):
            repeated = Counter(member.id for member in self).most_common(1)[0][0]
            raise InputError(f"Several trajectories have the id {repeated!r}. Give each its own.")

    @property
    def ids(self) -> list[str]:
        return list(self._by_id)

    @property
    def labels(self) -> list[Any]:
        return [member.label for member in self]

    @property
    def keys(self) -> tuple[str, ...]:
        """The arrays in the file that can be read as states, for `load(key=...)`."""
        return self.choices.get("key", Choice()).candidates

    def noting(
        self, *sentences: str, trajectories: Iterable[Trajectory] | None = None
    ) -> "Collection":
        """A collection with a longer `reading`, and perhaps the members that it tells of."""
        if trajectories is None and not sentences:
            return self
        members = self if trajectories is None else trajectories
        return Collection(members, reading=(*self.reading, *sentences), choices=self.choices)

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[Trajectory]:
        return iter(self._members)

    def __contains__(self, item: object) -> bool:
        return item in self._by_id if isinstance(item, str) else item in self._members

    @overload
    def __getitem__(self, which: int | np.integer[Any] | str) -> Trajectory: ...
    @overload
    def __getitem__(self, which: slice | list[Any] | NDArray[Any]) -> "Collection": ...
    def __getitem__(self, which: Any) -> "Trajectory | Collection":
        """One trajectory by position or id; several by a slice, a list of those, or booleans."""
        if isinstance(which, str):
            if which not in self._by_id:
                known = ", ".join(map(repr, self.ids[:5])) + (", …" if len(self) > 5 else "")
                raise InputError(f"No trajectory has the id {which!r}. The ids are {known}.")
            return self._by_id[which]
        if isinstance(which, slice):
            return Collection(self._members[which])
        if isinstance(which, Sequence) or np.ndim(which):
            if np.asarray(which).dtype == np.bool_:
                which = np.arange(len(self))[np.asarray(which)]
            return Collection(self[item] for item in which)
        position: SupportsIndex = which
        return self._members[position]

    def __repr__(self) -> str:
        return f"<Collection of {len(self)} trajectories>"


def as_trajectories(value: CollectionLike) -> tuple[Trajectory, ...]:
    """The members of anything that stands for several trajectories; they may repeat."""
    if isinstance(value, Trajectory):
        return (value,)
    if members := _checked_together(value):
        return members
    return tuple(as_trajectory(item, str(k)) for k, item in enumerate(_members_of(value)))


def as_collection(value: CollectionLike) -> Collection:
    return value if isinstance(value, Collection) else Collection(as_trajectories(value))


def _checked_together(arrays: Any) -> tuple[Trajectory, ...]:
    """Plain arrays of one type and dimension, copied and checked as one; nothing for any others."""
    if type(arrays) is np.ndarray and arrays.ndim == 3 and arrays.size:
        rows, lengths = arrays.reshape(-1, arrays.shape[2]), [arrays.shape[1]] * len(arrays)
    elif isinstance(arrays, list | tuple) and len(arrays) > 2 and _are_alike(arrays):
        rows, lengths = np.concatenate(arrays), [*map(len, arrays)]
    else:
        return ()
    try:
        whole = Trajectory(rows)
    except InputError:
        return ()  # Checking them one by one names the culprit.
    ids, metadata = [*map(str, range(len(lengths)))], [dict[str, Any]() for _ in lengths]
    return tuple(split(whole, np.cumsum([0, *lengths]), None, {"id": ids, "metadata": metadata}))


def _are_alike(arrays: Sequence[Any]) -> bool:
    if not all(type(each) is np.ndarray and each.ndim and len(each) for each in arrays):
        return False
    return len({(each.dtype, each.shape[1:]) for each in arrays}) == 1


def _members_of(value: Any) -> Iterator[TrajectoryLike]:
    """Text, dicts and tables can be iterated too, but give letters or names."""
    if not (isinstance(value, str | bytes | Mapping) or hasattr(value, "columns")):
        with suppress(TypeError):
            members: Iterator[TrajectoryLike] = iter(value)
            return members
    raise InputError(
        f"Expected a list of trajectories, not {type(value).__name__}. "
        "`load` reads files, tables and dicts."
    )


def _with_id(item: TrajectoryLike, position: int) -> Trajectory:
    if not isinstance(item, Trajectory):
        return Trajectory(item, id=position)
    return described(item, id=str(position)) if item.id is None else item
