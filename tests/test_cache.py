from dataclasses import replace

import numpy as np
import pytest

import warplens as wl

DTW = wl.DTWMeasure()


def test_a_result_is_found_again_by_content(rng):
    cache, (a, b) = wl.Cache(), rng.normal(size=(2, 9, 2))
    assert cache.distance(DTW, a, b) == DTW.distance(a, b)
    assert cache.distance(wl.DTWMeasure(), a.copy(), b.tolist()) == DTW.distance(a, b)
    assert (cache.hits, cache.misses) == (1, 1)
    for rows in ([1, 2], [1, 3], [1, 2]):
        tile = cache.cost_matrix(DTW, a, b, rows)
        np.testing.assert_array_equal(tile, DTW.cost_matrix(a, b, rows))
        tile[:] = 0
    assert (cache.hits, cache.misses) == (1 + 18, 1 + 36)
    accumulated = cache.cost_matrix(DTW, a, b, [1, 2], accumulated=True)
    np.testing.assert_array_equal(accumulated, DTW.cost_matrix(a, b, [1, 2], accumulated=True))


def test_no_change_gets_a_stale_answer(rng):
    def fields():
        return {
            "states": rng.normal(size=(8, 2)),
            "times": rng.random(8).cumsum(),
            "mask": rng.permutation(8) > 2,
            "std": rng.random((8, 2)),
            "actions": rng.normal(size=(7, 1)),
            "metadata": {"value": rng.normal(size=8)},
        }

    cache, a, b = wl.Cache(), wl.Trajectory(**fields()), wl.Trajectory(**fields())
    measures = [
        DTW,
        DTW.replace(window=0),
        DTW.replace(window=1),
        wl.DiscreteFrechetMeasure(),
        wl.TWEDMeasure(nu=1.0),
        DTW.replace(local_metric=wl.StandardizedMetric(scales=[1, 2])),
        DTW.replace(local_metric=wl.StandardizedMetric(scales=[1, 3])),
        DTW.replace(local_metric=wl.GaussianBeliefMetric()),
        DTW.replace(local_metric=wl.ActionConditionedMetric(reward_weight=0)),
        DTW.replace(local_metric=wl.TaskAwareMetric(value_head="value")),
    ]
    for name, value in [("id", "a"), *fields().items()]:
        a = replace(a, **{name: value})
        for measure in measures:
            assert cache.distance(measure, a, b) == measure.distance(a, b), (name, measure)
    a.metadata["value"][:] = 7
    assert cache.distance(measures[-1], a, b) == measures[-1].distance(a, b)
    assert cache.hits

    states = rng.normal(size=(3, 5, 2))
    cache.pairwise(DTW, states)
    states[1, 2, 0] += 1
    np.testing.assert_allclose(cache.pairwise(DTW, states), DTW.pairwise(states))


def test_a_function_is_cached_only_under_a_version():
    cache, scale = wl.Cache(), [1.0]
    measure = wl.DTWMeasure(local_metric=lambda x, y: scale[0] * abs(x - y).sum())
    assert cache.distance(measure, [0], [1]) == cache.distance(measure, [0], [1], version="1") == 1
    scale[0] = 2.0
    assert cache.distance(measure, [0], [1]) == cache.distance(measure, [0], [1], version="2") == 2
    assert cache.pairwise(measure, [[0], [1]])[0, 1] == 2
    assert cache.distance(measure, [0], [1], version="2") == 2 and cache.hits == 1


@pytest.mark.parametrize("measure", [DTW, DTW.replace(boundary="open_end")])
def test_a_matrix_computes_only_what_is_new(measure, rng):
    cache, runs = wl.Cache(), list(rng.normal(size=(12, 6, 2)))
    cache.pairwise(measure, runs[:10])
    np.testing.assert_allclose(cache.pairwise(measure, runs[::-1]), measure.pairwise(runs[::-1]))
    assert (cache.hits, cache.misses) == (100, 144)
    found = cache.pairwise(measure, runs[3:5], runs[7:])
    np.testing.assert_allclose(found, measure.pairwise(runs[3:5], runs[7:]))
    assert cache.misses == 144


def test_the_least_recently_used_go_first(rng):
    cache, pairs = wl.Cache(max_bytes=20_000), rng.normal(size=(3, 2, 30))
    for k in (0, 1, 0, 2, 0):
        cache.cost_matrix(DTW, *pairs[k])
        assert cache.size <= 20_000
    assert cache.hits == 2 * 900
    cache.cost_matrix(DTW, *pairs[1])
    cache.cost_matrix(DTW, np.arange(100), np.arange(100))
    assert cache.hits == 2 * 900 and cache.size <= 20_000
