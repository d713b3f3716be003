import json

import numpy as np
import pytest

import warplens as wl
from warplens.analysis.audit.corruption import distorted, downsampled
from warplens.analysis.audit.twins import ranks_of_twins
from warplens.measures.embedding import EmbeddingMeasure

GPS = wl.LatentSpace(geometry="geographic")


def walks(count=30, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(rng.integers(6, 20), 2)).cumsum(axis=0) for _ in range(count)]


class Remembering(EmbeddingMeasure):
    key, title = "remembering", "Remembering"

    def has_seen(self, collection):
        return np.array([int(each.id) < 10 for each in collection])

    def _embed(self, members):
        assert not self.has_seen(members).any()
        return np.array([each.states.mean(axis=0) for each in members])


def test_mean_ranks_are_those_of_a_plain_loop():
    runs, measure = walks(), wl.DTWMeasure()
    study = wl.twin_ranks(runs, [measure], queries=8, sizes=[12, 30], seed=3)
    order = np.random.default_rng(3).permutation(30)
    for size in (12, 30):
        ranks = []
        for k in range(8):
            found = [measure.distance(runs[order[k]][::2], runs[j][1::2]) for j in order[:size]]
            ranks.append(sum(each <= found[k] for each in found))
        assert study.table()["Raw DTW"][f"among {size}"] == pytest.approx(np.mean(ranks))
    assert len(study.ranks) == 8 and max(r.mean_rank for r in study.ranks) > 1
    assert json.loads(json.dumps(study.to_dict(), allow_nan=False))["queries"] == 8


def test_ties_count_against_the_twin():
    distances = np.array([[1.0, 1.0 + 1e-12, 2.0, 0.5], [3.0, -2.0, -2.0, 4.0]])
    assert ranks_of_twins(distances, np.arange(2), [2, 4]).tolist() == [[2, 1], [3, 2]]
    blind = wl.twin_ranks(walks(), [wl.LCSSMeasure(epsilon=0)], downsampling=(), distortion=())
    assert blind.ranks[-1].mean_rank == 30


def test_a_condition_does_not_depend_on_the_others_or_on_the_measures():
    few = wl.twin_ranks(walks(), [wl.DTWMeasure()], downsampling=[0.6], distortion=())
    many = wl.twin_ranks(walks(), [wl.EDRMeasure(), wl.DTWMeasure()])
    assert few.table()["Raw DTW"].items() <= many.table()["Raw DTW"].items()


def test_trips_that_a_measure_was_trained_on_are_left_out():
    runs = [*walks(), np.zeros((3, 2))]
    study = wl.twin_ranks(runs, {"learned": Remembering(), "exact": wl.DTWMeasure()})
    assert (study.database, study.trained_on, study.too_short) == (20, 10, 1)
    assert study.table()["learned"].keys() == study.table()["exact"].keys()
    with pytest.raises(wl.InputError, match="10 more were used in training and 1 are too short"):
        wl.twin_ranks(runs, [Remembering()], sizes=[25])


@pytest.mark.parametrize("latitude", [0, 60])
def test_gps_noise_is_in_metres(latitude):
    still = wl.Trajectory(np.tile([10.0, latitude], (4000, 1)), space=GPS)
    moved = distorted(still, 0.4, 30, np.random.default_rng(0))
    metres = wl.PointwiseMeasure(local_metric="haversine").compare(still, moved).local_costs
    assert np.mean(metres > 0) == pytest.approx(0.4, abs=0.03)
    assert np.sqrt(np.mean(metres[metres > 0] ** 2) / 2) == pytest.approx(30, rel=0.05)


def test_downsampling_keeps_the_valid_ends_and_their_times():
    mask = np.r_[False, np.ones(2000, bool), False]
    run = wl.Trajectory(np.arange(2002.0), np.arange(2002.0), mask)
    sparse = downsampled(run, 0.6, np.random.default_rng(0))
    assert sparse.times[[0, -1]].tolist() == [1, 2000] and (sparse.times == sparse.states.T).all()
    assert len(sparse) == pytest.approx(800, rel=0.1)


@pytest.mark.parametrize(
    "options", [{"queries": 0}, {"downsampling": [20]}, {"noise": -1}, {"sizes": []}, {"seed": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(wl.InputError):
        wl.twin_ranks(walks(), [wl.DTWMeasure()], **options)


def test_halves_keep_the_values_that_a_metric_reads_from_the_metadata():
    runs = [wl.Trajectory(np.zeros(12), metadata={"v": np.full(12, k)}) for k in range(8)]
    study = wl.twin_ranks(runs, wl.DTWMeasure(local_metric=wl.TaskAwareMetric(value_head="v")))
    assert {rank.mean_rank for rank in study.ranks} == {1}
