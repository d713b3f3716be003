"""Data that is in memory already: DataFrames, xarray objects, arrays and tensors."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from formats import EPISODES, FLAT, LONG, OFFSETS, OWNERS, START, STEPS, arrow_table
from numpy.testing import assert_array_equal

import warplens as wl

STACK = np.arange(24.0).reshape(2, 4, 3)
FRAMES = [pd.DataFrame(states).assign(t=np.arange(len(states))) for states in EPISODES]
SOURCES = {
    "list of frames": FRAMES,
    "dict of frames": {f"run {k}": frame for k, frame in enumerate(FRAMES)},
    "concatenated frames": pd.concat(dict(enumerate(FRAMES))).drop(columns="t"),
    "concatenated under a name": pd.concat(dict(enumerate(FRAMES)), names=["episode"]),
    "list of DataArrays": [xr.DataArray(states.T, dims=["unit", "time"]) for states in EPISODES],
    "frame": LONG,
    "indexed frame": LONG.set_index(["traj_id", "t"]),
    "filtered frame": LONG.set_axis([5] * len(LONG)),
    "nullable frame": LONG.convert_dtypes().astype({"traj_id": "category"}),
    "frame of vectors": pd.DataFrame({"episode": OWNERS, "z": list(FLAT)}),
    "frame of numbered columns": pd.DataFrame(FLAT).assign(run=OWNERS),
    "arrow table": arrow_table({"episode": OWNERS, "z": FLAT}),
    "list": EPISODES,
    "nested lists": [states.tolist() for states in EPISODES],
    "object array": np.array(EPISODES, dtype=object),
    "dict": {"states": FLAT, "offsets": OFFSETS},
    "trajectories": [wl.Trajectory(states) for states in EPISODES],
    "padded xarray": LONG.set_index(["traj_id", "t"]).to_xarray(),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_sources(source):
    before = repr(source)
    assert [run.states.tolist() for run in wl.load(source)] == [s.tolist() for s in EPISODES]
    assert repr(source) == before


def test_a_collection_shares_no_memory_with_its_frame():
    frame = LONG.copy()
    runs = wl.load(frame)
    frame.loc[0, ["t", "x"]] = -1.0
    assert (runs[0].times[0], runs[0].states[0, 0]) == (0, FLAT[0, 0])
    assert not (runs[0].times.flags.writeable or runs[0].states.flags.writeable)


def test_typed_times():
    moments = pd.to_datetime(START + STEPS, unit="s", utc=True).tz_convert("Asia/Tokyo")
    assert_array_equal(wl.load(LONG.assign(t=moments))[1].times, START + np.arange(7))
    assert_array_equal(wl.load(LONG.assign(t=moments - moments[0]))[1].times, np.arange(7))
    assert wl.load(pd.DataFrame(EPISODES[0], index=moments[:9]))[0].times[0] == START


def test_xarray_dimensions_are_known_by_name():
    coordinates = {"episode": ["a", "b"], "time": [0, 2, 4, 6], "unit": list("uvw")}
    array = xr.DataArray(STACK, coordinates, attrs={"model": "vae"})
    array = array.assign_coords(label=("episode", [7, 8]))
    for source in array, array.transpose("unit", "episode", "time"), array.to_dataset(name="z"):
        run = wl.load(source)["b"]
        assert_array_equal(run.states, STACK[1])
        assert (run.label, run.columns, run.times[1]) == (8, ("u", "v", "w"), 2)
    assert wl.load(array)[0].space.model == "vae"
    with pytest.raises(wl.InputError, match="axes="):
        wl.load(xr.DataArray(STACK))
    assert_array_equal(wl.load(xr.DataArray(STACK), axes="TND")[1].states, STACK[:, 1])


def test_tensors_go_wherever_arrays_do(torch):
    batch = torch.tensor(STACK, dtype=torch.bfloat16, requires_grad=True)
    measure = wl.DTWMeasure(local_metric="standardized").fit(batch)
    assert_array_equal(measure.pairwise(batch), measure.pairwise(STACK))
    assert measure.distance(list(batch[0]), batch[1]) == measure.distance(*STACK)
    run = wl.Trajectory(batch[0], torch.arange(4), torch.ones(4, dtype=bool), actions=batch[1])
    assert_array_equal(run.actions, STACK[1])
    checks = measure.compare(run, STACK[1]).diagnostics["compatibility"]
    assert checks["precision"] == "bfloat16 against float64"
    assert_array_equal(wl.load(batch, axes="TND")[1].states, STACK[:, 1])


def test_an_index_level_that_is_also_a_column_costs_no_other_level():
    frame = LONG.set_index(["traj_id", "t"]).assign(traj_id=LONG["traj_id"].to_numpy())
    assert_array_equal(wl.load(frame)[1].times, wl.load(LONG)[1].times)


def test_an_error_names_the_frame_of_a_dict():
    with pytest.raises(wl.InputError, match=r"part 'b'.*not finite"):
        wl.load({"a": FRAMES[0], "b": FRAMES[0].replace(FRAMES[0].iloc[1, 0], np.inf)})
