"""TRACLUS's parameters from the data. Each follows the data's scale."""

from dataclasses import dataclass

import numpy as np

from warplens.analysis.corridors.grouping import Grouping
from warplens.analysis.corridors.partition import Segments
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.arrays import Floats, Ints

_RESOLUTIONS_IN_STEP = 16
_RADII = 2 ** np.linspace(-7, 0, 57)  # In typical lengths of a segment.
_NARROWEST = 1 / 12
_SHORT_SHARES = 0.1, 0.3
_JUST_BELOW = 0.999  # A limit that equals a segment's length would leave its fate to rounding.


@dataclass(frozen=True, eq=False)
class EntropyCurve:
    """For each trial ε, the entropy in bits of the neighbourhoods' sizes."""

    epsilons: Floats
    entropies: Floats

    @property
    def best(self) -> float:
        """The paper's choice of ε: of least entropy."""
        return float(self.epsilons[self.entropies.argmin()])


def entropy(sizes: Ints) -> Floats:
    shares = sizes / sizes.sum(axis=0)
    return np.asarray(-(shares * np.log2(shares)).sum(axis=0))


def suggest_resolution(curves: list[Floats]) -> float:
    steps = np.concatenate([np.linalg.norm(curve[1:] - curve[:-1], axis=1) for curve in curves])
    return _length_quantile(steps, 0.5) / _RESOLUTIONS_IN_STEP or 1.0


def suggest_min_length(segments: Segments, epsilon: float) -> float:
    """A segment under 2ε long is near others of any direction, and joins corridors at crossings."""
    least, most = (_length_quantile(segments.lengths, share) for share in _SHORT_SHARES)
    return float(np.clip(2 * epsilon, least, most)) * _JUST_BELOW


def suggest_epsilon(segments: Segments, settings: CorridorSettings) -> tuple[float, EntropyCurve]:
    """Of least entropy, unless that is so narrow that only the most exact repeats would join."""
    typical = _length_quantile(segments.lengths, 0.5)
    radii = typical * _RADII * _JUST_BELOW
    sizes = Grouping(segments, settings).sizes(radii)
    curve = EntropyCurve(radii, entropy(sizes).round(12))
    return max(curve.best, typical * _NARROWEST), curve


def suggest_min_lines(grouping: Grouping, epsilon: float) -> int:
    """The paper's mean size plus 2, which alone would leave no core in evenly dense bundles."""
    sizes = grouping.sizes(np.array([float(epsilon)]))
    mean = sizes.mean()
    return max(round(min(mean + 2, 3 * np.sqrt(mean), np.quantile(sizes, 0.9))), 3)


def _length_quantile(lengths: Floats, share: float) -> float:
    """The length below which pieces add up to this share of the whole, so jitter hardly counts."""
    if not lengths.any():
        return 0.0
    return float(np.quantile(lengths, share, weights=lengths, method="inverted_cdf"))
