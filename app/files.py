"""The files that a visitor can open: samples, those named at start, and their own uploads."""

import io
import threading
import zipfile
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count
from pathlib import Path, PurePath

from warplens.data import Collection
from warplens.errors import InputError
from warplens.io import load
from warplens.io.source import SAMPLE_PREFIX
from warplens.sample_data import SAMPLES

_KEPT_READINGS = 3
_TRIED_KEYS = 10


class DataFile:
    """A file that is read once for each key.

    Args:
        name: What URLs and the file menu know it by. It is only ever looked up, never opened.
        source: What `load` and the command line know it by.
        pair: The ids to open it on, if not its first two.
        content: The bytes of an upload.
    """

    def __init__(
        self,
        name: str,
        source: str,
        *,
        title: str | None = None,
        description: str = "",
        pair: tuple[str, str] | None = None,
        content: bytes | None = None,
    ) -> None:
        self.name, self.source, self.title = name, source, title or name
        self.description, self.pair, self._content = description, pair, content
        self._lock = threading.Lock()
        self._read = lru_cache(_KEPT_READINGS)(self._read_afresh)

    @property
    def is_upload(self) -> bool:
        return self._content is not None

    def read(self, key: str | None = None) -> "Reading":
        with self._lock:
            return self._read(key)

    def _read_afresh(self, key: str | None) -> "Reading":
        try:
            return Reading(self, key, load(self._opened(), key=key, name=self.title))
        except InputError as error:
            # Only a file that has been read lists its keys, so an ambiguous one needs a first try.
            for guess in self._array_names() if key is None and "key=" in str(error) else ():
                try:
                    runs = load(self._opened(), key=guess, name=self.title)
                except InputError:
                    continue
                return Reading(self, guess, runs, is_guess=True)
            raise

    def _opened(self) -> str | io.BytesIO:
        return self.source if self._content is None else io.BytesIO(self._content)

    def _array_names(self) -> list[str]:
        try:
            with zipfile.ZipFile(self._opened()) as archive:
                return [name.removesuffix(".npy") for name in archive.namelist()[:_TRIED_KEYS]]
        except (OSError, zipfile.BadZipFile):
            return []


@dataclass(frozen=True)
class Reading:
    """The trajectories that a file gives under a key, or under the reader's own choice."""

    file: DataFile
    key: str | None
    runs: Collection = field(compare=False)
    is_guess: bool = field(default=False, compare=False)


@cache
def shared_files(paths: Sequence[str]) -> dict[str, DataFile]:
    """By name: the operator's files, then the samples. All visitors share them."""
    samples = {
        SAMPLE_PREFIX + name: DataFile(
            SAMPLE_PREFIX + name,
            SAMPLE_PREFIX + name,
            title=sample.title,
            description=sample.description,
            pair=sample.pair,
        )
        for name, sample in SAMPLES.items()
    }
    files: dict[str, DataFile] = {}
    for path in paths:
        if path.startswith(SAMPLE_PREFIX):
            files[path] = samples.get(path) or DataFile(path, path)
        else:
            name = _unused(Path(path).name, files)
            files[name] = DataFile(name, str(Path(path).expanduser().absolute()))
    return files | samples


def uploaded_files(uploads: Iterable[tuple[str, bytes]], taken: Iterable[str]) -> list[DataFile]:
    """Files from names and contents, each checked by reading it."""
    files: list[DataFile] = []
    for given, content in uploads:
        own = "".join(filter(str.isprintable, PurePath(given).name)) or "upload"
        name = _unused(own, {*taken, *(file.name for file in files)})
        # A command must not take the name for an option, a home folder or a sample.
        source = f"./{own}" if own.startswith(("-", "~", SAMPLE_PREFIX)) else own
        files.append(DataFile(name, source if name == own else f"./{name}", content=content))
        files[-1].read()
    return files


def _unused(name: str, taken: Container[str]) -> str:
    path = PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name
