import naive_edit
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.data import as_trajectories
from warplens.measures.paths import Paths

SQUARED = wl.DTWMeasure(local_metric="sqeuclidean")


def walks(rng, count, dim=2, shortest=20, longest=45):
    lengths = rng.integers(shortest, longest + 1, count)
    return [rng.normal(size=(steps, dim)).cumsum(axis=0) + 9 for steps in lengths]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"local_metric": "cityblock", "normalize": "path_length"},
        {"window": 3, "normalize": "length_sum"},
        {"window": wl.TimestampWindow(max_delta=0.3), "normalize": "root"},
        {"step_penalty": 0.5, "diagonal_weight": 2},
        {"max_slope": 3},
    ],
    ids=str,
)
@pytest.mark.parametrize("has_ties", [False, True])
def test_paths_found_together_are_those_found_alone(rng, settings, has_ties):
    shortest = 20 if "max_slope" in settings or "window" in settings else 1
    states = sorted(walks(rng, 12, shortest=shortest), key=len)
    runs = [wl.Trajectory(x // 3 if has_ties else x, np.linspace(0, 1, len(x))) for x in states]
    measure, one = wl.DTWMeasure(**settings), runs.pop(6)
    paths = Paths(measure, one, runs)
    values, cells, lengths = paths(one)
    assert paths._is_batched
    for k, own in enumerate(np.split(cells, lengths.cumsum()[:-1])):
        alone = measure.compare(one, runs[k])
        assert values[k] == pytest.approx(alone.value)
        assert_array_equal(own - [0, paths.offsets[k]], alone.alignment)


@pytest.mark.parametrize("dim", [3, 768])
def test_dba_is_the_plain_algorithm(rng, dim):
    runs, weights = walks(rng, 11, dim), rng.uniform(0.1, 2, 11)
    found = wl.barycenter(runs, SQUARED, 3, weights=weights, start=runs[4])
    states, objective = naive_edit.dba(runs, weights, runs[4], SQUARED, 3)
    assert_allclose(found.states, states)
    assert found.objective[-1] == pytest.approx(objective)


@pytest.mark.parametrize(
    "measure",
    [
        *(
            wl.DTWMeasure(local_metric=name)
            for name in ("euclidean", "cityblock", "cosine", "spherical", "haversine", "belief")
        ),
        wl.DTWMeasure(local_metric="mahalanobis", normalize="path_length", window=6),
        wl.DTWMeasure(local_metric=wl.VelocityAugmentedMetric(), boundary="open_end"),
        wl.DTWMeasure(local_metric=wl.ActionConditionedMetric()),
        SQUARED.replace(normalize="root"),
        wl.DTWMeasure(z_normalize=True),
        wl.SoftDTWMeasure(),
        wl.SoftDTWMeasure(local_metric="haversine", gamma=1e4),
        wl.SoftDTWDivergenceMeasure(local_metric="standardized"),
        *map(wl.measure, ["pdtw", "pointwise", "discrete_frechet", "frechet", "edwp", "erp"]),
        wl.measure("twed"),
        wl.EDRMeasure(epsilon=1.5),
    ],
    ids=lambda measure: f"{measure.key}-{measure.local_metric.key}",
)
def test_the_objective_is_the_measures_own_and_falls(rng, measure):
    runs = []
    for x in walks(rng, 6):
        mask, steps = rng.random(len(x)) > 0.1, np.linspace(0, 1, len(x))
        x = 0.2 * x + 20 * np.c_[steps, np.sin(4 * steps)]
        x[~mask] = np.nan
        fields = {"std": rng.uniform(0.5, 1, x.shape), "actions": rng.integers(0, 3, len(x) - 1)}
        runs.append(wl.Trajectory(x, steps, mask, label="walk", **fields))
    measure, weights = measure.fit(runs), rng.uniform(0.5, 1, 6)
    found = wl.barycenter(runs, measure, 5, weights=weights, start=runs[2], spread=True)
    assert (np.diff(found.objective) <= 0).all() and found.objective[-1] < found.objective[0]
    ends = np.average(measure.pairwise([runs[2], found.trajectory], runs), 1, weights)
    assert_allclose(found.objective[[0, -1]], ends)
    for name in ("mask", "times", "actions", "label"):
        assert_array_equal(getattr(found.trajectory, name), getattr(runs[2], name))
    assert np.nanmax(found.spread) > 0 and found.spread.shape == (len(runs[2]),)


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "cityblock", "spherical", "cosine"])
def test_the_centre_suits_the_cost(rng, metric):
    points, weights = rng.normal(size=(9, 3)) + 1.5, rng.uniform(0.5, 2, 9)
    measure = wl.DTWMeasure(local_metric=metric)
    found = wl.barycenter(points[:, np.newaxis], measure, weights=weights)
    least = naive_edit.least_mean_cost(points, weights, lambda x, y: measure.distance([x], [y]))
    assert found.objective[-1] <= least * (1 + 1e-4)


def test_the_soft_barycenter_is_a_stationary_point(rng):
    runs, soft = walks(rng, 4, shortest=5, longest=8), wl.SoftDTWMeasure()
    states = wl.barycenter(runs, soft, 200).states
    assert np.abs(sum(soft.gradient(states, run) for run in runs)).max() < 1e-3


def test_the_start_is_typical_and_the_extras_are_right(rng):
    ramp = np.linspace(0, 100, 11)
    levels = {"low": -0.5, "mid": 0, "high": 1, "far": 2}
    runs = [wl.Trajectory(ramp + level, id=id, label=id) for id, level in levels.items()]
    runs += [wl.Trajectory([50], id="short", label="odd")]
    assert wl.barycenter(runs, SQUARED, 0).trajectory.metadata["edit"]["start"] != "short"
    found = wl.barycenter(runs, SQUARED, weights=[1, 1, 1, 0, 0], spread=True, medoid=True)
    assert_allclose(found.states[:, 0], ramp + 1 / 6)
    assert_allclose(found.spread, np.var([-0.5, 0, 1]))
    assert found.medoid.id == "mid" and found.trajectory.label is None
    assert len(wl.barycenter(runs, SQUARED, start="short").states) == 1


def test_threads_do_not_change_the_result(rng):
    runs = as_trajectories(walks(rng, 40, 3, 280, 300))
    one, two = (wl.barycenter(runs, SQUARED, 2, threads=threads) for threads in (1, 2))
    assert_array_equal(one.states, two.states)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": []}, "nothing to average"),
        ({"runs": [np.ones((3, 2)), np.ones((3, 4))]}, "dimensions"),
        ({"measure": wl.HausdorffMeasure()}, "does not pair the steps"),
        ({"measure": wl.DTWMeasure(local_metric=wl.PrecomputedMetric([[1]]))}, "new state"),
        ({"measure": wl.DTWMeasure(local_metric="standardized")}, "not fitted"),
        *(({"weights": bad}, "weights must") for bad in ([1], [0, 0], [1, -1], [1, np.nan], "ab")),
        ({"iterations": 2.5}, "iterations must"),
        ({"threads": 0}, "threads must"),
        ({"start": "nobody"}, "No member"),
    ],
)
def test_bad_input_is_refused(changes, message):
    with pytest.raises(wl.InputError, match=message):
        wl.barycenter(**{"runs": np.ones((2, 5, 3)), "measure": SQUARED} | changes)
