"""The Data page, uploads of every kind and the coordinate contract, in Chromium."""

import json
import shlex
import shutil

import numpy as np
import pytest
from browser import WARPLENS
from playwright.sync_api import expect
from test_app import as_npz
from test_app_browser import MARKUP, notices, output_of, problem

import warplens as wl
from warplens.io import SAVE_SUFFIXES

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def served(folder):
    (folder / "two.npz").write_bytes(as_npz(left=np.ones((2, 9, 3)), right=np.ones((5, 9, 4))))
    return "sample:teaching", "two.npz"


@pytest.fixture
def on_data(server, visitor):
    visitor.go(server.url, page="data")
    expect_counts(visitor, wl.load("sample:teaching"))
    return visitor


def expect_figure(visitor, name, value):
    expect(visitor.page.locator(f"[data-name={name}] data")).to_have_attribute("value", str(value))


def expect_counts(visitor, runs):
    expect_figure(visitor, "trajectories", len(runs))
    expect_figure(visitor, "steps", sum(map(len, runs)))
    expect_figure(visitor, "dimensions", runs[0].dim)
    expect_figure(visitor, "findings", len(wl.check_health(runs)))


def expect_copied_code_to_give(visitor, value, folder):
    expect_figure(visitor, "distance", repr(value))
    assert float(output_of("-c", visitor.copy("Python"), folder=folder)) == value
    arguments = shlex.split(visitor.copy("command"))[1:]
    assert json.loads(output_of(*WARPLENS, *arguments, "--json", folder=folder))["value"] == value


def test_overrides_and_remedies_reach_the_comparison_and_the_downloads(on_data, tmp_path, rng):
    visitor, states = on_data, np.pad(rng.normal(size=(20, 4, 3)), ((0, 6), (0, 0), (0, 0)))
    np.save(path := tmp_path / "padded.npy", states)
    visitor.upload(path)
    expect_figure(visitor, "trajectories", 26)
    visitor.field("read_axes").get_by_role("combobox").click()
    visitor.field("read_axes").get_by_role("option", name="TND").click()
    expect_counts(visitor, runs := wl.load(path, axes="TND"))
    visitor.type("read_axes", "XYZ")
    expect(notices(visitor)).to_contain_text("axes")
    expect(visitor.field("read_axes").get_by_role("combobox")).to_have_value("TND")

    visitor.field("trim_zeros").get_by_role("button").click()
    expect_figure(visitor, "steps", 80)
    visitor.field("applied_0").get_by_role("button", name="Undo").click()
    expect_figure(visitor, "steps", 104)
    visitor.field("trim_zeros").get_by_role("button").click()
    visitor.settle(fix="trim_zeros").type("space_model", "vae, 3")
    visitor.settle(space='"model=vae, 3"').field("rows").get_by_role("row").last.click()
    visitor.settle(a="3", axes="TND", page="data")

    runs = wl.fix(runs, "trim_zeros")
    buttons = visitor.field("download").get_by_role("button")
    for place, suffix in enumerate(SAVE_SUFFIXES):
        with visitor.page.expect_download() as download:
            buttons.nth(place).click()
        assert download.value.suggested_filename == f"padded{suffix}"
        download.value.save_as(saved := tmp_path / f"saved{suffix}")
        np.testing.assert_allclose(wl.load(saved)["3"].states, runs["3"].states, rtol=1e-12)
    assert wl.load(saved)[0].space.model == "vae, 3"

    visitor.turn_to("Compare")
    value = wl.recommended(runs[3], runs[1]).fit(runs).compare(runs[3], runs[1]).value
    expect_copied_code_to_give(visitor, value, tmp_path)
    visitor.page.go_back()
    expect(visitor.field("applied_0")).to_be_visible()
    visitor.settle(page="data", file="padded.npy")


def test_an_ambiguous_file_waits_for_its_answers(on_data, tmp_path):
    visitor, dialog = on_data, on_data.page.get_by_role("dialog")
    (path := tmp_path / "days.csv").write_text("time;x\n01/02/2024;1,250\n02/02/2024;2,750\n")
    visitor.upload(path)
    dialog.get_by_role("button", name="Not now").click()
    expect(dialog).to_be_hidden()
    visitor.settle(file="sample:teaching").select("file", "days.csv")

    dialog.get_by_role("textbox").fill("%Y")
    dialog.get_by_role("textbox").press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("is not a date")
    dialog.get_by_role("button", name="day/month/year").click()
    dialog.get_by_role("button", name="Comma").click()
    visitor.settle(file="days.csv", decimal=",", date_format="%d/%m/%Y")
    visitor.field("table").get_by_role("button", name="Steps").click()
    expect(visitor.field("rows").locator("td:last-child")).to_have_text(["1.25", "2.75"])

    visitor.select("file", "two.npz")
    dialog.get_by_role("button", name="right").click()
    expect_figure(visitor, "trajectories", 5)
    visitor.select("file", "days.csv")
    visitor.settle(file="days.csv", decimal=",")


