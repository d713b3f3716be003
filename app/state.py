"""One visitor's state, and the loop that keeps their page in step with it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import panel as pn
from bokeh.document import Document

from warplens.app.choices import Choices
from warplens.app.files import DataFile, uploaded_files
from warplens.app.jobs import Job
from warplens.app.limits import KEPT_UPLOADS
from warplens.app.measure_settings import parse_setting
from warplens.app.selection import Selection, Selector
from warplens.errors import InputError
from warplens.measures.settings import expand_shorthand

_PATIENCE = 0.4  # Seconds to wait for all of a change's results, so as to send them as one.


class View(Protocol):
    """A part of the page."""

    def compute(self) -> None:
        """Ask jobs, quickly, for all that the state calls for. Any not asked is cancelled."""

    def draw(self) -> None:
        """Show what has been computed, and mark the rest as pending."""


class State:
    """Widgets change `choices`; `selection` follows, and is None while it is being made.

    Attributes:
        query: The URL's fields on arrival.
        notices: Messages that do not stop the page from working, until the next change.
    """

    def __init__(
        self, document: Document, files: Mapping[str, DataFile], query: Mapping[str, str]
    ) -> None:
        self.files, self.query = dict(files), query
        self.views: list[View] = []
        self.notices: list[str] = []
        self.choices = Choices.from_query(query, self.notices.append)
        self.selection: Selection | None = None

        self._document, self._selector = document, Selector()
        self._jobs: list[Job[Any]] = []
        self._selecting: Job[Selection] = self.new_job()
        self._reading: Job[list[DataFile]] = self.new_job()
        self._uploads: Sequence[tuple[str, bytes]] = ()
        self._last_selection: Selection | None = None
        self._waiting_since: float | None = None
        self._has_loaded = False
        pn.state.onload(self._finish_loading)

    @property
    def problem(self) -> str | None:
        """Why the current choices give no result."""
        errors = (job.error for job in self._jobs if job.is_wanted and job is not self._reading)
        return next(filter(None, errors), self.selection.problem if self.selection else None)

    @property
    def is_reading_upload(self) -> bool:
        return bool(self._uploads)

    def new_job(self, delay: float = 0) -> Job[Any]:
        self._jobs.append(Job(self._document.add_next_tick_callback, self.refresh, delay))
        return self._jobs[-1]

    def choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)
        self.notices.clear()
        self.refresh()

    def open(self, file: str) -> None:
        """Take both A and B from this file."""
        self.choose(file=file, key=None, a=None, file_b=None, key_b=None, b=None)

    def set(self, name: str, text: str) -> None:
        """Change one of the measure's settings."""
        try:
            value = parse_setting(name, text)
        except InputError as error:
            self.notify(str(error))
        else:
            # A window's own parameter keeps that window, here as in a URL.
            self.choose(settings={**self.choices.settings, **expand_shorthand({name: value})})

    def upload(self, uploads: Sequence[tuple[str, bytes]]) -> None:
        """Open one or two files, given by name and content, if they can be read."""
        self._uploads = uploads
        self.refresh()

    def notify(self, *notices: str) -> None:
        self.notices[:] = notices
        self.refresh()

    def refresh(self) -> None:
        """Start the work that is due, then draw: when it is all done, or has taken a while."""
        for job in self._jobs:
            job.is_wanted = False
        self._open_uploads()
        self._select()
        for view in self.views:
            view.compute()
        for job in self._jobs:
            if not job.is_wanted:
                job.cancel()

        is_busy = any(job.is_running and not job.delay for job in self._jobs)
        if is_busy and self._waiting_since is None:
            self._waiting_since = time.monotonic()
            self._document.add_timeout_callback(self._draw_if_overdue, int(1000 * _PATIENCE) + 5)
        if is_busy:
            self._draw_if_overdue()
        else:
            self._waiting_since = None
            self._draw()

    def close(self) -> None:
        for job in self._jobs:
            job.cancel()

    def _draw_if_overdue(self) -> None:
        if self._waiting_since and time.monotonic() - self._waiting_since >= _PATIENCE:
            self._draw()

    def _draw(self) -> None:
        if not self._has_loaded:  # Panel loses changes that are made while the browser loads.
            return
        with pn.io.hold(self._document):
            for view in self.views:
                view.draw()

    def _finish_loading(self) -> None:
        self._has_loaded = True
        # A tick later, because Panel batches no changes until its own loading is over.
        self._document.add_next_tick_callback(self.refresh)

    def _select(self) -> None:
        if self._last_selection and self._last_selection.choices == self.choices:
            self.selection = self._last_selection
            return
        self.selection = self._selecting(self._selector.select, self.choices, dict(self.files))
        if self.selection:
            self.choices, self._last_selection = self.selection.choices, self.selection
            self.notices += self.selection.notices

    def _open_uploads(self) -> None:
        if not self._uploads:
            return
        files = self._reading(uploaded_files, self._uploads, list(self.files))
        if self._reading.is_running:
            return
        self._uploads = ()
        if files is None:
            self.notices[:] = [str(self._reading.error)]
            return

        shown = self._last_selection
        awaits_b = shown and shown.readings[0].file.is_upload and len(shown.readings[-1].runs) == 1
        first, last = files[0].name, files[-1].name
        self.notices.clear()
        if first == last and awaits_b and self.choices.file_b is None:
            self.choices = replace(self.choices, file_b=last, key_b=None, b=None)
        else:
            file_b = None if first == last else last
            self.choices = Choices(first, file_b=file_b, settings=self.choices.settings)
            if first == last and len(files[0].read().runs) == 1:
                self.notices.append(f"{first} holds one trajectory. Upload another file for B.")

        self.files |= {file.name: file for file in files}
        in_use = self.choices.file, self.choices.file_b
        uploads = [name for name, file in self.files.items() if file.is_upload]
        idle = [name for name in uploads if name not in in_use]
        for name in idle[: max(len(uploads) - KEPT_UPLOADS, 0)]:
            del self.files[name]
