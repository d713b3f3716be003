"""Explanations: what is found, what is not invented, and that each remedy works."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import warplens as wl
from warplens.analysis.mismatch.closeup import close_up
from warplens.analysis.mismatch.explanation import explain_result
from warplens.analysis.mismatch.recorded import recorded
from warplens.measures import MEASURES
from warplens.measures.embedding import EmbeddingMeasure
from warplens.measures.settings import from_settings, to_settings

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.planting import tally

NAMES = ["z0", "z1", "z2", "z3"]
ALIGNING = [key for key, kind in MEASURES.items() if not issubclass(kind, EmbeddingMeasure)]


def route(steps=120, at=None):
    t = np.linspace(0, 1, steps) if at is None else np.asarray(at) / (steps - 1)
    return np.stack([np.cos(5 * t), np.sin(5 * t), 2 * t, np.sin(9 * t) / 2], axis=1) + 3


def noisy(states, seed=0):
    return states + np.random.default_rng(seed).normal(scale=0.005, size=states.shape)


def timed(states, **fields):
    return wl.Trajectory(states, np.arange(len(states)) / 10, columns=NAMES, **fields)


def moved(first, last, by=2.0, dimension=2):
    states = noisy(route())
    states[first : last + 1, dimension] += by
    return states


def paced(*parts):
    return noisy(route(at=np.concatenate(parts)))


STALLED = paced(np.arange(40), np.full(20, 40), np.arange(40, 120))


def kinds(found):
    return [segment.kind for segment in found.segments]


def trail_of(a, b, measure):
    return explain_result(measure.compare(a, b), measure, a, b)[1]


def test_an_offset_is_located_in_steps_and_time_with_its_share_and_dimension():
    found = wl.explain(timed(route()), timed(moved(31, 44)), wl.PointwiseMeasure())
    (segment,) = found.segments
    costs = np.linalg.norm(moved(31, 44) - route(), axis=1)
    assert (segment.kind, segment.steps_a, segment.steps_b) == ("offset", (31, 44), (31, 44))
    assert segment.times_a == segment.times_b == pytest.approx((3.1, 4.4))
    assert segment.share == pytest.approx(costs[31:45].sum() / costs.sum())
    assert segment.peak == pytest.approx(costs.max())
    assert segment.dimensions == {"z2": pytest.approx(1, abs=1e-3)}
    assert found.divergence == segment
    assert found.sentence == (
        "Same route until 3.1 s; then B lies up to 2.01 off; "
        f"{segment.share:.0%} of the cost is in steps 31–44, mostly z2."
    )


def test_several_differences_are_ranked_and_the_first_lasting_one_leads():
    states = paced(np.arange(20), np.arange(20, 32, 0.5), np.arange(32, 120))
    states[8, 0] += 3
    states[90:105, 3] += 2
    found = wl.explain(timed(route()), timed(states), wl.DTWMeasure())
    assert kinds(found) == ["offset", "spike", "lag"]
    assert [next(iter(each.dimensions), None) for each in found.segments] == ["z3", "z0", None]
    assert found.divergence.kind == "lag" and found.divergence.delay == pytest.approx(1.2, abs=0.11)
    assert found.sentence.startswith("Same route until 2")


def test_swapping_the_sides_swaps_who_stalls_and_who_is_ahead():
    slow = paced(np.arange(40), np.arange(40, 60, 0.5), np.arange(60, 120))
    for a, b, kind, side, delay in [
        (route(), STALLED, "stall", "B", 20),
        (STALLED, route(), "stall", "A", -20),
        (route(), slow, "lag", None, 20),
        (slow, route(), "lead", None, -20),
    ]:
        (segment,) = wl.explain(a, b, wl.DTWMeasure()).segments
        assert (segment.kind, segment.side, segment.times_a) == (kind, side, None)
        assert segment.delay == pytest.approx(delay, abs=1)


def test_masked_steps_keep_the_original_indices():
    mask, states = np.ones(120, bool), moved(70, 70)
    mask[10:30], states[10:30] = False, np.nan
    found = wl.explain(timed(route(), mask=mask), timed(states, mask=mask), wl.DTWMeasure())
    assert [(each.kind, each.steps_b, each.times_b) for each in found.segments] == [
        ("spike", (70, 70), (7, 7))
    ]


@pytest.mark.parametrize("key", ALIGNING)
def test_every_measure_finds_a_spike_and_invents_nothing(key):
    epsilon = {"epsilon": 0.05} if key in ("lcss", "edr") else {}
    a, measure = timed(route()), wl.measure(key, **epsilon)
    for same in (route(), noisy(route())):
        assert wl.explain(a, timed(same), measure).segments == ()
    (spike,) = wl.explain(a, timed(moved(60, 60, 6, dimension=3)), measure).segments
    assert spike.kind == "spike" and spike.steps_b[0] <= 60 <= spike.steps_b[1] < 64
    assert list(spike.dimensions) == ["z3"]


@pytest.mark.parametrize("steps", [25, 97, 400])
@pytest.mark.parametrize("has_times", [False, True])
def test_a_recording_at_another_rate_has_no_segments(steps, has_times):
    a, b = (
        wl.Trajectory(noisy(route(count), count), np.linspace(0, 9, count) if has_times else None)
        for count in (120, steps)
    )
    found = wl.explain(a, b)
    assert found.segments == () and found.sentence.startswith("Same route: ")


def test_the_sentence_is_honest_about_the_extremes():
    rng = np.random.default_rng(0)
    assert wl.explain(route(), route()).sentence == "A and B do not differ."
    unrelated = wl.explain(*rng.normal(size=(2, 100, 768)))
    assert unrelated.sentence.startswith("A and B have no route in common")
    assert unrelated.divergence is None and not unrelated.segments
    assert "in reverse" in wl.explain(route(), route()[::-1]).sentence
    (shift,) = wl.explain(route(), route() + np.array([0, 0, 0, 0.4])).segments
    assert (shift.kind, shift.steps_a) == ("offset", (0, 119))


def test_open_ends_are_unmatched_parts():
    found = wl.explain(route()[40:80], route(), wl.DTWMeasure(boundary="subsequence"))
    assert [(each.kind, each.steps_b) for each in found.segments] == [
        ("unmatched", (0, 39)),
        ("unmatched", (80, 119)),
    ]
    assert found.sentence == "On B’s steps 40–79: A and B do not differ."


def shares_under(metric, delta, std=(None, None), base=None):
    """Of one spike by `delta`."""
    states = route() if base is None else base
    other = states.copy()
    other[60] += delta
    a, b = (wl.Trajectory(x, std=s) for x, s in zip((states, other), std, strict=True))
    dimensions = wl.explain(a, b, wl.PointwiseMeasure(local_metric=metric)).segments[0].dimensions
    return {int(name.split()[-1]): share for name, share in dimensions.items()}


def test_dimensions_are_blamed_in_the_geometry_of_the_metric():
    delta = np.array([3.0, 1.0, 0.0, -1.0])
    assert shares_under("euclidean", delta) == pytest.approx({0: 9 / 11})
    assert shares_under("cityblock", delta) == pytest.approx({0: 3 / 5})
    assert shares_under("chebyshev", delta) == pytest.approx({0: 1})
    scaled = wl.StandardizedMetric(scales=[3, 0.25, 1, 1])
    assert shares_under(scaled, delta) == pytest.approx({1: 16 / 18})
    covariance = np.eye(4) + np.pad([[0, 0.2], [0.2, 0]], (0, 2))
    parts = delta * np.linalg.solve(covariance, delta)
    whitened = wl.MahalanobisMetric(covariance=covariance)
    assert shares_under(whitened, delta) == pytest.approx({0: parts[0] / parts.sum()})
    part = wl.SubspaceMetric(dimension_mask=[False, True, True, True])
    assert shares_under(part, [9, 1, 0, 3]) == pytest.approx({3: 0.9})
    std = np.ones((120, 4)) * [3, 0.25, 1, 1]
    divergence = wl.GaussianBeliefMetric(divergence="symmetric_kl")
    assert shares_under(divergence, delta, (std, std)) == pytest.approx({1: 16 / 18})
    assert shares_under(lambda x, y: abs(x - y).sum(), delta) == {}


def test_on_the_earth_east_and_north_count_in_metres_across_the_antimeridian():
    track = np.stack([np.linspace(179.99, 180, 120), np.full(120, 80.0)], axis=1)
    east = np.cos(np.radians(80.01)) * 0.03
    found = shares_under("haversine", [0.03 - 360, 0.02], base=track)
    assert found == pytest.approx({1: 0.02**2 / (0.02**2 + east**2)}, rel=1e-4)


def awkward_pairs():
    rng, one = np.random.default_rng(0), route()[:1]
    mask = np.arange(120) % 7 > 2
    yield from [(one, one + 1), (one, route()), (route()[:2], route()[:3] + 1), (route(), one)]
    yield from [(one.repeat(20, 0), one.repeat(30, 0)), (route(9).repeat(4, 0), route(12))]
    yield route(30) * 1e100, moved(5, 9)[:40] * 1e100
    yield timed(route(), mask=mask), timed(STALLED)
    yield rng.normal(size=40), rng.normal(size=55).cumsum()


@pytest.mark.parametrize("key", ALIGNING)
def test_awkward_pairs_give_sound_records(key):
    for a, b in awkward_pairs():
        a, b = (side if isinstance(side, wl.Trajectory) else wl.Trajectory(side) for side in (a, b))
        measure = wl.measure(key).fit([a, b])
        found, trail = explain_result(measure.compare(a, b), measure, a, b)
        json.dumps(found.to_dict(), allow_nan=False)
        assert "nan" not in found.sentence and found.sentence in found._repr_html_()
        assert sum(each.share for each in found.segments if each.dimensions) <= 1 + 1e-9
        for each in found.segments:
            assert set(each.steps_a) <= set(a.steps) and set(each.steps_b) <= set(b.steps)
        assert np.isfinite(close_up(trail, slice(0, len(trail.at))).traces).all()


@pytest.mark.parametrize(
    ("metric", "has_dimensions"),
    [
        ("cosine", True),
        ("spherical", True),
        ("sqeuclidean", True),
        (wl.GaussianBeliefMetric(), True),
        (wl.VelocityAugmentedMetric(velocity_weight=0.01), True),
        (wl.ActionConditionedMetric(), False),
        (wl.PrecomputedMetric(np.linalg.norm(route()[:, None] - moved(50, 69), axis=2)), False),
    ],
)
def test_other_local_metrics_find_an_offset(metric, has_dimensions):
    a, b = (timed(x, std=np.ones_like(x), actions=np.ones(119)) for x in (route(), moved(50, 69)))
    (segment,) = wl.explain(a, b, wl.DTWMeasure(local_metric=metric, window=2)).segments
    assert segment.kind == "offset" and segment.steps_b == pytest.approx((50, 69), abs=2)
    assert list(segment.dimensions)[:1] == ["z2"] * has_dimensions


def test_a_shifted_recording_runs_late_from_the_start():
    found = wl.explain(route()[12:], route()[:-12], wl.DTWMeasure())
    assert found.sentence.startswith("From the start, B runs 12 steps late")


@pytest.mark.parametrize("noise", [0.03, 0.1, 0.3])
def test_warping_through_noise_in_one_dimension_is_no_delay(noise, rng):
    plateaus = np.tanh(4 * np.sin(np.linspace(0, 6, 150)))
    found = [wl.explain(plateaus, rng.normal(plateaus, noise)).segments for _ in range(20)]
    assert sum(map(bool, found)) <= 1


def unscaled():
    return route() * [500, 1, 1, 1], noisy(route()) * [500, 1, 1, 1]


@pytest.mark.parametrize(
    ("key", "measure", "pair"),
    [
        ("absorption", wl.DTWMeasure(), (route(), STALLED)),
        ("window", wl.DTWMeasure(window=8), (route(), STALLED)),
        ("warping", wl.DTWMeasure(), (timed(route()), timed(STALLED))),
        ("outlier", wl.DiscreteFrechetMeasure(), (route(), moved(60, 60))),
        ("outlier", wl.HausdorffMeasure(), (moved(60, 60, dimension=3), route())),
        ("dilution", wl.DTWMeasure(normalize="path_length"), (route(), moved(60, 60))),
        ("dominance", wl.DTWMeasure(), unscaled()),
        ("threshold", wl.EDRMeasure(epsilon=0.01), (route(), route() + 0.0049)),
        ("closed_ends", wl.DTWMeasure(), (route()[:80], route())),
        ("open_ends", wl.DTWMeasure(boundary="open_end"), (route()[:80], route())),
        ("order", wl.HausdorffMeasure(), (route(), route()[::-1])),
        (
            "density",
            wl.DTWMeasure(),
            (timed(route()), wl.Trajectory(route(30), np.arange(30) / 2.4)),
        ),
        ("bias", wl.SoftDTWMeasure(), (route(), route())),
    ],
)
def test_a_caution_is_raised_and_its_settings_address_it(key, measure, pair):
    def cautions(measure, pair):
        return {each.key: each for each in wl.explain(*pair, measure).cautions}

    settings = cautions(measure, pair)[key].settings
    mended = from_settings(settings if "measure" in settings else to_settings(measure) | settings)
    assert key not in cautions(mended.fit(pair), pair)
    if key != "bias":
        assert key not in cautions(measure, (route(), route()))


def test_a_sound_comparison_raises_no_caution():
    assert wl.explain(route(), noisy(route())).cautions == ()
    assert wl.explain(route(), moved(30, 50), wl.DiscreteFrechetMeasure()).cautions == ()


def test_the_percentile_is_the_rank_among_all_pairs_and_among_those_of_one_label():
    rng, measure = np.random.default_rng(0), wl.DTWMeasure()
    runs = [wl.Trajectory(rng.normal(k % 3, size=(9, 2)), label=k % 3) for k in range(15)]
    found = wl.explain(runs[0], runs[1], measure, among=runs)
    i, j = np.triu_indices(15, 1)
    values, value = measure.pairwise(runs)[i, j], found.result.value
    below = np.where((i == 0) & (j == 1), 0.5, values < value)
    overall, alike = found.standing.overall, found.standing.same_label
    assert (overall.sampled, overall.population, alike.population) == (105, 105, 30)
    assert overall.percentile == pytest.approx(100 * below.mean())
    assert alike.percentile == pytest.approx(100 * below[i % 3 == j % 3].mean())
    few = wl.explain(runs[0], runs[1], measure, among=runs[:3]).standing
    assert (few.overall, few.same_label, few.sentence) == (None, None, "")


def test_a_long_closeup_keeps_a_spike_and_puts_its_dimension_first():
    states = route(5000)
    other = states.copy()
    other[3217, 1] += 4
    trail = trail_of(timed(states), timed(other), wl.PointwiseMeasure())
    closeup = close_up(trail, slice(3217, 3218))
    assert closeup.names[0] == "z1" and len(closeup.rows) < 600
    assert [tile.values[0].max() for tile in closeup.tiles] == pytest.approx([4, 4])
    assert np.ptp(closeup.traces[:, 0], axis=0).max() == pytest.approx(4)


def test_what_is_stored_stays_with_its_step():
    a = timed(route(), actions=np.arange(119), events={"grasp": 118})
    b = timed(route(), rewards=np.arange(120) / 2, observations=np.arange(240).reshape(120, 2))
    assert recorded(trail_of(a, b, wl.DTWMeasure()), slice(118, 120)) == [
        ["", "Step", "Events", "Rewards", "Actions", "Observations"],
        ["A", "118", "grasp", "", "118", ""],
        ["B", "118", "", " 59", "", "236        237"],
        ["A", "119", "", "", "", ""],
        ["B", "119", "", " 59.5", "", "238        239"],
    ]


def test_in_a_notebook_users_text_stays_text():
    a = wl.Trajectory(route(), id="<script>", columns=["z0", "z1", "<img src=x>", "z3"])
    found = wl.explain(a, replace(a, states=moved(31, 44)))
    for html in (found._repr_html_(), found.result._repr_html_()):
        assert "<svg" in html and "&lt;script&gt;" in html
        assert "<script" not in html and "<img" not in html
    assert "&lt;img src=x&gt;" in found._repr_html_()
    assert "Raw DTW is" in wl.DTWMeasure().compare(a, a, return_alignment=False)._repr_html_()


@pytest.mark.parametrize("sample", ["handover", "pendulum"])
def test_planted_differences_are_located_and_named(sample):
    counts = tally(list(wl.load(f"sample:{sample}")), range(500, 520))
    assert counts["hits"] >= 0.95 * max(counts["planted"], counts["reported"])
    assert counts["blamed"] >= 0.95 * counts["moved"] and not counts["invented"]
