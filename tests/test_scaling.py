import subprocess
import sys
import threading
import time
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import zarr
from cluster import LoopbackCluster
from headless import Visit
from test_search import Means

import warplens as wl
from warplens import scheduling
from warplens.errors import Cancelled
from warplens.progress import reporting_to
from warplens.runtime import cancellable
from warplens.search import matrix_job
from warplens.search.pace import pace_of

DTW = wl.DTWMeasure()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    running = LoopbackCluster(tmp_path_factory.mktemp("cluster"))
    try:
        running.workers = running.add_workers(2)
        yield running
    finally:
        running.close()


@pytest.fixture
def runs(rng):
    walks = [rng.normal(size=(n, 2)).cumsum(axis=0) for n in rng.integers(5, 40, 90)]
    return walks + walks[:10]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(matrix_job, "MOST_PER_SHARD", 20)


def stopping_at(share):
    def listen(_, done):
        if done >= share:
            raise KeyboardInterrupt

    return reporting_to(listen)


def test_a_cluster_gives_the_local_matrix(cluster, runs, monkeypatch):
    sent, scatter = [], cluster.client.scatter
    monkeypatch.setattr(
        cluster.client, "scatter", lambda data, **more: sent.extend(data) or scatter(data, **more)
    )
    standardized = wl.DTWMeasure(local_metric="standardized").fit(runs)
    for measure in (standardized, DTW.replace(boundary="open_end")):
        sent.clear()
        found = measure.pairwise(runs, client=cluster.client)
        np.testing.assert_allclose(found, measure.pairwise(runs), 1e-9)
        assert len(sent) > 2 and sum(len(shard.members) for shard in sent) == len(runs)
    for xs, ys in ((runs[:1], runs), (runs, runs[:3]), (runs[:1], runs[:1])):
        np.testing.assert_array_equal(
            DTW.pairwise(xs, ys, client=cluster.client), DTW.pairwise(xs, ys)
        )


def test_embedding_is_left_to_the_cluster_but_checking_is_not(cluster, runs, monkeypatch):
    monkeypatch.setattr(Means, "_embed", None)
    monkeypatch.setattr("warplens.measures.base.pairwise_on", lambda *_: "sent")
    assert Means().pairwise(runs, client=cluster.client) == "sent"
    with pytest.raises(wl.InputError, match="dimensions"):
        Means().pairwise([*runs, np.zeros((4, 3))], client=cluster.client)


def test_a_cluster_finds_the_local_neighbours(cluster, runs):
    index = wl.Index(runs, wl.DTWMeasure(local_metric="standardized").fit(runs))
    for job in (
        lambda **where: index.query(runs[:1], 3, **where),
        lambda **where: index.query([each + 0.1 for each in runs[:15]], 7, **where),
        lambda **where: index.neighbors(2, **where),
        lambda **where: index.within(runs[:2], 20.0, **where)[1],
    ):
        (indices, distances), local = job(client=cluster.client), job()
        np.testing.assert_array_equal(indices, local[0])
        np.testing.assert_allclose(distances, local[1], 1e-9, 1e-9)


def test_each_round_of_a_search_knows_the_kth_distance(cluster, runs, monkeypatch):
    radii, submit = [], cluster.client.submit
    monkeypatch.setattr(
        cluster.client, "submit", lambda *a, **more: radii.append(max(a[-1])) or submit(*a, **more)
    )
    wl.Index(runs, DTW).query(runs[:6], 3, client=cluster.client)
    assert np.isfinite(radii).tolist() == [False, False, True, True]


def test_a_cluster_compares_ensembles(cluster, runs):
    sides = wl.Ensemble(runs[:12]), wl.Ensemble(runs[12:30])
    found = wl.compare_ensembles(*sides, DTW, method="transport", client=cluster.client)
    assert found.value == pytest.approx(wl.compare_ensembles(*sides, DTW, method="transport").value)


def test_a_server_shares_its_cluster_with_large_jobs_only(cluster):
    with scheduling.sharing(cluster.client):
        assert scheduling.client_for(None, None, lambda: 1e12) is cluster.client
        assert scheduling.client_for(None, None, lambda: 1e6) is None
        assert scheduling.client_for(None, 1, lambda: 1e12) is None
    assert scheduling.client_for(None, None, lambda: 1e12) is None


