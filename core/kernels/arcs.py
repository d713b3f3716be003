"""Great-circle distances between unit vectors, from the shorter of ‖x − y‖ and ‖x + y‖."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from warplens.arrays import Floats
from warplens.kernels.blocks import fill_by_formula
from warplens.kernels.jit import compiled_methods, inline, kernel
from warplens.kernels.lanes import LANES, Lanes, bits, multiply_add, where
from warplens.kernels.wavefront import load, splat, store_value

_NEARLY_OPPOSITE = 4 - 1e-2  # Past this squared chord, what it lacks of 4 has too few digits.


def _arc_over_chord(longest_square: float, degree: int) -> tuple[float, ...]:
    """That ratio as a polynomial in the squared chord, highest power first; right to 1e-14."""
    fitted = Chebyshev.interpolate(
        lambda square: 2 * np.arcsin(np.sqrt(square) / 2) / np.sqrt(square),
        degree,
        [0, longest_square],
    )
    return tuple(fitted.convert(kind=Polynomial).coef[::-1].tolist())


# Numba's own arcsine is a scalar call. Chords of up to 400 km on Earth need few terms.
_SHORT_SQUARE = 4e-3
_SHORT, _ANY = _arc_over_chord(_SHORT_SQUARE, 3), _arc_over_chord(2, 17)


@inline
def _arc(square: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    ratio = splat(0.0)
    for coefficient in coefficients:
        ratio = multiply_add(ratio, square, coefficient)
    return ratio * math.sqrt(square)


@inline
def _angle(near: Lanes, far: Lanes) -> Lanes:
    """From the squared chords to a point and to its antipode."""
    arc = _arc(min(near, far), _ANY)
    return where(far < near, math.pi - arc, arc)


@inline
def angle_of(square: Lanes) -> Lanes:
    """From the squared chord alone, which costs half the digits at the antipode."""
    near = max(square, 0.0)
    if not bits(_SHORT_SQUARE < near):  # noqa: SIM300
        return _arc(near, _SHORT)
    return _angle(near, max(4.0 - near, 0.0))


@inline
def _squared_chords(x: Floats, i: int, sign: float, columns: Floats) -> Lanes:
    total = splat(0.0)
    for k in range(len(columns)):
        gap = sign * x[i, k] - load(columns, k * LANES)
        total = total + gap * gap
    return total


@compiled_methods
class _Arcs(NamedTuple):
    radius: float

    def against(self, x: Floats, i: int, columns: Floats) -> Lanes:
        near = _squared_chords(x, i, 1.0, columns)
        if not bits(_SHORT_SQUARE < near):  # noqa: SIM300
            return self.radius * _arc(near, _SHORT)
        return self.radius * _angle(near, _squared_chords(x, i, -1.0, columns))


@kernel
def fill_arcs(radius: float, x: Floats, y: Floats, out: Floats) -> None:
    """out[i · len(y) + j] = the arc from x[i] to y[j] on a sphere of this radius."""
    fill_by_formula(_Arcs(radius), x, y, out)


@kernel
def chords_to_arcs(radius: float, x: Floats, y: Floats, tile: Floats) -> None:
    """Turn a padded tile of squared chords into arcs."""
    cells, far = len(x) * len(y), np.empty(LANES)
    tile[cells : cells + LANES] = 0.0
    for start in range(0, cells, LANES):
        near = load(tile, start)
        store_value(far, 0, 4.0 - near)
        if bits(_NEARLY_OPPOSITE < near):  # noqa: SIM300
            for lane in range(LANES):
                if tile[start + lane] > _NEARLY_OPPOSITE:
                    i, j = divmod(start + lane, len(y))
                    far[lane] = 0.0
                    for k in range(x.shape[1]):
                        far[lane] += (x[i, k] + y[j, k]) ** 2
        store_value(tile, start, radius * _angle(near, load(far, 0)))
