"""The page's own components. Each shows strings as text, never as markup.

`Name` is drawn by assets/name.js and styled by assets/name.css. All must be defined here: a
browser learns of them as it connects, so one that came with a page's module would be unknown to
the visitors who were already there.
"""

import json
from collections.abc import Iterable
from typing import Any

import param
from bokeh.document import Document
from bokeh.model import Model
from panel.custom import JSComponent
from panel.viewable import Child, Children

from warplens import assets
from warplens.app.fields import Field, Message


class Component(JSComponent):
    _bundle_path = None  # Panel would look for one on disk, for each component of each visitor.
    _linked_properties: tuple[str, ...] = ()  # Those that the browser sets.

    def __init_subclass__(cls) -> None:
        name = cls.__name__.lower()
        cls._esm = f'data:text/javascript,export {{render}} from "warplens/{name}.js";'
        inherited = cls._stylesheets or [assets.text("base.css")]
        cls._stylesheets = [f"{inherited[0]}{assets.text(f'{name}.css')}"]

    def __init__(self, **params: Any) -> None:
        params = {"margin": 0, "sizing_mode": "stretch_width", **params}
        super().__init__(**params)  # type: ignore[no-untyped-call]

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        """The browser imports the script as it is, and fetches none of Panel's styles."""
        own = {"esm": self._esm, "stylesheets": [*self._stylesheets, *self.stylesheets]}
        return super()._get_properties(doc) | own | {"bundle": "url"}

    def _update_model(
        self, events: dict[str, Any], msg: dict[str, Any], root: Model, model: Any, *rest: Any
    ) -> None:
        """Plain data needs none of Panel's care for children, layout and echoes."""
        if events.keys() & {*model.children, *self._linked_properties, *Component.param}:
            super()._update_model(events, msg, root, model, *rest)
        else:
            model.data.update(**msg)

    def _update_design(self, *_: Any) -> None:
        """Panel's designs style its own widgets."""
        self._design = None  # type: ignore[assignment]

    def _preprocess(self, *_: Any, **__: Any) -> None:
        """Panel would search the whole page for widgets to theme and to link. There are none."""

    @classmethod
    def _patch_datamodel_ref(cls, props: Any, ref: str, *_: Any, **__: Any) -> None:
        """Tag only this component's data. Panel would search all its plots, on every update."""
        if (tag := f"__ref:{ref}") not in props.tags:
            props.tags.append(tag)


class Grid(Component):
    """Children in one of the arrangements of grid.css."""

    arrangement = param.String()
    is_hidden = param.Boolean(doc="It then keeps its width, and its plots their sizes.")
    items = Children()


class Form(Component):
    """Controls. One component draws them all, where a widget for each would slow the first view."""

    arrangement: Any = param.Selector(objects=["stacked", "inline"])
    fields = param.String("[]", doc="As JSON, which is far quicker to compare and to send.")
    # The browser sends with each message a number that comes back here, to say that `fields` has
    # taken the message into account: a refused value reverts, and a late answer moves no slider.
    answered = param.Integer()

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._fields: dict[str, Field] = {}
        self._received = 0

    def present(self, fields: Iterable[Field]) -> None:
        self._fields = {field.name: field for field in fields}
        specs = [field.spec() for field in self._fields.values()]
        self.param.update(fields=json.dumps(specs), answered=self._received)

    def _handle_msg(self, data: Message) -> None:
        self._received = data["number"]
        field = self._fields.get(data["name"])
        if field is not None and (reply := field.receive(data)) is not None:
            self._send_msg({"name": field.name, **reply})


class Sheet(Form):
    """A form on a card, with the further controls of sheet_fields.py."""

    arrangement: Any = param.Selector(objects=["card", "inline"])


