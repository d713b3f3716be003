"""How many modes some particles have, from their distances alone.

Clustering always finds clusters, so the particles are cut into many small pieces, and each piece
rejoins its neighbour unless a test shows a gap or a valley between them. The tests' null
hypothesis is one mode of any width, with tails as heavy as a power law.
"""

import math

import numpy as np

from warplens.arrays import Floats, Ints
from warplens.runtime import check_cancelled

MOST_MODES = 32
_LEVEL = 0.01  # Less for larger groups and for smaller neighbours, of which more are tried.
_SPACINGS = 20  # How many of a mode's outermost particles show how heavy its tail is.
_SAME = 1e-9  # Of the largest distance: particles as near as this are copies.
_MOST_ATOMS = 4  # So few routes, each taken several times, are a discrete distribution.
_NEIGHBOURLY = 1.5  # A piece's neighbours come within so many times the gap to the nearest.
_CORE = 3  # The power law is shifted by so many median radii, since no mode's core follows one.
_FEWEST_FOR_A_TAIL = 5


def find_modes(distances: Floats) -> Ints:
    """A number for each particle, from symmetric distances that are 0 on the diagonal."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    scale = distances.max() or 1.0
    # Copies, as resampling makes them, are no evidence of a mode.
    originals, copies = np.unique((distances <= _SAME * scale).argmax(axis=1), return_inverse=True)
    if len(originals) <= min(_MOST_ATOMS, max((len(distances) - 1) // 2, 1)):
        return copies
    distances = distances[np.ix_(originals, originals)] / scale
    tree = linkage(squareform(distances, checks=False), "ward")
    pieces = np.unique(fcluster(tree, MOST_MODES, "maxclust"), return_inverse=True)[1]
    return _rejoined(distances, pieces)[copies]


def _rejoined(distances: Floats, pieces: Ints) -> Ints:
    """Nearest first, until each piece is apart from all its neighbours that are no smaller."""
    order, sizes = np.argsort(pieces, kind="stable"), np.bincount(pieces)
    starts, ordered = np.cumsum(sizes) - sizes, distances[np.ix_(order, order)]
    totals, gaps = (
        pool.reduceat(pool.reduceat(ordered, starts), starts, axis=1)
        for pool in (np.add, np.minimum)
    )
    squares, apart = distances**2, set()
    while True:
        check_cancelled()
        is_open = (sizes[:, np.newaxis] <= sizes) & (sizes[:, np.newaxis] > 0)
        np.fill_diagonal(is_open, False)
        nearest = gaps.min(axis=1, where=is_open, initial=np.inf, keepdims=True)
        pairs = np.argwhere(is_open & (gaps <= _NEIGHBOURLY * nearest))
        means = totals[*pairs.T] / sizes[pairs].prod(axis=1)
        for small, large in pairs[np.argsort(means, kind="stable")]:
            if (pair := (small, large, sizes[small], sizes[large])) not in apart:
                group, body = (np.flatnonzero(pieces == piece) for piece in (small, large))
                share = (len(group) + len(body)) / len(pieces)
                if _chance(squares, body, group) > _LEVEL * (share / len(group)) ** 2:
                    break
                apart.add(pair)
        else:
            return np.unique(pieces, return_inverse=True)[1]
        pieces[pieces == small] = large
        for table in (totals, totals.T, sizes):
            table[large] += table[small]
        for table in (gaps, gaps.T):
            table[large] = np.minimum(table[large], table[small])
        sizes[small] = 0


def _chance(squares: Floats, body: Ints, group: Ints) -> float:
    """That one mode would leave `group` as far apart from `body` as it is."""
    if len(body) == 1:
        return 1.0
    both, n = np.concatenate([body, group]), len(body)
    block = squares[np.ix_(both, both)]
    # Each particle is left out of its own side's mean, or noise alone would look like a gap.
    to_body = block[:, :n].sum(axis=1) / (n - (np.arange(len(both)) < n))
    if len(group) == 1:
        radii = block[to_body[:n].argmin()]
        # Noise that all particles share would make the tail look lighter than it is.
        radii = np.sqrt(
            np.maximum(radii - np.partition(radii[:n], 1)[1] * (n >= _FEWEST_FOR_A_TAIL), 0)
        )
        return _gap_chance(radii[:n], radii[n:])
    to_group = block[:, n:].sum(axis=1) / (len(group) - (np.arange(len(both)) >= n))
    along = to_body - to_group  # In Euclidean space, the position on the line between the means.
    along -= np.median(along[:n])
    # Stragglers of a heavy tail lie as far from each other as from the rest.
    tightness = math.sqrt(to_group[n:].mean() / to_body[n:].mean())
    gap = _gap_chance(along[:n], along[n:]) * min(1, tightness)
    return min(gap, _valley_chance(along, np.median(along[n:])))


def _gap_chance(inner: Floats, outer: Floats) -> float:
    """Positions count from the middle of the inner particles.

    In a power-law tail, the logarithm of the k-th farthest over the next, times k, has one
    exponential distribution for all k (Rényi, 1953). So the other spacings give the gap's scale.
    """
    edge = np.abs(inner).max()
    if outer.min() <= edge:
        return 1.0
    farthest = np.sort(np.abs(inner))[::-1][: min(_SPACINGS, len(inner) // 2) + 1]
    beyond = np.sort(outer)[::-1]
    logs = np.log(np.concatenate([beyond, farthest]) + max(_CORE * np.median(np.abs(inner)), _SAME))
    gap = min(len(outer), len(inner) - 1) * (logs[len(outer) - 1] - logs[len(outer)])
    spacings = np.delete(-np.diff(logs) * np.arange(1, len(logs)), len(outer) - 1)
    spacings = spacings[max(len(outer) - 1 - _SPACINGS, 0) :]
    by_own_tail = (1 + gap / max(spacings.sum(), _SAME)) ** -len(spacings)
    by_cauchy_tail = math.exp(-gap)  # None is taken to be heavier.
    return min(by_cauchy_tail, by_own_tail if len(inner) >= _FEWEST_FOR_A_TAIL else 1.0)


def _valley_chance(along: Floats, peak: float) -> float:
    """One mode cannot have fewer particles between 0 and `peak` than it has at both."""
    from scipy.special import bdtr

    if peak <= 0:
        return 1.0
    ordered, centres = np.sort(along / peak), np.linspace(0, 1, 11)
    counts = np.searchsorted(ordered, centres + 0.15) - np.searchsorted(ordered, centres - 0.15)
    valley, lower_peak = counts[1:-1].min(), min(counts[0], counts[-1])
    # A measure that saturates stretches the middle of the line, so a shallow valley is none.
    return float(bdtr(valley, valley + lower_peak, 0.5)) if 5 * valley < lower_peak else 1.0
