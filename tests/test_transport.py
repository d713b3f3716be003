"""State–time transport against a linear programme."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose

import warplens as wl
from warplens.measures import transport

MOMENTS = {
    "phase": lambda t: (t - t[0]) / ((t[-1] - t[0]) or 1),
    "elapsed": lambda t: t - t[0],
    "time": lambda t: t,
}


def phases(states):
    return np.linspace(0, 1, len(states))


@pytest.mark.parametrize("basis", MOMENTS)
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "haversine"])
def test_against_the_oracle(rng, monkeypatch, metric, basis):
    monkeypatch.setattr(transport, "CELLS_PER_TILE", 20)
    for n, m in rng.integers(1, 12, size=(5, 2)):
        a, b = (wl.Trajectory(rng.normal(size=(k, 2)), rng.random(k).cumsum()) for k in (n, m))
        costs = naive.cost_matrix(a.states, b.states, naive.METRICS[metric])
        weight = rng.uniform(0, 2) * costs.mean()
        ground = costs + weight * naive.cost_matrix(*map(MOMENTS[basis], (a.times, b.times)))
        measure = wl.TransportMeasure(local_metric=metric, time_weight=weight, time_basis=basis)
        result = measure.compare(a, b)
        assert_allclose([result.value, measure.distance(b, a)], naive.transport(ground), 1e-9)

        i, j = result.alignment.T
        assert len(i) < n + m
        assert_allclose(np.bincount(i, result.weights), np.full(n, 1 / n))
        assert_allclose(np.bincount(j, result.weights), np.full(m, 1 / m))
        assert_allclose(result.local_costs, costs[i, j], 1e-9)
        assert_allclose(result.ledger.pairs, result.weights * ground[i, j], 1e-9)


def test_all_pairs_of_equal_and_unequal_lengths(rng):
    runs, measure = [rng.normal(size=(n, 7)) for n in (1, 1, 6, 6, 6, 9)], wl.TransportMeasure()
    ground = [
        [naive.cost_matrix(x, y) + naive.cost_matrix(*map(phases, (x, y))) for y in runs]
        for x in runs
    ]
    expected = [[naive.transport(costs) for costs in row] for row in ground]
    assert_allclose(measure.pairwise(runs), expected, 1e-9, 1e-12)
    assert_allclose(measure.pairwise(runs[2:], runs), expected[2:], 1e-9, 1e-12)


def test_order_counts_only_when_time_has_weight():
    there, back = [0, 1, 2], [2, 1, 0]
    values = [wl.TransportMeasure(time_weight=w).distance(there, back) for w in (0, 1, 100)]
    assert_allclose(values, [0, 2 / 3, 4 / 3])


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_one_dimension_pairs_in_sorted_order_at_any_scale(rng, scale):
    x, y = scale * rng.normal(size=(2, 300))
    expected = np.abs(np.sort(x) - np.sort(y)).mean()
    assert_allclose(wl.TransportMeasure(time_weight=0).distance(x, y), expected, 1e-9)


@pytest.mark.filterwarnings("ignore:numItermax")
def test_a_solver_that_stops_early_gives_no_value(rng, monkeypatch):
    monkeypatch.setattr(transport, "MOST_PIVOTS", 10)
    with pytest.raises(wl.InputError, match="before it reached the optimum"):
        wl.TransportMeasure().distance(rng.normal(size=30), rng.normal(size=31))


def test_refusals():
    long = np.zeros(3001)
    with pytest.raises(wl.InputError, match="9,006,001 pairs of states"):
        wl.TransportMeasure().distance(long, long)
    with pytest.raises(wl.InputError, match="no timestamps"):
        wl.TransportMeasure(time_basis="elapsed").distance(long[:3], long[:3])
    for weight in -1, np.inf, np.nan:
        with pytest.raises(wl.InputError, match="time_weight"):
            wl.TransportMeasure(time_weight=weight)
