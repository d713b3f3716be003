"""Segments in plain words."""

import numpy as np

from warplens.analysis.mismatch.segments import TIMING_KINDS, Segment
from warplens.analysis.mismatch.shape import FAR, NEAR, Shape
from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.summary import duration, quantity, summarize
from warplens.measures import TrajectoryComparison

COLUMNS = ("Kind", "A", "B", "Cost", "Size", "Dimensions")
_TITLES = {
    None: "Selection",
    "spike": "Spike",
    "offset": "Sustained offset",
    "unmatched": "Unmatched part of {}",
    "stall": "{} stalls",
    "lag": "B falls behind",
    "lead": "B gets ahead",
}
_NOTABLE_SHARE = 0.1
_NOTABLE_RATIO = 1.1


def sentence(trail: Trail, shape: Shape, segments: list[Segment], first: Segment | None) -> str:
    """How the two begin, what first parts them, and where the cost lies."""
    result, walk = trail.result, trail.walk
    inner = [each for each in segments if trail.body.start <= each.rows[0] < trail.body.stop]
    # With no stretch to name, only what these measures did accounts for their value.
    if not inner and (not walk.is_monotone or (walk.is_edited and result.value)):
        return summarize(result)
    if _is_reversed(trail):
        return "B runs A’s route in reverse, which no alignment in order can match."
    dearest = next((each for each in inner if each.kind not in TIMING_KINDS), None)
    is_unrelated = shape.is_unrelated and not shape.is_shifted
    if not inner or is_unrelated:
        text = _featureless(trail, shape)
    elif first is None or not walk.is_monotone:
        opening = _likeness(trail, shape) if walk.is_monotone else "Whatever their order, alike"
        text = f"{opening} but for {_feature(inner, result)}"
    else:
        text = f"{_onset(trail, shape, first)} {_happening(first, result)}"
    if dearest and dearest.share >= _NOTABLE_SHARE:
        place = f"{dearest.share:.0%} of the cost is in {_steps(dearest)}"
        is_whole = dearest.rows == (trail.body.start, trail.body.stop - 1)
        text += "" if is_whole else f"; {place}"
        if first and walk.is_monotone and first != dearest and dearest.kind != "unmatched":
            text += f", up to {_length(dearest.peak, result)} apart"
        text += _mostly(dearest.dimensions)
    if walk.unmatched:
        i, j = trail.spans(trail.body)[1]
        start, end = trail.steps[1][i], trail.last_steps[1][j]
        return f"On B’s {_range('step', start, end)}: {_uncapitalised(text)}."
    return f"{text}."


def cells(segment: Segment, result: TrajectoryComparison) -> list[str]:
    """A row of a table under `COLUMNS`."""
    sides = (segment.steps_a, segment.times_a), (segment.steps_b, segment.times_b)
    places = [_span(*steps) + (f" ({_seconds(*times)})" if times else "") for steps, times in sides]
    if segment.kind in (*TIMING_KINDS, "unmatched"):
        size = _time(_extent(segment), result)
    else:
        size = _length(segment.peak, result)
    names = ", ".join(f"{name} ({share:.0%})" for name, share in segment.dimensions.items())
    return [
        _TITLES[segment.kind].format(segment.side),
        *places,
        f"{segment.share:.0%}",
        size,
        names,
    ]


def _is_reversed(trail: Trail) -> bool:
    i, j = np.linspace([0, trail.counts[1] - 1], [trail.counts[0] - 1, 0], 64).round().astype(int).T
    usual = float(np.median(trail.gaps[trail.body]))
    is_far = trail.walk.is_monotone and usual > NEAR * trail.reach and trail.counts.min() > 3
    return bool(is_far and trail.apart(i, j).max() < usual / 2)


def _featureless(trail: Trail, shape: Shape) -> str:
    costs, result = trail.costs[trail.body], trail.result
    apart = f"{_length(float(costs.mean()), result)} apart on average"
    if not costs.any():
        same = len(set(np.ptp(trail.elapsed, axis=0))) == 1 or trail.walk.unmatched
        return "A and B do not differ" if same else f"A and B visit the same states{_pace(trail)}"
    if shape.is_unrelated or np.median(shape.excess) > FAR * trail.reach:
        return f"A and B have no route in common: they stay {apart}"
    return f"{_likeness(trail, shape)}: {apart}, and no stretch stands out{_pace(trail)}"


