"""What must hold on every page, and from one page to the next."""

import json
import logging
import re
import shlex
import subprocess
import sys
import threading
import weakref
from pkgutil import resolve_name
from unittest.mock import Mock, patch

import numpy as np
import pytest
from bokeh.models import ImportedStyleSheet
from browser import CARDS, Server, Visitor
from headless import PATIENCE, Visit
from tornado.websocket import WebSocketClosedError

from warplens.analysis.summary import figure
from warplens.app.components import Card, Component
from warplens.app.long_jobs import STOPPED
from warplens.app.shell import PAGES
from warplens.app.workload import refusing_if_slow
from warplens.errors import InputError
from warplens.io.writing import inert_text
from warplens.progress import stage

# A page, and what a link needs for it to start its longest job.
JOBS = {
    "compare": {},
    "ensemble": {"ensemble_b": "*"},
    "explore": {},
    "explore/review": {"explore_view": "review"},
    "explore/neighbours": {"explore_view": "neighbours"},
    "explore/segment": {"explore_view": "segment"},
    "edit": {"edit_operation": "average"},
    "audit": {"audit_measures": "dtw"},
}


def open_job(job, *files, **query):
    return Visit(*files, page=job.partition("/")[0], **JOBS[job], **query)


def walks(rng, *shape):
    return rng.normal(size=shape).cumsum(axis=-2)


def answer(visit):
    verdict = visit.settle().verdict
    return verdict.problem, verdict.sentence, verdict.figures, verdict.snippets


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("served"), np.random.default_rng(0)
    for name in ("few", "other", "unnamed"):
        np.save(folder / f"{name}.npy", walks(rng, 8, 20, 2))
    return folder


def test_no_page_brings_a_component_that_connected_browsers_would_not_know():
    def kinds(base):
        return [kind for own in base.__subclasses__() for kind in (own, *kinds(own))]

    for page in PAGES.values():
        resolve_name(page)
    assert {kind.__module__ for kind in kinds(Component)} == {Component.__module__}


def test_what_is_drawn_before_the_page_is_written_links_to_no_other_host():
    visit = Visit(page="data").settle()
    root = visit.verdict.get_root(visit.state._document)
    assert root.stylesheets and not list(root.select({"type": ImportedStyleSheet}))
    assert not any("://" in sheet or "@import" in sheet for sheet in root.stylesheets)


def test_an_uploaded_posterior_opens_against_its_own_rollout(rng):
    visit = Visit(page="data").settle()
    visit.upload("model.npz", posterior=walks(rng, 3, 20, 4), prior=walks(rng, 3, 5, 20, 4))
    assert (visit.settle().query["a"], visit.query["b"]) == ("posterior/0", "prior/0/0")


def test_ensemble_changes_the_file_only_if_nothing_was_chosen_and_says_so():
    visit = Visit(page="data").settle().turn_to("ensemble").settle()
    assert visit.query["file"] == "sample:rollouts"
    assert "the file is now" in visit.state.notices[0]
    visit = Visit(page="data").settle().send("measure", "pdtw").settle().turn_to("ensemble")
    assert (visit.settle().query["file"], visit.state.notices) == ("sample:pendulum", [])


def test_a_link_keeps_no_group_of_an_earlier_file():
    visit = Visit(page="ensemble", file="sample:pendulum", ensemble_b="prior/1/*").settle()
    assert visit.turn_to("data").settle().query["ensemble_b"] == "prior/1/*"
    assert "ensemble_b" not in visit.send("file", "sample:teaching").settle().query


def test_compares_lower_cards_come_without_word_from_the_browser(files):
    assert len(Visit(files / "few.npy").settle().parts(Card)) >= CARDS


def test_a_review_that_flags_nothing_can_rank_the_least_typical(run):
    visit = open_job("explore/review", file="sample:handover").settle()
    assert "outlier ratio of 1" in visit.fields["listing"][1]["shown"]["absence"]
    rows = visit.send("explore_ratio", "1").settle().fields["listing"][1]["shown"]["rows"]
    exec(visit.verdict.snippets["Python"].replace("print", ""), copied := {})
    assert [row["cells"][0] for row in rows] == [flag.id for flag in copied["review"].queue] != []
    command = " ".join(shlex.split(visit.verdict.snippets["command"])[1:])
    assert json.loads(run(f"{command} --json")[1])["drop"] == list(copied["review"].drop)


@pytest.mark.parametrize("page", ["compare", "ensemble", "explore"])
def test_a_copied_command_holds_no_control_characters(rng, page):
    ids = [f"é\x1b[201~\x03\t'\\$(a)\u202e{k}" for k in range(3)]
    visit = Visit(page="data", explore_view="neighbours").settle()
    visit.upload("odd.npz", states=walks(rng, 3, 20, 2), ids=ids).settle()
    command = visit.turn_to(page).settle().verdict.snippets["command"]
    assert command.isprintable() and inert_text(ids[0]).isprintable()
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {command}"]).decode()
    assert f"={ids[0]}\n" in words


def test_a_closed_tab_is_not_logged_but_other_faults_are(caplog):
    for fault in (WebSocketClosedError(), KeyError()):
        logging.getLogger("asyncio").error("Never retrieved", exc_info=fault)
    assert [record.exc_info[0] for record in caplog.records] == [KeyError]


def test_one_step_is_singular():
    assert [figure("", n, "", "steps")["unit"] for n in (1, 2)] == ["step", "steps"]


