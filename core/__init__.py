"""warplens: how do these trajectories differ, where, and can I trust the number?"""

from importlib import import_module
from typing import Any

from warplens.analysis.health import check_health, fix
from warplens.analysis.space_map import SpaceMap, fit_map
from warplens.data import Collection, LatentSpace, Trajectory
from warplens.errors import InputError
from warplens.io import load, open_shards, save
from warplens.measures import (
    BandWindow,
    DiscreteFrechetMeasure,
    DTWMeasure,
    EDRMeasure,
    EDwPMeasure,
    ERPMeasure,
    FrechetMeasure,
    HausdorffMeasure,
    ItakuraWindow,
    LCSSMeasure,
    Measure,
    PDTWMeasure,
    PointwiseMeasure,
    SoftDTWDivergenceMeasure,
    SoftDTWMeasure,
    TimestampWindow,
    TrajectoryComparison,
    TransportMeasure,
    TWEDMeasure,
    WidenedBandWindow,
    measure,
    preset,
    recommended,
)
from warplens.metrics import (
    ActionConditionedMetric,
    CallableMetric,
    ChebyshevMetric,
    CityblockMetric,
    CosineMetric,
    EuclideanMetric,
    GaussianBeliefMetric,
    GeodesicMetric,
    GraphGeodesicMetric,
    HaversineMetric,
    LatentMetric,
    MahalanobisMetric,
    PrecomputedMetric,
    PullbackMetric,
    SphericalMetric,
    SquaredEuclideanMetric,
    StandardizedMetric,
    SubspaceMetric,
    TaskAwareMetric,
    VelocityAugmentedMetric,
)

__all__ = [
    "ActionConditionedMetric",
    "BandWindow",
    "CallableMetric",
    "ChebyshevMetric",
    "CityblockMetric",
    "Collection",
    "CosineMetric",
    "DTWMeasure",
    "DiscreteFrechetMeasure",
    "EDRMeasure",
    "EDwPMeasure",
    "ERPMeasure",
    "EuclideanMetric",
    "FrechetMeasure",
    "GaussianBeliefMetric",
    "GeodesicMetric",
    "GraphGeodesicMetric",
    "HausdorffMeasure",
    "HaversineMetric",
    "InputError",
    "ItakuraWindow",
    "LCSSMeasure",
    "LatentMetric",
    "LatentSpace",
    "MahalanobisMetric",
    "Measure",
    "PDTWMeasure",
    "PointwiseMeasure",
    "PrecomputedMetric",
    "PullbackMetric",
    "SoftDTWDivergenceMeasure",
    "SoftDTWMeasure",
    "SpaceMap",
    "SphericalMetric",
    "SquaredEuclideanMetric",
    "StandardizedMetric",
    "SubspaceMetric",
    "TWEDMeasure",
    "TaskAwareMetric",
    "TimestampWindow",
    "Trajectory",
    "TrajectoryComparison",
    "TransportMeasure",
    "VelocityAugmentedMetric",
    "WidenedBandWindow",
    "check_health",
    "fit_map",
    "fix",
    "load",
    "measure",
    "open_shards",
    "preset",
    "recommended",
    "save",
]

_ON_USE = (
    "search",
    "edit",
    "analysis.audit",
    "analysis.clusters",
    "analysis.corridors",
    "analysis.ensembles",
    "analysis.mismatch",
    "learned",
)


def __getattr__(name: str) -> Any:
    if name == "serve":
        return import_module("warplens.app.serve").serve
    for package in () if name.startswith("_") or name in _ON_USE else _ON_USE:
        module = import_module(f"warplens.{package}")
        if name in getattr(module, "__all__", ()):
            return getattr(module, name)
    raise AttributeError(f"module 'warplens' has no attribute {name!r}")
