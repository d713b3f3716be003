"""Serving the app on loopback, and using it in Chromium as a visitor would."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import Browser, ConsoleMessage, Locator, Request, sync_playwright

ROOT = Path(__file__).parents[1]
PATIENCE = 120  # Seconds: a cold server compiles its kernels first.
CARDS = 8
WARPLENS = ["-c", "from warplens.app.cli import main; main()"]


def chromium_path() -> str | None:
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return os.environ.get("WARPLENS_CHROMIUM") or next(filter(None, found), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        # Without a GPU, Chromium emulates one, which is slower than painting without.
        yield playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])


class Server:
    """A process that serves the app, under the threading layer that tolerates the least."""

    def __init__(
        self, command: Sequence[str], route: str, folder: Path, environment: Mapping[str, str]
    ) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}{route}"
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, *(word.replace("PORT", str(self.port)) for word in command)],
            cwd=folder,
            env={**os.environ, "NUMBA_THREADING_LAYER": "workqueue", **environment},
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )

    @classmethod
    def panel(cls, *files: Path | str, **environment: str) -> "Server":
        """`panel serve app`, from the root of the repository."""
        command = ["-m", "panel", "serve", "app", "--address=127.0.0.1", "--port=PORT"]
        arguments = ["--args", *map(str, files)] if files else []
        return cls([*command, *arguments], "/app", ROOT, environment)

    @classmethod
    def warplens(cls, folder: Path, *arguments: str) -> "Server":
        """`warplens serve`, from any folder."""
        return cls([*WARPLENS, "serve", *arguments, "--port=PORT"], "/", folder, {})

    @property
    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def __enter__(self) -> "Server":
        deadline = time.monotonic() + PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.02)
        log = self.log
        self.__exit__()
        raise RuntimeError(f"The server did not start:\n{log}")

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._log.close()


class Visitor:
    """A tab with an empty cache. `faults` collects its errors and its requests to other hosts."""

    def __init__(self, browser: Browser, width: int = 1440, height: int = 900) -> None:
        context = browser.new_context(
            viewport={"width": width, "height": height},
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.page = context.new_page()
        self.page.set_default_timeout(1000 * PATIENCE)
        self.faults: list[str] = []
        self._host = ""
        self.page.on("console", self._note_message)
        self.page.on("pageerror", lambda error: self.faults.append(str(error.stack)))
        self.page.on("request", self._note_request)

    def go(self, url: str, **query: Any) -> None:
        self._host = urlsplit(url).netloc
        self.page.goto(f"{url}?{urlencode(query)}" if query else url, wait_until="commit")

    def open(self, url: str, **query: Any) -> "Visitor":
        self.go(url, **query)
        refusal = self.page.locator(".verdict [role=alert]")
        self.page.locator(".card").nth(CARDS - 1).or_(refusal).wait_for()
        return self.settle()

    def settle(self, **query: Any) -> "Visitor":
        """Wait until the URL has these fields, None meaning absent, and nothing is pending."""
        wanted = {name: None if value is None else str(value) for name, value in query.items()}
        self.page.wait_for_function(
            """wanted => Object.entries(wanted).every(
                ([name, value]) => new URLSearchParams(location.search).get(name) === value)""",
            arg=wanted,
        )
        self.page.locator(".card[data-status=pending]").first.wait_for(state="detached")
        return self

    def close(self) -> None:
        self.page.context.close()

    @property
    def query(self) -> dict[str, str]:
        """The URL's fields. Timers fire in order, so this one follows the page's own write."""
        search = self.page.evaluate(
            "new Promise(done => setTimeout(() => done(location.search), 100))"
        )
        return dict(parse_qsl(search[1:], keep_blank_values=True))

    def field(self, name: str) -> Locator:
        return self.page.locator(f"[data-field={name}]")

    def select(self, name: str, value: str) -> None:
        self.field(name).locator("select").select_option(value)

    def type(self, name: str, text: object) -> None:
        box = self.field(name).locator("input:not([type=range])")
        box.fill(str(text))
        box.press("Enter")

    def upload(self, *files: Path) -> None:
        if files[0].is_dir():
            self.page.get_by_label("Upload a folder").set_input_files(files[0])
        else:
            self.page.get_by_label("Upload files").set_input_files(files)

    def drop(self, *paths: Path) -> None:
        """Drag files or folders in from the desktop."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 90, "data": data})

    def turn_to(self, page: str) -> None:
        button = self.page.get_by_role("navigation").get_by_role("button", name=page)
        button.click()
        button.and_(self.page.locator("[aria-current]")).wait_for()

    def copy(self, kind: str) -> str:
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.page.get_by_role("button", name=f"Copy as {kind}").click()
        return str(self.page.evaluate(_CLIPBOARD_WHEN_FILLED))

    def figure(self, name: str) -> float:
        """A headline figure, with all its digits."""
        return float(str(self.page.locator(f"[data-name={name}] data").get_attribute("value")))

    def card(self, heading: str) -> Locator:
        return self.page.locator(".card", has=self.page.get_by_role("heading", name=heading))

    def plot(self, heading: str, expression: str) -> Any:
        """Evaluate JS in which `plot` is the Bokeh view on a card."""
        return self.card(heading).evaluate(
            f"""card => {{
                const el = card.querySelector(".plot").firstChild;
                const plot = [...Bokeh.index.all_views()].find((view) => view.el === el);
                return {expression};
            }}"""
        )

    def point(self, heading: str, x: float, y: float) -> tuple[float, float]:
        """Where a point of a plot lies in the window."""
        left, top = self.plot(
            heading,
            f"""[el.getBoundingClientRect().left + plot.frame.x_scale.compute({x}),
                 el.getBoundingClientRect().top + plot.frame.y_scale.compute({y})]""",
        )
        return left, top

    def zoom(
        self, heading: str, corner: tuple[float, float], opposite: tuple[float, float]
    ) -> None:
        start, end = self.point(heading, *corner), self.point(heading, *opposite)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def _note_message(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self.faults.append(message.text)

    def _note_request(self, request: Request) -> None:
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data") and address.netloc != self._host:
            self.faults.append(f"A request to {request.url}")


_CLIPBOARD_WHEN_FILLED = """async () => {
    for (let text; ; await new Promise(requestAnimationFrame)) {
        if ((text = await navigator.clipboard.readText())) return text;
    }
}"""
