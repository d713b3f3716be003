"""Metrics that read more than states, or that come from a user's code, a space or settings."""

import json
from dataclasses import replace
from fractions import Fraction

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.measures import MEASURES, WINDOWS
from warplens.measures.settings import from_settings, settings_of, to_python, to_settings
from warplens.metrics import BASE_METRICS, CODE_METRICS, METRICS

KL = wl.GaussianBeliefMetric(divergence="symmetric_kl")
RUN = wl.Trajectory(
    [0, 1, 3], [0, 1, 2], id="run", std=[1, 0, 1], actions=[5, 7], rewards=[0, 1, np.nan]
)


def dtw(metric):
    return wl.DTWMeasure(local_metric=metric)


def gap(p, q):
    return np.abs(p - q).sum()


def first_column(states):
    return states[:, 0]


def test_kl_keeps_its_digits_between_near_equal_beliefs():
    a, b = wl.Trajectory([5.0], std=[0.3]), wl.Trajectory([5 + 1e-10], std=[0.3 + 1e-11])
    x, s, y, t = (Fraction(array.item()) for array in (a.states, a.std, b.states, b.std))
    exact = float((s**2 + (x - y) ** 2) / (2 * t**2) + (t**2 + (x - y) ** 2) / (2 * s**2) - 1)
    result = dtw(KL).compare(a, b)
    assert_allclose([result.value, *result.local_costs], exact, 1e-13)


def test_deterministic_dimensions_need_a_least_std_only_under_kl():
    other = replace(RUN, std=[1, 2, 1])
    assert dtw("belief").cost_matrix(RUN, other)[1, 1] == 2
    assert dtw(KL.replace(min_std=1)).cost_matrix(RUN, other)[1, 1] == (2 - 1 / 2) ** 2 / 2


def test_resampling_moves_beliefs_and_holds_actions():
    a = wl.Trajectory([0, 2], std=[1, 3], actions=[4, 9])
    b = wl.Trajectory([0, 1, 2], std=[1, 2, 3], actions=[4, 4, 9])
    for metric in KL, wl.ActionConditionedMetric(action_alignment="state"):
        assert wl.PointwiseMeasure(local_metric=metric).distance(a, b) == 0


def test_velocity_tells_speeds_apart_by_real_timestamps():
    slow = replace(RUN, times=[0, 2, 4])
    assert dtw("euclidean").distance(RUN, slow) == 0
    assert dtw("velocity").cost_matrix(RUN, slow).diagonal().tolist() == [0.5, 1, 1]


def test_padding_leaves_edge_aligned_actions_as_they_were():
    padded = wl.Trajectory([0, 1, 3, 0], mask=[1, 1, 1, 0], actions=[5, 7, np.nan])
    assert dtw("action_conditioned").cost_matrix(RUN, padded).diagonal().tolist() == [0, 0, 0]


def test_heads_as_arrays_for_one_pair():
    metric = wl.TaskAwareMetric(
        value_head=([1, 2], [10, np.nan, 30]), event_head=([0, 1], [0.25, 9, 1]), state_weight=0
    )
    b = wl.Trajectory([0, 0, 0], mask=[1, 0, 1])
    assert_array_equal(dtw(metric).cost_matrix([7, 8], b), [[9.25, np.nan, 30], [8.75, np.nan, 28]])
    json.dumps(dtw(metric).compare([7, 8], b).diagnostics, allow_nan=False)
    assert not metric.has_states
    with pytest.raises(wl.InputError, match="for one A and one B"):
        dtw(metric).pairwise([[7, 8], b])


@pytest.mark.parametrize(
    ("metric", "run", "fields"),
    [
        ("belief", RUN, ["states", "std"]),
        ("velocity", RUN, ["states", "times"]),
        ("velocity", RUN.states, ["states"]),
        (wl.ActionConditionedMetric(base_metric="belief"), RUN, ["states", "std", "actions"]),
        (
            wl.ActionConditionedMetric(action_weight=0, reward_weight=1),
            replace(RUN, rewards=[1, 2]),
            ["states", "rewards"],
        ),
        (wl.TaskAwareMetric(value_head=first_column), RUN, ["states", "value_head"]),
        (np.ones((3, 3)), RUN, []),
    ],
)
def test_diagnostics_list_the_fields_compared(metric, run, fields):
    assert dtw(metric).compare(run, run).diagnostics["fields"] == fields


