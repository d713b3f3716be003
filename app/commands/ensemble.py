"""`warplens ensemble`: which branches exist, and which one goes wrong?"""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from warplens.analysis.ensembles.branches import Branches
from warplens.analysis.ensembles.comparison import STATISTICS, TAIL
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.ensembles.tables import branch_table, figures, particle_table
from warplens.analysis.ensembles.words import remarks
from warplens.app import terminal
from warplens.app.ensemble_inputs import MatchBy, Method, Weights, study_from_flags
from warplens.app.flags import (
    AsJson,
    File,
    Flags,
    Scheduler,
    SecondFile,
    Threads,
    measure_flags,
    reading_flags,
    with_flags,
)
from warplens.app.gate import FailAbove, enforce
from warplens.app.inputs import load_pair
from warplens.errors import InputError
from warplens.scheduling import connected

_GROUP = "an id, a pattern with *, or label:NAME."
_LISTED_PARTICLES = 8


@with_flags(settings=measure_flags(), reading=reading_flags())
def ensemble(
    file: File,
    file_b: SecondFile = None,
    a: Annotated[str | None, typer.Option(help=f"What to compare with: {_GROUP}")] = None,
    b: Annotated[str | None, typer.Option(help=f"The particles: {_GROUP}")] = None,
    method: Method = None,
    weights: Weights = None,
    match_by: MatchBy = None,
    tail: Annotated[float, typer.Option(help="The share that the tail mean is taken over.")] = TAIL,
    as_json: AsJson = False,
    fail_above: FailAbove = None,
    fail_on: Annotated[
        str, typer.Option(help=f"What --fail-above looks at. One of: {', '.join(STATISTICS)}.")
    ] = "value",
    threads: Threads = None,
    scheduler: Scheduler = None,
    *,
    settings: Flags,
    reading: Flags,
) -> None:
    """Compare an ensemble with a trajectory or another ensemble, and find its branches."""
    if fail_on not in STATISTICS:
        raise InputError(f"--fail-on cannot be {fail_on!r}. Choose from: {', '.join(STATISTICS)}.")
    runs, others = load_pair(file, file_b, reading)
    ranked_by = "tail_mean" if fail_above is None else fail_on
    with connected(scheduler) as client, terminal.progress():
        study = study_from_flags(
            runs,
            others,
            a,
            b,
            settings,
            method,
            weights,
            match_by,
            tail,
            threads,
            client,
            ranked_by,
        )
        lines = [json.dumps(_record(study), indent=2)] if as_json else list(_lines(study))
    for line in lines:
        (print if as_json else terminal.say)(line)
    enforce(fail_above, f"the {STATISTICS[fail_on]}", study.comparison.statistic(fail_on))


def _record(study: EnsembleStudy) -> dict[str, Any]:
    found, mean = study.comparison, study.mean
    own = zip(_branches(study.branches), study.branch_distances.tolist(), strict=True)
    return {
        **{name: getattr(found, name) for name in ("value", "mean", "median", "tail_mean")},
        "quantiles": dict(found.quantiles),
        "worst": found.worst._asdict() | {"side": "a" if found.worst.side == "x" else "b"},
        "sentence": study.sentence,
        "branches": [branch | {"distance": distance} for branch, distance in own],
        "worst_branch": study.worst_branch,
        "branches_a": _branches(study.branches_x),
        "flows": study.flows.tolist(),
        "distances": dict(zip(study.y.ids, found.distances_y.tolist(), strict=True)),
        "mean_trajectory": mean and {"nearest": mean.distances.min(), "usual": mean.usual},
        "diagnostics": found.diagnostics,
    }


def _branches(found: Branches) -> list[dict[str, Any]]:
    ids = found.ensemble.ids
    return [
        vars(own) | {"members": [ids[k] for k in own.members], "medoid": ids[own.medoid]}
        for own in found
    ]


def _lines(study: EnsembleStudy) -> Iterator[str]:
    yield from (study.sentence, *remarks(study), "")
    for figure in figures(study):
        yield f"{figure['label']:<19} {figure['exact']}  ({figure['note']})"
    for heads, rows in branch_table(study), particle_table(study, _LISTED_PARTICLES):
        yield from ("", *terminal.aligned([heads, *rows]))
