"""Shapes of input that take paths of their own."""

import naive
import numpy as np
import pytest

import warplens as wl
from warplens.data import as_trajectories
from warplens.measures import elastic, pointwise


def plain_pointwise(a, b, resample, metric):
    timed = a.times is not None and b.times is not None
    t, s = a.clock, b.clock
    shared = np.intersect1d(a.steps, b.steps)
    is_one_grid = len(a) == len(b) and (not timed or (a.times == b.times).all())
    if resample != "phase" and is_one_grid and len(shared):
        return np.mean([*map(metric, a.states[shared], b.states[shared])])
    if resample == "phase" or not timed:
        moments = [np.linspace(c[0], c[-1], max(len(t), len(s))) for c in (t, s)]
    else:
        t, s = (t - t[0], s - s[0]) if resample == "elapsed" else (t, s)
        both = [now for now in np.union1d(t, s) if max(t[0], s[0]) <= now <= min(t[-1], s[-1])]
        moments = both, both
    x, y = (
        np.transpose([np.interp(now, clock, column) for column in side.valid_states.T])
        for now, clock, side in zip(moments, (t, s), (a, b), strict=True)
    )
    return np.mean([*map(metric, x, y)])


@pytest.mark.parametrize("resample", ["auto", "elapsed", "phase"])
@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine"])
def test_pointwise_on_any_clocks_and_masks(resample, metric, rng, monkeypatch):
    monkeypatch.setattr(pointwise, "_NUMBERS_PER_BLOCK", 200)
    runs = []
    for k, n in enumerate([*rng.integers(3, 7, 17), 90]):
        times = [np.arange(n) - 1, np.r_[-rng.random(), rng.random(n - 1).cumsum()], None]
        mask = (rng.random(n) < 0.7) | (np.arange(n) % (n - 1) == 0)
        clock = times[k % (2 if resample == "elapsed" else 3)]
        runs.append(wl.Trajectory(rng.normal(size=(n, 2)), clock, mask))
    measure = wl.PointwiseMeasure(resample=resample, local_metric=metric)
    truth = [[plain_pointwise(a, b, resample, naive.METRICS[metric]) for b in runs] for a in runs]
    np.testing.assert_allclose(measure.pairwise(runs), truth, 1e-9, 1e-12)
    for found in measure.distance, lambda a, b: measure.compare(a, b).value:
        np.testing.assert_allclose([found(runs[1], b) for b in runs], truth[1], 1e-9, 1e-12)


@pytest.mark.parametrize("resample", ["auto", "phase"])
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    ("metric", "dim"), [("standardized", 2), ("spherical", 2), ("cosine", 16), ("velocity", 2)]
)
def test_pointwise_pairs_of_ragged_trajectories(resample, timed, metric, dim, rng):
    runs = [
        wl.Trajectory(rng.normal(size=(n, dim)), np.arange(n) ** 1.5 if timed else None)
        for n in rng.integers(1, 7, 14)
    ]
    measure = wl.PointwiseMeasure(resample=resample, local_metric=metric).fit(runs)
    truth = np.array([[measure.compare(a, b).value for b in runs] for a in runs])
    np.testing.assert_allclose(measure.pairwise(runs), truth, 1e-9, 1e-12)
    np.testing.assert_allclose(measure.pairwise(runs[:5], runs[3:]), truth[:5, 3:], 1e-9, 1e-12)


def test_pointwise_refuses_a_moment_without_a_direction():
    with pytest.raises(wl.InputError, match="zero vector"):
        wl.PointwiseMeasure(local_metric="spherical").distance([[1, 0], [-1, 0]], np.ones((3, 2)))


@pytest.mark.parametrize(
    "measure",
    [
        wl.DTWMeasure(normalize="path_length", window=2, step_penalty=0.1),
        wl.DTWMeasure(boundary="open_begin"),
        wl.LCSSMeasure(epsilon=1, delta=40),
        wl.ERPMeasure(),
        wl.TWEDMeasure(),
    ],
    ids=lambda measure: measure.quantity,
)
def test_a_long_trajectory_against_a_short_one(measure, rng):
    long, short = rng.normal(size=(400, 2)), rng.normal(size=(6, 2))
    assert measure.distance(long, short) == pytest.approx(measure.compare(long, short).value)


def test_a_few_rows_meet_the_columns_in_slabs(rng, monkeypatch):
    runs, measure = [rng.normal(size=(n, 2)) for n in rng.integers(3, 9, 45)], wl.DTWMeasure()
    whole = measure.pairwise(runs)
    monkeypatch.setattr(elastic, "_NUMBERS_PER_SLAB", 100)
    np.testing.assert_array_equal(measure.pairwise(runs[:3], runs), whole[:3])
    np.testing.assert_array_equal(measure.pairwise(runs, runs[:3]), whole[:, :3])


@pytest.mark.parametrize("form", [np.array, list])
def test_arrays_that_are_checked_together_stay_separate_trajectories(rng, form):
    given = rng.normal(size=(4, 5, 2)).astype(np.float32)
    runs = as_trajectories(form(given))
    assert [(each.id, each.precision) for each in runs] == [(k, "float32") for k in "0123"]
    np.testing.assert_array_equal([each.states for each in runs], given)
    assert not runs[1].states.flags.writeable and runs[0].metadata is not runs[1].metadata
    given[2, 3, 1] = np.nan
    with pytest.raises(wl.InputError, match="'2': step 3, dimension 1 is NaN"):
        wl.DTWMeasure().pairwise(form(given))
