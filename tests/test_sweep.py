"""Every route through the sweep against the plain tables of `naive`."""

from functools import partial
from itertools import product

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.measures import MEASURES, batches, elastic, problem, table
from warplens.measures import WINDOWS as WINDOW_CLASSES

VARIANTS = {
    "dtw": ("dtw", {}),
    "normalised": ("dtw", {"normalize": "path_length"}),
    "priced": ("dtw", {"normalize": "length_sum", "step_penalty": 0.3, "diagonal_weight": 2}),
    "open_begin": ("dtw", {"boundary": "open_begin", "diagonal_weight": 0.5}),
    "open_end": (
        "dtw",
        {"boundary": "open_end", "unmatched_cost": 0.2, "normalize": "path_length"},
    ),
    "subsequence": ("dtw", {"boundary": "subsequence", "unmatched_cost": 0.1}),
    "slope_2": ("dtw", {"max_slope": 2, "boundary": "subsequence", "diagonal_weight": 2}),
    "slope_3": ("dtw", {"max_slope": 3, "step_penalty": 0.1, "normalize": "path_length"}),
    "discrete_frechet": ("discrete_frechet", {}),
    "partial_frechet": ("discrete_frechet", {"boundary": "subsequence", "max_slope": 3}),
    "soft": ("soft_dtw", {"gamma": 0.3}),
    "soft_open": (
        "soft_dtw",
        {"boundary": "subsequence", "step_penalty": 0.2, "unmatched_cost": 0.1},
    ),
    "divergence": ("soft_dtw_divergence", {"gamma": 0.2}),
    "lcss": ("lcss", {"epsilon": 0.333}),
    "lcss_steps": ("lcss", {"epsilon": 0.333, "delta": 2}),
    "lcss_seconds": ("lcss", {"epsilon": 0.333, "delta": 0.2, "delta_unit": "seconds"}),
    "edr": ("edr", {"epsilon": 0.333}),
    "edr_subsequence": ("edr", {"epsilon": 0.333, "boundary": "subsequence"}),
    "erp": ("erp", {"gap": 0.3}),
    "erp_open_end": ("erp", {"boundary": "open_end"}),
    "twed": ("twed", {"nu": 0.2, "lam": 0.1}),
}
WINDOWS = ["none", "band", "widened", "itakura", "shared", "start"]
NORMS = ["euclidean", "sqeuclidean", "cityblock", "chebyshev"]


def windows_of(variant):
    name, fixed = VARIANTS[variant]
    if "delta" in fixed or (name in ("edr", "erp") and "boundary" in fixed):
        return ["none"]
    return ["none", "shared", "start"] if fixed.get("boundary") == "subsequence" else WINDOWS


@pytest.fixture(params=["fused", "tiles"])
def costs_from(request, monkeypatch):
    """Force each source of costs, and cut every job into its smallest pieces."""
    tiled = request.param == "tiles"
    monkeypatch.setattr(
        problem.Problem, "prefers_tiles", lambda self, *_: tiled or self.metric.norm is None
    )
    monkeypatch.setattr(elastic, "ONE_CALL_WORK", 0)
    monkeypatch.setattr(elastic, "_LONGEST_INTERLEAVED", 20)
    monkeypatch.setattr(table, "_UNPLANNED_WORK", 0)
    monkeypatch.setattr(table, "_BLOCK_WORK", 1)
    monkeypatch.setattr(table, "_CACHED_CELLS", 1)
    monkeypatch.setattr(table, "_TILE_ROWS", 32)
    monkeypatch.setattr(batches, "_TASK_WORK", 50_000)
    monkeypatch.setattr(batches, "_BUFFERED_CELLS", 0)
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
    if kind in ("band", "widened"):
        return WINDOW_CLASSES[kind](radius=int(rng.choice([0, 1, 3, 12])))
    if kind == "itakura":
        return wl.ItakuraWindow(slope=rng.choice([1, 1.5, 3]))
    shortfall = wl.TimestampWindow(max_delta=0, clock=kind).shortfall(xs, ys)
    needed = shortfall[0] if shortfall else 0
    return wl.TimestampWindow(max_delta=max(needed + rng.choice([-0.1, 1e-6, 0.5]), 0), clock=kind)


def naive_allowed(measure, a, b):
    window, (n, m) = measure.window, (len(a.steps), len(b.steps))
    if getattr(measure, "delta", None) is not None:
        clocks = (a.clock, b.clock) if measure.delta_unit == "seconds" else map(np.arange, (n, m))
        return naive.time_window(*clocks, measure.delta)
    match window and window.key:
        case "band":
            return naive.band(n, m, window.radius)
        case "widened":
            return naive.widened_band(n, m, window.radius)
        case "itakura":
            return naive.itakura(n, m, window.slope)
        case "timestamp":
            t, s = (c - c[0] * (window.clock == "start") for c in (a.clock, b.clock))
            return naive.time_window(t, s, window.max_delta)
    return np.ones((n, m), bool)


