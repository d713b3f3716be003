"""The Explore page in Chromium."""

import csv
import json
import shlex

import numpy as np
import pytest
from playwright.sync_api import expect
from test_app_browser import MARKUP
from test_clusters import waves

import warplens as wl
from warplens.data.selection import take_steps

pytestmark = pytest.mark.browser

BUNDLE = "All trajectories"


@pytest.fixture(scope="module")
def served(folder):
    runs = waves((30, 20, 10))[0]
    extra = [wl.Trajectory(runs[0] + 30, id=MARKUP), wl.Trajectory(runs[5], id="copy")]
    wl.save([*runs, *extra], folder / "waves.warplens")
    np.save(
        folder / "long.npy", np.random.default_rng(0).normal(size=(300, 3000, 1)).cumsum(axis=1)
    )
    return "waves.warplens", "long.npy"


def fitted(runs):
    return wl.recommended(runs[0], runs[1]).replace(window=None).fit(runs)


def expect_sentence(visitor, text):
    expect(visitor.page.locator("h1:visible")).to_contain_text(text)


def look_at(visitor, view):
    visitor.field("explore_view").get_by_role("button", name=view).click()


def rows(visitor):
    return visitor.field("listing").locator("tbody tr")


def downloaded(visitor, name):
    with visitor.page.expect_download() as download:
        visitor.field(name).click()
    return download.value.path().read_text("utf-8-sig")


@pytest.fixture
def copied(visitor, run, folder, monkeypatch, capsys):
    """What the copied Python prints, and what the copied command does with --json."""
    monkeypatch.chdir(folder)

    def outputs():
        exec(visitor.copy("Python"), {})
        printed = capsys.readouterr().out.strip()
        return printed, json.loads(
            run(" ".join([*shlex.split(visitor.copy("command"))[1:], "--json"]))[1]
        )

    return outputs


def test_a_walk_through_a_collection(server, visitor, folder, copied):
    runs = wl.load(folder / "waves.warplens")
    measure, page = fitted(runs), visitor.page
    clustering = wl.cluster(runs, measure)
    visitor.go(server.url, page="explore", explore_clusters="many")
    expect_sentence(visitor, clustering.sentence)
    expect(page.get_by_text("clusters must be a whole number")).to_be_visible()
    expect(visitor.field("remarks")).to_contain_text("No window")
    expect(visitor.card("Map by distance")).to_contain_text("Rank correlation")
    assert visitor.figure("silhouette") == clustering.silhouette
    assert copied() == (repr(clustering), json.loads(clustering.text(".json")))

    for _ in "up", "down":
        visitor.field("listing").get_by_role("button", name="Cluster").press("Enter")
    expect(rows(visitor).first).to_contain_text(MARKUP)
    page.get_by_label("Next page").click()
    expect(rows(visitor)).to_have_count(12)
    visitor.type("explore_clusters", 2)
    expect_sentence(visitor, "form 2 clusters")
    visitor.settle(explore_clusters=2)
    x, y = visitor.plot(
        "Map", '["x", "y"].map((k) => plot.model.renderers[0].data_source.data[k][60])'
    )
    page.mouse.click(*visitor.point("Map", x, y))
    visitor.settle(a=MARKUP)

    look_at(visitor, "Review")
    expect_sentence(visitor, "1 outlier and 1 near-duplicate")
    rows(visitor).first.get_by_role("button", name="Keep").click()
    expect(rows(visitor).first.get_by_role("button", name="Drop")).to_be_visible()
    decisions = csv.DictReader(downloaded(visitor, "save_csv").splitlines())
    assert [row["id"] for row in decisions if row["decision"] == "drop"] == ["copy"]
    spared = wl.review(runs, measure).keeping(MARKUP)
    assert json.loads(downloaded(visitor, "save_json")) == json.loads(spared.text(".json"))
    rows(visitor).first.get_by_role("button", name="Drop").click()
    expect(rows(visitor).first.get_by_role("button", name="Keep")).to_be_visible()
    assert copied()[1]["drop"] == [MARKUP, "copy"]
    rows(visitor).last.click()
    visitor.settle(a="copy", b=5)

    look_at(visitor, "Neighbours")
    expect_sentence(visitor, "The nearest to A is 5, at 0")
    expect(rows(visitor)).to_have_count(50)
    assert copied()[1]["results"][0]["id"] == "5"

    look_at(visitor, "Segment")
    expect_sentence(visitor, "best matched")
    middle = runs["copy"].states.mean()
    visitor.settle().zoom("Segment of A", (3, middle), (12, middle))
    visitor.settle(explore_first=3, explore_last=12)
    expect_sentence(visitor, "Steps 3 to 12 of A are best matched by steps 3 to 12 of 5")
    third = wl.Index(runs, measure).find_segment(take_steps(runs["copy"], np.arange(3, 13)), 3)[2]
    assert repr(third) in copied()[0]
    rows(visitor).nth(1).get_by_role("button", name="Compare").click()
    expect(page.locator("[data-name=distance] data")).to_be_visible()
    visitor.settle(page=None, a="copy", b=third.id)

    visitor.turn_to("Explore")
    look_at(visitor, "Clusters")
    expect_sentence(visitor, "form 2 clusters")
    visitor.type("radius", 0)
    expect(visitor.field("remarks")).not_to_contain_text("No window")
    banded = wl.cluster(runs, measure.replace(window=0), n_clusters=2)
    expect(page.locator("[data-name=silhouette] data")).to_have_attribute(
        "value", repr(banded.silhouette)
    )
    expect(visitor.card("Distances").last).to_have_attribute("data-status", "ready")
    page.mouse.click(*visitor.point("Distances", 61, 61))
    visitor.settle(page=None, a=MARKUP, b=MARKUP)


def test_corridors_of_the_harbour(server, visitor, copied):
    runs = wl.load("sample:harbour")
    visitor.go(server.url, page="explore", file="sample:harbour", explore_view="corridors")
    expect_sentence(visitor, wl.traclus(runs).sentence)
    visitor.type("explore_epsilon", 600)
    visitor.field("explore_directed").locator("input").uncheck()
    expected = wl.traclus(runs, 600, directed=False)
    expect_sentence(visitor, expected.sentence)
    assert json.loads(downloaded(visitor, "save")) == expected.record()
    assert copied() == (repr(expected), expected.record())
    degrees_per_pixel = (
        "[plot.frame.x_scale, plot.frame.y_scale].map((s) => s.invert(1) - s.invert(0))"
    )
    x, y = visitor.settle().plot(BUNDLE, degrees_per_pixel)
    assert abs(y / x) == pytest.approx(np.cos(np.radians(40.7)), rel=0.02)


def test_a_long_job_can_be_cancelled_and_run_again(server, visitor):
    visitor.go(server.url, page="explore", file="long.npy")
    expect(visitor.page.get_by_text("Computing distances…")).to_be_visible()
    expect(rows(visitor)).to_have_count(50)
    visitor.page.get_by_role("button", name="Cancel").click()
    expect_sentence(visitor, "Stopped")
    visitor.settle().page.get_by_role("button", name="Run again").click()
    visitor.page.get_by_role("button", name="Cancel").click()
    expect_sentence(visitor, "Stopped")
