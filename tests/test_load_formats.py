"""Every format gives the same episodes, with whatever it records beside them."""

import io
import json
import sys
from pathlib import PurePath

import formats
import h5py
import numpy as np
import pytest
import safetensors.numpy
from formats import EPISODES, FLAT, LAYOUTS, LONG, OFFSETS, START, lines, written
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.io import ReadError, limits

every_layout = pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)


def states_of(runs):
    return [run.states.tolist() for run in runs]


def assert_episodes(runs):
    assert states_of(runs) == [states.tolist() for states in EPISODES]


def said(runs):
    return " ".join(runs.reading)


@every_layout
def test_uploads_folders_and_zips_agree(files, tmp_path):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    packed = formats.zipped({f"set/{name}": c for name, c in files.items()} | {"__MACOSX/._a": "x"})
    ids = wl.load(files).ids
    for source in (
        files,
        list(files.items()),
        tmp_path,
        list(tmp_path.rglob("*")),
        {"a.zip": packed},
    ):
        assert_episodes(runs := wl.load(source))
        assert runs.ids == ids


@every_layout
def test_passing_the_choices_back_changes_nothing(files):
    runs = wl.load(files)
    again = wl.load(files, **{name: choice.value for name, choice in runs.choices.items()})
    assert (again.ids, again.labels, states_of(again)) == (runs.ids, runs.labels, states_of(runs))
    assert [run.clock.tolist() for run in again] == [run.clock.tolist() for run in runs]
    json.dumps([vars(choice) for choice in runs.choices.values()])


