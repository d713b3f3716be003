"""TRACLUS: the corridors that parts of many trajectories share."""

from warplens.analysis.corridors.finding import traclus
from warplens.analysis.corridors.result import Corridors

__all__ = ["Corridors", "traclus"]
