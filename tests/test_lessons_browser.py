"""The Learn page in Chromium."""

import naive
import numpy as np
import pytest
from browser import PATIENCE, ROOT, Server, Visitor
from playwright.sync_api import expect

from warplens.analysis.lessons.boards import PLANE, SERIES
from warplens.analysis.lessons.course import LESSONS

pytestmark = pytest.mark.browser
expect.set_options(timeout=1000 * PATIENCE)

# The app, in which the file called "endless" never finishes loading.
SERVER = """
import threading
from warplens.app.selection import Selector
from warplens.app.serve import serve

select = Selector.select
def slowly(self, choices, *others):
    if choices.file == "endless":
        threading.Event().wait()
    return select(self, choices, *others)
Selector.select = slowly
serve(port=PORT)
"""
DRAWING = "1,1/7,1/13,1:1,3/7,4/13,3"


@pytest.fixture(scope="module")
def server(browser):
    with Server(["-c", SERVER], "/", ROOT, {}) as running:
        yield running
        assert "A computation failed" not in running.log


def settle(visitor, lesson="draw"):
    visitor.page.locator(f"article[data-lesson={lesson}][aria-busy=false]").wait_for()
    return visitor.page


def learn(visitor, server, **query):
    visitor.go(server.url, page="learn", **query)
    return settle(visitor, query.get("lesson", "draw"))


def point(page, side, k):
    return page.get_by_role("button", name=f"{side}’s point {k},")


