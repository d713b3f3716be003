import json
import threading
from dataclasses import FrozenInstanceError, replace

import naive_audit
import numpy as np
import pytest
from scipy.stats import bootstrap, spearmanr
from test_twins import Remembering

import warplens as wl
from warplens.analysis.audit.fields import trajectory_fields
from warplens.analysis.audit.intervals import mean_of
from warplens.analysis.audit.sample import draw_sample
from warplens.analysis.audit.tuning import cross_fit, folds
from warplens.data import as_trajectories
from warplens.errors import Cancelled
from warplens.measures import MEASURES
from warplens.measures.settings import to_settings
from warplens.progress import reporting_to
from warplens.runtime import cancellable

DTW = {"DTW": wl.DTWMeasure()}
BASELINES = ["Pointwise", "Time-averaged state", "Endpoints"]


def spoken(rng, count=36, noise=1.5):
    """Three routes, by four speakers who each have an offset of their own."""
    routes, offsets = rng.normal(size=(3, 16, 3)).cumsum(axis=1), rng.normal(size=(4, 3))
    return [
        wl.Trajectory(
            routes[k % 3] + offsets[k % 4] + noise * rng.normal(size=(16, 3)).cumsum(axis=0) / 2,
            label=k % 3,
            metadata={"speaker": "abcd"[k % 4]},
        )
        for k in range(count)
    ]


def bumps(rng, count=24):
    """Up then down, or down then up, each at other moments: only warping tells them apart."""
    states = 0.02 * rng.normal(size=(count, 52))
    for k, row in enumerate(states):
        row[1 + k], row[26 + k] = (1, -1) if k % 2 else (-1, 1)
    return states, np.arange(count) % 2


def sample_of(runs, labels="auto", groups="auto", size=None):
    return draw_sample(as_trajectories(runs), labels, groups, None, size, 0)


@pytest.mark.parametrize("groups", ["speaker", None])
def test_retrieval_agrees_with_scikit_learn(rng, groups):
    runs, edr = spoken(rng), wl.EDRMeasure(epsilon=2.5)
    found = wl.audit(runs, DTW | {"EDR": edr}, groups=groups)
    labels, owners = np.arange(36) % 3, np.arange(36) % (4 if groups else 36)
    distances, own = DTW["DTW"].pairwise(runs), found["DTW"].retrieval
    assert own.correct == naive_audit.is_correct(distances, labels, owners).sum() < 36
    for k, recall in own.recall.items():
        assert recall.value == pytest.approx(naive_audit.recall(distances, labels, owners, k))
    for name, matrix in ("DTW", distances), ("EDR", edr.pairwise(runs)):  # EDR is full of ties.
        expected = naive_audit.mean_average_precision(matrix, labels, owners)
        assert found[name].retrieval.mean_average_precision.value == pytest.approx(expected)
    assert found.chance == pytest.approx(1 / 3 if groups else 11 / 35)


def test_the_baselines_are_what_they_say(rng):
    runs = spoken(rng, 8)
    found, states = wl.audit(runs, DTW), np.array([run.states for run in runs])
    gaps = np.linalg.norm(states[:, np.newaxis] - states, axis=-1)
    means = np.linalg.norm(states.mean(axis=1)[:, np.newaxis] - states.mean(axis=1), axis=-1)
    assert gaps.mean(axis=2) == pytest.approx(wl.PointwiseMeasure().pairwise(runs))
    for name, expected in zip(
        BASELINES, (gaps.mean(2), means, gaps[..., [0, -1]].mean(2)), strict=True
    ):
        assert found[name].is_baseline
        assert found[name].measure.pairwise(runs) == pytest.approx(expected)
        assert found[name].measure.distance(runs[0], runs[5]) == pytest.approx(expected[0, 5])


def test_it_says_who_wins(rng):
    states, labels = bumps(rng)
    found = wl.audit(states, DTW, labels=labels)
    assert not found.baseline_wins and found.lead.low > 0
    assert found.sentence.startswith(
        "DTW does best: the nearest neighbour has the right label for 24 of 24"
    )

    # Only the mean tells these apart, and one wild state in each decides Fréchet.
    states = 0.1 * rng.normal(size=(24, 40)) + labels[:, np.newaxis]
    states[:, 20] += 8 * rng.normal(size=24)
    found = wl.audit(states, [wl.DiscreteFrechetMeasure(z_normalize=True)], labels=labels)
    assert found.baseline_wins and found.lead.high < 0
    assert found.sentence.startswith("A naive baseline wins")


