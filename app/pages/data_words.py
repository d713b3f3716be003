"""A collection and its health, as a sentence and headline figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warplens.analysis.health import Finding
from warplens.analysis.overview import Overview, overview
from warplens.analysis.summary import figure
from warplens.data import Collection
from warplens.names import counted

_NAMED_COLUMNS = 4


@dataclass(frozen=True)
class Summary:
    """`interval` is the median time between steps, if there are times."""

    facts: Overview
    median_length: int
    masked: int
    interval: float | None

    def sentence(self, findings: Sequence[Finding] | None) -> str:
        """`findings` is None while the check runs."""
        if findings is None:
            health = "Checking its health…"
        elif findings:
            health = f"See the health check’s {counted(len(findings), 'finding')}."
        else:
            health = "It looks fit to compare."
        return f"Read as {self.facts.sentence} {health}"

    def figures(self, findings: Sequence[Finding] | None) -> list[dict[str, Any]]:
        facts = self.facts
        labels = counted(len(facts.labels), "label") if facts.labels else "no labels"
        lengths = f"median {self.median_length:,} each"
        lengths += f", {self.masked:,} masked" * bool(self.masked)
        named = facts.columns[:_NAMED_COLUMNS] + ["…"] * (len(facts.columns) > _NAMED_COLUMNS)
        columns = ", ".join(named or ["unnamed", *facts.precisions])
        if self.interval is None:
            interval = {"text": "–", "note": "no times; steps are counted"}
        else:
            interval = {
                "text": f"{float(f'{self.interval:.3g}'):,g}",
                "unit": "s",
                "note": "median between steps",
            }
        return [
            figure("Trajectories", facts.trajectories, labels),
            figure("Steps", facts.steps, lengths),
            figure("Dimensions", facts.dimensions[-1], columns),
            {"name": "interval", "label": "Interval", **interval},
            figure("Findings", None if findings is None else len(findings), "of the health check"),
        ]


def summarize(runs: Collection) -> Summary:
    intervals = [run.times[1:] - run.times[:-1] for run in runs if run.times is not None]
    known = np.concatenate([[], *intervals])
    known = known[np.isfinite(known)]
    return Summary(
        overview(runs),
        median_length=int(np.median([len(run) for run in runs])),
        masked=sum(int(np.count_nonzero(~run.mask)) for run in runs if run.mask is not None),
        interval=float(np.median(known)) if len(known) else None,
    )
