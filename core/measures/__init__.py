"""Measures, windows and the result record."""

from warplens.measures.base import Measure
from warplens.measures.continuous_frechet import FrechetMeasure
from warplens.measures.dtw import DTWMeasure
from warplens.measures.edwp import EDwPMeasure
from warplens.measures.frechet import DiscreteFrechetMeasure
from warplens.measures.hausdorff import HausdorffMeasure
from warplens.measures.pointwise import PointwiseMeasure
from warplens.measures.recipe import recommended
from warplens.measures.result import TrajectoryComparison
from warplens.measures.settings import MEASURES, measure
from warplens.measures.transport import TransportMeasure
from warplens.measures.windows import WINDOWS, BandWindow, TimestampWindow, Window

__all__ = [
    "MEASURES",
    "WINDOWS",
    "BandWindow",
    "DTWMeasure",
    "DiscreteFrechetMeasure",
    "EDwPMeasure",
    "FrechetMeasure",
    "HausdorffMeasure",
    "Measure",
    "PointwiseMeasure",
    "TimestampWindow",
    "TrajectoryComparison",
    "TransportMeasure",
    "Window",
    "measure",
    "recommended",
]
