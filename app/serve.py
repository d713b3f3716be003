"""Serving the app from Python, as `warplens serve` does."""

from collections.abc import Sequence

import panel as pn

from warplens.app.files import shared_files
from warplens.app.shell import Shell
from warplens.io import ReadError

_LOOPBACK = ("127.0.0.1", "localhost")


def serve(files: Sequence[str], *, port: int, address: str, show: bool) -> None:
    """Serve until interrupted. Visitors can open these files, and no other on this machine.

    Raises:
        InputError: One of the files cannot be read.
    """
    files = tuple(files)
    for file in list(shared_files(files).values())[: len(files)]:
        try:
            file.read()
        except ReadError as error:
            if not error.answers:  # The page asks about a file that is only ambiguous.
                raise
    pn.serve(
        lambda: Shell(files).frame,
        port=port,
        address=address,
        show=show,
        title="warplens",
        websocket_origin=[f"{host}:{port or '*'}" for host in (address, *_LOOPBACK)],
    )
