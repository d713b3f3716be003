"""npy and npz files: every layout gives the right trajectories, or a message with the choices."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from warplens import InputError
from warplens.io import load

STACK = np.random.default_rng(0).normal(size=(3, 7, 2))
LENGTHS = np.array([7, 4, 5])
VALID = np.arange(7) < LENGTHS[:, np.newaxis]
RAGGED = [states[:length] for states, length in zip(STACK, LENGTHS, strict=True)]
FLAT, OFFSETS = np.concatenate(RAGGED), np.array([0, 7, 11, 16])
ZERO_PADDED = np.where(VALID[..., np.newaxis], STACK, 0)


def load_npz(arrays, **options):
    np.savez(upload := io.BytesIO(), **arrays)
    return load(upload, name="runs.npz", **options)


def load_npy(array, **options):
    np.save(upload := io.BytesIO(), array)
    return load(upload, name="run.npy", **options)


def assert_states(runs, expected):
    for run, states in zip(runs, expected, strict=True):
        assert_array_equal(run.states, states)


def said(runs):
    return " ".join(runs.reading)


@pytest.mark.parametrize(
    ("array", "axes", "expected"),
    [
        (STACK[0, :, 0], None, STACK[:1, :, :1]),
        (STACK[0], None, STACK[:1]),
        (STACK, None, STACK),
        (np.asfortranarray(STACK).astype(">f8"), None, STACK),
        (STACK[np.newaxis], None, STACK),
        (STACK[..., 0], "NT", STACK[..., :1]),
        (STACK.transpose(1, 0, 2), "tnd", STACK),
        (STACK.transpose(0, 2, 1), "NDT", STACK),
        (STACK.reshape(3, 7, 2, 1), "NTDD", STACK),
    ],
)
def test_axes(array, axes, expected):
    assert_states(load_npy(array, axes=axes), expected)


def test_ids_come_from_the_file_name_or_the_position():
    assert load_npy(STACK[0]).ids == ["run"]
    assert load_npy(STACK).ids == ["0", "1", "2"]
    assert load_npy(STACK[np.newaxis]).ids == ["0/0", "0/1", "0/2"]
    assert "3 trajectories × 7 steps × 2 dimensions (axes NTD)" in said(load_npy(STACK))


def test_other_arrays_settle_the_axes():
    assert_states(load_npz({"X": STACK.transpose(1, 0, 2), "y": [1, 2, 3]}), STACK)
    assert_states(load_npz({"X": STACK.transpose(0, 2, 1), "t": np.arange(7)}), STACK)


@pytest.mark.parametrize(
    "arrays",
    [
        {"values": FLAT, "offsets": OFFSETS},
        {"values": FLAT, "offsets": OFFSETS[:-1]},
        {"state": FLAT, "episode_ends": OFFSETS[1:].astype(np.uint8)},
        {"values": FLAT, "lengths": LENGTHS},
        {"obs": FLAT, "is_first": np.isin(np.arange(16), OFFSETS)},
        {"obs": FLAT, "terminals": np.arange(16) == 6, "timeouts": np.arange(16) == 10},
        {"obs": FLAT, "episode": np.repeat([5, 6, 9], LENGTHS)},
        {"z": np.where(VALID[..., np.newaxis], STACK, np.nan)},
        {"z": ZERO_PADDED, "lengths": LENGTHS},
        {"z": ZERO_PADDED, "attention_mask": VALID.astype(int)},
        {"z": ZERO_PADDED, "padding_mask": ~VALID},
        {"episode_10": RAGGED[2], "episode_1": RAGGED[0], "episode_2": RAGGED[1]},
        {"walk": RAGGED[0], "jog": RAGGED[1], "sprint": RAGGED[2]},
    ],
    ids="+".join,
)
def test_unequal_lengths(arrays):
    runs = load_npz(arrays)
    assert_states(runs, RAGGED)
    assert all(run.mask is None for run in runs)


def test_companions_are_cut_with_the_padding():
    runs = load_npz(
        {
            "latents": STACK,
            "lengths": LENGTHS,
            "std": np.abs(STACK),
            "actions": STACK[:, 1:],
            "rewards": STACK[..., 0],
            "ids": [b"a", b"b", b"c"],
            "labels": [4, 5, 6],
            "speaker": ["ann", "bo", "cy"],
            "score": [0.1, 0.2, 0.3],
            "columns": ["u", "v"],
            "dt": 0.5,
            "model": "encoder",
            "layer": 0,
        }
    )
    run = runs["b"]
    assert (run.label, run.columns, run.space.model) == (5, ("u", "v"), "encoder, layer 0")
    assert run.metadata == {"speaker": "bo", "score": 0.2}
    assert_allclose(run.times, [0, 0.5, 1, 1.5])
    assert_array_equal(run.std, np.abs(RAGGED[1]))
    assert_array_equal(run.actions, RAGGED[1][1:])
    assert_array_equal(run.rewards, RAGGED[1][:, 0])
    assert "Not read" not in said(runs)


def test_each_episode_key_keeps_its_own_companions():
    arrays = {"labels": ["p", "q", "r"]}
    for k, states in enumerate(RAGGED):
        arrays |= {f"ep{k}/obs": states, f"ep{k}/t": k + np.arange(len(states))}
    runs = load_npz(arrays)
    assert runs.ids == ["ep0/obs", "ep1/obs", "ep2/obs"]
    assert [run.times[0] for run in runs] == [0, 1, 2]
    assert load_npz(arrays, key=["ep2/*", "ep0/obs"]).labels == ["r", "p"]


def test_posterior_and_prior_open_together():
    particles = np.stack([STACK, STACK + 1], axis=1)
    arrays = {
        "posterior": STACK,
        "posterior_std": np.abs(STACK),
        "prior_particles": particles,
        "obs": STACK[..., :1],
        "prev_action": STACK[..., 1:],
        "episode": [40, 41, 42],
    }
    runs = load_npz(arrays)
    particle = runs["prior_particles/2/1"]
    assert (len(runs), runs[0].source, particle.source) == (9, "posterior", "prior")
    assert_array_equal(particle.states, STACK[2] + 1)
    assert_array_equal(particle.actions, STACK[2, :, 1:])
    assert particle.metadata == {"episode": 42}
    assert runs[0].std is not None and particle.std is None
    assert_array_equal(particle.observations, STACK[2, :, :1])
    assert "Observations: 'obs'" in said(runs) and "obs" in runs.keys
    assert load_npz(arrays, key="posterior").ids == runs.ids[:3]
    with pytest.raises(InputError, match="differ in dimension"):
        load_npz(arrays, key=["posterior", "obs"])


def test_imitation_episodes_have_one_more_observation_than_actions():
    actions = np.arange(13.0)
    infos = np.array([{}] * 13)
    runs = load_npz({"obs": FLAT, "acts": actions, "indices": [6, 9], "infos": infos})
    assert_states(runs, RAGGED)
    assert_array_equal(runs[1].actions, [6, 7, 8])
    assert "pickled: 'infos'" in said(runs)


def test_missing_steps_and_doubtful_zeros_are_reported():
    states = ZERO_PADDED.copy()
    states[0, 2], states[2] = np.nan, np.nan
    runs = load_npy(states)
    assert runs[0].steps.tolist() == [0, 1, 3, 4, 5, 6]
    assert runs.ids == ["0", "1"]
    for sentence in ("by the mask: 1 step", "no valid step: 1 traj", "All-zero steps end 1 traj"):
        assert sentence in said(runs)


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        ({"encoder": STACK, "decoder": STACK}, {}, "encoder.*decoder.*key="),
        ({"layer_6": STACK[0], "layer_12": STACK[1]}, {}, "layer_6.*layer_12.*key="),
        ({"x": FLAT[:, 0], "y": FLAT[:, 1]}, {}, "dimensions of one trajectory"),
        ({"X": STACK[..., 0], "y": [0, 1, 0]}, {}, "axes='NT'.*axes='TD'"),
        ({"z": np.ones((2,) * 5)}, {}, "axes='NTDDD'"),
        ({"z": STACK}, {"axes": "TD"}, "does not describe shape"),
        ({"z": STACK}, {"key": "h"}, "'h'. Choose from 'z'"),
        ({"z": STACK}, {"id_column": "id"}, "id_column does not apply"),
        ({"z": STACK, "lengths": [7, 8, 1]}, {}, "given as 8"),
        ({"z": STACK, "lengths": [7, 2.5, 1]}, {}, "whole numbers"),
        ({"z": STACK, "times": np.arange(5)}, {}, "'times'.*does not fit"),
        ({"z": STACK, "times": -np.arange(7)}, {}, "must increase"),
        ({"z": STACK, "dt": 0}, {}, "dt is 0"),
        ({"z": STACK, "ids": ["a", "a", "b"]}, {}, "Several trajectories have the id 'a'"),
        ({"z": ZERO_PADDED, "mask": ~VALID}, {}, "padding_mask"),
        ({"z": FLAT, "offsets": [0, 9, 4, 16]}, {}, "must rise from 0"),
        ({"z": FLAT, "offsets": [0, 9, 20]}, {}, "must rise from 0"),
        ({"z": [[1, 2], [3, np.nan]]}, {}, "step 1, dimension 1 is NaN"),
        ({"z": [np.nan, np.nan]}, {}, "every step is NaN"),
        ({"z": np.ones((0, 2))}, {}, "is empty"),
        ({"z": STACK * 1j}, {}, "no array of states.*complex"),
        ({"obs": np.array(RAGGED, dtype=object), "returns": [1.0, 2, 3]}, {}, "pickled"),
    ],
)
def test_doubtful_archives_name_the_cause(arrays, options, message):
    with pytest.raises(InputError, match=f"^runs.npz: .*{message}"):
        load_npz(arrays, **options)


def test_a_critic_s_values_are_not_the_states():
    assert_states(load_npz({"obs": FLAT, "values": FLAT[:, 0], "offsets": OFFSETS}), RAGGED)


def test_z_beside_x_and_y_is_a_coordinate():
    with pytest.raises(InputError, match="may be dimensions"):
        load_npz(dict.fromkeys("xyz", STACK[..., 0]))


@pytest.mark.parametrize(
    "cuts",
    [
        {"episode_starts": OFFSETS[:-1]},
        {"traj_id": np.repeat([5, 3, 4], LENGTHS)},
        {"episode_ids": np.repeat(["a", "b", "c"], LENGTHS)},
    ],
)
def test_starts_and_ids_for_each_row_cut_the_rows(cuts):
    assert_states(load_npz({"states": FLAT, **cuts}), RAGGED)


def test_interleaved_episodes_are_not_joined():
    with pytest.raises(InputError, match="interleaved"):
        load_npz({"states": FLAT, "episode": np.arange(len(FLAT)) % 2})


@pytest.mark.parametrize(
    ("key", "start", "step"),
    [("time_ms", 0, 250), ("timestamps", 17 * 10**11, 250), ("t", 17 * 10**17, 250 * 10**6)],
)
def test_times_in_other_units_become_seconds(key, start, step):
    runs = load_npz({"states": STACK[0], key: start + step * np.arange(7)})
    assert_allclose(np.diff(runs[0].times), 0.25, rtol=1e-5)
    assert f"Converted to seconds: '{key}'" in said(runs)
