"""What every measure offers: `distance`, `compare`, `pairwise` and `fit`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Self

import numpy as np
import param
from numpy.typing import ArrayLike

from warplens.arrays import Floats, Ints
from warplens.checks import as_count
from warplens.data import (
    CollectionLike,
    Trajectory,
    TrajectoryLike,
    as_trajectories,
    as_trajectory,
)
from warplens.data.compatibility import check_comparable
from warplens.data.scaling import z_normalized
from warplens.data.trajectory import LARGEST_VALUE, unchecked
from warplens.declared import Declared
from warplens.errors import InputError
from warplens.kernels.norms import comparable
from warplens.measures.blocks import pairwise_on, total_work
from warplens.measures.curve import NO_TIMES, Curve
from warplens.measures.diagnostics import diagnostics
from warplens.measures.limits import check_matrix
from warplens.measures.result import Correspondence, TrajectoryComparison, score
from warplens.measures.tasks import Task, row_tasks
from warplens.metrics import METRICS, EuclideanMetric, LatentMetric
from warplens.metrics.choice import as_metric
from warplens.metrics.norms import PlainMetric
from warplens.progress import stage
from warplens.runtime import check_cancelled, run_all
from warplens.scheduling import client_for


class Measure(Declared):
    """A local metric, a policy for pairing states, and a way to aggregate the pairs' costs.

    A subclass declares its parameters and traits, and implements `_distance` and `_align`.
    """

    version: ClassVar[int] = 1  # Rises whenever the same input can give another value.
    aggregation: ClassVar[str]
    steps: ClassVar[str]
    needs_euclidean: ClassVar[bool] = False
    needs_states: ClassVar[bool] = False  # Costs between A and B alone are not enough.
    is_monotone: ClassVar[bool] = True  # Its pairs keep the order of both trajectories.
    is_zero_on_itself: ClassVar[bool] = True
    accumulates: ClassVar[bool] = False  # Has a table of accumulated costs.

    local_metric: Any = param.ClassSelector(
        default=EuclideanMetric(),
        class_=LatentMetric,
        instantiate=False,
        doc="How far apart two states are.",
    )

    z_normalize = param.Boolean(
        False,
        label="Z-normalise each trajectory",
        doc="First give each dimension of each trajectory mean 0 and standard deviation 1.",
    )

    def __init__(self, **values: Any) -> None:
        values["local_metric"] = metric = as_metric(
            values.get("local_metric", type(self).local_metric)
        )
        if not self.accepts(metric):
            accepted = ", ".join(key for key, kind in METRICS.items() if self.accepts(kind))
            need = "Euclidean geometry" if self.needs_euclidean else "states of its own"
            raise InputError(
                f"{self.title} needs {need}, which the {metric.key} metric does not have. "
                f"Use one of: {accepted}."
            )
        super().__init__(**values)
        if self.z_normalize and metric.needs_degrees:
            raise InputError(
                "z_normalize leaves no degrees for the haversine metric to measure. "
                "Leave it off, or choose another local metric, such as euclidean."
            )

    @classmethod
    def accepts(cls, metric: LatentMetric | type[LatentMetric]) -> bool:
        if cls.needs_euclidean:
            return metric.is_euclidean
        return metric.has_states or not cls.needs_states

    @property
    def label(self) -> str:
        """The name of the number that this configuration gives."""
        return self.title

    @property
    def quantity(self) -> str:
        """The same for programs. Raw and normalised values never share it."""
        return self.key

    @property
    def unit(self) -> str:
        """Of the value; empty if it has none."""
        return self.raw_unit

    @property
    def raw_unit(self) -> str:
        """Of the value before it is normalised, and so of the ledger and the accumulated costs."""
        return str(self.local_metric.unit)

    @property
    def is_metric(self) -> bool:
        """Whether the triangle inequality holds under this configuration."""
        return False

    @property
    def is_symmetric(self) -> bool:
        """Whether swapping A and B keeps the value."""
        return bool(self.local_metric.is_symmetric)

    def fit(self, reference: CollectionLike) -> Self:
        """A copy whose data-dependent parameters, if it has any, come from `reference`."""
        return self.replace(local_metric=self.fit_metric(reference))

    def fit_metric(self, reference: CollectionLike) -> LatentMetric:
        """The local metric alone, fitted on what it will see of `reference`."""
        metric: LatentMetric = self.local_metric
        return metric.fit([self.prepare(each) for each in as_trajectories(reference)])

    @property
    def preparation(self) -> Hashable:
        """Equal for measures that `prepare` alike, which can share a fitted local metric."""
        return bool(self.z_normalize)

    def prepare(self, trajectory: Trajectory) -> Trajectory:
        """The trajectory as the local metric sees it."""
        return z_normalized(trajectory) if self.z_normalize else trajectory

    def check(self, a: Trajectory, b: Trajectory) -> None:
        """Refuse a pair that the constraints leave no alignment. This needs no `fit`."""
        self._check([self.prepare(a)], [self.prepare(b)])

    def distance(self, a: TrajectoryLike, b: TrajectoryLike) -> float:
        """The value alone, in memory linear in the lengths."""
        x, y = _plain_states(a), _plain_states(b)
        if x is None or y is None or not comparable(x, y, LARGEST_VALUE):
            return self._distance(*self._pair(as_trajectory(a, "a"), as_trajectory(b, "b")))
        if self._takes_plain_states:
            return self._distance(self._equip(Curve(x)), self._equip(Curve(y)))
        return self._distance(*self._pair(unchecked(x, "a"), unchecked(y, "b")))

    def compare(
        self, a: TrajectoryLike, b: TrajectoryLike, return_alignment: bool = True
    ) -> TrajectoryComparison:
        """The value with its diagnostics and, by default, the alignment and its scores."""
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        x, y = self._pair(a, b)
        if not return_alignment:
            notes = self._notes(x, y) | {"memory_mode": "linear"}
            return TrajectoryComparison(self._distance(x, y), diagnostics(self, a, b, notes))
        found = self._align(x, y)
        return score(a, b, found, diagnostics(self, a, b, found.notes))

    def pairwise(
        self,
        xs: CollectionLike,
        ys: CollectionLike | None = None,
        *,
        threads: int | None = None,
        client: Any = None,
    ) -> Floats:
        """The distances of all xs to all ys, or to each other.

        They are computed on all cores, on so many `threads`, or on the cluster of a Dask `client`.
        """
        threads = None if threads is None else as_count("threads", threads, 1)
        rows = as_trajectories(xs)
        columns = rows if ys is None else as_trajectories(ys)
        check_matrix(len(rows), len(columns))
        matrix = np.zeros((len(rows), len(columns)))
        if matrix.size:
            if client := client_for(client, threads, lambda: total_work(rows, columns)):
                self._check_ahead(rows, columns)
                return pairwise_on(client, self, rows, columns)
            x, y = self._curves(rows, columns)
            with stage("Computing distances", matrix.size / (2 if y is x else 1)) as advance:
                tasks = self._tasks(x, y, matrix)
                run_all((partial(_counted, task, advance) for task in tasks), threads)
        return matrix

    def cost_matrix(
        self,
        a: TrajectoryLike,
        b: TrajectoryLike,
        rows: ArrayLike | None = None,
        columns: ArrayLike | None = None,
        accumulated: bool = False,
    ) -> Floats:
        """Local or accumulated costs at some steps of A and B (all by default).

        Masked steps give NaN. Accumulated costs are raw, and infinite where no path arrives.
        """
        if accumulated and not self.accumulates:
            raise InputError(f"{self.title} has no table of accumulated costs.")
        return self._at_steps(
            self._accumulated if accumulated else self._local, a, b, rows, columns
        )

    def _at_steps(
        self,
        pick: Callable[[Curve, Curve, Ints, Ints], Floats],
        a: TrajectoryLike,
        b: TrajectoryLike,
        rows: ArrayLike | None,
        columns: ArrayLike | None,
    ) -> Floats:
        """A table over the valid states, read at the trajectories' own steps."""
        a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
        i, j = _among_valid(a, rows), _among_valid(b, columns)
        picked = pick(*self._pair(a, b), i.clip(0), j.clip(0))
        picked[i < 0] = picked[:, j < 0] = np.nan
        return picked

    def _distance(self, x: Curve, y: Curve) -> float:
        raise NotImplementedError

    def _distances(self, x: Curve, ys: Sequence[Curve]) -> Sequence[float] | Floats:
        """To one curve, or to several short ones. A measure may share the work among them."""
        values = []
        for y in ys:
            check_cancelled()
            values.append(self._distance(x, y))
        return values

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        raise NotImplementedError

    def _notes(self, x: Curve, y: Curve) -> dict[str, Any]:
        """The diagnostics that depend on how this measure treats this pair."""
        raise NotImplementedError

    def _accumulated(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        raise NotImplementedError

    def _local(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        tiles = self.local_metric.tiles(x.points[rows], y.points[columns])
        return np.asarray(tiles.matrix(np.arange(len(rows)), np.arange(len(columns))))

    @cached_property
    def _takes_plain_states(self) -> bool:
        return isinstance(self.local_metric, PlainMetric) and not self._needs_checks

    @property
    def _needs_checks(self) -> bool:
        """Whether even bare arrays must go through `prepare` and `_check`."""
        return bool(self.z_normalize) or self._needs_times

    @property
    def _needs_times(self) -> bool:
        return False

    @property
    def compares_times(self) -> bool:
        """Whether the measure itself charges for differences in time."""
        return False

    def _pair(self, a: Trajectory, b: Trajectory) -> tuple[Curve, Curve]:
        (x,), (y,) = self._curves((a,), (b,))
        return x, y

    def _curves(
        self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]
    ) -> tuple[list[Curve], list[Curve]]:
        """Check all input, then embed it. One list twice stands for a symmetric matrix."""
        same = ys is xs
        check_comparable((*xs, *ys))
        xs = [self.prepare(a) for a in xs]
        ys = xs if same else [self.prepare(b) for b in ys]
        self._check(xs, ys)
        xs, ys = self.local_metric.attach(xs, ys)
        origin = xs[0].valid_states[0]
        rows = self._embedded(xs, origin)
        if same:
            zero = self.is_zero_on_itself and self.local_metric.is_zero_on_itself
            return rows, rows if self.is_symmetric and zero else list(rows)
        return rows, self._embedded(ys, origin)

    def _embedded(self, members: Sequence[Trajectory], origin: Floats) -> list[Curve]:
        if len(members) == 1 or not self._takes_plain_states:
            return [self._curve(each, origin) for each in members]
        # One large copy takes a tenth of the time of many small ones, with their page faults.
        states = [each.valid_states for each in members]
        block, spans = np.concatenate(states), pairwise(accumulate(map(len, states), initial=0))
        return [
            self._equip(Curve(block[start:stop], NO_TIMES, each, origin))
            for each, (start, stop) in zip(members, spans, strict=True)
        ]

    def _check_ahead(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        """Refuse now what a cluster would only refuse on reaching it."""
        self._curves(xs, ys)

    def _check(self, xs: Sequence[Trajectory], ys: Sequence[Trajectory]) -> None:
        """Refuse any pair that this measure cannot compare."""

    def _curve(self, trajectory: Trajectory, origin: Floats) -> Curve:
        points = self.local_metric.embed(trajectory, origin)
        times = trajectory.clock if self._needs_times else NO_TIMES
        return self._equip(Curve(points, times, trajectory, origin))

    def _equip(self, curve: Curve) -> Curve:
        """Add what the measure needs beside the states."""
        return curve

    def _tasks(self, xs: list[Curve], ys: list[Curve], matrix: Floats) -> Iterator[Task]:
        """Tasks that together fill the matrix."""
        sizes = np.array([each.points.size for each in ys])
        for i in range(len(xs)):
            columns = np.arange(i if ys is xs else len(ys))
            yield from row_tasks(self._distances, xs, ys, i, columns, sizes, matrix)

    def _tasks_below(
        self, ceiling: float, x: Curve, ys: list[Curve], row: Floats
    ) -> Iterator[Task]:
        """The same for one row, in which a value above the ceiling may be given as infinite."""
        return self._tasks([x], ys, row)


def _counted(task: Task, advance: Callable[[float], None]) -> None:
    advance(task())


def _plain_states(value: TrajectoryLike) -> Floats | None:
    """A bare array as kernels take it; None for anything that needs a `Trajectory`'s checks."""
    if type(value) is not np.ndarray or value.dtype.kind not in "fiu" or not 0 < value.ndim < 3:
        return None
    # Always copying costs little, and read-only input would compile every kernel again.
    states = value.astype(np.float64, order="C")
    return states if states.ndim == 2 else states.reshape(-1, 1)


def _among_valid(trajectory: Trajectory, steps: ArrayLike | None) -> Ints:
    """Each step's position among the valid ones, or −1."""
    positions = np.full(len(trajectory), -1)
    positions[trajectory.steps] = np.arange(len(trajectory.steps))
    if steps is None:
        return positions
    with suppress(IndexError, ValueError):
        if (picked := positions[np.asarray(steps)]).ndim == 1 and len(picked):
            return np.asarray(picked)
    raise InputError(
        f"{trajectory.name} has the steps 0 to {len(trajectory) - 1}. "
        "Give rows and columns as lists of one or more steps."
    )
