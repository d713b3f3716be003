"""TRACLUS from end to end (Lee, Han and Whang, 2007)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from warplens.analysis.corridors.grouping import Grouping
from warplens.analysis.corridors.partition import Segments, partition
from warplens.analysis.corridors.representative import mean_direction, representative
from warplens.analysis.corridors.result import Corridor, Corridors
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.analysis.corridors.suggestions import (
    suggest_epsilon,
    suggest_min_length,
    suggest_min_lines,
    suggest_resolution,
)
from warplens.arrays import Ints
from warplens.data import Collection, CollectionLike, LatentSpace, Trajectory, as_collection
from warplens.data.compatibility import check_comparable
from warplens.errors import InputError
from warplens.kernels.segment_groups import NOISE
from warplens.metrics import HaversineMetric, LatentMetric
from warplens.metrics.choice import as_metric
from warplens.runtime import check_cancelled, serial_blas

_STRAIGHT_ENOUGH = 0.75
_NARROWINGS = 0.85 ** np.arange(6)


@serial_blas
def traclus(
    runs: CollectionLike,
    epsilon: float | None = None,
    min_lines: int | None = None,
    *,
    local_metric: Any = None,
    **more: Any,
) -> Corridors:
    """Cut trajectories into segments, cluster those by density, and draw a line through each.

    Args:
        epsilon: The largest distance between neighbouring segments; metres for GPS.
        min_lines: How many segments make a neighbourhood dense.
        local_metric: One with Euclidean geometry, which is fitted on `runs`, or haversine. By
            default, haversine for a geographic space and Euclidean for any other.
        more: The other parameters of `CorridorSettings`. What is left out comes from the data.
    """
    settings = CorridorSettings(epsilon=epsilon, min_lines=min_lines, **more)
    runs = as_collection(runs)
    members = list(runs)
    metric = _fitted_metric(members, local_metric)
    scale = metric.radius if isinstance(metric, HaversineMetric) else 1.0
    origin, columns = members[0].valid_states[0], members[0].columns
    curves = [metric.embed(run, origin) * scale for run in members]
    resolution = settings.resolution or suggest_resolution(curves)
    segments = partition(members, np.concatenate(curves), resolution, settings.allowance)
    settings, curve = settings.replace(resolution=resolution), None

    def long_enough(epsilon: float) -> tuple[Segments, float]:
        least = settings.min_length
        least = suggest_min_length(segments, epsilon) if least is None else least
        return segments[segments.lengths >= least], least

    if not len(kept := long_enough(0)[0]):
        return Corridors([], kept, np.zeros(0, np.int64), settings, metric.unit, columns)
    trials = [settings.epsilon]
    if settings.epsilon is None:
        widest, curve = suggest_epsilon(kept, settings)
        trials = (widest * _NARROWINGS).tolist()
    for trial in trials:
        kept, least = long_enough(trial)
        used, groups = _group(kept, settings.replace(epsilon=trial, min_length=least), len(runs))
        # A cluster that has grown round a bend has no direction to be swept along.
        if not groups or mean_direction(kept[groups[0]], used.directed)[1] >= _STRAIGHT_ENOUGH:
            break

    clusters: list[Corridor] = []
    labels = np.full(len(kept), NOISE)
    for rows in groups:
        if corridor := _corridor(runs, kept, rows, used, metric, len(clusters)):
            labels[rows] = len(clusters)
            clusters.append(corridor)
    return Corridors(clusters, kept, labels, used, metric.unit, columns, curve)


def fits_traclus(metric: LatentMetric) -> bool:
    return metric.is_euclidean or isinstance(metric, HaversineMetric)


def _fitted_metric(runs: Sequence[Trajectory], given: Any) -> LatentMetric:
    if not runs:
        raise InputError("There are no trajectories. Give at least one.")
    check_comparable(runs)
    if given is None:
        space = runs[0].space or LatentSpace()
        is_round = space.geometry == "geographic"
        given = LatentMetric.from_space(space if is_round else replace(space, geometry="euclidean"))
    if not fits_traclus(metric := as_metric(given)):
        raise InputError(
            f"TRACLUS needs straight segments, which the {metric.key} metric does not have. "
            "Use euclidean, standardized, mahalanobis or haversine."
        )
    return metric.fit(runs) if metric.needs_fit else metric


def _group(
    segments: Segments, settings: CorridorSettings, population: int
) -> tuple[CorridorSettings, list[Ints]]:
    """The completed settings, and each cluster of enough trajectories, largest first."""
    grouping = Grouping(segments, settings)
    lines = settings.min_lines or suggest_min_lines(grouping, settings.epsilon)
    # A few long trajectories may each pass many times.
    usual = settings.min_lines or min(lines, max(round(math.sqrt(population)), 2))
    settings = settings.replace(
        min_lines=lines, min_trajectories=settings.min_trajectories or usual
    )
    labels = grouping.labels(settings.epsilon, lines)
    order = np.argsort(labels, kind="stable")[np.count_nonzero(labels == NOISE) :]
    groups = [
        rows
        for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
        if len(np.unique(segments.owners[rows])) >= settings.min_trajectories
    ]
    return settings, sorted(groups, key=len, reverse=True)


def _corridor(
    runs: Collection,
    segments: Segments,
    rows: Ints,
    settings: CorridorSettings,
    metric: LatentMetric,
    number: int,
) -> Corridor | None:
    """None if no stretch is crossed by enough segments to give a line."""
    check_cancelled()
    own, first = segments[rows], runs[0]
    states = own.states
    if is_round := isinstance(metric, HaversineMetric):
        states = metric.embed(Trajectory(states.reshape(-1, 2)), np.zeros(2)).reshape(-1, 2, 3)
    line = representative(own, np.concatenate([states, own.ends], axis=2), settings)
    if len(line) < 2:
        return None
    states, embedded = np.hsplit(line, [states.shape[2]])
    if is_round:
        east, north, up = states.T
        states = np.degrees([np.arctan2(east, up), np.arctan2(north, np.hypot(east, up))]).T
    return Corridor(
        Trajectory(states, id=f"corridor/{number}", columns=first.columns, space=first.space),
        float(np.linalg.norm(np.diff(embedded, axis=0), axis=1).sum()),
        rows,
        [str(runs[owner].id) for owner in np.unique(own.owners)],
    )
