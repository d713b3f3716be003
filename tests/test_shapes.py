"""Shapes of input that take paths of their own."""

import numpy as np
import pytest

import warplens as wl
from warplens.measures import elastic


@pytest.mark.parametrize("resample", ["auto", "phase"])
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "spherical", "velocity"])
def test_pointwise_pairs_of_ragged_trajectories(resample, timed, metric, rng):
    runs = [
        wl.Trajectory(rng.normal(size=(n, 2)), np.arange(n) ** 1.5 if timed else None)
        for n in rng.integers(1, 7, 14)
    ]
    measure = wl.PointwiseMeasure(resample=resample, local_metric=metric)
    truth = np.array([[measure.compare(a, b).value for b in runs] for a in runs])
    np.testing.assert_allclose(measure.pairwise(runs), truth, 1e-9, 1e-12)
    np.testing.assert_allclose(measure.pairwise(runs[:5], runs[3:]), truth[:5, 3:], 1e-9, 1e-12)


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
