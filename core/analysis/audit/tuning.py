"""Choosing a window or ε by cross-fitting, so that no query's label has a say in its own score."""

import math
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from warplens.analysis.audit.retrieval import query_scores
from warplens.analysis.audit.sample import Sample
from warplens.arrays import Floats, Ints
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.checks import check_measure
from warplens.measures.thresholded import ThresholdedMeasure

_WINDOW_SHARES = (0.2, 0.08, 0.03)  # Of the median length. The recommended one comes first.
_MATCHING_SHARES = (0.4, 0.03, 0.005)  # Of pairs of states, beside the suggested ε.
_MOST_TO_TUNE_ON = 80
_SAMPLED_PAIRS, _SAMPLED_STEPS = 60, 12


class Tuned:
    """A measure whose settings an audit chooses, as in `Tuned(measure, window=[2, 5, None])`.

    With no values given it tries several of ε if the measure needs one, and else of the window.
    The first setting wins ties, and is the one used where there are no labels.
    """

    def __init__(self, measure: Measure, **values: Iterable[Any]) -> None:
        check_measure(measure)
        self.measure = measure
        self.values = {k: list(v) if isinstance(v, Iterable) else [] for k, v in values.items()}
        if not all(self.values.values()):
            raise InputError("Give each parameter to tune a list of one or more values.")
        if not values and "window" not in measure.values():
            raise InputError(f"{measure.title} has no window or ε. Name what to tune, with values.")
        _combinations(measure, self.values)

    def candidates(self, sample: Sample) -> tuple[list[str], list[Measure]]:
        """The parameters that vary, and the fitted measure for each setting. No label is read."""
        fitted = self.measure.fit(sample.runs)
        values = self.values or self._usual_values(fitted, sample)
        built = _combinations(fitted, values)
        is_stale = values.keys() & {"local_metric", "z_normalize"}
        if is_stale:
            built = [each.fit(sample.runs) for each in _combinations(self.measure, values)]
        return list(values), built

    def _usual_values(self, fitted: Measure, sample: Sample) -> dict[str, list[Any]]:
        if isinstance(self.measure, ThresholdedMeasure) and self.measure.epsilon is None:
            others = np.quantile(_some_costs(fitted, sample), _MATCHING_SHARES)
            rounded = [fitted.values()["epsilon"], *(float(f"{each:.3g}") for each in others)]
            return {"epsilon": list(dict.fromkeys(rounded))}
        return {"window": [*usual_radii(sample), None]}


def usual_radii(sample: Sample) -> list[int]:
    return list(dict.fromkeys(math.ceil(share * sample.median_steps) for share in _WINDOW_SHARES))


def folds(sample: Sample) -> Ints:
    """0 or 1 for each trajectory. Groups stay whole, and without them labels split evenly."""
    rng = sample.random("folds")
    if "groups" in sample.names:
        groups, which = np.unique(sample.groups, return_inverse=True)
        return np.asarray(rng.permutation(len(groups))[which] % 2)
    return np.asarray(np.lexsort((rng.random(len(sample.runs)), sample.labels)).argsort() % 2)


def cross_fit(candidates: list[Measure], sample: Sample) -> tuple[list[Measure], Measure]:
    """The candidate for each fold, chosen within the other one, and the better of those two."""
    if not len(sample.queries) or len(candidates) == 1:
        return candidates[:1] * 2, candidates[0]
    fold = folds(sample)
    merits = np.array([_merits(candidates, sample, np.flatnonzero(fold != k)) for k in (0, 1)])
    chosen = merits.argmax(axis=1)
    best = min(chosen, key=lambda k: (-merits[:, k].sum(), k))
    return [candidates[k] for k in chosen], candidates[best]


def _merits(candidates: list[Measure], sample: Sample, members: Ints) -> list[float]:
    """Each one's mean average precision among these trajectories alone."""
    part = sample.part(sample.some(_MOST_TO_TUNE_ON, "tuning", members))
    if not len(part.queries):
        part = part.ungrouped()  # One group cannot leave itself out.
    if not len(part.queries):
        return [0.0] * len(candidates)
    return [float(query_scores(each.pairwise(part.runs), part)[1].mean()) for each in candidates]


def _combinations(measure: Measure, values: dict[str, list[Any]]) -> list[Measure]:
    settings = (dict(zip(values, each, strict=True)) for each in product(*values.values()))
    return [measure.replace(**each) for each in settings]


def _some_costs(measure: Measure, sample: Sample) -> Floats:
    rng, costs = sample.random("costs"), []
    for _ in range(_SAMPLED_PAIRS):
        a, b = (sample.runs[k] for k in rng.choice(len(sample.runs), 2, replace=False))
        steps = (rng.choice(side.steps, _SAMPLED_STEPS) for side in (a, b))
        costs.append(measure.cost_matrix(a, b, *steps))  # type: ignore[arg-type]
    return np.array(costs)
