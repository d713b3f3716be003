"""DTW's normalisations, constraints, approximations and presets."""

import re
from contextlib import nullcontext
from itertools import product

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier

import warplens as wl

T, S = np.arange(11.0), np.arange(15.0)
X, Y = np.c_[np.sin(T), T % 3], np.c_[np.sin(0.9 * S + 2), S % 4]


@pytest.mark.parametrize(
    ("library", "changes", "theirs"),
    [
        # What tslearn 0.11, dtaidistance 2.5, aeon 1.6 and dtw-python 1.9 return.
        ("tslearn", {}, 4.36296655064645),
        ("dtaidistance", {}, 4.36296655064645),
        ("aeon", {}, 19.03547712205978),
        ("dtw-python", {}, 17.10831699107847),
        ("dtw-python", {"normalize": "length_sum"}, 0.6580121919645566),
        ("tslearn", {"window": wl.WidenedBandWindow(radius=0)}, 5.53645168349036),
        ("dtaidistance", {"window": wl.WidenedBandWindow(radius=1)}, 5.235318213986079),
        ("dtw-python", {"max_slope": 2}, 30.899212224728178),
        ("dtw-python", {"max_slope": 3}, 25.383286258928283),
    ],
)
def test_presets(library, changes, theirs):
    assert_allclose(wl.preset(library, **changes).distance(X, Y), theirs, 1e-12)


def test_pairwise_feeds_scikit_learn():
    train, test = [[0, 1, 0], [0, 0, 1, 1, 0], [5, 4], [5, 5, 3]], [[0, 2, 0, 0], [6, 4, 4]]
    measure, model = wl.DTWMeasure(), KNeighborsClassifier(1, metric="precomputed")
    model.fit(measure.pairwise(train), ["bump", "bump", "fall", "fall"])
    assert model.predict(measure.pairwise(test, train)).tolist() == ["bump", "fall"]


def test_no_two_normalisations_share_a_name():
    choices = wl.DTWMeasure.parameters()["normalize"].objects
    measures = [wl.DTWMeasure(normalize=choice) for choice in choices]
    assert len({m.label for m in measures}) == len({m.quantity for m in measures}) == len(choices)


def test_least_mean_by_hand():
    assert wl.DTWMeasure(normalize="least_mean").distance([0, 0, 4], [1, 1, 1]) == 7 / 5


@pytest.mark.parametrize("boundary", ["closed", "open_begin", "open_end", "subsequence"])
def test_least_mean_against_every_path(rng, boundary):
    unmatched, penalty = 0.0 if boundary == "closed" else 0.3, 0.1
    measure = wl.DTWMeasure(
        normalize="least_mean", boundary=boundary, unmatched_cost=unmatched, step_penalty=penalty
    )
    for _ in range(25):
        x, y = (rng.normal(size=(n, 2)) for n in rng.integers(1, 6, 2))
        costs, (n, m) = naive.cost_matrix(x, y), (len(x), len(y))
        means = []
        for first in range(m if boundary in ("open_begin", "subsequence") else 1):
            for stop in range(first + 1 if boundary in ("open_end", "subsequence") else m, m + 1):
                for path in map(np.array, naive.all_paths(n, stop - first)):
                    straight = (np.diff(path, axis=0).sum(axis=1) == 1).sum()
                    prices = penalty * straight + unmatched * (m - stop + first)
                    means.append((costs[path[:, 0], path[:, 1] + first].sum() + prices) / len(path))
        assert_allclose(
            [measure.distance(x, y), measure.pairwise([x], [y])[0, 0]], min(means), 1e-9
        )


