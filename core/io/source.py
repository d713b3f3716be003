"""Finding the files in what `load` is given: paths, a sample's name, file objects or uploads."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePath
from typing import IO, Any

from warplens.errors import InputError
from warplens.io import limits
from warplens.io.files import Folder, Opener, suffix_of
from warplens.io.zips import zip_folder
from warplens.names import counted, distinct, listed, natural_order
from warplens.sample_data import SAMPLES

SAMPLE_PREFIX = "sample:"


def holds_files(source: object) -> bool:
    """As opposed to data that is in memory already."""
    if isinstance(source, Mapping):
        return bool(source) and all(map(_is_content, source.values()))
    if isinstance(source, list | tuple):
        return bool(source) and all(_is_file(item) or _is_upload(item) for item in source)
    return _is_file(source)


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return str(os.fspath(source))
    if not holds_files(source):
        return type(source).__name__
    if _is_file(source):
        return name if isinstance(name := getattr(source, "name", None), str) else "upload"
    named = _named(source)
    return named[0][0] if len(named) == 1 else counted(len(named), "file")


@contextmanager
def opened(source: Any, name: str) -> Iterator[Folder]:
    """File objects stay open afterwards; paths are closed again."""
    named = [(name, source)] if _is_file(source) else _named(source)
    if len(named) > 1:
        yield _tidied(_several(named))
    elif _is_directory(item := named[0][1]):
        yield _tidied(_directory(item))
    elif suffix_of(name) == ".zip":
        with Folder({name: _opener(item)}, is_lone_file=True).open(name) as file:
            yield _tidied(zip_folder(file))
    else:
        yield Folder({name: _opener(item)}, is_lone_file=True)


def _is_content(item: object) -> bool:
    return isinstance(item, bytes | bytearray | io.IOBase) or hasattr(type(item), "read")


def _is_file(item: object) -> bool:
    return isinstance(item, str | os.PathLike) or _is_content(item) or hasattr(item, "readinto")


def _is_upload(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and _is_content(item[1])


def _is_directory(item: object) -> bool:
    return isinstance(item, str | os.PathLike) and item != "" and Path(item).expanduser().is_dir()


def _named(files: Iterable[Any]) -> list[tuple[str, Any]]:
    items = files.items() if isinstance(files, Mapping) else files
    return [(str(i[0]), i[1]) if _is_upload(i) else (name_of(i), i) for i in items]


def _opener(item: Any) -> Opener:
    if isinstance(item, str | os.PathLike):
        return partial(_open, _path_of(item))
    if isinstance(item, bytes | bytearray):
        return partial(io.BytesIO, item)
    if getattr(item, "closed", False):
        raise InputError("it is closed. Give a path or an open binary file.")
    return lambda: nullcontext(item)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _path_of(source: str | os.PathLike[str]) -> Path:
    if isinstance(source, str) and source.startswith(SAMPLE_PREFIX):
        if (sample := SAMPLES.get(source.removeprefix(SAMPLE_PREFIX))) is None:
            raise InputError(f"there is no such sample. Choose from {listed(SAMPLES)}.")
        return sample.path
    if not (path := Path(source).expanduser()).exists():
        raise InputError(f"there is no such file as {path.name!r}. Check the path.")
    return path


def _several(named: list[tuple[str, Any]]) -> Folder:
    folder = Folder({})
    paths = [PurePath(name) for name, _ in named]
    # Uploads may share a name, and the ending must stay last.
    stems = distinct(str(path).removesuffix(path.suffix) for path in paths)
    for path, stem, (_, item) in zip(paths, stems, named, strict=True):
        if _is_directory(item):
            inner = _directory(item)
            folder.openers |= {str(path / own): opener for own, opener in inner.openers.items()}
            folder.notes += inner.notes
        else:
            is_taken = str(path) in folder.openers and not isinstance(item, str | os.PathLike)
            folder.openers[stem + path.suffix if is_taken else str(path)] = _opener(item)
    return folder


def _directory(place: str | os.PathLike[str]) -> Folder:
    root, folder, outside = Path(place).expanduser().resolve(), Folder({}), []
    for parent, children, names in os.walk(root):
        children[:] = [child for child in children if not _is_hidden(child)]
        for path in (Path(parent, name) for name in (*names, *children)):
            relative = path.relative_to(root).as_posix()
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                outside.append(relative)
            elif path.is_file():
                folder.openers[relative] = partial(_open, path)
        limits.refuse_beyond(limits.MAX_FILES, len(folder.openers), "files")
    if outside:
        folder.notes.append(f"Not followed, as links that leave the folder: {listed(outside)}.")
    return folder


def _tidied(folder: Folder) -> Folder:
    """In natural order, without the leading folders that all share, or an archiver's litter."""
    limits.refuse_beyond(limits.MAX_FILES, len(folder.openers), "files")
    ordered = sorted(folder.paths, key=lambda path: natural_order(path.rsplit(".", 1)[0]))
    parts = {path: PurePath(path).parts for path in ordered}
    parts = {path: own for path, own in parts.items() if own and "__MACOSX" not in own}
    levels = zip(*(own[:-1] for own in parts.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    openers = {
        PurePath(*own[shared:]).as_posix(): folder.openers[path]
        for path, own in parts.items()
        if not any(map(_is_hidden, own[shared:]))
    }
    return replace(folder, openers=openers)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") and name != ".."
