"""Riemannian spaces from a user's functions, which all take an (n, dim) array of states."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats
from warplens.declared import name_of
from warplens.errors import InputError

StateFunction = Callable[[Floats], Any]

# Central differences span this share of a segment: they follow the curve's own scale, and are wide
# enough for functions in single precision.
_NUDGE = 0.05


class TensorField(NamedTuple):
    """A segment's squared length is ΔᵀGΔ, with G taken at its middle."""

    tensor: StateFunction

    def at(self, points: Floats) -> Floats:
        """G as a matrix, also where the function gives a diagonal or one factor for each state."""
        dim = points.shape[-1]
        given = _evaluate(self.tensor, points)
        shape = given.shape[points.ndim - 1 :]
        if shape not in ((), (1,), (dim,), (dim, dim)):
            raise InputError(
                f"The tensor {name_of(self.tensor)} gave the shape {shape} for each state. "
                f"Give a ({dim}, {dim}) matrix, its diagonal, or one factor."
            )
        if len(shape) == 2:
            return given
        return np.asarray(given.reshape(*points.shape[:-1], -1, 1) * np.eye(dim))

    def squared_lengths(self, curves: Floats) -> Floats:
        middles, spans = _segments(curves)
        squares = _quadratic(self.at(middles), spans)
        return np.where(squares >= 0, squares, np.nan)

    def linearized(self, curves: Floats) -> tuple[Floats, Floats]:
        middles, spans = _segments(curves)
        tensors = self.at(middles)
        pulls = np.einsum("ckde,cke->ckd", tensors, spans)
        slopes = _derivatives(lambda at: _quadratic(self.at(at), spans), middles, _nudges(curves))
        return pulls[:, :-1] - pulls[:, 1:] + (slopes[:, :-1] + slopes[:, 1:]) / 4, tensors


class Pullback(NamedTuple):
    """A segment's length is the distance between its decoded ends, which tends to √(ΔᵀJᵀJΔ)."""

    decoder: StateFunction
    jacobian: StateFunction | None

    def decode(self, points: Floats) -> Floats:
        return _evaluate(self.decoder, points).reshape(*points.shape[:-1], -1)

    def squared_lengths(self, curves: Floats) -> Floats:
        spans = np.diff(self.decode(curves), axis=1)
        return np.asarray(np.vecdot(spans, spans))

    def linearized(self, curves: Floats) -> tuple[Floats, Floats]:
        decoded = self.decode(curves)
        jacobians = self._jacobians(curves, decoded.shape[-1])
        bends = -np.diff(decoded, 2, axis=1)
        tensors = jacobians.swapaxes(2, 3) @ jacobians
        gradients = np.einsum("ckod,cko->ckd", jacobians[:, 1:-1], bends)
        return gradients, (tensors[:, :-1] + tensors[:, 1:]) / 2

    def _jacobians(self, curves: Floats, outputs: int) -> Floats:
        if self.jacobian is None:
            return _derivatives(self.decode, curves, _nudges(curves))
        given, dim = _evaluate(self.jacobian, curves), curves.shape[-1]
        if given.shape[-1] != dim or given[0, 0].size != outputs * dim:
            raise InputError(
                f"The jacobian {name_of(self.jacobian)} gave the shape {given.shape[2:]} for each "
                f"state. Give ({outputs}, {dim}): a row for each output of the decoder."
            )
        return given.reshape(*curves.shape[:2], outputs, dim)


def _evaluate(function: StateFunction, points: Floats) -> Floats:
    """A function of a flat array of states, on states in any arrangement."""
    states = points.reshape(-1, points.shape[-1]).copy()
    results = np.asarray(function(states))
    if results.shape[:1] != (len(states),) or results.dtype.kind not in "biuf":
        raise InputError(
            f"{name_of(function)} gave {results.dtype.name} of shape {results.shape} for states of "
            f"shape {states.shape}. It must take many states, and give real numbers for each."
        )
    return results.astype(np.float64, copy=False).reshape(*points.shape[:-1], *results.shape[1:])


def _segments(curves: Floats) -> tuple[Floats, Floats]:
    spans = np.diff(curves, axis=1)
    return curves[:, :-1] + spans / 2, spans


def _quadratic(tensors: Floats, spans: Floats) -> Floats:
    return np.asarray(np.einsum("ckd,ckde,cke->ck", spans, tensors, spans))


def _nudges(curves: Floats) -> Floats:
    """For each curve, from its shortest segment."""
    return np.asarray(_NUDGE * np.linalg.norm(np.diff(curves, axis=1), axis=2).min(axis=1))


def _derivatives(function: Callable[[Floats], Floats], points: Floats, nudges: Floats) -> Floats:
    """By each dimension of the points, along a new last axis."""
    differences = []
    for direction in np.eye(points.shape[-1]):
        shift = nudges[:, np.newaxis, np.newaxis] * direction
        differences.append(function(points + shift) - function(points - shift))
    return np.asarray((np.stack(differences, axis=-1).T / (2 * nudges)).T)
