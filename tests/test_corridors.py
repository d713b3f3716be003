"""TRACLUS against its worked examples, a plain version, and data with known corridors."""

import threading
import tracemalloc
from itertools import pairwise

import naive_corridors as naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.analysis.corridors.grouping import Grouping
from warplens.analysis.corridors.partition import Segments
from warplens.analysis.corridors.settings import CorridorSettings
from warplens.analysis.corridors.suggestions import entropy
from warplens.errors import Cancelled
from warplens.runtime import cancellable

GPS = wl.LatentSpace(geometry="geographic")
PLAIN = {"resolution": 1, "allowance": 0, "min_length": 0}


def as_segments(ends):
    ends, count = np.array(ends, float), len(ends)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    return Segments(np.arange(count), np.zeros((count, 2), int), ends, ends, lengths)


def roads(counts=(20, 12, 8), dim=2, noise=0.3, seed=0):
    """Traffic along three straight roads, and a few who wander."""
    rng = np.random.default_rng(seed)
    lines = np.array([[[0, 0], [100, 0]], [[0, 40], [80, 100]], [[140, 100], [140, 0]]], float)
    runs = [
        np.linspace(*line, rng.integers(15, 40)) + rng.normal(size=2)
        for line, n in zip(lines, counts, strict=True)
        for _ in range(n)
    ]
    runs = [run + noise * rng.normal(size=run.shape) for run in runs]
    runs += [np.linspace(*rng.uniform(0, 140, (2, 2)), 20) for _ in range(4)]
    turn = np.linalg.qr(rng.normal(size=(dim, dim))).Q[:2] if dim > 2 else np.eye(2)
    return [run @ turn for run in runs], lines @ turn


def test_worked_distance():
    ends = [[[0, 0], [10, 0]], [[2, 1], [6, 4]]]
    assert_allclose(naive.parts(*np.reshape(ends, (4, 2))), (3.4, 2, 3))
    sizes = Grouping(as_segments(ends), CorridorSettings()).sizes(
        np.array([8.4 - 1e-9, 8.4 + 1e-9])
    )
    assert_array_equal(sizes, [[1, 2], [1, 2]])


def test_worked_partition():
    found = wl.traclus([[(0, 0), (10, 0), (20, 0), (20, 10), (20, 20)]], **PLAIN)
    assert_array_equal(found.segments.steps, [[0, 2], [2, 4]])


def test_worked_representative():
    runs = [[(k, k), (k + 4, k)] for k in range(3)]
    (corridor,) = wl.traclus(runs, epsilon=5, min_lines=3, smoothing=0.5).clusters
    assert_allclose(corridor.representative.states, [(2, 1), (4, 1)])
    assert (corridor.ids, corridor.length) == (["0", "1", "2"], 2)


def test_worked_entropy():
    assert_allclose(entropy(np.array([[2], [2], [1]])), 1.521928, atol=1e-6)


@pytest.mark.parametrize("dim", [1, 2, 7, 40])
@pytest.mark.parametrize(("delta", "beta"), [(1, 0.01), (0.1, 10)])
def test_partition_is_the_plain_one(dim, delta, beta):
    rng = np.random.default_rng(dim)
    runs = [(3 + 4 * rng.normal(size=(n, dim))).cumsum(axis=0) for n in (1, 2, 3, 40, 60)]
    runs[3][10:14] = runs[3][10]
    found = wl.traclus(runs, resolution=delta, allowance=beta, min_length=0).segments
    for owner, run in enumerate(runs):
        kept = naive.corners(run, delta, beta)
        pairs = [[a, b] for a, b in pairwise(kept) if (run[a] != run[b]).any()]
        assert found.steps[found.owners == owner].tolist() == pairs


