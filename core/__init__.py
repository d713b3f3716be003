"""warplens: how do these trajectories differ, where, and can I trust the number?"""

from warplens.analysis.health import check_health, fix
from warplens.analysis.space_map import SpaceMap, fit_map
from warplens.data import Collection, LatentSpace, Trajectory
from warplens.errors import InputError
from warplens.io import load, save
from warplens.measures import (
    BandWindow,
    DiscreteFrechetMeasure,
    DTWMeasure,
    FrechetMeasure,
    Measure,
    PointwiseMeasure,
    TimestampWindow,
    TrajectoryComparison,
    measure,
    recommended,
)
from warplens.metrics import (
    ChebyshevMetric,
    CityblockMetric,
    CosineMetric,
    EuclideanMetric,
    HaversineMetric,
    LatentMetric,
    MahalanobisMetric,
    SphericalMetric,
    SquaredEuclideanMetric,
    StandardizedMetric,
)

__all__ = [
    "BandWindow",
    "ChebyshevMetric",
    "CityblockMetric",
    "Collection",
    "CosineMetric",
    "DTWMeasure",
    "DiscreteFrechetMeasure",
    "EuclideanMetric",
    "FrechetMeasure",
    "HaversineMetric",
    "InputError",
    "LatentMetric",
    "LatentSpace",
    "MahalanobisMetric",
    "Measure",
    "PointwiseMeasure",
    "SpaceMap",
    "SphericalMetric",
    "SquaredEuclideanMetric",
    "StandardizedMetric",
    "TimestampWindow",
    "Trajectory",
    "TrajectoryComparison",
    "check_health",
    "fit_map",
    "fix",
    "load",
    "measure",
    "recommended",
    "save",
]