def _likeness(trail: Trail, shape: Shape, until: int | None = None) -> str:
    is_near = np.median(shape.excess[:until]) <= NEAR * trail.reach
    return "Same route" if is_near else "Loosely the same route"


def _pace(trail: Trail) -> str:
    ratio = None if trail.walk.unmatched else trail.result.duration_ratio
    if not ratio or max(ratio, 1 / ratio) <= _NOTABLE_RATIO:
        return ""
    times = f"{quantity(ratio)}× as"
    return f"; B lasts {times} long" if trail.is_timed else f"; B takes {times} many steps"


def _onset(trail: Trail, shape: Shape, first: Segment) -> str:
    before = first.rows[0] - trail.body.start
    if before < 2:
        return "From the start,"
    when = duration(first.times_a[0], "s") if first.times_a else f"step {first.steps_a[0]:,}"
    return f"{_likeness(trail, shape, before)} until {when}; then"


def _happening(segment: Segment, result: TrajectoryComparison) -> str:
    time = _time(_extent(segment), result)
    if segment.kind == "stall":
        return f"{segment.side} stalls for {time}"
    if segment.kind == "unmatched":
        return f"{segment.side} spends {time} where the other never goes"
    if segment.kind == "offset":
        return f"B lies up to {_length(segment.peak, result)} off"
    first, last = segment.times_a or segment.steps_a
    gradually = "up to " * (last - first > 3 * abs(segment.delay))
    return f"B runs {gradually}{time} {'late' if segment.kind == 'lag' else 'early'}"


def _extent(segment: Segment) -> float:
    """How long an unmatched part lasts, or else the delay."""
    if segment.kind != "unmatched":
        return abs(segment.delay)
    of_a = segment.side == "A"
    first, last = segment.steps_a if of_a else segment.steps_b
    times = segment.times_a if of_a else segment.times_b
    return times[1] - times[0] if times else last - first + 1


def _feature(segments: list[Segment], result: TrajectoryComparison) -> str:
    peak = _length(max(each.peak for each in segments), result)
    noun = "spike" if all(each.kind == "spike" for each in segments) else "departure"
    return f"a {noun} of {peak}" if len(segments) == 1 else f"{noun}s of up to {peak}"


def _mostly(dimensions: dict[str, float]) -> str:
    """The fewest that make up half, if three do."""
    names, totals = list(dimensions)[:3], np.cumsum(list(dimensions.values())[:3])
    if not names or totals[-1] < 0.5:
        return ""
    *others, last = names[: int(np.argmax(totals >= 0.5)) + 1]
    return f", mostly {', '.join(others)} and {last}" if others else f", mostly {last}"


def _steps(segment: Segment) -> str:
    if segment.steps_a == segment.steps_b:
        return _range("step", *segment.steps_a)
    if segment.side == "A":
        return f"A’s {_range('step', *segment.steps_a)}"
    return f"B’s {_range('step', *segment.steps_b)}"


def _range(noun: str, first: int, last: int) -> str:
    return f"{noun}{'s' * int(first != last)} {_span(first, last)}"


def _span(first: int, last: int) -> str:
    return f"{first:,}" if first == last else f"{first:,}–{last:,}"


def _seconds(first: float, last: float) -> str:
    start, end = duration(first, "").strip(), duration(last, "s")
    return end if end == f"{start} s" else f"{start}–{end}"


def _time(value: float, result: TrajectoryComparison) -> str:
    is_timed = result.diagnostics["time_unit"] == "s"
    return duration(value, "s") if is_timed else duration(round(value), "steps")


def _length(value: float, result: TrajectoryComparison) -> str:
    return quantity(value, result.diagnostics["units"]["cost"])


def _uncapitalised(text: str) -> str:
    return text if text.startswith("A ") else text[0].lower() + text[1:]
