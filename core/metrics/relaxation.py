"""Shortest curves in a Riemannian space, found for many pairs of ends at once.

Curves are (curve, knot, dimension) arrays. Relaxing one lowers its energy, the sum of its segments'
squared lengths, which is least on a geodesic with evenly spaced knots.
"""

from typing import Protocol

import numpy as np

from warplens.arrays import Floats
from warplens.runtime import check_cancelled

_MOST_STEPS = 100
_MOST_HALVINGS = 12
_SETTLED = 1e-9  # A curve is done when a step promises less than this share of its energy.
_RIDGE = 1e-9
_PIECES_PER_SEGMENT = 4


class Manifold(Protocol):
    def squared_lengths(self, curves: Floats) -> Floats:
        """Of each segment; NaN where the space has no metric."""

    def linearized(self, curves: Floats) -> tuple[Floats, Floats]:
        """Half the energy's gradient at each inner knot, and the metric tensor on each segment."""


def straight(x: Floats, y: Floats, segments: int) -> Floats:
    shares = np.linspace(0, 1, segments + 1)[:, np.newaxis]
    return x[:, np.newaxis] + shares * (y - x)[:, np.newaxis]


def length(manifold: Manifold, curves: Floats) -> Floats:
    return np.asarray(np.sqrt(manifold.squared_lengths(curves)).sum(axis=1))


def straight_length(manifold: Manifold, x: Floats, y: Floats, segments: int) -> Floats:
    return length(manifold, straight(x, y, segments * _PIECES_PER_SEGMENT))


def relaxed_length(manifold: Manifold, x: Floats, y: Floats, segments: int) -> Floats:
    """The length of a smooth curve through the relaxed knots, or of the straight line if less."""
    from scipy.interpolate import CubicSpline  # SciPy takes long to import.

    knots = _relax(manifold, straight(x, y, segments))
    at = np.linspace(0, segments, segments * _PIECES_PER_SEGMENT + 1)
    spline = CubicSpline(np.arange(segments + 1), np.eye(segments + 1))(at)
    smooth = x[:, np.newaxis] + spline @ (knots - x[:, np.newaxis])
    return np.asarray(np.fmin(length(manifold, smooth), straight_length(manifold, x, y, segments)))


def _relax(manifold: Manifold, curves: Floats) -> Floats:
    energies = manifold.squared_lengths(curves).sum(axis=1)
    moving = np.flatnonzero(energies > 0)
    for _ in range(_MOST_STEPS):
        if not len(moving):
            break
        check_cancelled()
        gradients, tensors = manifold.linearized(curves[moving])
        moves = _newton_moves(gradients, tensors)
        promises = -np.einsum("ckd,ckd->c", gradients, moves)
        trying, improved = np.flatnonzero(promises > _SETTLED * energies[moving]), []
        for halvings in range(_MOST_HALVINGS):
            if not len(trying):
                break
            share, which = 0.5**halvings, moving[trying]
            trials = curves[which]
            trials[:, 1:-1] += share * moves[trying]
            lowered = manifold.squared_lengths(trials).sum(axis=1)
            # Asking for half of the promise turns down steps that overshoot and swing back.
            good = lowered <= energies[which] - share * promises[trying] / 2
            curves[which[good]], energies[which[good]] = trials[good], lowered[good]
            improved += which[good].tolist()
            trying = trying[~good]
        moving = np.array(improved, np.int64)
    return curves


def _newton_moves(gradients: Floats, tensors: Floats) -> Floats:
    """Newton's step for the inner knots, as if each segment's tensor G stayed as it is.

    That system is block tridiagonal and has a closed form. Where segment k grows by wₖ, the tension
    Gₖwₖ changes from segment to segment by the gradient; its start makes the wₖ add up to zero.
    """
    dim = tensors.shape[-1]
    sizes = np.einsum("ckdd->c", tensors)[:, np.newaxis, np.newaxis, np.newaxis] / tensors.shape[1]
    # A curve without a usable tensor gets a harmless one; the line search then judges its move.
    usable = (sizes > 0) & (sizes < np.inf)
    inverses = np.linalg.inv(np.where(usable, tensors + _RIDGE * sizes * np.eye(dim), np.eye(dim)))
    tensions = np.pad(gradients.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    overshoots = np.einsum("ckde,cke->cd", inverses, tensions)
    starts = np.linalg.solve(inverses.sum(axis=1), overshoots[..., np.newaxis])
    growths = np.einsum("ckde,cke->ckd", inverses, tensions - starts.swapaxes(1, 2))
    return np.asarray(growths[:, :-1].cumsum(axis=1))
