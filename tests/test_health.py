"""Each fault is found alone, its remedy removes it, and clean data has no findings."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.analysis.health import CHECKS, fix_together

STEPS = np.arange(60)
CLEAN = np.random.default_rng(0).normal(size=(3, 60, 3)).cumsum(axis=1)
ANGLES = 0.05 * STEPS
TURN = np.c_[np.cos(ANGLES), np.outer(np.sin(ANGLES), [0.6, 0.64, 0.48])]


def beside(columns):
    return [np.c_[states, columns] for states in CLEAN]


def timed(times):
    return [wl.Trajectory(states, times) for states in CLEAN]


def added(change):
    return [CLEAN[0], CLEAN[1] + change[:, np.newaxis], CLEAN[2]]


FAULTS = {
    "trim_zeros": [np.pad(states, ((3, 20), (0, 0))) for states in CLEAN],
    "drop_clock": beside(STEPS / 10),
    "drop_constant": beside(np.ones(60)),
    "align_quaternions": beside(TURN * np.where(STEPS % 20 < 10, 1, -1)[:, np.newaxis]),
    "mask_spikes": added(100.0 * (STEPS == 30)),
    "split_at_gaps": timed(STEPS + 500 * (STEPS >= 30)),
    "split_at_jumps": added(100.0 * (STEPS >= 30)),
    "drop_repeats": [states.repeat(1 + STEPS % 2, axis=0) for states in CLEAN],
    "resample": timed(np.cumsum(1 + STEPS % 3)),
    "standardize": CLEAN * [1, 1000, 1],
}


@pytest.mark.parametrize("remedy", CHECKS)
def test_a_fault_is_found_alone_and_remedied(remedy):
    assert [finding.remedy for finding in wl.check_health(FAULTS[remedy])] == [remedy]
    fixed = wl.fix(FAULTS[remedy], remedy)
    assert wl.check_health(fixed) == []
    assert fixed.reading[-1].startswith(f"Applied {remedy}")


@pytest.mark.parametrize("remedy", ["trim_zeros", "drop_clock", "drop_constant", "drop_repeats"])
def test_remedies_give_back_the_clean_states(remedy):
    assert_array_equal([run.states for run in wl.fix(FAULTS[remedy], remedy)], CLEAN)


def test_what_the_other_remedies_give():
    def fixed(remedy):
        return wl.fix(FAULTS[remedy], remedy)

    assert_array_equal(fixed("align_quaternions")[1].states[:, 3:], TURN)
    assert np.flatnonzero(~fixed("mask_spikes")[1].mask).tolist() == [30]
    assert fixed("split_at_jumps").ids == ["0", "1/0", "1/1", "2"]
    assert fixed("split_at_gaps")["2/1"].times[0] == 530
    even, uneven = fixed("resample")[0], FAULTS["resample"][0]
    assert_allclose(even.states[:, 0], np.interp(even.times, uneven.times, uneven.states[:, 0]))
    assert_allclose(np.concatenate([r.states for r in fixed("standardize")]).std(axis=0), 1)


def test_clean_data_has_no_findings(rng):
    circle = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
    directions = rng.normal(size=(200, 4))
    for runs in (
        CLEAN,
        CLEAN - CLEAN[:, :1],
        rng.normal(size=(50, 300, 1)),
        rng.normal(size=(20, 40, 64)).cumsum(axis=1),
        timed(STEPS / 30 + rng.uniform(0, 0.003, 60)),
        [wl.Trajectory(CLEAN[0], STEPS, (STEPS < 20) | (STEPS > 24))],
        beside(TURN),
        [circle, -circle],
        [directions / np.linalg.norm(directions, axis=1, keepdims=True)],
        [wl.Trajectory(np.c_[STEPS, np.sin(ANGLES)], columns="xy")],
        [[1.0], [[1.0, 2.0]]],
        wl.load("sample:pendulum"),
    ):
        assert wl.check_health(runs) == []


def test_a_remedy_that_finds_nothing_changes_nothing():
    runs = wl.Collection(timed(STEPS))
    assert list(wl.fix(runs, *(name for name in CHECKS if name != "standardize"))) == list(runs)


def test_what_was_recorded_stays_with_its_steps():
    run = wl.Trajectory(
        [0, 0, 1, 2, 2, 3, 0, 0], np.arange(8), actions=np.arange(7), events={"a": 4, "b": 7}
    )
    (fixed,) = wl.fix(run, "trim_zeros", "drop_repeats")
    assert (fixed.times.tolist(), fixed.actions.tolist()) == ([2, 3, 5], [2, 4])
    assert fixed.events == {"a": 1}


def test_collections_that_were_scaled_apart_refuse_to_be_compared():
    a, b = wl.Collection(CLEAN[:2]), wl.Collection(CLEAN[2:])
    with pytest.raises(wl.InputError, match="differ in normalization"):
        wl.DTWMeasure().pairwise(wl.fix(a, "standardize"), wl.fix(b, "standardize"))
    together = wl.DTWMeasure().pairwise(*fix_together([a, b], "standardize"))
    assert_allclose(together, wl.DTWMeasure().pairwise(wl.fix(CLEAN, "standardize"))[:2, 2:])


def test_the_command_line_finds_fixes_and_writes(run):
    np.savez("padded.npz", states=FAULTS["trim_zeros"], ids=["\x1b[31m", "b", "c"])
    code, out, _ = run("inspect padded.npz")
    assert code == 0 and "3 trajectories of 83 steps × 3 dimensions" in out
    assert "--fix=trim_zeros" in out and "\x1b" not in out
    record = json.loads(run("inspect padded.npz --fix trim_zeros --json -o out.warplens")[1])
    assert (record["lengths"], record["findings"]) == ([60] * 3, [])
    assert record["choices"]["axes"]["value"] == "NTD"
    assert run("matrix out.warplens")[1] == run("matrix padded.npz --fix trim_zeros")[1]
    assert "exists" in run("inspect padded.npz -o out.warplens")[2]
    assert "Choose from: trim_zeros" in run("inspect padded.npz --fix all")[2]


@pytest.mark.realdata
def test_the_padding_of_real_handwriting_is_found(data_folder):
    (finding,) = wl.check_health(wl.load(data_folder / "labelled/CharacterTrajectories.npz"))
    assert finding.remedy == "trim_zeros" and "29%" in finding.sentence


@pytest.mark.parametrize("remedy", ["trim_zeros", "drop_repeats", "split_at_jumps", "resample"])
def test_segments_and_rows_of_metadata_follow_their_steps(remedy):
    values = np.r_[0, 0, 0, 1, 1, 2:30, 500:530].astype(float)
    times = np.r_[0:40, 40:86:2]
    is_inside = (values >= 20) & (values <= 505)
    first, last = np.flatnonzero(is_inside)[[0, -1]].tolist()
    metadata = {"value": values, "segments": {"middle": [(first, last)]}}
    pieces = wl.fix([wl.Trajectory(values, times, metadata=metadata)], remedy)
    assert [len(run) for run in pieces] != [len(values)]
    for run in pieces:
        assert_allclose(run.metadata["value"], run.states[:, 0], atol=0.5)
        ((first, last),) = run.metadata["segments"]["middle"]
        inside = np.flatnonzero((run.metadata["value"] >= 20) & (run.metadata["value"] <= 505))
        assert (first, last) == (inside[0], inside[-1])
