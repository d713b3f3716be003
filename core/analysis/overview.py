"""A collection at a glance."""

from collections import Counter
from dataclasses import dataclass

from warplens.data import Collection
from warplens.names import counted

OPTIONAL_FIELDS = ("times", "mask", "std", "actions", "rewards", "observations", "events")


@dataclass(frozen=True)
class Overview:
    """`labels` counts the trajectories of each, and `fields` names what any has beside states."""

    sentence: str
    trajectories: int
    steps: int
    dimensions: list[int]
    columns: list[str]
    fields: list[str]
    labels: dict[str, int]
    spaces: list[str]
    precisions: list[str]


def overview(runs: Collection) -> Overview:
    lengths, dimensions = [len(run) for run in runs], sorted({run.dim for run in runs})
    fields = [f for f in OPTIONAL_FIELDS if any(getattr(run, f) is not None for run in runs)]
    spaces = dict.fromkeys(run.space for run in runs if run.space is not None)
    declared = ([f"{k}={v}" for k, v in vars(space).items() if v is not None] for space in spaces)
    sentence = (
        f"{counted(len(runs), 'trajectory')} of {_span(lengths, 'step')} × "
        f"{_span(dimensions, 'dimension')}{', with ' * bool(fields)}{', '.join(fields)}."
    )
    return Overview(
        sentence=sentence,
        trajectories=len(runs),
        steps=sum(lengths),
        dimensions=dimensions,
        columns=list(runs[0].columns or ()),
        fields=fields,
        labels=dict(Counter(str(label) for label in runs.labels if label is not None)),
        spaces=["; ".join(parts) for parts in declared if parts],
        precisions=sorted({run.precision for run in runs if run.precision}),
    )


def _span(sizes: list[int], noun: str) -> str:
    return f"{min(sizes):,}–" * (min(sizes) < max(sizes)) + counted(max(sizes), noun)
