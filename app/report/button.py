"""The button that saves a page as a report."""

from collections.abc import Callable
from typing import Any

from warplens.app.components import Save
from warplens.app.jobs import Job
from warplens.app.state import ASIDE, State


class ReportButton:
    def __init__(self, state: State) -> None:
        self._state, self.view = state, Save(sizing_mode="fixed", width=104, height=26)
        self._job: Job[str] = state.new_job(ASIDE)
        self._order: object = None
        self._is_available = False
        self._written: str | None = None
        self.view.on_msg(self._place_order)

    def compute(self, write: Callable[..., str], *arguments: Any) -> None:
        """`write` gives the HTML. While any argument is None, there is nothing to report."""
        self._is_available = all(argument is not None for argument in arguments)
        if self._order and self._is_available:
            self._written = self._job(write, *arguments, key=self._order)
            if self._job.error:
                self._state.notices.append(self._job.error)
                self._job.is_wanted, self._order = False, None

    def draw(self) -> None:
        if self._written:
            self.view._send_msg({"name": "warplens-report.html", "text": self._written})
            self._order = self._written = None
        status = "writing" if self._order else "ready"
        self.view.status = status if self._is_available else "unavailable"

    def _place_order(self, _: Any) -> None:
        self._order = object()
        self._state.refresh()
