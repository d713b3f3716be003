"""Measures, windows and the result record."""

from warplens.measures.base import Measure
from warplens.measures.continuous_frechet import FrechetMeasure
from warplens.measures.dtw import DTWMeasure
from warplens.measures.edwp import EDwPMeasure
from warplens.measures.erp import ERPMeasure
from warplens.measures.frechet import DiscreteFrechetMeasure
from warplens.measures.hausdorff import HausdorffMeasure
from warplens.measures.pdtw import PDTWMeasure
from warplens.measures.pointwise import PointwiseMeasure
from warplens.measures.presets import preset
from warplens.measures.recipe import recommended
from warplens.measures.result import TrajectoryComparison
from warplens.measures.settings import MEASURES, measure
from warplens.measures.soft_dtw import SoftDTWDivergenceMeasure, SoftDTWMeasure
from warplens.measures.thresholded import EDRMeasure, LCSSMeasure
from warplens.measures.transport import TransportMeasure
from warplens.measures.twed import TWEDMeasure
from warplens.measures.windows import (
    WINDOWS,
    BandWindow,
    ItakuraWindow,
    TimestampWindow,
    WidenedBandWindow,
    Window,
)

__all__ = [
    "MEASURES",
    "WINDOWS",
    "BandWindow",
    "DTWMeasure",
    "DiscreteFrechetMeasure",
    "EDRMeasure",
    "EDwPMeasure",
    "ERPMeasure",
    "FrechetMeasure",
    "HausdorffMeasure",
    "ItakuraWindow",
    "LCSSMeasure",
    "Measure",
    "PDTWMeasure",
    "PointwiseMeasure",
    "SoftDTWDivergenceMeasure",
    "SoftDTWMeasure",
    "TWEDMeasure",
    "TimestampWindow",
    "TrajectoryComparison",
    "TransportMeasure",
    "WidenedBandWindow",
    "Window",
    "measure",
    "preset",
    "recommended",
]
