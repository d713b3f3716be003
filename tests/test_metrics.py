import json

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose

import warplens as wl


def costs(metric, x, y):
    return wl.DTWMeasure(local_metric=metric).cost_matrix(x, y)


@pytest.mark.parametrize("dim", [1, 3, 20])
def test_mahalanobis_follows_its_formula(rng, dim):
    mixing = rng.normal(size=(3 * dim, dim)) * 10.0 ** rng.uniform(-2, 2, dim)
    covariance, (x, y) = mixing.T @ mixing, rng.normal(size=(2, 9, dim))
    found = costs(wl.MahalanobisMetric(covariance=covariance), x, y)
    assert_allclose(found, naive.cost_matrix(x, y, naive.mahalanobis(covariance)), 1e-9)


def test_standardised_scales_are_pooled_over_valid_states(rng):
    x, y = (
        rng.normal(size=(5000, 3)) * [1, 100, 0] + 0.1,
        rng.normal(size=(7, 3)) * [1, 100, 0] + 0.1,
    )
    padded = wl.Trajectory(np.r_[y, [[1e9] * 3]], mask=[True] * 7 + [False])
    metric = wl.StandardizedMetric().fit([x, padded])
    scales = [*np.r_[x, y].std(axis=0)[:2], 1]
    assert_allclose(metric.scales, scales, 1e-12)
    assert_allclose(costs(metric, x[:9], y), naive.cost_matrix(x[:9] / scales, y / scales), 1e-9)


def test_fitted_covariance_is_ledoit_and_wolfs(rng):
    states = rng.normal(size=(40, 6)) @ rng.normal(size=(6, 6))
    z = (states - states.mean(axis=0)) / states.std(axis=0)
    correlation = z.T @ z / len(z)
    noise = np.mean([np.sum((np.outer(row, row) - correlation) ** 2) for row in z]) / len(z)
    share = noise / np.sum((correlation - np.eye(6)) ** 2)
    sample = np.cov(states.T, bias=True)
    expected = (1 - share) * sample + share * np.diag(np.diag(sample))
    assert_allclose(wl.MahalanobisMetric().fit([states[:9], states[9:]]).covariance, expected, 1e-9)


@pytest.mark.parametrize("metric", ["standardized", "mahalanobis"])
def test_fitted_metrics_ignore_units_and_offsets(rng, metric):
    runs = rng.integers(-500, 500, (3, 20, 4)) / 1024
    changed = runs * [1, 1024, 1 / 64, 2] + [1e9, 0, 0, -1e9]
    measure = wl.DTWMeasure(local_metric=metric)
    assert_allclose(measure.fit(changed).pairwise(changed), measure.fit(runs).pairwise(runs), 1e-9)


@pytest.mark.parametrize("states", [1, 2, 5])
def test_mahalanobis_survives_few_states_and_constant_dimensions(rng, states):
    reference = rng.normal(size=(states, 30)) * (np.arange(30) > 3)
    x, y = rng.normal(size=(2, 6, 30))
    standardised = costs(wl.StandardizedMetric().fit([reference]), x, y)
    given = wl.MahalanobisMetric(covariance=np.cov(reference.T, bias=True))
    for metric in wl.MahalanobisMetric().fit([reference]), given:
        ratio = costs(metric, x, y) / standardised
        assert ratio.min() > 0.1 and ratio.max() <= 10 + 1e-9


def test_fit_keeps_what_was_given_and_renews_what_it_estimated():
    assert wl.StandardizedMetric(scales=[3]).fit([[0, 2]]).scales.tolist() == [3]
    assert wl.StandardizedMetric().fit([[0, 2]]).fit([[0, 8]]).scales.tolist() == [4]


def test_fitted_parameters_are_in_the_diagnostics():
    measure = wl.DTWMeasure(local_metric="standardized").fit([[0, 4]])
    recorded = json.loads(json.dumps(measure.compare([1], [2]).diagnostics))["local_metric"]
    fitted_on = {"trajectories": 1, "states": 2}
    assert recorded == {"name": "standardized", "scales": [2], "fitted_on": fitted_on}


def test_angles_keep_their_digits_near_zero_and_pi():
    found = costs("spherical", [[1, 0]], [[1, 1e-12], [-1, 1e-9], [-2, 0]])[0]
    assert_allclose(found, [1e-12, np.pi - 1e-9, np.pi], 1e-13)


@pytest.mark.parametrize("place", [(13.4, 52.5), (180, -16.8), (-70, 89.9)])
def test_haversine_keeps_its_digits_at_centimetres_and_antipodes(rng, place):
    metre = 180 / np.pi / wl.HaversineMetric.radius
    x, y = place + 0.01 * metre * rng.normal(size=(2, 6, 2))
    # Over centimetres the Earth is flat, and differences of degrees are exact.
    east, north = (y - x[:, None]).transpose(2, 0, 1)
    colatitude = ((90 - np.abs(x[:, None, 1])) + (90 - np.abs(y[:, 1]))) / 2
    exact = np.hypot(east * np.sin(np.radians(colatitude)), north) / metre
    y[y[:, 0] > 180, 0] -= 360
    assert_allclose(costs("haversine", x, y), exact, 1e-9)
    antipodes = y * [1, -1] + [180, 0]
    assert_allclose(costs("haversine", x, antipodes), 180 / metre - exact, 1e-14)


@pytest.mark.parametrize(
    ("metric", "states", "message"),
    [
        (lambda: "standardized", [[1, 2]], r"not fitted\. Call measure\.fit"),
        (lambda: wl.StandardizedMetric(scales=[1]), [[1, 2]], "has 2 dimensions, but .* for 1"),
        (lambda: wl.StandardizedMetric(scales=[1, 0]), [[1, 2]], "positive"),
        (lambda: wl.StandardizedMetric().fit([]), [[1, 2]], "nothing to fit on"),
        (lambda: wl.MahalanobisMetric(covariance=[1, 2]), [[1, 2]], "square"),
        (lambda: wl.MahalanobisMetric(covariance=[[1, 1], [0, 1]]), [[1, 2]], "symmetric"),
        (lambda: wl.MahalanobisMetric(covariance=[[1, 2], [2, 1]]), [[1, 2]], "negative"),
        (lambda: wl.MahalanobisMetric(covariance=[[1, 0], [0, -1]]), [[1, 2]], "negative"),
        (lambda: "cosine", [[1, 2], [0, 0]], "step 1 is the zero vector"),
        (lambda: "haversine", [[41, 120]], "latitude 120"),
        (lambda: "haversine", [[1, 2, 3]], "needs two"),
        (lambda: "manhattan", [[1, 2]], "Choose from: euclidean"),
    ],
)
def test_refusals(metric, states, message):
    with pytest.raises(wl.InputError, match=message):
        wl.DTWMeasure(local_metric=metric()).distance(states, states)
