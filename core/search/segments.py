"""Finding one stretch of a trajectory wherever it occurs."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from warplens.arrays import Ints
from warplens.data import Trajectory
from warplens.data.selection import take_steps
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.progress import stage


class SegmentMatch(NamedTuple):
    """Steps `first` to `last`, both included, of the member at position `index`."""

    index: int  # type: ignore[assignment]
    id: str | None
    first: int
    last: int
    distance: float


def for_segments(measure: Measure) -> Measure:
    """It keeps its local metric, steps and normalisation. Its ends open and its window goes."""
    boundary = measure.parameters().get("boundary")
    if boundary is None or "subsequence" not in boundary.objects:
        raise InputError(
            f"{measure.title} cannot match part of a trajectory. "
            "Use DTW, discrete Fréchet, ERP, EDR or EDwP."
        )
    if measure.z_normalize:
        raise InputError(
            "z_normalize would scale a segment otherwise than the trajectory around it. "
            "Use the standardized local metric."
        )
    dropped = dict.fromkeys({"window", "multiscale_radius"} & measure.parameters().keys())
    return measure.replace(boundary="subsequence", **dropped)


class Segments:
    """Takes the best match, then the best in what that leaves, and so on."""

    def __init__(
        self, members: Sequence[Trajectory], measure: Measure, index: Callable[..., Any]
    ) -> None:
        self._measure = for_segments(measure)
        self._members, self._new_index = members, index
        self._lengths = np.array([len(each.steps) for each in members])
        self._latest: tuple[int, Any] = 0, None

    def find(self, segment: Trajectory, k: int) -> list[SegmentMatch]:
        roomy = self._with_room_for(segment)
        if not len(roomy):
            return []
        count, index = self._latest
        if count != len(roomy):
            index = self._new_index([self._members[at] for at in roomy], self._measure)
            self._latest = len(roomy), index
        # The k best matches lie in the k members whose own best matches are best.
        nearest = roomy[index.query(segment, min(k, len(roomy)))[0][0]].tolist()
        waiting: list[tuple[float, int, int, int, range]] = []
        found: list[SegmentMatch] = []
        with stage("Locating matches", k) as advance:
            for member in nearest:
                self._offer(waiting, segment, member, range(len(self._members[member])))
            while waiting and len(found) < k:
                distance, member, first, last, steps = heapq.heappop(waiting)
                found.append(SegmentMatch(member, self._members[member].id, first, last, distance))
                for rest in (range(steps.start, first), range(last + 1, steps.stop)):
                    self._offer(waiting, segment, member, rest)
                advance(1)
        return sorted(found, key=lambda match: (match.distance, match.index, match.first))

    def _with_room_for(self, segment: Trajectory) -> Ints:
        """A slope limit leaves no path through a member that is too short."""
        roomy = np.argsort(self._lengths, kind="stable")
        shortest = bisect_left(roomy, True, key=lambda at: self._joins(segment, self._members[at]))
        return np.sort(roomy[shortest:])

    def _joins(self, segment: Trajectory, other: Trajectory) -> bool:
        with suppress(InputError):
            self._measure.check(segment, other)
            return True
        return False

    def _offer(self, waiting: list[Any], segment: Trajectory, member: int, steps: range) -> None:
        whole = self._members[member]
        kept = whole.steps[(steps.start <= whole.steps) & (whole.steps < steps.stop)]
        if len(kept) and self._joins(segment, part := take_steps(whole, kept)):
            result = self._measure.compare(segment, part)
            assert result.alignment is not None
            if len(paired := result.alignment[:, 1]):
                first, last = kept[[paired.min(), paired.max()]].tolist()
                heapq.heappush(waiting, (result.value, member, first, last, steps))
