"""Geodesic distances under a metric tensor, given directly or pulled back through a decoder."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import param

from warplens.arrays import Bools, Floats
from warplens.data import CollectionLike, Trajectory
from warplens.errors import InputError
from warplens.kernels.norms import EUCLIDEAN
from warplens.metrics.base import Code, LatentMetric
from warplens.metrics.blocks import FunctionTiles
from warplens.metrics.graph_geodesic import GraphMetric
from warplens.metrics.manifolds import Pullback, TensorField
from warplens.metrics.relaxation import Manifold, relaxed_length, straight_length
from warplens.metrics.tiles import Tiles, product
from warplens.runtime import check_cancelled, serial_blas

_NUMBERS_AT_ONCE = 2**18
_LINK_SEGMENTS = 1  # A graph's links are short.


class RiemannianMetric(GraphMetric):
    """The least ∫ √(żᵀ G(z) ż) over curves from x to y, by one of three approximations."""

    needs_code = True

    method: Any = param.Selector(
        objects={"Relaxed curve": "relaxed", "Straight line": "straight", "Graph": "graph"},
        doc="Relaxed: the nearest geodesic to the straight line. Straight: that line's length. "
        "Graph: the shortest route through reference states, which needs `fit`.",
    )
    segments: Any = param.Integer(16, bounds=(2, 1024), doc="How many segments a curve has.")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.needs_fit = self.method == "graph"
        self.approximation = {
            "relaxed": f"geodesics as locally shortest curves of {self.segments} segments",
            "straight": "geodesics as straight lines, which is an upper bound",
            "graph": f"geodesics as routes through a graph of {self.neighbors} neighbours",
        }[self.method]

    def fit(self, reference: CollectionLike) -> Self:
        return self._with_nodes(reference) if self.needs_fit else self

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        points = trajectory.valid_states.copy()
        with np.errstate(all="ignore"):
            size = _NUMBERS_AT_ONCE // self._numbers_per_state(points) + 1
            parts = np.split(points, range(size, len(points), size))
            usable = np.concatenate([self._is_usable(part) for part in parts])
        if not usable.all():
            raise InputError(
                f"{trajectory.name}: at step {trajectory.steps[usable.argmin()]}, {self._fault}. "
                "Mask that step, or correct the function."
            )
        if self.needs_fit:
            self._check_nodes(trajectory)
        return points

    def between(self, x: Floats, y: Floats) -> Floats:
        if self.needs_fit:
            return self._graph.between(x, y)
        solve = relaxed_length if self.method == "relaxed" else straight_length
        return self._lengths(solve, self.segments, x, y)

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        return self._graph.tiles(x, y) if self.needs_fit else FunctionTiles(self._matrix, x, y)

    @property
    def _manifold(self) -> Manifold:
        raise NotImplementedError

    @property
    def _fault(self) -> str:
        """What is wrong at a state that is not usable."""
        raise NotImplementedError

    def _is_usable(self, points: Floats) -> Bools:
        raise NotImplementedError

    def _numbers_per_state(self, points: Floats) -> int:
        return int(points.shape[1] ** 2)

    def _link_lengths(self, x: Floats, y: Floats) -> Floats:
        return self._lengths(straight_length, _LINK_SEGMENTS, x, y)

    def _matrix(self, x: Floats, y: Floats) -> Floats:
        parts = np.array_split(x, min(len(x), len(x) * y.size // _NUMBERS_AT_ONCE + 1))
        costs = [self.between(part.repeat(len(y), 0), np.tile(y, (len(part), 1))) for part in parts]
        return np.concatenate(costs).reshape(len(x), len(y))

    def _lengths(
        self,
        solve: Callable[[Manifold, Floats, Floats, int], Floats],
        segments: int,
        x: Floats,
        y: Floats,
    ) -> Floats:
        lengths = np.zeros(len(x))
        # With the ends in a fixed order, swapping A and B changes no digit.
        first = (x != y).argmax(axis=1, keepdims=True)
        swapped = np.take_along_axis(x > y, first, axis=1)
        starts, ends = np.where(swapped, y, x), np.where(swapped, x, y)
        apart = np.flatnonzero((x != y).any(axis=1))
        # A trial curve may stray to where the functions are not defined; it is then turned down.
        with np.errstate(all="ignore"):
            size = _NUMBERS_AT_ONCE // (segments * self._numbers_per_state(x)) + 1 if len(x) else 1
            for start in range(0, len(apart), size):
                check_cancelled()
                part = apart[start : start + size]
                lengths[part] = solve(self._manifold, starts[part], ends[part], segments)
        if not (finite := np.isfinite(lengths)).all():
            p, q = (np.array2string(side[finite.argmin()], threshold=8) for side in (x, y))
            raise InputError(
                f"On the line from {p} to {q}, {self._fault}. Define it between the states too, "
                "or use method='graph' with enough reference states to go around."
            )
        return lengths


class GeodesicMetric(RiemannianMetric):
    """The length of the shortest curve under a metric tensor.

    The least ∫ √(żᵀ G(z) ż) over curves from x to y. `tensor` maps (n, dim) states to (n, dim, dim)
    matrices, (n, dim) diagonals or (n,) factors. One constant matrix is exact, and as fast as
    Euclidean.
    """

    key, title = "geodesic", "Geodesic (metric tensor)"
    _fault = "the tensor is not finite, symmetric and positive semi-definite"

    tensor: Any = Code(doc="G: a function of states, or one constant matrix.")

    def __init__(self, tensor: Any = None, **values: Any) -> None:
        super().__init__(tensor=tensor if callable(tensor) else _as_constant(tensor), **values)
        if not callable(tensor):
            self.norm, self.needs_fit, self.approximation = EUCLIDEAN, False, "none"
            self.is_metric = self.is_euclidean = True

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        if self.norm is None:
            return super().embed(trajectory, origin)
        if trajectory.dim != len(self.tensor):
            raise InputError(
                f"{trajectory.name} has {trajectory.dim} dimensions, but the tensor is for "
                f"{len(self.tensor)}. Give one of the same space."
            )
        return np.asarray(product(trajectory.valid_states - origin, self._root))

    def between(self, x: Floats, y: Floats) -> Floats:
        return super().between(x, y) if self.norm is None else LatentMetric.between(self, x, y)

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        tiles = super().tiles if self.norm is None else partial(LatentMetric.tiles, self)
        return tiles(x, y, precision)

    @property
    def _manifold(self) -> TensorField:
        return TensorField(self.tensor)

    @cached_property
    @serial_blas
    def _root(self) -> Floats:
        """R with R Rᵀ = G. Scaling by the diagonal first keeps small dimensions' digits."""
        scales = np.sqrt(np.where(np.diag(self.tensor) > 0, np.diag(self.tensor), 1.0))
        values, vectors = np.linalg.eigh(self.tensor / np.outer(scales, scales))
        return np.asarray(scales[:, np.newaxis] * vectors * np.sqrt(values.clip(0)))

    def _is_usable(self, points: Floats) -> Bools:
        return _are_tensors(self._manifold.at(points))


