"""Folders: the layouts of known tools, and else a file for each trajectory."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from pkgutil import resolve_name

from warplens.data import Collection, Trajectory
from warplens.data.trajectory import described
from warplens.errors import AmbiguityError, InputError
from warplens.io import limits
from warplens.io.files import Folder, suffix_of
from warplens.io.formats import SUFFIXES, format_named, read_file
from warplens.io.options import ReadOptions, as_names
from warplens.names import choose, counted, distinct, listed

# The reader gets the paths that match, and returns None if their content is something else.
FolderReader = Callable[[Folder, list[str], ReadOptions], Collection | None]
LAYOUTS = {
    "lerobot:read_lerobot": r"info\.json",
    "minari:read_minari_folder": r"\d+/part-\d+\.(parquet|arrow)",
    "dreamer:read_replay": r"\d\w*-\w+-\w+-\d+\.npz",
    "geolife:read_geolife": r"[^/]+\.plt",
}
SIDE_SUFFIXES = (".txt", ".json")  # Beside files of other formats, these are notes and settings.


def read_folder(folder: Folder, options: ReadOptions) -> Collection:
    runs = _understood(folder, options)
    unread = [path for path in folder.paths if path not in folder.opened]
    return runs.noting(*[f"Files not read: {listed(unread)}."] * bool(unread), *folder.notes)


def _understood(folder: Folder, options: ReadOptions) -> Collection:
    paths = folder.paths
    if not folder.is_lone_file:
        options.offer("files", sorted({f"*{suffix_of(p)}" for p in paths if format_named(p)}))
        if options.files is not None:
            paths = choose(as_names(options.files), paths, "file")
    for name, pattern in LAYOUTS.items():
        if matching := [path for path in paths if re.search(f"(^|/){pattern}$", path)]:
            reader: FolderReader = resolve_name(f"warplens.io.{name}")
            if (runs := reader(folder, matching, options)) is not None:
                return runs
    if folder.is_lone_file:
        return _read_one(folder, paths[0], options)
    wanted = list(filter(format_named, paths)) if options.files else of_usual_format(paths)
    if not wanted:
        cause = f"it is a folder with no file that ends in one of {', '.join(SUFFIXES[:-1])}."
        raise InputError(" ".join([cause, *folder.notes, "Name the one that holds the data."]))
    return read_each(folder, wanted, options)


def read_each(
    folder: Folder, paths: list[str], options: ReadOptions, *, labels_by_folder: bool = True
) -> Collection:
    """The trajectories of all these files, each under its file's name."""
    if len(paths) == 1:
        return _read_one(folder, paths[0], options)
    files = {path: _read_one(folder, path, options) for path in paths}
    limits.refuse_beyond(limits.MAX_TRAJECTORIES, sum(map(len, files.values())), "trajectories")
    if len(widths := {runs[0].dim: path for path, runs in files.items()}) > 1:
        found = ", ".join(f"{path!r} has {dim}" for dim, path in widths.items())
        raise AmbiguityError(
            f"the states differ in dimension: {found}. Choose with files=.", files=widths.values()
        )

    members = [(PurePosixPath(path), runs, run) for path, runs in files.items() for run in runs]
    ids = distinct(
        f"{path.with_suffix('')}" + (f"/{run.id}" if len(runs) > 1 else "")
        for path, runs, run in members
    )
    parents = {path.parent for path, _, _ in members}
    by_folder = (
        labels_by_folder
        and 1 < len(parents) < len(paths)
        and all(run.label is None for _, _, run in members)
    )
    trajectories: list[Trajectory] = [
        described(run, id=id, label=str(path.parent) if by_folder else run.label)
        for id, (path, _, run) in zip(ids, members, strict=True)
    ]
    reading = [f"Read {counted(len(paths), 'file')}, whose names start the ids: {listed(paths)}."]
    reading += ["Labels: the names of the folders."] * by_folder
    return Collection(trajectories, reading=[*reading, *merged_reading(files)])


def _read_one(folder: Folder, path: str, options: ReadOptions) -> Collection:
    with folder.open(path) as file:
        return read_file(file, options)


def of_usual_format(paths: list[str]) -> list[str]:
    known = list(filter(format_named, paths))
    known = [path for path in known if suffix_of(path) not in SIDE_SUFFIXES] or known
    counts = Counter(map(format_named, known))
    most = max(counts.values(), default=0)
    return [path for path in known if counts[format_named(path)] == most]


def merged_reading(files: dict[str, Collection]) -> Iterator[str]:
    """Sentences that differ only in their numbers are said once, for the first file."""
    kinds: dict[str, dict[str, str]] = defaultdict(dict)
    for path, runs in files.items():
        for sentence in runs.reading:
            kinds[re.sub(r"\d[\d,]*", "", sentence)][path] = sentence
    for sentences in kinds.values():
        (path, first), others = next(iter(sentences.items())), len(sentences) - 1
        if len(sentences) == len(files) and len(set(sentences.values())) == 1:
            yield first
        else:
            yield f"{path}{f' (and {others:,} more alike)' if others else ''}: {first}"
