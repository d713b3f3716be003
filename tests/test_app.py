"""The app's logic, without a browser."""

import io
import json
import queue
import shlex
import threading

import numpy as np
import pytest
from typer.testing import CliRunner

import warplens as wl
from warplens.app import cli
from warplens.app.choices import Choices
from warplens.app.declarations import parse_setting
from warplens.app.fields import Picker, Upload
from warplens.app.files import shared_files, uploaded_files
from warplens.app.jobs import Job
from warplens.app.limits import check_interactive
from warplens.app.measure_settings import AppliedSettings
from warplens.app.pages.compare_options import Options
from warplens.app.selection import Selector
from warplens.app.serve import serve
from warplens.app.snippets import snippets
from warplens.errors import Cancelled
from warplens.measures import MEASURES
from warplens.measures.settings import from_settings, to_settings
from warplens.metrics import METRICS
from warplens.runtime import check_cancelled
from warplens.sample_data import SAMPLES

HOSTILE_IDS = ["-rf", 'it\'s $(a) "b"\n<b>', "007"]


def select(*paths, **choices):
    return Selector().select(Choices(**choices), shared_files(tuple(map(str, paths))))


def values(chosen, a, b):
    return {each.name: each.value for each in AppliedSettings(chosen, a, b, {}).settings()}