def naive_costs(measure, a, b):
    costs = naive.cost_matrix(
        a.valid_states, b.valid_states, naive.METRICS[measure.local_metric.key]
    )
    return np.where(naive_allowed(measure, a, b), costs, np.inf)


def naive_answer(measure, a, b):
    """The value, the path (None if several may be right) and the table."""
    costs, given = naive_costs(measure, a, b), measure.values()
    metric, (n, m) = naive.METRICS[measure.local_metric.key], costs.shape
    names = {"diagonal_weight": "weight", "step_penalty": "penalty", "unmatched_cost": "unmatched"}
    names |= {"max_slope": "max_slope", "boundary": "boundary"}
    steps = {short: given[name] for name, short in names.items() if name in given}
    match measure.key:
        case "dtw":
            value, path, totals = naive.warp(costs, **steps)
            divisor = {"none": 1, "path_length": len(path), "length_sum": n + m}[measure.normalize]
            return value / divisor, path, totals
        case "discrete_frechet":
            value, _, totals = naive.warp(costs, max, **steps)
            return value, naive.frechet_path(costs, **steps), totals
        case "soft_dtw" | "soft_dtw_divergence":
            soft = partial(naive.warp, choose=naive.soft_min(measure.gamma), **steps)
            value, _, totals = soft(costs)
            for side in (a, b) if measure.key == "soft_dtw_divergence" else ():
                value -= soft(naive_costs(measure, side, side))[0] / 2
            return value, naive.warp(costs, **steps)[1], totals
        case "lcss":
            matches = costs <= measure.epsilon
            totals = naive.edit(np.where(matches, 0, np.inf), np.ones(n), np.ones(m))[1]
            return naive.lcss(matches), None, totals
        case "edr":
            prices = np.where(np.isfinite(costs), costs > measure.epsilon, np.inf)
            value, totals = naive.edit(prices, np.ones(n), np.ones(m), measure.boundary)
        case "erp":
            gaps = (
                [metric(p, np.full(a.dim, measure.gap)) for p in t.valid_states] for t in (a, b)
            )
            value, totals = naive.edit(costs, *gaps, measure.boundary)
        case "twed":
            t, s = (np.arange(len(e.steps)) if e.times is None else e.clock for e in (a, b))
            allowed, prices = np.isfinite(costs), (measure.nu, measure.lam)
            value, totals = naive.twed(
                a.valid_states, b.valid_states, t, s, *prices, metric, allowed
            )
            value = value if allowed[0, 0] else np.inf
    return value, None, totals


def build(variant, **parameters):
    name, fixed = VARIANTS[variant]
    return wl.measure(name, **fixed, **parameters)


def close(found, expected):
    assert_allclose(found, expected, 1e-9, 1e-13)


def check_pair(measure, a, b):
    """Return whether a path exists."""
    value, path, totals = naive_answer(measure, a, b)
    if value == np.inf:
        for door in measure.distance, measure.compare:
            with pytest.raises(wl.InputError, match="leaves no path"):
                door(a, b)
        return False

    costs, result = naive_costs(measure, a, b), measure.compare(a, b)
    close([measure.distance(a, b), result.value], value)
    if measure.is_symmetric:
        close(measure.distance(b, a), value)
    cells = np.c_[
        a.steps.searchsorted(result.alignment[:, 0]), b.steps.searchsorted(result.alignment[:, 1])
    ]
    if path is None:
        assert (np.diff(cells, axis=0) > 0).all()
    else:
        assert_array_equal(cells, path)
    close(result.local_costs, costs[tuple(cells.T)])
    for side, paired, skipped in zip((a, b), result.alignment.T, result.skipped, strict=True):
        assert_array_equal(skipped, np.setdiff1d(side.steps, paired))
    if result.ledger is not None:
        close(sum(map(np.sum, result.ledger)), result.diagnostics["raw_value"])
        assert [*map(len, result.ledger)] == [len(cells), *map(len, result.skipped)]

    inside = np.isfinite(costs)
    assert result.diagnostics["admissible_cells"] == inside.sum()
    drawn = np.full((len(a), len(b)), np.nan)
    drawn[np.ix_(a.steps, b.steps)] = np.where(inside, totals, np.inf)
    close(measure.cost_matrix(a, b, accumulated=True), drawn)
    close(measure.cost_matrix(a, b, a.steps, b.steps)[inside], costs[inside])
    _, first, last = measure.window_ranges(a, b).T[:, :, np.newaxis]
    assert_array_equal((first <= b.steps) & (b.steps <= last), inside)
    return True


def test_every_measure_on_the_sweep_is_here():
    on_sweep = {key for key, kind in MEASURES.items() if issubclass(kind, elastic.ElasticMeasure)}
    assert on_sweep - {name for name, _ in VARIANTS.values()} == {"pdtw"}  # It is DTW on frames.


