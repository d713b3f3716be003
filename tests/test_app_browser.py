"""The app as a visitor meets it: `panel serve app` in Chromium."""

import json
import re
import shlex
import subprocess
import sys
import urllib.error
import urllib.request

import numpy as np
import pytest
from browser import PATIENCE, WARPLENS, Server
from playwright.sync_api import expect

import warplens as wl
from warplens.analysis.summary import quantity, summarize
from warplens.analysis.walk import Walk
from warplens.app.limits import UPLOAD_BYTES
from warplens.measures import MEASURES
from warplens.sample_data import SAMPLES

pytestmark = pytest.mark.browser
expect.set_options(timeout=1000 * PATIENCE)

OPENING = next(iter(SAMPLES.values()))
MARKUP = '<img src="/x" onerror="console.error(1)"> ![i](/y) $$x$$ :material/home: @a{safe}'
PATH_DRAWN = "plot.model.renderers.at(-2).data_source.data.x.length > 0"
IMAGE = "plot.model.renderers[0].data_source.data"


@pytest.fixture(scope="module")
def long_pair(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "long.npy"
    np.save(path, np.random.default_rng(0).normal(size=(2, 1500, 4)).cumsum(axis=1))
    return path


@pytest.fixture(scope="module")
def server(browser, long_pair):
    with Server.panel(f"sample:{OPENING.name}", long_pair) as running:
        yield running
        assert not re.search(r'File ".*[/\\](app|core|warplens)[/\\]\w+\.py"', running.log)


def expect_distance(visitor, result):
    distance = visitor.page.locator("[data-name=distance]")
    expect(distance.locator("data")).to_have_attribute("value", repr(result.value))
    expect(distance.locator("h3")).to_have_text(result.diagnostics["title"])
    expect(visitor.page.locator(".facts")).to_contain_text(summarize(result))
    visitor.settle()


def expect_result(visitor, measure, a, b):
    expect_distance(visitor, result := measure.compare(a, b))
    distance = visitor.page.locator("[data-name=distance] data")
    expect(distance).to_have_text(quantity(result.value, digits=4))
    expect(visitor.page.locator("h1")).to_have_text(wl.explain(a, b, measure).sentence)
    assert visitor.figure("worst") == result.local_costs[result.bottleneck_index]
    assert visitor.figure("shape") == result.shape_distortion
    assert visitor.figure("timing") == result.timing_distortion
    path = visitor.plot("Cost matrix", "[...plot.model.tags[0].data.y]")
    assert path == pytest.approx(result.positions[:, 1].tolist(), abs=1e-3)
    return result


def expect_recommended(visitor, a, b, reference):
    return expect_result(visitor, wl.recommended(a, b).fit(reference), a, b)


def opening_pair():
    runs = wl.load(f"sample:{OPENING.name}")
    return runs[OPENING.pair[0]], runs[OPENING.pair[1]], runs


def notices(visitor):
    return visitor.page.locator(".notices [role=alert]")


def problem(visitor):
    return visitor.page.locator(".verdict [role=alert]")


def output_of(*arguments, folder=None):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_the_numbers_follow_the_measure_and_the_band(server, visitor):
    a, b, runs = opening_pair()
    expect_recommended(visitor.open(server.url), a, b, runs)

    visitor.select("window", "band")
    visitor.type("radius", 2)
    visitor.select("normalize", "none")
    expect_result(visitor, wl.DTWMeasure(local_metric="standardized", window=2).fit(runs), a, b)
    visitor.field("radius").get_by_role("slider").press("ArrowLeft")
    expect_result(visitor, wl.DTWMeasure(local_metric="standardized", window=1).fit(runs), a, b)

    visitor.select("measure", "discrete_frechet")
    visitor.select("local_metric", "cosine")
    expect_result(visitor, wl.DiscreteFrechetMeasure(local_metric="cosine", window=1), a, b)
    expect(visitor.card("Discrete free space")).to_be_visible()
    expect(visitor.field("normalize")).to_have_count(0)

    visitor.select("measure", "frechet")
    expect_result(visitor, wl.FrechetMeasure(local_metric="standardized").fit(runs), a, b)
    expect(notices(visitor)).to_contain_text("needs Euclidean geometry")
    expect(visitor.field("local_metric").locator("[value=cosine]")).to_be_disabled()
    expect(visitor.field("window")).to_have_count(0)

    visitor.select("measure", "pointwise")
    expect_result(visitor, wl.PointwiseMeasure(local_metric="standardized").fit(runs), a, b)
    visitor.field("reset").click()
    expect_recommended(visitor, a, b, runs)


def test_each_measure_draws_what_it_did(server, visitor):
    a, b, runs = opening_pair()
    visitor.open(server.url, local_metric="standardized", window="none", normalize="none")
    for key, kind in MEASURES.items():
        visitor.select("measure", key)
        result = kind(local_metric="standardized").fit(runs).compare(a, b)
        expect_distance(visitor, result)
        heading = "Expected alignment" if key.startswith("soft") else "Cost matrix"
        walk, legend = Walk.of(result), visitor.card(heading).locator(".legend")
        path = visitor.plot(heading, "[...plot.model.tags[0].data.y]")
        assert path == pytest.approx(walk.positions[:, 1].tolist(), abs=1e-3)
        dots = visitor.plot(heading, "plot.model.renderers[3].data_source.data.x.length")
        assert dots == (0 if kind.is_monotone else len(result.alignment))
        expect(legend.get_by_text("Skip A")).to_have_count(min(len(result.skipped[0]), 1))
        expect(legend.get_by_text("Witness pair")).to_have_count(int(key == "hausdorff"))
        if result.ledger is not None:
            profile = "Cost along the path" if kind.is_monotone else "Cost of each pair"
            total = visitor.plot(profile, "plot.model.tags[0].data.sum.at(-1)")
            assert total == pytest.approx(sum(map(np.sum, result.ledger)), rel=1e-6)


def test_optional_numbers_flags_and_nested_metrics_reach_the_url_and_come_back(server, visitor):
    a, b, runs = opening_pair()
    visitor.open(server.url, measure="lcss")
    suggested = wl.LCSSMeasure(local_metric="standardized").fit(runs).epsilon
    expect(visitor.field("epsilon").get_by_role("textbox")).to_have_value(str(suggested))
    expect(visitor.field("delta")).to_be_hidden()
    visitor.field("more").click()
    visitor.type("delta", 4)
    visitor.field("z_normalize").get_by_role("checkbox").check()
    visitor.select("local_metric", "velocity")
    visitor.select("base_metric", "cityblock")
    metric = wl.VelocityAugmentedMetric(base_metric="cityblock")
    measure = wl.LCSSMeasure(local_metric=metric, delta=4, z_normalize=True)
    expect_distance(visitor, measure.fit(runs).compare(a, b))
    visitor.type("epsilon", 50)
    visitor.type("leash", 9)
    visitor.settle(epsilon=50.0, leash=9.0, delta=4.0, z_normalize=True)

    visitor.open(server.url, **visitor.query)
    expect_distance(visitor, measure.replace(epsilon=50).compare(a, b))
    expect(visitor.field("more")).to_contain_text("2 changed")
    visitor.type("delta", "")
    visitor.settle(delta=None)
    expect(visitor.field("window").locator("select")).to_have_value("timestamp")

    visitor.select("measure", "erp")
    visitor.select("boundary", "subsequence")
    visitor.type("gap", "0.5")
    erp = wl.ERPMeasure(local_metric=metric, z_normalize=True, gap=0.5, boundary="subsequence")
    expect_distance(visitor, erp.compare(a, b))


def test_lcss_without_a_match_still_plays_and_open_ends_are_marked(server, visitor):
    visitor.open(server.url, file="sample:handover", measure="lcss", epsilon=0)
    assert visitor.figure("distance") == 1
    expect(visitor.page.locator("[data-name=shape]")).to_contain_text("no states are paired")
    expect(visitor.card("Lag")).to_have_attribute("data-absence", "No states are paired")
    visitor.page.get_by_role("slider", name="Pair along the alignment").fill("7")
    expect(visitor.page.locator("output[name=a]")).to_have_text("skips 7")
    expect(visitor.page.locator("output[name=cost]")).to_have_text("–")

    visitor.select("measure", "dtw")
    visitor.select("boundary", "subsequence")
    runs = wl.load("sample:handover")
    measure = wl.recommended(runs[0], runs[1]).replace(window=None, boundary="subsequence")
    result = measure.fit(runs).compare(*(runs[id] for id in SAMPLES["handover"].pair))
    expect_distance(visitor, result)
    ends = visitor.plot("Cost matrix", "plot.model.renderers[1].data_source.data")
    assert sum(ends["top"]) - sum(ends["bottom"]) == len(result.skipped[1]) > 0


def test_the_table_waits_to_be_seen_then_gives_every_measure_and_switches(server, visitor):
    a, b, runs = opening_pair()
    visitor.open(server.url, local_metric="cityblock", window="none", normalize="none")
    table = visitor.page.locator(".measures")
    expect(table.locator("data:not([value])")).to_have_count(len(MEASURES))
    table.scroll_into_view_if_needed()
    for key, kind in MEASURES.items():
        row = table.locator(f"[data-measure={key}]")
        if kind.needs_euclidean:
            expect(row).to_contain_text("needs Euclidean geometry")
            continue
        measure = kind(local_metric="cityblock").fit(runs)
        expect(row.locator("data")).to_have_attribute("value", repr(measure.compare(a, b).value))
        expect(row.locator(".metric")).to_have_text("Yes" if measure.is_metric else "No")
    table.locator("[data-measure=erp]").click()
    expect_distance(visitor, wl.ERPMeasure(local_metric="cityblock").compare(a, b))
    expect(table.locator("[aria-current]")).to_have_attribute("data-measure", "erp")


def test_a_metric_from_python_is_offered_and_has_no_command(visitor, tmp_path):
    metrics = f"metrics = {{{MARKUP!r}: lambda x, y: abs(x - y).max()}}\n"
    start = "from warplens.app.serve import serve\n"
    start += "serve('sample:teaching', metrics=metrics, port=PORT)"
    with Server(["-c", metrics + start], "/", tmp_path, {}) as served:
        visitor.open(served.url).select("local_metric", MARKUP)
        runs = wl.load("sample:teaching")
        a, b = (runs[id] for id in SAMPLES["teaching"].pair)
        shown = expect_result(visitor, wl.recommended(a, b).replace(local_metric="chebyshev"), a, b)
        assert float(output_of("-c", metrics + visitor.copy("Python"))) == shown.value
        expect(visitor.page.get_by_role("button", name="Copy as command")).to_have_count(0)


def test_the_path_appears_exactly_when_epsilon_reaches_the_distance(server, visitor):
    runs = wl.load("sample:teaching")
    distance = wl.FrechetMeasure().distance(runs["route"], runs["backtrack"])
    visitor.open(server.url, file="sample:teaching", b="backtrack", local_metric="euclidean")
    assert visitor.figure("frechet") == distance
    caption = visitor.card("Continuous free space").locator(".caption")

    def expect_path(is_there):
        expect(caption).to_contain_text("A path gets through" if is_there else "No path")
        assert visitor.plot("free space", PATH_DRAWN) == is_there

    expect_path(True)
    slider = visitor.field("leash").get_by_role("slider")
    slider.press("ArrowLeft")
    expect_path(False)
    slider.press("ArrowRight")
    expect_path(True)
    assert "leash" not in visitor.query
    visitor.type("leash", np.nextafter(distance, 0))
    expect_path(False)
    visitor.field("leash").get_by_role("button").click()
    expect_path(True)

    mark = visitor.field("leash").locator(".mark").bounding_box()
    visitor.page.mouse.move(mark["x"] - 50, mark["y"] + 10)
    visitor.page.mouse.down()
    expect_path(False)
    visitor.page.mouse.move(mark["x"] - 1, mark["y"] + 10, steps=3)
    visitor.page.mouse.up()
    expect_path(True)
    visitor.settle(leash=None)


def test_one_cursor_links_the_views_and_play_moves_it(server, visitor):
    result = expect_recommended(visitor.open(server.url), *opening_pair())
    cursors = visitor.page.locator(".cursor .guides")
    before = cursors.evaluate_all("all => all.map(guides => guides.getAttribute('d'))")
    i, j = result.alignment[40]
    visitor.page.mouse.move(*visitor.point("Cost matrix", i, j))
    expect(visitor.page.locator("output[name=a]")).to_have_text(f"step {i}")
    expect(visitor.page.locator("output[name=b]")).to_have_text(f"step {j}")
    leash = visitor.page.locator("output[name=cost]").inner_text().split()[0]
    assert float(leash) == pytest.approx(result.local_costs[40], rel=1e-3)
    after = cursors.evaluate_all("all => all.map(guides => guides.getAttribute('d'))")
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 7

    position = visitor.page.get_by_role("slider", name="Pair along the alignment")
    position.fill(str(len(result.alignment) - 6))
    visitor.page.get_by_role("button", name="Play").click()
    expect(position).to_have_value(str(len(result.alignment) - 1))


def test_zooming_rasters_again_and_the_url_restores_the_view(server, visitor, long_pair):
    visitor.open(server.url, file=long_pair.name, b="1")
    frame = visitor.plot("Cost matrix", "[plot.frame.bbox.height, plot.frame.bbox.width]")
    assert visitor.plot("Cost matrix", f"{IMAGE}.image[0].shape") == pytest.approx(frame, abs=1)

    visitor.type("radius", 500)
    visitor.type("leash", 1.5)
    visitor.select("y", "2")
    visitor.page.get_by_role("button", name="Accumulated").click()
    visitor.page.get_by_role("button", name="Toggle theme").click()
    visitor.settle(radius=500, leash=1.5, y=2, costs="accumulated", theme="dark")
    visitor.zoom("Cost matrix", (600, 600), (700, 720))
    visitor.page.wait_for_url(re.compile("zoom="))

    def view():
        visitor.settle()
        cells = visitor.plot("Cost matrix", f"[{IMAGE}.dh[0], {IMAGE}.dw[0]]")
        assert visitor.plot("Cost matrix", f"{IMAGE}.image[0].shape") == cells
        assert cells == pytest.approx([120, 100], abs=12)
        leash = visitor.field("leash").get_by_role("textbox").input_value()
        start = visitor.plot("free space", "plot.model.x_range.start")
        return visitor.figure("distance"), cells, leash, round(start, 3), visitor.query

    seen = view()
    visitor.open(server.url, **visitor.query)
    assert view() == seen
    expect(visitor.page.locator(".frame > header")).to_have_css(
        "background-color", "rgb(23, 28, 39)"
    )
    visitor.card("Cost matrix").get_by_role("button", name="Zoom out").click()
    visitor.settle(zoom=None)

    profile = visitor.card("Cost along the path")
    profile.evaluate("card => card.scrollIntoView({block: 'center'})")
    visitor.zoom("Cost along the path", (100, 1), (900, 4))
    expect(profile.get_by_role("button", name="Zoom out")).to_be_visible()
    visitor.type("radius", 400)
    expect(profile.get_by_role("button", name="Zoom out")).to_be_hidden()


def test_a_bad_link_keeps_its_good_fields_and_an_error_has_a_way_out(server, visitor, long_pair):
    runs = wl.load("sample:teaching")
    visitor.open(server.url, file="sample:teaching", file_b=long_pair, radius="x", normalize="none")
    expect(notices(visitor)).to_contain_text("radius must be a whole number")
    expect(notices(visitor)).to_contain_text("is not open here")
    expect(visitor.page.locator("[data-name=distance] h3")).to_have_text("Raw DTW")

    visitor.type("b", "sparse")
    visitor.settle(b="sparse").select("window", "timestamp")
    visitor.type("max_delta", 0)
    expect(problem(visitor)).to_contain_text("leaves no path")
    expect(visitor.page.locator(".card[data-status=ready]")).to_have_count(0)
    expect(visitor.field("max_delta").get_by_role("textbox")).to_have_value("0")
    visitor.type("max_delta", "soon")
    expect(notices(visitor)).to_contain_text("must be a number")
    expect(visitor.field("max_delta").get_by_role("textbox")).to_have_value("0")
    problem(visitor).get_by_role("button").click()
    expect_recommended(visitor, runs["route"], runs["sparse"], runs)


def test_uploads_good_and_bad(server, visitor, tmp_path, rng):
    def save(name, states):
        np.save(tmp_path / name, states)
        return tmp_path / name

    # B takes more than one piece to upload.
    a, b = rng.normal(size=(40, 300)), rng.normal(size=(1000, 300))
    visitor.open(server.url).upload(save("a.npy", a))
    expect(notices(visitor)).to_contain_text("Upload another file for B")
    visitor.upload(save("b.npy", b))
    expect_recommended(visitor, a, b, [a, b])
    expect(visitor.field("fit")).to_contain_text("all 2 trajectories in both files")
    visitor.type("radius", 7)
    measure = wl.recommended(a, b).replace(window=7).fit([a, b])
    shown = expect_result(visitor, measure, a, b).value

    assert float(output_of("-c", visitor.copy("Python"), folder=tmp_path)) == shown
    arguments = shlex.split(visitor.copy("command"))[1:]
    assert json.loads(output_of(*WARPLENS, *arguments, "--json", folder=tmp_path))["value"] == shown

    (cut := tmp_path / "cut.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:500])
    (empty := tmp_path / "empty.npy").touch()
    (misspelt := tmp_path / "misspelt.csv").write_text("t,x\n0,1\n1,2\n2,oops\n")
    with (huge := tmp_path / "huge.npy").open("wb") as sparse:
        sparse.truncate(UPLOAD_BYTES + 10**6)
    nan = save("nan.npy", [[0, 1], [np.nan, 2], [3, 4]])
    for path in (cut, empty, misspelt, nan):
        with pytest.raises(wl.InputError) as refusal, path.open("rb") as file:
            wl.load(file, name=path.name)
        visitor.upload(path)
        expect(notices(visitor)).to_have_text(str(refusal.value))
    visitor.upload(huge)
    expect(notices(visitor)).to_contain_text("uploads stop at 200 MB")
    expect_result(visitor, measure, a, b)

    visitor.upload(tmp_path / "a.npy", save("narrow.npy", a[:, :3]))
    expect(problem(visitor)).to_contain_text("dimensions")
    visitor.upload(save("vast.npy", np.zeros((2, 60_000, 1), np.float32)))
    expect(problem(visitor)).to_contain_text("would take about")
    assert visitor.query["radius"] == "7"


def test_users_text_stays_text(server, visitor, tmp_path, rng):
    ids = [f"{MARKUP} 1", f"{MARKUP} 2", "007"]
    path = tmp_path / '<img src=x onerror="console.error(2)">.npz'
    states = rng.normal(size=(3, 20, 2)).cumsum(axis=1)
    np.savez(path, states=states, ids=ids, labels=[MARKUP] * 3, columns=[MARKUP, "$$y$$"])
    runs = wl.load(path)
    visitor.open(server.url).upload(path)
    expect_recommended(visitor, runs[0], runs[1], runs)
    expect(visitor.page.locator("dd").first).to_contain_text(ids[0])

    visitor.field("b").get_by_role("combobox").click()
    options = visitor.field("b").get_by_role("option")
    expect(options.locator("span")).to_have_text(ids)
    options.last.click()
    expect_recommended(visitor, runs[0], runs["007"], runs)
    assert visitor.query["b"] == "007"

    other = wl.recommended(runs[0], runs[1]).fit(runs).compare(runs[0], runs[1])
    visitor.page.locator(".main-scroll").evaluate("all => all.scrollTo(0, all.scrollHeight)")
    dot = visitor.point("Shape against timing", other.shape_distortion, other.timing_distortion)
    visitor.page.mouse.move(*dot)
    expect(visitor.page.locator(".bk-tooltip-content")).to_contain_text(ids[1])
    expect(visitor.page.locator("img:not(.logo)")).to_have_count(0)
    visitor.page.mouse.click(*dot)
    visitor.settle(b=ids[1])


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (1280, 720)])
def test_the_centre_of_the_page_is_above_the_fold(server, visitor, width, height):
    visitor.page.set_viewport_size({"width": width, "height": height})
    visitor.open(server.url)
    left, right = (visitor.card(name).bounding_box() for name in ("Cost matrix", "free space"))
    player = visitor.page.locator(".player").bounding_box()
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    assert right["x"] + right["width"] < width
    assert left["y"] + left["height"] <= player["y"] <= height - player["height"]


