"""The shared thread pool, and stopping work that nobody waits for any more."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, get_cached_controller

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
        except BaseException as failure:
            if isinstance(failure, Cancelled) and stop.is_set():
                return  # The failure that stopped it is the one to report.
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
        self._libraries: list[Any] = []
        self._usual: dict[Any, int] = {}

    def __enter__(self) -> None:
        with self._lock:
            if self._callers == 0:
                loaded = get_cached_controller().lib_controllers
                self._libraries = [each for each in loaded if each.user_api == "blas"]
            # On every entry, because some libraries have a limit for each thread.
            if loose := {each: n for each in self._libraries if (n := each.num_threads) != 1}:
                self._usual = loose | self._usual
                _set_threads(dict.fromkeys(loose, 1))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0 and self._usual:
                _set_threads(self._usual)
                self._usual = {}


def _set_threads(limits: dict[Any, int]) -> None:
    """threadpoolctl silently ignores every thread but the one that last set OpenBLAS's limit."""
    OpenBLASController.clear_controlling_thread(force=True)
    for library, threads in limits.items():
        library.set_num_threads(threads)
    OpenBLASController.clear_controlling_thread()


serial_blas = _SerialBlas()
