"""Geodesic metrics on manifolds whose geodesics are known."""

import threading

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.errors import Cancelled
from warplens.runtime import cancellable


def costs(metric, x, y):
    return wl.DTWMeasure(local_metric=metric).cost_matrix(x, y)


def half_plane(z):
    return np.where(z[:, 1] > 0, z[:, 1] ** -2.0, np.nan)


def hyperbolic(p, q):
    return 2 * np.arcsinh(np.linalg.norm(p - q) / (2 * np.sqrt(p[1] * q[1])))


def sphere(z):
    lon, lat = z.T
    return np.c_[np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]


def sphere_jacobian(z):
    return np.stack([sphere(z + h) - sphere(z - h) for h in 1e-6 * np.eye(2)], axis=2) / 2e-6


def sphere_tensor(z):
    return np.c_[np.cos(z[:, 1]) ** 2, np.ones(len(z))]


def sheared(z):
    """The tensor of the flat plane in the coordinates (u, v) ↦ (u, v + u²)."""
    slope, ones = 2 * z[:, 0], np.ones(len(z))
    return np.array([[1 + slope**2, slope], [slope, ones]]).transpose(2, 0, 1)


def test_the_hyperbolic_plane(rng):
    x, y, reference = (rng.uniform([-2, 0.2], [2, 2.5], (n, 2)) for n in (7, 8, 3000))
    exact = naive.cost_matrix(x, y, hyperbolic)
    assert_allclose(costs(wl.GeodesicMetric(half_plane), x, y), exact, 5e-4)
    assert_allclose(costs(wl.GeodesicMetric(half_plane, segments=64), x, y), exact, 3e-5)
    straight = costs(wl.GeodesicMetric(half_plane, method="straight"), x, y) / exact
    assert straight.min() > 1 - 5e-4 and straight.max() > 1.1
    graph = wl.GeodesicMetric(half_plane, method="graph", landmarks=400, neighbors=16)
    assert_allclose(costs(graph.fit([reference]), x, y), exact, 0.08)


@pytest.mark.parametrize(
    "metric",
    [
        wl.GeodesicMetric(sphere_tensor),
        wl.PullbackMetric(sphere),
        wl.PullbackMetric(sphere, jacobian=sphere_jacobian),
        wl.PullbackMetric(lambda z: sphere(z.astype(np.float32)).reshape(-1, 3, 1)),
    ],
)
def test_great_circles(rng, metric):
    x, y = rng.uniform(-1.1, 1.1, (2, 6, 2))
    found = costs(metric, x, y)
    assert_allclose(found, naive.cost_matrix(sphere(x), sphere(y), naive.angle), 2e-4)
    assert_array_equal(found, costs(metric, y, x).T)
    assert not costs(metric, x, x).diagonal().any()


def test_a_flat_plane_in_bent_coordinates(rng):
    x, y = rng.normal(size=(2, 5, 2))
    exact = naive.cost_matrix(*(np.c_[z[:, 0], z[:, 1] + z[:, 0] ** 2] for z in (x, y)))
    assert_allclose(costs(wl.GeodesicMetric(sheared), x, y), exact, 1e-4)


def test_a_decoder_that_ignores_a_dimension(rng):
    x, y = rng.normal(size=(2, 4, 3))
    found = costs(wl.PullbackMetric(lambda z: 2 * z[:, :2]), x, y)
    assert_allclose(found, 2 * naive.cost_matrix(x[:, :2], y[:, :2]), 1e-9)
    assert not costs(wl.PullbackMetric(lambda z: np.ones(len(z))), x, y).any()


@pytest.mark.parametrize("method", ["relaxed", "straight", "graph"])
def test_paths_and_batches_agree_and_name_the_approximation(rng, method):
    runs = [rng.uniform(-1, 1, (n, 2)) for n in (1, 3, 4, 6)]
    measure = wl.DTWMeasure(local_metric=wl.PullbackMetric(sphere, method=method, neighbors=4))
    measure = measure.fit(runs)
    result = measure.compare(runs[2], runs[3])
    assert_allclose([result.local_costs.sum(), measure.pairwise(runs)[2, 3]], result.value, 1e-9)
    stated = result.diagnostics["approximation"]["local_metric"]
    assert {"relaxed": "locally shortest"}.get(method, method) in stated
    assert result.diagnostics["local_metric"]["decoder"] == "sphere"