def test_a_function_is_trusted_only_as_far_as_declared():
    plain = wl.DiscreteFrechetMeasure(local_metric=gap)
    declared = plain.replace(local_metric=wl.CallableMetric(gap, true_metric=True))
    assert (plain.is_metric, plain.is_symmetric) == (False, False)
    assert (declared.is_metric, declared.is_symmetric) == (True, True)
    assert plain.compare(RUN, RUN).diagnostics["local_metric"]["function"] == "gap"
    constant = wl.CallableMetric(lambda p, q: 1, symmetric=True)
    assert dtw(constant).pairwise([[1, 2], [3]]).tolist() == [[2, 2], [2, 1]]


def test_a_function_may_write_to_its_arguments():
    def careless(p, q):
        p -= q
        q[:] = 0
        return np.abs(p)

    assert dtw(careless).compare(RUN, [1, 5]).local_costs.tolist() == [1, 0, 2]


class TestPrecomputed:
    @pytest.mark.parametrize("shape", [(1, 1), (3, 70), (150, 40)])
    def test_it_needs_no_states(self, rng, shape):
        costs = rng.random(shape)
        metric = wl.PrecomputedMetric(costs)
        result = dtw(metric).compare(*metric.pair)
        assert_array_equal(result.alignment, naive.dtw_path(costs))
        assert_array_equal(result.local_costs, costs[tuple(result.alignment.T)])
        assert_allclose(result.value, naive.dtw_table(costs)[-1, -1], 1e-12)
        frechet = wl.DiscreteFrechetMeasure(local_metric=costs, window=2, z_normalize=True)
        banded = naive.frechet_table(np.where(naive.band(*shape, 2), costs, np.inf))
        assert frechet.distance(*metric.pair) == banded[-1, -1]
        assert not frechet.is_symmetric

    @pytest.mark.parametrize(
        "kind", [k for k in MEASURES.values() if k.accepts(wl.PrecomputedMetric)]
    )
    def test_a_cost_matrix_comes_back_with_its_masks(self, rng, kind):
        a, b = (wl.Trajectory(rng.normal(size=(9, 2)), mask=np.arange(9) % k != 1) for k in (3, 4))
        measure = kind().fit([a, b])
        costs = measure.cost_matrix(a, b)
        given = measure.replace(local_metric=costs)
        assert_array_equal(given.cost_matrix(a, b), costs)
        result = given.compare(*given.local_metric.pair)
        values = [result.value, given.distance(a, b), given.pairwise([a], [b]).item()]
        assert_allclose(values, measure.distance(a, b), 1e-9)
        json.dumps(result.diagnostics, allow_nan=False)

    def test_calls_that_cannot_match(self):
        measure = dtw(np.ones((2, 3)))
        with pytest.raises(wl.InputError, match=r"2 × 3, but .* Swap them"):
            measure.distance(RUN, [1, 2])
        for sides in ([[1, 2]], [RUN, RUN]), ([RUN],):
            with pytest.raises(wl.InputError, match="for one A and one B"):
                measure.pairwise(*sides)
        with pytest.raises(wl.InputError, match="between its steps"):
            wl.PointwiseMeasure(local_metric=np.ones((2, 3))).distance([1, 2], RUN)


