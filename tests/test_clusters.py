"""Clusters, the map, the review queue, and `warplens cluster`."""

import csv
import json
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.metrics import silhouette_samples

import warplens as wl
from warplens.analysis.clusters.layout import lay_out
from warplens.analysis.clusters.methods import METHODS
from warplens.errors import Cancelled
from warplens.io.findings import geojson_line
from warplens.progress import reporting_to
from warplens.runtime import cancellable

DTW = wl.measure("dtw", normalize="path_length")
NASTY = '=HYPERLINK("x"),{gap}\x1b[2J'


def waves(sizes=(20, 12, 8), seed=0, noise=0.1):
    """Ragged, noisy waves of one frequency for each group, shuffled."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    clocks = [np.linspace(0, 6, rng.integers(28, 36)) for _ in labels]
    runs = [np.sin(t * (k + 1)) + k for t, k in zip(clocks, labels, strict=True)]
    return [run + noise * rng.normal(size=len(run)) for run in runs], labels


def soiled():
    runs = waves()[0]
    twin = runs[3] + 1e-3 * np.sin(np.arange(len(runs[3])))
    extra = {"far": runs[0] + 30, NASTY: runs[7], "twin": twin, "again": runs[7]}
    return wl.Collection([*runs, *(wl.Trajectory(own, id=id) for id, own in extra.items())])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sample", [2000, 24])
def test_groups_are_found_with_their_medoids_and_silhouettes(method, sample):
    runs, labels = waves()
    found = wl.cluster(runs, DTW, method, sample=sample)
    is_placed = found.labels >= 0
    assert_array_equal(found.labels[is_placed], labels[is_placed])
    assert is_placed.mean() >= (0.9 if method == "hdbscan" else 1)
    assert len(found.sample) == min(sample, 40)
    assert ["sample of 24" in note for note in found.notes] == [True] * (sample == 24)

    matrix, own = DTW.pairwise([runs[k] for k in found.sample]), found.labels[found.sample]
    plain = silhouette_samples(matrix, own, metric="precomputed")
    assert_allclose(found.silhouettes[found.sample], plain)
    assert found.silhouette == pytest.approx(plain.mean())
    for number, exemplar in enumerate(found.exemplars):
        sums = np.where(own == number, matrix[:, own == number].sum(axis=1), np.inf)
        assert exemplar == found.sample[sums.argmin()]


@pytest.mark.parametrize("steps", [12, 250], ids=["scanned", "indexed"])
def test_the_rest_join_the_nearest_of_the_sample(rng, steps):
    runs = rng.normal(size=(90, steps, 2)).cumsum(axis=1)
    found = wl.cluster(runs, DTW, n_clusters=5, sample=30)
    nearest = found.sample[DTW.pairwise(runs, runs[found.sample]).argmin(axis=1)]
    assert_array_equal(found.labels, found.labels[nearest])
    assert list(found.sizes) == sorted(found.sizes, reverse=True)


def test_hdbscan_leaves_out_a_far_one_that_was_not_sampled():
    runs = waves()[0]
    outside = np.setdiff1d(np.arange(40), wl.cluster(runs, DTW, sample=30).sample)[0]
    runs[outside] += 50
    assert wl.cluster(runs, DTW, "hdbscan", sample=30).labels[outside] == -1


@pytest.mark.parametrize("method", ["hierarchical", "kmedoids"])
def test_one_far_outlier_does_not_hide_the_groups(method):
    runs, labels = waves()
    assert_array_equal(wl.cluster([*runs, runs[0] + 500], DTW, method).labels, [*labels, 3])


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
def test_a_count_is_met_even_where_merges_tie(linkage):
    runs = np.arange(9.0)[:, np.newaxis]
    for count in range(1, 10):
        assert len(wl.cluster(runs, DTW, n_clusters=count, linkage=linkage).exemplars) == count


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("runs", [[[1.0]], [[1.0], [2.0, 3.0]], np.ones((8, 4, 3))])
def test_too_few_or_equal_trajectories_have_no_separate_clusters(method, runs):
    found = wl.cluster(runs, DTW, method)
    assert (found.silhouette, len(set(found.labels))) == (None, 1)
    assert json.loads(found.text(".json"))["silhouette"] is None


def test_an_asymmetric_measure_is_averaged_and_says_so():
    found = wl.cluster(waves()[0], DTW.replace(boundary="open_end"), n_clusters=3)
    assert_array_equal(found.labels, waves()[1])
    assert "averaged" in found.notes[0]


@pytest.mark.parametrize("job", [wl.cluster, wl.review])
def test_raw_soft_dtw_is_refused_for_its_divergence(job):
    with pytest.raises(wl.InputError, match="soft_dtw_divergence"):
        job(waves()[0], wl.measure("soft_dtw"))
    assert job(waves()[0], wl.measure("soft_dtw_divergence")).ids[-1] == "39"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"method": "kmeans"}, "hierarchical, hdbscan"),
        ({"linkage": "median"}, "ward, average"),
        ({"n_clusters": 41}, "from 1 to 40"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"method": "hdbscan", "n_clusters": 2}, "takes no n_clusters"),
        ({"min_cluster_size": 5}, "takes no min_cluster_size"),
        ({"sample": 1}, "sample"),
        ({"measure": "dtw"}, "is not a measure"),
        ({"runs": []}, "no trajectories"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(wl.InputError, match=message):
        wl.cluster(**{"runs": waves()[0], "measure": DTW} | given)


def test_a_missing_extra_is_named_before_the_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "kmedoids", None)
    stages = []
    with reporting_to(lambda *news: stages.append(news)), pytest.raises(wl.InputError) as refusal:
        wl.cluster(waves()[0], DTW, "kmedoids")
    assert "[kmedoids]" in str(refusal.value) and not stages


def test_assigning_reports_progress_and_can_be_cancelled():
    stop = threading.Event()
    with (
        reporting_to(lambda name, _: name == "Assigning the rest" and stop.set()),
        cancellable(stop),
        pytest.raises(Cancelled),
    ):
        wl.cluster(waves()[0], DTW, sample=10)


def test_the_map_is_exact_for_a_plane_and_says_when_it_is_not(rng):
    flat, deep = (pdist(rng.normal(size=(60, dim))) for dim in (2, 20))
    exact, rough = (lay_out(squareform(each)) for each in (flat, deep))
    assert_allclose(pdist(exact.places), flat)
    assert (exact.agreement, exact.neighbors_kept) == (pytest.approx(1), 1)
    assert rough.agreement == pytest.approx(spearmanr(deep, pdist(rough.places)).statistic)
    assert rough.neighbors_kept < 0.5 and sorted(rough.order) == list(range(60))


def test_the_queue_holds_what_was_planted_and_nothing_else():
    found = wl.review(soiled(), DTW)
    assert [(flag.kind, flag.id) for flag in found.queue] == [
        ("outlier", "far"),
        *(("duplicate", id) for id in (NASTY, "again", "twin")),
    ]
    assert [flag.other for flag in found.duplicates] == ["7", "7", "3"]
    assert found.queue[-1].distance == pytest.approx(DTW.distance(soiled()["twin"], soiled()[3]))
    assert found.keep == soiled().ids[:40]
    assert found.keeping("far", "twin").drop == [NASTY, "again"]


@pytest.mark.parametrize("count", [1, 2, 4, 15, 80])
@pytest.mark.parametrize(
    "measure", [DTW, wl.measure("dtw", local_metric="sqeuclidean"), wl.measure("lcss", epsilon=0.5)]
)
def test_nothing_is_invented_in_a_clean_collection(rng, measure, count):
    clock = np.linspace(0, 6, 30)
    shifted = np.c_[clock, np.sin(clock)] + rng.uniform(size=(count, 1, 2))
    for runs in (waves((count,) * 3)[0], waves((count,))[0], shifted):
        assert wl.review(runs, measure).queue == []


def test_dropping_duplicates_keeps_one_within_the_distance_of_each():
    found = wl.review(np.arange(7.0)[:, np.newaxis], DTW, duplicate_distance=1)
    assert found.keep == ["0", "2", "4", "6"]
    assert {flag.other for flag in found.queue} <= set(found.keep)


def test_many_copies_of_an_outlier_do_not_hide_it():
    runs = waves()[0]
    found = wl.review([*runs, *[runs[0] + 30] * 15], DTW)
    assert ([flag.id for flag in found.outliers], len(found.duplicates)) == (["40"], 14)


def test_equal_states_at_other_times_are_no_copy_for_a_measure_of_time():
    runs = [wl.Trajectory([0, 1, 2], times) for times in ([0, 1, 2], [0, 5, 9])]
    assert not wl.review(runs, wl.measure("twed")).queue
    assert wl.review(runs, DTW).drop == ["1"]


def test_decisions_are_saved_as_inert_text_and_replace_nothing(tmp_path):
    found, path = wl.review(soiled(), DTW).keeping("far"), tmp_path / "review.csv"
    found.save(path)
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [row["decision"] for row in rows[39:]] == ["keep", "keep", "drop", "drop", "drop"]
    assert rows[41]["id"] == "'" + NASTY.replace("\x1b", r"\x1b")
    with pytest.raises(wl.InputError, match="exists"):
        found.save(path)
    found.save(path := tmp_path / "review.json")
    assert json.loads(path.read_text())["drop"] == [NASTY, "again", "twin"]
    assert len(list(tmp_path.iterdir())) == 2


def test_geojson_is_cut_at_longitude_180():
    line = geojson_line(np.array([[178.0, 0], [179, 1], [-177, 5]]))
    assert line["coordinates"] == [[[178, 0], [179, 1], [180, 2]], [[-180, 2], [-177, 5]]]


@pytest.fixture
def command(run):
    wl.save(soiled(), "soiled.warplens")
    return lambda words: run(f"cluster {words}")


def test_the_command_clusters(command):
    code, out, err = command("soiled.warplens --measure dtw --sample 30 --json -o out.csv")
    expected = wl.cluster(soiled(), wl.measure("dtw"), sample=30)
    assert (code, json.loads(out)["labels"]) == (0, expected.labels.tolist())
    assert "A sample of 30" in err
    assert Path("out.csv").read_text("utf-8") == expected.text(".csv")
    assert command("soiled.warplens --n-clusters 4")[1].startswith("The 44 trajectories form 4")


def test_the_command_reviews(command):
    code, out, _ = command("soiled.warplens --review --keep twin -o out.json")
    assert (code, json.loads(Path("out.json").read_text())["drop"]) == (0, ["far", NASTY, "again"])
    assert "keep  duplicate  twin" in out and "\x1b" not in out


def test_the_command_finds_corridors_and_its_settings_repeat_them(command):
    code, out, err = command("sample:harbour --method traclus -o out.geojson")
    expected = wl.traclus(wl.load("sample:harbour"))
    assert (code, out.splitlines()[0]) == (0, expected.sentence)
    assert_allclose(wl.load("out.geojson")[0].states, expected.clusters[0].representative.states)
    flags = err.split("TRACLUS, in m: ")[1].splitlines()[0]
    again = command(f"sample:harbour --method traclus {flags} --json -o out.csv")[1]
    assert json.loads(again) == json.loads(Path("out.geojson").read_text())
    assert "corridor,point,longitude,latitude" in Path("out.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--method kmeans", "traclus"),
        ("--review --n-clusters 3", "--n-clusters has no meaning"),
        ("--min-lines 3", "--min-lines has no meaning"),
        ("--method traclus --measure dtw", "--measure has no meaning"),
        ("--method traclus --epsilon wide", "must be a number"),
        ("--method traclus -o out.geojson", "longitudes"),
        ("--review --keep nobody", "'nobody'"),
        ("--review --outlier-ratio nan", "finite"),
        ("-o out.txt", ".csv or .json"),
    ],
)
def test_the_command_refuses(command, words, message):
    code, out, err = command(f"soiled.warplens {words}")
    assert (code, out) == (1, "") and message in err
    assert not list(Path().glob("out.*"))
