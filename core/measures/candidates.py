"""Some queries, each with the members of a collection that may still be its neighbours."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warplens.arrays import Floats, Ints
from warplens.measures.curve import Curve


class Candidates(NamedTuple):
    """Query q has the members `picks[starts[q] : starts[q + 1]]`, in rising length.

    Bounds and distances have a value for each of the picks.
    """

    queries: Sequence[Curve]
    starts: Ints
    picks: Ints
    are_shared: bool = False  # Every query has the same.

    @classmethod
    def of(cls, queries: Sequence[Curve], picks: Sequence[Ints]) -> "Candidates":
        starts = np.cumsum([0, *map(len, picks)])
        return cls(queries, starts, np.concatenate(picks), all(own is picks[0] for own in picks))

    @property
    def counts(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def spans(self) -> Iterator[slice]:
        return (slice(*span) for span in pairwise(self.starts.tolist()))

    def keeping(self, starts: Ints, places: Ints) -> "Candidates":
        return Candidates(self.queries, starts, self.picks[places])

    def of_queries(self, value_of: Callable[[Curve], float]) -> NDArray[Any]:
        return np.repeat([*map(value_of, self.queries)], self.counts)

    def of_members(self, values: NDArray[Any]) -> NDArray[Any]:
        if self.are_shared and len(self.queries) > 1:
            return np.tile(values[self.picks[: self.starts[1]]], len(self.queries))
        return values[self.picks]

    def query_by_query(self, values_of: Callable[[Curve, Ints], Floats]) -> Floats:
        values = np.empty(len(self.picks))
        for query, span in zip(self.queries, self.spans(), strict=True):
            if span.start < span.stop:
                values[span] = values_of(query, self.picks[span])
        return values
