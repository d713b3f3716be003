"""TRACLUS: the corridors that parts of many trajectories share."""

from warplens.analysis.corridors.finding import Corridor, Corridors, traclus

__all__ = ["Corridor", "Corridors", "traclus"]
