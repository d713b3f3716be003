"""Lower bounds from end points and from the envelopes of frames, in a sketch of the states."""

import math
from collections.abc import Sequence

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.kernels import boxes
from warplens.kernels.boxes import Boxes, Comparison, box_bounds, box_frames
from warplens.kernels.norms import EUCLIDEAN, SQUARED
from warplens.kernels.windows import WindowRule
from warplens.measures import (
    DiscreteFrechetMeasure,
    DTWMeasure,
    FrechetMeasure,
    HausdorffMeasure,
    Measure,
    SoftDTWMeasure,
)
from warplens.measures.candidates import Candidates
from warplens.measures.scanner import Scanner
from warplens.measures.thresholded import ThresholdedMeasure
from warplens.search.edit_bounds import from_matches
from warplens.search.sketch import Sketch, can_sketch

WHOLE = 2**40  # A frame longer than any trajectory, which leaves the end points and one box.
_QUERY_FRAMES = 8
_KINDS = {
    boxes.SUMMED: (DTWMeasure, SoftDTWMeasure),
    boxes.WORST: (DiscreteFrechetMeasure, FrechetMeasure, HausdorffMeasure),
    boxes.UNMATCHED: (ThresholdedMeasure,),
}
_LOG_PATHS_PER_STEP = math.log(1 + math.sqrt(2))  # It bounds the Delannoy numbers.


def _kind_of(measure: Measure) -> int | None:
    return next((kind for kind, takers in _KINDS.items() if isinstance(measure, takers)), None)


def _parts_of(measure: Measure) -> int:
    if isinstance(measure, FrechetMeasure):
        return boxes.ENDS
    if isinstance(measure, HausdorffMeasure):
        return boxes.ROWS | boxes.COLUMNS
    is_closed = measure.values().get("boundary", "closed") == "closed"
    return boxes.ENDS | boxes.PATH | boxes.ROWS | boxes.COLUMNS if is_closed else boxes.ROWS


def has_envelopes(measure: Measure) -> bool:
    is_open_and_soft = isinstance(measure, SoftDTWMeasure) and measure.boundary != "closed"
    fits = _kind_of(measure) is not None and not is_open_and_soft
    return fits and can_sketch(measure.local_metric)


def frame_sizes(scanner: Scanner, sketch: Sketch) -> list[int]:
    """From coarse to fine. The finest takes about a tenth of the time of the measure itself."""
    # Nanoseconds a cell.
    bound, exact = 0.3 + 0.1 * sketch.dim, 0.25 + 0.03 * scanner.curves[0].points.shape[1]
    exact += 0.8 * (scanner.measure.local_metric.norm is None)
    frames, typical = [math.ceil(math.sqrt(8 * bound / exact))], np.median(scanner.lengths)
    while 3 * frames[0] * 3 <= typical:
        frames.insert(0, 3 * frames[0])
    return frames


class Envelopes:
    """The bound from frames of one size. Only a `windowed` one heeds the measure's window."""

    def __init__(
        self, scanner: Scanner, sketch: Sketch, members: Boxes, windowed: bool = False
    ) -> None:
        self._scanner, self._sketch, self._members = scanner, sketch, members
        self._places = np.argsort(scanner.by_length)
        self.name = "ends" if members.frame == WHOLE else f"envelopes of {members.frame}"
        measure, kind, norm, epsilon = scanner.measure, _kind_of(scanner.measure), sketch.norm, 0.0
        assert kind is not None
        if isinstance(measure, ThresholdedMeasure):
            epsilon = min(measure.epsilon or 0.0, 1e150) * (1 + 1e-9)
        self._takes_root = kind != boxes.SUMMED and norm == EUCLIDEAN
        if self._takes_root:  # One root at the end, or none, in place of one for each cell.
            norm, epsilon = SQUARED, epsilon**2
        window = scanner.window if windowed else WindowRule()
        self._how = Comparison(kind, _parts_of(measure), norm, epsilon, window)

    def __call__(self, candidates: Candidates) -> Floats:
        queries, scanner, measure = candidates.queries, self._scanner, self._scanner.measure
        points, margin = self._sketch.of(np.concatenate([query.points for query in queries]))
        lengths, frame = np.array([len(query.points) for query in queries]), self._members.frame
        # More boxes of a query cost no more reading of the members.
        sizes = lengths // _QUERY_FRAMES + 1 if frame == WHOLE else np.full(len(queries), frame)
        steps, times = np.append(0, lengths.cumsum()), np.concatenate([q.times for q in queries])
        own = Boxes(*box_frames(points, steps, sizes, margin), steps, times, frame)
        starts, is_shared = candidates.starts, candidates.are_shared
        places = self._places[candidates.picks[: starts[1 if is_shared else -1]]]
        total = box_bounds(self._how, own, self._members, starts, places, is_shared)

        if self._how.kind == boxes.UNMATCHED:
            return from_matches(scanner, candidates, total)
        if self._how.kind == boxes.WORST:
            return np.sqrt(total) if self._takes_root else total
        if isinstance(measure, SoftDTWMeasure):
            steps_taken = np.add(*scanner.lengths_of(candidates))
            total = total * (1 - 1e-9) - measure.gamma * _LOG_PATHS_PER_STEP * steps_taken
        elif (weight := getattr(measure, "diagonal_weight", 1.0)) < 1:
            total *= weight
        return scanner.least_value(total, candidates)


def envelopes(scanner: Scanner, sketch: Sketch, frames: Sequence[int]) -> list[Envelopes]:
    """One bound for each size of frame. The last heeds the window, which takes longer."""
    parts: list[list[tuple[Floats, Ints]]] = [[] for _ in frames]
    # Laid out in the order in which they are read.
    curves = [scanner.curves[at] for at in scanner.by_length.tolist()]
    for points, steps, margin in sketch.in_parts(curves):
        for frame, found in zip(frames, parts, strict=True):
            found.append(box_frames(points, steps, np.full(len(steps) - 1, frame), margin))
    steps = np.cumsum([0, *scanner.lengths[scanner.by_length]])
    times = np.concatenate([curve.times for curve in curves])
    bounds = []
    for frame, found in zip(frames, parts, strict=True):
        rows = np.concatenate([rows for rows, _ in found])
        offsets = np.concatenate([[0], *(np.diff(offsets) for _, offsets in found)]).cumsum()
        members = Boxes(rows, offsets, steps, times, frame)
        bounds.append(Envelopes(scanner, sketch, members, windowed=WHOLE > frame == frames[-1]))
    return bounds
