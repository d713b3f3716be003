"""Whether another ensemble goes where an ensemble's branches do, and how often."""

from typing import NamedTuple

import numpy as np

from warplens.analysis.ensembles.branches import Branches
from warplens.analysis.ensembles.distances import Distances
from warplens.arrays import Bools, Floats
from warplens.data import Ensemble

_REACH = 2  # Radii of a branch, within which a particle is like its own.


class Counterparts(NamedTuple):
    """For each branch. They rest on the other ensemble's particles, and not on its branches.

    Attributes:
        nearest: From the branch's medoid to the nearest of them.
        is_missing: Whether that is far beyond the branch's own particles.
        shares: The weight of those to which this medoid is the nearest.
    """

    nearest: Floats
    is_missing: Bools
    shares: Floats


def counterparts(found: Branches, other: Ensemble, distances: Distances) -> Counterparts:
    gaps = distances.between(tuple(found.ensemble[own.medoid] for own in found), other.particles)
    nearest = gaps.min(axis=1, where=other.weights > 0, initial=np.inf)
    rows = found.matrix[np.searchsorted(found.clustered, [own.medoid for own in found])]
    labels = found.labels[found.clustered]
    radii = np.array(
        [max(np.median(rows[k, labels == k]), found.usual_gap) for k in range(len(found))]
    )
    # Raw soft-DTW is not 0 from a particle to itself.
    own = rows.min(axis=1)
    is_missing = nearest - own > _REACH * (radii - own) + 1e-9 * np.abs(gaps).max()
    shares = np.eye(len(found))[:, gaps.argmin(axis=0)] @ other.weights
    return Counterparts(nearest, is_missing, shares)
