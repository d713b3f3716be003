"""A comparison in plain words."""

import math

import numpy as np

from warplens.analysis.walk import Walk, cost_unit
from warplens.measures import TrajectoryComparison

_NOTABLE_LAG = 0.02  # As a share of the longer duration.
_NOTABLE_RATIO = 1.1


def summarize(result: TrajectoryComparison) -> str:
    """One sentence on how far apart A and B are, where that is worst, and who runs late."""
    if result.bottleneck_pair is None:
        return f"{result.diagnostics['title']} is {quantity(result.value, cost_unit(result))}."
    walk = Walk.of(result)
    return f"{_shape(walk, *result.bottleneck_pair)}; {_timing(walk, result.duration_ratio)}."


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _shape(walk: Walk, i: int, j: int) -> str:
    if walk.worst_cost == 0:
        return "Aligned, A and B do not differ"
    mean, worst = (quantity(x, walk.cost_unit) for x in (walk.costs.mean(), walk.worst_cost))
    where = f"step {i:,} of both" if i == j else f"A’s step {i:,} and B’s step {j:,}"
    return f"Aligned, A and B are {mean} apart on average and {worst} at worst, at {where}"


def _timing(walk: Walk, duration_ratio: float | None) -> str:
    notable = _NOTABLE_LAG * np.ptp(walk.times, axis=0).max()
    extremes = [(walk.lags.max(), "behind"), (-walk.lags.min(), "ahead")]
    spans = [
        f"{_duration(span, walk.time_unit)} {side}"
        for span, side in sorted(extremes, reverse=True)
        if span > notable
    ]
    if not spans:
        return "they keep the same pace"
    clause = f"B runs up to {' and '.join(spans)}"
    if duration_ratio and max(duration_ratio, 1 / duration_ratio) > _NOTABLE_RATIO:
        clause += f", and lasts {quantity(duration_ratio)}× as long"
    return clause


def _duration(value: float, unit: str) -> str:
    text = quantity(value)
    if "." in text and "e" not in text:
        text = text.rstrip("0").rstrip(".")
    return "1 step" if (text, unit) == ("1", "steps") else f"{text} {unit}"
