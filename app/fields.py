"""The fields of a `Form`: what each shows, and what it does with the browser's messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Any

from warplens.app.limits import UPLOAD_BYTES
from warplens.data import Collection, Trajectory
from warplens.io import SUFFIXES

Message = Mapping[str, Any]

_LISTED_MATCHES = 200
_FILES_AT_ONCE = 2
_SERVER_ONLY = {"server_only": True}


@dataclass(kw_only=True)
class Field:
    """A heading. Its subclasses are controls, each drawn by the function of its name in JS."""

    name: str
    label: str = ""
    help: str = ""

    def spec(self) -> dict[str, Any]:
        sent = (each.name for each in fields(self) if each.metadata != _SERVER_ONLY)
        return {"kind": type(self).__name__} | {name: getattr(self, name) for name in sent}

    def receive(self, message: Message) -> Message | None:
        """Act on a message from the browser, and give the reply if there is one."""
        return None


@dataclass(kw_only=True)
class Note(Field):
    """Lines of small print, folded under the label if there is one."""

    lines: Sequence[str]


@dataclass(kw_only=True)
class Button(Field):
    press: Callable[[], None] = field(metadata=_SERVER_ONLY)

    def receive(self, message: Message) -> None:
        self.press()


@dataclass(kw_only=True)
class Input(Field):
    """A control whose new value arrives as text."""

    value: Any
    change: Callable[[str], None] = field(metadata=_SERVER_ONLY)

    def receive(self, message: Message) -> Message | None:
        self.change(str(message["value"]))
        return None


@dataclass(kw_only=True)
class Select(Input):
    """A menu of values and their titles. Those `refused` are disabled, and say why."""

    options: Mapping[str, str] = field(metadata=_SERVER_ONLY)
    refused: Mapping[str, str] = field(default_factory=dict, metadata=_SERVER_ONLY)

    def spec(self) -> dict[str, Any]:
        # As a list, because JS reorders an object's keys if they look like numbers.
        options = [[key, title, self.refused.get(key)] for key, title in self.options.items()]
        return super().spec() | {"options": options}

    def receive(self, message: Message) -> None:
        if message["value"] in self.options:
            super().receive(message)


class Switch(Select):
    """The same choice, as a row of buttons."""


@dataclass(kw_only=True)
class Number(Input):
    """A slider beside a box that takes any number. Both snap to the `mark`, exactly."""

    low: float
    high: float
    step: float
    mark: float | None = None
    mark_label: str = ""


@dataclass(kw_only=True)
class Picker(Input):
    """A trajectory's id. The server searches, so a collection of any size stays quick."""

    detail: str
    runs: Collection = field(metadata=_SERVER_ONLY)

    def receive(self, message: Message) -> Message | None:
        if "search" not in message:
            return super().receive(message)
        text = str(message["search"])
        wanted = text.casefold()
        found = (run for run in self.runs if wanted in f"{run.id} {_label(run)}".casefold())
        exact = [self.runs[text]] if text in self.runs else []
        matches = list(dict.fromkeys([*exact, *islice(found, _LISTED_MATCHES + 1)]))
        return {
            "search": text,
            "matches": [[run.id, _label(run)] for run in matches[:_LISTED_MATCHES]],
            "more": len(matches) > _LISTED_MATCHES,
        }


@dataclass(kw_only=True)
class Upload(Field):
    """Files that arrive in pieces, each well within a websocket message's limit."""

    open: Callable[[list[tuple[str, bytes]]], None] = field(metadata=_SERVER_ONLY)
    refuse: Callable[[str], None] = field(metadata=_SERVER_ONLY)
    suffixes: Sequence[str] = SUFFIXES
    most_bytes: int = UPLOAD_BYTES
    is_reading: bool = False
    _received: list[bytearray] = field(default_factory=list, metadata=_SERVER_ONLY)

    def receive(self, message: Message) -> Message:
        """Every message lists all names and sizes, so the first, which is empty, can be refused."""
        names, sizes, index = message["names"], message["sizes"], message["index"]
        if index is None:
            self._received = [bytearray() for _ in names]
        elif index < len(self._received):
            self._received[index] += message["piece"]
        sizes = list(map(max, sizes, map(len, self._received)))

        if refusal := self._refusal(names, sizes):
            self._received = []
            self.refuse(refusal)
        elif self._received and sizes == list(map(len, self._received)):
            self.open(list(zip(map(str, names), map(bytes, self._received), strict=True)))
            self._received = []
        return {"wants_more": bool(self._received)}

    def _refusal(self, names: Sequence[str], sizes: Sequence[int]) -> str | None:
        if len(names) > _FILES_AT_ONCE:
            return f"That is {len(names)} files. Upload one, or two for A and B."
        for name, size in zip(names, sizes, strict=False):
            if size > self.most_bytes:
                return (
                    f"{name} is {size / 1e6:,.0f} MB, and uploads stop at "
                    f"{self.most_bytes / 1e6:,.0f} MB. Name it at the start: warplens serve FILE."
                )
        return None


def _label(run: Trajectory) -> str:
    return "" if run.label is None else str(run.label)
