"""Every expectation is held to its own meaning, on smooth curves at two densities."""

import numpy as np
import pytest

import warplens as wl
from warplens.analysis.audit.baselines import (
    EndpointsBaseline,
    PointwiseBaseline,
    TimeAverageBaseline,
)
from warplens.analysis.audit.expectations import expectations
from warplens.analysis.audit.transforms import TRANSFORMS, Changes, unmasked
from warplens.measures import MEASURES

GPS = wl.LatentSpace(geometry="geographic")
VARIANTS = [
    *(kind(epsilon=0.25) if key in ("lcss", "edr") else kind() for key, kind in MEASURES.items()),
    wl.DTWMeasure(normalize="path_length", local_metric="cosine"),
    wl.DTWMeasure(z_normalize=True),
    wl.DTWMeasure(step_penalty=0.5),
    wl.DTWMeasure(window=1),
    wl.DiscreteFrechetMeasure(window=1),
    wl.LCSSMeasure(epsilon=0.25, window=1),
    wl.LCSSMeasure(epsilon=0.25, delta=2),
    wl.ERPMeasure(boundary="open_begin"),
    wl.TransportMeasure(time_weight=0),
    PointwiseBaseline(moments=401),
    TimeAverageBaseline(),
    EndpointsBaseline(),
]


def curves(steps):
    u = np.linspace(0, 1, steps)
    one = np.c_[3 * u**2, np.sin(5 * u), np.cos(3 * u), np.exp(u)]
    return [wl.Trajectory(each) for each in (one, one[::-1, ::-1] + 1)]


def responses(measure, steps):
    x, y = curves(steps)
    changes, own = Changes([x, y], np.random.default_rng(0)), measure.distance(x, x)
    copies = {key: each.apply(changes, x, each.strengths[-1]) for key, each in TRANSFORMS.items()}
    typical = measure.distance(x, y) - own
    return {key: abs(measure.distance(x, copy) - own) / typical for key, copy in copies.items()}


@pytest.mark.parametrize("measure", VARIANTS, ids=lambda each: each.label)
def test_measures_behave_as_expected(measure):
    coarse, fine = responses(measure, 41), responses(measure, 401)
    values, wrong = measure.values(), []
    free = {"window": None, "delta": None, "epsilon": 100.0}
    free = measure.replace(**{k: v for k, v in free.items() if values.get(k) is not None})
    for key, expected in expectations(measure).items():
        most = max(coarse[key], fine[key])
        if expected == "ignores":
            holds = most < 1e-7
        elif expected == "tolerates":
            holds = most > 1e-7 and fine[key] < coarse[key] / 2
        elif expected == "reacts":
            holds = fine[key] > max(coarse[key] / 2, 1e-3)
        elif expected == "limited":
            x, y = curves(401)
            each = TRANSFORMS[key]
            copy = each.apply(Changes([x, y], np.random.default_rng(0)), x, each.strengths[-1])
            holds = free.distance(x, copy) < measure.distance(x, copy) * 0.9
        if expected and not holds:
            wrong.append((key, expected, coarse[key], fine[key]))
    assert not wrong


def test_nothing_is_expected_of_an_unknown_measure_or_of_velocities():
    class Unknown(wl.DTWMeasure):
        key = "unknown"

    assert set(expectations(Unknown()).values()) == {None}
    moving = expectations(wl.DTWMeasure(local_metric=wl.VelocityAugmentedMetric()))
    assert (moving["shift"], moving["rigid"]) == (None, "reacts")


def test_the_grid_is_in_typical_distances(rng):
    """Each trajectory is one state, so scaling moves it by a known share of its norm."""
    states = np.c_[np.cos(angles := np.arange(3) * 2 * np.pi / 3), np.sin(angles)]
    found = wl.audit(states[:, np.newaxis], {"DTW": wl.DTWMeasure()})["DTW"]
    assert found.typical_distance == pytest.approx(3**0.5)
    assert found.sensitivity["scaling"].observed == pytest.approx(
        np.array([0.1, 0.25, 0.5]) / 3**0.5
    )
    assert found.sensitivity["reversal"].is_surprising  # It should react, and has nothing to see.
    assert not found.sensitivity["shift"].is_surprising


def test_copies_carry_what_was_recorded_and_grow_with_the_strength(rng):
    states = rng.normal(size=(30, 3)).cumsum(axis=0)
    extras = {"std": np.abs(states), "actions": states[1:], "metadata": {"value": states[:, 0]}}
    run = unmasked(wl.Trajectory(states, np.arange(30.0) ** 2, np.arange(30) % 7 > 0, **extras))
    changes = Changes([run], rng)
    for each in TRANSFORMS.values():
        copies = [each.apply(changes, run, strength) for strength in each.strengths]
        for copy in copies:
            assert (
                len(copy.std) == len(copy.metadata["value"]) == len(copy.actions) + 1 == len(copy)
            )
        sizes = [wl.ERPMeasure().distance(run, copy) for copy in copies]
        assert 0 < sizes[0] < sizes[2], each.key


def test_gps_tracks_change_in_metres_even_across_the_date_line(rng):
    track = np.c_[np.linspace(-0.02, 0.02, 40), 60 + 0.01 * np.sin(np.linspace(0, 3, 40))]
    measure, found = wl.DiscreteFrechetMeasure(local_metric="haversine"), []
    for longitude in (0, 180):
        run = wl.Trajectory(
            np.c_[(track[:, 0] + longitude + 180) % 360 - 180, track[:, 1]], space=GPS
        )
        changes = Changes([run], np.random.default_rng(0))
        copies = (t.apply(changes, unmasked(run), t.strengths[-1]) for t in TRANSFORMS.values())
        found.append([measure.distance(run, copy) for copy in copies])
    assert found[1] == pytest.approx(found[0], abs=1e-3)
    assert changes.spread[0] == pytest.approx(track[:, 0].std() * 111_195 / 2, rel=1e-3)
