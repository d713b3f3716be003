import json
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest

import warplens as wl
from warplens.measures.candidates import Candidates
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.scanner import Scanner
from warplens.search.bounds import Bounds
from warplens.search.cascade import scanned
from warplens.search.envelopes import envelopes, has_envelopes

CLOCK = wl.TimestampWindow(max_delta=0.45, clock="start")


class Means(EmbeddingMeasure):
    key = title = "means"

    def _embed(self, members):
        return np.array([each.valid_states.mean(axis=0) for each in members])


MEASURES = [
    *(wl.DTWMeasure(normalize=how) for how in wl.DTWMeasure.param.normalize.objects),
    *(
        wl.DTWMeasure(local_metric=metric)
        for metric in ("sqeuclidean", "cityblock", "chebyshev", "cosine", "spherical")
    ),
    wl.DTWMeasure(local_metric="mahalanobis", normalize="path_length", window=3),
    *(wl.DTWMeasure(window=window) for window in (0, 2, "itakura", "widened", CLOCK)),
    *(wl.DTWMeasure(boundary=ends) for ends in ("open_begin", "open_end", "subsequence")),
    wl.DTWMeasure(boundary="subsequence", normalize="path_length", unmatched_cost=0.1),
    wl.DTWMeasure(diagonal_weight=0.4, step_penalty=0.2),
    wl.DTWMeasure(z_normalize=True),
    wl.PDTWMeasure(frame_size=3, normalize="root"),
    wl.SoftDTWMeasure(gamma=0.3),
    wl.SoftDTWDivergenceMeasure(gamma=0.1, window=4),
    wl.DiscreteFrechetMeasure(),
    wl.DiscreteFrechetMeasure(window=1, local_metric="cityblock"),
    wl.DiscreteFrechetMeasure(boundary="open_end"),
    wl.FrechetMeasure(),
    wl.HausdorffMeasure(),
    wl.EDRMeasure(epsilon=1.0),
    wl.EDRMeasure(epsilon=0.0),
    wl.EDRMeasure(epsilon=1.0, local_metric="chebyshev", normalize="max_length", window=2),
    wl.EDRMeasure(epsilon=2.0, local_metric="sqeuclidean", boundary="subsequence"),
    wl.LCSSMeasure(epsilon=1.0),
    wl.LCSSMeasure(epsilon=1.5, delta=3),
    wl.LCSSMeasure(epsilon=1.5, delta=0.1, delta_unit="seconds"),
    wl.ERPMeasure(),
    wl.ERPMeasure(window=2),
    wl.TWEDMeasure(nu=0.5),
    wl.EDwPMeasure(),
    wl.PointwiseMeasure(),
    Means(),
]
each_measure = pytest.mark.parametrize(
    "measure", MEASURES, ids=[f"{k}-{each.key}" for k, each in enumerate(MEASURES)]
)


def collection(rng, count, dim, whole_numbers, shortest=1):
    """Ragged, partly masked variations on three routes, with copies. All last one second."""
    routes, runs = rng.normal(size=(3, 9, dim)).cumsum(axis=1) * 2, []
    for _ in range(count):
        n = int(rng.choice([shortest, 3, 4, *rng.integers(5, 40, 9)]))
        states = routes[rng.integers(3)][np.sort(rng.integers(9, size=n))]
        states = states + rng.normal(size=(n, dim)) * rng.choice([0, 0.1, 1])
        mask = rng.random(n) < (0.85 if n > 20 else 1)
        mask[[0, -1]] = True
        states = np.round(states) + 0.5 if whole_numbers else states
        runs.append(wl.Trajectory(states, np.linspace(0, 1, n), mask))
    return runs + runs[:4]


def cases(rng, measure):
    shortest = 3 if getattr(measure, "window", None) is CLOCK else 1
    for dim, whole_numbers in ((1, True), (2, True), (3, False), (20, False)):
        runs = collection(rng, 70, dim, whole_numbers, shortest)
        fitted, queries = measure.fit(runs), [*runs[:3], *runs[-10:-4]]
        runs = runs[:-10] + runs[-4:]
        yield fitted, queries, runs, fitted.pairwise(queries, runs)


