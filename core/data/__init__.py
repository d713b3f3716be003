"""Trajectories, collections of them, and the spaces that they live in."""

from warplens.data.collection import Collection, CollectionLike, as_collection, as_trajectories
from warplens.data.ensemble import Ensemble
from warplens.data.space import LatentSpace
from warplens.data.trajectory import Trajectory, TrajectoryLike, as_trajectory

__all__ = [
    "Collection",
    "CollectionLike",
    "Ensemble",
    "LatentSpace",
    "Trajectory",
    "TrajectoryLike",
    "as_collection",
    "as_trajectories",
    "as_trajectory",
]
