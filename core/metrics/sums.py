"""The base of the metrics that add weighted terms to a base metric."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.data.resampling import interpolate
from warplens.data.trajectory import LARGEST_VALUE
from warplens.errors import InputError
from warplens.metrics.base import LatentMetric, Sides
from warplens.metrics.blocks import SumTiles
from warplens.metrics.tiles import Tiles
from warplens.metrics.wrappers import WrappingMetric


class Term(NamedTuple):
    """weight · metric(read(A)[i], read(B)[j]), where `read` gives a row for each valid step."""

    weight: float
    metric: LatentMetric
    read: Callable[[Trajectory], Floats]
    field: str
    is_held: bool = False  # Keeps its value until the next step, instead of moving towards it.


class SumMetric(WrappingMetric):
    """A weighted base metric plus `_terms`.

    An embedded state is each part's columns side by side, and then the width of each term's. So
    embedded states describe themselves, whatever the data's dimensions.
    """

    norm: int | None = None

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._used = [term for term in self._terms() if term.weight]
        self.norm, self.is_euclidean, self.unit = None, False, ""
        self.fields = tuple(dict.fromkeys([*self.fields, *(term.field for term in self._used)]))

    def attach(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> Sides:
        for term in self._used:
            by_width = {
                numeric_rows(recorded, each, term.field).shape[1]: each
                for each in (*xs, *ys)
                if (recorded := self._recorded(term.field, each)) is not None
            }
            if len(by_width) > 1:
                (width, one), (other_width, other), *_ = by_width.items()
                raise InputError(
                    f"{one.name} has {term.field} of {width} columns, but {other.name} of "
                    f"{other_width}. Give all the same columns."
                )
        return super().attach(xs, ys)

    def embed(self, trajectory: Trajectory, origin: Floats) -> Floats:
        rows = [term.read(trajectory) for term in self._used]
        return _joined(self._base.embed(trajectory, origin), rows)

    def embed_at(self, trajectory: Trajectory, origin: Floats, positions: Floats) -> Floats:
        # A rounding error short of a step counts as that step.
        latest = np.floor(positions + 1e-9)
        rows = [
            interpolate(term.read(trajectory), latest if term.is_held else positions)
            for term in self._used
        ]
        return _joined(self._base.embed_at(trajectory, origin, positions), rows)

    def between(self, x: Floats, y: Floats) -> Floats:
        total = np.zeros(len(x))
        for weight, metric, left, right in self._parts(x, y) if len(x) else ():
            total += weight * metric.between(left, right)
        return total

    def tiles(self, x: Floats, y: Floats, precision: str = "float64") -> Tiles:
        parts = self._parts(x, y)
        terms = [(weight, metric.tiles(left, right)) for weight, metric, left, right in parts]
        return SumTiles(terms, (len(x), len(y)))

    @property
    def _base_weight(self) -> float:
        return 1.0

    def _terms(self) -> Sequence[Term]:
        raise NotImplementedError

    def _recorded(self, field: str, trajectory: Trajectory) -> Any:
        """The array that a term reads from the trajectory, if it reads one."""
        raise NotImplementedError

    def _parts(self, x: Floats, y: Floats) -> Iterator[tuple[float, LatentMetric, Floats, Floats]]:
        if x.shape[1] != y.shape[1]:
            raise InputError("A head must give the same number of columns for all states.")
        stop = x.shape[1] - len(self._used)
        for term, width in zip(self._used[::-1], x[0, stop:][::-1].tolist(), strict=True):
            columns = slice(stop - round(width), stop)
            yield float(term.weight), term.metric, x[:, columns].copy(), y[:, columns].copy()
            stop = columns.start
        if self._base_weight:
            yield float(self._base_weight), self._base, x[:, :stop].copy(), y[:, :stop].copy()


def numeric_rows(values: Any, trajectory: Trajectory, what: str) -> Floats:
    """Anything with a row of numbers for each step or transition, as (rows, columns)."""
    try:
        array = np.asarray(values)
        if array.ndim and array.dtype.kind in "biufO":
            return array.astype(np.float64).reshape(len(array), math.prod(array.shape[1:]))
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{trajectory.name}: {what} must be an array of real numbers. Give categories as integers."
    )


def check_finite(rows: Floats, trajectory: Trajectory, what: str) -> None:
    """Refuse NaN and the like among rows that stand for the valid steps."""
    if not (fine := np.abs(rows) <= LARGEST_VALUE).all():
        row, column = np.argwhere(~fine)[0]
        raise InputError(
            f"{trajectory.name}: {what} hold {rows[row, column]} at step {trajectory.steps[row]}. "
            "Mask that step, or give finite numbers."
        )


def _joined(base: Floats, terms: list[Floats]) -> Floats:
    widths = np.empty((len(base), len(terms)))
    widths[:] = [rows.shape[1] for rows in terms]
    return np.concatenate([base, *terms, widths], axis=1)
