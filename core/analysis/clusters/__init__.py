"""Groups of whole trajectories, and those that belong to none or are there twice."""

from warplens.analysis.clusters.clustering import Clustering, cluster
from warplens.analysis.clusters.queue import Review
from warplens.analysis.clusters.reviewing import review

__all__ = ["Clustering", "Review", "cluster", "review"]
