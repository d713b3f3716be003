"""Coordinates for drawing edits. Fitted on the inputs, they hold still as a result moves."""

from functools import cached_property

import numpy as np

from warplens.analysis.projection import (
    COMPONENTS,
    TIME,
    coordinate_names,
    drawable,
    principal_axes,
)
from warplens.arrays import Floats
from warplens.data import Trajectory
from warplens.measures import Measure
from warplens.metrics import EuclideanMetric


class Canvas:
    def __init__(self, a: Trajectory, b: Trajectory, measure: Measure) -> None:
        metric = drawable(measure.local_metric)
        # A result may lack the std or the timestamps that another metric would read.
        is_plain = metric.fields == ("states",) and not measure.z_normalize
        self._pair, self._metric = (a, b), metric if is_plain else EuclideanMetric()
        self.is_timed = a.times is not None and b.times is not None

    def along(self, run: Trajectory, key: str) -> Floats:
        """One of `coordinate_names` at each step; NaN where it is masked."""
        values = np.full(len(run), np.nan)
        if key == TIME:
            is_timed = self.is_timed and run.times is not None
            values[run.steps] = run.clock - run.clock[0] if is_timed else run.steps
        elif key in COMPONENTS:
            centre, axes, _ = self._components
            values[run.steps] = (self._embedded(run) - centre) @ axes[:, COMPONENTS.index(key)]
        else:
            values[run.steps] = run.valid_states[:, int(key)]
        return values

    def title(self, key: str) -> tuple[str, ...]:
        """The axis's name, then its notes."""
        name = coordinate_names(self._pair[0])[key]
        if key in COMPONENTS:
            unit = self._metric.unit if self._metric.is_euclidean else ""
            return name, unit, f"{self._components[2][COMPONENTS.index(key)]:.0%} of variance"
        return (name, "s" if self.is_timed else "steps") if key == TIME else (name,)

    def _embedded(self, run: Trajectory) -> Floats:
        return self._metric.embed(run, self._pair[0].valid_states[0])

    @cached_property
    def _components(self) -> tuple[Floats, Floats, Floats]:
        states = np.concatenate([*map(self._embedded, self._pair)])
        axes = principal_axes(states - (centre := states.mean(axis=0)))
        return centre, axes, (states @ axes).var(axis=0) / (states.var(axis=0).sum() or 1.0)