def as_npz(**arrays):
    np.savez(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


@pytest.fixture
def timed():
    return [wl.Trajectory(np.arange(11.0), times=np.arange(11) * step) for step in (1, 1.05)]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_opens_on_its_pair_under_the_recommended_recipe(name):
    selection, runs = select(file=f"sample:{name}"), wl.load(f"sample:{name}")
    a, b = (runs[id] for id in SAMPLES[name].pair)
    assert (selection.a.id, selection.b.id, selection.notices) == (a.id, b.id, [])
    assert selection.measure.distance(a, b) == wl.recommended(a, b).fit(runs).distance(a, b)


@pytest.mark.parametrize("measure", MEASURES)
def test_exactly_the_chosen_measures_settings_apply(timed, measure):
    settings = values({"measure": measure}, *timed)
    assert settings["measure"] == measure
    assert to_settings(from_settings(settings)) == settings


def test_an_untouched_window_follows_the_pair_and_a_touched_one_stays(timed):
    slow = wl.Trajectory(np.arange(11.0), times=np.arange(11) * 4)
    measure = from_settings(values({"window": "timestamp"}, timed[0], slow))
    assert measure.fit([slow]).distance(timed[0], slow) >= 0
    assert values({"max_delta": 0.7}, *timed)["max_delta"] == 0.7


def test_a_choice_without_meaning_gives_way_and_says_so(tmp_path, rng):
    np.save(path := tmp_path / "untimed.npy", rng.normal(size=(2, 9, 3)))
    selection = select(path, settings={"measure": "frechet", "local_metric": "cosine"})
    assert selection.flat_settings == to_settings(wl.FrechetMeasure(local_metric="standardized"))
    assert "needs Euclidean geometry" in selection.notices[0]
    selection = select(path, settings={"window": "timestamp"})
    assert selection.flat_settings["window"] == "band"
    assert "need timestamps" in selection.notices[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("radius", "-1"),
        ("radius", "2.5"),
        ("radius", "9" * 400),
        ("max_delta", "nan"),
        ("max_delta", "inf"),
        ("max_delta", ""),
        ("measure", "none"),
        ("clock", "Shared"),
        ("z_normalize", "yes"),
        ("gap", "1,,2"),
        ("gap", "nan"),
        ("max_slope", "4"),
        ("epsilon", "-1"),
        ("diagonal_weight", "0"),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, text):
    with pytest.raises(wl.InputError, match=name):
        parse_setting(name, text)


def test_each_field_of_a_url_stands_alone():
    refusals = []
    query = {"measure": "nope", "window": "7", "a": "007", "leash": "-1", "zoom": "1,2,3,4.5"}
    choices = Choices.from_query(query | {"clock": "x", "normalize": "none"}, refusals.append)
    options = Options.from_query(query | {"costs": "accumulated"}, refusals.append)
    assert choices == Choices(
        a="007", settings={"window": "band", "radius": 7, "normalize": "none"}
    )
    assert options == Options(costs="accumulated", zoom=(1, 2, 3, 4.5))
    assert len(refusals) == 3


def test_a_url_opens_no_file_that_the_operator_did_not_name(tmp_path, rng):
    np.save(private := tmp_path / "private.npy", rng.normal(size=(2, 9, 3)))
    selection = select(file=str(private), file_b=str(private), settings={"radius": 3})
    assert [reading.file.name for reading in selection.readings] == [
        f"sample:{next(iter(SAMPLES))}"
    ]
    assert len(selection.notices) == 1 and selection.choices.settings == {"radius": 3}


def test_a_bad_file_key_or_id_falls_back_with_a_notice(tmp_path):
    selection = select(tmp_path / "missing.npy", overrides={"key": "nope"}, b="nobody")
    assert selection.measure is not None
    for notice, cause in zip(selection.notices, ["missing.npy", "nope", "nobody"], strict=True):
        assert cause in notice


def test_two_served_files_of_one_trajectory_each_open_as_a_and_b(tmp_path, rng):
    for name in ("a.npy", "b.npy"):
        np.save(tmp_path / name, rng.normal(size=(9, 3)))
    assert select(tmp_path / "a.npy", tmp_path / "b.npy").choices.file_b == "b.npy"
    assert select(tmp_path / "a.npy").choices.file_b is None


def test_serve_refuses_a_bad_file_before_it_listens(tmp_path):
    with pytest.raises(wl.InputError, match=r"missing\.npy"):
        serve([str(tmp_path / "missing.npy")], port=0, address="127.0.0.1", show=False)


def test_files_of_one_name_stay_apart(rng):
    content = as_npz(states=rng.normal(size=(2, 9, 3)))
    files = uploaded_files([("x.npz", content), ("../x.npz", content)], [])
    files += uploaded_files([("-y.npz", content), ("x.npz", content)], ["x.npz", "x (2).npz"])
    assert [file.name for file in files] == ["x.npz", "x (2).npz", "-y.npz", "x (3).npz"]
    assert files[2].source == "./-y.npz"


def test_unequal_dimensions_are_a_problem_that_keeps_the_choices():
    selection = select(file="sample:pendulum", file_b="sample:teaching")
    assert selection.measure is None and "dimensions" in selection.problem
    assert selection.choices.file_b == "sample:teaching"


@pytest.mark.parametrize(
    "choices",
    [
        {"file": "named.npz", "a": HOSTILE_IDS[0], "b": HOSTILE_IDS[1]},
        {"file": "named.npz", "a": "007"},
        {"settings": {"measure": "frechet", "local_metric": "mahalanobis"}},
        {"file_b": "other.npy", "settings": {"measure": "pointwise", "resample": "phase"}},
        {
            "overrides": {"key": ("states",)},
            "file_b": "other.npy",
            "settings": {"radius": 2, "normalize": "none"},
        },
        {
            "overrides": {"key": ("obs",)},
            "file_b": "my 'runs'.npz",
            "overrides_b": {"key": ("states",)},
        },
        {
            "file_b": "my 'runs'.npz",
            "overrides_b": {"key": ("obs",)},
            "settings": {"window": "none"},
        },
        {"file_b": "my 'runs'.npz", "settings": {"measure": "discrete_frechet"}},
        {"file": "sample:pendulum", "settings": {"max_delta": 0.1 + 0.2, "precision": "float32"}},
    ],
)
def test_copied_code_gives_the_very_same_number(tmp_path, rng, capsys, choices):
    states, obs = rng.normal(size=(2, 3, 30, 5)).cumsum(axis=2)
    np.savez(runs := tmp_path / "my 'runs'.npz", states=states, obs=obs)
    np.savez(named := tmp_path / "named.npz", states=states, ids=HOSTILE_IDS)
    np.save(other := tmp_path / "other.npy", 3 * rng.normal(size=(25, 5)))
    selection = select(runs, other, named, **choices)
    assert selection.notices == []
    check_copied_code(selection, capsys)


@pytest.mark.parametrize(
    "settings",
    [
        *({"measure": key} for key in MEASURES),
        *({"measure": key, "z_normalize": True} for key in ("dtw", "pdtw", "lcss")),
        *({"local_metric": key} for key in METRICS if key != "haversine"),
        {"local_metric": "velocity", "base_metric": "mahalanobis", "velocity_weight": 0.1},
        {"local_metric": "belief", "divergence": "symmetric_kl", "measure": "edr"},
        {"measure": "erp", "gap": "-0.1", "boundary": "subsequence"},
        {"measure": "lcss", "delta": 0.2, "delta_unit": "seconds", "epsilon": 1 / 3},
        {"measure": "soft_dtw", "local_metric": "euclidean", "window": "itakura"},
        {"boundary": "open_end", "unmatched_cost": 0.3, "max_slope": 3},
        {"multiscale_radius": 0},
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
def test_copied_code_gives_the_very_same_number_under_any_measure(settings, capsys):
    selection = select(file="sample:pendulum", settings=settings)
    assert selection.notices == [] and settings.items() <= selection.flat_settings.items()
    check_copied_code(selection, capsys)


def check_copied_code(selection, capsys):
    shown = selection.measure.compare(selection.a, selection.b).value
    exec(snippets(selection)["Python"], {})
    assert float(capsys.readouterr().out) == shown
    program, *arguments = shlex.split(snippets(selection)["command"])
    run = CliRunner().invoke(
        cli.program_for(arguments), [*arguments, "--json"], catch_exceptions=False
    )
    assert program == "warplens" and json.loads(run.stdout)["value"] == shown


def test_a_pair_too_large_is_refused_with_an_estimate():
    check_interactive(wl.DTWMeasure(), *[wl.Trajectory(np.zeros((4000, 64)))] * 2)
    with pytest.raises(wl.InputError, match=r"50,000 × 50,000 steps would take about \d+ s"):
        check_interactive(wl.DTWMeasure(), *[wl.Trajectory(np.zeros(50_000))] * 2)


def test_the_limit_follows_the_measure_and_the_local_metric(rng):
    pair = [wl.Trajectory(states) for states in rng.normal(size=(2, 2950, 2))]
    geodesic = wl.GeodesicMetric(lambda z: 1 + (z**2).sum(axis=1))
    check_interactive(wl.DTWMeasure(local_metric="spherical"), *pair)
    for measure in (wl.TransportMeasure(), wl.DTWMeasure(local_metric=geodesic)):
        with pytest.raises(wl.InputError, match=f"{measure.title} on 2,950 × 2,950 steps"):
            check_interactive(measure, *pair)


def test_a_picker_searches_a_large_collection():
    runs = wl.Collection(wl.Trajectory([0], id=f"{k}", label=f"L{k % 7}") for k in range(12_000))
    picker = Picker(name="a", value="0", detail="", runs=runs, change=print)
    everything = picker.receive({"search": ""})
    assert len(everything["matches"]) == 200 and everything["more"]
    assert picker.receive({"search": "11999"})["matches"] == [["11999", "L1"]]
    assert picker.receive({"search": "l6"})["matches"][0] == ["6", "L6"]


def test_an_upload_is_assembled_from_pieces_and_capped_whatever_it_declares():
    opened, refusals = [], []
    upload = Upload(name="upload", open=opened.append, refuse=refusals.append, most_bytes=4)

    def send(size, *pieces):
        messages = [{"files": [["x.npy", size]]}, *({"piece": piece} for piece in pieces)]
        return [upload.receive(message)["wants_more"] for message in messages]

    assert send(4, b"ab", b"cd") == [True, True, False]
    assert send(5) == [False]
    assert send(3, b"abcde") == [True, False]
    assert opened == [[("x.npy", b"abcd")]] and len(refusals) == 2


class Loop:
    """Stands in for the event loop of one job."""

    def __init__(self):
        self.callbacks, self.finished = queue.Queue(), 0
        self.job = Job(self.callbacks.put, self.count)

    def count(self):
        self.finished += 1

    def turn(self):
        self.callbacks.get(timeout=30)()


def test_a_job_computes_once_for_equal_requests():
    loop, calls = Loop(), []
    assert loop.job(lambda x: calls.append(x) or -x, 2) is None
    loop.turn()
    assert loop.job(lambda x: calls.append(x) or -x, 2) == -2
    assert (calls, loop.finished) == ([2], 1)


def test_a_new_request_cancels_the_old_one():
    loop, started, stopped = Loop(), threading.Event(), threading.Event()

    def endless():
        started.set()
        try:
            while True:
                check_cancelled()
        except Cancelled:
            stopped.set()
            raise

    loop.job(endless)
    assert started.wait(30)
    loop.job(abs, -1)
    loop.turn()
    assert stopped.is_set() and loop.job(abs, -1) == 1


def test_a_result_that_arrives_after_a_new_request_is_dropped():
    loop = Loop()
    loop.job(abs, -1)
    late = loop.callbacks.get(timeout=30)
    loop.job(abs, -2)
    late()
    assert loop.job(abs, -2) is None and loop.finished == 0
    loop.turn()
    assert loop.job(abs, -2) == 2


def test_a_job_reports_refusals_as_they_are_and_faults_without_detail():
    loop = Loop()
    loop.job(wl.Trajectory, "text")
    loop.turn()
    assert "must be real numbers" in loop.job.error
    loop.job(int, "private")
    loop.turn()
    assert "ValueError" in loop.job.error and "private" not in loop.job.error