def test_intervals_resample_whole_groups(rng):
    runs, groups = rng.normal(size=(120, 3)), np.arange(120) // 10
    values = (np.arange(12) % 3 == 0)[groups] * 1.0
    for given, units in (None, values), (groups, values[::10]):
        found = mean_of(values, np.arange(120), sample_of(runs, groups=given))
        expected = bootstrap([units], np.mean, method="percentile", rng=0).confidence_interval
        assert (found.low, found.high) == pytest.approx(
            expected, abs=0.1 if given is not None else 0.02
        )
    assert found.high - found.low > 0.4


@pytest.mark.parametrize("groups", ["speaker", None])
def test_no_label_has_a_say_in_the_setting_that_it_is_scored_with(rng, groups):
    sample = sample_of(spoken(rng, noise=2.5), groups=groups)
    candidates = [wl.LCSSMeasure(epsilon=each) for each in np.linspace(0.5, 8, 12)]
    fold, chosen = folds(sample), cross_fit(candidates, sample)[0]
    assert not groups or not set(sample.groups[fold == 0]) & set(sample.groups[fold == 1])
    others = set()
    for _ in range(4):
        order = np.arange(36)  # The first fold's trajectories swap labels, and the folds stay.
        order[fold == 0] = rng.permutation(order[fold == 0])
        again = cross_fit(candidates, replace(sample, runs=[sample.runs[k] for k in order]))[0]
        assert again[0] is chosen[0]
        others.add(again[1])
    assert others != {chosen[1]}


def test_a_tuned_measure_is_scored_by_halves(rng):
    runs = spoken(rng, noise=2.5)
    tuned = wl.Tuned(wl.EDRMeasure(), epsilon=[1e-9, *np.linspace(1, 8, 15)])
    found, sample = wl.audit(runs, {"EDR": tuned})["EDR"], sample_of(runs)
    assert 1e-9 not in found.tuned["epsilon"] and len(set(found.tuned["epsilon"])) == 2
    assert found.measure.epsilon in found.tuned["epsilon"]
    correct = 0
    for query, fold in enumerate(folds(sample)):
        row = wl.EDRMeasure(epsilon=found.tuned["epsilon"][fold]).pairwise([runs[query]], runs)[0]
        row[sample.groups == sample.groups[query]] = np.inf
        correct += runs[row.argmin()].label == runs[query].label
    assert found.retrieval.correct == correct


def test_order_blind_measures_fall_for_decoys_and_ties_are_not_stability(rng):
    blind = wl.LCSSMeasure(epsilon=0)
    found = wl.audit(spoken(rng, noise=0.2), DTW | {"H": wl.HausdorffMeasure(), "blind": blind})
    rates = [found[name].false_matches.value for name in ("H", "Time-averaged state", "DTW")]
    assert rates[:2] == [1, 1] and rates[2] < 0.1
    assert found["blind"].stability["noise"].value < 0.5 < found["DTW"].stability["noise"].value


def test_alignment_errors(rng):
    u, runs = np.linspace(0, 1, 60), []
    for power in (0.5, 0.7, 1, 1.5, 2):
        events = {"middle": int(np.searchsorted(u**power, 0.5))}
        runs.append(wl.Trajectory(np.c_[np.cos(5 * u**power), np.sin(5 * u**power)], events=events))
    found = wl.audit(runs, DTW)
    assert found["DTW"].event_error.value < 1.5 < 5 < found["Pointwise"].event_error.value
    # Lock-step is off by the planted warp itself, whose mean is 0.6 · 59 / π².
    assert found["Pointwise"].warp_error.value == pytest.approx(0.6 * 59 / np.pi**2, rel=0.03)
    assert found["DTW"].warp_error.value < 1 and found["Endpoints"].warp_error is None