def test_the_app_works_on_a_shared_cluster_and_outlives_it(cluster, rng, tmp_path, monkeypatch):
    def answers():
        visits = (Visit(path, page="explore", explore_view=view) for view in ("clusters", "review"))
        return [(own.settle().verdict.sentence, own.verdict.problem) for own in visits]

    def tasks():
        return cluster.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    np.save(path := tmp_path / "runs.npy", rng.normal(size=(20, 12, 2)).cumsum(axis=1))
    monkeypatch.setattr(scheduling, "_WORTH_SHARING", 0)
    alone, before = answers(), tasks()
    with scheduling.connected(cluster.address) as client, scheduling.sharing(client):
        assert answers() == alone and tasks() > before and all(own[0] for own in alone)
        client.close()
        assert answers() == alone


def test_the_commands_take_a_scheduler(cluster, run):
    for command in ("matrix many.npy --measure dtw", "search many.npy --measure dtw -k 2"):
        assert run(f"{command} --scheduler {cluster.address}")[:2] == run(command)[:2]
    code, _, message = run("matrix many.npy --scheduler nonsense://here")
    assert code == 1 and "No Dask scheduler answers" in message


def test_a_job_on_a_cluster_can_be_cancelled(cluster, runs):
    stop = threading.Event()
    listening = reporting_to(lambda _, done: done and stop.set())
    with cancellable(stop), listening, pytest.raises(Cancelled):
        DTW.pairwise(runs, client=cluster.client)


def test_a_killed_job_resumes(cluster, rng, tmp_path):
    many, output = rng.normal(size=(200, 30, 2)), tmp_path / "d.zarr"
    np.save(tmp_path / "many.npy", many)
    script = (
        "from warplens.search import matrix_job; matrix_job.MOST_PER_SHARD = 10;"
        "from warplens.app.cli import main; main()"
    )
    flags = "many.npy --shards --measure dtw -o d.zarr --scheduler", cluster.address
    command = [sys.executable, "-c", script, "matrix", *" ".join(flags).split()]
    with subprocess.Popen(command, cwd=tmp_path) as job:
        while len(list(output.glob("c/*/*"))) < 20 and job.poll() is None:
            time.sleep(0.005)
        job.kill()

    truth, part = DTW.pairwise(many), zarr.open_array(output, mode="r")
    is_done = ~np.isnan(part[:])
    assert 0 < is_done.mean() < 1 and not part.attrs["complete"]
    np.testing.assert_array_equal(part[:][is_done], truth[is_done])
    subprocess.run(command, cwd=tmp_path, check=True)
    whole = zarr.open_array(output, mode="r")
    np.testing.assert_array_equal(whole[:], truth)
    assert whole.attrs["complete"] and whole.attrs["rows"] == [str(k) for k in range(200)]


def test_a_killed_worker_changes_nothing(cluster, runs):
    index = wl.Index(runs, DTW)
    before = index.query(runs[:9], 4, client=cluster.client)

    def kill_one(_, done):
        if done > 0.2 and len(cluster.workers) == 2:
            cluster.kill(cluster.workers.pop())

    with reporting_to(kill_one):
        found = DTW.pairwise(runs, client=cluster.client)
    assert len(cluster.workers) == 1
    np.testing.assert_array_equal(found, DTW.pairwise(runs))
    np.testing.assert_array_equal(index.query(runs[:9], 4, client=cluster.client), before)


def test_resuming_computes_only_missing_and_damaged_blocks(runs, tmp_path, small_blocks):
    job, path = wl.MatrixJob(DTW, runs), tmp_path / "d.zarr"
    assert (job.estimate.pairs, job.estimate.bytes) == (4950, 80_000)
    with stopping_at(0.5), pytest.raises(KeyboardInterrupt):
        job.run(path)
    (path / "c/0/0").write_bytes(bytes((path / "c/0/0").stat().st_size))
    (path / "c/0/2").write_bytes(b"")
    shares = []
    with reporting_to(lambda _, done: shares.append(done)):
        resumed = job.run(path)
    np.testing.assert_array_equal(resumed[:], DTW.pairwise(runs))
    assert len(shares) - 1 == 15 - 8 + 2


