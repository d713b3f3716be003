"""Running tasks on a Dask cluster, in a way that outlives its workers."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from uuid import uuid4

from warplens.errors import InputError
from warplens.extras import require
from warplens.runtime import check_cancelled

_TRIES = 4
_PATIENCE = 0.1  # Seconds between looks at whether the job is cancelled.
_WORTH_SHARING = 2e9  # Cells, which take about a second.

_shared: list[Any] = []


def _distributed() -> Any:
    return require("distributed", "dask", "A cluster")


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at this address, or None for none."""
    if address is None:
        yield None
        return
    try:
        client = _distributed().Client(address, timeout=5, set_as_default=False)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`. ({error})"
        ) from None
    with client:
        yield client


@contextmanager
def sharing(client: Any) -> Iterator[None]:
    """Send the large jobs of every thread to this cluster, as a server does for its visitors."""
    _shared.append(client)
    try:
        yield
    finally:
        _shared.pop()


def shared_cores() -> int:
    """Those of the shared cluster. While it has none, or is gone, jobs are done here."""
    return cores_of(_shared[-1]) if _shared and _shared[-1] else 0


def cores_of(client: Any) -> int:
    """A client that has lost its scheduler would never answer."""
    return sum(client.nthreads().values()) if client.status == "running" else 0


def client_for(given: Any, threads: int | None, cells: Callable[[], float]) -> Any:
    """The client that a job of this size is to use, if any."""
    if given is None:
        is_large = _shared and _shared[-1] and threads is None and cells() > _WORTH_SHARING
        return _shared[-1] if is_large and shared_cores() else None
    if not isinstance(given, _distributed().Client):
        raise InputError(f"client must be a dask.distributed.Client, not {given!r}.")
    return given


class Call(NamedTuple):
    """`function(*shards, *arguments)`, where the shards are named by their keys."""

    name: Hashable
    function: Callable[..., Any]
    shards: Sequence[Hashable]
    arguments: Sequence[Any] = ()


class Cluster:
    """Sends each shard once, when it is first needed, and again only if its workers have died.

    A task is serial, so a worker uses as many cores as it has threads.
    """

    def __init__(self, client: Any, read: Callable[[Any], object]) -> None:
        self.client, self._read = client, read
        self._sent: dict[Hashable, Any] = {}
        self._sending = threading.Lock()
        self.slots = cores_of(client)
        if not self.slots:
            raise InputError(
                "The Dask scheduler is gone, or has no workers. Start one with `dask worker`."
            )

    def run(self, calls: Iterable[Call]) -> Iterator[tuple[Any, Any]]:
        """Each call's name and result, as they finish."""
        remaining, again = iter(calls), deque[tuple[Call, int]]()
        running: dict[str, tuple[Any, Call, int]] = {}
        ended = SimpleQueue[Any]()
        losses = CancelledError, _distributed().KilledWorker, OSError
        try:
            while True:
                check_cancelled()
                while len(running) < 3 * self.slots:
                    call, tries = again.popleft() if again else (next(remaining, None), 0)
                    if call is None:
                        break
                    future = self._submit(call)
                    running[future.key] = future, call, tries + 1
                    future.add_done_callback(ended.put)
                if not running:
                    return
                with suppress(Empty):
                    future, call, tries = running.pop(ended.get(timeout=_PATIENCE).key)
                    try:
                        result = future.result()
                    except losses as loss:
                        if tries == _TRIES or self.client.status != "running":
                            raise InputError(
                                "The cluster keeps losing a task. See its logs for whether the "
                                f"scheduler is up and its workers have enough memory. ({loss})"
                            ) from None
                        again.append((call, tries))
                    else:
                        yield call.name, result
        finally:
            if running and self.client.status == "running":
                self.client.cancel([future for future, _, _ in running.values()])

    def _submit(self, call: Call, tries: int = 1) -> Any:
        try:
            shards = [self._shard(key) for key in call.shards]
        except (CancelledError, OSError):  # A worker died while it was being sent one.
            if tries == _TRIES:
                raise
            time.sleep(_PATIENCE * 2**tries)
            return self._submit(call, tries + 1)
        key = f"warplens-{uuid4().hex}"
        return self.client.submit(call.function, *shards, *call.arguments, key=key)

    def _shard(self, key: Hashable) -> Any:
        with self._sending:
            if key not in self._sent or self._sent[key].status != "finished":
                (self._sent[key],) = self.client.scatter([self._read(key)], hash=False)
            return self._sent[key]
