"""Local metrics: how far apart two states are."""

from warplens.declared import registry
from warplens.metrics.angular import CosineMetric, HaversineMetric, SphericalMetric
from warplens.metrics.base import LatentMetric
from warplens.metrics.fitted import MahalanobisMetric, StandardizedMetric
from warplens.metrics.norms import (
    ChebyshevMetric,
    CityblockMetric,
    EuclideanMetric,
    SquaredEuclideanMetric,
)

METRICS: dict[str, type[LatentMetric]] = registry(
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

__all__ = [
    "METRICS",
    "ChebyshevMetric",
    "CityblockMetric",
    "CosineMetric",
    "EuclideanMetric",
    "HaversineMetric",
    "LatentMetric",
    "MahalanobisMetric",
    "SphericalMetric",
    "SquaredEuclideanMetric",
    "StandardizedMetric",
]
