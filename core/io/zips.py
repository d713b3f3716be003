"""Zip archives, which also underlie npz, PyTorch and saved files. Nothing is written to disk."""

import io
import zipfile
from functools import partial
from pathlib import PureWindowsPath
from typing import IO

from warplens.errors import InputError
from warplens.io import limits
from warplens.io.damage import damage_reported
from warplens.io.files import Folder, OpenFile
from warplens.names import listed


def open_zip(file: OpenFile, kind: str, packer: str) -> zipfile.ZipFile:
    with damage_reported(kind):
        archive = zipfile.ZipFile(file.rewound())
    members = archive.infolist()
    limits.refuse_beyond(limits.MAX_TRAJECTORIES, len(members), "entries")
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        # zipfile unpacks the other methods without any bound on memory.
        raise InputError(f"it is not packed as {packer} packs. Save it with Deflate compression.")
    return archive


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, budget: limits.Budget) -> IO[bytes]:
    budget.unpack(member.file_size)
    with damage_reported("a zip archive"), archive.open(member) as stream:
        return io.BytesIO(stream.read(member.file_size))


def zip_folder(file: OpenFile) -> Folder:
    archive = open_zip(file, "a zip archive", "zip usually")
    members = {m.filename.replace("\\", "/"): m for m in archive.infolist() if not m.is_dir()}
    paths = {name: PureWindowsPath(name) for name in members}
    if outside := [name for name, path in paths.items() if path.anchor or ".." in path.parts]:
        raise InputError(f"{listed(outside)} would lie outside it. Zip the folder itself.")
    openers = {name: partial(unpack, archive, m, file.budget) for name, m in members.items()}
    return Folder(dict(openers), file.budget, is_packed=True)