@each_measure
def test_no_bound_is_above_its_distance(measure, rng):
    for fitted, queries, runs, truth in cases(rng, measure):
        scanner = Scanner(fitted, runs)
        sound = Bounds(scanner)
        bounds = sound.named(sound.names)
        if has_envelopes(fitted) and "envelopes" in sound.names:
            bounds += [envelopes(scanner, sound.sketch, [frame])[0] for frame in (1, 2, 5)]
        asked, everyone = scanner.admit(queries), scanner.by_length
        some = [everyone[at :: at + 1][: 9 * at] for at in range(len(asked))]
        for picks, bound in product([[everyone] * len(asked), some], bounds):
            distances = np.concatenate([row[own] for row, own in zip(truth, picks, strict=True)])
            lower = bound(Candidates.of(asked, picks))
            assert (lower <= distances + 1e-12 * (1 + abs(distances))).all(), bound.name


def assert_same_ranking(indices, distances, truth):
    """Values that differ only by rounding may swap; equal ones must come by position."""
    np.testing.assert_allclose(distances, np.sort(truth)[: len(indices)], 1e-9, 1e-9)
    np.testing.assert_allclose(distances, truth[indices], 1e-9, 1e-9)
    assert (np.lexsort((indices, distances)) == np.arange(len(indices))).all()
    if not ((np.diff(np.sort(truth)) > 0) & (np.diff(np.sort(truth)) < 1e-9)).any():
        assert indices.tolist() == np.argsort(truth, kind="stable")[: len(indices)].tolist()


@each_measure
def test_pruned_equals_unpruned(measure, rng, monkeypatch):
    monkeypatch.setattr("warplens.search.index._BLOCKS_PER_THREAD", 1)
    for fitted, queries, runs, truth in cases(rng, measure):
        plain, radius = wl.Index(runs, fitted), float(np.quantile(truth, 0.1)) + 1e-6
        for index in (plain, wl.Index(runs, fitted, bounds=plain.bounds)):
            for k in (1, 9):
                for found in zip(*index.query(queries, k), truth, strict=True):
                    assert_same_ranking(*found)
            for (indices, distances), row in zip(index.within(queries, radius), truth, strict=True):
                assert sorted(indices) == np.flatnonzero(row <= radius).tolist()
                assert_same_ranking(indices, distances, row)


@pytest.mark.parametrize("metric", ["euclidean", "spherical"])
def test_neighbours_among_many_equal_a_full_scan(metric, rng, monkeypatch):
    """Here the bounds come in parts, a finer one scouts, and long pairs go their own way."""
    monkeypatch.setattr("warplens.search.cascade._BOUNDS_AT_ONCE", 700)
    monkeypatch.setattr("warplens.search.cascade._SCOUTED_SHARE", 0.02)
    runs = [each[: rng.integers(2, 61)] for each in smooth_routes(rng, 2400)]
    runs[::100] = [np.repeat(each, 30, axis=0) for each in runs[::100]]
    measure = wl.DTWMeasure(local_metric=metric, normalize="path_length")
    found = wl.Index(runs, measure, bounds=["ends", "envelopes"]).query(runs[::40], 3, threads=1)
    for each in zip(*found, measure.pairwise(runs[::40], runs), strict=True):
        assert_same_ranking(*each)


def smooth_routes(rng, count, dim=2):
    steps = rng.normal(size=(count, 1, dim)) + rng.normal(size=(count, 60, dim)) * 0.3
    return list(rng.normal(size=(count, 1, dim)) * 20 + steps.cumsum(axis=1))