class PullbackMetric(RiemannianMetric):
    """The length of the shortest curve, as measured after decoding it.

    The geodesic distance under G = JᵀJ, where J is the decoder's Jacobian. `decoder` maps (n, dim)
    states to n outputs of any shape. Without `jacobian`, J comes from central differences.
    """

    key, title = "pullback", "Geodesic (decoder pullback)"
    _fault = "the decoder is not finite"

    decoder: Any = Code(doc="A function from states to observations.")
    jacobian: Any = Code(doc="A function from (n, dim) states to (n, outputs, dim) derivatives.")

    def __init__(self, decoder: Any = None, **values: Any) -> None:
        super().__init__(decoder=decoder, **values)
        if not callable(decoder) or not (self.jacobian is None or callable(self.jacobian)):
            raise InputError("decoder, and jacobian if it is given, must be functions of states.")

    @property
    def _manifold(self) -> Pullback:
        return Pullback(self.decoder, self.jacobian)

    def _is_usable(self, points: Floats) -> Bools:
        return np.asarray(np.isfinite(self._manifold.decode(points)).all(axis=1))

    def _numbers_per_state(self, points: Floats) -> int:
        dim = points.shape[1]
        return int(max(self._manifold.decode(points[:1]).size, dim) * dim)


def _as_constant(tensor: Any) -> Floats:
    try:
        matrix = np.array(tensor, np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    square = matrix.ndim == 2 and 0 < len(matrix) == matrix.shape[1]
    if not (square and _are_tensors(matrix[np.newaxis])[0]):
        raise InputError(
            "tensor must be a function of states, or a symmetric positive semi-definite matrix."
        )
    matrix.flags.writeable = False
    return matrix


def _are_tensors(matrices: Floats) -> Bools:
    """Whether each is finite, symmetric and positive semi-definite, up to single precision."""
    finite = np.asarray(np.isfinite(matrices).all(axis=(1, 2)))
    matrices = np.where(finite[:, np.newaxis, np.newaxis], matrices, 0)
    rounding = 1e-6 * np.abs(matrices).max(axis=(1, 2))
    symmetric = np.abs(matrices - matrices.swapaxes(1, 2)).max(axis=(1, 2)) <= rounding
    return np.asarray(finite & symmetric & (np.linalg.eigvalsh(matrices)[:, 0] >= -rounding))
