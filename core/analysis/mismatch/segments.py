"""Naming and ranking the stretches in which two trajectories differ."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from warplens.analysis.mismatch.dimensions import dimension_names, dimension_shares
from warplens.analysis.mismatch.shape import Shape
from warplens.analysis.mismatch.timing import Slip, Timing
from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.walk import Move

Kind = Literal["spike", "offset", "unmatched", "stall", "lag", "lead"]
TIMING_KINDS = ("stall", "lag", "lead")
MOST_SEGMENTS = 12
_SPIKE_STEPS = 3
_LASTING_SHARE = 0.02
_MOST_DIMENSIONS = 5


@dataclass(frozen=True)
class Segment:
    """A stretch of the alignment. Ranges include both ends.

    Attributes:
        kind: None for a stretch that was picked by hand.
        side: Who stalls, or has the unmatched part: "A" or "B". None for the other kinds.
        steps_a, steps_b: In the original indices.
        times_a, times_b: Seconds from each side's start; None unless both have timestamps.
        share: Of all that the measure charged; under a maximum, of the sum of the pairs' costs.
        peak: The largest local cost.
        delay: The time that B loses here, in seconds or else steps; negative if it gains.
        dimensions: The share of the local costs of each dimension that stands out, largest first.
        rows: The first and last move of the walk, which for a path are rows of the alignment.
    """

    kind: Kind | None
    side: str | None
    steps_a: tuple[int, int]
    steps_b: tuple[int, int]
    times_a: tuple[float, float] | None
    times_b: tuple[float, float] | None
    share: float
    peak: float
    delay: float
    dimensions: dict[str, float]
    rows: tuple[int, int]


def find_segments(trail: Trail, shape: Shape) -> tuple[list[Segment], Segment | None]:
    """The chief ones, of shape by cost and then of timing by delay, and the first that lasts."""
    timing = Timing(trail, shape)
    stretches = [trail.body] if shape.is_shifted else shape.stretches
    stretches, slips = _with_catching_up(stretches, timing.slips(stretches))
    dearest = sorted(stretches, key=trail.share, reverse=True)[:MOST_SEGMENTS]
    least = max(_SPIKE_STEPS + 1, _LASTING_SHARE * len(trail.at))
    earliest = [rows for rows in stretches if rows.stop - rows.start >= least][:1]
    named = {rows.start: _of_shape(trail, shape, timing, rows) for rows in (*earliest, *dearest)}
    of_shape = [named[rows.start] for rows in dearest]
    of_timing = [_of_timing(trail, slip, stretches) for slip in slips]
    lasting = [named[rows.start] for rows in earliest if named[rows.start].kind != "spike"]
    divergence = min([*lasting, *of_timing], key=_onset, default=None)
    if shape.is_unrelated and not shape.is_shifted:
        divergence = None

    of_shape = sorted([*of_shape, *_open_ends(trail)], key=lambda each: -each.share)
    of_timing = sorted(of_timing, key=lambda each: -abs(each.delay))[: MOST_SEGMENTS // 2]
    return [*of_shape[: MOST_SEGMENTS - len(of_timing)], *of_timing], divergence


def describe(
    trail: Trail,
    rows: slice,
    kind: Kind | None = None,
    side: int | None = None,
    delay: float | None = None,
) -> Segment:
    spans = trail.spans(rows)
    if len(open_rows := np.flatnonzero(trail.walk.moves[rows] == Move.UNMATCHED)):
        for row in open_rows + rows.start:  # An open end is one row, however long it is.
            ends = np.searchsorted(trail.last_steps[1], trail.walk.unmatched[-1 if row else 0])
            spans[1] = min(spans[1, 0], ends[0]), max(spans[1, 1], ends[1])
    steps = [
        (int(trail.steps[k][i]), int(trail.last_steps[k][j])) for k, (i, j) in enumerate(spans)
    ]
    times = [trail.clocks[k][spans[k]] for k in (0, 1)]
    times_a, times_b = (tuple(each.tolist()) if trail.is_timed else None for each in times)
    has_costs = kind not in TIMING_KINDS and len(open_rows) < rows.stop - rows.start
    return Segment(
        kind=kind,
        side=None if side is None else "AB"[side],
        steps_a=steps[0],
        steps_b=steps[1],
        times_a=times_a,
        times_b=times_b,
        share=trail.share(rows),
        peak=float(trail.costs[rows].max()),
        delay=float(np.ptp(times[1]) - np.ptp(times[0])) if delay is None else delay,
        dimensions=_responsible_dimensions(trail, rows) if has_costs else {},
        rows=(rows.start, rows.stop - 1),
    )


def _responsible_dimensions(trail: Trail, rows: slice) -> dict[str, float]:
    """Those with well over an even share, and not dwarfed by the largest."""
    shares = dimension_shares(trail, rows)
    if shares is None or len(shares) == 1:
        return {}
    least = max(min(2 / len(shares), 1 / len(shares) + 0.1), shares.max() / 5, 0.02)
    names, order = dimension_names(trail.given[0]), np.argsort(-shares, kind="stable")
    return {names[k]: float(shares[k]) for k in order[:_MOST_DIMENSIONS] if shares[k] >= least}


def _onset(segment: Segment) -> tuple[int, bool]:
    """Of an unmatched beginning and the lag that it leaves, the lag says more."""
    return segment.rows[0], segment.kind == "unmatched"


def _with_catching_up(stretches: list[slice], slips: list[Slip]) -> tuple[list[slice], list[Slip]]:
    """A path warps into and out of an offset to make it cheaper. That is no matter of timing."""
    bounds = np.array([[rows.start, rows.stop] for rows in stretches], np.int64).reshape(-1, 2)
    apart = []
    for slip in slips:
        sizes = bounds[:, 1] - bounds[:, 0]
        room = np.maximum(bounds[:, 0] - slip.rows.stop, slip.rows.start - bounds[:, 1])
        is_large = (sizes > _SPIKE_STEPS) & (3 * sizes >= slip.rows.stop - slip.rows.start)
        near = np.flatnonzero(is_large & (room <= 1 + sizes // 4))
        if len(near) and slip.rows.start > 0:
            start, stop = bounds[near[0], 0], bounds[near[-1], 1]
            start, stop = min(start, slip.rows.start), max(stop, slip.rows.stop)
            within = np.flatnonzero((bounds[:, 1] > start) & (bounds[:, 0] < stop))
            joined = min(start, bounds[within[0], 0]), max(stop, bounds[within[-1], 1])
            bounds = np.insert(np.delete(bounds, within, axis=0), within[0], joined, axis=0)
        else:
            apart.append(slip)
    return [slice(*each) for each in bounds.tolist()], apart


def _of_shape(trail: Trail, shape: Shape, timing: Timing, rows: slice) -> Segment:
    spans, worst = trail.spans(rows), rows.start + int(trail.costs[rows].argmax())
    # Under a maximum or squared costs, a path makes a long detour to get nearer to a spike.
    if (
        rows.stop - rows.start > _SPIKE_STEPS
        and trail.outlier_at(worst)
        and (trail.walk.is_maximum or np.median(trail.gaps_in_line(rows)) <= shape.threshold)
    ):
        spike = describe(trail, slice(worst, worst + 1), "spike")
        return replace(spike, share=trail.share(rows))
    shorter, longer = np.sort(np.ptp(spans, axis=1))
    is_overhang = shorter == 0 < longer - 1 and (rows.start == 0 or rows.stop == len(trail.at))
    if min(longer + 1, rows.stop - rows.start) <= _SPIKE_STEPS and not is_overhang:
        return describe(trail, rows, "spike")
    for side, skip in enumerate((Move.SKIP_A, Move.SKIP_B)):
        moves = trail.walk.moves[rows]
        if set(moves[moves != Move.PAIR].tolist()) == {skip}:
            return describe(trail, rows, "unmatched", side)
    durations = [float(np.ptp(trail.clocks[k][spans[k]])) for k in (0, 1)]
    side = int(durations[1] > durations[0])
    gained = min(timing.change_across(rows) * (1 if side else -1), 3 * float(np.ptp(durations)))
    least = max(0.35 * durations[side], 2.5 * timing.tick)
    if trail.walk.is_monotone and (is_overhang or gained > least):
        return describe(trail, rows, "unmatched", side)
    return describe(trail, rows, "offset")


def _of_timing(trail: Trail, slip: Slip, stretches: list[slice]) -> Segment:
    """A stall if most of the delay comes about while the other side all but stands still."""
    late = int(slip.delay > 0)
    own, other = (np.sort(trail.elapsed[slip.rows, k]) for k in (late, 1 - late))
    ends = np.searchsorted(other, other + 0.2 * abs(slip.delay), side="right") - 1
    lost = (own[ends] - own) - (other[ends] - other)
    begins = int(lost.argmax())
    # To wait before setting out is only to be late.
    if lost[begins] >= 0.7 * abs(slip.delay) and own[begins] > 0:
        rows = slice(slip.rows.start + begins, slip.rows.start + int(ends[begins]) + 1)
        return describe(
            trail, slip.rows if trail.walk.is_edited else rows, "stall", late, slip.delay
        )
    found = describe(trail, slip.rows, "lag" if late else "lead", delay=slip.delay)
    inside = (rows for rows in stretches if slip.rows.start <= rows.start < slip.rows.stop)
    return replace(found, share=max(found.share - sum(map(trail.share, inside)), 0.0))


def _open_ends(trail: Trail) -> list[Segment]:
    rows = np.flatnonzero(trail.walk.moves == Move.UNMATCHED).tolist()
    ends = (describe(trail, slice(row, row + 1), "unmatched", side=1) for row in rows)
    return [end for end in ends if end.steps_b[1] - end.steps_b[0] >= _SPIKE_STEPS]
