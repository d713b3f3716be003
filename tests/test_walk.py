"""What the views make of each measure's result."""

import numpy as np
import pytest

import warplens as wl
from warplens.analysis.cost_raster import cost_raster, tables_of
from warplens.analysis.free_space import FreeSpace
from warplens.analysis.projection import project
from warplens.analysis.summary import summarize
from warplens.analysis.viewport import Span, Viewport
from warplens.analysis.walk import Move, Walk
from warplens.measures import MEASURES

CONFIGURATIONS = [
    *((key, {}) for key in MEASURES),
    *((key, {"boundary": "subsequence"}) for key in ("dtw", "edr", "erp", "edwp", "soft_dtw")),
    ("dtw", {"boundary": "open_begin", "unmatched_cost": 0.2, "step_penalty": 0.1}),
    ("pdtw", {"boundary": "subsequence", "unmatched_cost": 0.2, "frame_size": 3}),
    ("lcss", {"epsilon": 0}),
    ("edr", {"epsilon": 0, "boundary": "open_end"}),
]


@pytest.fixture
def pair(rng):
    """A is a noisy stretch of B, and each has a masked step."""
    b = rng.normal(size=(40, 3)).cumsum(axis=0)
    a = b[10:28] + 0.3 * rng.normal(size=(18, 3))
    return [
        wl.Trajectory(x, mask=np.arange(len(x)) != 5, std=np.ones_like(x), actions=x[1:])
        for x in (a, b)
    ]


@pytest.mark.parametrize(("key", "parameters"), CONFIGURATIONS, ids=str)
def test_a_walk_accounts_for_every_pair_skip_and_charge(pair, key, parameters):
    result = wl.measure(key, **parameters).fit(pair).compare(*pair)
    walk = Walk.of(result)
    assert (walk.positions[walk.pairs] == result.positions).all()
    assert walk.positions[walk.moves == Move.SKIP_A, 0].tolist() == result.skipped[0].tolist()
    in_ends = [j for first, last in walk.unmatched for j in pair[1].steps if first <= j <= last]
    in_b = [*walk.positions[walk.moves == Move.SKIP_B, 1], *in_ends]
    assert sorted(in_b) == result.skipped[1].tolist()
    if walk.is_monotone:
        assert (np.diff(walk.positions, axis=0) >= -0.5).all()
    if result.ledger is not None or walk.is_maximum:
        assert walk.totals[-1] == pytest.approx(result.diagnostics.get("raw_value", result.value))


def test_edits_come_in_order_and_a_pair_beyond_epsilon_is_a_substitution():
    walk = Walk.of(wl.EDRMeasure(epsilon=0.1).compare([0, 7, 1, 2, 3, 4], [0, 1, 9, 3, 4, 8]))
    names = [Move(move).name for move in walk.moves]
    assert names == ["PAIR", "SKIP_A", "PAIR", "SUBSTITUTION", "PAIR", "PAIR", "SKIP_B"]
    assert walk.totals.tolist() == [0, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize(
    ("measure", "a", "b", "sentence"),
    [
        (
            wl.LCSSMeasure(epsilon=0.5),
            [0, 1],
            [5, 6, 7],
            "Within ε = 0.500, no pair matches, and 2 of A’s steps and 3 of B’s are skipped.",
        ),
        (
            wl.EDRMeasure(epsilon=0.5),
            [0, 1, 2],
            [0, 9, 2],
            "Within ε = 0.500, 2 pairs match, 1 is substituted, and no step is skipped; "
            "they keep the same pace.",
        ),
        (
            wl.HausdorffMeasure(),
            [0, 1, 2],
            [5, 1, 0],
            "Whatever their order, every state lies within 3.00 of the other trajectory; "
            "the witness pair is A’s step 2 and B’s step 0.",
        ),
        (
            wl.TransportMeasure(time_weight=0.1),
            [0, 3],
            [0, 1, 3],
            "To become B, A’s mass moves 0.500 in state and 0.5 steps in time on average; "
            "the farthest move is 2.00, at step 1 of both.",
        ),
        (
            wl.DTWMeasure(boundary="subsequence"),
            [1, 2],
            [9, 1, 2, 9],
            "Aligned on B’s steps 1–2, A and B do not differ; B runs up to 1 step behind.",
        ),
    ],
    ids=lambda value: getattr(value, "key", ""),
)
def test_the_sentence_says_what_the_measure_did(measure, a, b, sentence):
    assert summarize(measure.compare(a, b)) == sentence


@pytest.mark.parametrize(
    ("key", "parameters", "units"),
    [
        ("edwp", {}, ("m²", "m²")),
        ("edwp", {"normalize": "arc_length"}, ("m", "m²")),
        ("lcss", {"epsilon": 1}, ("", "")),
        ("dtw", {"normalize": "root"}, ("√m", "m")),
    ],
)
def test_units(key, parameters, units):
    track = [[0, 0], [0.001, 0]]
    result = wl.measure(key, local_metric="haversine", **parameters).compare(track, track)
    assert result.diagnostics["units"] == {"value": units[0], "raw": units[1], "cost": "m"}


def test_soft_dtw_opens_on_its_expected_alignment(pair):
    measure = wl.SoftDTWMeasure()
    viewport = Viewport(*(Span.whole(len(side), 99) for side in pair))
    raster = cost_raster(measure, *pair, viewport, tables_of(measure)[0])
    np.testing.assert_array_equal(raster.costs, measure.expected_alignment(*pair))


@pytest.mark.parametrize("key", ["pdtw", "lcss"])
def test_a_window_on_frames_or_edits_does_not_narrow_the_free_space(pair, key):
    measure = wl.measure(key, local_metric="cityblock", window=0, z_normalize=True).fit(pair)
    frechet = wl.DiscreteFrechetMeasure(local_metric="cityblock", z_normalize=True)
    assert FreeSpace(measure, *pair).distance == pytest.approx(frechet.distance(*pair))


@pytest.mark.parametrize(
    "metric",
    [
        wl.GaussianBeliefMetric(divergence="symmetric_kl"),
        wl.ActionConditionedMetric(),
        wl.GraphGeodesicMetric(),
    ],
    ids=lambda metric: metric.key,
)
def test_a_metric_without_coordinates_is_drawn_in_the_states(pair, metric):
    (drawn,), (plain,) = (project(*pair, m, ("pc1",)) for m in (metric, wl.EuclideanMetric()))
    np.testing.assert_allclose(drawn.b, plain.b)


def test_z_normalised_trajectories_are_drawn_as_they_are_compared(pair):
    (drawn,) = project(*pair, wl.EuclideanMetric(), ("1",), z_normalize=True)
    assert (np.nanmean(drawn.a), np.nanstd(drawn.b)) == pytest.approx((0, 1))
