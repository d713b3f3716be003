"""A comparison as headline figures, and as the contract behind them."""

from functools import partial
from typing import Any

import numpy as np

from warplens.analysis.mismatch.standing import Standing
from warplens.analysis.summary import figure, summarize, value_text
from warplens.analysis.walk import Move, Walk
from warplens.app.plots.chart import compact
from warplens.app.plots.moves import worst_name
from warplens.app.selection import Selection
from warplens.data import Trajectory
from warplens.measures import TrajectoryComparison
from warplens.names import counted

_figure = partial(figure, digits=4)

# What the player says of A and of B; "#" stands for the step.
_MOVE_WORDS = {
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
    result: TrajectoryComparison, frechet: TrajectoryComparison | None, standing: Standing | None
) -> list[dict[str, Any]]:
    """`frechet` and `standing` are None until they have been computed."""
    facts = result.diagnostics
    distance = _distance(result)
    kind, leash = (frechet.diagnostics["title"], frechet.value) if frechet else ("Fréchet", None)
    unit = (frechet or result).diagnostics["units"]["cost"]
    beside = [_figure(kind, leash, "shortest leash for all states", unit, name="frechet")]
    scores = [] if result.alignment is None else _scores(result, Walk.of(result))
    return [distance, _rank(standing), *scores[:1], *beside * (kind != facts["title"]), *scores[1:]]


def _rank(standing: Standing | None) -> dict[str, Any]:
    blank = figure("Percentile", None, "among the file’s pairs")
    if standing is None:
        return blank
    if (overall := standing.overall) is None:
        return blank | {"text": "–", "note": "too few pairs to rank among"}
    alike = standing.same_label
    note = f"among {overall.sampled:,} pairs"
    return blank | {
        "text": f"{overall.percentile:.0f}",
        "exact": repr(overall.percentile),
        "unit": "of 100",
        "note": f"{alike.percentile:.0f} among same-label pairs" if alike else note,
    }


def _distance(result: TrajectoryComparison) -> dict[str, Any]:
    facts = result.diagnostics
    keys = (facts[name] for name in ("measure", "normalize", "aggregation"))
    reading = next(filter(None, map(_READINGS.get, keys)), None)
    along = "" if result.alignment is None else " along the alignment"
    reading = reading or f"{facts['aggregation']}{along}"
    distance = figure(
        facts["title"], result.value, reading, facts["units"]["value"], name="distance"
    )
    return distance | {"text": value_text(result)}


def walk_columns(result: TrajectoryComparison) -> dict[str, Any]:
    """What the player walks along."""
    walk = Walk.of(result)
    columns = *walk.positions.T.copy(), walk.costs, walk.lags
    return {
        **dict(zip(["a", "b", "cost", "lag"], map(compact, columns), strict=True)),
        "move": walk.moves.astype(np.uint8),
        "words": [_MOVE_WORDS[move] for move in Move],
        "cost_unit": walk.cost_unit,
        "lag_unit": walk.time_unit,
    }


def _scores(result: TrajectoryComparison, walk: Walk) -> list[dict[str, Any]]:
    unit, (i, j) = walk.cost_unit, result.bottleneck_pair or (0, 0)
    mean, scale = ("mean", ", 0 to 1") if walk.weights is None else ("mass-weighted", "")
    of_what = (
        "when aligned" if walk.is_path else "of the pairs" if walk.weights is None else "of moves"
    )
    scores = [
        _figure(
            worst_name(walk), walk.worst_cost, f"A’s step {i:,}, B’s {j:,}", unit, name="worst"
        ),
        _figure("Shape", result.shape_distortion, f"{mean} cost {of_what}", unit),
        _figure("Timing", result.timing_distortion, f"{mean} phase gap{scale}"),
    ]
    absent = {"text": "–", "exact": None, "unit": "", "note": "no states are paired"}
    return [score | absent for score in scores] if walk.worst is None else scores


def contract(
    selection: Selection, result: TrajectoryComparison, standing: Standing | None
) -> list[list[str]]:
    facts = result.diagnostics
    rank = [["Is it large?", standing.sentence]] if standing and standing.sentence else []
    cells = facts.get("admissible_cells", 0)
    n, m = facts["lengths"]
    unchecked = [name for name, found in facts["compatibility"].items() if found == "unchecked"]
    return [
        ["A", _described(selection.a)],
        ["B", _described(selection.b)],
        ["In short", summarize(result)],
        *rank,
        ["Space", f"{counted(facts['dimensions'], 'dimension')}; projections are only for drawing"],
        ["Pairings", _listed(f"{cells:,} of {n * m:,}", facts["steps"])],
        ["True metric", "Yes" if facts["is_metric"] else "No: the triangle inequality can fail"],
        ["Not declared", ", ".join(unchecked).replace("_", " ") or "Nothing"],
    ]


def _described(run: Trajectory) -> str:
    label = None if run.label is None else f"label {run.label}"
    masked = len(run) - len(run.steps)
    steps = counted(len(run), "step") + (f", {masked:,} masked" if masked else "")
    return _listed(run.id, label, run.source, steps)


def _listed(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
