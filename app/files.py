"""The files that a visitor can open: samples, those named at start, and their own uploads."""

import threading
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from warplens.app.overrides import Overrides
from warplens.data import Collection, Trajectory
from warplens.io import load
from warplens.io.source import SAMPLE_PREFIX
from warplens.names import counted
from warplens.sample_data import SAMPLES

Uploads = Sequence[tuple[str, bytes]]

_KEPT_READINGS = 3
_COMPANIONS = ("metadata.json", "info.json", "labels.txt")  # Never data by themselves.


class DataFile:
    """A file or folder that is read once for each set of overrides.

    Args:
        name: What URLs and the file menu know it by. It is only ever looked up, never opened.
        source: What `load` and the command line know it by.
        pair: The ids to open it on, if not its first two.
        uploads: The paths and bytes that stand in for `source`, which is then never opened.
        implied: The options with which `source` gives those files and no others.
        data: What stands in for `source`, if it is in memory.
        expression: What copied Python gives to `load`, if that is not `source`.
    """

    transition_model: Callable[..., Any] | None = None  # The operator's, for this data.

    def __init__(
        self,
        name: str,
        source: str,
        *,
        title: str | None = None,
        description: str = "",
        pair: tuple[str, str] | None = None,
        uploads: Uploads = (),
        implied: Overrides | None = None,
        data: Any = None,
        expression: str | None = None,
    ) -> None:
        self.name, self.source, self.title = name, source, title or name
        self.description, self.pair, self._uploads = description, pair, uploads
        self.implied, self._data, self.expression = implied or {}, data, expression
        self._lock = threading.Lock()
        self._read = lru_cache(_KEPT_READINGS)(self._read_afresh)

    @property
    def stem(self) -> str:
        """What the names of downloads begin with."""
        return PurePath(self.name.removeprefix(SAMPLE_PREFIX)).stem

    @property
    def is_upload(self) -> bool:
        return bool(self._uploads)

    @property
    def is_in_memory(self) -> bool:
        return self._data is not None or self.expression is not None

    def read(self, **overrides: object) -> Collection:
        with self._lock:
            return self._read(**dict(sorted(overrides.items())))

    def _read_afresh(self, **overrides: object) -> Collection:
        # A lone file's name tells its format, and may give its trajectory an id.
        name = self._uploads[0][0] if len(self._uploads) == 1 else self.title
        options: Overrides = overrides
        source = self._data if self.is_in_memory else self._uploads or self.source
        return load(source, name=name, **options)


@dataclass(frozen=True)
class Reading:
    """A file's trajectories: the `original` ones, and as `runs` after any map and remedies."""

    file: DataFile
    original: Collection
    runs: Collection


def pooled(readings: Iterable[Reading]) -> list[Trajectory]:
    return [run for reading in readings for run in reading.runs]


def named_file(path: str, name: str) -> DataFile:
    """A sample, or a file on this machine."""
    if not path.startswith(SAMPLE_PREFIX):
        return DataFile(name, str(Path(path).expanduser().absolute()))
    if (sample := SAMPLES.get(path.removeprefix(SAMPLE_PREFIX))) is None:
        return DataFile(name, path)
    title = sample.title if name == path else name
    return DataFile(name, path, title=title, description=sample.description, pair=sample.pair)


_shared_file = cache(named_file)


def shared_files(given: Sequence[str | DataFile]) -> dict[str, DataFile]:
    """By name: the operator's files, then the samples. All visitors share them."""
    files: dict[str, DataFile] = {}
    for item in (*given, *(SAMPLE_PREFIX + name for name in SAMPLES)):
        if isinstance(item, DataFile):
            files[item.name] = item
        elif item.startswith(SAMPLE_PREFIX):
            files.setdefault(item, _shared_file(item, item))
        else:
            name = unused(Path(item).expanduser().absolute().name or item, files)
            files[name] = _shared_file(item, name)
    return files


def uploaded_files(uploads: Uploads, taken: Iterable[str]) -> list[DataFile]:
    """Two files or folders stay apart, for A and B. Any more are read as one folder."""
    entries: list[list[tuple[str, bytes]]] = []
    folders: dict[str, list[tuple[str, bytes]]] = {}
    for given, content in uploads:
        top, is_folder, _ = (path := _relative(given)).partition("/")
        entry = folders.setdefault(top, []) if is_folder else []
        if not entry:
            entries.append(entry)
        entry.append((path, content))

    names = set(taken)
    if len(entries) > 2 or (len(entries) == 2 and any(e[0][0] in _COMPANIONS for e in entries)):
        return [_as_one_folder([upload for entry in entries for upload in entry], names)]
    files = []
    for entry in entries:
        names.add(name := unused(entry[0][0].partition("/")[0], names))
        # A command must not take the name for an option, a home folder or a sample.
        source = f"./{name}" if name.startswith(("-", "~", SAMPLE_PREFIX)) else name
        files.append(DataFile(name, source, uploads=entry))
    return files


def _as_one_folder(uploads: Uploads, taken: Container[str]) -> DataFile:
    paths = tuple(path for path, _ in uploads)
    # Among mixed formats, naming the files would have notes and settings read as data.
    implied = {"files": paths} if len({PurePath(path).suffix for path in paths}) == 1 else {}
    name = unused(counted(len(uploads), "uploaded file"), taken)
    return DataFile(name, ".", uploads=uploads, implied=implied)


def _relative(path: str) -> str:
    parts = "".join(filter(str.isprintable, path)).split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "upload"


def unused(name: str, taken: Container[str]) -> str:
    path = PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name
