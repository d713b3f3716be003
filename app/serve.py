"""Serving the app from Python, as `warplens serve` does, or beside a notebook."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import panel as pn

from warplens.app.declarations import Supplied
from warplens.app.files import DataFile, named_file, shared_files
from warplens.app.models import opened_models
from warplens.app.shell import Shell, prepare_to_serve
from warplens.errors import InputError
from warplens.io import ReadError
from warplens.measures.settings import LEARNED
from warplens.metrics import METRICS
from warplens.metrics.choice import as_metric

_LOOPBACK = ("127.0.0.1", "localhost")
_USUAL_PORT = 5006


class RunningApp:
    """A server on a thread of its own. As a cell's last value, it shows the app in the notebook."""

    def __init__(self, build: Callable[[], Any]) -> None:
        started: Future[None] = Future()

        async def run() -> None:
            try:
                (server := build()).start()
            except Exception as fault:
                started.set_exception(fault)
                return
            self.url, ended = f"http://{server.address}:{server.port}/", asyncio.Event()
            self._end = partial(asyncio.get_running_loop().call_soon_threadsafe, ended.set)
            started.set_result(None)
            await ended.wait()
            server.stop()

        self._thread = threading.Thread(target=asyncio.run, args=[run()], daemon=True)
        self._thread.start()
        started.result()

    def stop(self) -> None:
        if self._thread.is_alive():
            self._end()
            self._thread.join()

    def __repr__(self) -> str:
        return f"<warplens at {self.url}>"

    def _repr_html_(self) -> str:
        return (
            f'<a href="{self.url}" target="_blank">Open warplens in a tab</a>'
            f'<iframe src="{self.url}" title="warplens" allow="clipboard-write" '
            'style="width: 100%; height: 860px; border: 0"></iframe>'
        )


def serve(
    files: Any = (),
    *,
    metrics: Mapping[str, Any] | None = None,
    models: Any = (),
    transition_model: Callable[..., Any] | None = None,
    port: int | None = None,
    address: str = _LOOPBACK[0],
    show: bool = False,
    block: bool | None = None,
) -> RunningApp | None:
    """Serve the app. Visitors can open this data, and no other file on this machine.

    Args:
        files: A path or a list of paths; anything in memory that `load` takes, such as a
            collection or an array; or a dict of any of those, by their names in the file menu.
        metrics: More entries for the menu of local metrics: by name, a `LatentMetric` or a
            function of two states. They are fitted as the others are.
        models: Learned measures for the menu of measures: files from `warplens train`, or
            results of `train`.
        transition_model: What the Edit page scores edits of this data by; see `feasibility`.
        port: By default 5006, or any free one if the call does not block.
        block: Serve until interrupted. By default it does, unless an event loop is running, as
            in a notebook: the app then runs beside the caller until it is stopped.

    Raises:
        InputError: Some of the data cannot be read, or one of the metrics is none.
    """
    for name in metrics or ():
        if not isinstance(name, str) or not name or name in METRICS or name.startswith((*LEARNED,)):
            raise InputError(f"{name!r} cannot name a metric. Give text that no built-in one has.")
    own = {name: as_metric(given) for name, given in (metrics or {}).items()}
    supplied: Supplied = {**own, **opened_models(models)}
    offered = _offered(files)
    for file in offered:
        if file.is_in_memory and address not in _LOOPBACK:
            raise InputError(
                f"Data in memory is served on loopback only, not on {address!r}. "
                "Leave the address out, or save the data and name its file."
            )
        file.transition_model = transition_model
        try:
            file.read()
        except ReadError as error:
            if not error.answers:  # The page asks about a file that is only ambiguous.
                raise

    block = not _has_event_loop() if block is None else block
    port = _USUAL_PORT if port is None and block else port or _free_port(address)
    build = partial(
        pn.serve,
        lambda: Shell(offered, supplied).frame,
        port=port,
        address=address,
        show=show,
        title="warplens",
        location=False,
        websocket_origin=[f"{host}:{port}" for host in (address, *_LOOPBACK)],
    )
    if not block:
        return RunningApp(partial(build, start=False, verbose=False))
    prepare_to_serve()
    build()
    return None


def _offered(files: Any) -> list[DataFile]:
    """The operator's own entries of the file menu."""
    if isinstance(files, Mapping):
        if "" in files:
            raise InputError("An entry of the data has an empty name. Give each a name.")
        return [
            named_file(os.fspath(item), str(name))
            if _is_path(item)
            else DataFile(str(name), str(name), data=item, expression=f"data[{name!r}]")
            for name, item in files.items()
        ]
    listed = [files] if _is_path(files) else files
    if not (isinstance(listed, Sequence) and all(map(_is_path, listed))):
        return [DataFile("data", "data", data=files, expression="data")]
    paths = list(dict.fromkeys(map(os.fspath, listed)))
    return list(map(named_file, paths, shared_files(paths)))


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def _free_port(address: str) -> int:
    """Found beforehand, because the pages that may connect are named by their port."""
    with socket.create_server((address, 0)) as probe:
        return int(probe.getsockname()[1])


def _has_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
