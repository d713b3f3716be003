"""A comparison as headline figures, and as the contract behind them."""

from typing import Any

from warplens.analysis.summary import quantity, value_text
from warplens.analysis.walk import Move, Walk
from warplens.app.plots.moves import worst_name
from warplens.app.selection import Selection
from warplens.data import Trajectory
from warplens.measures import TrajectoryComparison
from warplens.names import counted

# What the player says of A and of B; "#" stands for the step.
MOVE_WORDS = {
    Move.PAIR: ["step #", "step #"],
    Move.SUBSTITUTION: ["step #", "replaced by #"],
    Move.SKIP_A: ["skips #", "waits"],
    Move.SKIP_B: ["waits", "skips #"],
    Move.UNMATCHED: ["waits", "unmatched"],
}
# What the value is: by the measure, or else by how it is normalised, or else aggregated.
_READINGS = {
    "lcss": "share without a match",
    "edr": "number of edits",
    "hausdorff": "farthest from the other",
    "transport": "cost in state and time",
    "soft_dtw": "soft minimum of all paths",
    "soft_dtw_divergence": "soft minimum, less its bias",
    "path_length": "mean along the alignment",
    "least_mean": "least mean of any path",
    "length_sum": "sum over both lengths",
    "root": "root of the sum",
    "arc_length": "sum over both arc lengths",
    "max_length": "edits for each step",
    "edits": "cost of pairs and skips",
}


def figures(
    result: TrajectoryComparison, frechet: TrajectoryComparison | None
) -> list[dict[str, Any]]:
    """`frechet` is None until it has been computed."""
    walk, facts = Walk.of(result), result.diagnostics
    keys = (facts[name] for name in ("measure", "normalize", "aggregation"))
    reading = next(filter(None, map(_READINGS.get, keys)), None)
    reading = reading or f"{facts['aggregation']} along the alignment"
    distance = _figure("distance", facts["title"], result.value, facts["units"]["value"], reading)
    distance["text"] = value_text(result)
    kind, leash = (frechet.diagnostics["title"], frechet.value) if frechet else ("Fréchet", None)
    beside = [_figure("frechet", kind, leash, walk.cost_unit, "shortest leash for all states")]
    worst, *scores = _scores(result, walk)
    return [distance, worst, *beside * (kind != facts["title"]), *scores]


def _scores(result: TrajectoryComparison, walk: Walk) -> list[dict[str, Any]]:
    unit, (i, j) = walk.cost_unit, result.bottleneck_pair or (0, 0)
    mean, scale = ("mean", ", 0 to 1") if walk.weights is None else ("mass-weighted", "")
    of_what = (
        "when aligned" if walk.is_path else "of the pairs" if walk.weights is None else "of moves"
    )
    scores = [
        _figure("worst", worst_name(walk), walk.worst_cost, unit, f"A’s step {i:,}, B’s {j:,}"),
        _figure("shape", "Shape", result.shape_distortion, unit, f"{mean} cost {of_what}"),
        _figure("timing", "Timing", result.timing_distortion, "", f"{mean} phase gap{scale}"),
    ]
    absent = {"text": "–", "exact": None, "unit": "", "note": "no states are paired"}
    return [score | absent for score in scores] if walk.worst is None else scores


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
