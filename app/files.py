"""The files that a visitor can open: samples, those named at start, and their own uploads."""

import threading
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from pathlib import Path, PurePath

from warplens.app.overrides import Overrides
from warplens.data import Collection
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
    """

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
    ) -> None:
        self.name, self.source, self.title = name, source, title or name
        self.description, self.pair, self._uploads = description, pair, uploads
        self.implied = implied or {}
        self._lock = threading.Lock()
        self._read = lru_cache(_KEPT_READINGS)(self._read_afresh)

    @property
    def is_upload(self) -> bool:
        return bool(self._uploads)

    def read(self, **overrides: object) -> Collection:
        with self._lock:
            return self._read(**dict(sorted(overrides.items())))

    def _read_afresh(self, **overrides: object) -> Collection:
        # A lone file's name tells its format, and may give its trajectory an id.
        name = self._uploads[0][0] if len(self._uploads) == 1 else self.title
        options: Overrides = overrides
        return load(self._uploads or self.source, name=name, **options)


@dataclass(frozen=True)
class Reading:
    """A file's trajectories: the `original` ones, and as `runs` after any map and remedies."""

    file: DataFile
    original: Collection
    runs: Collection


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
            place = Path(path).expanduser().absolute()
            name = _unused(place.name or path, files)
            files[name] = DataFile(name, str(place))
    return files | samples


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
        names.add(name := _unused(entry[0][0].partition("/")[0], names))
        # A command must not take the name for an option, a home folder or a sample.
        source = f"./{name}" if name.startswith(("-", "~", SAMPLE_PREFIX)) else name
        files.append(DataFile(name, source, uploads=entry))
    return files


def _as_one_folder(uploads: Uploads, taken: Container[str]) -> DataFile:
    paths = tuple(path for path, _ in uploads)
    # Among mixed formats, naming the files would have notes and settings read as data.
    implied = {"files": paths} if len({PurePath(path).suffix for path in paths}) == 1 else {}
    name = _unused(counted(len(uploads), "uploaded file"), taken)
    return DataFile(name, ".", uploads=uploads, implied=implied)


def _relative(path: str) -> str:
    parts = "".join(filter(str.isprintable, path)).split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "upload"


def _unused(name: str, taken: Container[str]) -> str:
    path = PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
    return next(other for other in numbered if other not in taken) if name in taken else name
