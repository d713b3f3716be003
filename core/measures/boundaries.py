"""Where a path may begin and end in B. It always covers all of A."""

from typing import Any, NamedTuple

import numpy as np
import param

from warplens.arrays import Floats
from warplens.kernels.algebras import TIE_TOLERANCE
from warplens.kernels.traces import TIED

BOUNDARIES = {
    "Closed": "closed",
    "Open begin": "open_begin",
    "Open end": "open_end",
    "Subsequence": "subsequence",
}


def only_closed() -> Any:
    return param.Selector(objects={"Closed": "closed"}, doc="This measure has no open ends.")


class Boundary(NamedTuple):
    open_begin: bool
    open_end: bool
    unmatched_cost: float

    @classmethod
    def named(cls, name: str, unmatched_cost: float) -> "Boundary":
        both = name == "subsequence"
        return cls(both or name == "open_begin", both or name == "open_end", unmatched_cost)

    def border(self, length: int) -> Floats:
        """The price of entering B just after each of its states."""
        return self.unmatched_cost * np.arange(1.0, length + 1)

    def totals(self, last_row: Floats) -> Floats:
        """The price of stopping at each allowed column, from rows shaped (channel, ..., column)."""
        if not self.open_end:
            return np.asarray(last_row[0, ..., -1:])
        if not self.unmatched_cost:
            return np.asarray(last_row[0])
        return np.asarray(last_row[0] + self.unmatched_cost * np.arange(last_row.shape[-1])[::-1])

    def best(self, last_row: Floats) -> tuple[Any, Any]:
        """The least total, and the least second channel among the ends that tie for it."""
        if not self.open_end:
            return last_row[0, ..., -1], last_row[-1, ..., -1]
        least, lengths = self._candidates(last_row)
        return least, lengths.min(axis=-1)

    def least_mean(self, last_row: Floats) -> tuple[Any, Any]:
        """The total and the length at the end where their quotient is least."""
        if not self.open_end:
            return self.best(last_row)
        totals, lengths = self.totals(last_row), last_row[1]
        at = (totals / np.where(totals < np.inf, lengths, 1)).argmin(axis=-1, keepdims=True)
        total, length = (np.take_along_axis(each, at, -1)[..., 0] for each in (totals, lengths))
        return total, length

    def end_column(self, last_row: Floats, has_lengths: bool) -> int:
        """The cheapest, then the shortest, then the earliest; `TIED` if lengths are needed."""
        if not self.open_end:
            return int(last_row.shape[-1]) - 1
        lengths = self._candidates(last_row if has_lengths else last_row[:1])[1]
        return int(lengths.argmin()) if has_lengths or np.isfinite(lengths).sum() == 1 else TIED

    def _candidates(self, last_row: Floats) -> tuple[Floats, Floats]:
        totals = self.totals(last_row)
        least = totals.min(axis=-1)
        tied = totals <= least[..., np.newaxis] * (1 + TIE_TOLERANCE)
        return least, np.where(tied, last_row[-1], np.inf)
