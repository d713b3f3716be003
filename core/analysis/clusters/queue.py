"""A review's findings, and the decisions on them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from warplens.errors import InputError
from warplens.io.findings import Savable
from warplens.names import counted


@dataclass(frozen=True)
class Flag:
    """`other` is the id of the original that it repeats, or of an outlier's nearest neighbour."""

    index: int
    id: str
    kind: Literal["outlier", "duplicate"]
    other: str
    distance: float
    reason: str


@dataclass(frozen=True, eq=False)
class Review(Savable):
    """The queue holds outliers, the most isolated first, and then duplicates, the closest first.

    All in the queue are to be dropped, except the ids that are `spared`.
    """

    ids: list[str]
    queue: list[Flag]
    notes: tuple[str, ...] = ()
    spared: frozenset[str] = frozenset()

    @property
    def outliers(self) -> list[Flag]:
        return [flag for flag in self.queue if flag.kind == "outlier"]

    @property
    def duplicates(self) -> list[Flag]:
        return [flag for flag in self.queue if flag.kind == "duplicate"]

    @property
    def sentence(self) -> str:
        among = counted(len(self.ids), "trajectory")
        if not self.queue:
            return f"No outliers or near-duplicates are found among {among}."
        outliers, duplicates = len(self.outliers), len(self.duplicates)
        found = [counted(outliers, "outlier")] * bool(outliers)
        found += [counted(duplicates, "near-duplicate")] * bool(duplicates)
        return f"{' and '.join(found)} to review among {among}."

    @property
    def drop(self) -> list[str]:
        return [flag.id for flag in self.queue if flag.id not in self.spared]

    @property
    def keep(self) -> list[str]:
        dropped = set(self.drop)
        return [id for id in self.ids if id not in dropped]

    def keeping(self, *ids: str) -> Self:
        """The same review, with these spared too."""
        if unknown := set(ids).difference(self.ids):
            raise InputError(
                f"No trajectory has the id {min(unknown, key=str)!r}. Give ids as text."
            )
        return replace(self, spared=self.spared.union(ids))

    def rows(self) -> Iterator[Sequence[object]]:
        yield "id", "decision", "kind", "reason"
        flags, dropped = {flag.id: (flag.kind, flag.reason) for flag in self.queue}, set(self.drop)
        for id in self.ids:
            yield id, "drop" if id in dropped else "keep", *flags.get(id, ("", ""))

    def record(self) -> dict[str, Any]:
        queue = list(map(asdict, self.queue))
        return {"queue": queue, "notes": self.notes, "drop": self.drop, "keep": self.keep}

    def __repr__(self) -> str:
        return f"<Review: {self.sentence}>"