def test_correlation_with_return_agrees_with_scipy(rng):
    runs = [wl.Trajectory(x, rewards=np.round(x[1:, 0])) for x in rng.normal(size=(20, 8, 2))]
    returns, pairs = np.array([run.rewards.sum() for run in runs]), np.triu_indices(20, 1)
    found = wl.audit(runs, DTW)
    gaps = np.abs(returns[:, np.newaxis] - returns)
    own = found["DTW"].score_correlation
    assert own.value == pytest.approx(spearmanr(DTW["DTW"].pairwise(runs)[pairs], gaps[pairs])[0])
    assert own.low < own.value < own.high and found.scores == "return"
    assert found.baseline_wins and found.best_baseline == "Time-averaged state"


def test_fields_are_found_by_name(rng):
    fields = trajectory_fields(list(wl.load("sample:pendulum")))
    assert set(fields["id:2"]) == set("012345") and set(fields["source"]) == {"posterior", "prior"}
    assert "context" not in fields  # It is the same in all.
    runs = spoken(rng, 12)
    assert sample_of(runs).names == {"labels": "label", "groups": "speaker"}
    assert sample_of(runs, labels="speaker").names == {"labels": "speaker"}
    with pytest.raises(wl.InputError, match=r"No field 'talker'.*'label', 'speaker'"):
        wl.audit(runs, groups="talker")


def test_a_large_collection_is_sampled_with_something_to_find(rng):
    runs, labels = rng.normal(size=(3000, 4)), np.arange(3000) // 3
    found = wl.audit(runs, DTW, labels=labels, sample=30)
    assert (found.trajectories, found.population, found["DTW"].retrieval.queries) == (30, 3000, 30)
    assert "sample, 30 of 3,000" in found.notes[0]
    assert len(sample_of(runs).runs) == 500 and len(sample_of(np.zeros((40, 9000))).runs) == 10
    with pytest.raises(wl.InputError, match="limit is 20,000"):
        wl.audit(np.zeros((2, 30_000)))


def awkward(rng):
    ragged = [rng.normal(size=(n, 3)) for n in (1, 2, 3, 9, 14, 20)]
    gps = wl.LatentSpace(geometry="geographic")
    return {
        "ragged": ragged,
        "masked": [
            wl.Trajectory(np.r_[[[np.nan] * 3], x], mask=np.arange(len(x) + 1) > 0) for x in ragged
        ],
        "timed": [
            wl.Trajectory(x, 1.7e9 + 1e4 * k + rng.random(len(x)).cumsum())
            for k, x in enumerate(ragged)
        ],
        "one step": rng.normal(size=(6, 1, 3)),
        "constant": np.ones((6, 5, 3)),
        "duplicated": [ragged[3]] * 3 + [ragged[4]] * 3,
        "gps": [wl.Trajectory(0.01 * x[:, :2] + [114, 22], space=gps) for x in ragged],
        "spherical": [wl.Trajectory(x, space=wl.LatentSpace(geometry="spherical")) for x in ragged],
        "beliefs": [
            wl.Trajectory(x, std=x**2, space=wl.LatentSpace(geometry="gaussian")) for x in ragged
        ],
        "part": [wl.Trajectory(x, space=wl.LatentSpace(dimension_mask=[1, 0, 1])) for x in ragged],
        "wide": rng.normal(size=(6, 5, 768)),
    }


@pytest.mark.parametrize("kind", awkward(np.random.default_rng(0)))
def test_awkward_input_gives_a_whole_record(rng, kind):
    runs = awkward(rng)[kind]
    for labels in (None, ["a", "a", "b", "b", None, "c"]):
        found = wl.audit(runs, labels=labels)
        assert [each.refusal for each in found.measures] == [None] * len(found.measures)
        assert [each.name for each in found.measures[-3:]] == BASELINES
        record = json.loads(json.dumps(found.to_dict(), allow_nan=False))
        assert record["sentence"] == found.sentence and "nan" not in found.sentence
    assert found["LCSS"].retrieval.queries == 4
    with pytest.raises(FrozenInstanceError):
        found.sentence = ""


