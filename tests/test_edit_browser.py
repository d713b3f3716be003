"""The Edit page, and serving data from memory, as a visitor meets them."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import PATIENCE, Visitor
from numpy.testing import assert_allclose, assert_array_equal
from playwright.sync_api import expect

import warplens as wl
from warplens.app.pages.edit_options import Mark, Options
from warplens.app.serve import serve

MARKUP = '<img src="http://127.0.0.1:9/x">, $$x$$'
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def data():
    return {"swings": wl.load("sample:pendulum")[:14], "plain": np.ones((3, 9, 2)).cumsum(axis=1)}


@pytest.fixture(scope="module")
def url(data):
    app = serve(data, block=False)
    yield app.url
    app.stop()


def enter(visitor, url, **query):
    visitor.go(url, page="edit", **query)
    visitor.page.locator(".card[data-status=ready]").nth(3).wait_for()


def press(visitor, name):
    visitor.page.get_by_role("button", name=name, exact=True).click()


def downloaded(visitor, folder):
    with visitor.page.expect_download() as download:
        visitor.field("edit_download").get_by_role("button").first.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def copied(visitor, data):
    exec(visitor.copy("Python"), names := {"data": data})
    return names["edit"]


def figure(visitor, name):
    return visitor.page.locator(f"[data-name={name}] data")


@pytest.mark.browser
def test_a_visitor_edits_downloads_and_reloads(browser, visitor, url, data, tmp_path):
    enter(visitor, url, a="posterior/0", b="prior/0/5")
    page, runs = visitor.page, data["swings"]
    a, b = runs["posterior/0"], runs["prior/0/5"]
    measure, sentence = wl.recommended(a, b).fit(runs), page.get_by_role("heading", level=1)
    expect(visitor.card("Blended by index")).to_be_visible()
    # The answer to one change arrives while the next box is selected, and typing still replaces it.
    weight, timing = (page.locator(f"input#edit_{name}") for name in ("weight", "timing"))
    timing.select_text()
    weight.evaluate("(box) => { box.value = 0.25; box.dispatchEvent(new Event('change')); }")
    expect(timing).to_have_value("0.25")
    page.keyboard.type("1\n")
    expect(sentence).to_contain_text("25% B in shape and 100% in timing")
    saved = downloaded(visitor, tmp_path)
    (result,), expected = wl.load(saved), wl.blend(a, b, measure, 0.25, timing=1)
    assert_array_equal(result.states, expected.states)
    assert result.metadata == expected.metadata
    assert_array_equal(copied(visitor, data).states, expected.states)
    press(visitor, "Undo")
    visitor.settle(edit_weight=0.25, edit_timing=None)

    press(visitor, "Splice")
    expect(visitor.card("Cost of cutting")).to_have_attribute("data-status", "ready")
    expect(figure(visitor, "implausible")).to_have_text("0")
    page.mouse.click(*visitor.point("Cost of cutting", 40, 0.2))
    visitor.settle(edit_cut=40)
    visitor.type("edit_fade", 0)
    visitor.type("edit_cut_b", 60)
    expect(figure(visitor, "implausible")).to_have_text("1")
    markers = visitor.plot("Result", "plot.model.renderers[1].data_source.data.marker")
    assert markers.count("diamond") == 1
    assert_array_equal(copied(visitor, data).states, np.r_[a.states[:41], b.states[61:]])

    press(visitor, "Add to my collection")
    visitor.settle(file="swings-edited.warplens")
    expect(figure(visitor, "implausible")).to_have_text("1")  # The kept edit is no evidence.
    other = Visitor(browser)
    enter(other, url, file="swings-edited.warplens")
    expect(other.page.get_by_text("which is not open here")).to_be_visible()
    expect(other.field("file")).not_to_contain_text("edited")
    other.close()
    press(visitor, "Undo")
    visitor.settle(file="swings", b="prior/0/5")
    expect(visitor.field("file")).not_to_contain_text("edited")

    visitor.upload(saved)
    visitor.settle(file=saved.name, a=expected.id)
    visitor.select("file_b", "swings")
    visitor.settle(file_b="swings")
    press(visitor, "Retime")
    expect(sentence).to_contain_text("B’s clock")
    (again,) = wl.load(downloaded(visitor, tmp_path))
    assert_array_equal(again.states, expected.states)
    assert again.metadata["edit"]["earlier"][0]["weight"] == 0.25


@pytest.mark.browser
def test_a_visitor_marks_transfers_and_averages(visitor, url, data, tmp_path):
    enter(visitor, url, a="prior/0/1", edit_operation="transfer", edit_weight=7)
    page, sentence = visitor.page, visitor.page.get_by_role("heading", level=1)
    expect(page.get_by_text("weight must be a number from 0 to 1")).to_be_visible()
    expect(sentence).to_contain_text("A has no events yet")
    page.mouse.click(*visitor.point("Marks on A", 2.0, 0))
    expect(visitor.field("mark_0")).to_contain_text("step 40")
    for name, text in ("name", MARKUP), ("step", 60), ("last", 80):
        visitor.type(f"mark_{name}", text)
    press(visitor, "Mark this segment on A")
    expect(visitor.field("mark_1")).to_contain_text(MARKUP)
    visitor.select("edit_targets", "all")
    expect(figure(visitor, "moved")).to_have_text("28")
    labelled = wl.load(downloaded(visitor, tmp_path))
    assert labelled["prior/0/1"].metadata["segments"] == {MARKUP: [(60, 80)]}
    assert [run.events for run in copied(visitor, data)] == [run.events for run in labelled]
    press(visitor, "Add to my collection")
    expect(visitor.field("kept")).to_be_visible()
    assert all(run.events is None for run in data["swings"])

    visitor.select("file", "swings")
    visitor.settle(file="swings")
    press(visitor, "Average")
    expect(sentence).to_contain_text("The average of 6")
    objective = copied(visitor, data).metadata["edit"]["objective"]
    assert_allclose(visitor.figure("objective"), objective[-1])
    press(visitor, "Add to my collection")
    visitor.settle(file="swings-edited (2).warplens")
    visitor.select("measure", "hausdorff")
    expect(page.locator(".verdict [role=alert]")).to_contain_text("does not pair the steps")
    visitor.field("reset").click()
    press(visitor, "Compare it with A")
    expect(figure(visitor, "distance")).to_be_visible()
    assert visitor.query["b"] == "barycenter"


def test_the_options_survive_the_url():
    marks = Mark("a, b", MARKUP, 3, None), Mark("007", " x", 0, 9)
    options = Options("splice", timing=0.0, cut=0, medoid=True, marks=marks, x="time")
    assert Options.from_query(options.to_query(), pytest.fail) == options
    refusals, bad = [], {"edit_cut": "-1", "edit_marks": "a,b", "edit_amount": "x"}
    assert Options.from_query(bad | {"edit_fade": "3"}, refusals.append) == Options(fade=3)
    assert len(refusals) == 3


def test_serving_returns_inside_an_event_loop_and_stops(data):
    async def cell():
        return serve(data["plain"]), serve(list(data["swings"]))

    # On a thread, because a browser's driver may hold this one's loop.
    with ThreadPoolExecutor() as pool:
        apps = pool.submit(asyncio.run, cell()).result()
    for app in apps:
        address = urlsplit(app.url)
        assert address.hostname == "127.0.0.1" and app.url in app._repr_html_()
        with pytest.raises(OSError, match="in use"):
            serve(port=address.port, block=False)
        app.stop()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((address.hostname, address.port))


def test_data_that_cannot_be_served_is_refused_at_once(data):
    with pytest.raises(wl.InputError, match="loopback only"):
        serve(data, address="192.0.2.1")
    for broken in BytesIO(b"?"), None:
        with pytest.raises(wl.InputError, match="README"):
            serve({"README.md": broken}, block=False)
