"""Two drawn curves under five measures, and a walk along them with the leash."""

from dataclasses import dataclass

import numpy as np

from warplens.analysis.free_space import FreeSpace
from warplens.analysis.lessons.boards import PLANE
from warplens.analysis.lessons.pictures import Picture, Reading, costs, diagram, ends, pairing
from warplens.analysis.walk import Walk
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import interpolate, positions_of
from warplens.measures import DiscreteFrechetMeasure, DTWMeasure, FrechetMeasure, HausdorffMeasure

WALKS = {each.key: each.title for each in (DTWMeasure, DiscreteFrechetMeasure, FrechetMeasure)}
_GLIDING_FRAMES = 120


@dataclass(frozen=True, eq=False)
class Stroll:
    """A row for each frame of a walk.

    Attributes:
        ends: (L, 2, 2) where A and B stand.
        totals: The sum of the leashes so far, or the longest so far.
    """

    positions: Floats
    ends: Floats
    leashes: Floats
    totals: Floats
    is_maximum: bool


@dataclass(frozen=True, eq=False)
class Study:
    readings: dict[str, Reading]
    pairs: int
    pictures: list[Picture]
    stroll: Stroll


def study(a: Floats, b: Floats, walker: str, epsilon: float | None) -> Study:
    """`walker` is one of `WALKS`. Without an ε, the free space is at the Fréchet distance."""
    space = FreeSpace(FrechetMeasure(), Trajectory(a), Trajectory(b))
    dtw, discrete = DTWMeasure().compare(a, b), DiscreteFrechetMeasure().compare(a, b)
    normalized = DTWMeasure(normalize="path_length").distance(a, b)
    hausdorff = HausdorffMeasure().distance(a, b)
    readings = {
        "dtw": Reading("Raw DTW", dtw.value, note="sum of the leashes"),
        "dtw_normalized": Reading("Normalised DTW", normalized, note="their mean"),
        "discrete_frechet": Reading("Discrete Fréchet", discrete.value, note="longest, hopping"),
        "frechet": Reading("Continuous Fréchet", space.distance, note="longest, gliding"),
        "hausdorff": Reading("Hausdorff", hausdorff, note="points in any order"),
    }
    walked = dict(zip(WALKS, (dtw, discrete, space.frechet), strict=True))[walker]
    pictures: list[Picture] = [
        pairing("Two curves", (0, PLANE.width, 0, PLANE.height), a, b, walked),
        costs(a, b, dtw),
        diagram(space, space.distance if epsilon is None else epsilon),
    ]
    stroll = _stroll(a, b, Walk.of(walked), glides=walked is space.frechet)
    return Study(readings, len(Walk.of(dtw).pairs), pictures, stroll)


def _stroll(a: Floats, b: Floats, walk: Walk, glides: bool) -> Stroll:
    if not glides:
        standing = ends(a, b, walk.positions)
        return Stroll(walk.positions, standing, walk.costs, walk.totals, walk.is_maximum)
    # The leash is longest at a corner of the path, so the frames include them all.
    progress = walk.positions.sum(axis=1)
    evenly = positions_of(np.linspace(0, progress[-1], _GLIDING_FRAMES), progress)
    positions = interpolate(walk.positions, np.union1d(evenly, np.arange(len(progress))))
    standing = ends(a, b, positions)
    leashes = np.linalg.norm(standing[:, 0] - standing[:, 1], axis=1)
    return Stroll(positions, standing, leashes, np.maximum.accumulate(leashes), is_maximum=True)
