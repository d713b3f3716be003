"""EDwP against the authors' programme, written with explicit points."""

import threading
from itertools import pairwise

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.data.resampling import interpolate
from warplens.errors import Cancelled
from warplens.measures import edwp
from warplens.runtime import cancellable

RAW = wl.EDwPMeasure()
NORMALISED = wl.EDwPMeasure(normalize="arc_length")
INSIDE = wl.EDwPMeasure(boundary="subsequence")


def test_the_worked_example():
    a, b = [(0, 0), (0, 10), (0, 12)], [(2, 0), (2, 7), (2, 10)]
    raw, normalised = RAW.compare(a, b), NORMALISED.compare(a, b)
    assert_allclose([raw.value, normalised.value], [89.656854, 4.075312], atol=1e-6)
    assert_allclose(raw.positions, [(0, 0), (0.7, 1), (1, 2), (2, 2)])
    assert_allclose(normalised.ledger.pairs, [0, 56, 24, 9.656854], atol=1e-6)
    assert normalised.diagnostics["raw_value"] == raw.value
    assert RAW.label != NORMALISED.label and RAW.quantity != NORMALISED.quantity


def test_it_is_not_a_metric():
    prefixes = [[(0, y) for y in range(count)] for count in (2, 3, 4)]
    assert RAW.pairwise(prefixes).tolist() == [[0, 1, 4], [1, 0, 1], [4, 1, 0]]


def test_a_spent_segment_does_not_jump_onto_the_other_curve():
    a = [(0, 0), (1, 0)]
    values = [NORMALISED.distance(a, [(0, 0), (2, 0), (2, h), (1, 0)]) for h in (5, 50, 500)]
    assert values[0] == pytest.approx(4.541950, abs=1e-6)
    assert values[1] > 45 and values[2] > 450


def test_a_sub_trajectory():
    query, track = [(1, 1), (2, 1)], [(0, 0), (1, 0), (2, 0), (3, 0)]
    result = INSIDE.compare(query, track)
    assert (result.value, result.alignment.tolist()) == (4, [[0, 1], [1, 2]])
    assert [steps.tolist() for steps in result.skipped] == [[], [0, 3]]
    assert_allclose(
        INSIDE.pairwise([query, track]), [[0, 4], [INSIDE.distance(track, query), 0]], 1e-12
    )
    assert INSIDE.distance(track, query) > 4
    with pytest.raises(wl.InputError, match="no normalised form"):
        INSIDE.replace(normalize=True)


def test_curves_without_length():
    a, b = [(0, 0)], [(3, 4), (3, 4)]
    assert (RAW.distance(a, b), NORMALISED.distance(a, b)) == (0, 10)
    assert NORMALISED.compare(a, b).positions.tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize("kind", ["walks", "grid", "far"])
def test_against_the_oracle(rng, kind, inside):
    measure = INSIDE if inside else RAW
    for n, m in [*rng.integers(1, 8, size=(40, 2)), (70, 9), (9, 70), (34, 33)]:
        dim = rng.choice([1, 2, 2, 9])
        if kind == "grid":  # Full of ties and repeated points.
            x, y = (rng.integers(0, 3, size=(k, min(dim, 2))).astype(float) for k in (n, m))
        else:
            x, y = (rng.normal(size=(k, dim)).cumsum(axis=0) for k in (n, m))
        offset = 1e9 if kind == "far" else 0
        x, y = x + offset - offset, y + offset - offset
        second, first = (x, y) if inside else sorted([x, y], key=np.ndarray.tolist)
        expected = naive.edwp(first, second, inside)
        result = measure.compare(x + offset, y + offset)
        found = [measure.distance(x + offset, y + offset), result.value]
        assert_allclose(found, expected, 1e-9, 1e-12)

        u, v = interpolate(x, result.positions[:, 0]), interpolate(y, result.positions[:, 1])
        leashes = np.linalg.norm(u - v, axis=1)
        pieces = sum(np.linalg.norm(np.diff(side, axis=0), axis=1) for side in (u, v))
        charges = [0, *((leashes[1:] + leashes[:-1]) * pieces)]
        assert (np.diff(result.positions, axis=0) >= 0).all()
        assert_allclose(result.local_costs, leashes, 1e-9, 1e-12)
        assert_allclose(result.ledger.pairs, charges, 1e-9, 1e-12 * (1 + expected))
        assert len(result.ledger.skipped_b) == len(result.skipped[1])


