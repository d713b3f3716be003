"""`warplens serve`: the app."""

from typing import Annotated

import typer

from warplens.app.flags import Scheduler
from warplens.scheduling import connected, sharing


def serve(
    files: Annotated[list[str] | None, typer.Argument(help="Files to offer to visitors.")] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A file from `warplens train`, to offer as a measure.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 5006,
    address: Annotated[str, typer.Option(help="The interface to listen on.")] = "127.0.0.1",
    show: Annotated[bool, typer.Option(help="Open a browser tab.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Serve the app."""
    from warplens.app.serve import serve as start  # Panel takes a second to import.

    with connected(scheduler) as client, sharing(client):
        start(files or [], models=model or [], port=port, address=address, show=show)
