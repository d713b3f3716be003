"""Longitude and latitude are declared as such, for as long as they are degrees."""

import io

import pandas as pd
import pytest

import warplens as wl

GEOGRAPHIC = wl.LatentSpace(geometry="geographic")


@pytest.fixture
def table(rng):
    lon, lat = 1e-3 * rng.normal(size=(2, 24)).cumsum(axis=1)
    return pd.DataFrame({"trip_id": ["a", "b"] * 12, "lat": 41 + lat, "lon": lon - 8})


def test_tracks_are_compared_in_metres(table):
    a, b = runs = wl.load(table)
    assert a.space == GEOGRAPHIC
    measure = wl.recommended(a, b).fit(runs)
    assert measure.distance(a, b) == measure.replace(local_metric="haversine").distance(a, b)


def test_other_states_are_not_declared_geographic(table):
    assert wl.load(table, state_columns=["lat", "lon"])[0].space is None
    assert wl.load(table.assign(lat=table.lat * 1e5))[0].space is None


def test_an_undeclared_track_compares_with_a_declared_one(table):
    a, b = wl.load(table)
    measure = wl.recommended(a, b.states).fit([a, b])
    assert measure.local_metric.key == "standardized"
    assert measure.distance(a, b.states) > 0


def test_remedies_that_leave_the_globe_withdraw_the_declaration(table):
    assert wl.fix(wl.load(table), "drop_repeats")[0].space == GEOGRAPHIC
    assert wl.fix(wl.load(table.assign(lat=41.0)), "drop_constant")[0].space.geometry is None
    scaled = wl.fix(wl.load(table), "standardize")
    assert scaled[0].space.geometry is None
    wl.save(scaled, stream := io.BytesIO(), name="scaled.parquet")
    assert wl.load(stream, name="scaled.parquet")[0].space == scaled[0].space
