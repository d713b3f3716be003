"""Parts of a trajectory, with everything that was recorded beside them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from warplens.arrays import Bools, Ints
from warplens.data.space import LatentSpace
from warplens.data.trajectory import COMPANIONS, Trajectory
from warplens.names import followed_by

SEGMENTS = "segments"  # In metadata: by name, a list of (first, last) steps.


def take_steps(trajectory: Trajectory, steps: Ints, id: str | None = None) -> Trajectory:
    """Some steps, in rising order. An event on a step that is left out moves to the one before."""
    if len(steps) == len(trajectory):
        return trajectory
    changes: dict[str, Any] = {
        "id": id or trajectory.id,
        "metadata": metadata_at(trajectory, steps),
    }
    for name in ("states", "times", "mask", "std", *COMPANIONS):
        if (rows := getattr(trajectory, name)) is not None:
            # Of rows between steps, those that lead to a kept step stay.
            changes[name] = rows[steps if len(rows) == len(trajectory) else steps[1:] - 1]
    if trajectory.events is not None:
        changes["events"] = {
            name: int(np.searchsorted(steps, step, side="right")) - 1
            for name, step in trajectory.events.items()
            if steps[0] <= step <= steps[-1]
        }
    return replace(trajectory, **changes)


def metadata_at(trajectory: Trajectory, steps: Ints) -> dict[str, Any]:
    """For a trajectory that consists of these steps."""
    picked = {name: rows[steps] for name, rows in per_step_metadata(trajectory).items()}
    if (segments := segments_among(trajectory, steps)) is not None:
        picked[SEGMENTS] = segments
    return {**trajectory.metadata, **picked}


def segments_among(trajectory: Trajectory, steps: Ints) -> dict[str, list[tuple[int, int]]] | None:
    """As ranges of positions in `steps`; None if the metadata has no ranges under that name."""
    if isinstance(segments := trajectory.metadata.get(SEGMENTS), Mapping):
        with suppress(TypeError, ValueError):
            moved = {name: _ranges_among(steps, ranges) for name, ranges in segments.items()}
            return {name: ranges for name, ranges in moved.items() if ranges}
    return None


def _ranges_among(steps: Ints, ranges: Any) -> list[tuple[int, int]]:
    firsts, lasts = np.array(ranges, np.int64, ndmin=2).T
    starts, stops = steps.searchsorted(firsts).tolist(), steps.searchsorted(lasts, "right").tolist()
    return [(start, stop - 1) for start, stop in zip(starts, stops, strict=True) if start < stop]


def per_step_metadata(trajectory: Trajectory) -> dict[str, Any]:
    """Any array with as many rows as there are steps is taken to have one for each."""
    return {
        name: own
        for name, own in trajectory.metadata.items()
        if getattr(own, "shape", ())[:1] == (len(trajectory),)
    }


def cut_before(trajectory: Trajectory, steps: Ints) -> list[Trajectory]:
    """The pieces between these steps, with "/0", "/1", … after the id if there are several."""
    pieces = np.split(np.arange(len(trajectory)), steps)
    if trajectory.mask is not None:
        pieces = [piece for piece in pieces if trajectory.mask[piece].any()]
    return [take_steps(trajectory, rows, f"{trajectory.id}/{k}") for k, rows in enumerate(pieces)]


def take_dimensions(trajectory: Trajectory, keep: Bools) -> Trajectory:
    """Some dimensions. The space records which, so that other choices are refused as unlike."""
    if keep.all():
        return trajectory
    space = (trajectory.space or LatentSpace()).off_the_sphere()
    dropped = f"without dimensions {np.flatnonzero(~keep).tolist()}"
    mask = space.dimension_mask and tuple(compress(space.dimension_mask, keep))
    return replace(
        trajectory,
        states=trajectory.states[:, keep],
        std=None if trajectory.std is None else trajectory.std[:, keep],
        columns=trajectory.columns and list(compress(trajectory.columns, keep)),
        space=replace(space, schema=followed_by(space.schema, dropped), dimension_mask=mask),
    )
