import numpy as np
import pytest

import warplens as wl
from warplens.analysis import context
from warplens.analysis.context import sample_context
from warplens.analysis.cost_raster import cost_raster
from warplens.analysis.free_space import FreeSpace
from warplens.analysis.projection import coordinate_names, default_keys, project
from warplens.analysis.summary import quantity, summarize
from warplens.analysis.viewport import Span, Viewport
from warplens.analysis.walk import Walk


def walk(rng, steps, dim=3, masked=(), **fields):
    mask = ~np.isin(np.arange(steps), masked)
    return wl.Trajectory(rng.normal(size=(steps, dim)).cumsum(axis=0), mask=mask, **fields)


def whole(a, b, pixels=200):
    return Viewport(Span.whole(len(a), pixels), Span.whole(len(b), pixels))


def at_steps(a, b):
    """A viewport with a pixel centred on every step."""
    return Viewport(Span.whole(len(a), len(a)), Span.whole(len(b), len(b)))


def distances(a, b):
    return np.linalg.norm(a.states[:, np.newaxis] - b.states, axis=2)


@pytest.mark.parametrize(
    ("span", "steps"),
    [
        (Span(-0.5, 9.5, 100), range(10)),
        (Span(2.4, 4.6, 100), [2, 3, 4, 5]),
        (Span(2.5, 4.5, 100), [3, 4]),
        (Span(3.1, 3.2, 100), [3]),
        (Span(-50, 50, 100), range(10)),
        (Span(20, 30, 100), [9]),
        (Span(-0.5, 8.5, 3), [1, 4, 7]),
    ],
)
def test_a_span_samples_each_visible_step_unless_pixels_run_out(span, steps):
    assert span.cells(10).steps.tolist() == list(steps)


def test_cost_raster_keeps_original_steps_and_marks_the_window(rng):
    a, b = walk(rng, 12, masked=[4]), walk(rng, 12, masked=[7])
    raster = cost_raster(wl.DTWMeasure(window=2), a, b, whole(a, b))
    valid = np.ix_(a.steps, b.steps)
    assert raster.costs[valid] == pytest.approx(distances(a, b)[valid])
    assert np.isnan(raster.costs[4]).all() and np.isnan(raster.costs[:, 7]).all()
    i, j = np.indices((11, 11))
    assert (raster.admissible[valid] == (abs(i - j) <= 2)).all()
    assert raster.limits == (np.nanmin(raster.costs), np.nanmax(raster.costs))


def test_accumulated_raster_ends_at_the_raw_distance(rng):
    a, b, measure = walk(rng, 30), walk(rng, 20), wl.DTWMeasure(window=3)
    raster = cost_raster(measure, a, b, whole(a, b), "accumulated")
    assert raster.costs[-1, -1] == pytest.approx(measure.distance(a, b))
    assert (np.isfinite(raster.costs) == raster.admissible).all()


def test_a_raster_has_no_more_cells_than_the_viewport_has_pixels(rng):
    a, b = walk(rng, 900), walk(rng, 30)
    assert cost_raster(wl.DTWMeasure(), a, b, whole(a, b, 100)).costs.shape == (100, 30)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (wl.DTWMeasure(window=2), wl.FrechetMeasure()),
        (wl.PointwiseMeasure(), wl.FrechetMeasure()),
        (wl.DiscreteFrechetMeasure(window=2), wl.DiscreteFrechetMeasure(window=2)),
        (
            wl.DTWMeasure(local_metric="cosine", window=2),
            wl.DiscreteFrechetMeasure(local_metric="cosine", window=2),
        ),
    ],
    ids=lambda measure: measure.key,
)
def test_the_far_corner_becomes_reachable_at_the_frechet_distance(rng, measure, expected):
    for _ in range(10):
        a, b = walk(rng, 17, masked=[3, 4]), walk(rng, 11, masked=[8])
        space, distance = FreeSpace(measure, a, b), expected.distance(a, b)
        assert space.is_continuous == isinstance(expected, wl.FrechetMeasure)
        assert space.distance == pytest.approx(distance, rel=1e-9)
        assert space.has_path(space.distance)
        assert not space.has_path(np.nextafter(space.distance, 0))
        assert space.raster(space.distance, at_steps(a, b)).reachable[-1, -1]
        assert not space.raster(0.9999 * distance, at_steps(a, b)).reachable[-1, -1]


def test_a_continuous_cell_is_an_ellipse_with_a_smooth_edge():
    # Unit-speed segments that cross at right angles: the leash is the distance from the middle.
    a, b = wl.Trajectory([[-0.5, 0], [0.5, 0]]), wl.Trajectory([[0, -0.5], [0, 0.5]])
    cell = Span(0, 1, 200)
    raster = FreeSpace(wl.FrechetMeasure(), a, b).raster(0.4, Viewport(cell, cell))
    radius = np.hypot(*np.meshgrid(cell.centres - 0.5, cell.centres - 0.5))
    assert (raster.free[radius < 0.39] == 1).all() and (raster.free[radius > 0.41] == 0).all()
    assert raster.free.mean() == pytest.approx(np.pi * 0.4**2, rel=1e-3)
    assert not raster.reachable.any()


def test_continuous_free_space_bridges_masked_steps_and_stops_at_masked_ends():
    a = wl.Trajectory([np.nan, 0, np.nan, 2], mask=[False, True, False, True])
    b = wl.Trajectory([0, 1, 2])
    raster = FreeSpace(wl.DTWMeasure(), a, b).raster(0.1, at_steps(a, b))
    assert np.isnan(raster.free[0]).all()
    assert (raster.reachable[1:] == np.eye(3)).all()


