"""Named arrays from tensors and arrays that are nested in dicts and lists."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from warplens.data import Collection
from warplens.data.tensors import as_array, precision_of
from warplens.errors import InputError
from warplens.io import limits
from warplens.io.damage import damage_reported
from warplens.io.from_arrays import from_arrays
from warplens.io.options import ReadOptions
from warplens.io.stored import Array, StoredArray
from warplens.names import listed

DEEPEST = 16
SCALARS = (str, bytes, bool, int, float, np.generic)


def from_nested(
    root: object, options: ReadOptions, lone_id: str, budget: limits.Budget | None = None
) -> Collection:
    leaves = dict(_Walk(budget).leaves("", root, 0))
    arrays = {key or "states": array for key, array in leaves.items() if array is not None}
    skipped = [key for key, array in leaves.items() if array is None]
    notes = [f"Skipped, as no arrays: {listed(skipped)}."] if skipped else []
    return from_arrays(arrays, options, lone_id=lone_id if "" in leaves else None, notes=notes)


def as_one_array(items: list[Any]) -> Array | None:
    """None if the items differ in shape."""
    key, array = next(_Walk(None).leaves("", items, 0))
    return array.values if array is not None and key == "" else None


class _Walk:
    """A file's lists may hold one another many times over, so every visit is counted."""

    def __init__(self, budget: limits.Budget | None) -> None:
        self.budget, self.visits = budget, 0

    def leaves(self, key: str, item: Any, depth: int) -> Iterator[tuple[str, StoredArray | None]]:
        self.visits += 1
        limits.refuse_beyond(limits.MAX_TRAJECTORIES, self.visits, "entries")
        if depth > DEEPEST:
            raise InputError(f"it is nested over {DEEPEST} levels deep. Save a dict of arrays.")
        children: Iterable[tuple[str, Any]] = ()
        if isinstance(item, Mapping):
            children = ((f"{key}/{name}" if key else str(name), item[name]) for name in item)
        elif (shape := self._shape(item, depth)) is not None:
            yield key, self._stored(item, shape)
        elif isinstance(item, list | tuple) and item:
            children = ((f"{key}_{k}" if key else str(k), child) for k, child in enumerate(item))
        else:
            yield key, None
        for name, child in children:
            yield from self.leaves(name, child, depth + 1)

    def _shape(self, item: Any, depth: int) -> tuple[int, ...] | None:
        """Lists of equal parts count as one array, so that `axes` applies to them."""
        if isinstance(item, SCALARS):
            return ()
        if not isinstance(item, list | tuple):
            is_array = hasattr(item, "shape") and not getattr(item, "is_nested", False)
            return tuple(item.shape) if is_array else None
        if not item or depth > DEEPEST:
            return None
        if self.budget:
            self.budget.unpack(8 * len(item))
        first = self._shape(item[0], depth + 1)
        if first is None or any(self._shape(part, depth + 1) != first for part in item[1:]):
            return None
        return len(item), *first

    def _stored(self, item: Any, shape: tuple[int, ...]) -> StoredArray:
        sample = item
        while isinstance(sample, list | tuple):
            sample = sample[0]
        is_tensor = hasattr(sample, "detach")

        def read() -> Array:
            if self.budget:
                self.budget.spend(shape, sample.element_size() if is_tensor else 8)
            with damage_reported("made of dense arrays", "Save plain tensors or arrays"):
                array = as_array(item)
                if isinstance(item, np.ma.MaskedArray):
                    return np.where(item.mask, np.nan, array)
                return np.array(array.tolist()) if array.dtype.hasobject else array

        if not is_tensor:
            return StoredArray.of(read())
        with damage_reported("made of dense tensors", "Save plain tensors"):
            dtype = as_array(sample.new_empty(0)).dtype
        return StoredArray(shape, dtype, read, precision_of(sample))
