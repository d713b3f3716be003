"""An audit as tables of text, which the command line and the page both show."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from warplens.analysis.audit.chooser import Suggestion
from warplens.analysis.audit.intervals import Estimate
from warplens.analysis.audit.neighbours import DROPPED, NOISE
from warplens.analysis.audit.records import Audit, MeasureAudit
from warplens.analysis.audit.twins import TwinStudy
from warplens.analysis.summary import quantity
from warplens.measures import BandWindow
from warplens.measures.settings import as_setting

NOTHING = "–"


class Column(NamedTuple):
    """One figure of every measure."""

    key: str
    title: str
    about: str
    read: Callable[[MeasureAudit], Estimate | None]
    form: str = "{:.0%}"
    lower_is_better: bool = False
    unit: str = ""

    def text(self, found: Estimate | None) -> str:
        return self.form.format(found.value).replace("-", "−") if found else NOTHING

    def interval(self, found: Estimate | None) -> str:
        if found is None or math.isnan(found.low):
            return ""
        return " to ".join(map(self.form.format, (found.low, found.high))).replace("-", "−")


def _recall(k: int) -> Column:
    about = f"The share of queries with their own label among their {k} nearest"
    return Column(
        f"recall{k}", f"Recall@{k}", about, lambda m: m.retrieval.recall[k] if m.retrieval else None
    )


TASK_COLUMNS = (
    Column(
        "accuracy",
        "1-NN accuracy",
        "The share of queries whose nearest neighbour has their label",
        lambda m: m.retrieval.accuracy if m.retrieval else None,
        "{:.1%}",
    ),
    _recall(5),
    _recall(10),
    Column(
        "map",
        "mAP",
        "Mean average precision: 1 if all of a query’s label come before all others",
        lambda m: m.retrieval.mean_average_precision if m.retrieval else None,
        "{:.3f}",
    ),
    Column(
        "score",
        "Score ρ",  # noqa: RUF001
        "The rank correlation of distance with difference in score",
        lambda m: m.score_correlation,
        "{:.2f}",
    ),
)
ROBUSTNESS_COLUMNS = (
    Column(
        "noise",
        "Stable to noise",
        f"The share of its neighbours that a query keeps under noise of {NOISE} × the spread",
        lambda m: m.stability.get("noise"),
    ),
    Column(
        "resampling",
        "Stable to drops",
        f"The share of its neighbours that a query keeps without {DROPPED:.0%} of its steps",
        lambda m: m.stability.get("resampling"),
    ),
    Column(
        "false_matches",
        "False matches",
        "How often a true match is no nearer than its own states in another order",
        lambda m: m.false_matches,
        lower_is_better=True,
    ),
    Column(
        "warp",
        "Warp error",
        "How far the alignment lies from a planted warp, in steps",
        lambda m: m.warp_error,
        "{:.2f}",
        lower_is_better=True,
        unit="steps",
    ),
    Column(
        "events",
        "Event error",
        "How far the alignment lies from the events that two trajectories share, in steps",
        lambda m: m.event_error,
        "{:.2f}",
        lower_is_better=True,
        unit="steps",
    ),
)


def filled(columns: Sequence[Column], audit: Audit) -> list[Column]:
    return [column for column in columns if any(map(column.read, audit.measures))]


def ranked(audit: Audit) -> list[MeasureAudit]:
    """The measures, best first, and then the baselines."""
    by_merit = sorted(audit.measures, key=lambda each: each.merit, reverse=True)
    return sorted(by_merit, key=lambda each: each.is_baseline)


def settings_text(row: MeasureAudit | Suggestion) -> str:
    """The local metric unless the name has it, and whatever constrains the alignment."""
    measure, metric = row.measure, row.measure.local_metric.title
    if measure.aggregation == "embedding":
        return "Learned"
    values = measure.values()
    shown = [
        _setting(name, values[name])
        for name in ("window", "epsilon")
        if values.get(name) is not None
    ]
    shown += ["z-normalised"] * measure.z_normalize
    if values.get("boundary", "closed") != "closed":
        shown.append(values["boundary"].replace("_", " "))
    return ", ".join([metric] * (metric not in row.name) + shown)


def tuned_text(found: MeasureAudit) -> str:
    """What each half of the queries was scored with."""
    tuned = found.tuned.items()
    return "; ".join(" and ".join(dict.fromkeys(_setting(k, v) for v in own)) for k, own in tuned)


def cost_text(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return quantity(seconds * scale, unit, 2)


def sensitivity_text(value: float) -> str:
    if math.isnan(value):
        return NOTHING
    return "0" if value < 5e-4 else f"{value:.2f}" if value < 10 else f"{value:.0f}"


def _setting(name: str, value: Any) -> str:
    if value is None:
        return f"no {name}"
    if isinstance(value, BandWindow):
        return f"band {value.radius}"
    if name == "window":
        return f"{value.key} window {getattr(value, value.width):g}"
    return f"ε {value:g}" if name == "epsilon" else f"{name} {as_setting(value)}"


def twin_rows(study: TwinStudy) -> tuple[list[str], list[list[str]]]:
    """The conditions, and each measure's name and mean ranks, then the time of a clean query."""
    table = study.table()
    clean = {r.measure: r.seconds for r in study.ranks if not (r.downsampling or r.distortion)}
    rows = [
        [name, *(f"{rank:,.2f}" for rank in ranks.values()), cost_text(clean[name])]
        for name, ranks in table.items()
    ]
    return [*next(iter(table.values())), "Per query"], rows


def twin_note(study: TwinStudy) -> str:
    left_out = f" {study.trained_on:,} were trained on, and left out." * bool(study.trained_on)
    return (
        f"The odd halves of {study.queries:,} trajectories look for their even halves. Rank 1 is "
        f"best, and ties count against the twin. Distortion is {study.noise}.{left_out}"
    )
