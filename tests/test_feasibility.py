from dataclasses import replace

import naive_edit
import numpy as np
import pytest
from edit_trials import splice_flags
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.edit.neighbors import Neighbors

TURN = np.array([[np.cos(0.1), np.sin(0.1)], [-np.sin(0.1), np.cos(0.1)]])


def orbit(rng, steps=150):
    states = [rng.normal(size=2)]
    states[0] *= rng.uniform(1, 2) / np.linalg.norm(states[0])
    for _ in range(steps - 1):
        states.append(states[-1] @ TURN + 0.005 * rng.normal(size=2))
    return wl.Trajectory(states, times=np.arange(steps))


@pytest.mark.parametrize("sample", ["handover", "pendulum"])
def test_a_bad_splice_is_flagged_and_a_good_one_is_not(sample):
    flags = splice_flags(wl.load(f"sample:{sample}"), range(25))
    assert (flags.good, flags.bad) == (0, 1)


@pytest.mark.parametrize("dim", [2, 40])
def test_neighbours_are_exact(rng, dim):
    points, queries = (rng.normal(size=(n, dim)).astype(np.float32) for n in (5000, 300))
    expected = naive_edit.nearest_distances(queries, points)
    assert_allclose(Neighbors(points).distances(queries), expected, rtol=1e-4)


def test_the_reference_knows_place_direction_and_speed(rng):
    runs, new = [orbit(rng) for _ in range(30)], orbit(rng)
    transitions = wl.Transitions(runs)
    assert len(transitions.score(new).implausible) == 0
    assert np.nanmax(transitions.score(runs[3]).scores) == 0
    odd = [{"states": new.states[::-1]}, {"times": new.times / 5}, {"states": new.states * 0.1}]
    for changes in odd:
        assert len(transitions.score(replace(new, **changes)).implausible) == 149


def test_only_the_seam_is_flagged_and_never_a_gap(rng):
    runs = [orbit(rng, 600)]
    jump = np.r_[runs[0].states[:40], runs[0].states[70:90]]
    assert_array_equal(wl.feasibility(jump, runs).implausible, [40])
    found = wl.feasibility(wl.Trajectory(jump, mask=np.arange(60) != 40), runs)
    assert_array_equal(np.flatnonzero(np.isnan(found.scores)), [0, 40, 41])
    assert len(found.implausible) == 0


def test_crossing_longitude_180_is_no_jump():
    space = wl.LatentSpace(geometry="geographic")
    east = 170 + 0.1 * np.arange(200)
    real, wrapped = (
        wl.Trajectory(np.c_[x, east - 160], space=space) for x in (east, (east + 180) % 360 - 180)
    )
    assert len(wl.feasibility(wrapped, [real]).implausible) == 0


def test_a_model_decides_if_there_is_one(rng):
    runs = [orbit(rng) for _ in range(5)]
    bad = wl.splice(runs[0], runs[0], wl.DTWMeasure(), (50, 52), fade=0)
    by_errors = wl.feasibility(bad, runs, model=lambda states, actions: states @ TURN)
    by_std = wl.feasibility(bad, model=lambda states, actions: (states @ TURN, 0.005))
    for found in by_errors, by_std:
        assert found.method == "model" and found.scores[51] > 5
        assert len(found.implausible) <= 2
    pushed = wl.Trajectory([0, 1, 3, 9], actions=[[1], [2], [3]])
    assert_array_equal(wl.feasibility(pushed, model=lambda x, u: (x + u, 0.1)).implausible, [3])


def test_edits_are_no_evidence_and_no_exemplars(rng):
    runs, measure = wl.Collection(orbit(rng) for _ in range(6)), wl.DTWMeasure()
    bad = wl.splice(runs[1], runs[1], measure, (50, 80), fade=0)
    assert_array_equal(wl.feasibility(bad, [*runs, bad]).implausible, [51])
    distances = [measure.distance(bad, run) for run in runs]
    nearest, distance = wl.exemplar(bad, [bad, *runs], measure)
    assert nearest is runs[int(np.argmin(distances))] and distance == pytest.approx(min(distances))


def test_constant_and_tiny_references():
    assert len(wl.feasibility(np.ones((4, 768)), np.ones((3, 5, 768))).implausible) == 0
    assert_array_equal(wl.feasibility([0, 1, 1e100], [[0, 1]]).implausible, [2])
    assert np.isnan(wl.feasibility([5], [[0, 1]]).scores).all()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "no transitions"),
        ({"reference": [[1.0]]}, "no transitions"),
        ({"reference": np.ones((2, 4, 3))}, "dimensions"),
        ({"model": 3}, "must be a function"),
        ({"model": lambda x, u: x}, "gives no std"),
        ({"model": lambda x, u: (x[:1], 1)}, "must give finite next states"),
        ({"model": lambda x, u: (x, 0)}, "std above 0"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(wl.InputError, match=message):
        wl.feasibility(np.ones((5, 2)), **given)
