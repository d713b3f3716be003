"""One visitor's app: the frame, the sidebar, and the page that the URL names."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, Protocol
from urllib.parse import urlencode

import panel as pn
from panel.util.parameters import edit_readonly
from panel_material_ui.template.base import Page as Frame

from warplens import assets
from warplens.app.components import Address, Notices
from warplens.app.files import shared_files
from warplens.app.plots.style import THEME
from warplens.app.sidebar import Sidebar
from warplens.app.state import State, View

# Named rather than imported, so that a page costs nothing until it is opened.
PAGES = {"compare": "warplens.app.pages.compare:ComparePage"}
_HOME = next(iter(PAGES))


class Page(View, Protocol):
    """Built from the `State`."""

    layout: pn.viewable.Viewable

    def to_query(self) -> Mapping[str, Any]:
        """The page's own fields of the URL. It finds them again in `State.query`."""


class Shell:
    def __init__(self, paths: Sequence[str]) -> None:
        pn.extension()  # With none named, the page loads no extension's scripts.
        document = pn.state.curdoc
        assert document is not None
        arguments = pn.state.session_args.items()
        query = {name: values[-1].decode(errors="replace") for name, values in arguments}
        self._state = state = State(document, shared_files(tuple(paths)), query)

        self._page_name = query["page"] if query.get("page") in PAGES else _HOME
        self._page: Page = resolve_name(PAGES[self._page_name])(state)
        sidebar, self._notices, self._address = Sidebar(state), Notices(), Address()
        self._notices.on_msg(lambda _: state.notify())
        self.frame = Frame(
            title="warplens",
            logo=assets.data_url("logo.svg"),
            meta_icon=assets.data_url("logo.svg"),
            site_url="",
            main=[self._page.layout, self._notices, self._address],
            sidebar=[sidebar.form],
            sidebar_width=284,
            sidebar_resizable=False,
            busy_indicator=None,
            stylesheets=[assets.text("theme.css"), assets.text("frame.css")],
            raw_css=[assets.text("document.css")],
        )
        # The frame would otherwise be redrawn twice for each message from any visitor.
        with edit_readonly(self.frame):
            self.frame.busy = False
        self.frame.param.watch(lambda _: state.refresh(), "dark_theme")
        document.theme = THEME
        document.on_session_destroyed(lambda _: state.close())
        state.views += [sidebar, self._page, self]
        state.refresh()

    def compute(self) -> None:
        """The frame shows only what other views have computed."""

    def draw(self) -> None:
        self._notices.notices = list(self._state.notices)
        fields = {
            "page": None if self._page_name == _HOME else self._page_name,
            **self._state.choices.to_query(),
            **self._page.to_query(),
            "theme": "dark" if self.frame.dark_theme else None,
        }
        given = {name: value for name, value in fields.items() if value is not None}
        self._address.query = urlencode(given, safe=":/,")
