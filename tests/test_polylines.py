"""Continuous Fréchet at the array level, held to the plain versions."""

import threading
import tracemalloc

import naive
import numpy as np
import pytest

from warplens.errors import Cancelled
from warplens.measures import polylines
from warplens.measures.polylines import (
    frechet_distance,
    frechet_distances,
    frechet_matching,
    points_at,
    reachable_raster,
)
from warplens.runtime import cancellable


def walk(rng, steps, dim):
    return rng.normal(size=(steps, dim)).cumsum(axis=0)


def walks(rng, n, m, dim):
    return walk(rng, n, dim), walk(rng, m, dim)


def shared_ends(rng, n, m, dim):
    x, y = walks(rng, n, m, dim)
    return x, y + np.linspace(x[0] - y[0], x[-1] - y[-1], m)


def warped_copy(rng, n, m, dim):
    x = walk(rng, n, dim)
    return x, points_at(x, np.linspace(0, 1, m) ** 1.5 * (n - 1)) + 0.3 * rng.normal(size=(m, dim))


def white_noise(rng, n, m, dim):
    x, y = rng.normal(size=(n, dim)), rng.normal(size=(m, dim))
    y[0], y[-1] = x[0], x[-1]
    return x, y


def integer_grid(rng, n, m, dim):
    x, y = (rng.integers(0, 4, (steps, dim)).astype(float) for steps in (n, m))
    y[0], y[-1] = x[0], x[-1]
    return x, y


def with_pauses(rng, n, m, dim):
    x, y = shared_ends(rng, n, m, dim)
    return x[np.sort(rng.integers(0, n, n))], y[np.sort(rng.integers(0, m, m))]


def collinear_backtracks(rng, n, m, dim):
    x, y = (np.linspace(0, 20, steps) + rng.normal(0, 3, steps) for steps in (n, m))
    y[0], y[-1] = x[0], x[-1]
    direction = rng.normal(size=dim)
    # Rounded, because the oracle's own crossings lose digits between two nearby points.
    return np.outer(x.round(1), direction), np.outer(y.round(1), direction)


def periodic(rng, n, m, dim):
    phases = rng.uniform(0, 6, dim)
    return tuple(
        np.sin(np.linspace(0, 2 * np.pi * turns, steps)[:, None] + phases)
        for steps, turns in ((n, 2), (m, 3))
    )


def one_spike(rng, n, m, dim):
    x, y = (np.linspace(0, 1, steps)[:, None] ** np.arange(1, dim + 1) for steps in (n, m))
    y[rng.integers(m)] += 0.7
    return x, y


KINDS = [
    walks,
    shared_ends,
    warped_copy,
    white_noise,
    integer_grid,
    with_pauses,
    collinear_backtracks,
    periodic,
    one_spike,
]
every_kind = pytest.mark.parametrize("kind", KINDS)


def pairs(kind, count, shortest, longest):
    rng = np.random.default_rng(KINDS.index(kind))
    for _ in range(count):
        n, m = rng.integers(shortest, longest + 1, 2)
        yield kind(rng, n, m, rng.choice([1, 2, 2, 3, 19]))


def end_is_reachable(x, y, epsilon):
    corner = np.array([len(x) - 1.0]), np.array([len(y) - 1.0])
    return reachable_raster(x, y, epsilon, *corner)[0, 0]


def plain_raster(x, y, epsilon, at_x, at_y):
    along_x, along_y = naive.reachable_sides(x, y, epsilon)
    reachable = naive.cost_matrix(points_at(x, at_x), points_at(y, at_y)) <= epsilon
    for p, q in np.argwhere(reachable):
        i, j = min(int(at_x[p]), len(x) - 2), min(int(at_y[q]), len(y) - 2)
        entries = (along_x[i, j], at_x[p] - i), (along_y[i, j], at_y[q] - j)
        reachable[p, q] = any(side and side[0] <= fraction for side, fraction in entries)
    return reachable


def check_matching(x, y):
    distance = frechet_distance(x, y)
    matching = frechet_matching(x, y, distance)
    positions, rounding = matching.positions, 1e-13 * max(np.ptp(x), np.ptp(y))
    assert positions[0].tolist() == [0, 0]
    assert positions[-1].tolist() == [len(x) - 1, len(y) - 1]
    assert (np.diff(positions, axis=0) >= 0).all()
    assert (np.ceil(positions[1:]) - np.floor(positions[:-1]) <= 1).all(), "a cell was skipped"

    dense = points_at(positions, np.arange(4 * len(positions) - 3) / 4)
    gaps = points_at(x, dense[:, 0], x[0]) - points_at(y, dense[:, 1], x[0])
    leashes = np.linalg.norm(gaps, axis=1)
    assert leashes.max() <= distance * (1 + 1e-9) + rounding
    assert matching.leashes == pytest.approx(leashes[::4], rel=1e-9, abs=rounding)
    assert matching.leashes[matching.bottleneck] == pytest.approx(distance, rel=1e-9, abs=rounding)
    return matching


