"""The distance between two distributions over trajectories."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pkgutil import resolve_name
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np

from warplens.analysis.ensembles.couplings import Coupling, Matching, Plan
from warplens.analysis.ensembles.distances import Distances
from warplens.analysis.ensembles.weighted import quantiles, tail_mean
from warplens.arrays import Floats
from warplens.data.ensemble import Ensemble, EnsembleLike, as_ensemble
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.transport import optimal_plan
from warplens.names import listed
from warplens.runtime import serial_blas

METHODS = {
    "pairwise": "Expected distance",
    "matched": "Matched particles",
    "transport": "Optimal transport",
    "energy": "Energy distance",
}
STATISTICS = {
    "value": "value",
    "median": "median",
    "tail_mean": "tail mean",
    "worst": "worst particle’s distance",
}
TAIL = 0.1
LEVELS = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
MOST_TRANSPORTED = 5000**2  # Pairs of particles. The solvers cannot be interrupted.

_OF_ONE_PAIR = ("ids", "sources", "lengths", "mask", "admissible_cells")


class Particle(NamedTuple):
    """One of the first ensemble, x, or of the second, with its mean distance from its partners."""

    side: Literal["x", "y"]
    place: int
    id: str
    distance: float


@dataclass(frozen=True, eq=False)
class EnsembleComparison:
    """A distance between ensembles, and how unevenly it falls on their particles.

    The quantiles, tail and worst are of `distances_x` and `distances_y` under their weights: of
    both ensembles in equal parts, or of the one ensemble if the other side is one trajectory.

    Attributes:
        mean: Of the same. It is the value, except for the energy distance.
        quantiles: By level, from 0.05 to 0.95.
        tail_mean: The mean over the farthest `diagnostics["tail"]` of the weight.
        worst: The farthest particle that has any weight.
        distances_x, distances_y: Each particle's mean distance from its partners in the plan.
    """

    value: float
    mean: float
    quantiles: Mapping[float, float]
    tail_mean: float
    worst: Particle
    coupling: Coupling
    distances_x: Floats
    distances_y: Floats
    diagnostics: dict[str, Any]

    def __post_init__(self) -> None:
        for array in (self.distances_x, self.distances_y):
            array.flags.writeable = False

    @property
    def matrix(self) -> Floats:
        """(x, y) the distances. For matched particles, those of other pairs are NaN."""
        return self.coupling.matrix

    @property
    def plan(self) -> Floats:
        """(x, y) the weight that each pair counts with. It adds up to 1."""
        return self.coupling.plan

    @property
    def median(self) -> float:
        return self.quantiles[0.5]

    def statistic(self, name: str) -> float:
        """One of `STATISTICS`, as a number."""
        return self.worst.distance if name == "worst" else float(getattr(self, name))

    def _repr_html_(self) -> str:
        # By name, because the words build on this class.
        return str(resolve_name("warplens.analysis.ensembles.display:comparison_html")(self))

    def __repr__(self) -> str:
        return (
            f"<{METHODS[self.diagnostics['method']]} {self.value:.6g}, median {self.median:.4g}, "
            f"tail mean {self.tail_mean:.4g}, worst {self.worst.id!r} at {self.worst.distance:.4g}>"
        )


def compare_ensembles(
    x: EnsembleLike,
    y: EnsembleLike,
    measure: Measure,
    method: str = "pairwise",
    *,
    tail: float = TAIL,
    threads: int | None = None,
    client: Any = None,
) -> EnsembleComparison:
    """Compare two ensembles, either of which may be one trajectory.

    Args:
        method: "pairwise" is E d(X, Y) for independent X and Y. "matched" averages over particles
            of the same identity. "transport" is the least mean over all couplings: the exact
            1-Wasserstein distance. "energy" is 2 E d(X, Y) − E d(X, X') − E d(Y, Y').
        tail: The share of the weight that the tail mean is taken over.
        threads, client: As for `Measure.pairwise`.
    """
    return compared(
        as_ensemble(x), as_ensemble(y), Distances(measure, threads, client), method, tail
    )


@serial_blas
def compared(
    x: Ensemble, y: Ensemble, distances: Distances, method: str, tail: float
) -> EnsembleComparison:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    if not (isinstance(tail, Real) and 0 < tail <= 1):
        raise InputError(f"tail must be a share above 0 and up to 1, not {tail!r}.")
    couple = {"matched": _matched, "transport": transport_plan}.get(method, _independent)
    back = (coupling := couple(x, y, distances)).transposed
    own, other = coupling.means, back.means
    value = mean = float(back.masses @ other)
    if method == "energy":
        spreads = (
            side.weights @ distances.within(side.particles) @ side.weights for side in (x, y)
        )
        value = float(2 * mean - sum(spreads))

    # Of one trajectory, the distance from its partners is only the mean again.
    weights = np.append(back.masses * (len(y) > 1 or len(x) == 1), coupling.masses * (len(x) > 1))
    pooled = np.append(other, own)
    k = int(np.where(weights > 0, pooled, -np.inf).argmax())
    side, place = (y, k) if k < len(y) else (x, k - len(y))
    worst = Particle("y" if k < len(y) else "x", place, str(side[place].id), float(pooled[k]))
    spread = dict(zip(LEVELS, quantiles(pooled, weights, LEVELS).tolist(), strict=True))
    j = coupling.partners[i := coupling.masses.argmax()]
    contract = distances.measure.compare(x[i], y[j], return_alignment=False).diagnostics
    diagnostics = {name: fact for name, fact in contract.items() if name not in _OF_ONE_PAIR} | {
        "method": method,
        "tail": float(tail),
        "particles": [len(x), len(y)],
        "weighted": [x.is_weighted, y.is_weighted],
        "effective_particles": [float(1 / (side.weights @ side.weights)) for side in (x, y)],
        "is_metric": contract["is_metric"] and method in ("matched", "transport"),
    }
    at_risk = tail_mean(pooled, weights, tail)
    return EnsembleComparison(
        value, mean, MappingProxyType(spread), at_risk, worst, coupling, own, other, diagnostics
    )


def _independent(x: Ensemble, y: Ensemble, distances: Distances) -> Plan:
    return Plan(distances.between(x.particles, y.particles), np.outer(x.weights, y.weights))


def transport_plan(x: Ensemble, y: Ensemble, distances: Distances) -> Plan:
    if len(x) == 1 or len(y) == 1:
        return _independent(x, y, distances)
    if len(x) * len(y) > MOST_TRANSPORTED:
        raise InputError(
            f"{len(x):,} and {len(y):,} particles make more than the {MOST_TRANSPORTED:,} pairs "
            "that exact transport takes. Use a sample of the particles."
        )
    matrix = distances.between(x.particles, y.particles)
    if len(x) != len(y) or np.ptp(np.append(x.weights, y.weights)):
        plan = optimal_plan(matrix.copy(), x.weights.copy(), y.weights.copy())
        return Plan(matrix, plan * (plan > 1e-12 * np.minimum.outer(x.weights, y.weights)))
    # Equal masses make it an assignment, which spares the seconds that POT takes to import.
    from scipy.optimize import linear_sum_assignment

    plan = np.zeros(matrix.shape)
    plan[linear_sum_assignment(matrix)] = 1 / len(x)
    return Plan(matrix, plan)


def _matched(x: Ensemble, y: Ensemble, distances: Distances) -> Matching:
    if x.identities is None or y.identities is None:
        raise InputError(
            "Matched particles need a declared correspondence, since independent rollouts have "
            "none. If each has its counterpart, as with shared seeds, give both ensembles "
            "identities= (--match-by); otherwise use the method 'transport'."
        )
    if lone := set(x.identities) ^ set(y.identities):
        raise InputError(
            f"Only one of the ensembles has the identities {listed(sorted(lone, key=str))}. "
            "Give both the same, or use the method 'transport'."
        )
    places = {identity: k for k, identity in enumerate(y.identities)}
    partners = [places[identity] for identity in x.identities]
    weights = x.weights if x.is_weighted else y.weights[partners]
    if y.is_weighted and not np.allclose(weights, y.weights[partners], rtol=1e-6, atol=0):
        raise InputError(
            "Matched particles must weigh the same on both sides. Weight one ensemble only, or "
            "use the method 'transport'."
        )
    gaps = distances.paired(x.particles, [y[j] for j in partners])
    return Matching(np.array(partners), weights, gaps)
