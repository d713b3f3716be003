"""A study of an ensemble as headline figures and as tables."""

from typing import Any

import numpy as np

from warplens.analysis.ensembles.comparison import METHODS, EnsembleComparison
from warplens.analysis.ensembles.study import EnsembleStudy
from warplens.analysis.ensembles.words import moment, percent
from warplens.analysis.summary import figure, quantity

Cells = tuple[list[str], list[list[str]]]


def figures(study: EnsembleStudy) -> list[dict[str, Any]]:
    return comparison_figures(study.comparison, is_estimate=study.population is not None)


def comparison_figures(
    found: EnsembleComparison, is_estimate: bool = False
) -> list[dict[str, Any]]:
    facts, worst = found.diagnostics, found.worst
    name = METHODS[facts["method"]]
    rows = [
        ("ensemble", name, found.value, facts["title"] + ", estimated" * is_estimate),
        ("median", "Median", found.median, "of the particles’ distances"),
        ("quantile", "90% quantile", found.quantiles[0.9], "nine in ten lie nearer"),
        ("tail", "Tail mean", found.tail_mean, f"of the farthest {percent(facts['tail'])}"),
        ("farthest", "Worst particle", worst.distance, "A’s " * (worst.side == "x") + worst.id),
    ]
    unit = facts["units"]["value"]
    return [
        figure(label, value, note, unit, name=key, digits=4) for key, label, value, note in rows
    ]


def branch_table(study: EnsembleStudy) -> Cells:
    found, rows = study.branches, []
    for k, (own, distance) in enumerate(zip(found, study.branch_distances, strict=True)):
        leaves = "" if own.parent is None else f"{own.parent + 1}"
        leaves += "" if own.split_step is None else f" at {moment(found, own.split_step)}"
        numbers = f"{len(own.members):,}", percent(own.probability), quantity(distance)
        rows.append([str(k + 1), str(study.y[own.medoid].id), leaves, *numbers])
    heads = ["Branch", "Central particle", "Leaves branch", "Particles", "Probability"]
    return [*heads, _from_a(study)], rows


def particle_table(study: EnsembleStudy, most: int) -> Cells:
    """The farthest first."""
    distances, y = study.comparison.distances_y, study.y
    rows = [
        [
            str(y[k].id),
            *[str(study.x[study.partners[k]].id)] * (len(study.x) > 1),
            str(study.branches.labels[k] + 1),
            *[percent(y.weights[k])] * y.is_weighted,
            quantity(distances[k], digits=4),
        ]
        for k in np.argsort(-distances, kind="stable")[:most]
    ]
    heads = ["Particle", *["Partner in A"] * (len(study.x) > 1), "Branch"]
    return [*heads, *["Weight"] * y.is_weighted, _from_a(study)], rows


def _from_a(study: EnsembleStudy) -> str:
    unit = study.comparison.diagnostics["units"]["value"]
    return f"From A ({unit})" if unit else "From A"
