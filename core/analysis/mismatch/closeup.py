"""A stretch of an alignment, dimension by dimension."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warplens.analysis.mismatch.dimensions import (
    dimension_names,
    dimension_shares,
    residuals,
    spread_rows,
)
from warplens.analysis.mismatch.trail import Trail
from warplens.arrays import Floats, Ints
from warplens.data.resampling import interpolate

_MOST_TRACES, _MOST_MAPPED = 4, 16
_MOST_BINS = 500


class Tile(NamedTuple):
    """(dimensions, bins) residuals, over the rows from `start` up to `stop`."""

    start: int
    stop: int
    values: Floats


@dataclass(frozen=True, eq=False)
class Closeup:
    """All of the walk, and more finely around `focus`. Each bin shows its dearest row.

    Attributes:
        names: The dimensions that count most in `focus`, the most first.
        traces: (2, the first few of those, rows) the states of A and B at `rows`.
        tiles: B less A in the metric's geometry; none if it has no part for each dimension.
        clock: A's time at every row of the walk.
    """

    focus: slice
    names: list[str]
    rows: Ints
    traces: Floats
    tiles: list[Tile]
    clock: Floats
    dimensions: int


def close_up(trail: Trail, focus: slice) -> Closeup:
    count, margin = len(trail.at), focus.stop - focus.start
    spans = {(0, count): None}
    if count > _MOST_BINS and 3 * margin < count:
        spans[max(focus.start - margin, 0), min(focus.stop + margin, count)] = None
    binned = [_dearest_rows(trail, *span) for span in spans]
    rows = np.unique(np.concatenate(binned))

    shares = dimension_shares(trail, focus)
    if shares is None:
        a, b = _states(trail, spread_rows(trail, focus))
        shares = np.abs(b - a).mean(axis=0)
    order, tiles = np.argsort(-shares, kind="stable")[:_MOST_MAPPED], []
    for span, picked in zip(spans, binned, strict=True):
        if found := residuals(trail, trail.at[picked]):
            order = order[np.isin(order, found.columns)]
            tiles.append(Tile(*span, found.values[:, np.searchsorted(found.columns, order)].T))
    names, dim = dimension_names(trail.given[0]), trail.given[0].dim
    traces = _states(trail, rows)[..., order[:_MOST_TRACES]].transpose(0, 2, 1)
    return Closeup(focus, [names[k] for k in order], rows, traces, tiles, trail.elapsed[:, 0], dim)


def _states(trail: Trail, rows: Ints) -> Floats:
    return np.stack([interpolate(trail.sides[k].valid_states, trail.at[rows, k]) for k in (0, 1)])


def _dearest_rows(trail: Trail, start: int, stop: int) -> Ints:
    edges = np.linspace(start, stop, min(stop - start, _MOST_BINS) + 1).astype(np.int64)
    members = edges[:-1, np.newaxis] + np.arange(np.diff(edges).max())
    members = np.minimum(members, edges[1:, np.newaxis] - 1)
    return np.asarray(edges[:-1] + trail.costs[members].argmax(axis=1))