class Card(Component):
    """A plot under a heading and a legend, with the shared cursor drawn over it.

    A plot with `reports_view` sends its zoom and its size in pixels as messages.
    """

    heading = param.String()
    caption = param.String()
    legend = param.List(doc="Pairs of a swatch in card.css and its meaning.")
    scale = param.Dict(doc="A colour bar: its `title`, `colors` and `ticks`.")
    status: Any = param.Selector(objects=["pending", "ready", "failed"])
    cursor: Any = param.Selector(objects=["none", "cross", "leash", "rule"])
    absence = param.String(doc="Why there is nothing to plot, if there is not.")
    reports_view = param.Boolean()
    resets = param.Integer(doc="Raising it undoes the zoom.")

    plot = Child()
    controls = Child(doc="Beside the heading.")
    slider = Child(doc="In the plot's upper margin.")


class Verdict(Component):
    """The answer in a sentence and a few figures, or the reason that there is none."""

    sentence = param.String()
    problem = param.String()
    figures = param.List()
    snippets = param.Dict({}, doc="Code to copy, by what it is.")
    advice = param.String(doc="Under the problem.")
    ways_out = param.List(doc="The label and note of each button; a message names the one pressed.")
    waiting = param.String("Comparing… The first run on a machine also compiles the kernels.")
    controls = Child(doc="Beside the sentence.")


class Facts(Component):
    """Terms and what they stand for, then blocks of code."""

    heading = param.String()
    facts = param.List()
    code = param.List()


class Measures(Component):
    """A table of measures. Its messages choose one, or say whether it is in view."""

    heading = param.String()
    rows = param.String("[]", doc="As JSON.")
    chosen = param.String()


class Player(Component):
    """Walks the cursor along an alignment, and reads out the pair that it is on."""

    alignment = param.Dict({}, doc="Arrays `a`, `b`, `move`, `cost` and `lag`, and their words.")


class Progress(Component):
    """A bar with a button. While running it asks for news; its button stops or restarts the job."""

    status: Any = param.Selector(objects=["idle", "running", "stopped"])
    stage = param.String()
    share = param.Number()


class Save(Component):
    """Its message asks for a file, and a message with its `name` and `text` answers."""

    status: Any = param.Selector(objects=["unavailable", "ready", "writing"])


class Listing(Component):
    """A card with a table that scrolls."""


class Segments(Listing):
    """The ranked segments and the cautions. It zooms plots, and hears of drags on them.

    Its messages name the `rows` to look at, if any, or the `caution` whose settings to apply.
    """

    content = param.String("{}", doc="As JSON: `columns`, `segments`, `cautions` and `absence`.")
    chosen = param.List(doc="The first and last row of the stretch in view, if there is one.")
    plots = param.Dict({}, doc="By id, what each shows: a `plane`, a `profile` or `routes`.")


class Recorded(Listing):
    """A table under a row of headings."""

    caption = param.String()
    table = param.String("[]", doc="As JSON.")
    absence = param.String()


class Catalogue(Sheet):
    """A sheet with the further fields of catalogue.py."""


class AuditTable(Component):
    """Measures in rows, on a card. A message has the `key` of the row whose button was pressed."""

    spec = param.String("null", doc="As JSON. Without one, the card is hidden.")
    status: Any = param.Selector(objects=["pending", "ready", "stale"])

    def present(self, spec: dict[str, Any] | None, status: str) -> None:
        self.param.update(spec=json.dumps(spec), status=status, visible=bool(spec))


class Classroom(Component):
    """The list of chapters, and one of them. A message changes some fields of a `Choice`.

    Each message has a number, and the next is not sent until that comes back as `answered`.
    """

    chapters = param.List(doc="The key and the title of each.")
    reply = param.String(
        doc="JSON of `answered`, `scene` and `problem`, so that they arrive as one."
    )


class Notices(Component):
    """Messages over the page, or a question. A message from the browser answers or dismisses."""

    notices = param.List()
    question = param.Dict(doc="A `Question`'s spec.")


class Frame(Component):
    """The header, the sidebar and the pages. It keeps the URL up to date."""

    _linked_properties = ("theme",)

    logo = param.String()
    theme: Any = param.Selector(objects=["", "light", "dark"], doc="Empty follows the system.")
    sidebar = Child()
    main = Children()
    pages = param.List()
    page = param.String()
    query = param.String()
