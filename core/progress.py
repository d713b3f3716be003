"""How far a long job has come. Jobs report it whether or not anyone listens."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from warplens.runtime import check_cancelled

# Takes a stage's name and the share of it that is done. Any thread may call it, and often.
Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def also_reporting_to(listener: Listener) -> AbstractContextManager[None]:
    listeners = [each for each in (_listener.get(), listener) if each]

    def tell_all(name: str, share: float) -> None:
        for each in listeners:
            each(name, share)

    return reporting_to(tell_all)


@contextmanager
def stage(name: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function that counts work as done, and stops there if the job is cancelled.

    Stages inside this one stay silent.
    """
    listener, lock, done = _listener.get(), threading.Lock(), 0.0

    def advance(work: float) -> None:
        nonlocal done
        check_cancelled()
        if listener:
            with lock:
                done += work
                listener(name, min(done / total, 1.0) if total else 0.0)

    advance(0)
    with reporting_to(None):
        yield advance