@every_layout
def test_damage_raises_nothing_but_input_errors(files, rng):
    name, refused = max(files, key=lambda name: len(files[name])), 0
    for attempt in range(12):
        content = bytearray(files[name])
        if attempt % 2:
            content[rng.integers(len(content))] = rng.integers(256)
        else:
            del content[len(content) * attempt // 12 :]
        try:
            wl.load(files | {name: bytes(content)})
        except wl.InputError:
            refused += 1
    assert refused


@every_layout
@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_VALUES", "MAX_TRAJECTORIES"])
def test_limits(files, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(wl.InputError, match="the limit is 2"):
        wl.load(files)


@pytest.mark.parametrize("layout", ["lerobot v2", "lerobot v3"])
def test_lerobot(layout):
    files = {PurePath(path).name: content for path, content in LAYOUTS[layout].items()}
    runs = wl.load(files)
    assert (runs.labels, runs[1].columns) == (["pick", "place", "pick"], ("pan", "lift"))
    assert_array_equal(runs[1].actions, -EPISODES[1])
    assert_array_equal(runs[1].rewards, EPISODES[1][:, 0])
    assert_array_equal(runs[1].times, np.arange(7) / 2)
    both = wl.load(files, key=["observation.state", "action"])
    assert_array_equal(both[1].states, np.c_[EPISODES[1], -EPISODES[1]])
    del files[next(name for name in reversed(files) if name.endswith("parquet"))]
    assert "lists 3 episodes; the files hold 2" in said(wl.load(files))


def test_robomimic():
    runs = wl.load(LAYOUTS["robomimic"])
    assert runs.ids == ["demo_1", "demo_2", "demo_10"]
    assert [run.metadata["split"] for run in runs] == ["", "", "valid"]
    assert_allclose(runs[0].times, 0.05 * np.arange(9))
    assert_array_equal(runs[0].actions, -EPISODES[0])
    observed = wl.load(LAYOUTS["robomimic"], key="obs/*")[0]
    assert observed.columns == ("obs/eef_pos[0]", "obs/eef_pos[1]", "obs/gripper")


@pytest.mark.parametrize("layout", ["minari hdf5", "minari parquet", "minari arrow"])
def test_minari_has_one_action_fewer_than_states(layout):
    run = wl.load(LAYOUTS[layout])[2]
    assert_array_equal(run.actions, -EPISODES[2][:-1])
    assert_array_equal(run.rewards, EPISODES[2][:-1, 0])


def test_d4rl_without_timeouts_and_with_a_long_stay_at_the_goal():
    old = {"a.hdf5": formats.d4rl(timeouts=None)}
    assert "max_steps" in said(wl.load(old))
    assert list(map(len, wl.load(old, max_steps=10))) == [9, 10, 5]
    assert_episodes(wl.load({"a.hdf5": formats.d4rl(terminals=np.isin(range(24), [6, 7, 8]))}))


def test_dreamer():
    runs = wl.load(LAYOUTS["dreamer"], key="dyn/*")
    assert (runs.ids, runs[0].dim) == (["aaa/0", "aaa/1", "ddd/0"], 8)
    assert runs[1].actions.ravel().tolist() == [1] * 7 and "image" not in runs.keys
    assert "start is missing from 'bbb/0'" in said(wl.load(LAYOUTS["dreamer"], files="*-bbb-ccc-*"))


@pytest.mark.parametrize("layout", ["porto", "gpx", "geojson lines", "geolife"])
def test_geographic_formats_give_longitude_first_and_unix_times(layout):
    run = wl.load(LAYOUTS[layout])[1]
    assert run.columns == ("longitude", "latitude")
    assert_array_equal(run.times, START + 15 * np.arange(7))


def test_what_geographic_formats_add():
    porto = wl.load({"a.csv": formats.porto().replace(b"False", b"True", 1)})
    assert (porto.ids[0], porto[0].times) == ("1389341371620000620", None)
    assert porto[1].metadata["CALL_TYPE"] == "B" and "no point: '9'" in said(porto)
    assert wl.load(LAYOUTS["porto"], label_column="call_type").labels == ["B"] * 3
    gpx = wl.load(LAYOUTS["gpx"], state_columns=["l*", "elevation"])
    assert (gpx.ids, gpx[0].states[0, 2]) == (["Café", "Café#2", "Café#3"], 5)
    routes = wl.load(LAYOUTS["geojson lines"])
    assert (routes.ids[0], routes[0].metadata, routes[2].times) == ("007", {"driver": "ann"}, None)
    assert wl.load(LAYOUTS["geolife"]).labels == ["bus", "bus", None]


def test_a_gps_log_keeps_the_first_point_of_a_repeated_time():
    log = formats.plt(EPISODES[0]).replace(b"22:13:35", b"22:13:20")
    runs = wl.load({"a.plt": log})
    assert_array_equal(runs[0].states, np.delete(EPISODES[0], 1, axis=0))
    assert "repeating a time" in said(runs)
    assert_array_equal(wl.load({"a.plt": log}, repeated_times="last")[0].states, EPISODES[0][1:])


def test_ts_with_times_gaps_and_targets():
    case = "(2020-01-01 00:00:01,1),(2020-01-01 00:00:03,?):(2020-01-01 00:00:01,2):0.5"
    (run,) = wl.load({"a.ts": lines("@timeStamps true", "@targetLabel true", "@data", case)})
    assert (run.label, run.valid_states.tolist(), np.diff(run.times)) == (0.5, [[1, 2]], [2])
    assert wl.load(LAYOUTS["ts"]).labels == ["0", "1", "0"]


def test_a_wide_table_as_a_spreadsheet_saves_it():
    text = lines("Y2;X1;traj_id;X2;Y1;label", "4;1,5;007;3;2;a", "8;5;8;7;6;", "Total;6,5;;10;8;")
    runs = wl.load({"a.csv": text})
    assert (runs.ids, runs.labels) == (["007", "8"], ["a", None])
    assert (runs[0].states.tolist(), runs[0].columns) == ([[1.5, 2], [3, 4]], ("x", "y"))


def test_wide_tables_without_a_header(rng):
    walks = (0.01 * rng.normal(size=(8, 15, 2)).cumsum(axis=1) + rng.normal(size=(8, 1, 2))).round(
        4
    )
    labels = np.arange(8) % 3
    libras = {"a.csv": written(np.savetxt, np.c_[walks.reshape(8, -1), labels], "%g", ",")}
    ucr = {"a.tsv": written(np.savetxt, np.c_[labels, walks[..., 0]], "%g", "\t")}
    for files, expected in (libras, walks), (ucr, walks[..., :1]):
        runs = wl.load(files)
        assert (states_of(runs), runs.labels) == (expected.tolist(), list(map(str, labels)))
    blocks = {"a.csv": written(np.savetxt, walks.transpose(0, 2, 1).reshape(8, -1), "%g", ",")}
    with pytest.raises(ReadError, match="layout='wide'") as caught:
        wl.load(blocks)
    assert caught.value.choices["layout"].candidates == ("long", "wide")
    assert states_of(wl.load(blocks, dimensions=2, axes="NDT")) == walks.tolist()
    assert len(wl.load(blocks, layout="long")) == 1


def test_many_numbered_columns_alone_do_not_make_a_table_wide(rng):
    walk = rng.normal(size=(50, 16)).cumsum(axis=0)
    for header in "", ",".join(f"z{k}" for k in range(16)):
        text = written(np.savetxt, walk, delimiter=",", header=header, comments="")
        assert wl.load({"a.csv": text})[0].states.shape == (50, 16)


def test_folders_label_by_subfolder_and_tell_what_they_leave_out():
    paths = ["walk/a.npy", "walk/b.npy", "run/a.npy"]
    files = {path: written(np.save, s) for path, s in zip(paths, EPISODES, strict=True)}
    files["extra.csv"] = lines("x,y", "1,2", "3,", "5,6")
    runs = wl.load(files)
    assert (runs.ids, runs.labels) == (["run/a", "walk/a", "walk/b"], ["run", "walk", "walk"])
    assert "Files not read: 'extra.csv'" in said(runs)
    assert "extra.csv: Masked for empty cells" in said(wl.load(files, files="*"))


def test_no_file_of_a_list_is_lost(tmp_path):
    (tmp_path / "more").mkdir()
    np.save(tmp_path / "more/b.npy", FLAT)
    np.save(tmp_path / "a.npy", FLAT)
    assert wl.load([tmp_path / "a.npy", tmp_path / "more"]).ids == ["a", "more/b"]
    assert wl.load([("a.npy", written(np.save, FLAT))] * 2).ids == ["a", "a#2"]


def test_an_ambiguous_file_offers_its_candidates():
    files = {"a.npz": written(np.savez, encoder=FLAT[None], decoder=FLAT[None])}
    with pytest.raises(ReadError) as caught:
        wl.load(files)
    assert caught.value.choices["key"].candidates == ("encoder", "decoder")
    choices = wl.load(files, key="encoder").choices
    assert (choices["axes"].value, "TND" in choices["axes"].candidates) == ("NTD", True)
    assert "id_column" not in choices


def test_metadata_declares_the_space():
    declared = {"model": "vae", "checkpoint": "900", "normalization": "l2", "dimension_mask": "10"}
    table = LONG.copy()
    table.attrs = declared
    space = wl.LatentSpace("vae, checkpoint 900", "l2", dimension_mask=(True, False))
    for source in (
        {"a.safetensors": safetensors.numpy.save({"z": FLAT}, declared)},
        {"a.h5": formats.hdf5({"z": FLAT}, **declared)},
        {"a.npz": written(np.savez, z=FLAT, **declared | {"dimension_mask": [True, False]})},
        {"a.parquet": written(table.to_parquet)},
        table,
    ):
        assert wl.load(source)[0].space == space
    changed = wl.load(table, space=["model=other", "dimension_mask="])
    assert changed[0].space == wl.LatentSpace("other", "l2")
    assert wl.load(changed, space=wl.LatentSpace(schema="s"))[0].space.schema == "s"


def test_torch_files_and_bfloat16(torch):
    from safetensors.torch import save

    tensors = [torch.tensor(states, dtype=torch.bfloat16) for states in EPISODES]
    flat = {"z": torch.cat(tensors), "offsets": torch.tensor(OFFSETS)}
    nested = [
        tensors,
        flat,
        {"run": {"latents": tensors, "note": None}},
        [{"z": t} for t in tensors],
    ]
    files = [{"a.pt": written(lambda to, c=c: torch.save(c, to))} for c in nested]
    for source in [*files, {"a.safetensors": save(flat)}, *nested]:
        assert_episodes(runs := wl.load(source))
        assert runs[0].precision == "bfloat16"


def test_a_torch_file_runs_no_code_and_cannot_inflate(torch, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    circular = []
    circular.append(circular)
    for content, message in [
        ({"z": torch.ones(3), "trap": Trap()}, "never opened"),
        (torch.ones(1).expand(10**6, 10**6), "the limit is"),
        (circular, "nested over"),
    ]:
        torch.save(content, tmp_path / "a.pt")
        with pytest.raises(wl.InputError, match=message):
            wl.load(tmp_path / "a.pt")
    assert not (tmp_path / "sprung").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(wl.InputError, match=r"pip install '\.\[torch\]'"):
        wl.load({"a.pt": formats.zipped({"a/data.pkl": ""})})


@pytest.mark.parametrize("way", ["link", "soft link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(way, tmp_path):
    (other := tmp_path / "other.h5").write_bytes(formats.hdf5({"z": FLAT}))
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["actions"] = FLAT
        if way == "storage":
            file.create_dataset("states", (4, 2), "u1", external=[(str(other), 0, 8)])
        elif way == "virtual":
            layout = h5py.VirtualLayout(FLAT.shape, "f8")
            layout[:] = h5py.VirtualSource(str(other), "z", FLAT.shape)
            file.create_virtual_dataset("states", layout)
        else:
            file["door"] = link = h5py.ExternalLink(str(other), "z")
            file["states"] = link if way == "link" else h5py.SoftLink("/door")
    with pytest.raises(wl.InputError, match=r"'states'.*never followed"):
        wl.load(path)
    assert "Not followed" in said(wl.load(path, key="actions"))


def test_links_out_of_a_folder_are_not_followed(tmp_path):
    (folder := tmp_path / "runs").mkdir()
    np.save(folder / "a.npy", FLAT)
    np.save(tmp_path / "private.npy", FLAT)
    (folder / "b.npy").symlink_to(tmp_path / "private.npy")
    runs = wl.load(folder)
    assert runs.ids == ["a"] and "leave the folder: 'b.npy'" in said(runs)


def test_bombs_are_refused_before_they_are_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**16)
    with h5py.File(hollow := io.BytesIO(), "w") as file:
        file.create_dataset("states", (10**7, 4), "f8", chunks=True)
    zeros = {"x": np.zeros(10**6)}
    for files in (
        {"a.zip": formats.zipped({"a.csv": b"0\n" * 10**6})},
        {"a.h5": hollow.getvalue()},
        {"a.arrow": formats.arrow(zeros, "zstd")},
        {"a.parquet": formats.parquet(zeros)},
    ):
        with pytest.raises(wl.InputError, match="zip bomb"):
            wl.load(files)


def test_damaged_parquet_metadata_does_not_abort_the_process():
    content = formats.parquet({"z": FLAT})
    footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    refused = 0
    for place in range(footer, footer + 200):
        try:
            wl.load({"a.parquet": content[:place] + b"\0" + content[place + 1 :]})
        except wl.InputError:
            refused += 1
    assert refused


ENTITY = b'<!DOCTYPE gpx [<!ENTITY name "text">]><gpx><trk><name>&name;</name></trk></gpx>'
REFUSED = [
    ({"a.gpx": ENTITY}, "XML entities"),
    ({"a.gpx": formats.gpx()[:-30]}, "truncated"),
    ({"a.zip": formats.zipped({"../a.csv": "x\n1\n"})}, "would lie outside"),
    ({"a.zip": formats.zipped({"/a.csv": "x\n1\n"})}, "would lie outside"),
    ({"a.parquet": formats.d4rl()}, "starts as a .hdf5 file"),
    ({"a.parquet": formats.tra()}, "not a Parquet file"),
    ({"a.h5": formats.d4rl()[:-100]}, "truncated"),
    ({"a.safetensors": formats.tra()}, "not a safetensors file"),
    ({"a.json": b"[1, 2]"}, "not GeoJSON"),
    ({"a.tra": formats.tra()[:-20]}, "line 5 does not hold"),
    ({"a.tra": formats.tra().replace(b"3", b"4", 1)}, "announces 4 trajectories"),
    ({"a.ts": formats.ts()[:-20]}, "line 7 does not end in a label"),
    ({"a.ts": formats.tra()}, "no @data line"),
    ({"a.plt": formats.plt(FLAT)[:-20]}, "line 30 has 6 cells"),
    ({"a.csv": formats.porto().replace(b"]]", b"]", 1)}, "line 2, column 'POLYLINE'"),
    ({"info.json": LAYOUTS["lerobot v3"]["meta/info.json"]}, "Add its data/ folder"),
    ({"a.npy": written(np.save, FLAT), "b.npy": b""}, "b.npy: it is empty"),
    ({"a.npy": written(np.save, FLAT), "b.npy": written(np.save, FLAT.T)}, "differ in dimension"),
]


@pytest.mark.parametrize(("files", "message"), REFUSED, ids=[case[1] for case in REFUSED])
def test_broken_files_name_the_cause(files, message):
    with pytest.raises(wl.InputError, match=message):
        wl.load(files)
