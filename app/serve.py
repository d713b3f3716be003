"""Serving the app from Python, as `warplens serve` does."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import panel as pn

from warplens.app.files import shared_files
from warplens.app.shell import Shell
from warplens.errors import InputError
from warplens.io import ReadError
from warplens.metrics import METRICS
from warplens.metrics.choice import as_metric

_LOOPBACK = ("127.0.0.1", "localhost")

Path = str | os.PathLike[str]


def serve(
    files: Path | Sequence[Path] = (),
    *,
    metrics: Mapping[str, Any] | None = None,
    port: int = 5006,
    address: str = _LOOPBACK[0],
    show: bool = False,
) -> None:
    """Serve until interrupted. Visitors can open these files, and no other on this machine.

    Args:
        metrics: More entries for the menu of local metrics: by name, a `LatentMetric` or a
            function of two states. They are fitted as the others are.

    Raises:
        InputError: One of the files cannot be read, or one of the metrics is none.
    """
    for name in metrics or ():
        if not isinstance(name, str) or not name or name in METRICS:
            raise InputError(f"{name!r} cannot name a metric. Give text that no built-in one has.")
    supplied = {name: as_metric(given) for name, given in (metrics or {}).items()}
    listed = [files] if isinstance(files, str | os.PathLike) else files
    paths = tuple(os.fspath(file) for file in listed)
    for file in list(shared_files(paths).values())[: len(paths)]:
        try:
            file.read()
        except ReadError as error:
            if not error.answers:  # The page asks about a file that is only ambiguous.
                raise
    pn.serve(
        lambda: Shell(paths, supplied).frame,
        port=port,
        address=address,
        show=show,
        title="warplens",
        websocket_origin=[f"{host}:{port or '*'}" for host in (address, *_LOOPBACK)],
    )