@pytest.mark.parametrize(
    "given", [{}, {"boundary": "open_end", "diagonal_weight": 2, "local_metric": "spherical"}]
)
def test_least_mean_agrees_through_every_door(rng, given):
    """No path gains once the least mean is taken off every cost, and some path breaks even."""
    measure = wl.DTWMeasure(normalize="least_mean", **given)
    runs = [rng.integers(1, 5, (n, 2)).astype(float) for n in rng.integers(1, 45, 11)]
    matrix = measure.pairwise(runs)
    assert_allclose(measure.pairwise(runs[:1], runs * 3), np.tile(matrix[:1], 3), 1e-9)
    for (i, j), value in np.ndenumerate(matrix[:4]):
        result = measure.compare(runs[i], runs[j])
        along_path = sum(map(np.sum, result.ledger)) / len(result.alignment)
        assert_allclose([measure.distance(runs[i], runs[j]), result.value, along_path], value, 1e-9)
        if not given:
            excess = naive.dtw_table(naive.cost_matrix(runs[i], runs[j]) - value)[-1, -1]
            assert abs(excess) < 1e-9


def test_a_subsequence_is_found_where_it_lies(rng):
    series = rng.normal(size=(3000, 3))
    result = wl.DTWMeasure(boundary="subsequence").compare(series[1200:1250], series)
    assert result.value == 0
    assert_array_equal(result.alignment[:, 1], np.arange(1200, 1250))


def test_a_slope_limit_without_a_path_names_the_lengths():
    with pytest.raises(wl.InputError, match=r"max_slope=2 leaves no path.*3 steps.*6 steps"):
        wl.DTWMeasure(max_slope=2).distance(np.zeros(3), np.zeros(6))


@pytest.mark.parametrize("boundary", ["closed", "open_begin", "open_end", "subsequence"])
@pytest.mark.parametrize("slope", [2, 3])
def test_a_slope_limit_refuses_just_the_lengths_without_a_path(boundary, slope):
    measure = wl.DTWMeasure(max_slope=slope, boundary=boundary)
    for n, m in product(range(1, 9), repeat=2):
        is_joined = naive.warp(np.zeros((n, m)), max_slope=slope, boundary=boundary)[0] == 0
        with nullcontext() if is_joined else pytest.raises(wl.InputError, match="leaves no path"):
            measure.check(wl.Trajectory(np.zeros(n)), wl.Trajectory(np.zeros(m)))


@pytest.mark.parametrize("constraint", [{"max_slope": 2}, {"boundary": "open_end"}])
def test_the_error_gives_the_least_window_under_other_constraints(constraint):
    a = wl.Trajectory(np.zeros(9), [0, 1, 2, 3, 4, 5, 6, 7, 20])
    b = wl.Trajectory(np.zeros(9), [0, 4, 14, 15, 16, 17, 18, 19, 40])

    def run(max_delta):
        return wl.DTWMeasure(window=wl.TimestampWindow(max_delta=max_delta), **constraint).distance(
            a, b
        )

    with pytest.raises(wl.InputError, match="leaves no path") as refusal:
        run(0.5)
    needed = float(re.search(r"max_delta=(\S+)", str(refusal.value))[1])
    assert run(needed) == 0
    with pytest.raises(wl.InputError):
        run(needed * 0.998)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("dtw", {"unmatched_cost": 1}, "closed ends"),
        ("dtw", {"boundary": "subsequence", "window": 3}, "anywhere in B"),
        ("dtw", {"multiscale_radius": 3, "window": 3}, "window of its own"),
        ("dtw", {"step_penalty": -1}, "at least 0"),
        ("discrete_frechet", {"step_penalty": 1}, "no parameter 'step_penalty'"),
        ("twed", {"boundary": "open_end"}, "closed"),
        ("edr", {"boundary": "open_end", "window": 2}, "not both"),
        ("lcss", {"delta": 1, "window": 2}, "one or the other"),
        ("erp", {"gap": [1, np.nan]}, "finite"),
    ],
)
def test_constraints_without_a_meaning_are_refused(name, parameters, message):
    with pytest.raises(wl.InputError, match=message):
        wl.measure(name, **parameters)