@pytest.mark.parametrize(
    ("measure", "bound"),
    [
        (wl.DTWMeasure(), "ends"),
        (wl.DTWMeasure(), "envelopes"),
        (wl.DTWMeasure(normalize="path_length"), "envelopes"),
        (wl.SoftDTWDivergenceMeasure(gamma=0.1), "envelopes"),
        (wl.DiscreteFrechetMeasure(), "envelopes"),
        (wl.HausdorffMeasure(), "envelopes"),
        (wl.ERPMeasure(), "pivots"),
        (wl.FrechetMeasure(), "pivots"),
        (Means(), "embeddings"),
        *((wl.EDRMeasure(epsilon=3), name) for name in ("envelopes", "histogram", "2-grams")),
    ],
)
def test_bounds_rule_out_most(measure, bound, rng):
    runs = smooth_routes(rng, 2000 if bound == "ends" else 300)
    found = wl.Index(runs, measure, bounds=[bound]).search([runs[5] + 0.01, runs[9] + 0.01], k=1)
    assert np.concatenate(found.indices).tolist() == [5, 9]
    assert found.pruning_power > 0.9


def test_many_queries_skip_the_bounds_only_where_those_rule_out_little(rng):
    measure = wl.DTWMeasure()
    for runs, pays in (smooth_routes(rng, 500), True), (rng.normal(size=(200, 40, 24)), False):
        index = wl.Index(runs, measure)
        with patch("warplens.search.index.scanned", wraps=scanned) as scan:
            index.query(runs[:2], 2)
            found = index.query(runs[:32], 2)
        assert scan.call_count == (0 if pays else 1)
        for each in zip(*found, measure.pairwise(runs[:32], runs), strict=True):
            assert_same_ranking(*each)


def against_first(scanner, states):
    return Candidates.of(scanner.admit([wl.Trajectory(states)]), [np.array([0])])


def test_a_window_tightens_the_envelopes(rng):
    wave = np.sin(np.linspace(0, 12, 90))
    scanner = Scanner(wl.DTWMeasure(window=2), [wl.Trajectory(np.roll(wave, 20))])
    free, banded = envelopes(scanner, Bounds(scanner).sketch, [2, 3])
    first = against_first(scanner, wave)
    assert 2 * free(first) < banded(first) <= scanner.distance(first.queries[0], 0)


@pytest.mark.parametrize("window", [None, 5])
def test_hopeless_batches_are_abandoned(window, rng):
    runs = [wl.Trajectory(each) for each in smooth_routes(rng, 32)]
    scanner, picks = Scanner(wl.DTWMeasure(window=window), runs), np.arange(32)
    query = scanner.admit(runs[:1])[0]
    found = scanner.distances(query, picks, ceiling=1.0)
    assert found[0] == 0 and np.isinf(found[16:]).all()


def test_the_histogram_keeps_the_neighbour_that_subtracting_would_lose():
    scanner = Scanner(wl.EDRMeasure(epsilon=1.0), [wl.Trajectory([0, 1.1, 2.1])])
    (histogram,) = Bounds(scanner).named(["histogram"])
    assert histogram(against_first(scanner, [0, 0.9, 1.9])) == 0


@pytest.mark.parametrize(
    ("x", "y", "epsilon", "bound"),
    [
        ([0, 1, 2, 3], [0, 1, 9, 9], 0.5, 2),
        ([0, 0], [0, 0], 0.5, 0),
        ([[0, 5], [0.5, 0]], [[0.5, 5], [0, 0]], 1.0, 0),
    ],
)
def test_q_grams_by_example(x, y, epsilon, bound):
    scanner = Scanner(wl.EDRMeasure(epsilon=epsilon), [wl.Trajectory(y)])
    (grams,) = Bounds(scanner).named(["1-grams"])
    assert grams(against_first(scanner, x)) == bound


@pytest.mark.parametrize("offset", [0, 1e9])
def test_copies_come_by_position_in_many_dimensions(offset, rng):
    distinct = rng.normal(size=(3, 30, 96)) + offset
    runs = [distinct[k % 3] for k in range(60)]
    index = wl.Index(runs, wl.DTWMeasure(local_metric="standardized").fit(runs))
    indices, _ = index.query([distinct[1] + rng.normal(size=(30, 96)) * 0.3, distinct[2]], k=12)
    assert indices.tolist() == [list(range(1, 36, 3)), list(range(2, 36, 3))]
    assert index.neighbors(2)[0][[0, 3, 57]].tolist() == [[3, 6], [0, 6], [0, 3]]


