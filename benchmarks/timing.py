"""How jobs are timed, and what a benchmark reports."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

Job = Callable[[], Any]

_ROUNDS = 5
_SECONDS_PER_TURN = 0.1


class Row(NamedTuple):
    job: str
    measured: str
    target: str
    met: bool


def at_most(job: str, measured: float, target: float | None, unit: str) -> Row:
    if target is None:
        return Row(job, f"{measured:.3g} {unit}", "none", True)
    return Row(job, f"{measured:.3g} {unit}", f"≤ {target:g} {unit}", measured <= target)


def fastest(jobs: Mapping[str, Job], rounds: int = _ROUNDS) -> dict[str, float]:
    """Each warm job's least time in seconds. They take turns, so that drift hits all alike."""
    best = dict.fromkeys(jobs, math.inf)
    for _ in range(rounds):
        for name, job in jobs.items():
            turn_ends = time.perf_counter() + _SECONDS_PER_TURN
            while (start := time.perf_counter()) < turn_ends:
                job()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def race(
    title: str,
    target: float | None,
    cells: float,
    ours: Job,
    peers: dict[str, Job],
    tolerance: float | None = 1e-9,
    rounds: int = _ROUNDS,
) -> Row:
    """Check that all give one answer, which also warms them up, and then time them."""
    answer = ours()
    for name, peer in peers.items():
        theirs = peer()
        if tolerance is not None:
            np.testing.assert_allclose(answer, theirs, tolerance, err_msg=f"{title}: {name}")
    seconds = fastest({"warplens": ours, **peers}, rounds)
    rival = min(peers, key=seconds.__getitem__)
    own, other = (seconds[name] / cells * 1e9 for name in ("warplens", rival))
    measured = f"**{other / own:.1f}×** ({own:.2f} ns a cell; {rival} {other:.3g})"
    if target is None:
        return Row(title, measured, "none", True)
    return Row(title, measured, f"≥ {target}×", other / own >= target)
