"""Work off the event loop, of which only the latest request counts."""

import ctypes
import gc
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from warplens.errors import Cancelled, InputError
from warplens.progress import reporting_to
from warplens.runtime import cancellable, check_cancelled, serial_blas

Result = TypeVar("Result")
Schedule = Callable[[Callable[[], None]], object]

_log = logging.getLogger(__name__)
_NO_REQUEST = object()
_QUICK = 0.1  # Seconds after which work gives way to other visitors' quick changes.
_WINDING_DOWN = 2  # Seconds.

# A change passes from thread to thread a dozen times, and each handover may wait this long.
sys.setswitchinterval(0.0005)


class Job(Generic[Result]):
    """One step of a page's work. It keeps its last result, and cancels a superseded request.

    Each request has a thread of its own, so no visitor queues behind another.

    Args:
        schedule: Runs a function on the event loop; called from other threads.
        finished: Called on the event loop when the current request has a result or an error.
        delay: Seconds to wait first. A job that waits is one that the page does not wait for.
    """

    def __init__(self, schedule: Schedule, finished: Callable[[], None], delay: float = 0) -> None:
        self._schedule, self._finished, self.delay = schedule, finished, delay
        self._turn, self._stop = threading.Lock(), threading.Event()
        self._key: object = _NO_REQUEST
        self._result: Result | None = None
        self.error: str | None = None
        self.is_running = self.is_wanted = False
        self.progress = "", 0.0  # The stage of the running work, and the share of it that is done.

    def __call__(
        self, work: Callable[..., Result], *arguments: Any, key: object = None
    ) -> Result | None:
        """The result of this work if it is there; if not, None, and the work is under way.

        Requests count as the same if their keys are equal; by default, the arguments are the key.
        """
        self.is_wanted = True
        key = arguments if key is None else key
        if key != self._key:
            self.cancel()
            self._key, self._result, self.error = key, None, None
            self._stop, self.is_running = threading.Event(), True
            request = partial(work, *arguments), self._stop
            threading.Thread(target=self._run, args=request, daemon=True).start()
        return self._result

    def cancel(self) -> None:
        """Stop unfinished work. A finished result stays, in case it is asked for again."""
        if self.is_running:
            self._stop.set()
            self._key, self.is_running = _NO_REQUEST, False

    def _run(self, work: Callable[[], Result], stop: threading.Event) -> None:
        result, error = None, None
        stop.wait(self.delay)
        (demotion := threading.Timer(_QUICK, _give_way, [threading.get_native_id()])).start()
        try:
            with self._turn, cancellable(stop), serial_blas, reporting_to(self._note_progress):
                check_cancelled()
                self.progress = "", 0.0
                result = work()
        except Cancelled:
            return
        except InputError as refusal:
            error = str(refusal)
        except Exception as fault:
            _log.exception("A computation failed")
            error = f"warplens failed with {type(fault).__name__}. The server’s log says where."
        finally:
            demotion.cancel()
        if not stop.is_set():
            self._schedule(partial(self._deliver, stop, result, error))

    def _note_progress(self, name: str, share: float) -> None:
        self.progress = name, share

    def _deliver(self, stop: threading.Event, result: Result | None, error: str | None) -> None:
        if not stop.is_set():
            self._result, self.error, self.is_running = result, error, False
            self._finished()


def release_memory_soon() -> None:
    """Once a visitor's jobs have stopped. Their pages are cycles, and glibc keeps what is freed."""
    timer = threading.Timer(_WINDING_DOWN, _release_memory)
    timer.daemon = True
    timer.start()


def _release_memory() -> None:
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _give_way(thread: int) -> None:
    if sys.platform == "linux":  # Elsewhere, a priority belongs to the whole process.
        with suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, thread, 19)