def test_tracks_across_the_date_line(rng):
    runs = np.abs(smooth_routes(rng, 90)) * 1e-3 - [180, -40]
    runs = [each * [(-1) ** k, 1] for k, each in enumerate(runs)]
    for name in ("dtw", "discrete_frechet", "hausdorff", "frechet", "edr"):
        measure = wl.measure(name, local_metric="haversine").fit(runs)
        found = wl.Index(runs, measure, bounds=wl.Index(runs, measure).bounds).query(runs[:4], 5)
        for each in zip(*found, measure.pairwise(runs[:4], runs), strict=True):
            assert_same_ranking(*each)


def test_a_radius_includes_its_edge():
    index = wl.Index([[0.0], [0.1], [0.3], [0.1]], wl.DTWMeasure())
    ((indices, distances),) = index.within([[0.0]], 0.1)
    assert (indices.tolist(), distances.tolist()) == ([0, 1, 3], [0, 0.1, 0.1])
    assert len(index.within([[9.0]], 0.1)[0][0]) == 0
    assert index.query([], 2)[0].shape == (0, 2)


@pytest.mark.parametrize("coarse", ["resampled", Means()])
def test_an_approximate_search_reports_the_recall_that_it_has(coarse, rng):
    runs, measure = list(rng.normal(size=(300, 20, 2))), wl.DTWMeasure()
    truth = wl.Index(runs, measure).query(runs[:10], 5)[0]
    found = wl.Index(runs, measure, coarse=coarse, shortlist=20).search(runs[:10], 5)
    share = np.mean([np.isin(*each) for each in zip(truth, found.indices, strict=True)])
    assert found.recall == pytest.approx(share) and 0.2 <= share < 1
    assert wl.Index(runs, measure, coarse=coarse, shortlist=300).search(runs[:10], 5).recall == 1
    assert wl.Index(runs, measure).search(runs[:1], 5).recall is None


@pytest.mark.parametrize(
    "measure",
    [
        wl.DTWMeasure(window=3),
        wl.DTWMeasure(normalize="path_length", max_slope=2),
        wl.DiscreteFrechetMeasure(),
        wl.EDRMeasure(epsilon=0.2),
        wl.ERPMeasure(),
        wl.EDwPMeasure(),
    ],
    ids=lambda measure: measure.quantity,
)
def test_a_segment_is_found_wherever_it_was_planted(measure, rng):
    turn = np.linspace(0, 6, 20)
    loop = np.c_[np.cos(turn), np.sin(turn)] * 3 + 10
    runs = [rng.normal(size=(n, 2)) for n in (100, 3, 80, 100)]
    planted = [(3, 70), (0, 5), (3, 10), (2, 60)]
    for rank, (member, start) in enumerate(planted):
        runs[member][start : start + 20] = loop + 0.01 * rank
    mask = np.arange(100) > 4
    runs[3] = wl.Trajectory(runs[3], mask=mask)
    found = wl.Index(runs, measure).find_segment(loop, k=6)
    assert {(m.index, m.first, m.last) for m in found[:4]} == {(k, s, s + 19) for k, s in planted}
    assert [m.distance for m in found] == sorted(m.distance for m in found)
    steps = [(m.index, step) for m in found for step in range(m.first, m.last + 1)]
    assert len(steps) == len(set(steps))


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda index: index.query([[1.0]], 4), "only 3 trajectories"),
        (lambda index: index.query([[1.0]], 0), "k must be a whole number of at least 1"),
        (lambda index: index.neighbors(3), "only 2 trajectories"),
        (lambda index: index.query([[[1.0, 2.0]]], 1), "dimensions"),
        (lambda index: index.query([[np.nan]], 1), "NaN|nan"),
        (lambda index: index.within([[1.0]], np.nan), "radius"),
        (lambda index: index.search([[1.0]]), "give k"),
        (lambda index: index.query([[1.0]], 1, client="here"), "client must be"),
        (lambda _: wl.Index([], wl.DTWMeasure()), "nothing to search"),
        (lambda _: wl.Index([[1.0]], "dtw"), "not a measure"),
        (lambda _: wl.Index([[1.0]], wl.DTWMeasure(), bounds=["pivots"]), "not a sound bound"),
        (lambda _: wl.Index([[1.0]], wl.DTWMeasure(), shortlist=5), "coarse"),
        (lambda _: wl.Index([[1.0]], wl.EDRMeasure()).query([[1.0]], 1), "needs epsilon"),
        (lambda _: wl.Index([[1.0]], wl.HausdorffMeasure()).find_segment([1.0]), "cannot match"),
    ],
)
def test_refusals(job, cause):
    with pytest.raises(wl.InputError, match=cause):
        job(wl.Index([[1.0], [2.0], [3.0]], wl.DTWMeasure()))