def test_every_measure_can_be_named_and_one_that_refuses_costs_no_other(rng):
    timed = wl.DTWMeasure(window=wl.TimestampWindow())
    found = wl.audit(spoken(rng, 6), [*MEASURES, timed])
    assert [bool(each.refusal) for each in found.measures] == [False] * len(MEASURES) + [True] + [
        False
    ] * 3
    assert len({each.name for each in found.measures}) == len(found.measures)
    with pytest.raises(wl.InputError, match="no timestamps"):
        wl.audit(spoken(rng, 6), timed)


def test_a_learned_measure_is_tested_on_other_trajectories_than_its_own(rng):
    runs = wl.Collection(spoken(rng, 24))
    found = wl.audit(runs, [Remembering(), "dtw"], twins={"distortion": ()})
    assert (found.trajectories, found.twins.database, found.twins.trained_on) == (14, 14, 10)
    assert found["Remembering"].warp_error is None and found["Remembering"].retrieval.queries == 14


def test_copies_that_are_too_large_to_keep_give_the_same_figures(rng, monkeypatch):
    runs, measures = spoken(rng, 6), DTW | {"again": wl.DTWMeasure()}
    kept = wl.audit(runs, measures)["DTW"].sensitivity
    monkeypatch.setattr("warplens.analysis.audit.sensitivity._MOST_KEPT", 0)
    assert wl.audit(runs, measures)["again"].sensitivity == kept


def test_progress_rises_to_the_end_and_the_job_can_be_cancelled(rng):
    runs, shares, stop = spoken(rng, 12), [], threading.Event()
    with reporting_to(lambda _, share: shares.append(share)):
        wl.audit(runs, DTW)
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    with cancellable(stop), reporting_to(lambda *_: stop.set()), pytest.raises(Cancelled):
        wl.audit(runs, DTW)


@pytest.mark.parametrize(
    "options",
    [
        {"measures": []},
        {"measures": ["dwt"]},
        {"measures": [wl.DTWMeasure]},
        {"labels": [1, 2]},
        {"labels": [1] * 6},
        {"groups": [1] * 6},
        {"scores": list("abcdef")},
        {"sample": 1},
        {"seed": 0.5},
    ],
)
def test_bad_options_are_refused(rng, options):
    with pytest.raises(wl.InputError):
        wl.audit(spoken(rng, 6), **options)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({}, {"measure": "dtw", "normalize": "path_length", "window": "band"}),
        ({"aggregation": "worst"}, {"measure": "discrete_frechet"}),
        ({"aggregation": "worst", "kind": "curve"}, {"measure": "frechet"}),
        ({"aggregation": "worst", "ignore": "order"}, {"measure": "hausdorff"}),
        ({"ignore": ["outliers", "gaps"]}, {"measure": "lcss"}),
        ({"ignore": ["scale"]}, {"z_normalize": True}),
        ({"constraint": "metric", "aggregation": "total"}, {"measure": "twed"}),
        ({"constraint": "times"}, {"measure": "dtw", "window": "timestamp"}),
        ({"constraint": "gradient"}, {"measure": "soft_dtw_divergence"}),
        (
            {"alignment": "lockstep", "dimensions": "cosine"},
            {"measure": "pointwise", "local_metric": "cosine"},
        ),
        ({"alignment": "partial"}, {"measure": "dtw", "boundary": "subsequence"}),
        ({"kind": "state_action"}, {"local_metric": wl.ActionConditionedMetric.key}),
    ],
)
def test_the_chooser_follows_the_answers(rng, answers, expected):
    runs = [wl.Trajectory(x, np.arange(12.0), actions=x[1:]) for x in rng.normal(size=(5, 12, 3))]
    advice = wl.choose_measure(runs, count=1, **answers)
    (best,) = advice.suggestions
    assert expected.items() <= to_settings(best.measure).items()
    assert best.reasons and not best.drawbacks and best.seconds_per_pair > 0
    assert best.measure.distance(*runs[:2]) > 0
    assert json.loads(json.dumps(advice.to_dict()))["sentence"].startswith(best.name)


