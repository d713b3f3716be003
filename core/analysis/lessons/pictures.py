"""What a lesson shows: numbers, curves, tables of costs and free space."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from warplens.analysis.free_space import FreeSpace, FreeSpaceRaster
from warplens.analysis.viewport import Span, Viewport
from warplens.analysis.walk import Walk
from warplens.arrays import Bools, Floats
from warplens.data.resampling import interpolate
from warplens.measures import DTWMeasure, TrajectoryComparison

Limits = tuple[float, float, float, float]  # Left, right, bottom, top.

STEPS = "Step of A", "Step of B"
_PIXELS = 320, 240


class Reading(NamedTuple):
    """A number. One with a `style` is also charted against the lesson's control, in that style."""

    label: str
    value: float
    style: str = ""
    note: str = ""


class Line(NamedTuple):
    name: str
    style: str
    points: Floats


@dataclass(frozen=True, eq=False)
class Plot:
    """Lines within fixed limits, so that nothing rescales while a control moves.

    Attributes:
        links: (L, 2, 2) both ends of each pairing.
        worst: Which of them decides the value, if one does.
        is_map: Whether both axes have one scale.
        obstacle: A disc's centre and radius.
    """

    heading: str
    axes: tuple[str, str]
    limits: Limits
    lines: Sequence[Line]
    links: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    worst: int | None = None
    is_map: bool = False
    obstacle: tuple[float, float, float] | None = None


@dataclass(frozen=True, eq=False)
class Matrix:
    """A value for each pair, which `scale` names, and a path through them."""

    heading: str
    scale: str
    values: Floats
    path: Floats = field(default_factory=lambda: np.empty((0, 2)))
    admissible: Bools | None = None
    axes: tuple[str, str] = STEPS


@dataclass(frozen=True, eq=False)
class Diagram:
    """The free space at one ε. The path is empty if none gets through."""

    raster: FreeSpaceRaster
    path: Floats
    bottleneck: Floats


Picture = Plot | Matrix | Diagram


def pairing(
    heading: str,
    limits: Limits,
    a: Floats,
    b: Floats,
    result: TrajectoryComparison,
    names: str = "AB",
) -> Plot:
    """Two routes in the plane, or two series against their steps, and what a measure paired."""
    is_map = a.ndim == 2
    lines = [
        Line(name, name.lower(), states if is_map else over_steps(states))
        for name, states in zip(names, (a, b), strict=True)
    ]
    walk = Walk.of(result)
    links = ends(lines[0].points, lines[1].points, walk.positions[walk.pairs])
    axes = ("x", "y") if is_map else ("Step", "Value")
    worst = walk.worst if walk.is_maximum else None
    return Plot(heading, axes, limits, lines, links, worst, is_map)


def ends(a: Floats, b: Floats, positions: Floats) -> Floats:
    """(L, 2, 2) where A and B are at these pairs of positions."""
    return np.stack([interpolate(a, positions[:, 0]), interpolate(b, positions[:, 1])], axis=1)


def over_steps(series: Floats) -> Floats:
    return np.column_stack([np.arange(len(series)), series])


def costs(
    a: Floats, b: Floats, dtw: TrajectoryComparison, admissible: Bools | None = None
) -> Matrix:
    values = DTWMeasure().cost_matrix(a, b)
    return Matrix("DTW’s path", "Cost", values, Walk.of(dtw).positions, admissible)


def diagram(space: FreeSpace, epsilon: float) -> Diagram:
    walk = Walk.of(space.frechet)
    spans = (
        Span(0, last, pixels) for last, pixels in zip(walk.positions[-1], _PIXELS, strict=True)
    )
    path = walk.positions[: None if space.has_path(epsilon) else 0]
    return Diagram(space.raster(epsilon, Viewport(*spans)), path, walk.positions[walk.worst_rows])