@pytest.mark.parametrize("job", JOBS)
def test_a_job_over_the_limits_is_refused_with_an_estimate(files, job, monkeypatch):
    monkeypatch.setattr("warplens.app.workload.LONGEST_JOB", 0)
    monkeypatch.setattr("warplens.app.limits.LONGEST_WAIT", 0)
    problem = open_job(job, files / "few.npy").settle().verdict.problem
    assert re.search(r"take (about )?[\d,]+ .* and the app stops at", problem)


def test_corridors_that_come_too_slowly_are_refused_with_an_estimate(files, monkeypatch):
    monkeypatch.setattr("warplens.app.workload.LONGEST_JOB", 0)
    monkeypatch.setattr("warplens.app.workload._WATCHED", 0)
    monkeypatch.setattr("warplens.analysis.corridors.partition._VALUES_PER_CALL", 1)
    visit = Visit(files / "few.npy", page="explore", explore_view="corridors")
    assert "TRACLUS on 8 trajectories could take 1 minute" in visit.settle().verdict.problem


def test_a_job_is_refused_for_its_pace_but_not_for_one_slow_spell(monkeypatch):
    def run(seconds):
        clock = [0]
        monkeypatch.setattr("warplens.app.workload.time", Mock(monotonic=lambda: clock[0]))
        with refusing_if_slow("It"), stage("", len(seconds)) as advance:
            for each in seconds:
                clock[0] += each
                advance(1)

    run([60, *[0.5] * 1000])
    with pytest.raises(InputError, match="It could take 34 minutes"):
        run([2] * 1000)


@pytest.mark.parametrize(
    ("job", "work"),
    [
        ("ensemble", "ensemble_findings.studied"),
        ("explore", "explore_survey.sample_distances"),
        ("edit", "edit_drafts.barycenter"),
    ],
)
def test_a_cancelled_job_says_so_and_runs_again(files, job, work, monkeypatch):
    started, released = threading.Event(), threading.Event()
    monkeypatch.setattr("warplens.app.pages.ensemble_findings._BUDGET", 0)  # No first answer.
    with patch(f"warplens.app.pages.{work}", lambda *_, **__: started.set() or released.wait()):
        visit = open_job(job, files / "few.npy")
        while not started.is_set():
            visit.step(0.01)
        assert visit.step(0.05).press("stop").settle().verdict.sentence == STOPPED
    released.set()
    assert answer(visit.press("restart")) == answer(open_job(job, files / "few.npy"))


@pytest.mark.parametrize("job", ["compare", "edit", "ensemble", "explore", "explore/review"])
def test_rapid_changes_end_as_a_fresh_visit_does(files, job, rng):
    named = files / "few.npy", files / "other.npy"
    visit = open_job(job, *named).settle()
    for turn in range(9):
        visit.send("measure", ["pointwise", "dtw"][turn % 2]).step(rng.uniform(0, 0.02))
        visit.send("file", named[turn // 3 % 2].name).step(rng.uniform(0, 0.02))
    assert answer(visit) == answer(Visit(*named, **visit.query))
    assert visit.verdict.sentence and visit.query["measure"] == "pointwise"


def test_no_link_opens_a_file_that_was_not_named(files):
    path = files / "unnamed.npy"
    links = dict.fromkeys(["file", "file_b", "measure", "files", "audit_measures"], path)
    visit = Visit(files / "few.npy", page="data", **links).settle()
    assert [each.file.name for each in visit.state.selection.readings] == ["few.npy"]
    assert len(visit.state.selection.readings[0].runs) == 8


def test_an_upload_is_private_and_goes_with_its_visitor(rng, monkeypatch):
    monkeypatch.setattr("warplens.app.jobs._WINDING_DOWN", 0.2)
    visit = Visit(audit_measures="dtw").settle().upload("mine.npz", states=walks(rng, 8, 20, 2))
    for page in ("compare", "ensemble", "explore", "audit", "data", "edit"):
        assert visit.settle().turn_to(page).settle().verdict.sentence
    visit.send("keep").settle()
    other = Visit(page="data", file="mine.npz").settle()
    assert all(name.startswith("sample:") for name in other.state.files)

    freed = threading.Semaphore(0)
    runs = [weakref.finalize(run, freed.release) for run in visit.state.selection.readings[0].runs]
    assert len(runs) == 9
    visit.state.close()
    del visit
    assert all(freed.acquire(timeout=PATIENCE) for _ in runs)


@pytest.mark.browser
def test_two_visitors_open_a_page_that_neither_arrived_on(browser, visitor, tmp_path, rng):
    np.savez(tmp_path / "turned.npz", states=walks(rng, 2, 20, 2), ids=["a\u202eb", "c"])
    other = Visitor(browser)
    with Server.warplens(tmp_path, "turned.npz") as served:
        for each in (visitor, other):
            each.go(served.url, page="data")
        for each in (visitor, other):
            each.page.get_by_role("cell", name="a\ufffdb").wait_for()
        for each in (visitor, other):
            each.turn_to("Learn")
            each.page.get_by_role("heading", name="Two curves").wait_for()
        visitor.page.get_by_role("link", name="Fill in the table").click()
        visitor.page.locator("article[data-lesson=table]").wait_for()
        assert "Warning" not in served.log  # As of models that were sent back whole.
        other.close()
        assert other.faults == []


def test_a_long_job_does_not_hold_up_the_exit():
    script = """
import itertools, threading, time, unittest.mock
from warplens.app.jobs import Job
from warplens.app.long_jobs import LongJob
from warplens.runtime import run_all
started = threading.Barrier(3)
tasks = itertools.chain([started.wait] * 2, itertools.repeat(lambda: time.sleep(0.01)))
state = unittest.mock.Mock(new_job=lambda *_: Job(print, print))
LongJob(state)(run_all, tasks, 2)
started.wait()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=PATIENCE)
