"""The settings that give other libraries' default DTW."""

from typing import Any

from warplens.errors import InputError
from warplens.measures.dtw import DTWMeasure

PRESETS: dict[str, dict[str, Any]] = {
    "tslearn": {"local_metric": "sqeuclidean", "normalize": "root"},
    "dtaidistance": {"local_metric": "sqeuclidean", "normalize": "root"},
    "aeon": {"local_metric": "sqeuclidean"},
    "dtw-python": {"diagonal_weight": 2.0},
}


def preset(library: str, **changes: Any) -> DTWMeasure:
    """The DTW that a library computes by default, such as `preset("tslearn")`."""
    if library not in PRESETS:
        raise InputError(f"There is no preset {library!r}. Choose from: {', '.join(PRESETS)}.")
    return DTWMeasure(**PRESETS[library] | changes)
