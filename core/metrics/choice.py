"""From whatever may stand for a local metric to the metric itself."""

from typing import Any

import numpy as np

from warplens.declared import look_up
from warplens.errors import InputError
from warplens.metrics.base import LatentMetric
from warplens.metrics.custom import CallableMetric
from warplens.metrics.precomputed import PrecomputedMetric


def as_metric(given: Any) -> LatentMetric:
    """A metric from its name, its class, a function of two states, or a matrix of costs."""
    from warplens.metrics import CODE_METRICS, METRICS  # Some are built on this function.

    if isinstance(given, LatentMetric):
        return given
    if isinstance(given, type) and issubclass(given, LatentMetric):
        return given()
    if callable(given):
        return CallableMetric(function=given)
    if isinstance(given, np.ndarray):
        return PrecomputedMetric(costs=given)
    if isinstance(given, str) and given in CODE_METRICS:
        name = CODE_METRICS[given].__name__
        raise InputError(f"The {given} metric needs more than its name. Give wl.{name}(...).")
    return look_up(METRICS, given, "local metric")()
