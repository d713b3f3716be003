"""The further fields of a `Sheet`, which assets/sheet.js draws."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from warplens.app.fields import SERVER_ONLY, Button, Field, Input, Message
from warplens.app.overrides import spelled

_MOST_SUGGESTIONS = 300


@dataclass(kw_only=True)
class Text(Input):
    """A box for any text. `value` is the text, or the list of names if it `takes_several`.

    Attributes:
        is_set: Whether the value is the visitor's own, which `reset` withdraws.
        candidates: Picking one sets the value, or adds it to the list or takes it away.
    """

    reset: Callable[[], None] = field(metadata=SERVER_ONLY)
    is_set: bool
    placeholder: str = ""
    takes_several: bool = False
    candidates: Sequence[str] = field(default=(), metadata=SERVER_ONLY)

    def spec(self) -> dict[str, Any]:
        taken = set(self.value if self.takes_several else [self.value])
        return super().spec() | {
            "value": spelled(self.value, comma=", "),
            "suggestions": [[name, name in taken] for name in self.candidates[:_MOST_SUGGESTIONS]],
        }

    def receive(self, message: Message) -> None:
        if "reset" in message:
            self.reset()
        elif "pick" not in message:
            super().receive(message)
        elif not self.takes_several:
            self.change(str(message["pick"]))
        else:
            others = [name for name in self.value if name != message["pick"]]
            added = [str(message["pick"])] * (len(others) == len(self.value))
            self.change(spelled([*others, *added]))


@dataclass(kw_only=True)
class Finding(Button):
    """A line of the health check, with a button if it has a label."""

    sentence: str
    state: Literal["found", "applied", "clean"]


@dataclass(kw_only=True)
class Table(Field):
    """Cells of text. The first `text_columns` are words, and the others numbers.

    Attributes:
        marks: Pairs of a side and the first cell of the row that gets its badge.
        pick: Called with the first cell of a row that is clicked.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 0
    marks: Sequence[Sequence[str]] = ()
    pick: Callable[[str], None] | None = field(default=None, metadata=SERVER_ONLY)

    def spec(self) -> dict[str, Any]:
        return super().spec() | {"picks": self.pick is not None}

    def receive(self, message: Message) -> None:
        if self.pick:
            self.pick(str(message["value"]))


@dataclass(kw_only=True)
class Download(Field):
    """A button for each format's ending, title and note.

    Attributes:
        writing: The ending of the file that is being written.
        ready: The `name` of a finished file, and a `number` that is new for each.
        piece: Gives the message with that piece of it.
    """

    formats: Sequence[Sequence[str]]
    writing: str | None
    ready: Mapping[str, Any] | None
    write: Callable[[str], None] = field(metadata=SERVER_ONLY)
    piece: Callable[[int], Message | None] = field(metadata=SERVER_ONLY)

    def receive(self, message: Message) -> Message | None:
        if "piece" in message:
            return self.piece(int(message["piece"]))
        self.write(str(message["value"]))
        return None
