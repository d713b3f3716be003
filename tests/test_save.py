"""Saving loses nothing, exports open again, and a failed write leaves the old file."""

import csv
import io
import json
import zipfile
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path

import formats
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl

VERSION_1 = Path(__file__).with_name("version_1.warplens")


def every_field():
    """What version_1.warplens holds."""
    full = wl.Trajectory(
        np.array([[0.1, -0.0], [np.nan, 2], [3, 4]], np.float16),
        [0.1, np.nan, 0.3],
        [True, False, True],
        id="=007 é\n",
        label=np.int8(3),
        source="posterior",
        space=wl.LatentSpace("vae", "l2", "none", "xy", (True, False)),
        std=np.full((3, 2), 0.1),
        actions=np.array(["left", "right"]),
        rewards=np.array([1, 2, 3], np.uint8),
        events={"grasp": 2},
        columns=["x", "y"],
        metadata={
            "nested": {1: (2**70, None, [float("inf")]), "array": True},
            "goal": np.eye(2),
            "seen": datetime(2024, 1, 2, tzinfo=UTC),
        },
    )
    return wl.Collection([full, wl.Trajectory([1 / 3], label="3")], reading=["Made up."])


def with_observations():
    """What version_2.warplens holds."""
    runs = every_field()
    seen = replace(runs[0], observations=np.arange(12, dtype=np.uint8).reshape(3, 2, 2))
    return runs.noting(trajectories=[seen, runs[1]])


def assert_identical(found, expected):
    assert (len(found), found.reading) == (len(expected), expected.reading)
    for a, b in zip(found, expected, strict=True):
        for field in fields(wl.Trajectory):
            own, other = getattr(a, field.name), getattr(b, field.name)
            if isinstance(other, np.ndarray):
                assert (own.dtype, own.shape) == (other.dtype, other.shape)
                assert own.tobytes() == other.tobytes()
            else:
                assert repr(own) == repr(other)


@pytest.mark.parametrize("runs", [every_field(), wl.load("sample:pendulum")])
def test_save_then_load_is_lossless(runs, tmp_path):
    wl.save(runs, path := tmp_path / "a.warplens")
    assert_identical(wl.load(path), runs)
    assert formats.written(lambda stream: wl.save(runs, stream)) == path.read_bytes()


@pytest.mark.realdata
@pytest.mark.parametrize(
    "name", ["latent/fsdd_whisper_tiny.npz", "robot/lerobot_so101", "gps/porto_trips.csv"]
)
def test_real_data_survives_saving(name, data_folder, tmp_path):
    wl.save(runs := wl.load(data_folder / name), tmp_path / "a.warplens")
    assert_identical(wl.load(tmp_path / "a.warplens"), runs)


def test_version_1_keeps_opening():
    for source in VERSION_1, io.BytesIO(VERSION_1.read_bytes()):
        assert_identical(wl.load(source), every_field())


def test_version_2_keeps_opening():
    assert_identical(wl.load(VERSION_1.with_name("version_2.warplens")), with_observations())


@pytest.mark.parametrize(("runs", "version"), [(every_field(), 1), (with_observations(), 2)])
def test_a_file_has_the_earliest_version_that_holds_it(runs, version):
    with zipfile.ZipFile(io.BytesIO(formats.written(lambda file: wl.save(runs, file)))) as archive:
        assert json.loads(archive.read("manifest.json"))["version"] == version


@pytest.mark.parametrize("lengths", [(5,), (5, 5), (4, 7)])
def test_npz_keeps_observations(lengths, rng, tmp_path):
    runs = [wl.Trajectory(rng.random((n, 2)), observations=rng.random((n, 3))) for n in lengths]
    wl.save(runs, path := tmp_path / "a.npz")
    for found, run in zip(wl.load(path), runs, strict=True):
        assert_array_equal(found.states, run.states)
        assert_array_equal(found.observations, run.observations)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(version=3), "Upgrade warplens"),
        (lambda manifest: manifest["trajectories"].extend(manifest["trajectories"]), "overlap"),
        (lambda manifest: manifest["trajectories"][1].update(space=3), "wrong type"),
        (lambda manifest: manifest["trajectories"][1].update(label={"code": 1}), "unknown type"),
    ],
)
def test_altered_files_are_refused(change, message):
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(manifest := json.loads(members["manifest.json"]))
    with pytest.raises(wl.InputError, match=message):
        wl.load({"a.warplens": formats.zipped(members | {"manifest.json": json.dumps(manifest)})})


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.warplens").write_text("old")
    with pytest.raises(wl.InputError, match=r"'a'.*without a pickle"):
        wl.save(wl.Trajectory([1], id="a", label=object()), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".npz"])
