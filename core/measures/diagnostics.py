"""The contract under which a value was computed, ready for JSON."""

from typing import TYPE_CHECKING, Any

from warplens.data import Trajectory
from warplens.data.compatibility import compatibility
from warplens.measures.result import in_seconds

if TYPE_CHECKING:
    from warplens.measures.base import Measure


def diagnostics(
    measure: "Measure", a: Trajectory, b: Trajectory, notes: dict[str, Any]
) -> dict[str, Any]:
    """`notes` are the measure's own, and take the place of the usual entries."""
    declared = measure.describe()
    fields = dict.fromkeys([*measure.local_metric.fields, *["times"] * measure.compares_times])
    approximations = dict(notes.get("approximation", {}))
    if measure.local_metric.approximation != "none":
        approximations["local_metric"] = measure.local_metric.approximation
    return {
        "measure": measure.quantity,
        "title": measure.label,
        "version": measure.version,
        "local_metric": declared["local_metric"],
        "fields": [f for f in fields if f != "times" or in_seconds(a, b)],
        "aggregation": measure.aggregation,
        "is_monotone": measure.is_monotone,
        "units": {
            "value": measure.unit,
            "raw": measure.raw_unit,
            "cost": measure.local_metric.unit,
        },
        "normalize": declared.get("normalize", "none"),
        "boundary": declared.get("boundary", "closed"),
        "steps": measure.steps,
        "window": declared.get("window"),
        "time_unit": "s" if in_seconds(a, b) else "step",
        "ids": [a.id, b.id],
        "sources": [a.source, b.source],
        "lengths": [len(a), len(b)],
        "dimensions": a.dim,
        "mask": {"policy": "skipped", "masked_steps": [len(t) - len(t.steps) for t in (a, b)]},
        "compatibility": compatibility(a, b),
        "z_normalize": measure.z_normalize,
        "parameters": {
            k: v for k, v in declared.items() if k not in ("name", "local_metric", "window")
        },
        "pruning": "none",
        "is_metric": measure.is_metric,
        "precision": "float64",
        "device": "cpu",
        **notes,
        "approximation": approximations or "none",
    }
