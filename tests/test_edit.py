"""Transfer, retime, blend and splice."""

import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from edit_trials import transfer_errors
from numpy.testing import assert_allclose, assert_array_equal

import warplens as wl

DTW = wl.DTWMeasure()
MONOTONE = [
    DTW,
    wl.DTWMeasure(boundary="subsequence"),
    wl.DTWMeasure(local_metric="cosine", z_normalize=True),
    wl.PDTWMeasure(),
    wl.PointwiseMeasure(),
    wl.SoftDTWMeasure(),
    wl.DiscreteFrechetMeasure(),
    wl.FrechetMeasure(),
    wl.EDwPMeasure(),
    wl.ERPMeasure(),
    wl.TWEDMeasure(),
    wl.LCSSMeasure(epsilon=0.6),
    wl.EDRMeasure(epsilon=0.6),
]
each_measure = pytest.mark.parametrize("measure", MONOTONE, ids=lambda measure: measure.key)


def loop(rng, steps, id, masked=(), **fields):
    """An arc at an uneven pace, with everything that a trajectory can carry."""
    angles = 4 * np.linspace(0, 1, steps) ** rng.uniform(0.6, 1.6)
    states = np.c_[np.cos(angles), np.sin(angles)] + 0.02 * rng.normal(size=(steps, 2))
    mask = ~np.isin(np.arange(steps), masked)
    states[~mask] = np.nan
    own = {
        "std": rng.uniform(0.1, 1, (steps, 2)),
        "actions": np.c_[rng.normal(size=steps - 1), rng.choice([-0.5, 0.5], steps - 1)],
        "observations": rng.normal(size=(steps, 2, 2)),
        "rewards": rng.integers(0, 9, steps),
        "events": {"middle": steps // 2, id: 4},
        "label": f"like {id}",
        "metadata": {id: 1, "shared": id, "segments": {f"part of {id}": [(3, 6)]}},
    }
    return wl.Trajectory(states, rng.uniform(0.5, 1.5, steps).cumsum(), mask, id=id, **own | fields)


@pytest.fixture
def pair(rng):
    return loop(rng, 40, "a", masked=[0, 11, 12]), loop(rng, 55, "b", masked=[30, 53, 54])


def made(result):
    return result.metadata["edit"]


@each_measure
def test_blend_weights_of_0_and_1_give_the_inputs(pair, measure):
    for weight, given in enumerate(pair):
        result = wl.blend(*pair, measure, weight)
        for name in ("states", "mask", "std", "actions", "rewards", "observations"):
            assert_array_equal(getattr(result, name), getattr(given, name), name, strict=True)
        assert_array_equal(result.clock, given.clock)
        assert (result.events, result.label) == (given.events, given.label)
        assert result.metadata == given.metadata | {"edit": made(result)}


@each_measure
def test_results_are_sound_under_every_monotone_measure(pair, measure):
    a, b = pair
    for result in wl.blend(a, b, measure, 0.3, timing=0.8), wl.splice(a, b, measure):
        assert result.mask is not None and np.abs(np.hypot(*result.valid_states.T) - 1).max() < 0.5
        assert set(result.actions[:, 1]) == {-0.5, 0.5} and result.rewards.dtype.kind == "i"
        assert np.isin(result.observations, np.r_[a.observations, b.observations]).all()
        assert result.label in (a.label, b.label) and {"a", "b"} <= set(result.metadata)
    retimed = wl.retime(a, b, measure, amount=0.7)
    assert_array_equal(retimed.states, a.states)
    assert (np.diff(retimed.clock) > 0).all() and retimed.events == a.events
    events = {str(step): step for step in range(len(a))}
    arrived = wl.transfer(a, b, measure, events=events)
    steps = [arrived.events[name] for name in events if name not in made(arrived)["lost"]]
    assert len(steps) > 20 and steps == sorted(steps) and b.mask[steps].all()
    assert {"0", "11", "12"} <= set(made(arrived)["lost"])


@pytest.mark.parametrize("edit", [wl.blend, wl.retime, wl.splice, wl.cut_points, wl.transfer])
@pytest.mark.parametrize("name", ["hausdorff", "transport"])
def test_measures_without_order_are_refused(pair, edit, name):
    with pytest.raises(wl.InputError, match="does not pair the steps in their order"):
        edit(*pair, wl.measure(name))


def bump(at):
    return np.exp(-(((np.arange(101) - at) / 5) ** 2))


def test_shape_and_timing_have_their_own_weights():
    a, b = bump(30), 1.1 * bump(70)
    for weight, timing in (0.5, 0.5), (0, 1), (1, 0), (0.25, 0.75):
        states = wl.blend(a, b, DTW, weight, timing=timing).states
        assert states.argmax() == pytest.approx(30 + 40 * timing, abs=1)
        assert states.max() == pytest.approx(1 + 0.1 * weight, abs=0.03)
    assert_allclose(wl.blend(a, b, DTW, aligned=False).states[:, 0], (a + b) / 2)


def test_mixing_follows_the_sphere(rng):
    start = np.array([[2.0, 0, 0, 7]])
    space = wl.LatentSpace(geometry="spherical", dimension_mask=[True] * 3 + [False])
    a, b = (wl.Trajectory(x, space=space) for x in (start, [[0, 4, 0, 11]]))
    turn = np.pi / 8
    expected = [[2.5 * np.cos(turn), 2.5 * np.sin(turn), 0, 8]]
    for measure in DTW, wl.DTWMeasure(local_metric=wl.LatentMetric.from_space(space)):
        assert_allclose(wl.blend(a, b, measure, 0.25).states, expected, atol=1e-12)
    with pytest.raises(wl.InputError, match="opposite sides"):
        wl.blend(start, -start, wl.DTWMeasure(local_metric="spherical"))


def test_mixing_crosses_longitude_180_and_the_pole():
    measure = wl.DTWMeasure(local_metric="haversine")
    assert_allclose(wl.blend([[179, 0]], [[-177, 0]], measure).states, [[-179, 0]], atol=1e-9)
    assert_allclose(wl.blend([[350, 0]], [[354, 0]], measure).states, [[352, 0]], atol=1e-9)
    assert_allclose(wl.blend([[0, 80]], [[180, 80]], measure, 0.25).states, [[0, 85]], atol=1e-9)
    east = (np.linspace(175, 185, 30) + 180) % 360 - 180
    a, b = np.c_[east, np.zeros(30)], np.c_[east[::2], np.ones(15)]
    average = wl.barycenter([a, b], measure).trajectory
    for result in wl.blend(a, b, measure), wl.splice(a, b, measure, 14), average:
        assert np.abs(result.states[:, 0]).min() > 174.9


def test_beliefs_mix_by_mean_and_spread():
    a, b = wl.Trajectory([0.0], std=[1.0]), wl.Trajectory([4.0], std=[5.0])
    measure = wl.DTWMeasure(local_metric="belief")
    result = wl.blend(a, b, measure, 0.25)
    assert (result.states.item(), result.std.item()) == (1, 2)
    assert measure.distance(a, result) == pytest.approx(0.25 * measure.distance(a, b))


@pytest.mark.parametrize("values", [[0, 10], [0.0, 10.0], [0.25, 0.75], ["up", "down"]])
def test_discrete_actions_are_picked_and_continuous_ones_mixed(rng, values):
    a, b = (loop(rng, n, id, actions=rng.choice(values, n)) for n, id in ((20, "a"), (31, "b")))
    for result in wl.blend(a, b, DTW, 0.4), wl.splice(a, b, DTW):
        assert set(result.actions) == set(values)
    a, b = (replace(a, actions=np.linspace(low, low + 1, 20)) for low in (0.1, 2.1))
    assert_allclose(wl.blend(a, b, DTW, 0.25).actions, a.actions + 0.5)


def test_retiming_recovers_a_planted_clock():
    phase = np.linspace(0, 1, 200)
    a = wl.Trajectory(np.c_[np.cos(5 * phase), np.sin(5 * phase)], times=phase)
    slow = 0.3 * phase + 0.7 * phase**2
    b = wl.Trajectory(np.c_[np.cos(5 * slow), np.sin(5 * slow)], times=10 + 4 * phase)
    full = wl.retime(a, b, DTW).times
    assert_allclose(full, np.interp(phase, slow, b.times), atol=0.03)
    assert (full[0], full[-1]) == (10, 14)
    assert_allclose(wl.retime(a, b, DTW, amount=0.25).times, 0.75 * phase + 0.25 * full)
    assert_array_equal(wl.retime(a, b, DTW, amount=0).times, a.times)
    part = wl.Trajectory(b.states[50:90], times=np.arange(40))
    placed = wl.retime(part, b, wl.DTWMeasure(boundary="subsequence"))
    assert_allclose(placed.times, b.times[50:90])


def test_timestamps_rise_even_where_dates_run_out_of_digits():
    b = wl.Trajectory([0, 1, 2], times=1.7e9 + 1e-6 * np.arange(3))
    times = wl.retime(np.r_[0, np.ones(500), 2], b, DTW).times
    assert (np.diff(times) > 0).all() and times[-1] - times[0] < 1e-3


def test_labels_land_within_a_step_across_planted_warps_of_demonstrations():
    assert transfer_errors(wl.load("sample:handover"), range(14)).mean() < 1


def test_nothing_is_transferred_across_unmatched_parts():
    a = np.r_[np.arange(10), 50, 51, np.arange(10, 20)]
    b = np.r_[np.arange(15), 90, 91, 92, np.arange(15, 20)]
    marks = {"events": {"kept": 5, "gone": 10}, "segments": {"all": (0, 21), "odd": (10, 11)}}
    for measure in wl.LCSSMeasure(epsilon=0.1), wl.EDRMeasure(epsilon=0.1):
        result = wl.transfer(a, b, measure, **marks)
        assert result.events == {"kept": 5} and made(result)["lost"] == ["gone", "odd"]
        assert result.metadata["segments"] == {"all": [(0, 14), (18, 22)]}
    substituted = wl.transfer([0, 1, 2], [0, 9, 2], wl.EDRMeasure(epsilon=0.1), events={"x": 1})
    assert substituted.events is None
    inside = wl.DTWMeasure(boundary="subsequence")
    result = wl.transfer([3, 4, 5], np.arange(10), inside, segments={"all": (0, 2)})
    assert result.metadata["segments"] == {"all": [(3, 5)]}


def test_confidence_falls_with_the_local_cost():
    a = np.c_[np.arange(30.0), np.zeros(30)]
    b = a + np.c_[np.zeros(30), np.arange(30) // 10 * 0.5]
    record = made(wl.transfer(a, b, DTW, events={"x": 5, "y": 15, "z": 25}))
    assert record["costs"] == {"x": 0, "y": 0.5, "z": 1}
    assert 1 == record["confidence"]["x"] > record["confidence"]["y"] > record["confidence"]["z"]


def test_neighbouring_segments_tile_every_member_of_a_collection(rng):
    runs = wl.Collection(loop(rng, steps, f"r{steps}", metadata={}) for steps in (30, 17, 80))
    labelled = wl.transfer(runs[0], runs, DTW, segments={"x": (0, 9), "y": (10, 29)})
    assert labelled.ids == runs.ids and "segments" not in runs[1].metadata
    for run in labelled:
        [(first, end)], [(start, last)] = run.metadata["segments"].values()
        assert (first, end + 1, last) == (0, start, len(run) - 1) and run.id in run.events


def test_a_splice_is_cut_where_the_two_meet_and_is_the_inputs_beyond_its_fade():
    x = np.arange(100.0)
    a = wl.Trajectory(np.c_[x, 0 * x], times=x, events={"early": 9, "dropped": 90})
    b = wl.Trajectory(np.c_[x, (x - 60) ** 2 / 500][5:], 10 * x[5:], events={"late": 80, "no": 2})
    cuts = wl.cut_points(a, b, DTW, count=3)
    assert cuts[0][:2] == (60, 55) and cuts[0].cost < cuts[1].cost <= cuts[2].cost
    result = wl.splice(a, b, DTW, fade=9)
    assert_array_equal(result.states[:56], a.states[:56])
    assert_array_equal(result.states[65:], b.states[60:])
    assert (result.states[56:60, 1] > 0).all() and result.events == {"early": 9, "late": 85}
    assert_array_equal(result.times[:56], x[:56])
    intervals = np.diff(result.times)
    assert_allclose(intervals[64:], 10)
    assert np.diff(intervals).min() > -1e-9
    hard = wl.splice(a, b, DTW, (20, 70), fade=0)
    assert_array_equal(hard.states, np.r_[a.states[:21], b.states[71:]])


@pytest.mark.parametrize("lengths", [(1, 1), (1, 6), (6, 1), (2, 2), (7, 7)])
def test_short_and_constant_input(lengths):
    a, b = (wl.Trajectory(np.ones((n, 768)), times=np.arange(n)) for n in lengths)
    results = [wl.blend(a, b, DTW), wl.splice(a, b, DTW), wl.retime(a, b, DTW, amount=0.5)]
    results += [wl.transfer(a, b, DTW, events={"x": 0}), wl.barycenter([a, b], DTW).trajectory]
    assert all((each.states == 1).all() for each in results)


def test_the_record_survives_saving_and_lists_earlier_edits(pair):
    a, b = pair
    blend = wl.blend(a, b, DTW, np.float32(0.25))
    last = wl.transfer(a, wl.splice(blend, wl.retime(blend, b, DTW), DTW), DTW)
    average = wl.barycenter(pair, DTW, weights=np.array([1, 3])).trajectory
    wl.save([last, average], stream := BytesIO())
    for loaded, result in zip(wl.load(stream, name="x.warplens"), (last, average), strict=True):
        assert loaded.metadata == result.metadata and loaded.events == result.events
        assert json.loads(json.dumps(made(loaded))) == made(result)
    assert [step["operation"] for step in made(last)["earlier"]] == ["blend", "retime", "splice"]
    assert made(last)["earlier"][0]["inputs"] == ["a", "b"] and "edit" not in a.metadata


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda a, b: wl.blend(a, b, DTW, 1.5), "weight must be a number from 0 to 1"),
        (lambda a, b: wl.blend(a, b, DTW, timing=np.nan), "timing must be"),
        (lambda a, b: wl.blend(a, b, 0.5), "is not a measure"),
        (lambda a, b: wl.blend(a, b, wl.LCSSMeasure(epsilon=1e-9)), "pairs no state"),
        (lambda a, b: wl.splice(a, b, wl.LCSSMeasure(epsilon=1e-9)), "matches no step"),
        (lambda a, b: wl.splice(a, b, DTW, 11), "nothing at step 11"),
        (lambda a, b: wl.splice(a, b, DTW, (5, 30)), "step 30 is masked"),
        (lambda a, b: wl.splice(a, b, DTW, 40), "steps 0 to 39"),
        (lambda a, b: wl.splice(a, b, DTW, fade=-1), "fade must be"),
        (lambda a, b: wl.retime(a, b.valid_states, DTW, amount=0.5), "no clock lies between"),
        (lambda a, b: wl.retime(a, b.states[:1], DTW), "one moment"),
        (lambda a, b: wl.transfer(a.valid_states, b, DTW), "no events or segments"),
        (lambda a, b: wl.transfer(a, b, DTW, events={"x": 2.5}), "the event 'x'"),
        (lambda a, b: wl.transfer(a, b, DTW, segments={"x": (5, 2)}), "ends before"),
        (lambda a, b: wl.transfer(a, b, DTW, segments={"x": 5}), "no range"),
    ],
)
def test_bad_input_is_refused_with_its_cause(pair, edit, message):
    with pytest.raises(wl.InputError, match=message):
        edit(*pair)
