"""A comparison as headline figures, and as the contract behind them."""

from typing import Any

from warplens.analysis.summary import counted, quantity
from warplens.analysis.walk import Walk
from warplens.app.selection import Selection
from warplens.data import Trajectory
from warplens.measures import TrajectoryComparison


def figures(
    result: TrajectoryComparison, frechet: TrajectoryComparison | None
) -> list[dict[str, Any]]:
    """`frechet` is None until it has been computed."""
    walk = Walk.of(result)
    unit, (i, j) = walk.cost_unit, result.bottleneck_pair or (0, 0)
    title, aggregation = result.diagnostics["title"], result.diagnostics["aggregation"]
    if result.diagnostics["normalize"] != "none":
        aggregation = "mean"
    kind, leash = (frechet.diagnostics["title"], frechet.value) if frechet else ("Fréchet", None)
    beside = (
        [] if kind == title else [_figure("frechet", kind, leash, unit, "shortest possible leash")]
    )
    return [
        _figure("distance", title, result.value, unit, f"{aggregation} along the alignment"),
        _figure("worst", "Worst deviation", walk.worst_cost, unit, f"A’s step {i:,}, B’s {j:,}"),
        *beside,
        _figure("shape", "Shape", result.shape_distortion, unit, "mean cost when aligned"),
        _figure("timing", "Timing", result.timing_distortion, "", "mean phase gap, 0 to 1"),
    ]


def contract(selection: Selection, result: TrajectoryComparison) -> list[list[str]]:
    facts = result.diagnostics
    n, m = facts["lengths"]
    unchecked = [name for name, found in facts["compatibility"].items() if found == "unchecked"]
    return [
        ["A", _described(selection.a)],
        ["B", _described(selection.b)],
        ["Space", f"{counted(facts['dimensions'], 'dimension')}; projections are only for drawing"],
        ["Pairings", _listed(f"{facts['admissible_cells']:,} of {n * m:,}", facts["steps"])],
        ["True metric", "Yes" if facts["is_metric"] else "No: the triangle inequality can fail"],
        ["Not declared", ", ".join(unchecked).replace("_", " ") or "Nothing"],
    ]


def _figure(name: str, label: str, value: float | None, unit: str, note: str) -> dict[str, Any]:
    shown = {} if value is None else {"text": quantity(value, digits=4), "exact": repr(value)}
    return {"name": name, "label": label, "unit": unit, "note": note, **shown}


def _described(run: Trajectory) -> str:
    label = None if run.label is None else f"label {run.label}"
    masked = len(run) - len(run.steps)
    steps = counted(len(run), "step") + (f", {masked:,} masked" if masked else "")
    return _listed(run.id, label, run.source, steps)


def _listed(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
