"""The trajectory whose mean distance to a set is least."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from warplens.arrays import Floats, Ints
from warplens.checks import as_count
from warplens.data import CollectionLike, Trajectory, as_trajectories, as_trajectory
from warplens.data.compatibility import check_comparable
from warplens.data.trajectory import described
from warplens.edit.centres import Centres
from warplens.edit.matching import check_alignable
from warplens.edit.records import SOURCE, record
from warplens.edit.soft_averaging import descend, has_gradient
from warplens.edit.velocity_centres import VelocityCentres
from warplens.errors import InputError
from warplens.measures import Measure
from warplens.measures.paths import Pairings, Paths
from warplens.metrics import LatentMetric, VelocityAugmentedMetric
from warplens.metrics.sums import SumMetric
from warplens.progress import stage
from warplens.runtime import serial_blas

_OUTLINE_STEPS = 16
_SHARES_TRIED = (1.0, 0.5, 0.25)
_LEAST_GAIN = 1e-9


@dataclass(frozen=True, eq=False)
class Barycenter:
    """An average along the alignments. It is a local optimum, which depends on the start.

    Attributes:
        trajectory: The states, with the clock, mask, actions and events of the start.
        objective: The weighted mean of the measure to the members, at the start and after each
            iteration. It never rises, and ends early when no step lowers it.
        spread: For each step, the weighted mean local cost to the members' aligned states.
        medoid: The member with the least objective.
    """

    trajectory: Trajectory
    objective: Floats
    spread: Floats | None = None
    medoid: Trajectory | None = None

    @property
    def states(self) -> Floats:
        return self.trajectory.states


@serial_blas
def barycenter(
    runs: CollectionLike,
    measure: Measure,
    iterations: int = 10,
    *,
    weights: ArrayLike | None = None,
    start: Any = None,
    spread: bool = False,
    medoid: bool = False,
    threads: int | None = None,
) -> Barycenter:
    """Average by DBA (Petitjean, Ketterlin and Gançarski, 2011), or under soft-DTW by L-BFGS.

    Args:
        weights: One for each trajectory. Only their ratios matter.
        start: A trajectory or a member's id; it decides the length. By default, of the members of
            middling length, the one nearest to the mean when all are read at 16 even steps.
        spread, medoid: Whether to compute these too. The medoid takes all pairs.
    """
    check_alignable(measure)
    if not measure.local_metric.has_states:
        raise InputError("Precomputed costs cannot measure a new state. Choose another metric.")
    iterations, given = as_count("iterations", iterations), as_trajectories(runs)
    threads = None if threads is None else as_count("threads", threads, 1)
    all_shares = _shares(weights, len(given))
    order = sorted(np.flatnonzero(all_shares), key=lambda k: len(given[k].steps))
    members, shares = [given[k] for k in order], all_shares[order]
    check_comparable(members)
    first = _typical(members, shares) if start is None else _named(start, given)
    paths = Paths(measure, first, members, threads)
    centres = _centres(first, members, measure.local_metric)

    is_soft = has_gradient(measure)
    with stage("Averaging", iterations) as advance:
        if is_soft:
            found, objective = descend(
                first, members, shares, measure, iterations, advance, threads
            )
        else:
            objective, rounds = [], _dba(first, shares, paths, centres, measure)
            for reached in islice(rounds, iterations + 1):
                found, objective = reached[0], [*objective, reached[1]]
                advance(len(objective) > 1)

    made = record(
        "barycenter",
        given,
        measure,
        method="L-BFGS" if is_soft else f"DBA with {centres.kind}",
        geometry=centres.geometry.name,
        start=first.id,
        weights=all_shares.tolist(),
        objective=objective,
    )
    one = members[0]
    result = described(
        found,
        id="barycenter",
        label=one.label if all(str(each.label) == str(one.label) for each in members) else None,
        source=SOURCE,
        space=first.space or one.space,
        columns=first.columns or one.columns,
        metadata={**first.metadata, **made},
    )
    distances = partial(measure.pairwise, members, threads=threads)
    return Barycenter(
        result,
        np.array(objective),
        _spread(found, members, shares, paths(found), measure) if spread else None,
        members[int((distances() @ shares).argmin())] if medoid else None,
    )


def _centres(start: Trajectory, members: Sequence[Trajectory], metric: LatentMetric) -> Centres:
    if isinstance(metric, SumMetric):  # Its further terms say nothing of where a state should be.
        return _centres(start, members, metric.base_metric)
    kind = VelocityCentres if isinstance(metric, VelocityAugmentedMetric) else Centres
    return kind(start, members, metric)


def _dba(
    current: Trajectory, shares: Floats, paths: Paths, centres: Centres, measure: Measure
) -> Iterator[tuple[Trajectory, float]]:
    """Only a raw sum is sure to fall at the centres, so a shorter step is tried if it does not."""
    rows, pairings = centres.rows(current), paths(current)
    while True:
        yield current, (objective := float(pairings.values @ shares))
        pulls = np.repeat(shares * _slopes(measure, pairings, paths.offsets), pairings.lengths)
        goal = centres.moved(rows, pairings.cells, pulls)
        for share in () if np.array_equal(goal, rows) else _SHARES_TRIED:
            moved = goal if share == 1 else rows + share * (goal - rows)
            pairings = paths(current := centres.trajectory(moved))
            if pairings.values @ shares < objective - _LEAST_GAIN * abs(objective):
                rows = moved
                break
        else:
            return


def _slopes(measure: Measure, pairings: Pairings, offsets: Ints) -> Any:
    """How fast each member's value grows with the cost of one pair, up to a common factor."""
    match "path_length" if measure.aggregation == "mean" else getattr(measure, "normalize", ""):
        case "path_length" | "least_mean":
            return 1 / np.maximum(pairings.lengths, 1)
        case "length_sum":
            return 1 / (pairings.cells[:, 0].max() + 1 + np.diff(offsets))
        case "root":  # Unbounded at a member, which would then hold the average where it is.
            return 1 / np.maximum(pairings.values, pairings.values.mean() / 2 or 1.0)
    return 1.0


