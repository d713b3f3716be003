"""One visitor's app: the frame, the sidebar, and the pages that they have opened."""

import gc
import logging
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, Protocol
from urllib.parse import urlencode

import panel as pn
from jinja2 import Template
from tornado.websocket import WebSocketClosedError

from warplens import assets
from warplens.app.components import Frame, Grid, Notices
from warplens.app.declarations import Supplied
from warplens.app.files import DataFile, shared_files
from warplens.app.shortcuts import take_shortcuts
from warplens.app.sidebar import Sidebar
from warplens.app.state import State, View

# Named rather than imported, so that a page costs nothing until it is opened.
PAGES = {
    "compare": "warplens.app.pages.compare:ComparePage",
    "ensemble": "warplens.app.pages.ensemble:EnsemblePage",
    "explore": "warplens.app.pages.explore:ExplorePage",
    "audit": "warplens.app.pages.audit:AuditPage",
    "edit": "warplens.app.pages.edit:EditPage",
    "learn": "warplens.app.pages.learn:LearnPage",
    "data": "warplens.app.pages.data:DataPage",
}
_HOME = next(iter(PAGES))
_TEMPLATE = Template(assets.text("page.html"))


def _is_news(record: logging.LogRecord) -> bool:
    """Panel does not await its writes, so a tab that closes during one would log a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


logging.getLogger("asyncio").addFilter(_is_news)
take_shortcuts()


def prepare_to_serve() -> None:
    """For a process that does nothing else. A collection of garbage stops every visitor, for a
    fifth of a second if it has to search the libraries."""
    resolve_name(PAGES[_HOME])
    gc.freeze()


class Page(View, Protocol):
    """Built from the `State`."""

    layout: pn.viewable.Viewable

    def to_query(self) -> Mapping[str, Any]:
        """The page's own fields of the URL. It finds them again in `State.query`."""


class Shell:
    def __init__(self, paths: Sequence[str | DataFile], supplied: Supplied | None = None) -> None:
        document = pn.state.curdoc
        assert document is not None
        # Load no extension's scripts. `pn.extension()` would also write into a notebook's cell.
        pn.state._extensions_[document] = []
        pn.config.browser_info = False  # It would start WebGL, only to report that there is some.
        arguments = pn.state.session_args.items()
        query = {name: values[-1].decode(errors="replace") for name, values in arguments}
        self._state = state = State(document, shared_files(tuple(paths)), query, supplied or {})

        self._pages: dict[str, Page] = {}
        self._slots = {name: Grid() for name in PAGES}
        self._notices, sidebar, logo = Notices(), Sidebar(state), assets.data_url("logo.svg")
        self._notices.on_msg(self._take_reply)
        self._show_page()
        self.frame = Frame(
            logo=logo,
            pages=list(PAGES),
            page=self._page_name,
            theme=query["theme"] if query.get("theme") in Frame.param.theme.objects else "",
            sidebar=sidebar.form,
            main=[*self._slots.values(), self._notices],
        )
        self.frame.on_msg(lambda event: state.go_to(event.data["page"]))
        self.frame.param.watch(lambda _: state.refresh(), "theme")
        document.template = _TEMPLATE
        document.template_variables.update(
            logo=logo, theme_css=assets.text("theme.css"), scripts=assets.import_map()
        )
        document.on_session_destroyed(lambda _: state.close())
        state.views += [sidebar, self]
        state.refresh()

    @property
    def _page_name(self) -> str:
        return self._state.page if self._state.page in PAGES else _HOME

    @property
    def _page(self) -> Page:
        if (name := self._page_name) not in self._pages:
            self._pages[name] = resolve_name(PAGES[name])(self._state)
        return self._pages[name]

    def compute(self) -> None:
        self._page.compute()

    def draw(self) -> None:
        self._page.draw()
        self._show_page()
        state = self._state
        self._notices.param.update(
            notices=list(state.notices), question=state.question.spec() if state.question else None
        )
        fields: dict[str, Any] = {"page": None if self._page_name == _HOME else self._page_name}
        fields |= state.choices.to_query()
        for page in self._pages.values():
            fields |= page.to_query()
        fields["theme"] = self.frame.theme or None
        given = {name: value for name, value in fields.items() if value is not None}
        self.frame.param.update(page=self._page_name, query=urlencode(given, safe=":/,"))

    def _show_page(self) -> None:
        """The others stay as they are, out of sight, so that going back costs nothing."""
        if not (slot := self._slots[self._page_name]).items:
            slot.items = [self._page.layout]
        for each in self._slots.values():
            each.is_hidden = each is not slot

    def _take_reply(self, event: Any) -> None:
        if "option" in event.data:
            self._state.answer(str(event.data["option"]), str(event.data["text"]))
        else:
            self._state.dismiss()