def test_several_files_a_folder_and_a_zip_are_read_alike(on_data, tmp_path, rng):
    visitor, folder = on_data, tmp_path / "episodes"
    folder.mkdir()
    for k in range(5):
        np.save(folder / f"{k}.npy", rng.normal(size=(9 + k, 3)))
    zipped = tmp_path / shutil.make_archive(str(tmp_path / "packed"), "zip", folder)
    uploads = {"episodes": [folder], "packed.zip": [zipped], "5 uploaded files": folder.iterdir()}
    for name, paths in uploads.items():
        visitor.upload(*paths)
        expect_counts(visitor.settle(file=name), wl.load(folder))

    visitor.drop(folder, zipped)
    visitor.settle(file="episodes (2)", file_b="packed (2).zip")

    (cut := tmp_path / "cut.zip").write_bytes(zipped.read_bytes()[:200])
    visitor.upload(zipped, cut)
    expect(notices(visitor)).to_contain_text("cut.zip")
    zips = visitor.field("file").locator("option", has_text="zip")
    expect(zips).to_have_text(["packed.zip", "packed (2).zip"])
    assert visitor.query["file"] == "episodes (2)"


def test_conflicting_spaces_are_refused_with_a_way_out(server, visitor, tmp_path, rng):
    states = rng.normal(size=(8, 20, 3)).cumsum(axis=1)
    np.savez(one := tmp_path / "one.npz", states=states, model=MARKUP)
    np.savez(two := tmp_path / "two2.npz", states=rng.normal(states[..., ::-1], 0.3), model="two")
    visitor.open(server.url).upload(one, two)
    expect(problem(visitor)).to_contain_text(f"differ in model: {MARKUP!r} against 'two'")

    runs, others = wl.load(one), wl.load(two)
    mapping = wl.fit_map(others, runs)
    button = problem(visitor).get_by_role("button", name="Procrustes")
    expect(button).to_contain_text(f"residual {mapping.residual:.0%}")
    button.click()
    expect(visitor.field("prepared")).to_have_text(mapping.sentence)
    others = mapping.apply(others)
    measure = wl.recommended(runs[0], others[0]).fit([*runs, *others])
    expect_copied_code_to_give(visitor, measure.compare(runs[0], others[0]).value, tmp_path)

    visitor.turn_to("Data")
    visitor.select("map", "")
    visitor.field("side").get_by_role("button", name="B’s file").click()
    expect(visitor.field("space_model").get_by_role("textbox")).to_have_value("two")
    visitor.type("space_model", "")
    expect(visitor.page.locator("h1:visible")).to_contain_text("Read as 8 trajectories")
    visitor.settle(space_b="model=", map=None)


def test_users_text_stays_text_on_the_data_page(on_data, tmp_path):
    visitor, quoted = on_data, '"{}"'.format(MARKUP.replace('"', '""'))
    rows = [f"{id},{quoted},{k * k % 7},0" for id in (quoted, "<u>b") for k in range(9)]
    path = tmp_path / '<img src=x onerror="console.error(2)">.csv'
    path.write_text("\n".join([f"<b>who</b>,label,{quoted},<i>y</i>", *rows]))
    visitor.upload(path)
    expect(visitor.page.get_by_role("dialog")).to_contain_text(path.name)
    visitor.page.get_by_role("dialog").get_by_role("button", name="<b>who</b>").click()
    expect(visitor.field("rows").locator("td:nth-child(2)")).to_have_text([MARKUP] * 2)
    expect(visitor.field("drop_constant")).to_contain_text("<i>y</i>")

    columns = visitor.field("read_state_columns")
    columns.get_by_role("combobox").click()
    columns.get_by_role("option", name="<i>y</i>").click()
    expect_figure(visitor, "dimensions", 1)
    visitor.field("table").get_by_role("button", name="Steps").click()
    expect(visitor.field("rows").locator("th")).to_have_text(["Step", MARKUP])
    expect(visitor.page.locator("img:not(.logo)")).to_have_count(0)


@pytest.mark.realdata
def test_every_real_file_opens_through_the_page(data_folder, on_data):
    paths = [path for path in data_folder.glob("*/*") if path.name != "minari"]
    for path in sorted([*paths, *data_folder.glob("native/minari/*")]):
        on_data.upload(path)
        expect_counts(on_data.settle(file=path.name), wl.load(path))
