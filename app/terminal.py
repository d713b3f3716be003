"""What the command line prints."""

import sys
from typing import Any

from warplens.measures import Measure, TrajectoryComparison
from warplens.measures.settings import to_settings

_RECORD_FIELDS = (
    "value",
    "shape_distortion",
    "timing_distortion",
    "duration_ratio",
    "bottleneck_pair",
    "diagnostics",
)


def as_record(result: TrajectoryComparison) -> dict[str, Any]:
    return {name: getattr(result, name) for name in _RECORD_FIELDS}


def describe(measure: Measure) -> str:
    """The number's name, the flags that give it, and what it was fitted on."""
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in to_settings(measure).items())
    fitted = measure.local_metric.describe().get("fitted_on")
    fit = f", fitted on all {fitted['trajectories']:,} trajectories loaded" if fitted else ""
    return f"{measure.label}: {' '.join(flags)}{fit}"


def print_comparison(result: TrajectoryComparison, measure: Measure) -> None:
    assert result.local_costs is not None and result.bottleneck_pair is not None
    facts, (i, j) = result.diagnostics, result.bottleneck_pair
    rows = {
        "A": f"{facts['ids'][0]} ({facts['lengths'][0]:,} steps)",
        "B": f"{facts['ids'][1]} ({facts['lengths'][1]:,} steps)",
        measure.label: repr(result.value),
        "Worst pair": f"{result.local_costs[result.bottleneck_index]:.4g}, steps {i} and {j}",
        "Shape": f"{result.shape_distortion:.4g}",
        "Timing": f"{result.timing_distortion:.4g}",
    }
    note(describe(measure))
    for name, text in rows.items():
        print(f"{name:<20}{_harmless(text)}")


def say(text: str = "") -> None:
    print(_harmless(text))


def note(text: str) -> None:
    """Say something beside the result, where a pipe does not take it."""
    print(_harmless(text), file=sys.stderr)


def _harmless(text: str) -> str:
    """Spell out control characters, with which text from a file could drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
