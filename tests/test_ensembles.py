"""Comparing ensembles, and finding their branches."""

import dataclasses

import ensembles
import naive_ensembles
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.analysis.ensembles import groups
from warplens.analysis.ensembles.distances import Distances
from warplens.analysis.ensembles.study import studied
from warplens.analysis.ensembles.weighted import quantiles
from warplens.analysis.ensembles.words import percent, remarks

DTW, MEAN_DTW = wl.DTWMeasure(), wl.DTWMeasure(normalize="path_length")
ORACLES = {
    "pairwise": naive_ensembles.expected,
    "transport": naive_ensembles.transport,
    "energy": naive_ensembles.energy,
}


def ragged(rng, count):
    return [rng.normal(size=(rng.integers(1, 9), 2)) for _ in range(count)]


def points(*values):
    return [np.array([[float(value)]]) for value in values]


def members(found):
    return sorted(branch.members.tolist() for branch in found)


@pytest.mark.parametrize("method", ORACLES)
@pytest.mark.parametrize("measure", [DTW, wl.SoftDTWMeasure(), wl.DTWMeasure(boundary="open_end")])
def test_each_method_matches_its_definition(method, measure, rng):
    for n, m, is_weighted in [
        (5, 5, False),
        (4, 6, False),
        (5, 3, True),
        (1, 4, True),
        (4, 1, True),
    ]:
        xs, ys = ragged(rng, n), ragged(rng, m)
        p, q = (rng.random(k) * (np.arange(k) != 2) if is_weighted else np.ones(k) for k in (n, m))
        found = wl.compare_ensembles(wl.Ensemble(xs, 7 * p), wl.Ensemble(ys, q), measure, method)
        p, q = p / p.sum(), q / q.sum()
        assert found.value == pytest.approx(ORACLES[method](measure.distance, xs, p, ys, q))
        assert_allclose(found.plan.sum(axis=1), p, atol=1e-12)
        assert_allclose(found.plan.sum(axis=0), q, atol=1e-12)
        assert_allclose(found.matrix, measure.pairwise(xs, ys))


def test_an_ensemble_is_at_no_distance_from_itself_except_in_expectation(rng):
    x = wl.Ensemble(ragged(rng, 6), identities="abcdef")
    values = {m: wl.compare_ensembles(x, x, DTW, m).value for m in (*ORACLES, "matched")}
    assert values.pop("pairwise") > 1
    assert_allclose(list(values.values()), 0, atol=1e-12)


def test_the_spread_is_weighted_and_the_worst_has_weight():
    y = wl.Ensemble(points(1, 2, 10, 99), weights=[60, 35, 5, 0])
    found = wl.compare_ensembles([[0.0]], y, DTW)
    assert (found.value, found.median) == pytest.approx((1.8, 1))
    assert (found.quantiles[0.9], found.quantiles[0.95], found.tail_mean) == pytest.approx(
        (2, 6, 6)
    )
    assert found.worst == ("y", 2, "2", 10)
    assert found.distances_y.tolist() == pytest.approx([1, 2, 10, 99])
    assert wl.compare_ensembles(y, [[0.0]], DTW).worst == ("x", 2, "2", 10)
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.value = 0
    assert not found.plan.flags.writeable


def test_a_branch_that_only_the_first_ensemble_has_is_the_worst():
    found = wl.compare_ensembles(points(0, 0, 0, 8), points(0, 0, 0, 0), DTW)
    assert found.worst == ("x", 3, "3", 8)


def test_whole_weights_count_as_copies(rng):
    values, copies, levels = rng.normal(size=(9, 4)), rng.integers(0, 4, 9), [0.05, 0.25, 0.5, 0.9]
    values[:3, 1] = values[:, 3] = np.nan
    found, repeated = quantiles(values, copies, levels), np.repeat(values, copies, axis=0)
    expected = np.nanquantile(repeated[:, :3], levels, axis=0, method="averaged_inverted_cdf")
    assert_allclose(found[:, :3], expected)
    assert np.isnan(found[:, 3]).all()


