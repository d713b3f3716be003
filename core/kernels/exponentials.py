"""exp and log on `Lanes`, for the arguments that a soft minimum has. Numba's own are scalar."""

import math

from warplens.kernels.jit import inline
from warplens.kernels.lanes import Lanes, multiply_add, times_power_of_two, where
from warplens.kernels.wavefront import splat

_NEGLIGIBLE = -100.0  # Also keeps the squares below clear of slow, subnormal numbers.
_ROUNDER = 1.5 * 2.0**52  # Adding it rounds to a whole number, and leaves that in the low bits.
_LOG_2 = math.log(2)

# Both series split into even and odd terms, highest first, which halves the chain of latencies.
_EXP = tuple((1 / math.factorial(k), 1 / math.factorial(k + 1)) for k in range(12, -1, -2))
_ATANH = tuple((2 / (2 * k + 1), 2 / (2 * k + 3)) for k in range(10, -1, -2))


@inline
def _polynomial(terms: tuple[tuple[float, float], ...], x: Lanes) -> Lanes:
    square, even, odd = x * x, splat(terms[0][0]), splat(terms[0][1])
    for k in range(1, len(terms)):
        even, odd = multiply_add(even, square, terms[k][0]), multiply_add(odd, square, terms[k][1])
    return multiply_add(odd, x, even)


@inline
def exp_of_negative(x: Lanes) -> Lanes:
    """exp(x) for x ≤ 0. NaN, which is what ∞ − ∞ gives, counts as far below zero."""
    x = max(x, _NEGLIGIBLE)
    rounded = multiply_add(x, 1 / _LOG_2, _ROUNDER)
    rest = multiply_add(rounded - _ROUNDER, -_LOG_2, x)
    return times_power_of_two(_polynomial(_EXP, rest), rounded)


@inline
def log_one_plus(x: Lanes) -> Lanes:
    """log(1 + x) for x from 0 to 2, as log c + 2 atanh((1 + x − c) / (1 + x + c)), c = 1 or 2."""
    near_one = x < math.sqrt(2) - 1
    shift = where(near_one, 0.0, 1.0)
    z = (x - shift) / (x + 2 + shift)
    return multiply_add(z, _polynomial(_ATANH, z * z), shift * _LOG_2)