@pytest.mark.parametrize("variant", VARIANTS)
def test_pairs(rng, costs_from, variant):
    shapes = [(1, 1), (1, 40), (35, 1), (2, 3), (32, 32), (33, 17), (42, 25), (14, 36)]
    joined = 0
    for number, ((n, m), window) in enumerate(product(shapes, windows_of(variant))):
        dim, metric = int(rng.choice([1, 2, 3, 9])), NORMS[(number + number // 12) % len(NORMS)]
        a, b = random_trajectory(rng, n, dim), random_trajectory(rng, m, dim)
        chosen = random_window(rng, window, [a], [b])
        joined += check_pair(build(variant, local_metric=metric, window=chosen), a, b)
    assert joined >= 8


@pytest.mark.parametrize(
    "variant", [key for key, (_, fixed) in VARIANTS.items() if len(fixed) < 2] + ["twed"]
)
def test_every_metric_with_default_planning(rng, variant):
    for metric, (n, m, window) in product(naive.METRICS, [(9, 12, None), (36, 20, 4)]):
        dim = 2 if metric == "haversine" else 7
        a, b = (wl.Trajectory(rng.normal(size=(k, dim)).cumsum(axis=0)) for k in (n, m))
        window = window if "band" in windows_of(variant) else None
        measure = build(variant, local_metric=metric, window=window)
        if metric in NORMS or variant != "erp_open_end":
            assert check_pair(measure, a, b)


@pytest.mark.parametrize("variant", VARIANTS)
def test_all_pairs(rng, costs_from, variant):
    """Against single pairs, which are held to the oracle above."""
    joined = 0
    for window in windows_of(variant):
        dim, metric = int(rng.choice([1, 8])), str(rng.choice(NORMS))
        limited = "max_slope" in VARIANTS[variant][1]
        lengths = [*rng.integers(18 if limited else 1, 20, 11), 19, 21, 22]
        xs = [random_trajectory(rng, n, dim) for n in rng.permutation(lengths)]
        measure = build(variant, local_metric=metric, window=random_window(rng, window, xs, xs))
        try:
            expected = np.array([[measure.distance(a, b) for b in xs] for a in xs])
        except wl.InputError:
            with pytest.raises(wl.InputError, match="leaves no path"):
                measure.pairwise(xs)
            continue
        joined += 1
        square = measure.pairwise(xs)
        close(square, expected)
        if measure.is_symmetric and measure.is_zero_on_itself:
            assert_array_equal(square, square.T)
        close(measure.pairwise(xs[:9], xs[3:], threads=1), expected[:9, 3:])
        close(measure.pairwise(xs, xs[:2]), expected[:, :2])
        close(measure.pairwise(xs[:1], xs * 2), np.tile(expected[:1], 2))  # Groups share a call.
    assert joined


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "spherical", "cityblock"])
@pytest.mark.parametrize("dim", [12, 96])
def test_all_pairs_in_many_dimensions(rng, metric, dim):
    xs = [rng.normal(size=(n, dim)) for n in rng.integers(3, 15, 12)]
    costs = [[naive.cost_matrix(x, y, naive.METRICS[metric]) for y in xs] for x in xs]
    expected = [[naive.dtw_table(each)[-1, -1] for each in row] for row in costs]
    assert_allclose(
        wl.DTWMeasure(local_metric=metric).pairwise(xs, list(xs)), expected, 1e-9, 1e-14
    )


def test_buffered_costs_under_a_window_and_another_rule(rng):
    xs = [random_trajectory(rng, n, 6) for n in rng.integers(1, 30, 19)]
    measure = build("erp", window=12)
    expected = np.array([[measure.distance(a, b) for b in xs] for a in xs])
    close(measure.pairwise(xs), expected)
    close(measure.pairwise(xs[:2], xs), expected[:2])


@pytest.mark.parametrize(
    ("variant", "window"),
    [
        ("dtw", None),
        ("dtw", 9),
        ("discrete_frechet", 9),
        ("partial_frechet", None),
        ("edr", 3),
        ("erp_open_end", None),
    ],
)
def test_checkpointed_paths_are_the_same_paths(rng, costs_from, monkeypatch, variant, window):
    monkeypatch.setattr(table, "PATH_BUDGET", 1)
    x, y = (rng.integers(-1, 2, (n, 6)).cumsum(axis=0) for n in (170, 60))
    a, b, measure = wl.Trajectory(x), wl.Trajectory(y), build(variant, window=window)
    assert measure.compare(a, b).diagnostics["memory_mode"] == "checkpointed"
    assert check_pair(measure, a, b)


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
    x = rng.normal(size=(130, 200)).cumsum(axis=0)
    x[75:] += 100
    x, y = (offset + scale * each for each in (x, x + noise * rng.normal(size=x.shape)))
    costs = np.linalg.norm(x[:, np.newaxis] - y, axis=2)
    for name, oracle in [("dtw", naive.dtw_table), ("discrete_frechet", naive.frechet_table)]:
        measure = wl.measure(name, precision=precision)
        result = measure.compare(x, y)
        assert result.diagnostics["costs"] == "blas"
        found = [result.value, measure.distance(x, y), measure.pairwise([x, y] * 2)[0, 1]]
        assert_allclose(found, oracle(costs)[-1, -1], tolerance)
