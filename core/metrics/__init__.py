"""Local metrics: how far apart two states are."""

from warplens.declared import registry
from warplens.metrics.actions import ActionConditionedMetric
from warplens.metrics.angular import CosineMetric, HaversineMetric, SphericalMetric
from warplens.metrics.base import LatentMetric
from warplens.metrics.belief import GaussianBeliefMetric
from warplens.metrics.custom import CallableMetric
from warplens.metrics.fitted import MahalanobisMetric, StandardizedMetric
from warplens.metrics.geodesic import GeodesicMetric, PullbackMetric
from warplens.metrics.graph_geodesic import GraphGeodesicMetric
from warplens.metrics.norms import (
    ChebyshevMetric,
    CityblockMetric,
    EuclideanMetric,
    SquaredEuclideanMetric,
)
from warplens.metrics.precomputed import PrecomputedMetric
from warplens.metrics.task import TaskAwareMetric
from warplens.metrics.velocity import VelocityAugmentedMetric
from warplens.metrics.wrappers import SubspaceMetric

# These need nothing but the states, and have no settings of their own.
STATE_METRICS: dict[str, type[LatentMetric]] = registry(
    EuclideanMetric,
    SquaredEuclideanMetric,
    CityblockMetric,
    ChebyshevMetric,
    CosineMetric,
    StandardizedMetric,
    MahalanobisMetric,
    SphericalMetric,
    HaversineMetric,
)
_OTHERS: dict[str, type[LatentMetric]] = registry(
    GaussianBeliefMetric,
    VelocityAugmentedMetric,
    ActionConditionedMetric,
    GraphGeodesicMetric,
    GeodesicMetric,
    PullbackMetric,
    TaskAwareMetric,
    SubspaceMetric,
    CallableMetric,
    PrecomputedMetric,
)
METRICS = STATE_METRICS | {key: kind for key, kind in _OTHERS.items() if not kind.needs_code}
CODE_METRICS = {key: kind for key, kind in _OTHERS.items() if kind.needs_code}
# What flat settings can nest inside another metric: those, and the metric of every geometry.
BASE_METRICS = STATE_METRICS | registry(GaussianBeliefMetric, GraphGeodesicMetric)

__all__ = [
    "BASE_METRICS",
    "CODE_METRICS",
    "METRICS",
    "STATE_METRICS",
    "ActionConditionedMetric",
    "CallableMetric",
    "ChebyshevMetric",
    "CityblockMetric",
    "CosineMetric",
    "EuclideanMetric",
    "GaussianBeliefMetric",
    "GeodesicMetric",
    "GraphGeodesicMetric",
    "HaversineMetric",
    "LatentMetric",
    "MahalanobisMetric",
    "PrecomputedMetric",
    "PullbackMetric",
    "SphericalMetric",
    "SquaredEuclideanMetric",
    "StandardizedMetric",
    "SubspaceMetric",
    "TaskAwareMetric",
    "VelocityAugmentedMetric",
]