@pytest.mark.parametrize("is_timed", [True, False])
def test_exports_open_again(suffix, is_timed, rng, tmp_path):
    runs = [
        wl.Trajectory(
            states := rng.normal(size=(steps, 2)),
            40_000 + np.arange(steps) / 4 if is_timed else None,
            np.arange(steps) != 1,
            id=id,
            label=f"class {id}",
            source="prior",
            space=wl.LatentSpace(model="vae"),
            std=np.abs(states),
            actions=-states[1:],
            rewards=states[:, 0],
            columns=["speed", "u"],
            metadata={"length": steps / 2, "layer": 3},
        )
        for id, steps in (("007", 5), ('é,"', 3))
    ]
    wl.save(runs, path := tmp_path / f"a{suffix}")
    wl.save(wl.load(path), path)  # Nor does a second round change anything.
    for found, run in zip(wl.load(path), runs, strict=True):
        for name in ("id", "label", "source", "columns", "mask", "times", "rewards"):
            check = assert_allclose if name == "rewards" else assert_array_equal
            check(getattr(found, name), getattr(run, name))
        assert_allclose(found.valid_states, run.valid_states, rtol=1e-12)
        assert_allclose(found.std[run.mask], run.std[run.mask], rtol=1e-12)
        assert_allclose(found.actions[: len(run) - 1], run.actions, rtol=1e-12)
        assert found.metadata["meta_length"] == run.metadata["length"]
        assert found.space == (None if suffix == ".csv" else run.space)


def test_exported_text_is_no_formula():
    run = wl.Trajectory([[-1.5]], id="=1+1", label="@x", columns=["+y"], metadata={"note": "-z"})
    text = formats.written(lambda to: wl.save(run, to, name="a.csv")).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["traj_id", "step", "'+y", "label", "meta_note"],
        ["'=1+1", "0", "-1.5", "'@x", "'-z"],
    ]


def test_exports_refuse_mixed_dimensions(tmp_path):
    with pytest.raises(wl.InputError, match=r"dimensions.*\.warplens"):
        wl.save(every_field(), tmp_path / "a.csv")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    "columns",
    [
        ("x", "y", "speed"),
        ("y", "x"),
        ("longitude", "latitude", "elevation"),
        ("t", "reward", "step", "id"),
        ("action.0", "action.1"),
        ("z1", "z0"),
    ],
)
def test_exports_keep_every_state_in_its_place(suffix, columns, rng, tmp_path):
    states = rng.random((4, len(columns)))
    run = wl.Trajectory(states, std=states / 2, actions=states[1:], columns=columns)
    wl.save([run, run], path := tmp_path / f"a{suffix}")
    found = wl.load(path)[1]
    assert (found.columns, found.times, found.rewards) == (columns, None, None)
    for name in ("states", "std", "actions"):
        assert_allclose(getattr(found, name), getattr(run, name), rtol=1e-12)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_tables_keep_observations_events_and_segments(suffix, rng, tmp_path):
    marks = {
        "events": {"=1": 0, 'grasp, "é"': 3, "7": 3},
        "metadata": {"segments": {"lift": [(1, 2), (4, 5)], "all": [(0, 5)]}},
    }
    runs = [
        wl.Trajectory(rng.random((6, 2)), observations=rng.random((6, 2, 2)), **own)
        for own in (marks, {}, marks)
    ]
    wl.save(runs, path := tmp_path / f"a{suffix}")
    for found, run in zip(wl.load(path), runs, strict=True):
        assert_allclose(found.states, run.states, rtol=1e-12)
        assert_allclose(found.observations, run.observations.reshape(6, 4), rtol=1e-12)
        assert (found.events, found.metadata) == (run.events, run.metadata)


def test_a_cell_of_marks_that_is_no_list_is_refused():
    with pytest.raises(wl.InputError, match=r"line 3, column 'marks:events'.*no list of names"):
        wl.load({"a.csv": b"t,x,marks:events\n0,1,\n1,2,grasp\n"})


def test_numbered_companions_are_read_in_any_order_and_case():
    (run,) = wl.load({"a.csv": b"x,OBSERVATION:1,action_1,OBSERVATION:0,action_0\n1,2,3,4,5\n"})
    assert (run.dim, run.observations.tolist(), run.actions.tolist()) == (1, [[4, 2]], [[5, 3]])
