"""The gradient of a weighted sum of local costs."""

import math

from warplens.arrays import Floats, Ints
from warplens.kernels.jit import kernel
from warplens.kernels.norms import CHEBYSHEV, CITYBLOCK, SQUARED, between

_NEGLIGIBLE = 45.0  # No sum would notice a weight of exp(−45).


@kernel
def rounding_of(total: float, states: int) -> float:
    """How far rounding can set apart two sums along paths through so many states."""
    return 2e-15 * abs(total) * math.sqrt(states)


@kernel
def add_gradient(
    norm: int,
    x: Floats,
    y: Floats,
    opens: Ints,
    closes: Ints,
    excess: Floats,
    gamma: float,
    rounding: float,
    out: Floats,
    other: Floats,
) -> None:
    """out[i] += Σⱼ exp(−excess(i,j) / gamma) · ∂‖x[i] − y[j]‖ / ∂x[i]; zero at a norm's kinks.

    For the squared and Euclidean norms, `other` takes the same for y unless it is empty.
    """
    cutoff = max(_NEGLIGIBLE * gamma, rounding)
    at = -1
    for i in range(len(x)):
        for j in range(opens[i], closes[i]):
            at += 1
            if excess[at] > cutoff:
                continue
            weight = 1.0 if excess[at] <= rounding else math.exp(-excess[at] / gamma)
            cost = 0.5 if norm == SQUARED else between(norm, x, i, y, j)
            if cost == 0:
                continue
            if norm != CITYBLOCK and norm != CHEBYSHEV:
                for k in range(x.shape[1]):
                    out[i, k] += weight / cost * (x[i, k] - y[j, k])
                for k in range(x.shape[1] if len(other) else 0):
                    other[j, k] -= weight / cost * (x[i, k] - y[j, k])
                continue
            for k in range(x.shape[1]):
                gap = x[i, k] - y[j, k]
                if gap != 0 and (norm == CITYBLOCK or abs(gap) == cost):
                    out[i, k] += math.copysign(weight, gap)
                    if norm == CHEBYSHEV:
                        break