@every_kind
def test_distance_is_the_least_feasible_critical_value(kind):
    for x, y in pairs(kind, 40, 1, 8):
        expected = pytest.approx(naive.frechet(x, y), rel=1e-10, abs=1e-13)
        assert frechet_distance(x, y) == expected
        assert frechet_distance(y, x) == expected
        assert frechet_distances(x, [y, x, y]) == [expected, 0, expected]


@every_kind
def test_distance_across_many_tiles_is_where_a_path_appears(kind):
    for x, y in pairs(kind, 2, 40, 100):
        distance = frechet_distance(x, y)
        assert naive.frechet_at_most(x, y, distance * (1 + 1e-10))
        assert not naive.frechet_at_most(x, y, distance * (1 - 1e-10))


@every_kind
def test_raster_and_both_orders_agree_with_the_distance(kind):
    for x, y in [*pairs(kind, 40, 1, 12), *pairs(kind, 12, 2, 500)]:
        distance = frechet_distance(x, y)
        assert end_is_reachable(x, y, distance)
        if distance > 1e-12:
            assert not end_is_reachable(x, y, distance * (1 - 1e-8))
        assert frechet_distance(y, x) == pytest.approx(distance, rel=1e-10, abs=1e-13)
        assert frechet_distance(x[::-1], y[::-1]) == pytest.approx(distance, rel=1e-10, abs=1e-13)


@every_kind
def test_raster_is_exact_inside_cells(kind):
    rng = np.random.default_rng(0)
    for x, y in [*pairs(kind, 8, 2, 8), *pairs(kind, 2, 64, 100)]:
        epsilon = frechet_distance(x, y) * rng.uniform(0.7, 1.6) + 1e-6
        at_x = np.linspace(0, len(x) - 1, 41)
        at_y = np.sort(rng.uniform(*np.sort(rng.uniform(0, len(y) - 1, 2)), 37))
        expected = plain_raster(x, y, epsilon, at_x, at_y)
        assert (reachable_raster(x, y, epsilon, at_x, at_y) == expected).all()


@every_kind
def test_matching_attains_the_distance(kind):
    for x, y in [*pairs(kind, 40, 1, 12), *pairs(kind, 12, 2, 400)]:
        check_matching(x, y)


def test_many_tangled_pairs_agree_in_all_three_answers():
    """Rare here: a dead end that hides the true path, or a last cell with only one way in."""
    rng = np.random.default_rng(0)
    for kind in (white_noise, periodic, collinear_backtracks) * 300:
        x, y = kind(rng, *rng.integers(3, 40, 2), rng.choice([1, 3, 12]))
        matching = check_matching(x, y)
        distance = matching.leashes.max()
        assert distance < 1e-12 or not end_is_reachable(x, y, distance * (1 - 1e-8))


@every_kind
def test_small_budgets_change_nothing(kind, monkeypatch):
    def results():
        for x, y in pairs(kind, 3, 100, 200):
            distance = frechet_distance(x, y)
            at_x, at_y = np.linspace(0, len(x) - 1, 50), np.linspace(0, len(y) - 1, 50)
            raster = reachable_raster(x, y, distance, at_x, at_y)
            yield distance, frechet_matching(x, y, distance).positions.tolist(), raster.tolist()

    expected = list(results())
    monkeypatch.setattr(polylines, "CELLS_PER_CALL", 1)
    monkeypatch.setattr(polylines, "SMALLEST_BLOCK", polylines.TILE)
    assert list(results()) == expected


@pytest.mark.parametrize("factor", [1e-200, 1e-11, 1e10, 1e200])
def test_distance_is_scale_free(factor):
    for x, y in pairs(shared_ends, 5, 5, 80):
        expected = pytest.approx(frechet_distance(x, y), rel=1e-10)
        assert frechet_distance(x * factor, y * factor) / factor == expected
        assert frechet_distances(x * factor, [y * factor])[0] / factor == expected


