"""What a comparison found."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.resampling import interpolate


class Correspondence(NamedTuple):
    """A measure's own answer. Positions count valid states only, and may be fractional."""

    value: float
    positions: Floats
    costs: Floats
    notes: dict[str, Any]
    bottleneck: int | None = None  # By default, the first of the dearest pairs.
    ledger: "Ledger | None" = None
    weights: Floats | None = None
    left_out: tuple[Ints, Ints] | None = None  # The positions that were not paired.


class Ledger(NamedTuple):
    """Where the raw value of a sum comes from: these three add up to it.

    Attributes:
        pairs: What each row of the alignment was charged, weights and penalties included.
        skipped_a, skipped_b: What each of `skipped`'s steps was charged.
    """

    pairs: Floats
    skipped_a: Floats
    skipped_b: Floats


@dataclass(frozen=True, eq=False)
class TrajectoryComparison:
    """A distance, the alignment behind it, and the contract under which it was computed.

    Indices count from 0 in the original trajectories, masked steps included. Everything after
    `diagnostics` is None when the comparison was made with `return_alignment=False`, and the
    scores are None when no states were paired.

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
        skipped: The valid steps of A, and of B, that an edit or an open end left unpaired.
        ledger: The charges that add up to the raw value, for measures that are sums.
        weights: (L,) the mass on each pair, where pairs do not count alike. The scores use it.
        start_times: When A and B start, on the clock of `times`.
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
    skipped: tuple[Ints, Ints] | None = None
    ledger: Ledger | None = None
    weights: Floats | None = None
    start_times: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @property
    def bottleneck_pair(self) -> tuple[int, int] | None:
        """The steps of A and B that are paired at the greatest cost."""
        if self.alignment is None or self.bottleneck_index is None:
            return None
        i, j = self.alignment[self.bottleneck_index].tolist()
        return i, j

    def __repr__(self) -> str:
        scores = ""
        if self.shape_distortion is not None:
            scores = f", shape {self.shape_distortion:.4g}, timing {self.timing_distortion:.4g}"
        return f"<{self.diagnostics['title']} {self.value:.6g}{scores}>"

    def _repr_html_(self) -> str:
        # By name, because the layer that has the words builds on this one.
        return str(resolve_name("warplens.analysis.notebook:result_html")(self))


def in_seconds(a: Trajectory, b: Trajectory) -> bool:
    return a.times is not None and b.times is not None


def score(
    a: Trajectory, b: Trajectory, found: Correspondence, diagnostics: dict[str, Any]
) -> TrajectoryComparison:
    """Put a correspondence in the trajectories' own indices, and score its shape and timing."""
    timed = in_seconds(a, b)
    one, other = _walk(a, found.positions[:, 0], timed), _walk(b, found.positions[:, 1], timed)
    left_out = found.left_out or (np.empty(0, np.int64),) * 2
    shape = timing = bottleneck = None
    if len(found.costs):
        shape = float(np.average(found.costs, weights=found.weights))
        timing = float(np.average(np.abs(other.phase - one.phase), weights=found.weights))
        bottleneck = int(found.costs.argmax() if found.bottleneck is None else found.bottleneck)
    return TrajectoryComparison(
        value=found.value,
        diagnostics=diagnostics,
        alignment=np.stack([one.nearest, other.nearest], axis=1),
        positions=np.stack([one.positions, other.positions], axis=1),
        times=np.stack([one.start + one.elapsed, other.start + other.elapsed], axis=1),
        local_costs=found.costs,
        lags=other.elapsed - one.elapsed,
        shape_distortion=shape,
        timing_distortion=timing,
        duration_ratio=other.duration / one.duration if one.duration else None,
        bottleneck_index=bottleneck,
        skipped=(a.steps[left_out[0]], b.steps[left_out[1]]),
        ledger=found.ledger,
        weights=found.weights,
        start_times=(float(one.start), float(other.start)),
    )


class _Walk(NamedTuple):
    """One side of an alignment."""

    nearest: Ints
    positions: Floats
    phase: Floats
    start: float
    elapsed: Floats
    duration: float


def _walk(trajectory: Trajectory, at: Floats, timed: bool) -> _Walk:
    steps, clock = trajectory.steps, trajectory.clock
    positions = at if trajectory.mask is None else interpolate(steps.astype(np.float64), at)
    elapsed = positions - steps[0]
    # Phase follows a trajectory's own timestamps even when the other side has none.
    own = elapsed if trajectory.times is None else interpolate(clock - clock[0], at)
    phase = own / ((clock[-1] - clock[0]) or 1.0)
    start, end = clock[[0, -1]] if timed else steps[[0, -1]]
    nearest = steps[np.rint(at).astype(np.int64)]
    return _Walk(nearest, positions, phase, start, own if timed else elapsed, float(end - start))
