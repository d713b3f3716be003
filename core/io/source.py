"""Opening what `load` is given: a path, a sample's name or a file object."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, TypeAlias

from warplens.errors import InputError
from warplens.io import limits
from warplens.io.names import listed
from warplens.sample_data import SAMPLES

Source: TypeAlias = str | os.PathLike[str] | IO[bytes]
SAMPLE_PREFIX = "sample:"


@dataclass(frozen=True)
class OpenFile:
    """A seekable binary stream that is neither empty nor beyond the size limit."""

    stream: IO[bytes]
    name: str
    size: int

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return str(os.fspath(source))
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "upload"


@contextmanager
def opened(source: Source, name: str) -> Iterator[OpenFile]:
    """A file object stays open afterwards; a path is closed again."""
    if isinstance(source, str | os.PathLike):
        with _path_of(source).open("rb") as stream:
            yield _measured(stream, name)
    elif hasattr(source, "read") and not getattr(source, "closed", False):
        yield _measured(source, name)
    else:
        raise InputError(f"a path or an open binary file is needed, not {type(source).__name__}.")


def _path_of(source: str | os.PathLike[str]) -> Path:
    if isinstance(source, str) and source.startswith(SAMPLE_PREFIX):
        if (sample := SAMPLES.get(source.removeprefix(SAMPLE_PREFIX))) is None:
            raise InputError(f"there is no such sample. Choose from {listed(SAMPLES)}.")
        return sample.path
    path = Path(source).expanduser()
    if path.is_dir():
        raise InputError("it is a folder. Name a file in it.")
    if not path.exists():
        raise InputError("there is no such file. Check the path.")
    return path


def _measured(stream: IO[bytes], name: str) -> OpenFile:
    if not isinstance(stream.read(0), bytes):
        raise InputError("it is open as text. Open it in binary mode, with 'rb'.")
    if not (hasattr(stream, "seekable") and stream.seekable()):
        pipe, stream = stream, io.BytesIO()
        while stream.tell() <= limits.MAX_FILE_BYTES and (chunk := pipe.read(2**20)):
            stream.write(chunk)
    stream.seek(0, io.SEEK_END)
    if (size := stream.tell()) == 0:
        raise InputError("it is empty. Save or copy it again.")
    limits.refuse_beyond(limits.MAX_FILE_BYTES, size, "bytes")
    return OpenFile(stream, name, size)