class TestFromSpace:
    @pytest.mark.parametrize(
        ("geometry", "key"),
        [
            (None, "standardized"),
            ("euclidean", "euclidean"),
            ("unscaled", "standardized"),
            ("correlated", "mahalanobis"),
            ("spherical", "spherical"),
            ("geographic", "haversine"),
            ("gaussian", "belief"),
            ("manifold", "graph_geodesic"),
        ],
    )
    def test_masked_dimensions_take_no_part(self, rng, geometry, key):
        space = wl.LatentSpace(geometry=geometry, dimension_mask=np.array([1, 0, 1]))
        whole = wl.LatentMetric.from_space(replace(space, dimension_mask=None))
        assert whole.key == key
        pairs = rng.uniform(1, 2, (3, 2, 8, 3))
        runs = [wl.Trajectory(states, std=std, space=space) for states, std in pairs]
        narrow = [wl.Trajectory(states, std=std) for states, std in pairs[..., ::2]]
        found = dtw(wl.LatentMetric.from_space(space)).fit(runs).pairwise(runs)
        assert_array_equal(found, dtw(whole).fit(narrow).pairwise(narrow))

    def test_bad_declarations(self):
        with pytest.raises(wl.InputError, match="no geometry 'flat'"):
            wl.LatentSpace(geometry="flat")
        for mask in [0, 2], [False], [[1], [1]], "yes":
            with pytest.raises(wl.InputError, match="dimension_mask must hold"):
                wl.LatentSpace(dimension_mask=mask)


class TestSettings:
    @pytest.mark.parametrize(
        "metric",
        [
            KL.replace(min_std=0.1),
            wl.VelocityAugmentedMetric(base_metric="standardized", velocity_weight=0.2),
            wl.ActionConditionedMetric(
                base_metric="cosine", reward_weight=2, action_alignment="state"
            ),
            wl.GraphGeodesicMetric(base_metric="mahalanobis", neighbors=4, disconnected="refuse"),
        ],
    )
    def test_round_trips(self, metric):
        measure = dtw(metric)
        as_text = {name: str(value) for name, value in to_settings(measure).items()}
        for rebuilt in from_settings(as_text), eval(to_python(measure)):
            assert rebuilt.describe() == measure.describe()

    @pytest.mark.parametrize("kind", METRICS.values())
    def test_a_class_has_the_traits_of_its_default(self, kind):
        for trait in "norm", "is_metric", "is_euclidean", "is_symmetric", "has_states", "needs_fit":
            assert getattr(kind, trait) == getattr(kind(), trait)

    def test_flat_names_have_one_owner(self):
        def names(kinds):
            return {name for kind in kinds.values() for name in settings_of(kind)}

        assert not names(METRICS) & (names(MEASURES) | names(WINDOWS))
        nested = {
            name for kind in BASE_METRICS.values() for name in settings_of(kind, "base_metric")
        }
        outer = {key: kind for key, kind in METRICS.items() if "base_metric" in settings_of(kind)}
        del outer["graph_geodesic"]  # It refuses each base that has settings.
        assert not nested & names(outer)

    @pytest.mark.parametrize("base", ["belief", "graph_geodesic"])
    def test_a_base_brings_its_own_settings(self, base):
        given = {"measure": "dtw", "local_metric": "subspace", "base_metric": base}
        given |= {"min_std": 0.5} if base == "belief" else {"neighbors": 3}
        assert given.items() <= to_settings(from_settings(given)).items()
        with pytest.raises(wl.InputError, match="needs straight links"):
            from_settings(given | {"local_metric": "graph_geodesic"})

    @pytest.mark.parametrize(
        "metric",
        [
            wl.CallableMetric(gap, symmetric=True),
            wl.PrecomputedMetric(np.eye(2)),
            wl.TaskAwareMetric(value_head=first_column, event_head="risk", value_weight=3),
            wl.GeodesicMetric(first_column, method="straight"),
            wl.PullbackMetric(first_column),
            wl.ActionConditionedMetric(base_metric=wl.VelocityAugmentedMetric(velocity_weight=2)),
        ],
    )
    def test_what_needs_code_is_spelled_in_python_and_refused_as_settings(self, metric):
        assert (metric.key in CODE_METRICS) == metric.needs_code != (metric.key in METRICS)
        rebuilt = eval(to_python(dtw(metric)), globals() | {"costs": np.eye(2)})
        assert rebuilt.describe() == dtw(metric).describe()
        with pytest.raises(wl.InputError, match="only in Python"):
            from_settings(json.loads(json.dumps(to_settings(dtw(metric)))))


