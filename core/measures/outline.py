"""The polyline that stands in for a trajectory in the continuous Fréchet distance."""

from typing import NamedTuple, Self

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data.resampling import interpolate, positions_of
from warplens.kernels.simplification import simplify
from warplens.measures import great_circles


class Outline(NamedTuple):
    """A curve after subdividing its great circles, and then simplifying, as far as asked for.

    Attributes:
        vertices: The polyline.
        sag: How far subdividing left it below the unit sphere.
        leeway: A bound on the Fréchet distance by which simplifying moved it.
        origins: The position among the valid states of each vertex before simplifying.
        kept: Which of those vertices remain.
        beside: The position on the polyline that goes with each of them.
    """

    vertices: Floats
    sag: float = 0.0
    leeway: float = 0.0
    origins: Floats | None = None
    kept: Ints | None = None
    beside: Floats | None = None

    @classmethod
    def on_sphere(cls, points: Floats) -> Self:
        vertices, origins = great_circles.subdivide(points)
        return cls(vertices, sag=great_circles.sag(vertices), origins=origins)

    def simplified(self, tolerance: float) -> Self:
        kept, beside = simplify(self.vertices, tolerance)
        if len(kept) == len(self.vertices):
            return self
        vertices = self.vertices[kept]
        return self._replace(vertices=vertices, leeway=tolerance, kept=kept, beside=beside)

    def to_states(self, positions: Floats) -> Floats:
        """Positions on the polyline, as positions among the trajectory's valid states."""
        if self.kept is not None and self.beside is not None:
            whole = positions.astype(np.int64)
            between = positions_of(positions, self.beside)
            positions = np.where(whole == positions, self.kept[whole], between)
        return positions if self.origins is None else interpolate(self.origins, positions)

    def from_states(self, positions: Floats) -> Floats:
        if self.origins is not None:
            positions = positions_of(positions, self.origins)
        return positions if self.beside is None else interpolate(self.beside, positions)

    def points_at(self, positions: Floats) -> Floats:
        """The polyline's points for positions among the valid states."""
        return interpolate(self.vertices, self.from_states(positions))
