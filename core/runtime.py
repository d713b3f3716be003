"""The shared thread pool, and stopping work that nobody waits for any more."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from warplens.errors import Cancelled

Task = TypeVar("Task")

_stop_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("stop_signals", default=())


@contextmanager
def cancellable(stop: threading.Event) -> Iterator[None]:
    """Make computations in this block raise `Cancelled` soon after `stop` is set."""
    token = _stop_signals.set((*_stop_signals.get(), stop))
    try:
        yield
    finally:
        _stop_signals.reset(token)


def check_cancelled() -> None:
    """Called between kernel calls, which are kept short for this purpose and for Ctrl-C."""
    if any(stop.is_set() for stop in _stop_signals.get()):
        raise Cancelled


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(work: Callable[[Task], None], tasks: Iterable[Task], threads: int | None) -> None:
    """Do the tasks on the shared pool. The first failure, or Ctrl-C, stops the rest."""
    threads = threads or core_count()
    remaining = iter(tasks)
    first = list(islice(remaining, 2))
    if threads == 1 or len(first) < 2:
        for task in chain(first, remaining):
            check_cancelled()
            work(task)
        return

    stop = threading.Event()
    running: set[Future[None]] = set()
    with cancellable(stop), _serial_blas:
        try:
            # Queueing no more than can run lets concurrent callers take turns on the pool.
            for task in chain(first, remaining):
                if len(running) == threads:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    for future in done:
                        future.result()
                check_cancelled()
                running.add(_pool(os.getpid()).submit(copy_context().run, work, task))
            for future in running:
                future.result()
        finally:
            stop.set()


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(core_count(), thread_name_prefix="warplens")


class _SerialBlas:
    """Holds BLAS to one thread while any job is using the pool, which already fills the cores."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs = 0
        self._controller: Any = None
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._jobs == 0:
                self._controller = self._controller or ThreadpoolController()
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if self._jobs == 0:
                self._limit.restore_original_limits()


_serial_blas = _SerialBlas()