@pytest.mark.parametrize("measure", [NORMALISED, INSIDE])
def test_products_in_many_dimensions_change_nothing(rng, monkeypatch, measure):
    """Against coordinates, which the oracle holds above. Close curves and ties are the danger."""
    x, y = (1e3 + rng.normal(size=(n, 16)).cumsum(axis=0) for n in (150, 70))
    runs = [x, y, x[:90] + 1e-7 * rng.normal(size=(90, 16)), y.repeat(2, axis=0), y[:2], y[:1]]
    runs += [interpolate(y, np.linspace(0, 69, 100)), *rng.integers(0, 2, (2, 40, 16))]
    monkeypatch.setattr(edwp, "ONE_CALL_COORDINATES", 2**30)
    expected = measure.pairwise(runs, list(runs))
    monkeypatch.setattr(edwp, "ONE_CALL_COORDINATES", 0)
    assert_allclose(measure.pairwise(runs, list(runs)), expected, 1e-9, 1e-9)
    assert_allclose([measure.compare(y, each).value for each in runs], expected[1], 1e-9, 1e-9)


def test_ties_between_equally_long_curves_leave_it_symmetric(rng):
    runs = rng.integers(0, 4, size=(40, 6, 2))
    matrix = RAW.pairwise(runs, runs)
    assert_allclose(matrix, matrix.T, 1e-9)


def test_added_points_along_the_way_cost_nothing(rng):
    x = rng.normal(size=(20, 3)).cumsum(axis=0)
    positions = np.union1d(np.arange(20), rng.uniform(0, 19, 60))
    assert NORMALISED.distance(x, interpolate(x, positions)) < 1e-14


@pytest.mark.parametrize("measure", [RAW, INSIDE])
def test_checkpoints_and_short_calls_change_nothing(rng, monkeypatch, measure):
    x, y = (rng.normal(size=(n, 2)).cumsum(axis=0) for n in (700, 150))
    whole = measure.compare(x, y)
    monkeypatch.setattr(edwp, "CHOICE_BYTES", 1)
    monkeypatch.setattr(edwp, "COORDINATES_PER_CALL", 1)
    pieced = measure.compare(x, y)
    assert pieced.diagnostics["memory_mode"] == "checkpointed" != whole.diagnostics["memory_mode"]
    assert_array_equal(pieced.positions, whole.positions)
    assert_allclose([pieced.value, measure.distance(x, y)], whole.value, 1e-12)


@pytest.mark.parametrize(
    ("centre", "spread"),
    [((-8.6, 41.1), 0.002), ((180, -17), 0.5), ((0, 89.5), (90, 0.2)), ((30, 10), 12)],
    ids=["city", "longitude 180", "pole", "continent"],
)
def test_on_the_sphere(rng, centre, spread):
    radius = wl.HaversineMetric.radius
    for n, m in rng.integers(2, 9, size=(6, 2)):
        a, b = (centre + rng.uniform(-2, 2, (k, 2)) * spread for k in (n, m))
        for track in a, b:
            track[:, 0] = (track[:, 0] + 180) % 360 - 180
        x, y = naive.unit_vectors(a), naive.unit_vectors(b)
        raw = radius**2 * naive.edwp(x, y, length=naive.angle, project=naive.nearest_on_arc)
        length = sum(naive.haversine(p, q) for track in (a, b) for p, q in pairwise(track))
        result = NORMALISED.replace(local_metric="haversine").compare(a, b)
        found = [RAW.replace(local_metric="haversine").distance(a, b), result.ledger.pairs.sum()]
        assert_allclose([*found, result.value * length], raw, 1e-9)
        u, v = interpolate(x, result.positions[:, 0]), interpolate(y, result.positions[:, 1])
        assert_allclose(result.local_costs / radius, list(map(naive.angle, u, v)), 1e-9, 1e-14)


def test_it_can_be_cancelled():
    (stop := threading.Event()).set()
    with cancellable(stop), pytest.raises(Cancelled):
        RAW.distance(np.arange(100), np.arange(100))
