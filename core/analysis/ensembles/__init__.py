"""Distributions over trajectories: how far apart two are, and which branches one has."""

from warplens.analysis.ensembles.branches import Branch, Branches, find_branches
from warplens.analysis.ensembles.comparison import EnsembleComparison, compare_ensembles
from warplens.analysis.ensembles.study import EnsembleStudy, study_ensembles
from warplens.data import Ensemble

__all__ = [
    "Branch",
    "Branches",
    "Ensemble",
    "EnsembleComparison",
    "EnsembleStudy",
    "compare_ensembles",
    "find_branches",
    "study_ensembles",
]
