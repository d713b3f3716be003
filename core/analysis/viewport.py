"""Sampling the plane of A's steps against B's, no more finely than a screen can show it."""

import math
from typing import NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints


class Span(NamedTuple):
    """A stretch of one trajectory on so many pixels. Step k covers k − ½ to k + ½."""

    start: float
    end: float
    pixels: int

    @classmethod
    def whole(cls, steps: int, pixels: int) -> "Span":
        return cls(-0.5, steps - 0.5, pixels)

    def narrowed(self, start: float, end: float) -> "Span":
        """The part of this span between two positions; all of it, if there is no such part."""
        start, end = max(start, self.start), min(end, self.end)
        return Span(start, end, self.pixels) if start < end else self

    def cells(self, steps: int) -> "Span":
        """The whole steps that this span touches, each on one pixel at most."""
        first = min(max(math.floor(self.start + 0.5), 0), steps - 1)
        last = min(max(math.ceil(self.end - 0.5), first), steps - 1)
        return Span(first - 0.5, last + 0.5, min(self.pixels, last - first + 1))

    @property
    def centres(self) -> Floats:
        """The position at the centre of each pixel."""
        return self.start + (np.arange(self.pixels) + 0.5) * ((self.end - self.start) / self.pixels)

    @property
    def steps(self) -> Ints:
        """The step at the centre of each pixel."""
        return np.rint(self.centres).astype(np.int64)


class Viewport(NamedTuple):
    """A rectangle of that plane. Rasters over it have a row per pixel of A."""

    a: Span
    b: Span

    def cells(self, steps_a: int, steps_b: int) -> "Viewport":
        return Viewport(self.a.cells(steps_a), self.b.cells(steps_b))
