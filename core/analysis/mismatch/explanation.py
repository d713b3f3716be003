"""`explain`: a comparison, and what lies behind its number."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from warplens.analysis.mismatch.cautions import Caution, find_cautions
from warplens.analysis.mismatch.segments import Segment, find_segments
from warplens.analysis.mismatch.shape import Shape
from warplens.analysis.mismatch.standing import Background, Standing, sample_background
from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.mismatch.wording import COLUMNS, cells, sentence
from warplens.analysis.notebook import result_html
from warplens.analysis.summary import summarize
from warplens.data import (
    CollectionLike,
    Trajectory,
    TrajectoryLike,
    as_trajectories,
    as_trajectory,
)
from warplens.measures import Measure, TrajectoryComparison, recommended
from warplens.measures.checks import check_measure
from warplens.runtime import serial_blas


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Where, when and how two trajectories differ under one measure.

    Attributes:
        segments: Mismatches of shape by their share of the cost, then of timing by their delay.
        divergence: The first that lasts, if any does.
        cautions: The failure modes that apply to this result.
        standing: How large the value is among a collection's, if one was given.
    """

    result: TrajectoryComparison
    sentence: str
    segments: tuple[Segment, ...] = ()
    divergence: Segment | None = None
    cautions: tuple[Caution, ...] = ()
    standing: Standing | None = None

    @property
    def table(self) -> list[list[str]]:
        """The segments in words, under a row of headings; empty if there are none."""
        rows = [cells(segment, self.result) for segment in self.segments]
        return rows and [list(COLUMNS), *rows]

    def ranked(self, background: Background) -> "Explanation":
        return replace(self, standing=background.standing(self.result.value))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the result, ready for JSON."""
        return {
            "sentence": self.sentence,
            "segments": list(map(asdict, self.segments)),
            "divergence": self.divergence and asdict(self.divergence),
            "cautions": list(map(asdict, self.cautions)),
            "standing": self.standing and asdict(self.standing),
        }

    def __repr__(self) -> str:
        return f"<{self.sentence}>"

    def _repr_html_(self) -> str:
        notes = [self.standing.sentence] if self.standing else []
        for caution in self.cautions:
            settings = ", ".join(f"{name}={value!r}" for name, value in caution.settings.items())
            notes.append(f"{caution.sentence} {caution.remedy}: {settings}.")
        marked = [segment.rows for segment in self.segments]
        return result_html(self.result, self.sentence, marked, self.table, notes)


def explain(
    a: TrajectoryLike,
    b: TrajectoryLike,
    measure: Measure | None = None,
    *,
    among: CollectionLike | None = None,
) -> Explanation:
    """Compare A with B, and say where they differ.

    Args:
        measure: By default the recommended recipe, fitted on `among`, or else on A and B.
        among: A collection, among a sample of whose pairs the value is ranked.
    """
    a, b = as_trajectory(a, "a"), as_trajectory(b, "b")
    members = None if among is None else as_trajectories(among)
    if measure is None:
        measure = recommended(a, b).fit(members or [a, b])
    check_measure(measure)
    found, _ = explain_result(measure.compare(a, b), measure, a, b)
    return found if members is None else found.ranked(sample_background(measure, members))


@serial_blas
def explain_result(
    result: TrajectoryComparison, measure: Measure, a: Trajectory, b: Trajectory
) -> tuple[Explanation, Trail | None]:
    """The same for a comparison that has been made, in time linear in its path.

    The trail serves any closer look. There is none if the measure pairs no states.
    """
    if result.alignment is None:
        return Explanation(result, summarize(result)), None
    trail = Trail(result, measure, a, b)
    shape = Shape(trail)
    segments, first = find_segments(trail, shape)
    cautions = tuple(find_cautions(trail, segments))
    text = sentence(trail, shape, segments, first)
    return Explanation(result, text, tuple(segments), first, cautions), trail
