"""warplens: how do these trajectories differ, where, and can I trust the number?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from warplens.analysis.audit import Tuned, audit, choose_measure, twin_ranks
    from warplens.analysis.clusters import cluster, review
    from warplens.analysis.corridors import traclus
    from warplens.analysis.ensembles import compare_ensembles, find_branches, study_ensembles
    from warplens.analysis.health import check_health, fix
    from warplens.analysis.mismatch import explain
    from warplens.analysis.space_map import SpaceMap, fit_map
    from warplens.app.serve import serve as serve
    from warplens.data import Collection, Ensemble, LatentSpace, Trajectory
    from warplens.edit import (
        Transitions,
        barycenter,
        blend,
        cut_points,
        exemplar,
        feasibility,
        retime,
        splice,
        transfer,
    )
    from warplens.errors import InputError
    from warplens.io import load, open_shards, save
    from warplens.learned.loss import SoftDTWLoss as SoftDTWLoss
    from warplens.learned.measures import T2VecMeasure as T2VecMeasure
    from warplens.learned.measures import TrjSRMeasure as TrjSRMeasure
    from warplens.learned.measures import open_model as open_model
    from warplens.learned.training import train as train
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
    from warplens.search import Cache, Index, MatrixJob

# Without those that need Panel or PyTorch.
__all__ = [
    "ActionConditionedMetric",
    "BandWindow",
    "Cache",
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
    "Ensemble",
    "EuclideanMetric",
    "FrechetMeasure",
    "GaussianBeliefMetric",
    "GeodesicMetric",
    "GraphGeodesicMetric",
    "HausdorffMeasure",
    "HaversineMetric",
    "Index",
    "InputError",
    "ItakuraWindow",
    "LCSSMeasure",
    "LatentMetric",
    "LatentSpace",
    "MahalanobisMetric",
    "MatrixJob",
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
    "Transitions",
    "TransportMeasure",
    "Tuned",
    "VelocityAugmentedMetric",
    "WidenedBandWindow",
    "audit",
    "barycenter",
    "blend",
    "check_health",
    "choose_measure",
    "cluster",
    "compare_ensembles",
    "cut_points",
    "exemplar",
    "explain",
    "feasibility",
    "find_branches",
    "fit_map",
    "fix",
    "load",
    "measure",
    "open_shards",
    "preset",
    "recommended",
    "retime",
    "review",
    "save",
    "splice",
    "study_ensembles",
    "traclus",
    "transfer",
    "twin_ranks",
]

# All is imported on first use, so that nobody waits for what they do not need. The names that are
# not listed here are those of local metrics, and of measures and their parts.
_ON_USE = {
    "analysis.audit": "Tuned audit choose_measure twin_ranks",
    "analysis.clusters": "cluster review",
    "analysis.corridors": "traclus",
    "analysis.ensembles": "compare_ensembles find_branches study_ensembles",
    "analysis.health": "check_health fix",
    "analysis.mismatch": "explain",
    "analysis.space_map": "SpaceMap fit_map",
    "app.serve": "serve",
    "data": "Collection Ensemble LatentSpace Trajectory",
    "edit": "Transitions barycenter blend cut_points exemplar feasibility retime splice transfer",
    "errors": "InputError",
    "io": "load open_shards save",
    "learned.loss": "SoftDTWLoss",
    "learned.measures": "T2VecMeasure TrjSRMeasure open_model",
    "learned.training": "train",
    "search": "Cache Index MatrixJob",
}
_HOMES = {name: "metrics" if name.endswith("Metric") else "measures" for name in __all__}
_HOMES |= {name: module for module, names in _ON_USE.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        found = globals()[name] = getattr(import_module(f"warplens.{_HOMES[name]}"), name)
        return found
    if name in ("errors", "io", "progress", "runtime"):
        return import_module(f"warplens.{name}")
    raise AttributeError(f"module 'warplens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_HOMES)
