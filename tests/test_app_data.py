"""Opening, overriding, remedying and mapping data in the app, without a browser."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from test_app import as_npz, check_copied_code, select

import warplens as wl
from warplens.analysis.preview import preview
from warplens.app.choices import Choices
from warplens.app.fields import Upload
from warplens.app.files import shared_files, uploaded_files
from warplens.app.overrides import OPTIONS, parse_names, spelled
from warplens.app.preparation import Preparation
from warplens.app.selection import Selector

TABLE = "bird;t;x,1;y\n" + "".join(
    f"{bird};{t};{t + 1 + k},{t * t + 100};{k + 1},{107 * t + 100}\n"
    for k, bird in enumerate("uvw")
    for t in range(8)
)


@pytest.fixture
def folder(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    states = rng.normal(size=(6, 30, 4)).cumsum(axis=1)
    np.savez("old.npz", states=states, model="old")
    turned = states @ np.linalg.qr(rng.normal(size=(4, 4))).Q
    np.savez("new.npz", states=turned + 0.1 * rng.normal(size=states.shape), model="new")
    np.save("padded.npy", np.pad(states, ((0, 0), (0, 5), (0, 0))))
    np.save("plane.npy", states[..., :2])
    Path("birds.csv").write_text(TABLE)
    Path("loose").mkdir()
    for k, episode in enumerate(states):
        np.save(f"loose/{k}.npy", episode)
    return tmp_path


def uploaded(*paths):
    files = uploaded_files([(str(path), Path(path).read_bytes()) for path in paths], [])
    return {file.name: file for file in files}


BIRDS = {
    "id_column": ("bird",),
    "decimal": ",",
    "header": True,
    "state_columns": ("y", "x,1"),
    "label_column": "",
}


@pytest.mark.parametrize(
    "choices",
    [
        Choices("birds.csv", BIRDS, file_b="plane.npy", overrides_b={"max_steps": 20}),
        Choices("plane.npy", file_b="birds.csv", overrides_b=BIRDS | {"time_column": ("",)}),
        Choices("padded.npy", preparation=Preparation(("trim_zeros", "standardize"))),
        Choices("padded.npy", file_b="old.npz", preparation=Preparation(("trim_zeros",))),
        Choices("old.npz", file_b="new.npz", preparation=Preparation(map="procrustes")),
        Choices(
            "old.npz",
            file_b="new.npz",
            preparation=Preparation(("standardize",), "linear", ("0", "[2-4]")),
        ),
        Choices("old.npz", {"space": ("model=",)}, file_b="new.npz"),
        Choices("old.npz", {"space": ("geometry=correlated", 'model=a, "b"')}),
        Choices("loose", {"files": ("[1-3].npy",)}),
    ],
)
def test_a_url_and_copied_code_carry_all_that_was_done_to_the_data(folder, capsys, choices):
    files = shared_files(tuple(map(str, folder.iterdir())))
    selection = Selector().select(choices, files)
    assert replace(selection.choices, a=None, b=None) == choices and not selection.notices
    check_copied_code(selection, capsys)
    query = {name: str(value) for name, value in choices.to_query().items() if value is not None}
    assert Choices.from_query(query, pytest.fail) == choices


def test_copied_code_finds_an_uploaded_folder_and_loose_files(folder, capsys, monkeypatch):
    files = uploaded(*sorted(Path("loose").iterdir()))
    assert list(files) == ["loose"]
    check_copied_code(Selector().select(Choices("loose"), files), capsys)
    monkeypatch.chdir("loose")
    selection = Selector().select(Choices(), uploaded("4.npy", "0.npy", "2.npy"))
    assert selection.readings[0].runs.ids == ["0", "2", "4"]
    check_copied_code(selection, capsys)


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a.npy", "b.csv"], ["a.npy", "b.csv"]),
        (["/u/0.npy", "/u/1.npy", "/v/0.npy"], ["u", "v"]),
        (["main_data.hdf5", "metadata.json"], ["2 uploaded files"]),
        (["a.npy", "b.npy", "c.npy"], ["3 uploaded files"]),
    ],
)
def test_two_files_or_folders_are_a_and_b_and_more_are_one_folder(paths, names):
    assert [file.name for file in uploaded_files([(path, b"") for path in paths], [])] == names


def test_an_upload_of_too_much_is_refused_before_it_is_sent():
    refusals = []
    upload = Upload(name="upload", open=pytest.fail, refuse=refusals.append, most_bytes=4)
    for files in ([["a", 3]] * 3, [["a", 0]] * 20_001):
        assert upload.receive({"files": files}) == {"wants_more": False}
    assert "All that" in refusals[0] and "20,001 files" in refusals[1]


@pytest.mark.parametrize("names", [("",), ("a", "b c"), (" a", 'b,"c"', "d\ne")])
def test_any_names_survive_being_spelled(names):
    assert parse_names(spelled(names)) == parse_names(spelled(names, ", ")) == names


def test_each_data_field_of_a_url_stands_alone(folder):
    refusals = []
    query = {"file": "padded.npy", "max_steps": "40", "axes": "Q", "header": "maybe"}
    choices = Choices.from_query(
        query | {"fix": "nope,trim_zeros", "map": "linear"}, refusals.append
    )
    selection = Selector().select(choices, shared_files((str(folder / "padded.npy"),)))
    assert selection.choices.overrides == {"max_steps": 40}
    assert selection.choices.preparation == Preparation(("trim_zeros",))
    causes = ["header", "axes", "two spaces", "nope"]
    for notice, cause in zip([*refusals, *selection.notices], causes, strict=True):
        assert cause in notice


def test_a_change_that_cannot_be_read_keeps_the_previous_data(folder):
    files = shared_files((str(folder / "old.npz"),))
    before = Selector().select(Choices(a="3", settings={"radius": 2}), files).choices
    after = Selector().select(before.overriding("a", key=("nope",)), files, before)
    assert after.choices == before and "nope" in after.notices[0]


def test_an_ambiguous_file_is_a_question_whose_answer_opens_it(tmp_path, rng):
    content = as_npz(left=rng.normal(size=(2, 9, 3)), right=rng.normal(size=(3, 9, 4)))
    (path := tmp_path / "two.npz").write_bytes(content)
    selection = select(path)
    question = selection.opened.question
    assert question.answers == {"key": ("left", "right")} and selection.notices == []
    answered = Selector().select(question.answered("key", "right"), shared_files((str(path),)))
    assert answered.a.dim == 4 and answered.readings[0].runs.keys == ("left", "right")


def test_no_option_or_upload_reaches_a_file_that_was_not_named(folder):
    private = folder / "plane.npy"
    files = shared_files((str(folder / "loose"),))
    for option in OPTIONS:
        for path in (str(private), "../plane.npy", "../*"):
            choices = Choices.from_query({"file": "loose", option: path}, lambda _: None)
            selection = Selector().select(choices, files)
            assert selection.choices.overrides == {} and selection.a.dim == 4
    for name in (str(private), "plane.npy"):
        with pytest.raises(wl.InputError, match="empty"):
            uploaded_files([(name, b"")], [])[0].read()


def test_conflicting_files_are_refused_by_the_field(folder):
    selection = select(folder / "old.npz", folder / "new.npz", file_b="new.npz")
    assert selection.measure is None
    assert selection.problem.startswith("A and B differ in model: 'old' against 'new'.")


def test_a_and_b_follow_a_split_and_its_undoing(tmp_path):
    times = np.r_[0:10, 500:510]
    np.savez(path := tmp_path / "gaps.npz", states=np.ones((3, 20, 1)).cumsum(1), times=times)
    selector, files = Selector(), shared_files((str(path),))
    whole = selector.select(Choices(a="2"), files)
    asked = replace(whole.choices, preparation=Preparation(("split_at_gaps",)))
    split = selector.select(asked, files, whole.choices)
    assert (split.a.id, len(split.a), split.notices) == ("2/0", 10, [])
    undone = selector.select(replace(split.choices, preparation=Preparation()), files, asked)
    assert undone.a is whole.a and len(undone.a) == 20


def test_a_preview_thins_a_large_collection_and_keeps_the_ends(rng):
    runs = wl.Collection(rng.normal(size=(300, 2500, 2)))
    found = preview(runs, [runs[7]], ("time", "1"))
    assert len(found.curves.y.values) <= 22_100 and found.drawn < found.population == 300
    x, y = found.curves.curve(0)
    assert (x[[0, -1]].tolist(), found.curves.x.unit) == ([0, 2499], "steps")
    assert y[[0, -1]].tolist() == runs[7].states[[0, -1], 1].tolist()


def test_a_preview_of_gps_tracks_is_a_map():
    space = wl.LatentSpace(geometry="geographic")
    runs = wl.Collection([wl.Trajectory([[179, 60], [-179, 60]], space=space)])
    curves = preview(runs, [runs[0]], ("0", "1")).curves
    assert np.ptp(curves.curve(0)[0]) == 2 and curves.aspect == pytest.approx(0.5)


def test_the_compare_page_loads_nothing_of_the_data_page_or_of_heavy_readers():
    code = "import sys, warplens.app.shell, warplens.app.pages.compare; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    late = (
        "warplens.app.pages.data",
        "warplens.analysis.preview",
        "warplens.io.from_table",
        "h5py",
    )
    assert [name for name in loaded if name.startswith(late)] == []
