"""Every route through the sweep against the plain tables of `naive`."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.measures import batches, elastic, table

VARIANTS = {
    "dtw": ("dtw", {}),
    "normalised": ("dtw", {"normalize": "path_length"}),
    "discrete_frechet": ("discrete_frechet", {}),
}
WINDOWS = ["none", "band", "shared", "start"]
NORMS = ["euclidean", "sqeuclidean", "cityblock", "chebyshev"]


@pytest.fixture(params=["fused", "tiles"])
def costs_from(request, monkeypatch):
    """Force each source of costs, and cut every job into its smallest pieces."""
    tiled = request.param == "tiles"
    monkeypatch.setattr(
        table.Problem, "prefers_tiles", lambda self, *_: tiled or self.metric.norm is None
    )
    monkeypatch.setattr(elastic, "_ONE_CALL_WORK", 0)
    monkeypatch.setattr(elastic, "_LONGEST_INTERLEAVED", 20)
    monkeypatch.setattr(table, "_BLOCK_WORK", 1)
    monkeypatch.setattr(table, "_TILE_ROWS", 32)
    monkeypatch.setattr(batches, "_TASK_WORK", 50_000)
    monkeypatch.setattr(batches, "_TILE_CELLS", 3_000)
    return request.param


def random_trajectory(rng, length, dim):
    """A masked walk on a coarse grid, so that ties are common, sampled unevenly for 10 s."""
    states = rng.integers(-2, 3, (length, dim)).cumsum(axis=0) / 10 + 0.05
    times = np.sort(rng.uniform(0, 10, length)) + rng.uniform(0, 1)
    mask = rng.random(length) > rng.choice([0, 0.2])
    mask[rng.integers(length)] = True
    states[~mask] = np.nan
    return wl.Trajectory(states, times, mask)


def random_window(rng, kind, xs, ys):
    if kind == "none":
        return None
    if kind == "band":
        return wl.BandWindow(radius=int(rng.choice([0, 1, 3, 12])))
    shortfall = wl.TimestampWindow(max_delta=0, clock=kind).shortfall(xs, ys)
    needed = shortfall[0] if shortfall else 0
    return wl.TimestampWindow(max_delta=needed + rng.choice([1e-6, 0.5]), clock=kind)


def naive_costs(measure, a, b):
    costs = naive.cost_matrix(
        a.valid_states, b.valid_states, naive.METRICS[measure.local_metric.key]
    )
    window = measure.window
    if isinstance(window, wl.BandWindow):
        costs[~naive.band(*costs.shape, window.radius)] = np.inf
    elif window is not None:
        t, s = (c - c[0] * (window.clock == "start") for c in (a.clock, b.clock))
        costs[~naive.time_window(t, s, window.max_delta)] = np.inf
    return costs


def naive_answer(variant, costs):
    """The value, the path and the table."""
    if variant == "discrete_frechet":
        totals = naive.frechet_table(costs)
        return totals[-1, -1], naive.frechet_path(costs), totals
    totals, path = naive.dtw_table(costs), naive.dtw_path(costs)
    return totals[-1, -1] / (len(path) if variant == "normalised" else 1), path, totals


def build(variant, **parameters):
    name, fixed = VARIANTS[variant]
    return wl.measure(name, **fixed, **parameters)


def check_pair(variant, measure, a, b):
    costs = naive_costs(measure, a, b)
    value, path, totals = naive_answer(variant, costs)
    result = measure.compare(a, b)
    assert_allclose(
        [measure.distance(a, b), measure.distance(b, a), result.value], value, 1e-9, 1e-14
    )
    assert_array_equal(result.alignment, np.c_[a.steps[path[:, 0]], b.steps[path[:, 1]]])
    assert_allclose(result.local_costs, costs[tuple(path.T)], 1e-9, 1e-14)
    assert result.diagnostics["admissible_cells"] == np.isfinite(costs).sum()

    drawn = np.full((len(a), len(b)), np.nan)
    drawn[np.ix_(a.steps, b.steps)] = totals
    assert_allclose(measure.cost_matrix(a, b, accumulated=True), drawn, 1e-9, 1e-14)
    inside = np.isfinite(costs)
    local = measure.cost_matrix(a, b, a.steps, b.steps)
    assert_allclose(local[inside], costs[inside], 1e-9, 1e-14)
    first, last = inside.argmax(axis=1), -1 - inside[:, ::-1].argmax(axis=1)
    assert_array_equal(measure.window_ranges(a, b), np.c_[a.steps, b.steps[first], b.steps[last]])


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_pairs(rng, costs_from, variant, window):
    shapes = [(1, 1), (1, 40), (35, 1), (2, 3), (32, 32), (33, 17), (70, 45), (20, 66)]
    for number, (n, m) in enumerate(shapes * 2):
        dim = int(rng.choice([1, 2, 3, 9]))
        a, b = random_trajectory(rng, n, dim), random_trajectory(rng, m, dim)
        metric = NORMS[(number + number // len(shapes)) % len(NORMS)]
        chosen = random_window(rng, window, [a], [b])
        check_pair(variant, build(variant, local_metric=metric, window=chosen), a, b)


@pytest.mark.parametrize("metric", naive.METRICS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_metric_with_default_planning(rng, variant, metric):
    for n, m, window in [(9, 12, None), (50, 37, 4)]:
        dim = 2 if metric == "haversine" else 7
        a, b = (wl.Trajectory(rng.normal(size=(k, dim)).cumsum(axis=0)) for k in (n, m))
        check_pair(variant, build(variant, local_metric=metric, window=window), a, b)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_all_pairs(rng, costs_from, variant, window):
    dim, metric = int(rng.choice([1, 8])), str(rng.choice(NORMS))
    lengths = [*rng.integers(1, 12, 11), 19, 26, 35]
    xs = [random_trajectory(rng, n, dim) for n in rng.permutation(lengths)]
    measure = build(variant, local_metric=metric, window=random_window(rng, window, xs, xs))
    expected = np.array(
        [[naive_answer(variant, naive_costs(measure, a, b))[0] for b in xs] for a in xs]
    )

    square = measure.pairwise(xs)
    assert_allclose(square, expected, 1e-9, 1e-14)
    assert_array_equal(square, square.T)
    assert_allclose(measure.pairwise(xs[:9], xs[3:], threads=1), expected[:9, 3:], 1e-9, 1e-14)
    assert_allclose(measure.pairwise(xs, xs[:2]), expected[:, :2], 1e-9, 1e-14)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "spherical"])
def test_all_pairs_in_many_dimensions(rng, metric):
    xs = [rng.normal(size=(n, 96)) for n in rng.integers(3, 15, 12)]
    costs = [[naive.cost_matrix(x, y, naive.METRICS[metric]) for y in xs] for x in xs]
    expected = [[naive.dtw_table(each)[-1, -1] for each in row] for row in costs]
    assert_allclose(
        wl.DTWMeasure(local_metric=metric).pairwise(xs, list(xs)), expected, 1e-9, 1e-14
    )


@pytest.mark.parametrize("window", [None, 9])
@pytest.mark.parametrize("variant", ["dtw", "discrete_frechet"])
def test_checkpointed_paths_are_the_same_paths(rng, costs_from, monkeypatch, variant, window):
    monkeypatch.setattr(table, "PATH_BUDGET", 1)
    x, y = (rng.integers(-1, 2, (n, 6)).cumsum(axis=0) for n in (230, 60))
    a, b, measure = wl.Trajectory(x), wl.Trajectory(y), build(variant, window=window)
    result = measure.compare(a, b)
    assert result.diagnostics["memory_mode"] == "checkpointed"
    assert_array_equal(result.alignment, naive_answer(variant, naive_costs(measure, a, b))[1])


def test_the_oracle_agrees_with_trying_every_path(rng):
    for _ in range(60):
        costs = rng.integers(0, 4, rng.integers(1, 5, 2)).astype(float)
        along = [costs[tuple(np.array(path).T)] for path in naive.all_paths(*costs.shape)]
        found = costs[tuple(naive.dtw_path(costs).T)]
        assert (found.sum(), len(found)) == min((each.sum(), len(each)) for each in along)
        found = costs[tuple(naive.frechet_path(costs).T)]
        assert (found.max(), found.sum()) == min((each.max(), each.sum()) for each in along)


def test_normalised_dtw_scales_with_the_data(rng):
    measure = wl.DTWMeasure(normalize="path_length")
    xs = list(rng.integers(0, 5, (40, 9)))
    assert_allclose(measure.pairwise([x / 10 + 7 for x in xs]) * 10, measure.pairwise(xs), 1e-9)
    assert measure.distance([0, 0], [0, 1]) == 1 / 2
    assert measure.distance([0, 0, 4], [1, 1, 1]) == 5 / 3


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-10), ("float32", 1e-4)])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e6, 1), (0, 1e-30), (0, 1e30)])
@pytest.mark.parametrize("noise", [0, 1e-7, 1e-2, 0.2])
def test_products_keep_their_digits(rng, precision, tolerance, offset, scale, noise):
    """Close states far from the centre are where the product form cancels."""
    x = rng.normal(size=(150, 200)).cumsum(axis=0)
    x[75:] += 100
    x, y = (offset + scale * each for each in (x, x + noise * rng.normal(size=x.shape)))
    costs = np.linalg.norm(x[:, np.newaxis] - y, axis=2)
    for name, oracle in [("dtw", naive.dtw_table), ("discrete_frechet", naive.frechet_table)]:
        measure = wl.measure(name, precision=precision)
        result = measure.compare(x, y)
        assert result.diagnostics["costs"] == "blas"
        found = [result.value, measure.distance(x, y), measure.pairwise([x, y] * 2)[0, 1]]
        assert_allclose(found, oracle(costs)[-1, -1], tolerance)
