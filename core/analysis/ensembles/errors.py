"""How far each particle is from its partner at each step, and whether by shape or by timing."""

from dataclasses import dataclass

import numpy as np

from warplens.analysis.ensembles.horizon import Horizon
from warplens.analysis.ensembles.in_step import InStep
from warplens.analysis.ensembles.weighted import quantiles
from warplens.arrays import Floats, Ints
from warplens.data import Ensemble
from warplens.measures import Measure
from warplens.progress import stage

BANDS = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True, eq=False)
class HorizonErrors:
    """The local metric between each particle and its partner; NaN where there is no such pair.

    Attributes:
        errors: (particle, step).
        bands: (5, step) their weighted quantiles: 5%, 25%, the median, 75% and 95%.
        medians: (branch, step) their weighted median in each branch.
    """

    horizon: Horizon
    errors: Floats
    bands: Floats
    medians: Floats

    @classmethod
    def of(cls, horizon: Horizon, errors: Floats, weights: Floats, labels: Ints) -> "HorizonErrors":
        bands = quantiles(errors, weights, BANDS)
        groups = (labels == k for k in range(labels.max() + 1))
        medians = [quantiles(errors[own], weights[own], [0.5])[0] for own in groups]
        return cls(horizon, errors, bands, np.array(medians))


@dataclass(frozen=True, eq=False)
class Alignments:
    """Each particle aligned with its partner. A score is NaN if no states were paired."""

    shape: Floats
    timing: Floats
    errors: HorizonErrors


def errors_in_step(x: Ensemble, y: Ensemble, partners: Ints, in_step: InStep) -> Floats:
    errors = np.empty((len(y), len(in_step.horizon)))
    for i in np.unique(partners):
        partner = in_step.track(x[i])
        for j in np.flatnonzero(partners == i):
            errors[j] = in_step.gaps(partner, in_step.track(y[j]))
    return errors


def align_all(
    x: Ensemble, y: Ensemble, partners: Ints, measure: Measure, horizon: Horizon, labels: Ints
) -> Alignments:
    shape, timing = np.full((2, len(y)), np.nan)
    errors = np.full((len(y), len(horizon)), np.nan)
    with stage("Aligning particles", len(y)) as advance:
        for j, (i, run) in enumerate(zip(partners, y, strict=True)):
            advance(1)
            result = measure.compare(x[i], run)
            if result.alignment is None or result.shape_distortion is None:
                continue
            shape[j], timing[j] = result.shape_distortion, result.timing_distortion
            own = np.searchsorted(run.steps, result.alignment[:, 1])
            sums, counts = (np.bincount(own, w, len(run.steps)) for w in (result.local_costs, None))
            means = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)
            is_there, positions = horizon.positions(run)
            errors[j, is_there] = means[positions.round().astype(np.int64)]
    return Alignments(shape, timing, HorizonErrors.of(horizon, errors, y.weights, labels))
