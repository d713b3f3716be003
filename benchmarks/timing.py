"""How jobs are timed, and what a benchmark reports."""

import math
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

Job = Callable[[], object]

_ROUNDS = 5
_SECONDS_PER_TURN = 0.1


class Row(NamedTuple):
    job: str
    measured: str
    target: str
    met: bool


def at_most(job: str, measured: float, target: float, unit: str) -> Row:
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
