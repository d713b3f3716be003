"""The lessons' claims, and the numbers behind the Learn page."""

import json
import re
from base64 import b64decode
from io import BytesIO
from itertools import pairwise
from types import CodeType

import naive
import numpy as np
import pytest
from PIL import Image

import warplens as wl
from warplens.analysis.lessons.boards import PLANE, SERIES
from warplens.analysis.lessons.course import LESSONS
from warplens.analysis.lessons.drawing import WALKS, study
from warplens.analysis.lessons.lesson import Sweep
from warplens.analysis.lessons.tables import fill_tables
from warplens.app.pages.learn_choice import CHAPTERS, Choice
from warplens.app.pages.learn_scenes import scene
from warplens.app.plots.style import RAMP

CLAIMS = [
    pytest.param(lesson, claim, id=f"{key}-{k}")
    for key, lesson in LESSONS.items()
    for k, claim in enumerate((lesson.headline, *lesson.claims))
]


def constants(code):
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from constants(each)
        else:
            yield from each if isinstance(each, tuple) else [each]


def drawings(rng, count):
    yield PLANE.read(PLANE.opening)
    yield PLANE.read("1,1/1,1:1,1/1,1/1,1")
    yield PLANE.read("0,0/0,0/14,10:14,10/0,0")
    for _ in range(count):
        yield [rng.uniform(0, 10, (length, 2)).round(2) for length in rng.integers(2, 8, 2)]


def pixels(picture):
    """RGBA, indexed by A and then by B."""
    image = Image.open(BytesIO(b64decode(picture["image"].partition(",")[2])))
    return np.array(image.convert("RGBA"))[::-1].swapaxes(0, 1)


@pytest.mark.parametrize(("lesson", "claim"), CLAIMS)
def test_a_claim_holds(lesson, claim):
    assert claim.holds(lesson.sweep), claim.text


@pytest.mark.parametrize(("lesson", "claim"), CLAIMS)
def test_a_claims_check_can_fail_and_names_the_numbers_that_it_quotes(lesson, claim, rng):
    settings, readings = lesson.sweep
    noise = [{name: rng.normal(size=len(settings)) for name in readings} for _ in range(20)]
    assert not all(claim.holds(Sweep(settings, each)) for each in noise)
    quoted = set(map(float, re.findall(r"\d+(?:\.\d+)?", claim.text)))
    assert quoted <= set(constants(claim.holds.__code__))


@pytest.mark.parametrize("key", LESSONS)
def test_a_lesson_shows_only_its_claims_and_its_control_changes_the_picture(key):
    lesson = LESSONS[key]
    settings = lesson.control.settings.tolist()
    assert {lesson.control.first, lesson.control.default, lesson.control.last} <= set(settings)
    scenes = [scene(Choice(key, setting)) for setting in settings]
    for setting, shown in zip(settings, scenes, strict=True):
        json.dumps(shown, allow_nan=False)
        said = [shown["headline"], *shown["claims"]]
        assert said == [claim.text for claim in (lesson.headline, *lesson.claims)]
        fresh = [reading.value for reading in lesson.example(setting).readings.values()]
        assert [figure["value"] for figure in shown["figures"]] == pytest.approx(fresh, abs=1e-9)
        for picture in shown["pictures"]:
            left, right, bottom, top = picture["limits"]
            for x, y in (np.transpose(line["points"]) for line in picture.get("lines", [])):
                assert left <= x.min() <= x.max() <= right
                assert bottom <= y.min() <= y.max() <= top
    assert any(shown["figures"] != scenes[0]["figures"] for shown in scenes)
    assert scenes[0]["pictures"][:-1] != scenes[-1]["pictures"][:-1]


