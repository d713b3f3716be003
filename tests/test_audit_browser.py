"""The Audit page, in Chromium."""

import json
import shlex

import numpy as np
import pytest
from browser import WARPLENS
from playwright.sync_api import expect
from test_app_browser import MARKUP, output_of
from test_audit import spoken

import warplens as wl
from warplens.data.trajectory import described

pytestmark = pytest.mark.browser
SLOWLY = {"timeout": 120_000}


@pytest.fixture(scope="module")
def served(folder):
    rng = np.random.default_rng(0)
    runs = spoken(rng, 24)
    runs = [described(run, metadata={**run.metadata, MARKUP: k % 2}) for k, run in enumerate(runs)]
    wl.save(wl.Collection(runs), folder / "spoken.warplens")
    np.save(folder / "long.npy", rng.normal(size=(10, 15_000, 2)).cumsum(axis=1))
    return "spoken.warplens", "long.npy"


def table(visitor, name):
    return visitor.page.locator(f"[data-table={name}][data-status=ready]")


def expect_sentence(visitor, audit):
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text(audit.sentence, **SLOWLY)


def test_the_page_audits_chooses_and_applies(server, visitor, folder):
    runs = wl.load(folder / "spoken.warplens")
    visitor.go(server.url, page="audit", audit_scores="nonsense", ask_kind="nonsense")
    expect_sentence(visitor, audit := wl.audit(runs))
    for found in audit.measures:
        row = table(visitor, "scores").get_by_role("row").filter(has_text=found.name)
        expect(row).to_contain_text(f"{found.retrieval.correct}/24")
    assert visitor.figure("baseline") == audit[audit.best_baseline].retrieval.accuracy.value
    hausdorff = table(visitor, "sensitivity").get_by_role("row").filter(has_text="Hausdorff")
    expect(hausdorff.get_by_role("img", name="runs backwards: 0 Expected: ignores")).to_be_visible()
    visitor.page.get_by_role("button", name="95% intervals").press("Enter")
    expect(table(visitor, "scores").locator(".interval").first).to_be_visible()

    visitor.select("audit_groups", MARKUP)
    visitor.type("audit_measures", "dtw, lcss")
    visitor.field("audit_twins").get_by_role("checkbox").check()
    audit = wl.audit(runs, ["dtw", "lcss"], groups=MARKUP, twins=True)
    expect(table(visitor, "twins")).to_contain_text(audit.twins.sentence, **SLOWLY)
    expect_sentence(visitor, audit)

    visitor.select("ask_aggregation", "worst")
    visitor.field("ignore_order").get_by_role("checkbox").check()
    best = table(visitor, "advice").locator("tbody tr").first
    expect(best).to_contain_text("HausdorffStandardisedNot audited", **SLOWLY)
    best.get_by_role("button").press("Enter")
    expect(best).to_contain_text("Your HausdorffStandardisedFinds the right label", **SLOWLY)
    expect(best.get_by_role("button")).to_have_text("In use")
    assert visitor.query.items() >= {"measure": "hausdorff", "ask_ignore": "order"}.items()

    record = json.loads(
        output_of(*WARPLENS, *shlex.split(visitor.copy("command"))[1:], "--json", folder=folder)
    )
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text(record["sentence"])
    assert record["measures"][0]["name"] == "Your Hausdorff" and record["twins"]
    scope = {}
    exec(visitor.copy("Python"), scope)
    assert scope["audit"].lead.value == record["lead"]["value"]

    table(visitor, "scores").get_by_role("button", name="Use LCSS").click()
    expect(table(visitor, "scores").locator("[aria-current] th span")).to_have_text(
        "LCSS", **SLOWLY
    )
    visitor.turn_to("Compare")
    value = audit["LCSS"].measure.distance(runs[0], runs[1])
    expect(visitor.page.locator("[data-name=distance] data")).to_have_attribute(
        "value", repr(value), **SLOWLY
    )
    visitor.turn_to("Audit")  # That stops Compare's jobs, which would write to a closed tab.
    expect(table(visitor, "advice")).to_be_visible(**SLOWLY)


def test_a_long_audit_shows_progress_and_can_be_cancelled(server, visitor):
    visitor.go(server.url, page="audit", file="long.npy")
    progress = visitor.page.locator(".progress").last
    expect(progress).to_contain_text("Auditing measures", **SLOWLY)
    progress.get_by_role("button", name="Cancel").click()
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text(
        "The audit was stopped.", **SLOWLY
    )
    progress.get_by_role("button", name="Run again").click()
    progress.get_by_role("button", name="Cancel").click()
    expect(progress).to_contain_text("Stopped", **SLOWLY)
    expect(table(visitor, "advice")).to_contain_text("Audit it before relying on it", **SLOWLY)

    visitor.go(server.url, page="audit", file="sample:teaching", audit_measures="dtw")
    expect_sentence(visitor, wl.audit(wl.load("sample:teaching"), "dtw"))
    visitor.page.locator("[data-table=advice][data-status=ready] tbody").wait_for()
