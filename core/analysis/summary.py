"""A comparison in plain words."""

import math

import numpy as np

from warplens.measures import TrajectoryComparison
from warplens.metrics import METRICS

_NOTABLE_LAG = 0.02  # As a share of the longer duration.
_NOTABLE_RATIO = 1.1


def summarize(result: TrajectoryComparison) -> str:
    """One sentence on how far apart A and B are, where that is worst, and who runs late."""
    if result.alignment is None:
        return f"{result.diagnostics['title']} is {quantity(result.value, cost_unit(result))}."
    return f"{_shape(result)}; {_timing(result)}."


def cost_unit(result: TrajectoryComparison) -> str:
    """The unit of the result's local costs; empty if they have none."""
    metric = METRICS.get(result.diagnostics["local_metric"]["name"])
    return "" if metric is None else metric.unit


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


def duration(value: float, time_unit: str) -> str:
    """A span of time in a result's `time_unit`."""
    if time_unit != "step":
        return quantity(value, time_unit)
    steps = round(value, 1)
    return f"{steps:,.10g} {'step' if steps == 1 else 'steps'}"


def _shape(result: TrajectoryComparison) -> str:
    assert result.local_costs is not None and result.bottleneck_pair is not None
    worst, unit = float(result.local_costs[result.bottleneck_index]), cost_unit(result)
    if worst == 0:
        return "A and B pass through the same states"
    i, j = result.bottleneck_pair
    return (
        f"Aligned, A and B are {quantity(float(result.local_costs.mean()), unit)} apart on average "
        f"and {quantity(worst, unit)} at worst, where A’s step {i:,} meets B’s step {j:,}"
    )


def _timing(result: TrajectoryComparison) -> str:
    assert result.lags is not None and result.times is not None
    notable = _NOTABLE_LAG * np.ptp(result.times, axis=0).max()
    late, early = float(result.lags.max()), -float(result.lags.min())
    spans = [
        f"{duration(span, result.diagnostics['time_unit'])} {side}"
        for span, side in sorted([(late, "behind"), (early, "ahead")], reverse=True)
        if span > notable
    ]
    if not spans:
        return "they keep the same pace"
    clause, ratio = f"B runs up to {' and '.join(spans)}", result.duration_ratio
    if ratio and max(ratio, 1 / ratio) > _NOTABLE_RATIO:
        clause += f", and lasts {quantity(ratio)}× as long"
    return clause
