"""The corridors that were found, in words and in files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from warplens.analysis.corridors.partition import Segments
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.analysis.corridors.suggestions import (
    EntropyCurve,
)
from warplens.analysis.summary import quantity
from warplens.arrays import Ints
from warplens.data import Trajectory
from warplens.errors import InputError
from warplens.io.findings import Savable, geojson_line
from warplens.kernels.segment_groups import NOISE
from warplens.metrics import HaversineMetric
from warplens.names import counted


@dataclass(frozen=True, eq=False)
class Corridor:
    """A cluster of segments.

    Attributes:
        representative: Its mean line, in the trajectories' own coordinates.
        length: Of that line, in the result's `unit`.
        segments: Its rows in the result's `segments`.
        ids: The trajectories that it draws on.
    """

    representative: Trajectory
    length: float
    segments: Ints
    ids: list[str]


@dataclass(frozen=True, eq=False)
class Corridors(Savable):
    """What TRACLUS found.

    Attributes:
        clusters: The corridors, those of most segments first.
        labels: For each of `segments`, its position in `clusters`, or −1.
        settings: As used, with what was taken from the data.
        entropy: The search for ε, if there was one.
    """

    suffixes = ".csv", ".json", ".geojson"

    clusters: list[Corridor]
    segments: Segments
    labels: Ints
    settings: CorridorSettings
    unit: str
    columns: Sequence[str] | None
    entropy: EntropyCurve | None = None

    @property
    def coverage(self) -> float:
        """The share of the segments' length that lies in corridors."""
        lengths = self.segments.lengths
        return float(lengths[self.labels != NOISE].sum() / lengths.sum()) if self.clusters else 0.0

    @property
    def sentence(self) -> str:
        if not len(self.segments):
            return "No corridors: no trajectory has a segment that is long enough."
        epsilon, lines = quantity(self.settings.epsilon, self.unit), self.settings.min_lines
        if not self.clusters:
            advice = "Widen ε, or ask for fewer lines."
            return f"No corridors at ε = {epsilon} and {counted(lines, 'line')}. {advice}"
        busiest = max(len(each.ids) for each in self.clusters)
        verb = "holds" if len(self.clusters) == 1 else "hold"
        return (
            f"{counted(len(self.clusters), 'corridor')} {verb} {self.coverage:.0%} of the "
            f"segments’ length; the busiest draws on {counted(busiest, 'trajectory')}."
        )

    def rows(self) -> Iterator[Sequence[object]]:
        names = self.columns or [f"z{k}" for k in range(self.segments.states.shape[2])]
        yield "corridor", "point", *names, "trajectories"
        for number, corridor in enumerate(self.clusters):
            for point, state in enumerate(corridor.representative.states.tolist()):
                yield number, point, *state, len(corridor.ids)

    def record(self) -> dict[str, Any]:
        """For GPS it is GeoJSON, with a feature for each corridor."""
        facts = {"settings": self.settings.values(), "unit": self.unit, "coverage": self.coverage}
        corridors = [
            {"corridor": k, "length": own.length, "segments": len(own.segments), "ids": own.ids}
            for k, own in enumerate(self.clusters)
        ]
        pairs = zip(corridors, (own.representative.states for own in self.clusters), strict=True)
        if self.unit != HaversineMetric.unit:
            return facts | {"corridors": [own | {"line": line.tolist()} for own, line in pairs]}
        features = [
            {"type": "Feature", "properties": own, "geometry": geojson_line(line)}
            for own, line in pairs
        ]
        return {"type": "FeatureCollection", **facts, "features": features}

    def text(self, suffix: str) -> str:
        if suffix == ".geojson" and self.unit != HaversineMetric.unit:
            raise InputError(
                "GeoJSON is for longitudes and latitudes, under the haversine metric. "
                "Write .csv or .json."
            )
        return super().text(suffix)

    def __repr__(self) -> str:
        return f"<Corridors: {self.sentence}>"
