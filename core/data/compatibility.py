"""Whether trajectories can be compared at all."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from warplens.data.space import LatentSpace
from warplens.data.trajectory import Trajectory
from warplens.errors import InputError

MAP_KEY = "space_map"  # In a trajectory's metadata: the map that brought it into its space.
_SPACE_FIELDS = tuple(field.name for field in fields(LatentSpace))


class SpaceConflict(InputError):
    """Two trajectories differ in `topic`, where they have these two `values`."""

    def __init__(self, message: str, topic: str, values: tuple[object, object]) -> None:
        super().__init__(message)
        self.topic, self.values = topic, values


def check_comparable(trajectories: Sequence[Trajectory]) -> None:
    """Refuse unequal dimensions, shuffled columns, and conflicts between declared spaces."""
    first_to_declare: dict[object, tuple[Trajectory, object]] = {}
    for trajectory in trajectories:
        if trajectory.dim != trajectories[0].dim:
            raise SpaceConflict(
                f"{trajectories[0].name} has {trajectories[0].dim} dimensions, but "
                f"{trajectory.name} has {trajectory.dim}. Compare states of one space, "
                "each in the shape (time, dim).",
                "dimensions",
                (trajectories[0].dim, trajectory.dim),
            )
        if trajectory.space is None and trajectory.columns is None:
            continue
        for topic, value in _declarations(trajectory).items():
            other, expected = first_to_declare.setdefault(topic, (trajectory, value))
            if value != expected:
                what = topic if isinstance(topic, str) else "column order"
                raise SpaceConflict(
                    f"{other.name} and {trajectory.name} differ in {what}: {expected!r} against "
                    f"{value!r}. Their coordinates do not mean the same. Bring both into one "
                    "space: `fit_map`, or --map=procrustes, fits a map on episodes that both have.",
                    what,
                    (expected, value),
                )


def compatibility(a: Trajectory, b: Trajectory) -> dict[str, Any]:
    """For a comparable pair, which parts of the contract both sides declared, and what differs."""
    shared = _declarations(a).keys() & _declarations(b).keys()
    checks = {name: "same" if name in shared else "unchecked" for name in _SPACE_FIELDS}
    precision = "same" if a.precision == b.precision else f"{a.precision} against {b.precision}"
    record: dict[str, Any] = {"dimensions": "same", **checks, "precision": precision}
    if any(maps := [side.metadata.get(MAP_KEY) for side in (a, b)]):
        record["space_maps"] = maps
    return record


def _declarations(trajectory: Trajectory) -> dict[object, object]:
    space = {} if trajectory.space is None else vars(trajectory.space)
    declared: dict[object, object] = {k: value for k, value in space.items() if value is not None}
    if trajectory.columns is not None:
        declared[frozenset(trajectory.columns)] = trajectory.columns
    return declared
