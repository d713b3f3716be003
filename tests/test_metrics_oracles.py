"""Every local metric against its plain formula, through every way of reaching it."""

import json
import pickle
from contextlib import nullcontext
from dataclasses import replace
from itertools import permutations

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import warplens as wl
from warplens.measures import MEASURES

EUCLIDEAN = naive.METRICS["euclidean"]


def value(states):
    return np.sin(states).sum(axis=1)


def events(states):
    odds = np.exp(np.c_[states[:, :2], np.zeros(len(states))])
    return odds / odds.sum(axis=1, keepdims=True)


def uphill(p, q):
    """Asymmetric, and not zero between equal states."""
    return 1 + np.maximum(q - p, 0).sum()


def rollout(rng, steps, dim, masked):
    """With every field, and NaN wherever a mask hides it."""
    mask = rng.random(steps) > 0.25 * masked
    mask[rng.integers(steps)] = True
    hidden = np.where(mask, 0, np.nan)[:, None]
    return wl.Trajectory(
        rng.normal(size=(steps, dim)) + hidden,
        rng.uniform(0.1, 1, steps).cumsum(),
        mask,
        std=rng.uniform(0.2, 2, (steps, dim)) + hidden,
        actions=rng.integers(0, 2, (steps - 1, 2)) + hidden[:-1],
        rewards=rng.normal(size=steps) + hidden[:, 0],
        metadata={"value": rng.normal(size=steps) + hidden[:, 0]},
    )


def on(read, metric=EUCLIDEAN):
    return lambda a, b: naive.cost_matrix(read(a), read(b), metric)


def total(*terms):
    return lambda a, b: sum(weight * costs(a, b) for weight, costs in terms)


def states(run):
    return run.valid_states


def beliefs(run):
    return list(zip(run.valid_states, run.std[run.steps], strict=True))


def moving(run):
    return naive.with_velocities(run.valid_states, run.clock, 0.3)


def actions(run):
    leaving = [run.actions[step] for step in run.steps[:-1]] or [np.zeros(2)]
    return [*leaving, leaving[-1]][: len(run.steps)]


def cases(runs):
    """Each metric, with a function that gives its costs between two runs' valid steps."""
    pooled = np.concatenate([run.valid_states for run in runs])
    scales, nodes, kept = pooled.std(axis=0), pooled[:30] + 0.1, np.arange(runs[0].dim) != 1
    scaled = on(lambda run: run.valid_states / scales)
    moving_velocity = {"velocity_weight": 0.3}
    return {
        "wasserstein": (wl.GaussianBeliefMetric(), on(beliefs, naive.wasserstein)),
        "kl": (wl.GaussianBeliefMetric(divergence="symmetric_kl"), on(beliefs, naive.symmetric_kl)),
        "velocity": (
            wl.VelocityAugmentedMetric(base_metric="standardized", **moving_velocity),
            on(lambda run: moving(run) / np.tile(scales, 2)),
        ),
        "velocity on angles": (
            wl.VelocityAugmentedMetric(base_metric="spherical", **moving_velocity),
            on(moving, naive.angle),
        ),
        "actions and rewards": (
            wl.ActionConditionedMetric(
                base_metric="standardized",
                action_weight=2,
                reward_weight=0.5,
                reward_alignment="state",
            ),
            total((1, scaled), (2, on(actions)), (0.5, on(lambda run: run.rewards[run.steps]))),
        ),
        "discrete actions on beliefs": (
            wl.ActionConditionedMetric(base_metric="belief", action_distance="discrete"),
            total(
                (1, on(beliefs, naive.wasserstein)),
                (1, on(actions, lambda p, q: float((p != q).any()))),
            ),
        ),
        "task": (
            wl.TaskAwareMetric(
                value_head=value, event_head=events, state_weight=0.5, event_weight=3
            ),
            total(
                (0.5, on(states)),
                (1, on(lambda run: value(run.valid_states))),
                (1.5, on(lambda run: events(run.valid_states), naive.METRICS["cityblock"])),
            ),
        ),
        "task from metadata": (
            wl.TaskAwareMetric(
                base_metric="standardized",
                value_head="value",
                event_head=events,
                event_distance="hellinger",
            ),
            total(
                (1, scaled),
                (1, on(lambda run: run.metadata["value"][run.steps])),
                (0.5**0.5, on(lambda run: events(run.valid_states) ** 0.5)),
            ),
        ),
        "graph": (
            wl.GraphGeodesicMetric(nodes=nodes, neighbors=3),
            on(states, naive.graph_geodesic(nodes, 3)),
        ),
        "constant tensor": (
            wl.GeodesicMetric(np.diag(scales**-2) + 0.5),
            on(states, naive.mahalanobis(np.linalg.inv(np.diag(scales**-2) + 0.5))),
        ),
        "callable": (wl.CallableMetric(uphill), on(states, uphill)),
        "vectorised": (wl.CallableMetric(cdist, vectorized=True, true_metric=True), on(states)),
        "subspace": (
            wl.SubspaceMetric(base_metric="standardized", dimension_mask=kept),
            on(lambda run: (run.valid_states / scales)[:, kept]),
        ),
    }