def test_the_lessons_formulas_are_the_measures(rng):
    a, b = rng.normal(size=(5, 2)), rng.normal(size=(4, 2))
    (n, m), d = (len(a), len(b)), naive.cost_matrix(a, b)
    paths = [d[tuple(np.transpose(path))] for path in naive.all_paths(n, m)]
    dtw, discrete = wl.DTWMeasure().compare(a, b), wl.DiscreteFrechetMeasure().distance(a, b)
    assert dtw.value == pytest.approx(min(map(sum, paths)))
    assert discrete == pytest.approx(min(map(max, paths)))
    i, j = dtw.alignment.T
    assert dtw.timing_distortion == pytest.approx(np.abs(i / (n - 1) - j / (m - 1)).mean())
    assert wl.HausdorffMeasure().distance(a, b) == pytest.approx(max(*d.min(0), *d.min(1)))
    longest = max(np.linalg.norm(np.diff(each, axis=0), axis=1).max() for each in (a, b))
    assert -1e-9 <= discrete - wl.FrechetMeasure().distance(a, b) <= longest
    priced = wl.DTWMeasure(boundary="open_end", unmatched_cost=0.3).distance(a, b)
    assert priced == pytest.approx(min(naive.dtw_table(d)[-1] + 0.3 * (m - np.arange(1, m + 1))))
    assert wl.LCSSMeasure(epsilon=1).distance(a, b) == pytest.approx(naive.lcss(d <= 1))
    edits = wl.EDRMeasure(epsilon=1).compare(a, b)
    assert edits.value == sum(map(len, edits.skipped)) + (edits.local_costs > 1).sum()
    scaled, sigma = wl.DTWMeasure(local_metric="standardized").fit([a, b]), np.std([*a, *b], axis=0)
    assert scaled.cost_matrix(a, b) == pytest.approx(naive.cost_matrix(a / sigma, b / sigma))
    soft = wl.SoftDTWMeasure(gamma=2).distance
    assert soft(a, b) == pytest.approx(-2 * np.log(sum(np.exp(-sum(p**2) / 2) for p in paths)))
    divergence = wl.SoftDTWDivergenceMeasure(gamma=2).distance(a, b)
    assert divergence == pytest.approx(soft(a, b) - (soft(a, a) + soft(b, b)) / 2)


@pytest.mark.parametrize("walker", WALKS)
def test_a_drawings_figures_are_the_plain_ones_and_its_walk_attains_them(walker, rng):
    for a, b in drawings(rng, 5):
        found, costs = study(a, b, walker, None), naive.cost_matrix(a, b)
        dtw, pairs = naive.dtw_table(costs)[-1, -1], len(naive.dtw_path(costs))
        expected = {
            "dtw": dtw,
            "dtw_normalized": dtw / pairs,
            "discrete_frechet": naive.frechet_table(costs)[-1, -1],
            "frechet": naive.frechet(a, b),
            "hausdorff": naive.hausdorff(costs),
        }
        assert {name: each.value for name, each in found.readings.items()} == pytest.approx(
            expected
        )
        stroll = found.stroll
        assert (found.pairs, stroll.totals[-1]) == (pairs, pytest.approx(expected[walker]))
        assert (np.diff(stroll.positions, axis=0) >= -1e-12).all()
        np.testing.assert_allclose(stroll.ends[[0, -1]], [[a[0], b[0]], [a[-1], b[-1]]])
        lengths = np.linalg.norm(stroll.ends[:, 0] - stroll.ends[:, 1], axis=1)
        np.testing.assert_allclose(stroll.leashes, lengths, atol=1e-9)


def test_the_opening_examples_tell_the_measures_apart():
    total, worst = fill_tables(*SERIES.read(SERIES.opening))
    assert total.path != worst.path
    assert len({figure["text"] for figure in scene(Choice())["figures"]}) == 5


