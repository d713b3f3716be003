"""The symmetric KL divergence of diagonal Gaussians, each a row of [means, stds, 1 / stds]."""

from typing import NamedTuple

from warplens.arrays import Floats
from warplens.kernels.blocks import fill_by_formula
from warplens.kernels.jit import compiled_methods, inline, kernel
from warplens.kernels.lanes import LANES, Lanes
from warplens.kernels.wavefront import load, splat


@inline
def _twice_divergence(mean_gap: Lanes, std_gap: Lanes, inverse_p: float, inverse_q: Lanes) -> Lanes:
    """In one dimension, as a sum of squares: nothing cancels between near-equal beliefs."""
    in_p, in_q = mean_gap * inverse_p, mean_gap * inverse_q
    spread = std_gap * (inverse_p + inverse_q)
    return in_p * in_p + in_q * in_q + spread * spread


@compiled_methods
class _Divergences(NamedTuple):
    dim: int

    def against(self, x: Floats, i: int, columns: Floats) -> Lanes:
        total = splat(0.0)
        for mean in range(self.dim):
            std, inverse = mean + self.dim, mean + 2 * self.dim
            total = total + _twice_divergence(
                x[i, mean] - load(columns, mean * LANES),
                x[i, std] - load(columns, std * LANES),
                x[i, inverse],
                load(columns, inverse * LANES),
            )
        return 0.5 * total


@kernel
def fill_divergences(x: Floats, y: Floats, out: Floats) -> None:
    """out[i · len(y) + j] = KL(x[i] ‖ y[j]) + KL(y[j] ‖ x[i])."""
    fill_by_formula(_Divergences(x.shape[1] // 3), x, y, out)


@kernel
def fill_paired_divergences(x: Floats, y: Floats, out: Floats) -> None:
    """out[i] = KL(x[i] ‖ y[i]) + KL(y[i] ‖ x[i])."""
    dim = x.shape[1] // 3
    for i in range(len(x)):
        total = 0.0
        for mean in range(dim):
            std, inverse = mean + dim, mean + 2 * dim
            total += _twice_divergence(
                x[i, mean] - y[i, mean], x[i, std] - y[i, std], x[i, inverse], y[i, inverse]
            )
        out[i] = 0.5 * total
