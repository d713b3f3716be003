"""What readers are given: one open file, or a folder of them."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any, TypeAlias

from warplens.errors import AmbiguityError, InputError
from warplens.io import limits
from warplens.io.damage import damage_reported
from warplens.io.options import ReadOptions

Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class OpenFile:
    """A seekable binary stream that is neither empty nor beyond the size limit."""

    stream: IO[bytes]
    name: str
    size: int
    budget: limits.Budget

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream

    @contextmanager
    def text(self, options: ReadOptions) -> Iterator[IO[str]]:
        options.offer("encoding")
        encoding = options.encoding
        try:
            text = io.TextIOWrapper(self.rewound(), encoding or "utf-8-sig")
        except LookupError:
            raise InputError(f"there is no encoding {encoding!r}. Check its name.") from None
        try:
            yield text
        except UnicodeError:
            raise AmbiguityError(
                f"it is not {encoding or 'UTF-8'} text. Save it in UTF-8, or pass its "
                "encoding, such as encoding='cp1252' or encoding='utf-16'.",
                encoding=("cp1252", "utf-16"),
            ) from None
        finally:
            text.detach()  # the stream belongs to the caller

    def document(self, options: ReadOptions) -> str:
        """All the text, for formats that are parsed whole."""
        limits.refuse_beyond(limits.MAX_DOCUMENT_BYTES, self.size, "bytes")
        with self.text(options) as text:
            return text.read()

    def json(self, options: ReadOptions) -> Any:
        document = self.document(options)
        with damage_reported("JSON"):
            return json.loads(document)


@dataclass
class Folder:
    """Files by their relative paths. Readers can open these and nothing else.

    A directory, a zip archive, a list of uploads and a lone file all become one.
    """

    openers: dict[str, Opener]
    budget: limits.Budget = field(default_factory=limits.Budget)
    notes: list[str] = field(default_factory=list)
    opened: set[str] = field(default_factory=set)
    is_lone_file: bool = False
    is_packed: bool = False

    @property
    def paths(self) -> list[str]:
        return list(self.openers)

    @contextmanager
    def open(self, path: str) -> Iterator[OpenFile]:
        self.opened.add(path)
        try:
            with self.openers[path]() as stream:
                yield self._measured(stream, path)
        except InputError as error:
            if not self.is_lone_file:
                error.args = (f"{path}: {error}",)
            raise

    def _measured(self, stream: IO[bytes], path: str) -> OpenFile:
        if not isinstance(stream.read(0), bytes):
            raise InputError("it is open as text. Open it in binary mode, with 'rb'.")
        if not (hasattr(stream, "seekable") and stream.seekable()):
            pipe, stream = stream, io.BytesIO()
            while stream.tell() <= limits.MAX_FILE_BYTES and (chunk := pipe.read(2**20)):
                stream.write(chunk)
        stream.seek(0, io.SEEK_END)
        if (size := stream.tell()) == 0:
            raise InputError("it is empty. Save or copy it again.")
        if not self.is_packed:
            self.budget.admit(size)
        return OpenFile(stream, path, size, self.budget)


def suffix_of(path: str) -> str:
    return PurePath(path).suffix.lower()