def test_the_chooser_weighs_the_evidence_and_admits_a_conflict(rng):
    states, labels = bumps(rng)
    found = wl.audit(
        states, {"stiff": wl.DTWMeasure(window=0), "free": wl.DTWMeasure()}, labels=labels
    )
    best = wl.choose_measure(states, found).suggestions[0]
    assert best.name == "free" and best.evidence.startswith("Finds the right label for 24 of 24")
    torn = wl.choose_measure(states, found, alignment="lockstep", aggregation="worst", count=1)
    assert (
        torn.sentence.startswith("No measure meets every answer") and torn.suggestions[0].drawbacks
    )
    for answers in ({"ignore": ["colour"]}, {"mood": "calm"}, {"kind": "state_action"}):
        with pytest.raises(wl.InputError):
            wl.choose_measure(states, **answers)


def test_the_command_prints_what_python_finds(run, rng):
    wl.save(runs := wl.Collection(spoken(rng, 12)), "spoken.npz")
    expected = wl.audit(runs)
    code, out, _ = run("audit spoken.npz")
    assert code == 0 and out.startswith(expected.sentence)
    assert all(f"\n{each.name} " in out for each in expected.measures)
    assert f"{expected['Endpoints'].retrieval.correct}/12 = " in out

    line = "audit spoken.npz --measures lcss --measure dtw --window 2 --groups none --rate 0.5"
    record = json.loads(run(f"{line} --json")[1])
    assert [each["name"] for each in record["measures"]] == ["Your Raw DTW", "LCSS", *BASELINES]
    assert record["groups"] is None and record["measures"][0]["measure"]["window"]["radius"] == 2
    assert {rank["downsampling"] for rank in record["twins"]["ranks"]} == {0, 0.5}
    assert "50% dropped" in run(line)[1]
    assert run("audit many.npy")[1].startswith("There are no labels")
    code, _, err = run("audit a.npy")
    assert code == 1 and "at least two" in err


@pytest.mark.realdata
def test_the_naive_baseline_wins_on_spoken_digits(data_folder):
    runs = wl.load(data_folder / "latent/fsdd_wav2vec2_layer6.npz")
    found = wl.audit(runs, ["dtw", "cosine_dtw"], groups="speaker")
    names = "Raw DTW (Euclidean)", "Raw DTW (Cosine)", "Time-averaged state"
    assert [found[name].retrieval.correct for name in names] == [286, 311, 338]
    assert found.baseline_wins and found.sentence.startswith("A naive baseline wins")


def test_observations_change_no_finding(rng):
    runs = spoken(rng, 8)
    seen = [replace(run, observations=rng.random((len(run), 5))) for run in runs]
    found, expected = (wl.audit(each, DTW)["DTW"] for each in (seen, runs))
    assert found.sensitivity == expected.sensitivity and found.retrieval == expected.retrieval


def test_tracks_with_a_masked_altitude_are_changed_in_metres(rng):
    tracks = rng.normal(size=(6, 12, 2)).cumsum(axis=1) * 1e-4 + [10, 50]
    flat = wl.LatentSpace(geometry="geographic")
    high = replace(flat, dimension_mask=(False, True, True))
    runs = [wl.Trajectory(track, space=flat) for track in tracks]
    raised = [wl.Trajectory(np.c_[rng.random(12) * 900, track], space=high) for track in tracks]
    found, expected = (wl.audit(each, "dtw", twins=True).measures[0] for each in (raised, runs))
    for key in ("scaling", "warp"):
        assert found.sensitivity[key].observed == pytest.approx(expected.sensitivity[key].observed)


def test_the_chooser_leaves_out_what_a_sphere_rules_out(rng):
    states = rng.normal(size=(5, 8, 3)) + 4
    states /= np.linalg.norm(states, axis=2, keepdims=True)
    runs = [wl.Trajectory(each, space=wl.LatentSpace(geometry="spherical")) for each in states]
    best = wl.choose_measure(runs, count=1).suggestions[0].measure
    assert (best.key, best.local_metric.key) == ("dtw", "spherical")


def test_the_chooser_refuses_what_is_too_long_to_time():
    with pytest.raises(wl.InputError, match="1,000,000 steps are too long"):
        wl.choose_measure(np.zeros((2, 10**6)))