def _spread(
    found: Trajectory,
    members: Sequence[Trajectory],
    shares: Floats,
    pairings: Pairings,
    measure: Measure,
) -> Floats:
    centres = Centres(found, members, measure.local_metric)
    owners, states = np.repeat(np.arange(len(shares)), pairings.lengths), pairings.cells[:, 0]
    # A member counts once at each state, however long it stays there.
    _, runs, counts = np.unique(owners * len(found) + states, False, True, True)
    weights = shares[owners] / counts[runs]
    costs = centres.costs(centres.rows(found), pairings.cells)
    sums, totals = (np.bincount(states, w, len(found.steps)) for w in (weights * costs, weights))
    spread = np.full(len(found), np.nan)
    spread[found.steps[totals > 0]] = sums[totals > 0] / totals[totals > 0]
    return spread


def _typical(members: Sequence[Trajectory], shares: Floats) -> Trajectory:
    """The members rise in length."""
    outlines = np.array(
        [
            states[np.arange(_OUTLINE_STEPS) * (len(states) - 1) // (_OUTLINE_STEPS - 1)]
            for states in (each.valid_states for each in members)
        ]
    )
    scales = outlines.std(axis=(0, 1))
    gaps = (outlines - np.average(outlines, 0, shares)) / np.where(scales > 0, scales, 1.0)
    low, high = (len(members[k].steps) for k in shares.cumsum().searchsorted([0.25, 0.75]))
    is_middling = [low <= len(each.steps) <= high for each in members]
    return members[int(np.where(is_middling, (gaps**2).sum(axis=(1, 2)), np.inf).argmin())]


def _named(start: Any, members: Sequence[Trajectory]) -> Trajectory:
    if not isinstance(start, str):
        return as_trajectory(start, "start")
    if (found := next((each for each in members if each.id == start), None)) is None:
        raise InputError(f"No member has the id {start!r}. Start from one, or from a trajectory.")
    return found


def _shares(weights: Any, count: int) -> Floats:
    if not count:
        raise InputError("There is nothing to average. Give at least one trajectory.")
    try:
        given = np.ones(count) if weights is None else np.array(weights, np.float64)
    except (TypeError, ValueError):
        given = np.empty(0)
    if given.shape != (count,) or not (given.min() >= 0 and 0 < given.sum() < np.inf):
        raise InputError(
            f"weights must hold a finite number for each of {count:,} trajectories, "
            "none negative and not all 0."
        )
    return np.asarray(given / given.sum())
