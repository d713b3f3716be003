"""Continuous Fréchet on GPS tracks, in metres."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose

import warplens as wl
from warplens.analysis.free_space import FreeSpace
from warplens.analysis.viewport import Span, Viewport
from warplens.data.resampling import interpolate
from warplens.measures import great_circles

FRECHET = wl.FrechetMeasure(local_metric="haversine")
DEGREE = np.radians(1) * great_circles.RADIUS


@pytest.mark.parametrize(
    ("a", "b", "degrees"),
    [
        ([(179, 0), (-179, 0)], [(179, 0), (180, 0.01), (-179, 0)], 0.01),
        ([(0, 89), (180, 89)], [(0, 89), (90, 89.9), (180, 89)], 0.1),
        ([(0, 90), (0, 89)], [(77, 90), (0, 89.7), (0, 89)], 0),
        ([(0, 0), (120, 0)], [(0, 0), (50, 0), (30, 0), (120, 0)], 10),
        ([(0, 0)], [(170, 0), (-170, 0)], 180),  # The farthest point is no vertex.
    ],
    ids=["longitude 180", "over the pole", "from the pole", "a way back", "past the antipode"],
)
def test_by_hand(a, b, degrees):
    result = FRECHET.compare(a, b)
    bound = result.diagnostics["geometry"]["error_bound"]
    assert abs(result.value - degrees * DEGREE) <= bound < (1 if degrees < 90 else 2000)
    assert result.alignment[-1].tolist() == [len(a) - 1, len(b) - 1]


@pytest.mark.parametrize("spread", [0.01, 3, 40])
def test_coarse_chords_keep_their_bound(rng, monkeypatch, spread):
    pairs = rng.uniform(-spread, spread, size=(8, 2, 5, 2))
    pairs[:, 1, [0, -1]] = pairs[:, 0, [0, -1]]
    fine = [FRECHET.compare(a, b, return_alignment=False) for a, b in pairs]
    monkeypatch.setattr(great_circles, "MOST_ADDED_VERTICES", 2)
    for (a, b), better in zip(pairs, fine, strict=True):
        coarse = FRECHET.compare(a, b)
        bounds = [each.diagnostics["geometry"]["error_bound"] for each in (coarse, better)]
        assert abs(coarse.value - better.value) <= sum(bounds)


def test_in_a_city_it_is_the_distance_on_a_local_map(rng):
    for _ in range(5):
        x, y = 50 * rng.normal(size=(2, 8, 2)).cumsum(axis=1)
        a, b = ((-8.6, 60) + metres / (DEGREE / 2, DEGREE) for metres in (x, y))
        assert_allclose(FRECHET.distance(a, b), naive.frechet(x, y), 1e-4)


def test_leashes_are_those_of_the_original_tracks(rng):
    a, b = rng.normal(size=(2, 6, 2)).cumsum(axis=1)
    result = FRECHET.compare(a, b)
    u, v = map(interpolate, (naive.unit_vectors(a), naive.unit_vectors(b)), result.positions.T)
    leashes = np.array(list(map(naive.angle, u, v))) * great_circles.RADIUS
    assert_allclose(result.local_costs, leashes, 0, result.diagnostics["geometry"]["error_bound"])


def test_the_free_space_is_continuous_and_in_metres():
    a = wl.Trajectory([(179, 0), (-179, 0)])
    b = wl.Trajectory([(179, 0), (179.5, 0), (-179, 0)])
    space = FreeSpace(wl.DTWMeasure(local_metric="haversine"), a, b)
    viewport = Viewport(Span(0, 1, 40), Span(0, 2, 50))
    raster = space.raster(0.31 * DEGREE, viewport)
    gaps = 2 * viewport.a.centres[:, None] - np.interp(viewport.b.centres, [0, 1, 2], [0, 0.5, 2])
    within = np.abs(gaps) <= 0.31
    assert space.is_continuous and space.distance < 0.05
    assert ((raster.free >= 0.5) == within).all()
    assert (raster.reachable == within).all()


@pytest.mark.parametrize("name", ["frechet", "edwp"])
def test_no_great_circle_joins_antipodes(name):
    track = wl.Trajectory([(0, 0), (10, 20), (0, 0), (-170, -20)], mask=[1, 1, 0, 1])
    with pytest.raises(wl.InputError, match="steps 1 and 3 are on opposite sides"):
        wl.measure(name, local_metric="haversine").distance(track, [(0, 0)])
