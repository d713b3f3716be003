"""One trajectory out of two, read at any positions, with all that was recorded beside them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Bools, Floats, Ints
from warplens.data import Trajectory
from warplens.data.resampling import interpolate, positions_of
from warplens.data.selection import per_step_metadata
from warplens.edit.geometry import FLAT, Flat
from warplens.edit.marks import checked_events, checked_segments, with_segments
from warplens.edit.matching import DIGITS
from warplens.edit.records import RECORD, SOURCE

_MOST_LEVELS, _LEAST_REPEATS = 32, 4  # Of a column of fractions that still counts as discrete.

Rows = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Strand:
    """A trajectory, the position in it of each step of the result, and its share of each."""

    run: Trajectory
    positions: Floats
    share: Floats

    @cached_property
    def nearest(self) -> Ints:
        return np.rint(self.positions).astype(np.int64)

    @cached_property
    def per_step(self) -> dict[str, Rows]:
        return per_step_metadata(self.run)

    @property
    def is_valid(self) -> Bools:
        return np.isin(self.nearest, self.run.steps)

    def read(self, rows: Floats, geometry: Flat) -> Floats:
        """Between valid steps; where the nearest is masked, whatever that holds."""
        steps = self.run.steps
        at = positions_of(self.positions.round(DIGITS), steps.astype(np.float64))
        before = at.astype(np.int64)
        after = steps[np.minimum(before + 1, len(steps) - 1)]
        between = geometry.mix(rows[steps[before]], rows[after], at - before)
        return np.where(self.is_valid[:, np.newaxis], between, rows[self.nearest])

    def events(self) -> dict[str, tuple[float, int]]:
        """Those in the part that it contributes to: its share there, and the step."""
        found, used = {}, np.flatnonzero(self.share > 0)
        for name, step in checked_events(self.run).items() if len(used) else ():
            if self.nearest[used[0]] <= step <= self.nearest[used[-1]]:
                at = int(used[np.abs(self.positions[used] - step).argmin()])
                found[name] = float(self.share[at]), at
        return found


def weave(
    a: Strand, b: Strand, geometry: Flat, times: Floats | None, mask: Bools, made: dict[str, Any]
) -> Trajectory:
    """What cannot be mixed comes from the side with the greater share, and from A in a tie."""
    share = np.where(mask, b.share, b.share > 0.5)
    used = [side for side in (b, a) if side.share.any()]
    *_, main = used = sorted(used, key=lambda side: side.share.sum())

    def mixed(name: str, geometry: Flat) -> Floats | None:
        if any(getattr(side.run, name) is None for side in used):
            return None
        read = [side.read(getattr(side.run, name), geometry) for side in (a, b) if side in used]
        return geometry.mix(read[0], read[-1], share)

    events: dict[str, tuple[float, int]] = {}
    segments: dict[str, Bools] = {}
    for side, is_heavier in (a, b.share <= 0.5), (b, b.share > 0.5):
        events |= {k: v for k, v in side.events().items() if v[0] > events.get(k, (0,))[0]}
        other = checked_segments((b if side is a else a).run)
        for name, covered in checked_segments(side.run).items():
            own = covered[side.nearest] & (is_heavier if name in other else side.share > 0)
            segments[name] = own | segments.get(name, False)
    metadata = {name: value for side in used for name, value in side.run.metadata.items()}
    for name in {name for side in used for name in side.per_step}:
        del metadata[name]
        if (rows := _beside(name, a, b, in_metadata=True)) is not None:
            metadata[name] = rows
    return replace(
        main.run,
        states=mixed("states", geometry),  # type: ignore[arg-type]
        std=mixed("std", FLAT),
        times=times,
        mask=mask,
        actions=_beside("actions", a, b),
        rewards=_beside("rewards", a, b),
        observations=_beside("observations", a, b),
        events={name: at for name, (_, at) in events.items()} or None,
        id=f"{made[RECORD]['operation']}({a.run.id}, {b.run.id})",
        source=SOURCE,
        precision=None,
        metadata=with_segments(metadata, segments) | made,
    )


def _beside(name: str, a: Strand, b: Strand, in_metadata: bool = False) -> Rows | None:
    """Rows recorded beside the states, if all sides that take part have like ones."""
    sides = [side for side in (a, b) if side.share.any()]
    tables: list[Any] = [
        side.per_step.get(name) if in_metadata else getattr(side.run, name) for side in sides
    ]
    if any(rows is None or not len(rows) for rows in tables):
        return None
    kinds = {
        (len(side.run) - len(rows), rows.shape[1:], rows.dtype.kind in "biuf")
        for side, rows in zip(sides, tables, strict=True)
    }
    if len(kinds) > 1:
        return None
    on_edges = len(tables[0]) < len(sides[0].run)

    def at_rows(values: Floats) -> Floats:
        return (values[1:] + values[:-1]) / 2 if on_edges else values

    places = [
        (at_rows(side.positions) - on_edges / 2).round(DIGITS).clip(0, len(rows) - 1)
        for side, rows in zip(sides, tables, strict=True)
    ]
    share = at_rows(b.share).reshape(-1, *[1] * (tables[0].ndim - 1))
    held = [rows[np.rint(at).astype(np.int64)] for rows, at in zip(tables, places, strict=True)]
    result: Rows = np.where(share > 0.5, held[-1], held[0])
    if result.dtype.kind != "f" or name == "observations":  # What was seen may be an image.
        return result
    with np.errstate(invalid="ignore"):
        x, y = (interpolate(tables[k].astype(np.float64), places[k]) for k in (0, -1))
        smooth = (1 - share) * x + share * y
    is_smooth = np.isfinite(smooth) & ~_is_discrete(np.concatenate(tables))
    return np.asarray(np.where(is_smooth, smooth, result), result.dtype)


def _is_discrete(rows: Rows) -> Bools:
    """For each column: whether it holds only whole numbers, or only a few values that recur."""
    ordered = np.sort(np.nan_to_num(rows), axis=0)
    levels = 1 + (ordered[1:] != ordered[:-1]).sum(axis=0)
    is_whole = (ordered == np.rint(ordered)).all(axis=0)
    return np.asarray(is_whole | (levels <= min(_MOST_LEVELS, len(rows) / _LEAST_REPEATS)))