def test_a_graph_unrolls_a_swiss_roll(rng):
    def roll(count):
        turn, height = rng.uniform([5, 0], [14, 10], (count, 2)).T
        along = (turn * np.hypot(turn, 1) + np.arcsinh(turn)) / 2
        return np.c_[turn * np.cos(turn), turn * np.sin(turn), height], np.c_[along, height]

    (x, flat_x), (y, flat_y), (reference, _) = roll(40), roll(40), roll(20_000)
    metric = wl.GraphGeodesicMetric().fit(reference.reshape(100, 200, 3))
    errors = np.abs(costs(metric, x, y) / naive.cost_matrix(flat_x, flat_y) - 1)
    assert np.median(errors) < 0.03 and errors.max() < 0.2
    assert metric.describe()["fitted_on"] == {"trajectories": 100, "states": 20_000}
    assert (len(metric.nodes), metric.describe()["graph_parts"]) == (1000, 1)


def test_the_parts_of_a_graph_are_bridged_or_refused(rng):
    nodes = (rng.normal(size=(5, 8, 2)) + 50 * rng.normal(size=(5, 1, 2))).reshape(-1, 2)
    x, y = nodes[::4] + 0.1, nodes[1::3] - 0.1
    metric = wl.GraphGeodesicMetric(nodes=nodes, neighbors=3)
    assert_allclose(costs(metric, x, y), naive.cost_matrix(x, y, naive.graph_geodesic(nodes, 3)))
    assert metric.describe()["graph_parts"] >= 5
    with pytest.raises(wl.InputError, match=r"falls into \d parts"):
        costs(metric.replace(disconnected="refuse"), x, y)


def test_a_graph_of_repeated_states():
    assert costs(wl.GraphGeodesicMetric().fit([[3, 3, 3]]), [3, 1], [3, 4]).tolist() == [
        [0, 1],
        [2, 3],
    ]
    given = wl.GraphGeodesicMetric(nodes=[0, 0, 0, 1, 1, 5], neighbors=1)
    assert costs(given, [0], [5, 1]).tolist() == [[5, 1]]


def test_a_graph_on_a_fitted_base_ignores_units_and_is_fitted_anew(rng):
    runs = rng.normal(size=(4, 30, 2))
    metric = wl.GraphGeodesicMetric(base_metric="standardized", landmarks=50, neighbors=4)
    measure, changed = wl.DTWMeasure(local_metric=metric).fit(runs), runs * [1, 1024]
    assert_allclose(measure.fit(changed).pairwise(changed), measure.pairwise(runs), 1e-9)


def test_relaxing_can_be_cancelled(rng):
    stop, calls = threading.Event(), []

    def tensor(z):
        calls.append(len(z))
        if len(calls) == 5:
            stop.set()
        return sphere_tensor(z)

    with cancellable(stop), pytest.raises(Cancelled):
        costs(wl.GeodesicMetric(tensor), *rng.uniform(-1, 1, (2, 300, 2)))
    assert len(calls) < 30


def holed(z):
    return np.where(np.abs(z[:, 0]) < 1, np.nan, 1.0)


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (lambda: "graph_geodesic", r"not fitted\. Call measure\.fit"),
        (lambda: wl.GeodesicMetric(half_plane, method="graph", nodes=[1, 2]), "step 1, the tensor"),
        (lambda: wl.GraphGeodesicMetric(nodes=[1, 2]), "2 dimensions, but the graph is for 1"),
        (lambda: wl.GraphGeodesicMetric(nodes=np.zeros(9000)), "beyond the limit"),
        (lambda: wl.GraphGeodesicMetric(base_metric="cosine"), "needs straight links"),
        (lambda: wl.GraphGeodesicMetric(base_metric="belief"), "needs straight links"),
        (lambda: wl.GeodesicMetric(lambda z: z), "'a': at step 0, the tensor is not"),
        (lambda: wl.GeodesicMetric(lambda z: np.eye(3)), "must take many states"),
        (lambda: wl.GeodesicMetric(lambda z: np.ones((len(z), 3))), r"Give a \(2, 2\) matrix"),
        (lambda: wl.GeodesicMetric(holed), r"On the line from \[-2\. +1\.\]"),
        (lambda: wl.GeodesicMetric([[1, 2], [2, 1]]), "positive semi-definite"),
        (lambda: wl.GeodesicMetric(np.eye(3)), "the tensor is for 3"),
        (lambda: wl.GeodesicMetric(), "must be a function"),
        (lambda: wl.PullbackMetric(np.log), "at step 0, the decoder is not finite"),
        (lambda: wl.PullbackMetric(sphere, jacobian=sphere), r"Give \(3, 2\)"),
        (lambda: wl.PullbackMetric(), "must be functions"),
    ],
)
def test_refusals(metric, message):
    states = [[-2, 1], [2, -1]]
    with pytest.raises(wl.InputError, match=message):
        costs(metric(), states, states)
