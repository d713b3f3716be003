"""One visitor's state, and the loop that keeps their page in step with it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

import panel as pn
from bokeh.document import Document

from warplens.app.choices import Choices, Side
from warplens.app.declarations import Supplied, parse_setting
from warplens.app.files import DataFile, Uploads, uploaded_files
from warplens.app.jobs import Job, release_memory_soon
from warplens.app.limits import KEPT_UPLOADS
from warplens.app.overrides import Overrides, parse_override
from warplens.app.question import Question
from warplens.app.selection import Selection, Selector
from warplens.errors import InputError
from warplens.measures.settings import expand_shorthand

ASIDE = 0.02  # A delay, in seconds: the page is drawn without waiting for a job that has any.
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
        question: What stands between the visitor and a file that they asked for.
    """

    def __init__(
        self,
        document: Document,
        files: Mapping[str, DataFile],
        query: Mapping[str, str],
        supplied: Supplied,
    ) -> None:
        self.files, self.query = dict(files), query
        self.views: list[View] = []
        self.notices: list[str] = []
        self.choices = Choices.from_query(query, self.notices.append)
        self.selection: Selection | None = None
        self.question: Question | None = None
        self.page = query.get("page")

        self._document, self.selector = document, Selector(supplied)
        self._jobs: list[Job[Any]] = []
        self._selecting: Job[Selection] = self.new_job()
        self._overrides: dict[str | None, Overrides] = {}
        self._untried: list[str] = []
        self._last_selection: Selection | None = None
        self._waiting_since: float | None = None
        self.has_loaded = False
        pn.state.onload(self._finish_loading)

    @property
    def problem(self) -> str | None:
        """Why the current choices give no result."""
        errors = (job.error for job in self._jobs if job.is_wanted)
        return next(filter(None, errors), self.selection.problem if self.selection else None)

    def new_job(self, delay: float = 0) -> Job[Any]:
        self._jobs.append(Job(self._document.add_next_tick_callback, self.refresh, delay))
        return self._jobs[-1]

    def choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)
        self.notices.clear()
        self.refresh()

    def open(self, file: str) -> None:
        """Take both A and B from this file, read as it was last time."""
        self._ask(Choices(file, self._overrides.get(file, {}), settings=self.choices.settings))

    def open_b(self, file: str | None) -> None:
        self._ask(self.choices.taking_b_from(file, self._overrides.get(file)))

    def override(self, side: Side, option: str, text: str | None) -> None:
        """Set one option of `load`, or with None leave it to the reader."""
        with self.noting_refusals():
            value = None if text is None else parse_override(option, text)
            self._ask(self.choices.overriding(side, **{option: value}))

    def prepare(self, **changes: Any) -> None:
        """Change the remedies or the map."""
        preparation = replace(self.choices.preparation, **changes)
        self.choose(preparation=preparation if preparation.map else replace(preparation, map_on=()))

    def answer(self, option: str, text: str) -> None:
        if self.question:
            with self.noting_refusals():
                self._ask(self.question.answered(option, text))

    def dismiss(self) -> None:
        self.question = None
        self.notify()

    def go_to(self, page: str) -> None:
        self.page = page
        self.refresh()

    def set(self, name: str, text: str) -> None:
        """Change one of the measure's settings."""
        try:
            value = parse_setting(name, text)
        except InputError as error:
            self.notify(str(error))
        else:
            # The latest comes last. A window's own parameter keeps that window, as in a URL.
            earlier = {key: old for key, old in self.choices.settings.items() if key != name}
            self.choose(settings=expand_shorthand(earlier | {name: value}))

    def upload(self, uploads: Uploads) -> None:
        """Open files or folders, given by path and content, if they can be read."""
        files = uploaded_files(uploads, self.files)
        self.files |= {file.name: file for file in files}
        self._untried = [file.name for file in files]
        first, last = self._untried[0], self._untried[-1]
        shown = self._last_selection
        awaits_b = shown and shown.readings[0].file.is_upload and len(shown.readings[-1].runs) == 1
        if first == last and awaits_b and self.choices.file_b is None:
            self.open_b(last)
        else:
            file_b = None if first == last else last
            self._ask(Choices(first, file_b=file_b, settings=self.choices.settings))

    def keep(self, name: str, file: DataFile | None, choices: Choices) -> None:
        """Put a file in this visitor's own menu, or with None take it out; then choose."""
        self.files.pop(name, None)
        self.files |= {name: file} if file else {}
        self._last_selection = None
        self._ask(choices)

    @contextmanager
    def noting_refusals(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.notify(str(error))

    def notify(self, *notices: str) -> None:
        self.notices[:] = notices
        self.refresh()

    def refresh(self) -> None:
        """Start the work that is due, then draw: when it is all done, or has taken a while."""
        for job in self._jobs:
            job.is_wanted = False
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
        release_memory_soon()

    def _draw_if_overdue(self) -> None:
        if self._waiting_since and time.monotonic() - self._waiting_since >= _PATIENCE:
            self._draw()

    def _draw(self) -> None:
        # Panel loses changes made between the browser's fetching the page's models and its
        # showing them. Any made earlier arrive with the models, and are in the first paint.
        if not self.has_loaded and self._is_connected:
            return
        with pn.io.hold(self._document):
            for view in self.views:
                view.draw()

    @property
    def _is_connected(self) -> bool:
        session = getattr(self._document.session_context, "session", None)
        return session is None or session.connection_count > 0

    def _finish_loading(self) -> None:
        self.has_loaded = True
        # A tick later, because Panel batches no changes until its own loading is over.
        self._document.add_next_tick_callback(self.refresh)

    def _ask(self, choices: Choices) -> None:
        self.choose(**vars(choices))

    def _select(self) -> None:
        last = self._last_selection
        if last and last.choices == self.choices:
            self.selection = last
            return
        arguments = self.choices, dict(self.files), last and last.choices
        self.selection = self._selecting(self.selector.select, *arguments)
        if self.selection:
            self._adopt(self.selection)
        elif last and self._selecting.error:
            self.notices.append(self._selecting.error)
            self._selecting.is_wanted, self.choices, self.selection = False, last.choices, last

    def _adopt(self, selection: Selection) -> None:
        self.choices = choices = selection.choices
        self._last_selection = selection
        self.notices += selection.notices
        # A question outlasts an answer that does not work.
        opened = selection.opened
        self.question = None if opened.is_as_asked else opened.question or self.question
        self._overrides |= {choices.file_b: choices.overrides_b, choices.file: choices.overrides}
        self._forget_uploads()

    def _forget_uploads(self) -> None:
        """Those that proved broken, and the oldest beyond the few that are kept."""
        needed = [self.choices, *([self.question.choices] if self.question else [])]
        in_use = {name for choices in needed for name in (choices.file, choices.file_b)}
        broken, self._untried = set(self._untried) - in_use, []
        uploads = [
            name for name, file in self.files.items() if file.is_upload and name not in broken
        ]
        idle = [name for name in uploads if name not in in_use]
        for name in [*broken, *idle[: max(len(uploads) - KEPT_UPLOADS, 0)]]:
            del self.files[name]
            self._overrides.pop(name, None)
