"""A comparison in plain words."""

import math
from typing import Any

import numpy as np

from warplens.analysis.walk import Move, Walk
from warplens.measures import EDRMeasure, TrajectoryComparison
from warplens.names import counted

_NOTABLE_LAG = 0.02  # As a share of the longer duration.
_NOTABLE_RATIO = 1.1
_NO_ALIGNMENT = "It compares embeddings and pairs no states; choose DTW to see where they differ."


def summarize(result: TrajectoryComparison) -> str:
    """One sentence on what the measure did with A and B, where they differ, and who runs late."""
    facts = result.diagnostics
    if result.alignment is None:
        value = f"{facts['title']} is {quantity(result.value, facts['units']['value'])}."
        return f"{value} {_NO_ALIGNMENT}" if facts.get("alignment") == "none" else value
    walk = Walk.of(result)
    if not walk.is_monotone:
        return _nearest(result, walk) if walk.weights is None else _transported(result, walk)
    shape = _edited(result, walk) if walk.is_edited else _aligned(result, walk)
    has_pace = walk.is_path or len(result.alignment) > 1
    return f"{shape}; {_timing(result, walk)}." if has_pace else f"{shape}."


def value_text(result: TrajectoryComparison) -> str:
    """The value to four digits, or whole if it is a count."""
    is_count = result.diagnostics["measure"] == EDRMeasure.key
    return quantity(result.value, digits=1 if is_count else 4)


def quantity(value: float, unit: str = "", digits: int = 3) -> str:
    """A number to so many significant digits, or all of its whole part, with its unit."""
    if value == 0:
        text = "0"
    elif 1e-4 <= abs(value) < 1e7:
        magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
        text = f"{value:,.{max(digits - 1 - magnitude, 0)}f}"
    else:
        text = f"{value:.{digits - 1}e}"
    return f"{text} {unit}".rstrip()


def figure(
    label: str,
    value: float | None,
    note: str,
    unit: str = "",
    *,
    name: str = "",
    digits: int = 3,
    absence: str | None = None,
) -> dict[str, Any]:
    """A headline figure. Without a value it shows `absence`, or else that it is on its way."""
    name = name or label.lower().replace(" ", "_")
    unit = "step" if (value, unit) == (1, "steps") else unit
    about = {"name": name, "label": label, "unit": unit, "note": note}
    if value is None:
        return about | {"text": absence}
    text = f"{value:,}" if isinstance(value, int) else quantity(value, digits=digits)
    return about | {"text": text, "exact": repr(value)}


def _aligned(result: TrajectoryComparison, walk: Walk) -> str:
    opening = "On the likeliest path" if "hard_value" in result.diagnostics else "Aligned"
    if walk.unmatched:
        opening = f"Aligned on {_stretch(result)}"
    if walk.worst_cost == 0:
        return f"{opening}, A and B do not differ"
    return f"{opening}, A and B are {_apart(result, walk)}, at {_worst_steps(result)}"


def _edited(result: TrajectoryComparison, walk: Walk) -> str:
    matches, substitutions, *skips = (
        walk.count(move) for move in (Move.PAIR, Move.SUBSTITUTION, Move.SKIP_A, Move.SKIP_B)
    )
    if (epsilon := result.diagnostics["parameters"].get("epsilon")) is not None:
        opening = f"Within ε = {quantity(epsilon, walk.cost_unit)}, {_pairs(matches)} "
        opening += "match" if matches > 1 else "matches"
        if substitutions:
            opening += f", {substitutions:,} {_be(substitutions)} substituted"
    elif matches:
        opening = f"{_pairs(matches).capitalize()} {_be(matches)} {_apart(result, walk)}"
    else:
        opening = "No pair is worth its cost"
    if walk.unmatched and matches + substitutions:
        opening += f" on {_stretch(result)}"
    return f"{opening}, and {_skipped(*skips)} skipped"


def _skipped(of_a: int, of_b: int) -> str:
    if of_a and of_b:
        return f"{of_a:,} of A’s steps and {of_b:,} of B’s are"
    count = of_a or of_b
    return f"{count:,} of {'A' if of_a else 'B'}’s steps {_be(count)}" if count else "no step is"


def _nearest(result: TrajectoryComparison, walk: Walk) -> str:
    if walk.worst_cost == 0:
        return "Whatever their order, A and B visit the same states."
    return (
        f"Whatever their order, every state lies within {quantity(result.value, walk.cost_unit)} "
        f"of the other trajectory; the witness pair is {_worst_steps(result)}."
    )


def _transported(result: TrajectoryComparison, walk: Walk) -> str:
    shift = float(np.average(np.abs(walk.lags), weights=walk.weights))
    in_time = f"and {duration(shift, walk.time_unit)} in time" if shift else "and not in time"
    return (
        f"To become B, A’s mass moves {quantity(result.shape_distortion or 0, walk.cost_unit)} in "
        f"state {in_time} on average; the farthest move is "
        f"{quantity(walk.worst_cost, walk.cost_unit)}, at {_worst_steps(result)}."
    )


def _apart(result: TrajectoryComparison, walk: Walk) -> str:
    mean, worst = (
        quantity(x or 0, walk.cost_unit) for x in (result.shape_distortion, walk.worst_cost)
    )
    return f"{mean} apart on average and {worst} at worst"


def _worst_steps(result: TrajectoryComparison) -> str:
    assert result.bottleneck_pair is not None
    i, j = result.bottleneck_pair
    return f"step {i:,} of both" if i == j else f"A’s step {i:,} and B’s step {j:,}"


def _stretch(result: TrajectoryComparison) -> str:
    assert result.alignment is not None
    first, last = result.alignment[[0, -1], 1]
    return f"B’s step {first:,}" if first == last else f"B’s steps {first:,}–{last:,}"


def _pairs(count: int) -> str:
    return counted(count, "pair") if count else "no pair"


def _be(count: int) -> str:
    return "is" if count == 1 else "are"


def _timing(result: TrajectoryComparison, walk: Walk) -> str:
    assert result.times is not None and result.lags is not None
    notable = _NOTABLE_LAG * np.ptp(result.times, axis=0).max()
    extremes = [(result.lags.max(), "behind"), (-result.lags.min(), "ahead")]
    spans = [
        f"{duration(span, walk.time_unit)} {side}"
        for span, side in sorted(extremes, reverse=True)
        if span > notable
    ]
    if not spans:
        return "they keep the same pace"
    clause = f"B runs up to {' and '.join(spans)}"
    ratio = None if walk.unmatched else result.duration_ratio
    if ratio and max(ratio, 1 / ratio) > _NOTABLE_RATIO:
        clause += f", and lasts {quantity(ratio)}× as long"
    return clause


def duration(value: float, unit: str) -> str:
    """In "s" or "steps", with no trailing zeros."""
    text = quantity(value)
    if "." in text and "e" not in text:
        text = text.rstrip("0").rstrip(".")
    return "1 step" if (text, unit) == ("1", "steps") else f"{text} {unit}"
