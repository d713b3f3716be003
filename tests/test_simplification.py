"""Continuous Fréchet on simplified curves keeps its stated bound."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose

import warplens as wl
from warplens.data.resampling import interpolate
from warplens.kernels.simplification import simplify

EXACT = wl.FrechetMeasure()


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_the_simplified_curve_stays_within_the_tolerance(rng, dim):
    for count in rng.integers(1, 20, size=25):
        x = rng.normal(size=(count, dim)).cumsum(axis=0).round(rng.choice([0, 9]))
        tolerance = rng.uniform(0.1, 4)
        kept, beside = simplify(x, tolerance)
        assert (kept[0], kept[-1]) == (0, count - 1)
        assert naive.frechet(x, x[kept]) <= tolerance * (1 + 1e-9)
        assert (np.diff(beside) >= 0).all()
        leashes = np.linalg.norm(x - interpolate(x[kept], beside), axis=1)
        assert leashes.max() <= tolerance * (1 + 1e-9)


def test_a_way_back_along_the_line_is_kept():
    x = np.array([0.0, 1, 8, 3, 10])[:, np.newaxis]
    assert simplify(x, 2.4)[0].tolist() == [0, 2, 3, 4]
    assert simplify(x, 2.6)[0].tolist() == [0, 4]


def test_the_value_and_the_alignment_keep_the_bound(rng):
    for tolerance in rng.uniform(0.5, 5, size=12):
        x, y = (rng.normal(size=(n, 2)).cumsum(axis=0) for n in (200, 150))
        measure = wl.FrechetMeasure(simplify=tolerance)
        result = measure.compare(x, y)
        stated = result.diagnostics["approximation"]
        assert (stated["error_bound"], result.diagnostics["is_metric"]) == (2 * tolerance, False)
        assert stated["kept_vertices"] == [len(simplify(z, tolerance)[0]) for z in (x, y)]
        assert abs(result.value - EXACT.distance(x, y)) <= stated["error_bound"]
        assert measure.distance(x, y) == measure.pairwise([x], [y])[0, 0] == result.value

        assert result.positions[[0, -1]].tolist() == [[0, 0], [199, 149]]
        assert (np.diff(result.positions, axis=0) >= 0).all()
        gaps = interpolate(x, result.positions[:, 0]) - interpolate(y, result.positions[:, 1])
        assert_allclose(np.linalg.norm(gaps, axis=1), result.local_costs, 0, 2 * tolerance)


def test_the_bottleneck_keeps_its_original_index():
    line = np.c_[np.arange(100.0) ** 2, np.zeros(100)]
    spike = line.copy()
    spike[40, 1] = 5
    masked = wl.Trajectory(spike, mask=np.arange(100) % 7 != 3)
    result = wl.FrechetMeasure(simplify=0.01).compare(line, masked)
    assert result.diagnostics["approximation"]["kept_vertices"] == [2, 5]
    assert (result.value, result.bottleneck_pair) == (pytest.approx(5), (40, 40))


def test_on_earth_the_tolerance_is_in_metres(rng):
    a, b = (179.99, 60) + 3e-4 * rng.normal(0.3, size=(2, 300, 2)).cumsum(axis=1)
    exact = EXACT.replace(local_metric="haversine")
    result = exact.replace(simplify=40).compare(a, b)
    stated = result.diagnostics["approximation"]
    assert stated["error_bound"] == pytest.approx(80, abs=0.01)
    assert 10 < max(stated["kept_vertices"]) < 150
    assert abs(result.value - exact.distance(a, b)) <= 80


def test_nothing_is_approximated_unless_asked():
    assert EXACT.compare([0, 1, 2], [0, 2]).diagnostics["approximation"] == "none"
    for tolerance in -1, np.nan:
        with pytest.raises(wl.InputError, match="simplify"):
            wl.FrechetMeasure(simplify=tolerance)