def test_multiscale_is_stated_cheaper_and_never_too_low(rng):
    x, y = rng.normal(size=(700, 2)).cumsum(axis=0), rng.normal(size=(901, 2)).cumsum(axis=0)
    exact = wl.DTWMeasure().distance(x, y)
    measure = wl.DTWMeasure(multiscale_radius=8)
    result = measure.compare(x, y)
    assert exact <= result.value < 1.1 * exact
    assert_allclose([measure.distance(x, y), result.local_costs.sum()], result.value, 1e-9)
    assert result.diagnostics["approximation"]["method"] == "multiscale"
    assert result.diagnostics["admissible_cells"] < 700 * 901 / 10
    _, first, last = measure.window_ranges(x, y).T
    assert (last + 1 - first).sum() == result.diagnostics["admissible_cells"]
    assert wl.DTWMeasure(multiscale_radius=901).distance(x, y) == exact


def test_multiscale_is_exact_where_that_is_quicker(rng):
    runs = [rng.normal(size=(n, 40)).cumsum(axis=0) for n in [5, 9, 30, 140, 161, 162, 300, 310]]
    measure, exact = wl.DTWMeasure(multiscale_radius=0), wl.DTWMeasure().pairwise(runs)
    matrix = measure.pairwise(runs)
    assert_allclose(matrix, [[measure.distance(a, b) for b in runs] for a in runs], 1e-9)
    assert_allclose(matrix[:5, :5], exact[:5, :5], 1e-9)
    assert matrix[6, 7] > exact[6, 7] * (1 + 1e-9)


def test_z_normalising_removes_each_trajectorys_offset_and_scale(rng):
    x, y = rng.normal(size=(2, 20, 3))
    x[:, 2] = 0.1
    plain = [(each - each.mean(axis=0)) / each.std(axis=0).round(12).clip(1e-3) for each in (x, y)]
    found = wl.DTWMeasure(z_normalize=True).distance(7 * x + 3, y / 5 - 1)
    assert_allclose(found, wl.DTWMeasure().distance(*plain), 1e-9)


class TestPDTW:
    def test_it_bounds_dtw_from_neither_side(self):
        measure = wl.PDTWMeasure(frame_size=2)
        assert measure.distance([0, 0, 2, 2], [0, 2, 2, 2]) == 2
        assert measure.distance([0, 2], [1, 1]) == 0

    @pytest.mark.parametrize("size", [1, 3, 50])
    @pytest.mark.parametrize("metric", ["euclidean", "cosine"])
    def test_it_is_dtw_on_the_means(self, rng, size, metric):
        runs = [rng.normal(size=(n, 3)) for n in rng.integers(1, 40, 9)]
        means = [[run[k : k + size].mean(axis=0) for k in range(0, len(run), size)] for run in runs]
        for normalize, factor in [("none", size), ("path_length", 1)]:
            given = {"local_metric": metric, "window": 1, "normalize": normalize}
            expected = factor * wl.DTWMeasure(**given).pairwise(means)
            assert_allclose(wl.PDTWMeasure(frame_size=size, **given).pairwise(runs), expected, 1e-9)

    def test_results_count_in_the_original_steps(self):
        measure = wl.PDTWMeasure(frame_size=2, boundary="open_end", unmatched_cost=0.5)
        a, b = [0, 2, 7], [1, 1, 6, 6, 90, 90, 90]
        result = measure.compare(a, b)
        assert result.positions.tolist() == [[0.5, 0.5], [2, 2.5]]
        assert result.skipped[1].tolist() == [4, 5, 6]
        assert result.value == sum(map(np.sum, result.ledger)) == 2 * (1 + 2 * 0.5)
        assert measure.cost_matrix(a, b)[:, 2].tolist() == [5, 5, 1]

    def test_means_cross_longitude_180(self):
        measure = wl.PDTWMeasure(frame_size=2, local_metric="haversine")
        assert measure.distance([[179, 0], [-179, 0]], [[180, 0]]) < 1e-6
