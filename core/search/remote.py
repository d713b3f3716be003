"""Search on a cluster: each worker indexes some shards, and the queries go round them."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

import numpy as np

from warplens.data import Trajectory
from warplens.data.shards import Shard
from warplens.measures.blocks import work_of
from warplens.measures.curve import Curve
from warplens.measures.scanner import Scanner
from warplens.progress import stage
from warplens.scheduling import Call, Cluster
from warplens.search.cascade import Found, ranked, widened

_MOST_PER_SHARD = 50_000
_QUERIES_PER_CALL = 256


class RemoteSearch:
    """A query meets a new shard in each round, and brings along its k-th distance so far.

    Args:
        answer: Runs on a worker, with a shard, a name under which to keep what it builds, the
            queries, k and the radius for each query.
    """

    def __init__(self, client: Any, scanner: Scanner, answer: Callable[..., list[Found]]) -> None:
        self.client, self._scanner, self._answer = client, scanner, answer
        members = scanner.members
        self._cluster = Cluster(client, lambda at: Shard([members[k] for k in self._shards[at]]))
        count = max(self._cluster.slots, math.ceil(len(members) / _MOST_PER_SHARD))
        # Dealt out like cards, so that each is a fair sample and gives a useful k-th distance.
        order = np.argsort([*map(work_of, members)], kind="stable")
        self._shards = [np.sort(order[at::count]) for at in range(min(count, len(members)))]
        self._name = uuid4().hex

    def search(
        self, queries: Sequence[Trajectory], curves: Sequence[Curve], k: int, radius: float
    ) -> list[Found]:
        shards, scanner = self._shards, self._scanner
        best = [Found(np.empty(0, np.int64), np.empty(0), Counter()) for _ in queries]
        count = min(max(len(shards), math.ceil(len(queries) / _QUERIES_PER_CALL)), len(queries))
        batches = np.array_split(np.arange(len(queries)), count)

        def call(batch: int, shard: int) -> Call:
            asked = batches[batch].tolist()
            reaches = [best[at].distances[-1] if len(best[at][0]) == k else radius for at in asked]
            radii = [
                widened(scanner, curves[at].own_value, r)
                for at, r in zip(asked, reaches, strict=True)
            ]
            arguments = self._name, [queries[at] for at in asked], k, radii
            return Call((batch, shard), self._answer, [shard], arguments)

        with stage("Searching", count * len(shards)) as advance:
            # Few queries would leave workers idle, so each then meets several shards at once.
            at_once = math.ceil(self._cluster.slots / count)
            for first in range(0, len(shards), at_once):
                turns = range(first, min(first + at_once, len(shards)))
                calls = [
                    call(batch, (batch * at_once + turn) % len(shards))
                    for batch in range(count)
                    for turn in turns
                ]
                for (batch, shard), answers in self._cluster.run(calls):
                    for at, (indices, distances, tally) in zip(
                        batches[batch], answers, strict=True
                    ):
                        found = np.append(best[at].indices, shards[shard][indices])
                        values = np.append(best[at].distances, distances)
                        merged = ranked(scanner, curves[at], found, values, k, radius)
                        best[at] = Found(*merged, best[at].tally + tally)
                    advance(1)
        return best
