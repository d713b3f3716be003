"""DTW on the means of frames."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import param

from warplens.arrays import Floats, Ints
from warplens.data import Trajectory
from warplens.data.frames import in_frames
from warplens.measures.curve import Curve
from warplens.measures.dtw import DTWMeasure
from warplens.measures.result import Correspondence, Ledger


class PDTWMeasure(DTWMeasure):
    """DTW between the means of every few states: faster, and smoother, but bounding nothing.

    Each run of `frame_size` valid states becomes its mean (Keogh and Pazzani, 2000), and the sum is
    multiplied by `frame_size` to stay on DTW's scale. Radii and slopes count frames.
    """

    key, title = "pdtw", "PDTW"
    needs_states = True
    _is_raw = False

    frame_size = param.Integer(4, bounds=(1, 10**9), doc="The states that one mean stands for.")

    @property
    def preparation(self) -> Hashable:
        return super().preparation, self.frame_size

    def prepare(self, trajectory: Trajectory) -> Trajectory:
        return in_frames(super().prepare(trajectory), self.frame_size, self.local_metric.average)

    @property
    def _needs_checks(self) -> bool:
        return True

    def _finish(self, total: Any, length: Any, of_a: Any, of_b: Any) -> Any:
        size = self.frame_size
        return super()._finish(total * size, length * size, of_a * size, of_b * size)

    def _align(self, x: Curve, y: Curve) -> Correspondence:
        found, size = super()._align(x, y), self.frame_size
        assert found.ledger is not None and found.left_out is not None
        counts = np.array([_state_count(x), _state_count(y)])
        starts = found.positions * size
        left_out = np.flatnonzero(np.isin(np.arange(counts[1]) // size, found.left_out[1]))
        frame_sizes = np.minimum(size, counts[1] - left_out // size * size)
        return found._replace(
            positions=(starts + np.minimum(starts + size, counts) - 1) / 2,
            notes=found.notes | {"raw_value": found.notes["raw_value"] * size},
            ledger=Ledger(
                found.ledger.pairs * size, np.empty(0), self.unmatched_cost * size / frame_sizes
            ),
            left_out=(found.left_out[0], left_out),
        )

    def _local(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        return super()._local(x, y, rows // self.frame_size, columns // self.frame_size)

    def _accumulated(self, x: Curve, y: Curve, rows: Ints, columns: Ints) -> Floats:
        size = self.frame_size
        return np.asarray(super()._accumulated(x, y, rows // size, columns // size) * size)

    def _limits(self, a: Trajectory, b: Trajectory) -> tuple[Ints, Ints]:
        frames = np.arange(len(a.steps)) // self.frame_size
        opens, closes = (limit[frames] * self.frame_size for limit in super()._limits(a, b))
        return opens, np.minimum(closes, len(b.steps))


def _state_count(frames: Curve) -> int:
    assert frames.trajectory is not None
    return int(frames.trajectory.metadata["states"])
