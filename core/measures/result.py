"""What a comparison found."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.resampling import interpolate, phase


class Correspondence(NamedTuple):
    """A measure's own answer. Positions count valid states only, and may be fractional."""

    value: float
    positions: Floats
    costs: Floats
    notes: dict[str, Any]
    bottleneck: int | None = None  # By default, the first of the dearest pairs.


@dataclass(frozen=True, eq=False)
class TrajectoryComparison:
    """A distance, the alignment behind it, and the contract under which it was computed.

    Indices count from 0 in the original trajectories, masked steps included. Everything after
    `diagnostics` is None when the comparison was made with `return_alignment=False`.

    Attributes:
        alignment: (L, 2) the paired steps of A and B, in order.
        positions: (L, 2) the same as floats; fractional where a measure works between samples,
            in which case `alignment` holds the nearest valid steps.
        times: (L, 2) when each side is there: seconds if both have timestamps, else steps.
        local_costs: (L,) the local metric for each pair.
        lags: (L,) how much later B gets there than A, each timed from its own start.
        shape_distortion: The mean local cost.
        timing_distortion: The mean absolute difference of phase, from 0 to 1.
        duration_ratio: B's duration over A's; None if A has none.
        bottleneck_index: The row of the alignment with the worst deviation.
    """

    value: float
    diagnostics: dict[str, Any]
    alignment: Ints | None = None
    positions: Floats | None = None
    times: Floats | None = None
    local_costs: Floats | None = None
    lags: Floats | None = None
    shape_distortion: float | None = None
    timing_distortion: float | None = None
    duration_ratio: float | None = None
    bottleneck_index: int | None = None

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @property
    def bottleneck_pair(self) -> tuple[int, int] | None:
        """The steps of A and B that are paired at the greatest cost."""
        if self.alignment is None:
            return None
        i, j = self.alignment[self.bottleneck_index].tolist()
        return i, j

    def __repr__(self) -> str:
        scores = ""
        if self.alignment is not None:
            scores = f", shape {self.shape_distortion:.4g}, timing {self.timing_distortion:.4g}"
        return f"<{self.diagnostics['title']} {self.value:.6g}{scores}>"


def in_seconds(a: Trajectory, b: Trajectory) -> bool:
    return a.times is not None and b.times is not None


def score(
    a: Trajectory, b: Trajectory, found: Correspondence, diagnostics: dict[str, Any]
) -> TrajectoryComparison:
    """Put a correspondence in the trajectories' own indices, and score its shape and timing."""
    nearest, positions, times, phases, elapsed, durations = [], [], [], [], [], []
    for trajectory, at in zip((a, b), found.positions.T, strict=True):
        steps, own_clock = trajectory.steps, trajectory.clock
        clock = own_clock if in_seconds(a, b) else steps.astype(np.float64)
        nearest.append(steps[np.rint(at).astype(np.int64)])
        positions.append(interpolate(steps.astype(np.float64), at))
        phases.append(phase(interpolate(own_clock, at), own_clock))
        times.append(interpolate(clock, at))
        elapsed.append(interpolate(clock - clock[0], at))
        durations.append(float(clock[-1] - clock[0]))
    return TrajectoryComparison(
        value=found.value,
        diagnostics=diagnostics,
        alignment=np.stack(nearest, axis=1),
        positions=np.stack(positions, axis=1),
        times=np.stack(times, axis=1),
        local_costs=found.costs,
        lags=elapsed[1] - elapsed[0],
        shape_distortion=float(found.costs.mean()),
        timing_distortion=float(np.abs(phases[1] - phases[0]).mean()),
        duration_ratio=durations[1] / durations[0] if durations[0] else None,
        bottleneck_index=int(
            found.costs.argmax() if found.bottleneck is None else found.bottleneck
        ),
    )
