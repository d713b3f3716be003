"""The fields of a `Form`: what each shows, and what it does with the browser's messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from io import BytesIO
from itertools import islice
from typing import Any

from warplens.app.limits import UPLOAD_BYTES, UPLOAD_FILES
from warplens.data import Collection, Trajectory
from warplens.io import SUFFIXES

Message = Mapping[str, Any]

_LISTED_MATCHES = 200
SERVER_ONLY = {"server_only": True}


@dataclass(kw_only=True)
class Field:
    """A heading. Its subclasses are controls, each drawn by the function of its name in JS."""

    name: str
    label: str = ""
    help: str = ""

    def spec(self) -> dict[str, Any]:
        sent = (each.name for each in fields(self) if each.metadata != SERVER_ONLY)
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
    press: Callable[[], None] = field(metadata=SERVER_ONLY)

    def receive(self, message: Message) -> None:
        self.press()


@dataclass(kw_only=True)
class Input(Field):
    """A control whose new value arrives as text."""

    value: Any
    change: Callable[[str], None] = field(metadata=SERVER_ONLY)

    def receive(self, message: Message) -> Message | None:
        self.change(str(message["value"]))
        return None


@dataclass(kw_only=True)
class Select(Input):
    """A menu of values and their titles. Those `refused` are disabled, and say why.

    `groups` has the heading that each value comes under, if any does.
    """

    options: Mapping[str, str] = field(metadata=SERVER_ONLY)
    refused: Mapping[str, str] = field(default_factory=dict, metadata=SERVER_ONLY)
    groups: Mapping[str, str] = field(default_factory=dict, metadata=SERVER_ONLY)

    def spec(self) -> dict[str, Any]:
        # As a list, because JS reorders an object's keys if they look like numbers.
        options = [
            [key, title, self.refused.get(key), self.groups.get(key)]
            for key, title in self.options.items()
        ]
        return super().spec() | {"options": options}

    def receive(self, message: Message) -> None:
        if message["value"] in self.options:
            super().receive(message)


class Switch(Select):
    """The same choice, as a row of buttons."""


class Checkbox(Input):
    """Sends "true" or "false"."""


class Numbers(Input):
    """A box for numbers with commas between them."""


@dataclass(kw_only=True)
class Fold(Field):
    """Hides the controls after it until it is opened, or one of them is `changed`."""

    changed: int


@dataclass(kw_only=True)
class Number(Input):
    """A slider beside a box that takes any number. Both snap to the `mark`, exactly.

    A value of None shows as off, and emptying the box asks for it.
    """

    low: float
    high: float
    step: float
    mark: float | None = None
    mark_label: str = ""


@dataclass(kw_only=True)
class Picker(Input):
    """A trajectory's id. The server searches, so a collection of any size stays quick."""

    detail: str
    runs: Collection = field(metadata=SERVER_ONLY)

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
    """Files that arrive end to end, in pieces that are well within a websocket message's limit."""

    open: Callable[[list[tuple[str, bytes]]], None] = field(metadata=SERVER_ONLY)
    refuse: Callable[[str], None] = field(metadata=SERVER_ONLY)
    suffixes: Sequence[str] = SUFFIXES
    most_bytes: int = UPLOAD_BYTES
    _listed: list[tuple[str, int]] = field(default_factory=list, metadata=SERVER_ONLY)
    _received: BytesIO = field(default_factory=BytesIO, metadata=SERVER_ONLY)

    def receive(self, message: Message) -> Message:
        """The first message only lists paths and sizes, so that it can be refused."""
        if "files" in message:
            self._listed = [(str(path), abs(int(size))) for path, size in message["files"]]
            self._received = BytesIO()
        elif self._listed:
            self._received.write(message["piece"])
        missing = sum(size for _, size in self._listed) - self._received.tell()
        refusal = self._refusal() or (
            missing < 0 and "The upload is larger than it said. Try again."
        )
        if self._listed and (refusal or not missing):
            listed, received = self._listed, self._received
            self._listed, self._received = [], BytesIO()
            if refusal:
                self.refuse(refusal)
            else:
                received.seek(0)
                self.open([(path, received.read(size)) for path, size in listed])
        return {"wants_more": bool(self._listed)}

    def _refusal(self) -> str | None:
        sizes = [size for _, size in self._listed]
        limits = [(name, size, self.most_bytes) for name, size in self._listed]
        limits.append(("All that", sum(sizes), 2 * self.most_bytes))
        excesses = [
            f"{name} is {size / 1e6:,.0f} MB, and uploads stop at {most / 1e6:,.0f} MB."
            for name, size, most in limits
            if size > most
        ]
        if len(sizes) > UPLOAD_FILES:
            excesses.append(f"That is {len(sizes):,} files, and uploads stop at {UPLOAD_FILES:,}.")
        return f"{excesses[0]} Name it at the start: warplens serve FILE." if excesses else None


def _label(run: Trajectory) -> str:
    return "" if run.label is None else str(run.label)
