"""The contract that every registered measure keeps, and what is particular to each."""

import json
import pickle
import re
from itertools import permutations, product

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl
from warplens.measures import MEASURES
from warplens.measures.settings import from_settings, to_python, to_settings
from warplens.metrics import METRICS

COMBINATIONS = [
    (name, metric)
    for name, metric in product(MEASURES, METRICS)
    if MEASURES[name].accepts(METRICS[metric])
]


@pytest.mark.parametrize(("name", "metric"), COMBINATIONS)
def test_contract(rng, name, metric):
    runs = [
        wl.Trajectory(
            rng.normal(size=(n, 2)).cumsum(axis=0),
            std=rng.uniform(0.1, 1, (n, 2)),
            actions=rng.normal(size=(n - 1, 3)),
        )
        for n in (1, 4, 9, 9, 14)
    ]
    given = {"erp": {"gap": 0.5}, "lcss": {"epsilon": 1e7}}.get(name, {})
    measure = wl.measure(name, local_metric=metric, **given).fit(runs)
    matrix = measure.pairwise(runs)
    assert_allclose(matrix, [[measure.distance(a, b) for b in runs] for a in runs], 1e-9, 1e-12)

    result = measure.compare(runs[2], runs[4])
    brief = measure.compare(runs[2], runs[4], return_alignment=False)
    assert_allclose([result.value, brief.value], matrix[2, 4], 1e-9)
    assert (brief.alignment, brief.bottleneck_pair) == (None, None)
    if measure.is_monotone:
        for side, paired, skipped in zip(
            runs[2::2], result.alignment.T, result.skipped, strict=True
        ):
            frame = getattr(measure, "frame_size", 1)
            assert {0, (len(side) - 1) // frame} <= {*paired // frame, *skipped // frame}
        assert (np.diff(result.positions, axis=0) >= 0).all()
    else:
        assert [set(side) for side in result.alignment.T] == [set(range(9)), set(range(14))]
    if name.startswith("soft"):
        assert_allclose(result.local_costs.sum(), result.diagnostics["hard_value"], 1e-9)
    elif result.ledger is None:
        aggregate = {"sum": np.sum, "mean": np.mean, "maximum": np.max}[measure.aggregation]
        assert_allclose(aggregate(result.local_costs), result.value, 1e-9)
    else:
        assert_allclose(
            np.concatenate(result.ledger).sum(),
            result.diagnostics.get("raw_value", result.value),
            1e-9,
        )
    assert_allclose(result.local_costs[result.bottleneck_index], result.local_costs.max(), 1e-9)
    for each in result, brief:
        assert json.loads(json.dumps(each.diagnostics, allow_nan=False)) == each.diagnostics
        assert {"admissible_cells", "memory_mode", "device"} <= each.diagnostics.keys()

    if result.diagnostics["is_metric"]:
        for i, j, k in permutations(range(len(runs)), 3):
            assert matrix[i, k] <= (matrix[i, j] + matrix[j, k]) * (1 + 1e-9)

    as_text = {key: str(value) for key, value in to_settings(measure).items()}
    for rebuilt in from_settings(as_text), eval(to_python(measure)):
        assert rebuilt.fit(runs).compare(runs[2], runs[4]).value == result.value
    assert pickle.loads(pickle.dumps(measure)).compare(runs[2], runs[4]).value == result.value


@pytest.mark.parametrize("name", MEASURES)
def test_masked_steps_take_no_part_and_keep_the_indices(rng, name):
    x, y = rng.normal(size=(12, 3)), rng.normal(size=(7, 3))
    times, mask = np.arange(12) / 11, ~np.isin(np.arange(12), [0, 4, 5, 11])
    b, measure = wl.Trajectory(y, np.linspace(0, 1, 7)), wl.measure(name).fit([x, y])
    masked = measure.compare(wl.Trajectory(np.where(mask[:, None], x, np.nan), times, mask), b)
    dropped = measure.compare(wl.Trajectory(x[mask], times[mask]), b)
    assert (masked.value, masked.timing_distortion) == (dropped.value, dropped.timing_distortion)
    assert_array_equal(masked.alignment[:, 0], np.flatnonzero(mask)[dropped.alignment[:, 0]])
    assert masked.diagnostics["mask"]["masked_steps"] == [4, 0]


@pytest.mark.parametrize("name", MEASURES)
def test_pairwise_checks_everything_before_it_starts(monkeypatch, name):
    measure = wl.measure(name).fit([[0, 1]])
    monkeypatch.setattr("warplens.measures.base.run_all", lambda *_: pytest.fail("it started"))
    with pytest.raises(wl.InputError, match="'2': step 1, dimension 0 is NaN"):
        measure.pairwise([[1], [2], [3, np.nan]])
    with pytest.raises(wl.InputError, match=r"has 1 dimensions, but .* has 2"):
        measure.pairwise([[1], [2]], [[[1, 2]]])


def test_jobs_beyond_the_limits_are_refused_with_an_estimate():
    with pytest.raises(wl.InputError, match="75 GiB"):
        wl.DTWMeasure().pairwise([wl.Trajectory([1])] * 100_000)
    long = np.zeros(1_100_000)
    for name in "dtw", "frechet":
        with pytest.raises(wl.InputError, match=r"1\.2e\+12 cells"):
            wl.measure(name).distance(long, long)
    assert wl.DTWMeasure(window=5).distance(long, long + 1) == len(long)


def test_an_empty_side_gives_an_empty_matrix():
    assert wl.DTWMeasure().pairwise([], [[1, 2]]).shape == (0, 1)


def test_an_offset_and_a_spike_tell_the_measures_apart():
    line = np.c_[np.arange(100.0) * 10, np.zeros(100)]
    offset, spike = line + np.array([0, 0.2]), line.copy()
    spike[40, 1] = 5
    raw, normalised = wl.DTWMeasure(), wl.DTWMeasure(normalize="path_length")
    assert_allclose([raw.distance(line, offset), normalised.distance(line, spike)], [20, 0.05])
    assert raw.compare(line, line).diagnostics["measure"] == "dtw"
    assert normalised.compare(line, line).diagnostics["measure"] == "dtw_normalized"
    for name in "frechet", "discrete_frechet":
        result = wl.measure(name).compare(line, spike)
        assert (result.value, result.bottleneck_pair) == (pytest.approx(5), (40, 40))


def test_shape_and_timing_by_hand():
    a = wl.Trajectory([0, 1, 2.5], times=[10, 11, 12])
    b = wl.Trajectory([0, 0, 1, 2], times=[0, 2, 3, 4])
    result = wl.DTWMeasure().compare(a, b)
    assert result.alignment.tolist() == [[0, 0], [0, 1], [1, 2], [2, 3]]
    assert result.times.tolist() == [[10, 0], [10, 2], [11, 3], [12, 4]]
    assert result.lags.tolist() == [0, 2, 2, 2]
    assert (result.shape_distortion, result.timing_distortion) == (0.5 / 4, (0.5 + 0.25) / 4)
    assert (result.duration_ratio, result.bottleneck_pair) == (2, (2, 3))

    untimed = wl.DTWMeasure().compare(a.states, b)
    assert (untimed.diagnostics["time_unit"], untimed.lags.tolist()) == ("step", [0, 1, 1, 1])
    assert untimed.timing_distortion == result.timing_distortion


def test_continuous_frechet_under_a_linear_map(rng):
    x, y = rng.normal(size=(6, 3)), rng.normal(size=(8, 3))
    x[[0, -1]] = y[[0, -1]]
    scales = np.array([0.1, 1, 7])
    measure = wl.FrechetMeasure(local_metric=wl.StandardizedMetric(scales=scales))
    assert_allclose(measure.distance(x, y), naive.frechet(x / scales, y / scales), 1e-9)


class TestPointwise:
    def test_one_grid_uses_the_steps_valid_in_both(self):
        a = wl.Trajectory([0, 9, 0, 0], mask=[1, 0, 1, 1])
        b = wl.Trajectory([1, 2, 9, 5], mask=[1, 1, 0, 1])
        result = wl.PointwiseMeasure().compare(a, b)
        assert (result.value, result.alignment.tolist()) == (3, [[0, 0], [3, 3]])
        assert result.diagnostics["states_left_out"] == [1, 1]

    def test_unequal_lengths_meet_in_phase(self):
        assert wl.PointwiseMeasure().distance([0, 4], [0, 1, 2, 8, 4]) == 1

    @pytest.mark.parametrize(
        ("resample", "expected"), [("auto", 1), ("elapsed", 0), ("phase", 0.5)]
    )
    def test_clocks(self, resample, expected):
        a = wl.Trajectory([0, 2, 4], times=[0, 2, 4])
        b = wl.Trajectory([0, 1, 3], times=[1, 2, 4])
        measure = wl.PointwiseMeasure(resample=resample)
        assert_allclose([measure.distance(a, b), measure.distance(b, a)], expected, atol=1e-15)

    def test_resampling_crosses_longitude_180(self):
        a, b = [[179, 0], [-179, 0]], [[179, 0], [180, 0], [-179, 0]]
        assert wl.PointwiseMeasure(local_metric="haversine").distance(a, b) < 1e-6

    def test_clocks_that_never_meet(self):
        a, b = wl.Trajectory([0, 1], times=[0, 1]), wl.Trajectory([0, 1], times=[5, 6])
        with pytest.raises(wl.InputError, match="share no moment"):
            wl.PointwiseMeasure().distance(b, a)

    @pytest.mark.parametrize("states", [[0, 1], np.zeros(2)])
    def test_resampling_by_time_needs_times(self, states):
        with pytest.raises(wl.InputError, match="no timestamps"):
            wl.PointwiseMeasure(resample="time").distance(states, states)


class TestTimestampWindow:
    @pytest.mark.parametrize("clock", ["shared", "start"])
    def test_the_error_gives_the_smallest_window_that_works(self, rng, clock):
        for _ in range(20):
            runs = [wl.Trajectory(np.zeros(n), np.sort(rng.uniform(0, 9, n))) for n in (2, 5, 8)]

            def run(max_delta, runs=runs):
                window = wl.TimestampWindow(max_delta=max_delta, clock=clock)
                return wl.DTWMeasure(window=window).pairwise(runs)

            with pytest.raises(wl.InputError, match="leaves no path") as refusal:
                run(0)
            needed = float(re.search(r"max_delta=(\S+)", str(refusal.value))[1])
            assert not run(needed).any()
            with pytest.raises(wl.InputError):
                run(needed * (1 - 2e-5))
            clocks = [each.clock - each.clock[0] * (clock == "start") for each in runs]
            gaps = [naive.cost_matrix(t, s) for t, s in product(clocks, clocks)]
            assert_allclose(needed, max(naive.frechet_table(g)[-1, -1] for g in gaps), 2e-5)

    @pytest.mark.parametrize("start", [0, 1.7e9])
    def test_rounded_timestamps_do_not_fray_the_window(self, start):
        a = wl.Trajectory(np.zeros(200), start + np.arange(200) * 0.05)
        timed = wl.DTWMeasure(window=wl.TimestampWindow(max_delta=0.25))
        assert_array_equal(timed.window_ranges(a, a), wl.DTWMeasure(window=5).window_ranges(a, a))

    def test_it_needs_timestamps(self):
        with pytest.raises(wl.InputError, match="no timestamps"):
            wl.DTWMeasure(window=wl.TimestampWindow()).distance(np.zeros(3), np.zeros(3))


@pytest.mark.parametrize(
    ("times_b", "window"),
    [
        (None, {"name": "band", "radius": 11}),
        (np.linspace(50, 70, 51), {"name": "band", "radius": 11}),
        (np.linspace(50, 60, 51), {"name": "timestamp", "max_delta": 2, "clock": "start"}),
        (np.r_[np.arange(50) / 50, 10], {"name": "timestamp", "max_delta": 4.5, "clock": "start"}),
    ],
)
def test_the_recommended_window_suits_the_clocks(times_b, window):
    a, b = (
        wl.Trajectory(np.arange(51), np.linspace(0, 10, 51)),
        wl.Trajectory(np.arange(51), times_b),
    )
    assert wl.recommended(a, b).fit([a, b]).compare(a, b).diagnostics["window"] == window


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"measure": "dwt"}, "no measure 'dwt'. Choose from: dtw"),
        ({"measure": "frechet", "local_metric": "cosine"}, "needs Euclidean geometry"),
        ({"measure": "frechet", "window": "3"}, "window has no meaning"),
        ({"measure": "dtw", "window": "band", "max_delta": "3"}, "belongs to: timestamp"),
        ({"measure": "dtw", "window": "-3"}, "at least 0"),
        ({"measure": "dtw", "window": "2.5"}, "no window '2.5'"),
        ({"measure": "dtw", "window": "3", "radius": "5"}, "two different radii"),
        ({"measure": "dtw", "radius": "wide"}, "whole number"),
        ({"measure": "dtw", "max_delta": "nan"}, "max_delta"),
        ({"measure": "dtw", "normalize": "yes"}, "path_length"),
        ({"measure": "dtw", "colour": "red"}, "no setting 'colour'"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(wl.InputError, match=message):
        from_settings(settings)


def test_measures_are_frozen():
    measure = wl.DTWMeasure(window=np.int64(3))
    with pytest.raises(AttributeError, match="frozen"):
        measure.window = None
    with pytest.raises(wl.InputError, match="no parameter 'radius'"):
        measure.replace(radius=2)
    assert (measure.window.radius, measure.replace(window=None).window) == (3, None)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("dtw", {"diagonal_weight": 0}),
        ("dtw", {"step_penalty": 1e308}),
        ("dtw", {"step_penalty": True}),
        ("dtw", {"step_penalty": lambda: 1}),
        ("pdtw", {"frame_size": np.True_}),
        ("soft_dtw_divergence", {"gamma": 1e308}),
        ("twed", {"nu": 10**400}),
        ("erp", {"gap": 1e300}),
        ("erp", {"gap": 10**400}),
    ],
)
def test_parameters_that_would_give_no_number_are_refused(name, parameters):
    with pytest.raises(wl.InputError):
        wl.measure(name, **parameters)