def test_the_command_serves_from_any_folder_under_both_loopback_names(browser, visitor, tmp_path):
    mask = np.array([[1, 1, 0, 1, 1], [0, 0, 1, 0, 0]], bool)
    np.savez(tmp_path / "tiny.npz", states=np.arange(10.0).reshape(2, 5, 1), mask=mask)
    runs = wl.load(tmp_path / "tiny.npz")
    with Server.warplens(tmp_path, "tiny.npz") as served:
        for url in (served.url, served.url.replace("127.0.0.1", "localhost")):
            expect_recommended(visitor.open(url), runs[0], runs[1], runs)
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(f"{served.url}tiny.npz")


@pytest.mark.realdata
def test_real_latents_open_and_compare(data_folder, visitor):
    speech = data_folder / "latent" / "fsdd_wav2vec2_layer6.npz"
    world = data_folder / "latent" / "pendulum_rssm_seed0_step1000.npz"
    with Server.panel(speech, world) as served:
        runs = wl.load(speech)
        visitor.open(served.url).type("b", runs.ids[-1])
        expect_recommended(visitor, runs[0], runs[-1], runs)

        runs = wl.load(world)
        visitor.select("file", world.name)
        visitor.settle(file=world.name).type("b", "prior_particles/0/3")
        expect_recommended(visitor, runs[0], runs["prior_particles/0/3"], runs)
        runs = wl.load(world, key="obs")
        visitor.select("key", "obs")
        expect_recommended(visitor, runs[0], runs[1], runs)
