"""A page's components as one HTML file that needs no server and no network.

assets/report.js draws each with the script and the styles that the app uses.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import panel as pn
from bokeh.core.json_encoder import serialize_json
from bokeh.document import Document
from bokeh.resources import Resources
from jinja2 import Environment

from warplens import assets
from warplens.app.components import Component, Facts, Grid

_MOST_LISTED = 8


def report_html(title: str, parts: Sequence[Component], text: str) -> str:
    """`parts` must be on no page. `text` gives the findings to a reader that runs no scripts."""
    packer = _Packer()
    page = packer.pack(Grid(arrangement="page", items=list(parts)))
    plots = {**packer.plots.to_json(deferred=False), "defs": []}
    content = json.dumps({"page": page, "styles": list(packer.styles)}, default=np.ndarray.tolist)
    template = Environment(autoescape=True).from_string(assets.text("report.html"))
    return template.render(
        title=title,
        text=text,
        version=version("warplens"),
        logo=assets.data_url("logo.svg"),
        theme_css=assets.text("theme.css"),
        scripts=assets.import_map(),
        bokeh=Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw,
        # With no "<" left, no text can end the script that holds it.
        content=content.replace("<", "\\u003c"),
        plots=serialize_json(plots).replace("<", "\\u003c"),
    )


def contract_card(diagnostics: Mapping[str, Any], code: Sequence[str] = ()) -> Facts:
    """Every entry of the diagnostics, and any code that reproduces them."""
    return Facts(heading="The contract", facts=list(_entries(diagnostics)), code=list(code))


def _entries(diagnostics: Mapping[str, Any]) -> Iterator[list[str]]:
    for name, value in diagnostics.items():
        yield [name.replace("_", " ").capitalize(), _spelled(value)]


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_nested(part)}" for name, part in value.items()) or "none"
    if isinstance(value, list | tuple):
        rest = [f"… ({len(value):,} in all)"] * (len(value) > _MOST_LISTED)
        return ", ".join([*map(_nested, value[:_MOST_LISTED]), *rest])
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    return "none" if value is None else str(value)


def _nested(value: Any) -> str:
    return f"({_spelled(value)})" if isinstance(value, Mapping | list | tuple) else _spelled(value)


class _Packer:
    def __init__(self) -> None:
        self.plots = Document()
        self.styles: dict[str, int] = {}

    def pack(self, part: Any) -> dict[str, Any]:
        if isinstance(part, pn.pane.Bokeh):
            self.plots.add_root(part.object)
            return {"plot": part.object.id}
        sheets = [*part._stylesheets, *part.stylesheets]
        styles = [self.styles.setdefault(sheet, len(self.styles)) for sheet in sheets]
        values = {k: v for k, v in part.param.values().items() if k not in Component.param}
        children: dict[str, Any] = {}
        for name, value in values.items():
            if isinstance(value, pn.viewable.Viewable):
                children[name] = self.pack(value)
            elif isinstance(part.param[name], pn.viewable.Children):
                children[name] = list(map(self.pack, value))
        name = type(part).__name__.lower()
        values |= dict.fromkeys(children, True)
        return {"name": name, "styles": styles, "values": values, "children": children}