def test_a_huge_offset_costs_no_digits():
    for x, y in pairs(warped_copy, 10, 5, 80):
        x, y = x + 1e9, y + 1e9
        distance = frechet_distance(x, y)
        assert distance == pytest.approx(frechet_distance(x - 1e9, y - 1e9), rel=1e-10)
        assert end_is_reachable(x, y, distance)
        check_matching(x, y)


def test_a_small_bump_on_a_long_segment():
    x, y = np.array([[0, 0], [1e6, 0]]), np.array([[0, 0], [4e5, 1e-4], [1e6, 0]])
    assert frechet_distance(x, y) == pytest.approx(1e-4, rel=1e-10)
    assert end_is_reachable(x, y, 1e-4)
    assert not end_is_reachable(x, y, 1e-4 * (1 - 1e-8))
    assert check_matching(x, y).bottleneck == 1


@every_kind
def test_a_curve_matches_itself_exactly(kind):
    for x, _ in pairs(kind, 6, 1, 200):
        x.flags.writeable = False
        assert frechet_distance(x, x) == 0
        assert frechet_distance(x, np.repeat(x, 2, axis=0)) == 0
        assert end_is_reachable(x, x, 0.0)
        assert not check_matching(x, x).leashes.any()


@pytest.mark.parametrize("noise", [0, 1e-15, 1e-9])
def test_resampling_leaves_only_the_noise(noise):
    rng = np.random.default_rng(0)
    for x, _ in pairs(walks, 30, 2, 60):
        y = points_at(x, np.sort(np.r_[np.arange(len(x)), rng.uniform(0, len(x) - 1, 40)]))
        y[-1] += noise
        distance = frechet_distance(x, y)
        assert distance == pytest.approx(noise * np.sqrt(x.shape[1]), abs=1e-13)
        assert end_is_reachable(x, y, distance)
        check_matching(x, y)


def test_the_bottleneck_of_a_backtrack_is_at_one_of_its_turns():
    x, y = np.array([[0.0, 0], [4, 0]]), np.array([[0.0, 1], [3, 1], [1, 1], [4, 1]])
    matching = check_matching(x, y)
    on_x, on_y = matching.positions[matching.bottleneck]
    assert on_x == pytest.approx(0.5)
    assert on_y in (1, 2)


def test_an_outlier_does_not_slacken_the_rest_of_the_matching():
    rng = np.random.default_rng(0)
    x = walk(rng, 400, 4) * [1, 1, 1, 0]
    truth = np.linspace(0, 1, 500) ** 1.3 * 399
    y = points_at(x, truth)
    y[250, 3] = 200
    matching = check_matching(x, y)
    on_x, on_y = matching.positions.T
    assert on_y[matching.bottleneck] == 250
    assert abs(on_x - np.interp(on_y, np.arange(500), truth)).max() < 2


def test_no_matching_is_shorter_than_the_distance():
    for x, y in pairs(walks, 10, 1, 40):
        with pytest.raises(ValueError, match="short"):
            frechet_matching(x, y, 0.99 * frechet_distance(x, y))


def test_a_single_point_reaches_as_far_as_the_first_distant_vertex():
    point, curve = np.zeros((1, 1)), np.array([[0.0], [1], [3], [0]])
    along, expected = np.array([0, 1, 1.4, 1.6, 3]), [True, True, True, False, False]
    assert reachable_raster(point, curve, 2, np.zeros(1), along)[0].tolist() == expected
    assert reachable_raster(curve, point, 2, along, np.zeros(1))[:, 0].tolist() == expected


def test_points_at_interpolates_and_stops_at_the_ends():
    x = np.array([[0.0, 0], [2, 0], [2, 4]])
    positions = np.array([-1, 0.5, 1, 1.25, 2, 9])
    assert points_at(x, positions).tolist() == [[0, 0], [1, 0], [2, 0], [2, 1], [2, 4], [2, 4]]


def test_a_long_matching_takes_little_memory():
    x, y = warped_copy(np.random.default_rng(0), 20_000, 20_000, 2)
    check_matching(x[:9], y[:9])  # Compiling takes memory too.
    tracemalloc.start()
    try:
        frechet_matching(x, y, frechet_distance(x, y))
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_long_jobs_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(polylines, "CELLS_PER_CALL", 1000)
    x, y = shared_ends(np.random.default_rng(0), 200, 200, 2)
    stop, at = threading.Event(), np.arange(200.0)
    stop.set()
    with cancellable(stop):
        with pytest.raises(Cancelled):
            frechet_distance(x, y)
        with pytest.raises(Cancelled):
            frechet_matching(x, y, 1e3)
        with pytest.raises(Cancelled):
            reachable_raster(x, y, 1e3, at, at)
