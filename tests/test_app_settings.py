"""Which settings the app offers for a pair, and what it makes of them."""

import numpy as np
import pytest

import warplens as wl
from warplens.app.choices import Choices
from warplens.app.files import shared_files
from warplens.app.measure_settings import AppliedSettings
from warplens.app.selection import Selector
from warplens.app.serve import serve
from warplens.app.snippets import snippets
from warplens.measures import MEASURES
from warplens.measures.settings import from_settings


def select(selector=None, **settings):
    choices = Choices(file="sample:pendulum", settings=settings)
    return (selector or Selector()).select(choices, shared_files(()))


def setting(selection, name):
    return next(each for each in selection.settings if each.name == name)


@pytest.fixture
def awkward(rng):
    """Uneven clocks that do not overlap, a deterministic dimension, and actions at each step."""

    def run(steps, start):
        return wl.Trajectory(
            1 + rng.normal(size=(steps, 3)).cumsum(axis=0),
            times=start + np.cumsum(rng.uniform(0.1, 2, steps)),
            std=rng.uniform(0.1, 1, (steps, 3)) * [1, 1, 0],
            actions=rng.normal(size=(steps, 1)),
        )

    return run(30, 0), run(24, 500)


@pytest.mark.parametrize("measure", MEASURES)
def test_any_one_option_that_is_offered_works_beside_the_untouched_rest(awkward, measure):
    def changes(chosen):
        for each in AppliedSettings(chosen, *awkward, {}).settings():
            if each.is_offered and each.name not in chosen:
                values = each.options.keys() - each.refused.keys()
                values |= {2} if each.name in ("max_slope", "delta", "multiscale_radius") else set()
                yield from ({**chosen, each.name: value} for value in values)

    tried = [*changes({"measure": measure})]
    tried += [{"measure": measure, "local_metric": "belief", "divergence": "symmetric_kl"}]
    on_one_clock = {("clock", "shared"), ("resample", "time"), ("resample", "auto")}
    for chosen in (each for each in tried if not on_one_clock & each.items()):
        applied = AppliedSettings(chosen, *awkward, {})
        assert np.isfinite(applied.measure.fit(awkward).distance(*awkward)), chosen
        assert applied.overruled.keys() <= {"divergence"}, chosen


@pytest.mark.parametrize(
    "settings",
    [
        {"boundary": "subsequence"},
        {"measure": "lcss", "delta": 3.0},
        {"multiscale_radius": 2},
        {"measure": "edr", "boundary": "open_end"},
    ],
)
def test_the_untouched_window_makes_way_in_silence(settings):
    selection = select(**settings)
    assert selection.measure.window is None and selection.notices == []


def test_of_two_touched_settings_that_exclude_each_other_the_later_stays():
    selection = select(window="band", radius=3, boundary="subsequence")
    assert selection.choices.settings == {"boundary": "subsequence"}
    assert "“Window” is now None instead of Slanted band" in selection.notices[0]
    selection = select(boundary="subsequence", window="band")
    assert (selection.measure.boundary, selection.measure.window.key) == ("closed", "band")


def test_a_name_that_measures_share_takes_each_ones_own_options():
    edr = select(measure="edr", normalize="least_mean")
    assert list(setting(edr, "normalize").options) == ["none", "max_length"]
    assert edr.measure.normalize == "none" and edr.choices.settings["normalize"] == "least_mean"
    assert select(measure="soft_dtw").measure.local_metric.key == "sqeuclidean"
    assert not setting(select(measure="lcss"), "boundary").is_offered


def test_what_has_no_meaning_is_not_offered():
    assert not setting(select(), "unmatched_cost").is_offered
    assert setting(select(boundary="open_end"), "unmatched_cost").is_offered
    assert not setting(select(local_metric="action_conditioned"), "reward_weight").is_offered
    assert "two dimensions" in setting(select(), "local_metric").refused["haversine"]
    assert "cosine" in setting(select(local_metric="graph_geodesic"), "base_metric").refused
    assert "no local metric 'nope'" in select(local_metric="nope").notices[0]


def test_a_remembered_fit_never_serves_another_preparation():
    selector, runs = Selector(), wl.load("sample:pendulum")
    for settings in (
        {},
        {"z_normalize": True},
        {"measure": "pdtw"},
        {"measure": "pdtw", "frame_size": 9},
        {"measure": "lcss"},
        {"measure": "lcss", "z_normalize": True},
    ):
        selection = select(selector, **settings)
        unfitted = from_settings(
            {k: v for k, v in selection.flat_settings.items() if k != "epsilon"}
        )
        assert selection.measure.describe() == unfitted.fit(runs).describe()


def test_another_measure_is_what_choosing_it_gives_or_says_why_not():
    selector = Selector()
    selection = select(selector, local_metric="cityblock", radius=9)
    chosen = select(selector, local_metric="cityblock", radius=9, measure="edr")
    assert selector.measure_instead(selection, "edr").describe() == chosen.measure.describe()
    with pytest.raises(wl.InputError, match="needs Euclidean geometry"):
        selector.measure_instead(selection, "edwp")


def test_a_metric_from_python_is_fitted_and_copied_as_python_alone(capsys):
    metrics = {
        "it's": wl.TaskAwareMetric(base_metric="standardized", value_head=lambda z: z[:, 0]),
        "other": wl.TaskAwareMetric(base_metric="standardized", value_head=lambda z: z[:, 1]),
    }
    selector = Selector(metrics)
    for name in metrics:
        selection = select(selector, local_metric=name)
        (code,) = snippets(selection).values()
        exec(code, {"metrics": metrics})
        shown = selection.measure.compare(selection.a, selection.b)
        assert float(capsys.readouterr().out) == shown.value and "metrics=metrics" in code


@pytest.mark.parametrize("metrics", [{"cosine": abs}, {"": abs}, {"mine": 3}])
def test_serve_refuses_a_bad_metric_before_it_listens(metrics):
    with pytest.raises(wl.InputError, match="metric"):
        serve(metrics=metrics, port=0)
