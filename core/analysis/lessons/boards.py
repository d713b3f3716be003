"""Where two curves are drawn, and how a drawing is written in a link."""

from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats
from warplens.errors import InputError

FEWEST_POINTS = 2


class Board(NamedTuple):
    """A drawing is written "x,y/x,y:x,y/x,y", or with heights alone on a board of series.

    Attributes:
        decimals: How finely a point can be placed.
        most: The most points that a curve may have.
    """

    width: int
    height: int
    decimals: int
    most: int
    is_series: bool
    opening: str

    def read(self, drawing: str) -> tuple[Floats, Floats]:
        """A's states and B's."""
        try:
            a, b = map(self._curve, drawing.split(":", 2))
        except ValueError:
            within = f"0 to {self.height}"
            within = within if self.is_series else f"0,0 to {self.width},{self.height}"
            raise InputError(
                f"A drawing needs two curves of {FEWEST_POINTS} to {self.most} points, each from "
                f"{within}. Put / between points, and : between the curves."
            ) from None
        return a, b

    def tidy(self, drawing: str) -> str:
        """The shortest text that reads the same."""
        return ":".join(
            "/".join(",".join(f"{value:g}" for value in np.atleast_1d(point)) for point in curve)
            for curve in self.read(drawing)
        )

    def _curve(self, text: str) -> Floats:
        corner = [self.height] if self.is_series else [self.width, self.height]
        points = np.array([each.split(",", 2) for each in text.split("/", self.most)], np.float64)
        fits = FEWEST_POINTS <= len(points) <= self.most and points.shape[1] == len(corner)
        if not (fits and ((points >= 0) & (points <= corner)).all()):
            raise ValueError(text)
        return np.abs(points.squeeze()).round(self.decimals)  # No −0.


PLANE = Board(
    width=14,
    height=10,
    decimals=2,
    most=24,
    is_series=False,
    opening="1,2/2.5,5.5/4.5,7/6.5,7/8.5,5/10.5,3/13,6:"
    "2,1/3.6,4.2/5.4,6/7.6,7.4/6.2,8.6/3.6,8/7.4,4.2/9.6,1.8/12,3.2/13.4,5",
)
SERIES = Board(
    width=7, height=9, decimals=0, most=8, is_series=True, opening="0/2/7/5/1/1:1/3/5/9/2"
)
