"""How a result was made, kept in its metadata as plain values that `save` can write."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.measures import Measure

RECORD = "edit"
SOURCE = "edited"  # Of a result whose states or times nobody observed.


def record(
    operation: str, inputs: Sequence[Trajectory], measure: Measure, **settings: Any
) -> dict[str, Any]:
    """The metadata entry. `earlier` lists, once each, the records of the inputs and of theirs."""
    earlier: dict[str, Any] = {}
    for own in (each.metadata.get(RECORD) for each in inputs):
        if isinstance(own, dict):
            latest = {name: value for name, value in own.items() if name != "earlier"}
            earlier |= {repr(step): step for step in (*own.get("earlier", ()), latest)}
    made = {"operation": operation, "inputs": [each.id for each in inputs], **settings}
    return {RECORD: made | {"measure": measure.describe(), "earlier": list(earlier.values())}}


def recorded(runs: Sequence[Trajectory]) -> Sequence[Trajectory]:
    """Those that are no edits, unless all are."""
    return [run for run in runs if run.source != SOURCE] or runs


def as_step(value: Any, run: Trajectory, name: str) -> int:
    if not (isinstance(value, Real) and 0 <= float(value) < len(run) and float(value).is_integer()):
        raise InputError(
            f"{run.name} has the steps 0 to {len(run) - 1}, so {name} cannot be at {value!r}."
        )
    return int(float(value))