@pytest.mark.parametrize(
    ("metric", "other", "message"),
    [
        (lambda: "belief", [1], "'b' has no std"),
        (lambda: KL, RUN, "'run': step 1, dimension 0 has std 0, .* Set min_std"),
        (lambda: "belief", wl.Trajectory([1], std=[1e200]), "has std 1e.200. Rescale"),
        (lambda: KL.replace(min_std=np.nan), RUN, "min_std"),
        (lambda: "velocity", [1, 2], "'run' has timestamps, but Trajectory 'b' has none"),
        (lambda: "velocity", wl.Trajectory([0, 1], [0, 1e-310]), "velocity at step 0 is too large"),
        (lambda: wl.VelocityAugmentedMetric(base_metric="haversine"), RUN, "has no meaning"),
        (lambda: wl.VelocityAugmentedMetric(base_metric="standardized"), RUN, "not fitted"),
        (lambda: wl.VelocityAugmentedMetric(velocity_weight=np.inf), RUN, "velocity_weight"),
        (lambda: "action_conditioned", [1], "'b' has no actions"),
        (
            lambda: "action_conditioned",
            replace(RUN, actions=[1, 2, 3]),
            "3 steps and 3 rows of actions: off by one, a row too many .*action_alignment='state'",
        ),
        (
            lambda: wl.ActionConditionedMetric(action_alignment="state"),
            RUN,
            "2 rows of actions: off by one, a row too few .*action_alignment='edge'",
        ),
        (
            lambda: wl.ActionConditionedMetric(reward_weight=1, reward_alignment="state"),
            RUN,
            "'run': rewards hold nan at step 2",
        ),
        (lambda: "action_conditioned", replace(RUN, actions=np.eye(2)), "of 1 columns, but .* 2"),
        (lambda: "action_conditioned", replace(RUN, actions=["up", "down"]), "as integers"),
        (lambda: wl.TaskAwareMetric(), RUN, "needs a value_head"),
        (lambda: wl.TaskAwareMetric(value_head=[1, 2]), RUN, "or a pair of arrays"),
        (lambda: wl.TaskAwareMetric(value_head="v"), RUN, "'run' has no 'v'"),
        (lambda: wl.TaskAwareMetric(value_head=np.diff), RUN, "has 0 columns"),
        (lambda: wl.TaskAwareMetric(value_head=lambda z: z[1:]), RUN, "have 2 rows"),
        (lambda: wl.TaskAwareMetric(event_head=first_column), RUN, "no distribution at step 2"),
        (
            lambda: wl.TaskAwareMetric(event_head=([0, 0, 0], np.eye(3))),
            RUN,
            "event_head of 1 columns, but .* 3",
        ),
        (
            lambda: lambda p, q: p - q,
            RUN,
            r"<lambda> gave -1\.0 for the states \[0\.\] and \[1\.\]",
        ),
        (lambda: lambda p, q: np.nan, RUN, "gave nan"),
        (lambda: lambda p, q: np.inf, RUN, "gave inf"),
        (lambda: lambda p, q: None, RUN, "one real number"),
        (lambda: lambda p, q: [1, 2], RUN, "one real number"),
        (lambda: wl.CallableMetric(gap, vectorized=True), RUN, r"a \(3, 3\) matrix"),
        (lambda: wl.CallableMetric(lambda x, y: x - y.T, vectorized=True), RUN, "gave -1"),
        (lambda: "callable", RUN, r"Give wl\.CallableMetric"),
        (lambda: np.ones(3), RUN, "must be a matrix"),
        (lambda: -np.eye(3), RUN, r"costs\[0, 0\] is -1"),
        (lambda: np.diag([1, np.nan, 1]), RUN, r"costs\[1, 1\] is nan"),
        (lambda: np.ones((3, 3)) * [1, np.nan, 1], RUN, "the costs of step 1 are NaN"),
        (lambda: wl.SubspaceMetric(dimension_mask=[1, 0]), RUN, "dimension_mask has 2 entries"),
    ],
)
def test_refusals(metric, other, message):
    with pytest.raises(wl.InputError, match=message):
        dtw(metric()).distance(RUN, other)
