"""Norms of the plain difference. They suit dimensions that share a scale."""

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.kernels.norms import CHEBYSHEV, CITYBLOCK, SQUARED
from warplens.metrics.base import LatentMetric


class PlainMetric(LatentMetric):
    """A metric whose `embed` changes nothing."""

    takes_any_dimension = has_gradient = True

    def pull_back(self, trajectory: Trajectory, gradient: Floats) -> Floats:
        return gradient


class EuclideanMetric(PlainMetric):
    """The straight-line distance, ‖x − y‖."""

    key, title = "euclidean", "Euclidean"
    is_euclidean = True


class SquaredEuclideanMetric(PlainMetric):
    """‖x − y‖², with no root taken at the end."""

    key, title = "sqeuclidean", "Squared Euclidean"
    norm = SQUARED
    is_metric = False


class CityblockMetric(PlainMetric):
    """The sum of absolute differences."""

    key, title = "cityblock", "L1 (city block)"
    norm = CITYBLOCK


class ChebyshevMetric(PlainMetric):
    """The largest absolute difference."""

    key, title = "chebyshev", "L∞ (Chebyshev)"
    norm = CHEBYSHEV
