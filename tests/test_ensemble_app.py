"""Ensembles on the command line, in a report and on their page."""

import json
import shlex
from pathlib import Path

import ensembles
import numpy as np
import pytest
from playwright.sync_api import expect
from test_app_browser import MARKUP

import warplens as wl
from warplens.app.report.ensemble import ensemble_report
from warplens.measures.settings import MEASURES


@pytest.fixture
def episodes(run, rng):
    """In the second, three particles of 40 go wrong at step 12."""
    prior = ensembles.tube(rng, 82, 30, 6).reshape(2, 41, 30, 6)
    prior[1] = ensembles.planted(rng, prior[1], [4, 9, 20], 12, 8)
    np.savez("world.npz", posterior=prior[:, 40], prior=prior[:, :40])
    return prior


def test_the_command_finds_the_episode_and_the_branch_unasked(run, episodes):
    code, out, err = run("ensemble world.npz --measure dtw --json")
    found = json.loads(out)
    distances = wl.DTWMeasure().pairwise(episodes[1, 40:], episodes[1, :40])
    assert code == 0 and "Of 2 episodes, posterior/1" in err
    assert found["value"] == pytest.approx(distances.mean())
    assert found["worst"]["id"] == f"prior/1/{distances.argmax()}"
    far = found["branches"][found["worst_branch"]]
    assert far["members"] == ["prior/1/4", "prior/1/9", "prior/1/20"]
    assert far["split_step"] in (12, 13)
    assert "take one branch" in run("ensemble world.npz --a posterior/0")[1]

    limit = distances.max() - 1
    assert run(f"ensemble world.npz --measure dtw --fail-above {limit}")[0] == 0
    failed = run(f"ensemble world.npz --measure dtw --fail-above {limit} --fail-on worst")[0]
    assert failed == run("compare a.npy b.npy --fail-above 0")[0] == 3


def test_the_report_command_takes_a_group_for_an_ensemble(run, episodes):
    assert run("report world.npz --a posterior/1 --b prior/1 -o found.html")[0] == 0
    assert "Branch 2 (3 particles, 7.5%)" in Path("found.html").read_text("utf-8")


def test_the_command_takes_two_files_either_way_round_and_refuses_clearly(run):
    lines = ("ensemble a.npy many.npy --json", "ensemble many.npy a.npy --json")
    one, other = (json.loads(run(line)[1]) for line in lines)
    assert one["value"] == pytest.approx(other["value"]) and len(other["distances"]) == 5
    matched = "ensemble many.npy many.npy --a * --method matched"
    assert json.loads(run(f"{matched} --match-by order --json")[1])["value"] == 0
    for line, message in {
        matched: "declared correspondence",
        "ensemble many.npy": "--a='0'",
        "ensemble a.npy many.npy --weights 1,2": "one for each of 5",
        "ensemble a.npy many.npy --weights size": "gives no weights",
        "ensemble a.npy many.npy --fail-on mode": "--fail-on cannot be",
    }.items():
        code, out, err = run(line)
        assert (code, out) == (1, "") and message in err


def test_every_measure_and_odd_ensembles_can_be_drawn(rng):
    x, y = (list(rng.normal(size=(n, 6, 2))) for n in (3, 4))
    odd = [np.zeros((1, 2)), np.zeros((1, 2)), rng.normal(size=(5, 2))]
    cases = [(x, y, wl.measure(key).fit(x)) for key in ("lcss", "hausdorff", "soft_dtw", "pdtw")]
    cases += [(a, b, wl.DTWMeasure()) for a, b in ((x[0], odd), (odd[:2], odd[:2]), (x, y[0]))]
    for a, b, measure in cases:
        study = wl.study_ensembles(a, b, measure)
        assert study.sentence.split(".")[0] in ensemble_report(study)
    for key in sorted(MEASURES.keys() - {"t2vec", "trjsr"}):
        study = wl.study_ensembles(x, y, wl.measure(key).fit(x)).completed()
        assert study.alignments.shape.shape == (4,) and np.isfinite(study.mean.distances).all()


@pytest.fixture(scope="module")
def served(folder):
    rng = np.random.default_rng(0)
    states = ensembles.planted(rng, ensembles.tube(rng, 1401, 30, 2), range(1, 43), 10, 12)
    np.savez(folder / "many.npz", states=states, ids=["truth", MARKUP, *map(str, range(1399))])
    return "sample:pendulum", "many.npz"


def sentence(visitor):
    return visitor.page.locator(".grid:not([inert]) > * .verdict h1:visible")


def click_at(visitor, heading, x, y):
    visitor.card(heading).last.scroll_into_view_if_needed()
    visitor.page.mouse.click(*visitor.point(heading, x, y))