def test_resuming_is_refused_after_any_change(runs, tmp_path):
    path = tmp_path / "d.zarr"
    wl.MatrixJob(DTW, runs).run(path)
    for job, cause in (
        (wl.MatrixJob(DTW.replace(window=3), runs), "another measure"),
        (wl.MatrixJob(DTW, [*runs[:-1], runs[-1] + 1e-9]), "other data"),
        (wl.MatrixJob(DTW, runs, runs[:5]), "other data"),
    ):
        with pytest.raises(wl.InputError, match=cause):
            job.run(path)
    np.testing.assert_array_equal(job.run(path, restart=True)[:], DTW.pairwise(runs, runs[:5]))

    own = wl.MatrixJob(wl.DTWMeasure(local_metric=lambda x, y: abs(x - y).sum()), [[0], [1]])
    assert own.run(tmp_path / "own.zarr")[0, 1] == 1
    with pytest.raises(wl.InputError, match="version"):
        own.run(tmp_path / "own.zarr")


def test_a_folder_of_other_things_is_never_replaced(runs, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(wl.InputError, match="no warplens matrix"):
        wl.MatrixJob(DTW, runs).run(tmp_path, restart=True)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_shards_give_the_matrix_of_the_whole_folder(runs, run, small_blocks):
    Path("parts/more").mkdir(parents=True)
    for name, part in {"p2": runs[:33], "p10": runs[33:34], "more/p": runs[34:]}.items():
        np.savez(f"parts/{name}.npz", *part)
    code, _, message = run("matrix parts --shards -o d.zarr")
    assert code == 0 and "4,950 pairs: about" in message
    whole, found = wl.load("parts"), zarr.open_array("d.zarr", mode="r")
    measure = wl.recommended(whole[0], whole[0]).replace(window=None).fit(whole)
    np.testing.assert_allclose(found[:], measure.pairwise(whole), 1e-9, 1e-9)
    assert found.attrs["rows"] == whole.ids
    assert run("matrix parts --shards --estimate -o e.zarr")[0] == 0 and not Path("e.zarr").exists()


@pytest.mark.parametrize(
    ("measure", "last", "cause"),
    [
        (DTW, np.ones((4, 3)), "dimensions"),
        (DTW.replace(local_metric="cosine"), np.zeros((4, 2)), "zero vector"),
        (DTW.replace(max_slope=2), np.ones((40, 2)), "no path"),
    ],
)
def test_all_shards_are_checked_before_the_start(measure, last, cause, tmp_path):
    for number, states in enumerate([np.ones((4, 2)), np.ones((5, 2)), last]):
        np.save(tmp_path / f"{number}.npy", states)
    with pytest.raises(wl.InputError, match=cause):
        wl.MatrixJob(measure, wl.open_shards(tmp_path))


@pytest.mark.parametrize("window", [None, 30])
def test_the_pace_of_long_pairs_comes_from_their_starts(monkeypatch, rng, window):
    """The clock charges for each cell in the window."""
    measure, timed = wl.DTWMeasure(window=window), []
    runs = [wl.Trajectory(rng.normal(size=20_000)) for _ in range(4)]

    def cells(a, b):
        _, first, last = measure.window_ranges(a, b).T
        return (last - first + 1).sum()

    def times(_, xs, ys):
        timed.append(len(xs[0]))
        return 0, sum(cells(a, b) for a, b in product(xs, ys)) * 1e-8

    monkeypatch.setattr("warplens.search.pace._times", times)
    assert pace_of(measure, runs, runs).comparing == pytest.approx(cells(*runs[:2]) * 1e-8, 0.1)
    assert max(timed) < 10_000


def test_the_estimate_for_embeddings_counts_trajectories_and_not_pairs(monkeypatch, rng):
    monkeypatch.setattr("warplens.search.pace._times", lambda _, x, y: (len(x + y) / 1000, 0))
    job = wl.MatrixJob(Means(), rng.normal(size=(300, 4, 2)), rng.normal(size=(200, 4, 2)))
    assert job.estimate.core_seconds == pytest.approx(0.5)
