"""The Hausdorff distance: the early break, the full scan and the witness."""

import threading

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose

import warplens as wl
from warplens.errors import Cancelled
from warplens.measures import hausdorff
from warplens.runtime import cancellable

HAUSDORFF = wl.HausdorffMeasure()


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(hausdorff, "CELLS_PER_TILE", 1)
    monkeypatch.setattr(hausdorff, "COORDINATES_PER_CALL", 50)


@pytest.mark.parametrize(
    ("a", "b", "expected", "witness"),
    [
        (
            [1.26, 0.53, 2.19, 3.21, 1.6, 1.46, 0.67, -0.11, -0.71],
            [-1.25, -1.15, -1.2, 0.06, 0.34, 2.93, 2.58, 2.46, 1.72],
            0.54,
            (8, 0),
        ),
        # Samples count, not the lines between them.
        ([[0, 0], [24, 0]], [[0, 0], [7, 0.5], [12, 2], [24, 0]], 12.165525060596439, (0, 2)),
        ([[0, 0], [10, 0]], [[0, 0], [8, 0], [3, 0], [10, 0]], 3, (0, 2)),
        ([1, 2, 3], [3, 2, 1], 0, (0, 2)),
    ],
)
def test_by_hand(a, b, expected, witness):
    result = HAUSDORFF.compare(a, b)
    assert_allclose([result.value, HAUSDORFF.distance(a, b), HAUSDORFF.distance(b, a)], expected)
    assert result.bottleneck_pair == witness


@pytest.mark.usefixtures("small_steps")
@pytest.mark.parametrize("metric", naive.METRICS)
def test_against_the_oracle(rng, metric):
    measure = wl.HausdorffMeasure(local_metric=metric)
    for trial in range(12):
        dim = 2 if metric == "haversine" else rng.choice([2, 3, 20])
        x, y = (rng.normal(size=(rng.integers(1, 45), dim)) for _ in range(2))
        if trial % 2:
            x, y = x.cumsum(axis=0), y.cumsum(axis=0)
        costs = naive.cost_matrix(x, y, naive.METRICS[metric])
        result = measure.compare(x, y)
        found = [measure.distance(x, y), result.value, costs[result.bottleneck_pair]]
        assert_allclose(found, naive.hausdorff(costs), 1e-9)
        assert_allclose(result.local_costs, costs[tuple(result.alignment.T)], 1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "spherical"])
def test_all_pairs_of_short_sets(rng, metric):
    runs = [rng.normal(size=(n, 7)) for n in rng.integers(1, 12, 9)]
    costs = [[naive.cost_matrix(x, y, naive.METRICS[metric]) for y in runs] for x in runs]
    expected = [[naive.hausdorff(each) for each in row] for row in costs]
    found = wl.HausdorffMeasure(local_metric=metric).pairwise(runs, list(runs))
    assert_allclose(found, expected, 1e-9, 1e-14)


@pytest.mark.parametrize("dim", [1, 3, 20])
def test_the_early_break_agrees_with_the_scan_on_longer_sets(rng, dim):
    for n, m in rng.integers(1, 400, size=(30, 2)):
        x, y = rng.normal(size=(n, dim)), rng.normal(size=(m, dim))
        for a, b in (x, y), (x.cumsum(axis=0), y.cumsum(axis=0)), (x.round(), y.round()):
            assert_allclose(HAUSDORFF.distance(a, b), HAUSDORFF.compare(a, b).value, 1e-12)


@pytest.mark.usefixtures("small_steps")
@pytest.mark.parametrize("dim", [1, 2, 12])
def test_every_state_goes_to_the_first_of_its_nearest(rng, dim):
    x, y = (rng.integers(0, 3, size=(n, dim)) for n in (70, 50))
    costs = naive.cost_matrix(x, y)
    pairs = sorted(
        {*enumerate(costs.argmin(axis=1)), *((i, j) for j, i in enumerate(costs.argmin(axis=0)))}
    )
    result = HAUSDORFF.compare(x / 10, y / 10)  # Rounding must not break the ties.
    assert list(map(tuple, result.alignment)) == pairs
    assert result.bottleneck_pair == max(pairs, key=costs.__getitem__)


@pytest.mark.parametrize("dim", [2, 40])
@pytest.mark.parametrize("offset", [1e6, 1e9])
def test_tiny_differences_far_from_the_origin(rng, offset, dim):
    x, y = offset + 1e-3 * rng.normal(size=(2, 8, dim)).cumsum(axis=1)
    expected = naive.hausdorff(naive.cost_matrix(x - offset, y - offset))
    assert_allclose([HAUSDORFF.distance(x, y), HAUSDORFF.compare(x, y).value], expected, 1e-12)


def test_only_input_that_defeats_the_early_break_is_scanned(rng, monkeypatch):
    scans, keep_nearest = [], hausdorff.keep_nearest
    monkeypatch.setattr(hausdorff, "keep_nearest", lambda *args: scans.append(keep_nearest(*args)))
    x, y = rng.normal(size=(2, 1000, 16))
    HAUSDORFF.distance(x, y), HAUSDORFF.distance(x.cumsum(axis=0), y.cumsum(axis=0))
    assert not scans
    assert HAUSDORFF.distance(x, rng.permutation(x) + 1e-6) == pytest.approx(4e-6)
    assert scans


def test_near_the_antipode():
    a, b = [[0, 0]], [[180 - 2e-7, 0], [180 - 1e-8, 0], [180 - 3e-7, 0]]
    value = wl.HausdorffMeasure(local_metric="haversine").distance(a, b)
    assert_allclose(value, np.radians(180 - 1e-8) * wl.HaversineMetric.radius, 1e-13)


@pytest.mark.parametrize("door", [HAUSDORFF.distance, HAUSDORFF.compare])
def test_it_can_be_cancelled(door):
    (stop := threading.Event()).set()
    with cancellable(stop), pytest.raises(Cancelled):
        door(np.arange(100), np.arange(100))
