"""The known ways in which a measure misleads, where they apply to one result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from warplens.analysis.mismatch.dimensions import dimension_names, dimension_shares
from warplens.analysis.mismatch.segments import TIMING_KINDS, Segment
from warplens.analysis.mismatch.trail import Trail
from warplens.analysis.summary import duration, quantity
from warplens.analysis.walk import Move
from warplens.errors import InputError
from warplens.measures import DTWMeasure, SoftDTWMeasure
from warplens.measures.elastic import ElasticMeasure
from warplens.measures.windows import round_up
from warplens.metrics.norms import PlainMetric
from warplens.names import as_flag

_MEAN_DTW = {"measure": "dtw", "normalize": "path_length"}


@dataclass(frozen=True)
class Caution:
    """A failure mode that applies.

    Attributes:
        remedy: What `settings` do, in a few words.
        settings: The changes that address it, named as parameters and flags are.
    """

    key: str
    sentence: str
    remedy: str
    settings: dict[str, Any]

    @property
    def flags(self) -> str:
        return " ".join(f"{as_flag(k)}={value}" for k, value in self.settings.items())


Found = Iterator[Caution]


def find_cautions(trail: Trail, segments: list[Segment]) -> list[Caution]:
    return [caution for check in _CHECKS for caution in check(trail, segments)]


def _absorption(trail: Trail, _: list[Segment]) -> Found:
    if "step_penalty" not in trail.measure.values():
        return
    for side, name in enumerate("AB"):
        counts = np.bincount(trail.nearest[trail.body, side])
        usual = trail.counts[1 - side] / trail.counts[side]
        if (most := int(counts.max())) < max(8, 4 * usual, 0.1 * trail.counts[1 - side]):
            continue
        step = trail.steps[side][counts.argmax()]
        text = f"{name}’s step {step:,} alone absorbs {most:,} steps of {'BA'[side]}."
        if _allows(trail, max_slope=3):
            yield Caution("absorption", text, "Limit the slope", {"max_slope": 3})
        else:
            price = max(2 * trail.measure.values()["step_penalty"], trail.costs.mean()) or 1.0
            yield Caution("absorption", text, "Charge for it", {"step_penalty": round_up(price, 2)})
        return


def _pressed_window(trail: Trail, _: list[Segment]) -> Found:
    measure = trail.measure
    if not (isinstance(measure, ElasticMeasure) and (window := measure.values().get("window"))):
        return
    steps, *limits = measure.window_ranges(*trail.given).T
    ranges = np.searchsorted(trail.last_steps[1], limits).T[np.isin(steps, trail.steps[0])]
    rows = trail.walk.pairs
    i, j = trail.nearest[rows].T
    beyond = j + (j >= ranges[i, 1]) - (j <= ranges[i, 0]).astype(np.int64)
    at_edge = np.flatnonzero((beyond != j) & (beyond >= 0) & (beyond < trail.counts[1]))
    gains = trail.gaps[rows[at_edge]] - trail.apart(i[at_edge], beyond[at_edge])
    # A path that is at the edge by chance would gain nothing by crossing it.
    if (count := len(at_edge)) >= max(3, 0.05 * len(rows)) and gains.sum() > 0:
        text = f"{count / len(rows):.0%} of the path is pressed against the window."
        wider = {window.width: 2 * getattr(window, window.width) or 1}
        yield Caution("window", text, "Widen it", {"window": window.key} | wider)


def _outlier(trail: Trail, _: list[Segment]) -> Found:
    if trail.walk.is_maximum and (outlier := trail.outlier_at(trail.walk.worst or 0)):
        side, state = outlier
        text = f"One outlier, {'AB'[side]}’s step {trail.steps[side][state]:,}, decides this value."
        yield Caution("outlier", text, "Take the mean", _MEAN_DTW)


def _dilution(trail: Trail, segments: list[Segment]) -> Found:
    peak = max((each.peak for each in segments if each.kind == "spike"), default=0)
    is_mean = trail.result.diagnostics["measure"] in ("dtw_normalized", "pointwise")
    if is_mean and peak > 10 * trail.result.value:
        text = f"The mean dilutes a spike of {quantity(peak, trail.walk.cost_unit)}."
        yield Caution("dilution", text, "Take the worst", {"measure": "discrete_frechet"})


def _dominance(trail: Trail, _: list[Segment]) -> Found:
    if not isinstance(trail.metric, PlainMetric) or (dim := trail.sides[0].dim) == 1:
        return
    shares = dimension_shares(trail, trail.body)
    assert shares is not None
    top, spreads = int(shares.argmax()), np.minimum(*(x.std(axis=0) for x in trail.points))
    others = np.delete(spreads, top)
    usual = np.median(others[others > 0]) if others.any() else np.inf
    if shares[top] >= max(0.5, 1.8 / dim) and spreads[top] >= 4 * usual:
        text = (
            f"{shares[top]:.0%} of the cost is in {dimension_names(trail.sides[0])[top]}, which "
            f"spreads {quantity(spreads[top] / usual, digits=2)}× as widely as the others."
        )
        yield Caution("dominance", text, "Standardise", {"local_metric": "standardized"})


def _threshold(trail: Trail, _: list[Segment]) -> Found:
    if epsilon := trail.measure.values().get("epsilon"):
        share = np.mean(np.abs(trail.costs[trail.body] - epsilon) <= 0.1 * epsilon)
        if share >= 0.25:
            text = f"The value is balanced on ε: {share:.0%} of the states lie within 10% of it."
            yield Caution("threshold", text, "Use no threshold", _MEAN_DTW)


def _hidden_delay(trail: Trail, segments: list[Segment]) -> Found:
    delay = max((abs(each.delay) for each in segments if each.kind in TIMING_KINDS), default=0)
    is_blind = not trail.measure.compares_times and not trail.walk.is_edited
    is_free = is_blind and not trail.measure.values().get("step_penalty")
    if is_free and delay >= 0.1 * trail.clocks[0][-1] > 0:
        text = f"Warping hides a delay of {duration(delay, trail.walk.time_unit)} from the value."
        elapsed = {"resample": "elapsed"} if trail.is_timed else {}
        yield Caution("warping", text, "Compare in step", {"measure": "pointwise"} | elapsed)


def _ends(trail: Trail, segments: list[Segment]) -> Found:
    boundary, last = trail.result.diagnostics["boundary"], len(trail.at) - 1
    for part in (each for each in segments if (each.kind, each.side) == ("unmatched", "B")):
        count = part.steps_b[1] - part.steps_b[0] + 1
        opened = {last: "open_end", 0: "open_begin"}.get(part.rows[1] if part.rows[0] else 0)
        if boundary == "closed" and opened and _allows(trail, boundary=opened):
            end = "last" if part.rows[0] else "first"
            text = f"Closed ends force a match on B’s {end} {count:,} steps, which A lacks."
            yield Caution("closed_ends", text, "Open that end", {"boundary": opened})
            return
        is_left_out = trail.walk.moves[part.rows[0]] == Move.UNMATCHED
        if is_left_out and boundary != "subsequence" and count >= 0.2 * trail.counts[1]:
            text = f"An open end leaves {count:,} steps of B out of the comparison."
            yield Caution("open_ends", text, "Close the ends", {"boundary": "closed"})
            return


def _lost_order(trail: Trail, _: list[Segment]) -> Found:
    i, j = (trail.at - trail.at.mean(axis=0)).T
    if not trail.walk.is_monotone and i @ j < 0.3 * np.sqrt((i @ i) * (j @ j)):
        text = "This measure ignores order, and B visits these states in another one."
        yield Caution("order", text, "Keep the order", _MEAN_DTW)


def _density(trail: Trail, _: list[Segment]) -> Found:
    is_discrete = isinstance(trail.measure, DTWMeasure) or trail.measure.key == "discrete_frechet"
    if not (is_discrete and trail.is_timed and trail.metric.is_euclidean) or trail.counts.min() < 2:
        return
    dense, sparse = sorted(float(np.median(np.diff(clock))) for clock in trail.clocks)
    if sparse >= 2 * dense:
        ratio = quantity(sparse / dense, digits=2)
        text = f"One side is sampled {ratio}× as densely, which alone raises this value."
        yield Caution("density", text, "Compare the curves", {"measure": "frechet"})


def _bias(trail: Trail, _: list[Segment]) -> Found:
    if type(trail.measure) is SoftDTWMeasure and trail.result.value < 0:
        text = "Raw soft-DTW is biased, here below zero."
        yield Caution("bias", text, "Remove the bias", {"measure": "soft_dtw_divergence"})


def _allows(trail: Trail, **changes: Any) -> bool:
    """Whether the measure takes these changes, which are changes, and still has a path."""
    values = trail.measure.values()
    if any(name not in values or values[name] not in (None, "closed") for name in changes):
        return False
    try:
        trail.measure.replace(**changes).check(*trail.given)
    except InputError:
        return False
    return True


_CHECKS: tuple[Callable[[Trail, list[Segment]], Found], ...] = (
    _dominance,
    _pressed_window,
    _absorption,
    _outlier,
    _dilution,
    _threshold,
    _ends,
    _hidden_delay,
    _lost_order,
    _density,
    _bias,
)