def test_scales_that_would_overflow_are_refused():
    measure = wl.DTWMeasure(local_metric=wl.StandardizedMetric(scales=[1e-300]))
    with pytest.raises(wl.InputError, match="too large to compare"):
        measure.distance([0, 1], [0, 2])


@pytest.mark.parametrize(
    "metric", ["haversine", wl.ActionConditionedMetric(base_metric="haversine")]
)
def test_z_scores_are_not_taken_for_degrees(metric):
    with pytest.raises(wl.InputError, match="no degrees"):
        wl.DTWMeasure(local_metric=metric, z_normalize=True)


@pytest.mark.parametrize("rows", [[3], [], [0.5], [[0, 1]], 1, slice(2)])
def test_a_cost_matrix_takes_only_lists_of_steps(rows):
    with pytest.raises(wl.InputError, match="'a' has the steps 0 to 2"):
        wl.DTWMeasure().cost_matrix([0, 1, 2], [0, 1], rows)


@pytest.mark.parametrize(
    ("measure", "fields"),
    [
        (wl.TWEDMeasure(), ["states", "times"]),
        (wl.TWEDMeasure(local_metric="velocity"), ["states", "times"]),
        (wl.TransportMeasure(), ["states", "times"]),
        (wl.TransportMeasure(time_weight=0), ["states"]),
    ],
)
def test_times_that_are_charged_for_count_as_compared(measure, fields):
    a = wl.Trajectory([0, 1], [0, 0.5])
    assert measure.compare(a, a).diagnostics["fields"] == fields
