"""Numbers that a caller passes as arguments, checked in one wording."""

import math
from numbers import Integral, Real

from warplens.errors import InputError


def as_count(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number{_range(least, most)}, not {value!r:.60}.")
    return int(value)


def as_number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    """A finite one."""
    if not (isinstance(value, Real) and least <= float(value) <= most and math.isfinite(value)):
        kind = "number" if most < math.inf else "finite number"
        raise InputError(f"{name} must be a {kind}{_range(least, most)}, not {value!r:.60}.")
    return float(value)


def _range(least: float, most: float) -> str:
    if most < math.inf:
        return f" from {least:,} to {most:,}"
    return f" of at least {least:,}" if least > -math.inf else ""