def test_matched_particles_pair_by_identity():
    x = wl.Ensemble(points(0, 10, 20), [1, 1, 2], identities=["p", "q", "r"])
    y = wl.Ensemble(points(24, 1, 12), identities=["r", "p", "q"])
    found = wl.compare_ensembles(x, y, DTW, "matched")
    assert (found.value, found.distances_y.tolist()) == (2.75, [4, 1, 2])
    assert_allclose(found.plan, [[0, 0.25, 0], [0, 0, 0.25], [0.5, 0, 0]])
    assert_allclose(found.matrix, np.where(found.plan, [[1], [2], [4]], np.nan))
    assert wl.study_ensembles(x, y, DTW, "matched").partners.tolist() == [2, 0, 1]


def test_matched_particles_need_no_matrix(monkeypatch, rng):
    monkeypatch.setattr("warplens.measures.limits.MOST_MATRIX_ENTRIES", 30**2)
    monkeypatch.setattr("warplens.analysis.ensembles.study.MOST_CLUSTERED", 30)
    states = rng.normal(size=(2, 40, 5, 2))
    x, y = (wl.Ensemble(own, identities=range(40)) for own in states)
    study = wl.study_ensembles(x, y, DTW, "matched").completed()
    assert study.comparison.value == pytest.approx(np.mean([*map(DTW.distance, *states)]))
    assert study.flows.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda xs: wl.compare_ensembles(xs, xs, DTW, "matched"), "declared correspondence"),
        (lambda xs: wl.compare_ensembles(xs, xs, DTW, "mean"), "no method 'mean'"),
        (lambda xs: wl.compare_ensembles(xs, xs, DTW, tail=0), "tail must be"),
        (lambda xs: wl.compare_ensembles(xs, xs, "dtw"), "is not a measure"),
        (lambda xs: wl.compare_ensembles(xs, xs, DTW, threads=0), "threads must be"),
        (lambda xs: wl.compare_ensembles(xs, np.ones((4, 3)), DTW), "3 dimensions|has 3"),
        (lambda xs: wl.Ensemble([]), "at least one particle"),
        (lambda xs: wl.Ensemble(xs, [1]), "one for each of 2"),
        (lambda xs: wl.Ensemble(xs, [1, -1]), "'1' has the weight -1"),
        (lambda xs: wl.Ensemble(xs, [1, np.nan]), "weight nan"),
        (lambda xs: wl.Ensemble(xs, [0, 0]), "All weights are 0"),
        (lambda xs: wl.Ensemble(xs, identities="aa"), "all differ"),
        (lambda xs: matched(xs, {"identities": "ac"}), "identities 'b', 'c'"),
        (lambda xs: matched(xs, {"identities": "ab", "weights": [1, 1]}), "weigh the same"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(wl.InputError, match=message):
        call(points(1, 2))


def matched(xs, options):
    x = wl.Ensemble(xs, [1, 3], identities="ab")
    return wl.compare_ensembles(x, wl.Ensemble(xs, **options), DTW, "matched")


def test_a_plain_matrix_is_one_trajectory(rng):
    one, many = rng.normal(size=(7, 2)), rng.normal(size=(3, 7, 2))
    for x, y in [(one, many), (one.tolist(), many.tolist()), (wl.Trajectory(one), list(many))]:
        assert wl.compare_ensembles(x, y, DTW).matrix.shape == (1, 3)


@pytest.mark.parametrize("generate", ensembles.ONE_MODE)
def test_one_mode_is_hardly_ever_split(generate, rng):
    sizes = [(n, dim) for n in (8, 24, 64) for dim in (1, 2, 16)] * 3
    counts = [len(wl.find_branches(generate(rng, n, 20, dim), MEAN_DTW)) for n, dim in sizes]
    assert counts.count(1) >= len(counts) - 2


@pytest.mark.parametrize("measure", [MEAN_DTW, wl.DiscreteFrechetMeasure(), wl.SoftDTWMeasure()])
def test_a_rare_branch_is_found_with_its_step(measure, rng):
    for n, rare in [(64, [5, 40]), (100, [0, 7, 99]), (32, [3])]:
        particles = ensembles.planted(rng, ensembles.tube(rng, n, 30, 8), rare, 12, 6)
        main, branch = wl.find_branches(particles, measure)
        assert (branch.members.tolist(), branch.parent, main.parent) == (rare, 0, None)
        assert branch.probability == pytest.approx(len(rare) / n)
        assert 11 <= branch.split_step <= 15


def test_branches_form_a_tree_and_take_their_weights(rng):
    particles = ensembles.planted(rng, ensembles.tube(rng, 60, 50, 6), range(30), 10, 8)
    particles = ensembles.planted(rng, particles, range(10), 30, 2)
    weights = np.where(np.arange(60) < 30, 1, 2)
    found = wl.find_branches(wl.Ensemble(particles, weights), MEAN_DTW)
    assert_allclose([branch.probability for branch in found], [6 / 9, 2 / 9, 1 / 9])
    assert [branch.parent for branch in found] == [None, 0, 1]
    assert_allclose([branch.split_step for branch in found[1:]], [10, 30], atol=1)
    assert_array_equal(found.labels, np.repeat([2, 1, 0], [10, 20, 30]))


def test_ragged_masked_and_unevenly_timed_particles_keep_their_branches(rng):
    states = ensembles.planted(rng, ensembles.tube(rng, 30, 60, 5), range(6), 20, 10)
    masks = (rng.random((30, 60)) > 0.2) | np.isin(np.arange(60), (0, 1))
    ends, clock = rng.integers(54, 61, 30), 0.1 * np.arange(60)
    masked = [
        wl.Trajectory(np.where(mask[:, None], own, np.nan)[:end], clock[:end] + 5 * k, mask[:end])
        for k, (own, mask, end) in enumerate(zip(states, masks, ends, strict=True))
    ]
    thinned = [wl.Trajectory(run.valid_states, run.clock) for run in masked]
    for particles, is_resampled in ((masked, False), (thinned, True)):
        found = wl.find_branches(particles, MEAN_DTW)
        assert (found[1].members.tolist(), len(found)) == (list(range(6)), 2)
        assert found.horizon.is_resampled == is_resampled
        assert found[1].split_time == pytest.approx(2.0, abs=0.15)


def test_copies_are_no_evidence_unless_they_are_all_there_is(rng):
    routes = ensembles.diffusing(rng, 12, 20, 2)
    assert len(wl.find_branches(np.repeat(routes, 6, axis=0), DTW)) == 1
    assert len(wl.find_branches(np.repeat(routes[:1], 6, axis=0), DTW)) == 1
    assert members(wl.find_branches(routes[[0, 1, 0, 0, 1]], DTW)) == [[0, 2, 3], [1, 4]]


def test_particles_that_end_early_leave_where_they_end():
    line = np.arange(30.0)
    found = wl.find_branches([line] * 5 + [line[:12]] * 3, DTW)
    assert found[1].split_step == 12


def test_a_first_answer_from_a_sample_places_every_particle(rng):
    particles = ensembles.planted(rng, ensembles.tube(rng, 500, 20, 6), range(30), 5, 6)
    x, y = wl.Ensemble(particles[-1:]), wl.Ensemble(particles)
    study = studied(x, y, Distances(DTW), "pairwise", 0.1, most=80)
    assert study.branches.matrix.shape == (80, 80) and study.population is None
    assert study.branches[1].members.tolist() == list(range(30))
    assert study.comparison.value == pytest.approx(DTW.pairwise(x, y).mean())
    assert "among 80 of the particles" in " ".join(remarks(study))
    assert studied(y, y, Distances(DTW), "energy", 0.1, most=40).population == (500, 500)


def test_errors_scores_and_the_mean_match_their_definitions(rng):
    route = ensembles.tube(rng, 21, 25, 3)
    states = route[1:] + np.repeat([5.0, -5.0], 10)[:, None, None] * (np.arange(25) >= 9)[:, None]
    mask = np.arange(25) != 4
    study = wl.study_ensembles(wl.Trajectory(route[0], mask=mask), states, MEAN_DTW)
    errors = np.where(mask, np.linalg.norm(states - route[0], axis=2), np.nan)
    assert_allclose(study.errors.errors, errors)
    assert_allclose(study.errors.bands[2], np.median(errors, axis=0))
    assert_allclose(study.errors.medians[1], np.median(errors[10:], axis=0))

    result = MEAN_DTW.compare(study.x[0], states[3])
    at_step = [result.local_costs[result.alignment[:, 1] == step].mean() for step in range(25)]
    assert_allclose(study.alignments.errors.errors[3], at_step)
    assert study.alignments.timing[3] == result.timing_distortion

    assert_allclose(study.mean.distances, MEAN_DTW.pairwise([states.mean(axis=0)], states)[0])
    assert "mean trajectory is like no particle" in next(remarks(study))
    assert "Branch" in study._repr_html_()


def test_the_mean_of_tracks_across_the_antimeridian_lies_between_them():
    tracks = [np.array([[lon, 0.0], [lon, 1.0]]) for lon in (179.0, -179.0)]
    study = wl.study_ensembles(
        tracks[0], tracks, wl.DiscreteFrechetMeasure(local_metric="haversine")
    )
    assert_allclose(study.mean.distances, 111_195, rtol=1e-3)


def test_two_ensembles_show_a_shift_of_probability_or_a_missing_branch(rng):
    shifted = [*range(10), *range(40, 70)]
    particles = ensembles.planted(rng, ensembles.tube(rng, 80, 30, 6), shifted, 10, 8)
    x, y = particles[:40], particles[40:]
    study = wl.study_ensembles(x, y, MEAN_DTW)
    assert_allclose(study.flows, [[0.5, 0.25], [0.25, 0]])
    assert "branch 2 has 25% of the probability, and 75% of A goes that way" in study.sentence
    assert "A’s branch 2 (25%) leaves at step 10 and is missing from B" in (
        wl.study_ensembles(x, y[30:], MEAN_DTW).sentence
    )


def test_a_share_is_never_rounded_to_none_or_all():
    assert [percent(p) for p in (0, 1 / 3, 0.047, 4e-4, 0.9995, 1)] == (
        ["0%", "33%", "4.7%", "0.04%", "99.95%", "100%"]
    )


def test_groups_and_weights_come_from_the_file(rng, tmp_path):
    weights = np.log([[1, 1, 2], [1, 3, 4]])
    arrays = {"posterior": rng.normal(size=(2, 9, 4)), "prior": rng.normal(size=(2, 3, 9, 4))}
    np.savez(tmp_path / "runs.npz", **arrays, log_weights=weights, labels=["up", "down"])
    runs = wl.load(tmp_path / "runs.npz")
    assert groups.episodes(runs, runs) == {"posterior/0": "prior/0/*", "posterior/1": "prior/1/*"}
    for group in ("prior/1", "prior/1/*", "*/1/*", "label:down"):
        x, y = groups.ensembles_of(runs, "posterior/1", runs, group)
        assert (x.ids, y.ids) == (["posterior/1"], ["prior/1/0", "prior/1/1", "prior/1/2"])
        assert_allclose(y.weights, [1 / 8, 3 / 8, 1 / 2])
    for text, expected in {"equal": [1 / 3] * 3, "0, 1,3": [0, 0.25, 0.75]}.items():
        _, y = groups.ensembles_of(runs, "posterior/1", runs, "prior/1", text)
        assert_allclose(y.weights, expected)
    with pytest.raises(wl.InputError, match="No trajectory is in 'prior/7'"):
        groups.members(runs, "prior/7")


@pytest.mark.realdata
def test_only_the_third_episode_of_the_world_model_branches(data_folder):
    runs = wl.load(data_folder / "latent/pendulum_rssm_seed0_step1000.npz")
    for measure in (DTW, wl.recommended(runs[0], runs[-1]).fit(runs)):
        studies = [
            wl.study_ensembles(*groups.ensembles_of(runs, a, runs, b), measure)
            for a, b in groups.episodes(runs, runs).items()
        ]
        assert [len(study.branches) for study in studies] == [1, 1, 2, 1, 1, 1, 1, 1]
        far = studies[2].branches[studies[2].worst_branch]
        assert far.members.tolist() == [6, 7, 9, 10, 11, 14]
        assert 5 <= far.split_step <= 15


def test_weightless_particles_outside_the_sample_join_a_branch(rng):
    particles = points(*rng.normal(size=30), *rng.normal(size=30) + 100)
    y = wl.Ensemble(particles, weights=[1] + [0] * 59)
    found = studied(wl.Ensemble(particles[:1]), y, Distances(DTW), "pairwise", 0.1, 40).branches
    assert found.labels.tolist() == [0] * 30 + [1] * 30
    assert [branch.probability for branch in found] == [1, 0]


def test_the_command_takes_a_position_for_a(run):
    np.savez("named.npz", states=np.load("many.npy"), ids=list("vwxyz"))
    by_position, by_id = (run(f"ensemble named.npz --a {name} --json") for name in "2x")
    assert by_position[:2] == by_id[:2] and by_id[0] == 0
