"""The barycenter beside its peers, and how well transfer and feasibility do their jobs."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from dtaidistance import dtw_barycenter
from threadpoolctl import threadpool_limits
from tslearn import barycenters

import warplens as wl
from benchmarks.timing import Row, at_most, race
from tests.edit_trials import splice_flags, transfer_errors
from warplens.arrays import Floats
from warplens.edit import Transitions, barycenter

DTW = wl.DTWMeasure(local_metric="sqeuclidean")
ITERATIONS = 10


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(2027)
    walks = rng.normal(size=(50, 200, 3)).cumsum(axis=1)
    with threadpool_limits(1):
        yield _speed(walks)
    yield from _objectives("random walks", list(walks[:20, :100]))
    demonstrations = wl.load("sample:handover")
    yield from _objectives("handovers", [each.states[::4, :7] for each in demonstrations])

    errors = transfer_errors(demonstrations, range(70))
    yield at_most("Transfer across planted warps, mean error", errors.mean(), 1, "steps")
    for name, runs in ("handovers", demonstrations), ("pendulum", wl.load("sample:pendulum")):
        good, bad, faded = splice_flags(runs, range(100))
        measured = f"{good:.0%} of good ones; {bad:.0%} of bad ones, {faded:.0%} with a fade"
        yield Row(f"Splices flagged, {name}", measured, "≤ 5%; ≥ 95%", good <= 0.05 <= bad - 0.9)
    for dim in 3, 32:
        yield _million_steps(rng.normal(size=(2001, 500, dim)).cumsum(axis=1))


def _speed(walks: Floats) -> Row:
    def ours() -> Floats:
        found = barycenter(walks, DTW, ITERATIONS, start=walks[0], threads=1)
        assert len(found.objective) == ITERATIONS + 1
        return found.states

    def theirs() -> Floats:
        found = dtw_barycenter.dba_loop(
            walks, c=walks[0].copy(), max_it=ITERATIONS, thr=None, use_c=True
        )
        return np.asarray(found)

    cells = ITERATIONS * len(walks) * walks.shape[1] ** 2
    return race("DTW barycenter, 50 × 200, d = 3", 8, cells, ours, {"dtaidistance": theirs})


def _objectives(name: str, runs: list[Floats]) -> Iterator[Row]:
    start, soft = runs[0], wl.SoftDTWMeasure(gamma=1.0)
    hard_peer = barycenters.dtw_barycenter_averaging(
        runs, init_barycenter=start.copy(), max_iter=ITERATIONS, tol=0
    )
    soft_peer = barycenters.softdtw_barycenter(runs, init=start.copy(), max_iter=ITERATIONS, tol=0)
    for measure, peer in (DTW, hard_peer), (soft, soft_peer):
        found = barycenter(runs, measure, ITERATIONS, start=start).states
        own, other = measure.pairwise([found, peer], runs).mean(axis=1)
        title = f"{measure.title} barycenter's objective, {name}"
        is_met = own <= other + 1e-6 * abs(other)
        yield Row(title, f"{own:.7g}", f"≤ {other:.7g} (tslearn)", is_met)


def _million_steps(walks: Floats) -> Row:
    runs, began = wl.Collection(walks), time.perf_counter()
    (transitions := Transitions(runs[1:])).score(runs[0])
    first = time.perf_counter()
    transitions.score(runs[0])
    measured = f"{first - began:.2g} s at first, then {time.perf_counter() - first:.2g} s"
    return Row(f"Feasibility of 500 steps in 10⁶, d = {walks.shape[2]}", measured, "none", True)
