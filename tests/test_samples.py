"""The samples open, are small, and show what their descriptions promise."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from warplens.io import load
from warplens.sample_data import SAMPLES


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_each_sample_opens_whole_with_its_pair(sample):
    runs = load(f"sample:{sample.name}")
    assert set(sample.pair) <= set(runs.ids)
    assert all(run.times is not None and run.columns and run.source for run in runs)
    assert not any(sentence.startswith("Not read") for sentence in runs.reading)


def test_samples_are_small():
    assert sum(sample.path.stat().st_size for sample in SAMPLES.values()) < 5_000_000


def test_particles_leave_the_posterior_after_the_context():
    runs = load("sample:pendulum")
    posterior, particle = (runs[name] for name in SAMPLES["pendulum"].pair)
    assert (posterior.source, particle.source) == ("posterior", "prior")
    assert_array_equal(posterior.actions, particle.actions)
    gaps = np.linalg.norm(posterior.states - particle.states, axis=1)
    context = particle.metadata["context"]
    assert gaps[context:].mean() > 3 * gaps[:context].mean()
    assert particle.std.shape == particle.states.shape


def test_checkpoints_are_different_spaces():
    assert load("sample:pendulum")[0].space != load("sample:pendulum_early")[0].space


def test_handover_has_no_clock_among_its_states_and_no_quaternion_flips():
    for run in load("sample:handover"):
        assert_allclose(np.diff(run.times), 0.05)
        assert np.abs(run.states).max() < 4
        rotations = run.states[:, -4:]
        assert_allclose(np.linalg.norm(rotations, axis=1), 1, atol=1e-5)
        assert (np.sum(rotations[1:] * rotations[:-1], axis=1) > 0).all()


def test_teaching_copies_differ_in_one_way():
    runs = load("sample:teaching")
    route = runs["route"].states
    assert {run.source for run in runs} == {"constructed"}
    assert_allclose(runs["reversed"].states[::-1], route, atol=1e-12)
    assert_allclose(runs["sparse"].states, route[::10])
    assert_allclose(np.linalg.norm(runs["offset"].states - route, axis=1), 0.5)
    assert np.count_nonzero(runs["spike"].states - route) == 1
    assert (np.diff(runs["backtrack"].states[:, 0]) < 0).any()
    assert (np.diff(runs["other_speed"].states[:, 0]) > 0).all()
