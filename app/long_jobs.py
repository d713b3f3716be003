"""Work that takes long enough to need a progress bar and a way to stop it."""

import threading
from collections.abc import Callable
from typing import Any, Generic

from warplens.app.components import Progress
from warplens.app.jobs import Job, Result
from warplens.app.state import ASIDE, State
from warplens.runtime import cancellable

STOPPED = "Stopped before there was an answer."

# Python waits for the pool's threads before it runs `atexit`, so Ctrl-C would wait for the job.
_exiting = threading.Event()
vars(threading)["_register_atexit"](_exiting.set)


class LongJob(Generic[Result]):
    """A `Job` with a `bar`. Once stopped, it waits to be restarted, or for another request."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._job: Job[Result] = state.new_job(ASIDE)
        self._key: object = None
        self._is_stopped = False
        self.bar = Progress()
        self.bar.on_msg(self._receive)

    @property
    def error(self) -> str | None:
        return self._job.error if self._job.is_wanted else None

    @property
    def is_running(self) -> bool:
        return self._job.is_running and not self._is_stopped

    def __call__(
        self, work: Callable[..., Result], *arguments: Any, key: object = None
    ) -> Result | None:
        key = arguments if key is None else key
        self._is_stopped &= key == self._key
        self._key = key
        work = cancellable(_exiting)(work)
        return None if self._is_stopped else self._job(work, *arguments, key=key)

    def draw(self) -> None:
        status = "stopped" if self._is_stopped else "running" if self._job.is_running else "idle"
        stage, share = self._job.progress
        self.bar.param.update(status=status, stage=stage, share=share)

    def _receive(self, event: Any) -> None:
        if event.data in ("stop", "restart"):
            self._is_stopped = event.data == "stop"
            self._state.refresh()
        self.draw()