def test_images_have_a_across_and_b_up_and_a_short_leash_leaves_no_path():
    drawing = "0,0/8,0:0,1/0,5/8,1"
    _, matrix, space = scene(Choice(drawing=drawing))["pictures"]
    assert pixels(matrix).shape == (2, 3, 4)
    assert f"#{pixels(matrix)[1, 1, :3].tobytes().hex()}" == RAMP[-1]
    assert pixels(space)[[0, -1, 0, -1], [0, -1, -1, 0], 3].tolist() == [255, 255, 0, 0]
    assert space["path"][-1] == [1, 2]
    blocked = scene(Choice(drawing=drawing, setting=4.9))["pictures"][-1]
    assert (blocked["heading"], blocked["path"]) == ("No way through", [])
    assert 0 < pixels(blocked)[-1, -1, 3] < 255


def test_tables_choose_a_least_neighbour_and_go_back_by_the_measures_own_path(rng):
    departures = 0
    for _ in range(40):
        a, b = (rng.integers(0, 5, length).astype(float) for length in rng.integers(2, 9, 2))
        costs = np.abs(a[:, np.newaxis] - b)
        total, worst = fill_tables(a, b)
        np.testing.assert_array_equal(total.totals, naive.dtw_table(costs))
        np.testing.assert_array_equal(worst.totals, naive.frechet_table(costs))
        np.testing.assert_array_equal(total.path, naive.dtw_path(costs))
        np.testing.assert_array_equal(worst.path, naive.frechet_path(costs))
        for table, combine in ((total, np.add), (worst, max)):
            assert len(table.chosen) == costs.size - 1
            for cell, before in table.chosen.items():
                assert table.totals[before] == min(table.totals[e] for e in table.neighbours[cell])
                assert table.totals[cell] == combine(table.costs[cell], table.totals[before])
        for (i, j), before in total.chosen.items():
            assert before == tuple(naive.dtw_path(costs[: i + 1, : j + 1])[-2])
        for before, cell in pairwise(worst.path):
            if before != worst.chosen[cell]:
                departures += 1
                assert worst.totals[worst.chosen[cell]] < worst.totals[before] <= worst.result.value
    assert departures


@pytest.mark.parametrize(
    ("lesson", "fields"),
    [
        *(
            ("draw", {"drawing": text})
            for text in (
                *("1,1/2,2", "1,1:2,2/3,3", "1,1/2:2,2/3,3", "1/2:3/4", "1,1,1/2,2,2:2,2/3,3"),
                *("1,1/nan,2:2,2/3,3", "1,1/15,2:2,2/3,3", "1,1/2,-1:2,2/3,3", "<b>:", ":"),
                *("1,1/2,2:" * 2 + "1,1/2,2", "1,1/" * PLANE.most + "1,1:2,2/3,3", ["x"], None),
            )
        ),
        ("table", {"drawing": "1,1/2,2:2,2/3,3"}),
        ("table", {"drawing": "1/" * SERIES.most + "1:2/3"}),
        ("draw", {"walk": "erp"}),
        *(("draw", {"setting": text}) for text in ("-1", "nan", "inf", "1e9", "wide")),
        ("band", {"setting": "13"}),
    ],
)
def test_a_field_that_is_not_valid_is_reported_and_ignored(lesson, fields):
    notices = []
    assert Choice(lesson).changed(fields, notices.append) == Choice(lesson)
    assert len(notices) == 1


def test_valid_fields_are_tidied_and_outlast_a_bad_one():
    fields = {"drawing": "-0,1.004/ 2.50,1e1:3,3/4,4", "walk": "frechet", "setting": "?"}
    choice = Choice().changed(fields, [].append)
    assert choice == Choice(drawing="0,1/2.5,10:3,3/4,4", walk="frechet")
    assert choice.changed({"drawing": ""}, pytest.fail) == Choice(walk="frechet")
    assert Choice("band").changed({"setting": "4.4"}, pytest.fail).setting == 4
    assert Choice("table").changed({"drawing": "1.2/3:4/5"}, pytest.fail).drawing == "1/3:4/5"


def test_the_docs_link_to_every_chapter(pytestconfig):
    text = (pytestconfig.rootpath / "docs" / "learn.md").read_text(encoding="utf-8")
    assert all(f"| `{key}` |" in text for key in CHAPTERS)