def test_discrete_free_space_is_the_cells_within_epsilon_and_the_window(rng):
    a, b = walk(rng, 15), walk(rng, 15)
    epsilon = np.median(distances(a, b)) * 1.001
    raster = FreeSpace(wl.DiscreteFrechetMeasure(window=4), a, b).raster(epsilon, whole(a, b))
    i, j = np.indices((15, 15))
    assert ((raster.free == 1) == ((distances(a, b) <= epsilon) & (abs(i - j) <= 4))).all()


def test_the_free_space_of_single_states_shows(rng):
    a, b = walk(rng, 1), walk(rng, 1)
    space = FreeSpace(wl.DTWMeasure(), a, b)
    raster = space.raster(space.distance, whole(a, b))
    assert (raster.free == 1).all() and raster.reachable.all()


def test_the_shared_pca_matches_an_svd_in_the_metrics_coordinates(rng):
    a, b = walk(rng, 60, 40, masked=[5]), walk(rng, 45, 40)
    metric = wl.StandardizedMetric().fit([a, b])
    pooled = np.concatenate([a.valid_states, b.valid_states]) / metric.scales
    left, singular, _ = np.linalg.svd(pooled - pooled.mean(axis=0), full_matrices=False)
    for k, coordinate in enumerate(project(a, b, metric, default_keys(40))):
        assert coordinate.variance == pytest.approx(singular[k] ** 2 / np.sum(singular**2))
        scores = np.concatenate([coordinate.a[a.steps], coordinate.b])
        assert abs(scores) == pytest.approx(abs(left[:, k] * singular[k]), abs=1e-5)
        assert np.isnan(coordinate.a[5])


def test_one_dimension_is_drawn_against_time():
    a = wl.Trajectory([1, 9, 3], times=[10, 11, 14], mask=[1, 0, 1], columns=["height"])
    b = wl.Trajectory([5, 7], times=[0, 2])
    time, height = project(a, b, wl.EuclideanMetric(), default_keys(1))
    assert coordinate_names(a) == {"time": "Time", "0": "height"}
    assert (time.unit, time.variance, height.variance) == ("s", None, 1)
    assert time.at(np.array([[2.0, 0.5]])).tolist() == [[4, 1]]
    assert height.at(np.array([[1.0, 0.5]])).tolist() == [[2, 6]]


def test_a_constant_pair_projects_to_a_point():
    still = wl.Trajectory(np.ones((4, 5)))
    for coordinate in project(still, still, wl.EuclideanMetric(), default_keys(5)):
        assert coordinate.variance == 0 and not coordinate.a.any()


def test_context_scores_every_pair_of_a_small_collection_once(rng):
    runs, measure = [walk(rng, 8 + k, id=k) for k in range(6)], wl.DTWMeasure()
    found = sample_context(measure, runs)
    assert sorted(found.pairs) == [(str(i), str(j)) for i in range(6) for j in range(i + 1, 6)]
    for (i, j), shape, timing in zip(found.pairs, found.shape, found.timing, strict=True):
        result = measure.compare(runs[int(i)], runs[int(j)])
        assert (shape, timing) == (result.shape_distortion, result.timing_distortion)
    assert sample_context(measure, runs[:2], runs[2:]).population == 8
    assert sample_context(measure, runs[:1]).pairs == []


def test_context_is_a_bounded_repeatable_sample(rng, monkeypatch):
    runs, measure = [walk(rng, 5, id=k) for k in range(100)], wl.DTWMeasure()
    found = sample_context(measure, runs)
    assert (len(set(found.pairs)), found.population) == (context.MOST_PAIRS, 4950)
    monkeypatch.setattr(context, "WORK_BUDGET", 4000)
    assert sample_context(measure, runs).pairs == found.pairs[:10]


def test_context_counts_the_pairs_that_a_window_refuses(rng):
    runs = [walk(rng, 5, times=np.arange(5) + start) for start in (0, 0, 100)]
    found = sample_context(wl.DTWMeasure(window=wl.TimestampWindow(max_delta=1)), runs)
    assert (len(found.pairs), found.refused) == (1, 2)


@pytest.mark.parametrize(
    ("a", "b", "sentence"),
    [
        ([0, 1, 2], [0, 1, 2], "Aligned, A and B do not differ; they keep the same pace."),
        (
            [0, 10, 20, 30],
            [0, 0, 10, 20, 30],
            "Aligned, A and B do not differ; B runs up to 1 step behind, and lasts 1.33× as long.",
        ),
        (
            wl.Trajectory([0, 10, 20, 30], times=[0, 1, 2, 3]),
            wl.Trajectory([0, 12, 20, 30], times=[0, 0.5, 2.25, 3]),
            "Aligned, A and B are 0.500 apart on average and 2.00 at worst, at step 1 of both; "
            "B runs up to 0.5 s ahead and 0.25 s behind.",
        ),
        (
            wl.Trajectory([9, 0], mask=[False, True]),
            [3],
            "Aligned, A and B are 3.00 apart on average and 3.00 at worst, at A’s step 1 and "
            "B’s step 0; they keep the same pace.",
        ),
    ],
)
def test_summary(a, b, sentence):
    assert summarize(wl.DTWMeasure().compare(a, b)) == sentence


def test_a_result_without_an_alignment_has_a_summary_but_no_walk():
    result = wl.DTWMeasure().compare([0, 1], [0, 3], return_alignment=False)
    assert summarize(result) == "Raw DTW is 2.00."
    with pytest.raises(wl.InputError, match="return_alignment=True"):
        Walk.of(result)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.012345, "0.0123"), (9.996, "10.0"), (12345.6, "12,346"), (2e-9, "2.00e-09")],
)
def test_quantity(value, text):
    assert quantity(value) == text
    assert quantity(value, "m") == f"{text} m"
