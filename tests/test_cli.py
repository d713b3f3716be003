import csv
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import warplens as wl
from warplens.analysis.summary import summarize
from warplens.measures import MEASURES


def test_compare_uses_the_recipe_fitted_on_both_files(run):
    a, b = np.load("a.npy"), np.load("b.npy")
    expected = wl.recommended(a, b).fit([a, b]).compare(a, b)
    code, out, err = run("compare a.npy b.npy")
    assert code == 0
    assert f"Normalised DTW      {expected.value!r}" in out
    assert out.startswith(f"{wl.explain(a, b).sentence}\n{summarize(expected)}")
    assert "fitted on all 2 trajectories" in err


@pytest.mark.parametrize(
    ("flags", "name", "parameters"),
    [
        ("--measure dtw", "dtw", {}),
        ("--measure dtw --window 2", "dtw", {"window": 2}),
        (
            "--measure frechet --local-metric mahalanobis",
            "frechet",
            {"local_metric": "mahalanobis"},
        ),
        ("--measure pointwise --resample phase", "pointwise", {"resample": "phase"}),
        ("--measure erp --gap 1,2,3 --z-normalize", "erp", {"gap": [1, 2, 3], "z_normalize": True}),
        ("--measure lcss --delta 2", "lcss", {"delta": 2}),
        (
            "--measure dtw --max-slope 2 --boundary open_end",
            "dtw",
            {"max_slope": 2, "boundary": "open_end"},
        ),
        ("--window none --normalize none", "dtw", {"local_metric": "standardized"}),
        (
            "--radius 0 --local-metric cosine --normalize none",
            "dtw",
            {"local_metric": "cosine", "window": 0},
        ),
    ],
)
def test_json_matches_the_api(run, flags, name, parameters):
    runs = wl.load("many.npy")
    expected = wl.measure(name, **parameters).fit(runs).compare(runs[1], runs[3])
    printed = json.loads(run(f"compare many.npy --a 1 --b 3 --json {flags}")[1])
    assert (printed["value"], printed["diagnostics"]) == (expected.value, expected.diagnostics)


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_prints_flags_that_give_its_number_again(run, name):
    line = "compare many.npy --a 0 --b 1"
    code, out, err = run(f"{line} --measure {name} --local-metric standardized")
    flags = " ".join(word.rstrip(",") for word in err.split() if word.startswith("--"))
    assert (code, run(f"{line} {flags}")[1]) == (0, out)


def test_matrix_prints_and_writes_the_same_numbers(run):
    expected = wl.DTWMeasure().pairwise(np.load("many.npy"))
    printed = run("matrix many.npy --measure dtw")[1]
    assert_array_equal(np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1)[:, 1:], expected)
    run("matrix many.npy --measure dtw -o out.csv")
    assert Path("out.csv").read_text() == printed
    run("matrix a.npy many.npy -o out.npy")
    assert np.load("out.npy").shape == (1, 5)


def test_matrix_replaces_a_file_only_when_told(run):
    before = Path("a.npy").read_bytes()
    assert run("matrix many.npy -o a.npy")[0] == 1
    assert run("matrix many.npy flat.npy -o a.npy --force")[0] == 1
    assert Path("a.npy").read_bytes() == before
    assert run("matrix many.npy -o a.npy --force")[0] == 0
    assert np.load("a.npy").shape == (5, 5)


def test_ids_stay_text(run):
    np.savez("ids.npz", states=np.arange(12.0).reshape(2, 3, 2), ids=["=1+1", "\x1b[31m[bold]red"])
    header = next(csv.reader(io.StringIO(run("matrix ids.npz")[1])))
    assert header == ["id", "'=1+1", r"\x1b[31m[bold]red"]
    assert r"\x1b[31m[bold]red" in run("compare ids.npz")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare missing.npy b.npy", "missing.npy"),
        ("compare a.npy", "Name a second file"),
        ("compare a.npy flat.npy", "has 3 dimensions"),
        ("compare many.npy", "5 trajectories to choose from"),
        ("compare many.npy --a 0 --b 9", "No trajectory has the id '9'"),
        ("compare a.npy b.npy --max-delta 1", "no timestamps"),
        ("compare a.npy b.npy --measure frechet --window 3", "no meaning"),
        ("matrix many.npy -o out.xlsx", "must end in .csv"),
        ("matrix many.npy -o nowhere/out.csv", "cannot be written"),
    ],
)
def test_errors_go_to_stderr(run, line, message):
    code, out, err = run(line)
    assert (code, out) == (1, "")
    assert message in err.splitlines()[-1]


def test_the_installed_command_works_from_any_folder(tmp_path):
    command = [Path(sys.executable).with_name("warplens"), "compare", "sample:teaching", "--json"]
    printed = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert printed["diagnostics"]["ids"] == ["route", "other_speed"]


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("--boundary subsequence", {"boundary": "subsequence", "window": None}),
        ("--boundary open_end", {"boundary": "open_end", "window": None}),
        ("--multiscale-radius 3", {"multiscale_radius": 3, "window": None}),
        ("--space geometry=gaussian --local-metric cosine", {"local_metric": "cosine"}),
        ("--space geometry=manifold --local-metric cosine", {"local_metric": "cosine"}),
    ],
)
def test_flags_displace_the_parts_of_the_recipe_that_they_rule_out(run, flags, changes):
    a, b = np.load("a.npy"), np.load("b.npy")
    expected = wl.recommended(a, b).replace(**changes).fit([a, b]).compare(a, b)
    assert json.loads(run(f"compare a.npy b.npy --json {flags}")[1])["value"] == expected.value


def test_a_file_is_compared_with_itself(run):
    assert json.loads(run("compare a.npy a.npy --json")[1])["value"] == 0


def test_a_sample_without_its_usual_pair_asks_for_one(run):
    assert "Name one, as in --a='prior/0/0'" in run("compare sample:pendulum --key prior")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGINT.")
@pytest.mark.parametrize("busy", ["wl.Measure.pairwise", "os.fsync"])
def test_ctrl_c_ends_a_command_quietly_and_leaves_no_file(tmp_path, rng, busy):
    """While it computes, the stand-in swallows exceptions, as the compiler's callbacks do."""
    np.save(tmp_path / "many.npy", rng.normal(size=(5, 20, 3)))
    swallowed = "BaseException" if busy == "wl.Measure.pairwise" else "()"
    script = f"""
import contextlib, os, signal, time, warplens as wl
from warplens.app.cli import main
def interrupted(*_, **__):
    with contextlib.suppress({swallowed}):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(1)
signal.signal(signal.SIGINT, signal.default_int_handler)
{busy} = interrupted
main()
"""
    command = [sys.executable, "-c", script, "matrix", "many.npy", "-o", "d.npy"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode in (130, -signal.SIGINT) and "Traceback" not in ended.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["many.npy"]
