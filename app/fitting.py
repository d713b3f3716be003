"""Fitting a measure on all that is loaded, without repeating what a change leaves as it was."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache

from warplens.app.declarations import Metrics
from warplens.app.files import Reading, pooled
from warplens.measures import Measure
from warplens.measures.settings import to_settings
from warplens.measures.thresholded import ThresholdedMeasure
from warplens.metrics import LatentMetric

_KEPT_FITS = 8


@dataclass(frozen=True)
class _Fit:
    """Equal for all measures that fit the same metric on the same states."""

    key: Hashable
    readings: tuple[Reading, ...]
    measure: Measure = field(compare=False)


class Fitter:
    """Gives what `measure.fit` gives, to the last bit."""

    def __init__(self, supplied: Metrics) -> None:
        self._supplied = supplied
        self._metric = lru_cache(_KEPT_FITS)(_fitted_metric)
        self._epsilon = lru_cache(_KEPT_FITS)(_suggested_epsilon)

    def fit(
        self, measure: Measure, readings: tuple[Reading, ...]
    ) -> tuple[Measure, dict[str, float]]:
        """The fitted measure, and the settings that the data suggest."""
        metric = measure.local_metric
        is_supplied = metric in self._supplied.values()  # Then it is more than its settings.
        identity = metric if is_supplied else tuple(to_settings(metric, "local_metric").items())
        key = identity, measure.preparation
        fitted = measure.replace(local_metric=self._metric(_Fit(key, readings, measure)))
        if not isinstance(fitted, ThresholdedMeasure):
            return fitted, {}
        suggested = {"epsilon": self._epsilon(_Fit(key, readings, fitted))}
        return fitted.replace(**suggested) if fitted.epsilon is None else fitted, suggested


def _fitted_metric(fit: _Fit) -> LatentMetric:
    return fit.measure.fit_metric(pooled(fit.readings))


def _suggested_epsilon(fit: _Fit) -> float:
    assert isinstance(fit.measure, ThresholdedMeasure)
    return fit.measure.suggest_epsilon(pooled(fit.readings))