NAMES = list(cases([rollout(np.random.default_rng(0), 5, 2, masked=False)]))


@pytest.mark.parametrize("dim", [2, 9])
@pytest.mark.parametrize("name", NAMES)
def test_costs_paths_and_batches(rng, name, dim):
    runs = [rollout(rng, n, dim, masked=n > 3) for n in (1, 2, 3, 5, 8, 45)]
    metric, oracle = cases(runs)[name]
    measure = wl.DTWMeasure(local_metric=metric).fit(runs)
    costs = {(a, b): oracle(a, b) for a in runs for b in runs if min(len(a), len(b)) < 45}

    for a, b in runs[-2:], runs[:-3:-1]:
        found = measure.cost_matrix(a, b)
        assert_allclose(found[np.ix_(a.steps, b.steps)], costs[a, b], 1e-9)
        result = measure.compare(a, b)
        assert_allclose(result.local_costs, found[tuple(result.alignment.T)], 1e-9)
        assert_allclose([result.value, measure.distance(a, b)], result.local_costs.sum(), 1e-9)
    assert json.loads(json.dumps(result.diagnostics, allow_nan=False)) == result.diagnostics
    assert pickle.loads(pickle.dumps(measure)).distance(a, b) == measure.distance(a, b)

    expected = np.array([[naive.dtw_table(costs[a, b])[-1, -1] for b in runs] for a in runs[:-1]])
    assert_allclose(measure.pairwise(runs[:-1], runs), expected, 1e-9, 1e-13)
    assert_allclose(measure.pairwise(runs[:-1]), expected[:, :-1], 1e-9, 1e-13)


@pytest.mark.parametrize("name", NAMES)
def test_traits_are_true(rng, name):
    runs = [rollout(rng, 6, 3, masked=False) for _ in range(3)]
    metric = cases(runs)[name][0].fit(runs)
    points = np.concatenate([metric.embed(run, runs[0].states[0]) for run in runs])
    every = np.arange(len(points))
    costs = metric.tiles(points, points).matrix(every, every)
    assert metric.is_symmetric == np.allclose(costs, costs.T, 1e-9)
    assert metric.is_zero_on_itself == (not costs.diagonal().any())
    assert metric.is_euclidean == (
        np.allclose(costs, cdist(points, points)) and name != "vectorised"
    )
    with nullcontext() if metric.has_states else pytest.raises(wl.InputError):
        gap = metric.embed(
            replace(runs[0], states=np.ones_like(runs[0].states), metadata={}), runs[0].states[0]
        )[:1]
        assert np.isfinite(metric.between(gap, points[:1])).all()
    if metric.is_metric:
        assert (costs[:, None] <= (costs[..., None] + costs) * (1 + 1e-9)).all()


@pytest.mark.parametrize("kind", MEASURES.values())
@pytest.mark.parametrize("name", NAMES)
def test_every_measure_takes_or_refuses_each_metric(rng, name, kind):
    runs = [rollout(rng, n, 2, masked=True) for n in (7, 12, 9)]
    metric = cases(runs)[name][0]
    if not kind.accepts(metric):
        with pytest.raises(wl.InputError, match="needs"):
            kind(local_metric=metric)
        return
    runs = [replace(run, times=np.linspace(0, 1, len(run)) ** 2) for run in runs]
    given = {"gap": 0.5} if kind is wl.ERPMeasure else {}  # The origin has no direction.
    measure = kind(local_metric=metric, **given).fit(runs)
    matrix = measure.pairwise(runs)
    for i, j in permutations(range(3), 2):
        assert_allclose(measure.compare(runs[i], runs[j]).value, matrix[i, j], 1e-9, 1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_pointwise_reads_the_same_costs_on_a_shared_grid(rng, name):
    a, b = (rollout(rng, 9, 3, masked=False) for _ in range(2))
    b = replace(b, times=a.times)
    metric, oracle = cases([a, b])[name]
    result = wl.PointwiseMeasure(local_metric=metric).fit([a, b]).compare(a, b)
    assert_allclose(result.local_costs, oracle(a, b).diagonal(), 1e-9)


@pytest.mark.parametrize("dim", [1, 3, 20])
@pytest.mark.parametrize("name", ["euclidean", "cityblock", "chebyshev", "spherical"])
def test_tiles_of_every_width(rng, name, dim):
    x, y = rng.normal(size=(3, dim)), rng.normal(size=(70, dim))
    y[[5, 40]] = -x[0] + 1e-7 * rng.normal(size=dim), x[1] + 1e-3 * rng.normal(size=dim)
    expected = naive.cost_matrix(x, y, naive.METRICS[name])
    for width in 1, 15, 16, 31, 32, 33, 64, 70:
        found = wl.DTWMeasure(local_metric=name).cost_matrix(x, y[:width])
        assert_allclose(found, expected[:, :width], 1e-11)