def test_the_command(run):
    many = np.load("many.npy")
    truth = wl.DTWMeasure().pairwise(many)
    code, out, err = run("search many.npy --measure dtw --query 2 -k 2")
    rows = [line.split(",") for line in out.splitlines()]
    assert code == 0 and "Exact" in err and rows[0] == ["query", "rank", "id", "distance"]
    assert [int(row[2]) for row in rows[1:]] == truth[2].argsort()[1:3].tolist()

    record = json.loads(run("search many.npy a.npy --approximate --json")[1])
    assert record["recall"] == 1 and len(record["results"]) == 5
    radius = float(np.median(truth))
    assert run(f"search many.npy --measure dtw --within {radius}")[1].count("\n") == (
        (truth <= radius).sum() - 5 + 1
    )
    assert run("search many.npy --query 1 --steps 4:9")[1].splitlines()[1] == "1,1,1,4,9,0.0"
    code, _, err = run("search many.npy --query 1 --steps 4:90")
    assert code == 1 and "from 0 to 19" in err


@pytest.mark.realdata
@pytest.mark.parametrize(("metric", "right"), [("sqeuclidean", 685), ("euclidean", 690)])
def test_nearest_letters(data_folder, metric, right):
    path = data_folder / "labelled/CharacterTrajectories.npz"
    letters, is_known = wl.load(path), np.load(path)["split"] == "train"
    known, asked = letters[is_known], letters[~is_known]
    nearest = wl.Index(known, wl.DTWMeasure(local_metric=metric)).query(asked, 1)[0][:, 0]
    assert (np.array(known.labels)[nearest] == asked.labels).sum() == right


@pytest.mark.parametrize("dim", [1, 3])
def test_an_array_shaped_like_a_member_is_one_query(dim, rng):
    runs = rng.normal(size=(6, 9, dim))
    indices, distances = wl.Index(runs, wl.DTWMeasure()).query(runs[4], 1)
    assert (indices.tolist(), distances.tolist()) == ([[4]], [[0.0]])


def test_a_radius_equal_to_a_distance_includes_that_member(rng):
    runs = rng.normal(size=(20, 12, 3)).cumsum(axis=1)
    measure = wl.DTWMeasure(local_metric="standardized").fit(runs)
    index, distances = wl.Index(runs, measure), [measure.distance(runs[7], run) for run in runs]
    for radius in distances:
        found = index.within(runs[7], radius)[0][0]
        assert sorted(found) == [k for k, own in enumerate(distances) if own <= radius]


def test_the_commands_recall_does_not_count_a_query_as_its_own_neighbour(run, rng):
    np.save("walks.npy", rng.normal(size=(12, 15, 3)).cumsum(axis=1))
    exact, rough = (
        json.loads(run(f"search walks.npy -k 1 --json {flags}")[1])
        for flags in ("", "--approximate --shortlist 2")
    )
    hits = [a["id"] == b["id"] for a, b in zip(exact["results"], rough["results"], strict=True)]
    assert rough["recall"] == np.mean(hits) < 1


def test_a_segment_is_found_by_values_kept_in_the_metadata(rng):
    values = rng.normal(size=(3, 30))
    runs = [wl.Trajectory(np.zeros(30), metadata={"value": own}) for own in values]
    segment = wl.Trajectory(np.zeros(6), metadata={"value": values[1, 10:16]})
    measure = wl.DTWMeasure(local_metric=wl.TaskAwareMetric(value_head="value"))
    best, *others = wl.Index(runs, measure).find_segment(segment, 4)
    assert (best.index, best.first, best.last, best.distance, len(others)) == (1, 10, 15, 0, 3)
