import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl


def finite_differences(function, at, step=1e-6):
    slopes = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        nudge = np.zeros(at.shape)
        nudge[index] = step
        slopes[index] = (function(at + nudge) - function(at - nudge)) / (2 * step)
    return slopes


def test_worked_example():
    value, gradient = wl.SoftDTWMeasure().value_and_gradient([0, 1], [0, 2])
    assert_allclose([value, *gradient.ravel()], [0.673437, -0.052852, -1.469224], atol=1e-6)
    assert_allclose(wl.SoftDTWDivergenceMeasure().distance([0, 1], [0, 2]), 0.967148, atol=1e-6)


@pytest.mark.parametrize("gamma", [1e-3, 0.1, 7, 1e4])
def test_the_polynomials_are_exact_to_rounding(rng, gamma):
    x, y = rng.normal(size=(2, 20, 1))
    costs = naive.cost_matrix(x, y, naive.METRICS["sqeuclidean"])
    expected = naive.warp(costs, choose=naive.soft_min(gamma))[2]
    found = wl.SoftDTWMeasure(gamma=gamma).cost_matrix(x, y, accumulated=True)
    assert_allclose(found, expected, 1e-14, 1e-14 * gamma)


@pytest.mark.parametrize(
    "metric",
    ["sqeuclidean", "euclidean", "cityblock", "chebyshev", "cosine", "standardized", "mahalanobis"],
)
@pytest.mark.parametrize("name", ["soft_dtw", "soft_dtw_divergence"])
def test_gradients_match_finite_differences(rng, name, metric):
    x, y = rng.normal(size=(36, 3)), rng.normal(size=(29, 3))
    mask = np.arange(36) != 4
    measure = wl.measure(name, gamma=0.7, local_metric=metric, window=5).fit([x.cumsum(axis=1)])
    expected = finite_differences(lambda at: measure.distance(wl.Trajectory(at, mask=mask), y), x)
    assert_allclose(measure.gradient(wl.Trajectory(x, mask=mask), y), expected, atol=1e-6)


@pytest.mark.parametrize("boundary", ["closed", "open_begin", "open_end", "subsequence"])
def test_the_expected_alignment_is_the_gradient_in_the_costs(rng, boundary):
    x, y = rng.normal(size=(4, 2)), rng.normal(size=(6, 2))
    unmatched = 0.0 if boundary == "closed" else 0.4
    steps = {
        "choose": naive.soft_min(2),
        "penalty": 0.3,
        "boundary": boundary,
        "unmatched": unmatched,
    }
    costs = naive.cost_matrix(x, y, naive.METRICS["sqeuclidean"])
    expected = finite_differences(lambda at: naive.warp(at, **steps)[0], costs)
    measure = wl.SoftDTWMeasure(
        gamma=2, step_penalty=0.3, boundary=boundary, unmatched_cost=unmatched
    )
    assert_allclose(measure.expected_alignment(x, y), expected, atol=1e-7)


@pytest.mark.parametrize("gamma", [0, 1e-12, 1e-250])
def test_a_cold_measure_is_hard_dtw(rng, gamma):
    x, y = 100 * rng.normal(size=(2, 40, 2))
    hard = wl.DTWMeasure(local_metric="sqeuclidean", window=9).compare(x, y)
    on_path = np.zeros((40, 40))
    on_path[tuple(hard.alignment.T)] = 1
    measure = wl.SoftDTWMeasure(gamma=gamma, window=9)
    assert_allclose(measure.distance(x, y), hard.value, 1e-12)
    assert_array_equal(measure.expected_alignment(x, y), on_path)


@pytest.mark.parametrize("parameters", [{"local_metric": "spherical"}, {"z_normalize": True}])
def test_gradients_that_are_not_available_are_refused(parameters):
    with pytest.raises(wl.InputError, match="gradient"):
        wl.SoftDTWMeasure(**parameters).gradient([[1, 2], [3, 1]], [[2, 1], [0, 4]])
