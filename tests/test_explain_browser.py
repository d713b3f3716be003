"""The mismatch explorer in Chromium, on the page and in a report."""

import numpy as np
import pytest
from browser import PATIENCE, Server
from playwright.sync_api import expect
from test_explain import STALLED, route

import warplens as wl
from warplens.app.report.pair import pair_report
from warplens.measures.embedding import EmbeddingMeasure

pytestmark = pytest.mark.browser
expect.set_options(timeout=1000 * PATIENCE)

MARKUP = '</script><img src="//x.invalid/x" onerror="console.error(1)">'
X_RANGE = "[plot.frame.x_range.start, plot.frame.x_range.end]"
ALONG = ("Aligned traces", "Residuals", "Cost along the path")


@pytest.fixture(scope="module")
def runs():
    states = STALLED.copy()
    states[100:115, 2] += 3
    columns, others = ["z0", "$$x$$", MARKUP, "z3"], [route() * (1 + k / 20) for k in range(1, 6)]
    events = {MARKUP: 105}
    return wl.Collection(
        wl.Trajectory(x, id=id, label=k % 2, columns=columns, rewards=x[:, 0], events=events)
        for k, (id, x) in enumerate(
            zip(["a", MARKUP, *"cdefg"], [route(), states, *others], strict=True)
        )
    )


def expect_zoomed_to(visitor, segment):
    def spans(heading, first, last):
        start, end = visitor.plot(heading, X_RANGE)
        return start <= first and last <= end and end - start < 60

    for heading in ALONG:
        assert spans(heading, *segment.rows), heading
    for heading in ("Cost matrix", "free space", "Lag"):
        assert spans(heading, *segment.steps_a), heading
    expect(visitor.card("Both trajectories").get_by_text("Zoom out")).to_be_visible()


def test_the_page_explains_zooms_brushes_mends_and_saves(runs, visitor, tmp_path):
    wl.save(runs, path := tmp_path / "runs.warplens")
    found, page = wl.explain(runs[0], runs[1], among=runs), visitor.page
    offset, stall = found.segments
    rows = page.locator(".segments tbody tr")
    with Server.panel(path) as server:
        visitor.open(server.url)
        expect(page.locator("h1")).to_have_text(found.sentence)
        rank = page.locator("[data-name=percentile]")
        expect(rank).to_contain_text(f"{found.standing.same_label.percentile:.0f} among same-label")
        assert visitor.figure("percentile") == found.standing.overall.percentile
        expect(rows).to_contain_text([MARKUP, "B stalls"])
        expect(page.locator(".recorded td", has_text=MARKUP)).to_have_count(1)

        rows.nth(1).get_by_role("button").press("Enter")
        visitor.settle(stretch="{},{}".format(*stall.rows))
        expect_zoomed_to(visitor, stall)
        expect(page.locator(".recorded header")).to_contain_text("B {}–{}".format(*stall.steps_b))
        page.get_by_role("button", name="Show all").click()
        visitor.settle(stretch=None, zoom=None)

        visitor.card("Aligned traces").scroll_into_view_if_needed()
        visitor.zoom("Aligned traces", (9.5, 1), (30.5, 1.5))
        visitor.settle(stretch="10,30")
        expect(rows.last).to_contain_text("Selection")
        assert visitor.plot("Cost matrix", X_RANGE)[1] < 60

        visitor.open(server.url, stretch="{},{}".format(*offset.rows))
        expect(rows.first).to_have_attribute("aria-current", "true")
        page.locator("[data-caution=absorption] button").click()
        visitor.settle(max_slope=3, stretch=None)
        expect(page.locator("[data-caution=absorption]")).to_have_count(0)

        with page.expect_download() as download:
            page.get_by_role("button", name="Save report").click()
        download.value.save_as(report := tmp_path / "report.html")
        assert "Traceback" not in server.log

    measure = wl.recommended(runs[0], runs[1]).replace(max_slope=3).fit(runs)
    found = wl.explain(runs[0], runs[1], measure)
    page.goto("about:blank")
    page.context.set_offline(True)
    visitor.go(report.as_uri())
    expect(page.locator("h1")).to_have_text(found.sentence)
    assert visitor.figure("distance") == found.result.value and MARKUP in page.title()
    expect(page.locator(".facts")).to_contain_text("max_slope: 3")
    expect(page.locator(".card")).to_have_count(7)
    page.wait_for_function("[...Bokeh.index].every((view) => view.has_finished())")
    rows.first.click()
    expect(visitor.card("Lag").get_by_text("Zoom out")).to_be_visible()
    expect_zoomed_to(visitor, found.segments[0])


class MeanMeasure(EmbeddingMeasure):
    key = title = "Means"

    def _embed(self, members):
        return np.array([member.valid_states.mean(axis=0) for member in members])


def test_a_measure_that_pairs_no_states_still_has_a_report(runs, visitor, tmp_path):
    (report := tmp_path / "report.html").write_text(pair_report(runs[0], runs[2], MeanMeasure()))
    visitor.go(report.as_uri())
    expect(visitor.page.locator("h1")).to_contain_text("pairs no states")
    expect(visitor.page.locator(".card")).to_have_count(2)
