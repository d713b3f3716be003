"""What is worked out once for each trajectory. On short ones, NumPy's calls would cost more."""

import math

import numpy as np

from warplens.arrays import Floats
from warplens.kernels.jit import kernel, variable
from warplens.kernels.norms import between


@kernel
def skip_sides(prices: Floats, open_begin: bool) -> Floats:
    """The price of skipping each state, a spare field, and the border that those prices make."""
    sides, total = np.zeros((len(prices), 3)), 0.0
    for i in range(len(prices)):
        total += prices[i]
        sides[i, 0], sides[i, 2] = prices[i], 0.0 if open_begin else total
    return sides


@kernel
def gap_sides(norm: int, points: Floats, gap: Floats, open_begin: bool) -> Floats:
    """`skip_sides` where a state's price is its distance to the gap point."""
    prices = np.empty(len(points))
    for i in range(len(points)):
        prices[i] = between(norm, points, i, gap, variable(0))
    return skip_sides(prices, open_begin)


@kernel
def time_warp_sides(moves: Floats, times: Floats, nu: float, lam: float) -> Floats:
    """The price of skipping each state, from the distance to the one before it, and its time."""
    sides = np.empty((len(times), 2))
    for i in range(len(times)):
        sides[i, 0] = moves[i - 1] + nu * (times[i] - times[i - 1]) + lam if i else 0.0
        sides[i, 1] = times[i]
    return sides


@kernel
def unit_vectors(degrees: Floats, longitude: float, latitude: float) -> Floats:
    """As (east, north, up) at an origin; none at all if a latitude lies beyond a pole.

    Built from differences of degrees, the first two keep their digits down to millimetres, which
    Earth-centred ones do not.
    """
    points = np.empty((len(degrees), 3))
    sine, cosine = math.sin(math.radians(latitude)), math.cos(math.radians(latitude))
    for i in range(len(degrees)):
        if abs(degrees[i, 1]) > 90:
            return points[:0]
        turns = np.rint((degrees[i, 0] - longitude) / 360)
        east = math.radians(degrees[i, 0] - 360 * turns - longitude)
        north = math.radians(degrees[i, 1] - latitude)
        parallel = math.sin(math.radians(90 - abs(degrees[i, 1])))
        sag = 2 * parallel * math.sin(east / 2) ** 2
        points[i, 0] = parallel * math.sin(east)
        points[i, 1] = math.sin(north) + sag * sine
        points[i, 2] = math.cos(north) - sag * cosine
    return points
