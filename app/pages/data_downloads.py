"""Writing a collection off the event loop, and handing it to the browser in pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import count

from warplens.app.fields import Field, Message, Note
from warplens.app.files import Reading
from warplens.app.jobs import Job
from warplens.app.sheet_fields import Download
from warplens.app.state import ASIDE, State
from warplens.data import Collection
from warplens.io import save

_FORMATS = (
    (".warplens", "warplens", "Lossless"),
    (".csv", "CSV", "A row a step"),
    (".parquet", "Parquet", "A row a step"),
    (".npz", "npz", "No marks"),
)
_PIECE_BYTES = 2**22


@dataclass(frozen=True)
class _Order:
    runs: Collection
    stem: str
    suffix: str
    number: int


class Downloads:
    def __init__(self, state: State) -> None:
        self._state, self._numbers = state, count()
        self._writing: Job[BytesIO] = state.new_job(ASIDE)
        self._order: _Order | None = None
        self._written: BytesIO | None = None

    def compute(self) -> None:
        if self._order:
            self._written = self._writing(_write, self._order)
            if self._writing.error:
                self._state.notices.append(self._writing.error)
                self._order = None

    def fields(self, reading: Reading) -> Iterator[Field]:
        yield Field(name="saving", label="Download")
        yield self.buttons(reading.runs, reading.file.stem)
        yield Note(
            name="saved", lines=["The whole file, as it is read, declared and remedied here."]
        )

    def buttons(self, runs: Collection, stem: str, name: str = "download") -> Download:
        order, ready = self._order, None
        if order and self._written:
            ready = {"name": order.stem + order.suffix, "number": order.number}
        return Download(
            name=name,
            formats=_FORMATS,
            writing=order.suffix if order and not ready else None,
            ready=ready,
            write=partial(self._place_order, runs, stem),
            piece=self._piece,
        )

    def _place_order(self, runs: Collection, stem: str, suffix: str) -> None:
        self._order = _Order(runs, stem, suffix, next(self._numbers))
        self._state.refresh()

    def _piece(self, place: int) -> Message | None:
        if (written := self._written) is None:
            return None
        written.seek(place * _PIECE_BYTES)
        piece = written.read(_PIECE_BYTES)
        if is_last := len(piece) < _PIECE_BYTES:
            written.close()  # The job keeps its result, but need not keep the bytes.
            self._order = self._written = None
        return {"piece": piece, "is_last": is_last}


def _write(order: _Order) -> BytesIO:
    save(order.runs, stream := BytesIO(), name=f"runs{order.suffix}")
    return stream