@pytest.mark.parametrize(
    ("dim", "weights", "directed"),
    [
        (1, (1, 1, 1), True),
        (2, (1, 1, 1), True),
        (2, (1, 5, 0), False),
        (2, (0.2, 1, 3), True),
        (3, (1, 0, 1), False),
        (12, (1, 0.3, 1), True),
        (40, (1, 1, 1), False),
    ],
)
def test_filtered_grouping_is_the_plain_one(dim, weights, directed):
    rng = np.random.default_rng(dim)
    centres = rng.uniform(0, 30, (6, 2, dim))
    ends = centres[rng.integers(6, size=90)] + 3 * rng.normal(size=(90, 2, dim)) / dim**0.5
    ends[:5], ends[10:15] = ends[5:10], ends[15:20, ::-1]
    matrix = naive.distances(ends, weights, directed)
    names = (f"{part}_weight" for part in ("perpendicular", "parallel", "angle"))
    settings = CorridorSettings(directed=directed, **dict(zip(names, weights, strict=True)))
    grouping = Grouping(as_segments(ends), settings)
    grouping._per_call = 7
    for epsilon in np.quantile(matrix[matrix > 1e-6], [0.01, 0.05, 0.2]) + 1e-7:
        assert_array_equal(grouping.sizes(np.array([epsilon]))[:, 0], (matrix <= epsilon).sum(1))
        for lines in (1, 4, 9):
            assert_array_equal(
                grouping.labels(epsilon, lines), naive.dbscan(matrix, epsilon, lines)
            )


def test_the_filter_keeps_a_neighbour_whose_ends_are_all_beyond_epsilon():
    ends = np.array([[[0, 0], [100, 0]], [[0, 1], [50, 0.414]]])
    assert naive.distances(ends, (1, 1, 0))[0, 1] < 0.83
    grouping = Grouping(as_segments(ends), CorridorSettings(angle_weight=0))
    assert_array_equal(grouping.labels(0.83, 2), [0, 0])


@pytest.mark.parametrize("dim", [2, 5])
def test_representatives_are_the_plain_ones(dim):
    found = wl.traclus(roads(dim=dim)[0], epsilon=8, min_lines=4, smoothing=1.5)
    assert len(found.clusters) == 3
    for number, corridor in enumerate(found.clusters):
        assert_array_equal(corridor.segments, np.flatnonzero(found.labels == number))
        plain = naive.representative(found.segments.states[corridor.segments], 4, 1.5)
        assert_allclose(corridor.representative.states, plain, atol=1e-9)


@pytest.mark.parametrize(
    ("dim", "noise", "seed"), [(2, 0, 0), (2, 0.3, 1), (3, 0.1, 2), (768, 0.2, 3)]
)
def test_defaults_find_the_roads(dim, noise, seed):
    runs, lines = roads((20, 16, 12), dim, noise, seed)
    clusters = wl.traclus(runs).clusters
    assert len(clusters) == 3
    for corridor, line, count in zip(clusters, lines, (20, 16, 12), strict=True):
        assert len(corridor.ids) >= count - 1
        assert np.linalg.norm(corridor.representative.states[[0, -1]] - line, axis=1).max() < 12


@pytest.mark.parametrize("scale", [1e-9, 0.37, 1e12])
def test_scaling_the_data_scales_the_result(scale):
    runs = [run.states for run in wl.load("sample:harbour")]
    found, scaled = wl.traclus(runs), wl.traclus([run * scale for run in runs])
    assert len(found.clusters) > 3
    assert_array_equal(found.labels, scaled.labels)
    assert_allclose(scaled.settings.epsilon, scale * found.settings.epsilon)
    for own, other in zip(found.clusters, scaled.clusters, strict=True):
        assert_allclose(other.representative.states, scale * own.representative.states)


def test_a_standardised_metric_undoes_the_units_of_each_dimension():
    runs = roads((20, 16, 12))[0]
    found, stretched = (
        wl.traclus([run * units for run in runs], local_metric="standardized")
        for units in (1, [1e4, 1e-3])
    )
    assert (len(found.clusters), found.unit) == (3, wl.StandardizedMetric.unit)
    lines = (each.clusters[0].representative.states for each in (stretched, found))
    assert_allclose(next(lines), next(lines) * [1e4, 1e-3])