def expect_opened(visitor, a, b):
    visitor.page.wait_for_function("!location.search.includes('page=')")
    assert (visitor.query["a"], visitor.query["b"]) == (a, b)
    visitor.turn_to("Ensemble")
    # Compare's plots stay pending, out of sight, if it is left before they are drawn.
    visitor.page.locator(".card[data-status=pending]:visible").first.wait_for(state="detached")


@pytest.mark.browser
def test_a_visitor_finds_the_rare_branch_and_opens_its_particles(server, visitor, run, tmp_path):
    runs = wl.load("sample:rollouts")
    measure = wl.recommended(runs[0], runs[-1]).fit(runs)
    study = wl.study_ensembles(runs[0], runs[2:66], measure)
    ensembles.open_page(visitor, server.url).settle(file="sample:rollouts")
    expect(sentence(visitor)).to_contain_text("Branch 2 (3 particles, 4.7%) leaves at step")
    assert visitor.figure("ensemble") == pytest.approx(study.comparison.value)
    command = " ".join(shlex.split(visitor.copy("command"))[1:])
    assert json.loads(run(f"{command} --json")[1])["value"] == visitor.figure("ensemble")
    exec(visitor.copy("Python"), copied := {})
    assert copied["study"].comparison.value == visitor.figure("ensemble")

    worst = study.comparison.worst
    visitor.field("particles").locator("tbody tr").first.press("Enter")
    expect_opened(visitor, "posterior/0", worst.id)
    rare = study.branches[1].medoid
    click_at(
        visitor,
        "The mean trajectory",
        study.mean.distances[rare],
        study.comparison.distances_y[rare],
    )
    expect_opened(visitor, "posterior/0", study.y[rare].id)
    click_at(visitor, "Distance matrix", 0, 63)
    expect_opened(visitor, study.y[study.comparison.distances_y.argmin()].id, worst.id)
    assert visitor.figure("ensemble") == pytest.approx(study.comparison.value)

    visitor.select("episode", "posterior/1")
    expect(sentence(visitor)).to_contain_text("Branch 1 (42 particles, 66%)")
    visitor.type("ensemble_a", "prior/0/*")
    visitor.select("ensemble_method", "matched")
    expect(visitor.page.get_by_role("alert")).to_contain_text("declared correspondence")
    visitor.select("match_by", "order")
    expect(visitor.card("Branch to branch")).to_have_attribute("data-status", "ready")
    matched = np.mean([measure.distance(runs[2 + k], runs[66 + k]) for k in range(64)])
    assert visitor.figure("ensemble") == pytest.approx(matched)

    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="Save report").click()
    download.value.save_as(path := tmp_path / "report.html")
    said = sentence(visitor).inner_text()
    visitor.go(Path(path).as_uri())
    expect(visitor.page.locator(".verdict h1")).to_have_text(said)
    expect(visitor.page.locator(".card[data-status=ready]")).to_have_count(7)


@pytest.mark.browser
def test_many_particles_become_a_raster_that_follows_the_zoom(server, visitor):
    ensembles.open_page(visitor, server.url, file="many.npz", ensemble_method="best")
    expect(visitor.page.get_by_text("ensemble_method cannot be 'best'")).to_be_visible()
    expect(sentence(visitor)).to_contain_text("Branch 2 (42 particles, 3%)")
    expect(visitor.field("remarks")).not_to_contain_text("joined the nearest", timeout=120_000)
    expect(visitor.field("particles")).to_contain_text(MARKUP)

    def await_raster_of_the_view():
        visitor.plot("Particles", _RASTER_FITS)

    await_raster_of_the_view()
    x, y = visitor.plot(
        "Particles",
        "['x', 'y'].map((xy) => plot.model.renderers.at(-2).data_source.data[xy + 's'][1].at(-1))",
    )
    before = visitor.plot("Particles", "plot.frame.x_range.span")
    visitor.zoom("Particles", (x - 0.2, y - 0.2), (x + 0.2, y + 0.2))
    visitor.card("Particles").get_by_role("button", name="Zoom out").wait_for()
    await_raster_of_the_view()
    assert visitor.plot("Particles", "plot.frame.x_range.span") < before / 4
    worst = visitor.page.locator("[data-name=farthest] .note").inner_text()
    click_at(visitor, "Particles", x, y)
    visitor.page.wait_for_function("!location.search.includes('page=')")
    assert visitor.query["b"] == worst


_RASTER_FITS = """new Promise((done, fail) => {
    const timer = setInterval(() => {
        const {image, dw} = plot.model.renderers[1].data_source.data, {x_range, bbox} = plot.frame;
        const fits = image[0]?.shape[1] === bbox.width && Math.abs(dw[0] / x_range.span - 1) < 1e-6;
        if (fits) done(clearInterval(timer));
    }, 50);
    setTimeout(() => fail(new Error("No raster of the view")), 120_000);
})"""
