"""Worked examples of the edit measures, and their decisions at ε."""

import naive
import numpy as np
import pytest

import warplens as wl

Q, A, B = [1, 2, 3, 4], [1, 7, 2, 3, 4], [1, 7, 8, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "parameters", "a", "b", "expected"),
    [
        ("erp", {}, [1, 5], [5], 1),
        ("erp", {}, [1, 2], [1, 0, 2], 0),
        ("lcss", {"epsilon": 0.5}, Q, B, 0),
        ("lcss", {"epsilon": 0.5, "delta": 1}, Q, B, 0.75),
        ("lcss", {"epsilon": 1}, [[0, 0]], [[0.8, 0.8]], 1),
        ("lcss", {"epsilon": 1, "local_metric": "chebyshev"}, [[0, 0]], [[0.8, 0.8]], 0),
        *[("edr", {"epsilon": e}, Q, b, count) for e in (1, 5) for b, count in [(A, 1), (B, 2)]],
        *[("lcss", {"epsilon": e}, Q, b, 0) for e in (1, 5) for b in (A, B)],
        ("edr", {"epsilon": 0.5}, [1, 2], [9, 9, 9, 1, 2], 3),
        ("edr", {"epsilon": 0.5, "normalize": "max_length"}, [1, 2], [9, 9, 9, 1, 2], 3 / 5),
        ("edr", {"epsilon": 1}, [0], [2], 1),
        ("edr", {"epsilon": 0, "window": 0}, [1, 2, 3], [2, 3, 4], 3),
        (
            "twed",
            {"nu": 0.5, "lam": 1},
            wl.Trajectory([1, 2, 3], [1, 2, 4]),
            wl.Trajectory([1, 3], [1, 3]),
            4.5,
        ),
    ],
)
def test_worked_examples(name, parameters, a, b, expected):
    measure = wl.measure(name, **parameters)
    assert (
        measure.distance(a, b) == measure.distance(b, a) == measure.compare(a, b).value == expected
    )


def test_matches_substitutions_and_skips_are_told_apart():
    result = wl.EDRMeasure(epsilon=0.1).compare([1, 2, 50, 4], [9, 1, 2, 3, 4])
    assert result.alignment.tolist() == [[0, 1], [1, 2], [2, 3], [3, 4]]
    assert result.ledger.pairs.tolist() == [0, 0, 1, 0]
    assert [side.tolist() for side in result.skipped] == [[], [0]]


def test_without_any_match_there_are_no_scores():
    result = wl.LCSSMeasure(epsilon=0.1).compare([1, 2], [5, 6, 7])
    assert (result.value, result.alignment.shape) == (1, (0, 2))
    assert result.shape_distortion is result.bottleneck_pair is None


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_costs_exactly_at_epsilon_match_in_many_dimensions(rng, precision):
    x = rng.integers(-9, 9, (150, 120)).astype(float)
    y = x.copy()
    y[:, :2] += [3, 4]
    for epsilon, edits in [(5, 0), (np.nextafter(5, 0), 150)]:
        measure = wl.EDRMeasure(epsilon=epsilon, precision=precision)
        result = measure.compare(x, y)
        assert result.diagnostics["costs"] == "blas"
        assert result.value == measure.distance(x, y) == measure.pairwise([x, y] * 4)[0, 1] == edits


def test_skipping_the_root_changes_no_decision(rng):
    for p, q in rng.normal(size=(300, 2, 1, 2)):
        cost = naive.cost_matrix(p, q)[0, 0]
        assert wl.EDRMeasure(epsilon=cost).distance(p, q) == 0
        assert wl.EDRMeasure(epsilon=np.nextafter(cost, 0)).distance(p, q) == 1


def test_epsilon_is_given_or_suggested(rng):
    runs = rng.normal(size=(8, 300))
    with pytest.raises(wl.InputError, match="needs epsilon"):
        wl.LCSSMeasure().distance(runs[0], runs[1])
    fitted = wl.LCSSMeasure().fit(8 * runs)
    assert fitted.epsilon == pytest.approx(8 / 4, rel=0.1)
    assert fitted.compare(runs[0], runs[1]).diagnostics["parameters"]["epsilon"] == fitted.epsilon
    assert fitted.fit(runs).epsilon == pytest.approx(1 / 4, rel=0.1)
    assert wl.LCSSMeasure(epsilon=3).fit(runs).epsilon == 3


def test_the_gap_point_is_in_the_states_own_coordinates():
    measure = wl.ERPMeasure(gap="1,2", local_metric=wl.StandardizedMetric(scales=[1, 10]))
    assert measure.distance([[9, 9], [4, 42]], [[9, 9]]) == pytest.approx(5)
    with pytest.raises(wl.InputError, match="2 numbers, but the states have 1"):
        wl.ERPMeasure(gap=[1, 2]).distance([1], [2])


def test_twed_does_not_mix_seconds_and_steps():
    with pytest.raises(wl.InputError, match="all or to none"):
        wl.TWEDMeasure().distance(wl.Trajectory([1], [0]), [1])
