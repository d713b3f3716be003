"""The local metric that suits each geometry that a space can declare."""

from warplens.data import LatentSpace
from warplens.data.space import Geometry
from warplens.metrics.angular import HaversineMetric, SphericalMetric
from warplens.metrics.base import LatentMetric
from warplens.metrics.belief import GaussianBeliefMetric
from warplens.metrics.fitted import MahalanobisMetric, StandardizedMetric
from warplens.metrics.graph_geodesic import GraphGeodesicMetric
from warplens.metrics.norms import EuclideanMetric
from warplens.metrics.wrappers import SubspaceMetric

_BY_GEOMETRY: dict[Geometry, type[LatentMetric]] = {
    "euclidean": EuclideanMetric,
    "unscaled": StandardizedMetric,
    "correlated": MahalanobisMetric,
    "spherical": SphericalMetric,
    "geographic": HaversineMetric,
    "gaussian": GaussianBeliefMetric,
    "manifold": GraphGeodesicMetric,
}


def metric_for(space: LatentSpace) -> LatentMetric:
    metric = _BY_GEOMETRY[space.geometry or "unscaled"]()
    if space.dimension_mask is None or all(space.dimension_mask):
        return metric
    return SubspaceMetric(base_metric=metric, dimension_mask=space.dimension_mask)
