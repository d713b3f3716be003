from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

import warplens as wl


def test_a_trajectory_owns_a_read_only_float_copy():
    given = np.arange(4, dtype=np.uint8)
    trajectory = wl.Trajectory(given)
    given[0] = 9
    assert_array_equal(trajectory.states, [[0.0], [1.0], [2.0], [3.0]], strict=True)
    with pytest.raises(ValueError, match="read-only"):
        trajectory.states[0] = 1


def test_masked_steps_may_hold_anything():
    trajectory = wl.Trajectory([1, np.nan, 3], [0, np.nan, 0.5], [True, False, True])
    assert trajectory.steps.tolist() == [0, 2]
    assert trajectory.clock.tolist() == [0, 0.5]


def test_a_numpy_masked_array_brings_its_mask():
    states = np.ma.masked_equal([[1, 2], [-999, 3], [4, 5]], -999)
    assert wl.Trajectory(states).steps.tolist() == [0, 2]
    assert wl.DTWMeasure().distance(states, np.array([[1, 2], [4, 5]])) == 0


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
def test_datetimes_become_seconds(unit):
    times = np.array(["1970-01-01T00:00:01", "1970-01-01T00:01:00"], f"datetime64[{unit}]")
    assert wl.Trajectory([1, 2], times).times.tolist() == [1, 60]


@pytest.mark.parametrize("time", ["00:01", "01:01+01:00"])
def test_python_datetimes_become_seconds(time):
    assert wl.Trajectory([1], [datetime.fromisoformat(f"1970-01-01T{time}")]).times.tolist() == [60]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"states": [[0, 1], [2, np.nan]]}, "step 1, dimension 1 is NaN. Mask"),
        ({"states": [np.nan, 0, -np.inf], "mask": [0, 1, 1]}, "step 2, dimension 0 is -inf"),
        ({"states": [1e200]}, "Rescale"),
        ({"states": []}, "empty"),
        ({"states": np.zeros((3, 0))}, "empty"),
        ({"states": np.zeros((2, 2, 2))}, r"must be \(time, dim\)"),
        ({"states": 3.0}, r"must be \(time, dim\)"),
        ({"states": [[1, 2], [3]]}, "rows of one length"),
        ({"states": ["1", "2"]}, "real numbers"),
        ({"states": [1j]}, "real numbers"),
        ({"times": [0, 2, 1]}, "step 2 is at 1.0, after 2.0"),
        ({"times": [0, 1, 1]}, "must increase"),
        ({"times": [0, np.nan, 1]}, "time of step 1 is missing"),
        ({"times": [0, 1]}, "one for each of 3 steps"),
        ({"times": [[0], [1, 2], 3]}, "times must be real numbers"),
        ({"mask": [False] * 3}, "every step is masked"),
        ({"mask": [0, 1, 2]}, "True .valid. or False"),
        ({"std": [1, 1]}, "std has shape"),
        ({"std": [1, -1, 1]}, "not negative"),
        ({"actions": [1]}, "one per transition"),
        ({"columns": ["x", "y"]}, "2 column names"),
    ],
)
def test_bad_input_names_the_trajectory_and_the_cause(fields, message):
    with pytest.raises(wl.InputError, match=f"^Trajectory 'run 7': .*{message}"):
        wl.Trajectory(**{"states": [1, 2, 3], "id": "run 7"} | fields)


def test_a_collection_finds_members_by_position_and_id():
    unnamed = wl.Trajectory([5], label="left")
    runs = wl.Collection([[1, 2], wl.Trajectory([3], id="007"), unnamed])
    assert (runs.ids, runs.labels, unnamed.id) == (["0", "007", "2"], [None, None, "left"], None)
    assert runs["007"] is runs[1] is runs[np.int64(-2)]
    assert runs[1:].ids == runs[["007", 2]].ids == runs[np.array([0, 1, 1], bool)].ids
    with pytest.raises(wl.InputError, match="No trajectory has the id '7'"):
        runs["7"]


def test_ids_are_unique():
    with pytest.raises(wl.InputError, match="Several trajectories have the id 'a'"):
        wl.Collection([wl.Trajectory([1], id="a")] * 2)


def test_conflicting_spaces_are_refused_and_the_rest_is_recorded():
    def run(**space):
        return wl.Trajectory([1, 2], space=wl.LatentSpace(**space))

    measure = wl.DTWMeasure()
    checks = measure.compare(run(model="m", schema="s"), run(model="m")).diagnostics[
        "compatibility"
    ]
    assert (checks["model"], checks["schema"]) == ("same", "unchecked")
    with pytest.raises(wl.InputError, match="differ in model: 'm' against 'n'"):
        measure.pairwise([run(), run(model="m"), run(model="n")])


def test_shuffled_columns_are_refused():
    a, b = (wl.Trajectory([[1, 2]], columns=names) for names in ("xy", "yx"))
    with pytest.raises(wl.InputError, match="column order"):
        wl.DTWMeasure().distance(a, b)


def test_labelled_arrays_are_not_compared_the_wrong_way_round():
    frame = pd.DataFrame({"x": [0, 1], "y": [2, 3]})
    with pytest.raises(wl.InputError, match="column order"):
        wl.DTWMeasure().distance(frame, frame[["y", "x"]])
    with pytest.raises(wl.InputError, match="time axis must come first"):
        wl.Trajectory(xr.DataArray(np.ones((2, 5)), dims=["dim", "time"]))


@pytest.mark.parametrize("given", [{"a": [1, 2]}, pd.DataFrame([[1, 2]]), np.array(3), "a.npy"])
def test_what_is_no_list_of_trajectories_is_sent_to_load(given):
    for take in (wl.Collection, wl.DTWMeasure().pairwise):
        with pytest.raises(wl.InputError, match="`load` reads"):
            take(given)


@pytest.mark.parametrize(
    "fields", [{"space": "vae"}, {"metadata": None}, {"actions": [[1], [1, 2]]}]
)
def test_fields_of_the_wrong_kind_are_named(fields):
    with pytest.raises(wl.InputError, match=f"Trajectory: {next(iter(fields))} "):
        wl.Trajectory([0, 1], **fields)


def test_a_series_of_booleans_picks_members():
    assert wl.Collection([[0], [1]])[pd.Series([False, True])].ids == ["1"]
