"""The shared thread pool, and stopping work that nobody waits for any more."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from warplens.errors import Cancelled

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
    for stop in _stop_signals.get():
        if stop.is_set():
            raise Cancelled


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(tasks: Iterable[Callable[[], object]], threads: int | None = None) -> None:
    """Do the tasks, with help from the shared pool. A failure, or Ctrl-C, stops the rest.

    The caller works too, so a job makes progress while another one occupies the pool.
    """
    if threads == 1:
        with serial_blas:
            for task in tasks:
                check_cancelled()
                task()
        return
    remaining = iter(tasks)
    lock, stop = threading.Lock(), threading.Event()

    def work() -> None:
        try:
            while not stop.is_set():
                check_cancelled()
                with lock:
                    task = next(remaining, None)
                if task is None:
                    return
                task()
        except BaseException:
            stop.set()
            raise

    with serial_blas:
        pool = _pool(os.getpid())
        with cancellable(stop):
            helpers = [
                pool.submit(copy_context().run, work) for _ in range((threads or core_count()) - 1)
            ]
        try:
            work()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        finally:
            stop.set()


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(core_count(), thread_name_prefix="warplens")


class _SerialBlas(ContextDecorator):
    """Holds BLAS to one thread while any caller is inside.

    Its own threads would compete with the pool's, and their number changes a product's last bits.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._usual: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        with self._lock:
            if self._callers == 0:
                self._usual = [(library, library.num_threads) for library in _blas_libraries()]
                for library, _ in self._usual:
                    library.set_num_threads(1)
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            for library, threads in self._usual if self._callers == 0 else ():
                library.set_num_threads(threads)


@cache
def _blas_libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


serial_blas = _SerialBlas()