def centre(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def curves(visitor):
    """As the link has them, once the handles and the five figures are seen to agree with it."""
    page = settle(visitor)
    a, b = PLANE.read(visitor.query.get("drawing", PLANE.opening))
    labels = page.locator(".handles > g").evaluate_all("all => all.map((each) => each.ariaLabel)")
    handles = [label.partition(" at ")[2].split(",") for label in labels]
    assert np.array(handles, float).tolist() == [*a.tolist(), *b.tolist()]
    costs = naive.cost_matrix(a, b)
    dtw = naive.dtw_table(costs)[-1, -1]
    expected = {
        "dtw": dtw,
        "dtw_normalized": dtw / len(naive.dtw_path(costs)),
        "discrete_frechet": naive.frechet_table(costs)[-1, -1],
        "frechet": naive.frechet(a, b),
        "hausdorff": naive.hausdorff(costs),
    }
    assert {name: visitor.figure(name) for name in expected} == pytest.approx(expected)
    return a, b


def test_points_are_dragged_added_and_removed_and_the_figures_follow(visitor, server):
    page = learn(visitor, server, drawing=DRAWING)
    assert visitor.figure("dtw") == 7
    start = centre(point(page, "B", 1))
    up = (start - centre(point(page, "A", 1))) / 3
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*(start + 4 * up), steps=25)
    page.mouse.up()
    assert curves(visitor)[1][1] == pytest.approx([7, 8], abs=0.03)
    assert visitor.figure("frechet") == pytest.approx(7, abs=0.03)

    # Far more changes than the server can answer one by one.
    point(page, "A", 0).evaluate(
        """el => { for (let k = 0; k < 60; k++)
            el.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowUp"})); }"""
    )
    assert curves(visitor)[0][0].tolist() == [1, 7]
    for key in ("Shift+ArrowLeft", "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert curves(visitor)[0].tolist() == [[0, 7], [3.5, 4], [7, 1], [13, 1]]
    for _ in range(3):
        page.keyboard.press("Delete")
    assert curves(visitor)[0].tolist() == [[0, 7], [13, 1]]
    expect(page.get_by_role("button", name="Remove")).to_be_disabled()

    page.mouse.dblclick(*(centre(point(page, "B", 1)) + centre(point(page, "B", 2))) / 2)
    assert curves(visitor)[1][2] == pytest.approx([10, 5.5], abs=0.05)
    point(page, "B", 1).dblclick()
    assert curves(visitor)[1][:, 0] == pytest.approx([1, 10, 13], abs=0.05)

    touch, start = page.context.new_cdp_session(page), centre(point(page, "B", 0))
    for kind, rise in (("Start", 0), ("Move", -1), ("Move", -2), ("End", None)):
        fingers = [] if rise is None else [dict(zip("xy", start + rise * up, strict=True))]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert curves(visitor)[1][0] == pytest.approx([1, 1], abs=0.05)

    page.get_by_role("button", name="Reset").click()
    curves(visitor)
    assert "drawing" not in visitor.query


def test_the_walk_and_the_tables_need_no_file(visitor, server):
    visitor.page.emulate_media(reduced_motion="reduce")
    page = learn(visitor, server, file="endless", drawing=DRAWING, walk="jog", setting=2.9)
    expect(page.get_by_text("Ignored the walk.")).to_be_visible()
    expect(page.get_by_role("heading", name="No way through")).to_be_visible()
    page.get_by_role("button", name="= Fréchet").press("Enter")
    expect(page.get_by_text("Ignored the walk.")).to_be_hidden()
    expect(page.get_by_role("heading", name="Free space")).to_be_visible()

    page.get_by_role("button", name="Step forward").click()
    expect(page.locator(".readout output")).to_have_text(["3", "5"])
    places = page.get_by_role("button", name="Play").evaluate(
        """async (play) => {
            const seen = new Set();
            for (play.click(); play.ariaLabel === "Pause"; await new Promise(requestAnimationFrame))
                seen.add(play.getRootNode().querySelector(".leash").getAttribute("d"));
            return seen.size;
        }"""
    )
    assert places == 1, "Under reduced motion, the leash does not glide"
    expect(page.locator(".readout output")).to_have_text(["2", "7"])
    page.get_by_role("button", name="Continuous Fréchet").click()
    settle(visitor).get_by_label("Place in the walk").press("End")
    expect(page.locator(".readout")).to_have_text("Leash2Longest so far3")

    page.get_by_role("link", name="Fill in the table").click()
    point(settle(visitor, "table"), "A", 0).press("ArrowUp")
    settle(visitor, "table")
    a, b = SERIES.read(visitor.query["drawing"])
    assert a[0] == SERIES.read(SERIES.opening)[0][0] + 1
    costs = np.abs(a[:, np.newaxis] - b)
    oracles = (naive.dtw_table, naive.dtw_path), (naive.frechet_table, naive.frechet_path)
    for table, (totals, path) in zip(page.locator(".table").all(), oracles, strict=True):
        expect(table.locator("data")).to_have_text([f"{each:g}" for each in totals(costs).flat])
        walked = table.locator(".walked").evaluate_all("all => all.map((each) => each.dataset.at)")
        assert walked == [f"{i},{j}" for i, j in path(costs)]
    table = page.locator(".table").first
    table.locator("[data-at='1,1']").click()
    (diagonal, below), (left, total) = naive.dtw_table(costs)[:2, :2].T
    working = f"{costs[1, 1]:g} + min({diagonal:g}, {left:g}, {below:g}) = {total:g}"
    expect(table.locator(".working")).to_have_text(working)
    expect(table.locator(".chosen data")).to_have_text(f"{min(diagonal, left, below):g}")
    expect(table.locator("data")).to_have_count(len(b) + 2)

    page.keyboard.press("PageUp")
    assert len(curves(visitor)[0]) == 3, "The drawing was kept"


def test_every_lesson_has_a_link_a_formula_and_a_control_and_fits_a_projector(browser, server):
    visitor = Visitor(browser, 1280, 720)
    page = learn(visitor, server, lesson="spike", setting=5.5)
    assert visitor.figure("frechet_c") == 5.5
    for key, lesson in LESSONS.items():
        expect(settle(visitor, key).locator("h1")).to_have_text(lesson.headline.text)
        assert page.locator("math").first.bounding_box()["width"] > 50
        page.get_by_role("slider").press("Home")
        settle(visitor, key)
        first = lesson.control.first
        for name in lesson.sweep.readings:
            assert visitor.figure(name) == lesson.sweep.at(name, first)
        assert visitor.query["lesson"] == key
        assert page.locator("article").bounding_box()["height"] <= 720 - 48
        page.keyboard.press("PageDown")

    expect(page.locator("aside")).to_be_hidden()
    page.get_by_label("Toggle sidebar").click()
    expect(page.get_by_role("navigation", name="Lessons")).to_be_hidden()
    for width in (360, 701):
        page.set_viewport_size({"width": width, "height": 720})
        for link in page.get_by_role("navigation", name="Pages").get_by_role("button").all():
            expect(link).to_be_in_viewport(ratio=1)
    visitor.close()
    assert visitor.faults == []


def test_the_way_back_says_when_it_leaves_the_arrows(visitor, server):
    """The last pair costs 9 on any path, so the cheapest path need not take the least maximum."""
    page = learn(visitor, server, lesson="table", drawing="3/2/4/0:3/1/1/9")
    page.locator("[data-at='3,3']").first.click()
    for _ in range(2):
        page.get_by_role("button", name="Step forward").click()
    expect(page.locator(".working")).to_contain_text(["Follow the arrow", "Off the arrow"])