@pytest.mark.parametrize(("longitude", "latitude"), [(0, 0), (179.99, 0), (179.99, 60), (-70, -80)])
def test_gps_is_in_metres_everywhere(longitude, latitude):
    metre = np.degrees(1 / wl.HaversineMetric.radius)
    east = (longitude + np.linspace(0, 3000, 30) * metre / np.cos(np.radians(latitude)) + 180) % 360
    runs = [
        wl.Trajectory(np.c_[east - 180, np.full(30, latitude + 50 * k * metre)], space=GPS)
        for k in range(3)
    ]
    assert not wl.traclus(runs, epsilon=45, min_lines=3).clusters
    found = wl.traclus(runs, epsilon=55, min_lines=3)
    (corridor,) = found.clusters
    assert (found.unit, corridor.length) == ("m", pytest.approx(3000, abs=2))
    assert_allclose(corridor.representative.states[[0, -1]], runs[1].states[[0, -1]], atol=1e-4)


def test_one_trajectory_going_round_is_no_corridor():
    laps = [np.tile([[0, 0], [50, 0], [50, 50], [0, 50]], (10, 1))]
    assert not wl.traclus(laps, 5, 3, **PLAIN).clusters
    assert len(wl.traclus(laps, 5, 3, min_trajectories=1, **PLAIN).clusters) == 4


def test_two_ways_of_a_road_are_one_corridor_only_if_undirected():
    runs = [np.linspace([0, k], [100, k], 9)[:: (-1) ** k] for k in range(8)]
    assert len(wl.traclus(runs, 9, 3).clusters) == 2
    (both,) = wl.traclus(runs, 9, 3, directed=False).clusters
    assert both.length == pytest.approx(100)


def test_masked_steps_take_no_part_and_steps_keep_their_numbers():
    states = np.array([(0, 0), (np.nan, 9), (10, 0), (20, 0), (20, 10), (20, 20)])
    found = wl.traclus([wl.Trajectory(states, mask=np.arange(6) != 1)], **PLAIN)
    assert_array_equal(found.segments.steps, [[0, 3], [3, 5]])


@pytest.mark.parametrize("runs", [[[[1, 2]]], np.ones((5, 9, 3)), [[0, 1, 2]], [np.eye(2)] * 2])
def test_too_little_movement_gives_no_corridors(runs):
    found = wl.traclus(runs)
    assert (found.clusters, found.coverage) == ([], 0)
    assert found.sentence.startswith("No corridors")


def test_a_long_straight_trajectory_is_cut_near_its_corner():
    steps = np.arange(100_000)
    found = wl.traclus([np.c_[steps.clip(max=60_000), (steps - 60_000).clip(0)]])
    assert found.segments.steps[0] == pytest.approx([0, 60_000], rel=0.1)


def test_dense_neighbourhoods_are_not_stored():
    runs = wl.Collection(
        np.array([[0, 0], [100, 0]]) + np.random.default_rng(0).random((6000, 2, 2))
    )
    wl.traclus(runs[:9], 10, 5)
    tracemalloc.start()
    found = wl.traclus(runs, 10, 5, min_length=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.clusters[0].ids) == 6000 and peak < 6000 * 1500


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"epsilon": 0}, "epsilon"),
        ({"epsilon": np.nan}, "epsilon"),
        ({"min_lines": 2.5}, "min_lines"),
        ({"gamma": 1}, "smoothing"),
        ({"local_metric": "cosine"}, "straight segments"),
        ({"runs": []}, "no trajectories"),
        ({"runs": [np.eye(2), np.eye(3)]}, "dimensions"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(wl.InputError, match=message):
        wl.traclus(**{"runs": [np.eye(2)]} | given)


def test_it_can_be_cancelled():
    (stop := threading.Event()).set()
    with cancellable(stop), pytest.raises(Cancelled):
        wl.traclus(roads()[0])


@pytest.mark.realdata
@pytest.mark.parametrize("given", [{}, {"epsilon": 30, "min_lines": 6}])
def test_hurricanes_go_west_and_recurve(data_folder, given):
    found = wl.traclus(wl.load(data_folder / "traclus/hurricane1950_2006.tra"), **given)
    west, back = sorted(
        (np.diff(each.representative.states[[0, -1]], axis=0)[0] for each in found.clusters[:2]),
        key=lambda way: way[0],
    )
    # This file's y grows southwards, as on a screen.
    assert west[0] < -400 and abs(west[1]) < 0.4 * abs(west[0])
    assert back[0] > 300 and back[1] < -0.3 * back[0]
